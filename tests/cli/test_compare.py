from collections.abc import Callable
from pathlib import Path
from typing import Any

import pytest

from tests.cli.calling import call
from tests.harness.installation import Installation
from tests.harness.runs import finish

Document = Callable[..., Any]
Spec = Callable[[str], Path]


def test_a_gate_judges_variants_against_the_baseline(
    tailbook: Installation, document: Document, spec: Spec
) -> None:
    path = spec("""
        params: {rate: {type: integer, default: 1000}}
        compare: {by: rate, baseline: 1000}
        repeat: 5
        measure: [{run: 'echo "tailbook: throughput=$((rate + TB_ROUND)) ops/s"'}]
        primary: [custom.throughput]
    """)
    run = document("run", path, "--host", "local", "--sweep", "rate=500,1000", "--gate", status=1)
    fast, slow = f"{run['id']}:rate=1000", f"{run['id']}:rate=500"

    assert (run["state"], run["comparison"]["verdict"]) == ("succeeded", "worse")
    assert document("compare", fast, slow)["verdict"] == "worse"
    better = document("compare", slow, fast, "--gate")
    (row,) = (row for row in better["rows"] if row["metric"] == "custom.throughput")
    assert (row["verdict"], row["change"]) == ("better", pytest.approx(1, abs=0.02))
    assert document("compare", slow, fast, "--gate", "--primary", "fio.iops", status=1)["missing_primary"]
    assert better["sentence"] in call(tailbook, "compare", slow, fast).stdout
    markdown = tailbook.api.get("/compare/markdown", params={"base": slow, "candidate": fast}).text
    assert call(tailbook, "compare", slow, fast, "--markdown").stdout.strip() == markdown.strip()


def test_a_wait_says_the_verdict_once_and_leaves_out_rows_that_tell_nothing(
    tailbook: Installation, spec: Spec
) -> None:
    path = spec("""
        params: {rate: {type: integer, default: 1000}}
        matrix: {rate: [1000, 2000]}
        compare: {by: rate, baseline: 1000}
        repeat: 3
        measure: [{run: 'echo "tailbook: throughput=$rate ops/s latency.p99=$rate ms latency.p50=1 ms"'}]
        primary: [custom.throughput]
        answer: verdict
    """)
    assert "--host HOST" in call(tailbook, "run", path).stderr
    printed = call(tailbook, "run", path, "--host", "local", "--wait").stdout
    run_id = printed.split()[1].rstrip(":")

    assert printed.count("is better than") == 1
    assert "custom.latency.p99" in printed
    assert "custom.latency.p50" not in printed
    assert "latency.p50" in call(tailbook, "compare", run_id, "--all").stdout


def test_single_runs_make_an_inconclusive_gate(document: Document, spec: Spec) -> None:
    path = spec("""
        measure: [{run: 'echo "tailbook: throughput=$$ ops/s"'}]
        primary: [custom.throughput]
    """)
    runs = [document("run", path, "--host", "local", "--wait")["id"] for _ in range(2)]

    assert document("compare", *runs, "--gate", status=4)["verdict"] == "inconclusive"
    assert document("compare", *runs, "--gate", "--allow-inconclusive")["verdict"] == "inconclusive"


def test_a_bad_selector_exits_with_2(tailbook: Installation) -> None:
    result = call(tailbook, "compare", "yesterday", "1")
    assert result.returncode == 2
    assert "yesterday" in result.stderr


def test_a_trial_is_excluded_and_included_and_an_unsure_comparison_is_run_again(
    tailbook: Installation, document: Document, spec: Spec
) -> None:
    path = spec("""
        params: {rate: {type: integer, default: 1000}}
        measure: [{run: 'echo "tailbook: throughput=$rate ops/s"'}]
    """)
    run_id = document("run", path, "--host", "local", "--sweep", "rate=500,1000", "--wait")["id"]
    sides = f"{run_id}:rate=1000", f"{run_id}:rate=500"

    document("exclude", run_id, 1, "--reason", "a backup ran")
    assert f"excluded trial 1 of run {run_id}: a backup ran" in call(tailbook, "compare", *sides).stdout
    document("include", run_id, 1)
    offer = document("compare", *sides, "--settle")["comparisons"][0]["rerun"]
    tailbook.api.post(f"/runs/{offer['run_id']}/cancel")  # unless it has ended
    assert len(finish(tailbook, offer["run_id"])["trials"]) == offer["trials"] == 12
