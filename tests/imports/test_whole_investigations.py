import json

import pytest

from tests.cli.calling import call
from tests.harness.runs import ok, unique
from tests.imports.importing import codes, compare, details, investigation, of_kind, remap, values


def imported(tailbook, number, *options):
    result = call(
        tailbook, "import", investigation(number), "--experiment", unique("notes"), "--json", *options
    )
    assert result.returncode == 0, result.stderr
    return json.loads(result.stdout)


def test_a_scheduling_latency_links_to_its_line(tailbook):
    (p99,) = (
        m for m in of_kind(imported(tailbook, "000"), "scalar") if m["metric"] == "schedstat.latency.p99"
    )
    assert p99["value"] == 75.9e-6
    around = {"line": p99["line"], "before": 0, "after": 0}
    (line,) = ok(tailbook.api.get(f"/artifacts/{p99['artifact_id']}/lines", params=around))["lines"]
    assert "75.9" in line


def test_a_threads_first_pair_is_inconclusive(tailbook):
    run = imported(tailbook, "001")
    workloads = [m for m in of_kind(run, "scalar") if (m["source"], m["name"]) == ("workload", "throughput")]
    assert [(m["labels"]["block"], m["value"]) for m in workloads] == [
        ("1", 11005.7),
        ("2", 12795.6),
        ("3", 806.1),
        ("4", 753.7),
    ]
    assert len(run["trials"]) == 1  # benchstat's n makes no trials
    assert [b["parts"][0]["format"] for b in details(tailbook, run)["blocks"]].count("benchstat") == 18

    sides = {"before": [195, 260], "after": [264, 331]}
    rules = [{"lines": lines, "drop": False, "params": {"build": side}} for side, lines in sides.items()]
    remap(tailbook, run, blocks=[{"drop": True}, *rules])
    found = compare(tailbook, f"{run['id']}:build=before", f"{run['id']}:build=after")
    changes = {row["metric"].partition("{")[0]: row["change"] for row in found["rows"]}
    assert found["verdict"] == "inconclusive"
    assert changes["workload.throughput"] == pytest.approx(0.163, abs=0.001)
    assert changes["workload.latency.p99"] == pytest.approx(0.34, abs=0.005)


def test_only_the_given_lines_are_read(tailbook):
    run = imported(tailbook, "001", "--lines", "264-331", "--set", "nodes=3", "--measured", "2018-11-20")
    assert (values(run, "throughput"), run["params"]) == ([12795.6], {"nodes": 3})
    assert {264 <= m["line"] <= 331 for m in run["trials"][0]["measurements"]} == {True}
    assert run["started_at"].startswith("2018-11-20T00:00")


def test_ragged_rows_warn_until_someone_says_what_they_lack(tailbook):
    run = imported(tailbook, "002", "--column", "concurrency", "--unit", "latency=ms")
    assert [warning["line"] for warning in details(tailbook, run)["warnings"]] == [27, 28, 29]
    assert values(run, "throughput") == [973, 5384, 5862]
    assert values(run, "latency", "p99")[0] == 0.5388

    (run,) = remap(tailbook, run, columns=["concurrency"], missing=["dynamic channel pool"])
    static = [trial for trial in run["trials"] if trial["params"]["variant"].startswith("static")]
    assert run["matrix"]["concurrency"] == [50, 100, 200, 400]
    assert values({"trials": static}, "throughput") == [723, 1198, 1491, 973]


def test_a_lab_note(tailbook):
    run = imported(tailbook, "003")
    drawn = [m for m in of_kind(run, "histogram") if m["name"] != "latency"]
    assert (len(drawn), drawn[0]["count"]) == (11, 53843)
    fio = [m["value"] for m in of_kind(run, "scalar") if (m["source"], m["name"]) == ("fio", "iops")]
    assert fio == [6276, 1894, 3171, 2426]
    for index, block in enumerate(details(tailbook, run)["blocks"]):
        reply = tailbook.api.get(f"/imports/{run['id']}/blocks/{index}/chart")
        assert reply.is_success == block["has_chart"]


def test_tables_become_sweeps_and_their_quotations_are_not_counted(tailbook):
    batch = "Batch size for copy tables"
    options = ["--column", batch, "--name", f"{batch}=batch", "--unit", "peak_mem_usage=MiB"]
    run = imported(tailbook, "004", *options, "--trial-per-block")
    assert {-1, 15000, 10000, 7000} <= set(run["matrix"]["batch"])
    assert values(run, "peak_mem_usage").count(276.53 * 2**20) == 1
    assert [block["duplicate_of"] for block in details(tailbook, run)["blocks"]] == [
        None,
        None,
        None,
        0,
        1,
        2,
    ]
    assert "duplicate-blocks" in codes(run)
