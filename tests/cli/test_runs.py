import hashlib
import json
from collections.abc import Callable
from pathlib import Path
from typing import Any

import pytest

from tests.cli.calling import call
from tests.harness.installation import Installation, wait_until

Document = Callable[..., Any]
Spec = Callable[[str], Path]

REPORTS_ITS_RATE = """
    params: {rate: {type: integer, default: 100, min: 1}}
    measure:
      - run: |
          echo "tailbook: throughput=$rate ops/s"
          [ "$rate" != 13 ] || { echo unlucky >&2; exit 7; }
    primary: [custom.throughput]
"""


def throughputs(run: dict[str, Any]) -> list[float]:
    measurements = [each for trial in run["trials"] for each in trial["measurements"]]
    return sorted(each["value"] for each in measurements if each["name"] == "throughput")


def test_a_run_is_waited_for_shown_listed_and_run_again(
    tailbook: Installation, document: Document, spec: Spec, name: str
) -> None:
    arguments = ["--host", "local", "--set", "rate=973", "--label", "branch=a=b", "--wait", "--json"]
    result = tailbook.cli("run", spec(REPORTS_ITS_RATE), *arguments)
    run = json.loads(result.stdout)

    assert (result.returncode, run["state"], throughputs(run)) == (0, "succeeded", [973])
    assert "tailbook: throughput=973 ops/s" in result.stderr
    assert document("show", run["id"])["trials"] == run["trials"]
    assert "973 ops/s" in call(tailbook, "show", run["id"]).stdout
    listed = document("runs", "--experiment", name, "--label", "branch=a=b")["runs"]
    assert [each["id"] for each in listed] == [run["id"]]
    assert "custom.throughput 973 ops/s" in call(tailbook, "runs", "--experiment", name).stdout
    assert throughputs(document("rerun", run["id"], "--set", "rate=5", "--wait")) == [5]

    assert document("edit", run["id"], "--label", "branch=", "--label", "b=c")["labels"] == {"b": "c"}
    document("trash", run["id"])
    assert [each["id"] for each in document("runs", "--experiment", name, "--trashed")["runs"]] == [run["id"]]
    assert document("untrash", run["id"])[0]["trashed_at"] is None


def test_a_partial_sweep_exits_with_1_and_its_failed_cell_is_retried(
    tailbook: Installation, document: Document, spec: Spec
) -> None:
    run = document(
        "run", spec(REPORTS_ITS_RATE), "--host", "local", "--sweep", "rate=1,13", "--wait", status=1
    )

    assert run["state"] == "partial"
    assert "unlucky" in call(tailbook, "show", run["id"]).stdout
    retried = document("retry", run["id"], "--wait", status=1)
    assert [trial["params"]["rate"] for trial in retried["trials"]] == [13]


def test_files_reach_the_host_and_artifacts_come_back(
    tailbook: Installation, document: Document, spec: Spec, tmp_path: Path
) -> None:
    path = spec("""
        files: [beside.txt]
        measure:
          - run: cat "$TB_RUN_DIR/beside.txt"; cp "$TB_RUN_DIR/given" copy.bin
            collect: [copy.bin]
    """)
    (tmp_path / "beside.txt").write_text("from beside the spec\n")
    binary = bytes(range(256)) * 5000
    (tmp_path / "build").write_bytes(binary)

    run = document("run", path, "--host", "local", "--file", f"given={tmp_path}/build", "--wait")

    assert run["files"]["given"] == hashlib.sha256(binary).hexdigest()
    assert "from beside the spec\n" in call(tailbook, "logs", run["id"]).stdout
    (copy,) = (each for each in document("artifact", "list", run["id"]) if each["name"] == "copy.bin")
    document("artifact", "download", copy["id"], "--output", tmp_path / "copy")
    assert (tmp_path / "copy").read_bytes() == binary


def test_a_dry_run_submits_nothing(tailbook: Installation, document: Document, spec: Spec, name: str) -> None:
    path = spec("""
        params: {text: {type: string, default: ""}}
        measure: [{run: "true"}]
    """)
    arguments = ["run", path, "--host", "local", "--sweep", 'text=a,"b,c"', "--repeat", 3, "--dry-run"]

    assert document(*arguments)["matrix"] == {"text": ["a", "b,c"]}
    assert "6 trials: 2 cells × 3 rounds" in call(tailbook, *arguments).stdout
    assert name not in [experiment["name"] for experiment in document("experiment", "list")]


def test_output_is_live_and_a_run_is_cancelled(
    tailbook: Installation, document: Document, spec: Spec
) -> None:
    run = document("run", spec("measure: [{run: echo started; sleep 600}]"), "--host", "local")
    with tailbook.start_cli("logs", "--follow", run["id"]) as logs:
        try:
            assert logs.stdout
            assert "started\n" in logs.stdout
            assert run["id"] in [entry["run"]["id"] for entry in document("queue")]
            assert "working" in call(tailbook, "queue").stdout
        finally:
            document("cancel", run["id"])
        assert "started" not in logs.stdout.read()

    assert logs.returncode == 0
    assert document("show", run["id"])["state"] == "cancelled"


def test_a_wait_outlasts_a_restart_of_the_api(tailbook: Installation, spec: Spec, tmp_path: Path) -> None:
    path = spec(
        f"measure: [{{run: 'cd {tmp_path}; touch began; until [ -e go ]; do sleep 0.1; done; echo done'}}]"
    )
    with tailbook.start_cli("run", path, "--host", "local", "--wait", "--json") as waiting:
        try:
            wait_until((tmp_path / "began").exists, "the step")
            tailbook.stop_process("api")
            tailbook.start_process("api")
        finally:
            (tmp_path / "go").touch()
        assert json.loads(waiting.communicate()[0])["state"] == "succeeded"


def test_what_users_and_hosts_wrote_stays_text(tailbook: Installation, spec: Spec, name: str) -> None:
    path = spec(r"measure: [{run: 'printf ''\033]0;title\007[bold]x[/oops] :smile:'''}]")
    label = "note=[red]y[/oops]\x1b[2J"
    waited = call(tailbook, "run", path, "--host", "local", "--label", label, "--wait")
    listed = call(tailbook, "runs", "--experiment", name)

    assert r"\x1b]0;title\x07[bold]x[/oops] :smile:" in waited.stderr
    for printed in (waited.stdout, listed.stdout):
        assert r"note=[red]y[/oops]\x1b[2J" in printed
    assert "\x1b" not in waited.stdout + waited.stderr + listed.stdout


@pytest.mark.parametrize(
    ("arguments", "named"),
    [
        (["fio", "--host", "local", "--set", "depth=0"], "depth"),
        (["fio", "--host", "local", "--set", "depth"], "--set takes NAME=VALUE"),
        (["fio", "--host", "local", "--set", "depth=1", "--set", "depth=2"], "depth twice"),
        (["fio", "--host", "local", "--sweep", 'depth="1'], "--sweep"),
        (["fio", "--host", "local", "--file", "a=/absent/file"], "/absent/file"),
        (["fio", "--host", "local", "--gate"], "--gate needs"),
        (["fio", "--host", "nowhere"], "nowhere"),
        (["fio"], "needs a host"),
        (["fioo", "--host", "local"], "did you mean fio"),
        (["absent.yaml", "--host", "local"], "absent.yaml"),
    ],
)
def test_bad_input_exits_with_2(tailbook: Installation, arguments: list[str], named: str) -> None:
    result = call(tailbook, "run", *arguments)
    assert (result.returncode, result.stdout) == (2, "")
    assert named in result.stderr
    assert "Traceback" not in result.stderr
