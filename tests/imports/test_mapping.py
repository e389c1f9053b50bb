import json
from pathlib import Path

import pytest

from tests.cli.calling import call
from tests.harness.runs import fetch, ok, succeed, unique
from tests.imports.importing import codes, compare, details, of_kind, paste, remap, send, values

FIXTURES = Path(__file__).parents[1] / "formats/fixtures"
HISTOGRAM = (
    "@wait:\n[64, 128)   30 |@@@@|\n[128, 256)   10 |@   |\n[256, 512)   5 |@   |\n[512, 1K)   1 |    |\n"
)


def fio(*iops):
    """A heading, two lines of output and a blank line for each."""
    return "".join(
        f"## Try {number}\n  read: IOPS={each}, BW=10.0MiB/s (10.5MB/s)(100MiB/10001msec)\n"
        f"     lat (usec): min=90, max={each}, avg=158.81, stdev=40.00\n\n"
        for number, each in enumerate(iops, 1)
    )


def test_repeated_blocks_stay_apart_until_they_are_made_trials(tailbook):
    run = paste(tailbook, fio(1000, 1100))
    iops = [m["metric"] for m in of_kind(run, "scalar") if m["name"] == "iops"]
    assert iops == ["fio.iops{block=1,op=read}", "fio.iops{block=2,op=read}"]
    (run,) = remap(tailbook, run, trial_per="block")
    assert [(trial["round"], values({"trials": [trial]}, "iops")) for trial in run["trials"]] == [
        (1, [1000]),
        (2, [1100]),
    ]
    (run,) = remap(tailbook, run, blocks=[{"lines": [2, 2], "trial": 2}, {"lines": [6, 6], "trial": 1}])
    assert values(run, "iops") == [1100, 1000]


def test_corrections_survive_parsing_again(tailbook):
    run = paste(tailbook, HISTOGRAM + "\n" + fio(1000, 1100))
    assert of_kind(run, "histogram")[0]["unit"] is None
    for options in (
        ["--block", 1, "--unit", "wait=us", "--name", "wait=latency{layer=disk}"],
        ["--block", 3, "--drop"],
    ):
        assert call(tailbook, "correct", run["id"], *options).returncode == 0

    again = json.loads(call(tailbook, "reparse", run["id"], "--json").stdout)
    (histogram,) = of_kind(again, "histogram")
    assert (histogram["metric"], histogram["unit"], histogram["better"]) == (
        "bpftrace.latency{layer=disk}",
        "s",
        "lower",
    )
    assert histogram["buckets"][0] == pytest.approx([64e-6, 128e-6, 30])
    assert values(again, "iops") == [1000]
    assert again["trials"][0]["id"] == run["trials"][0]["id"]
    assert "dropped" in call(tailbook, "blocks", run["id"]).stdout


def test_a_trial_keeps_its_id_when_the_one_before_it_is_dropped(tailbook):
    run = paste(tailbook, fio(1000, 1100), trial_per="block")
    (after,) = remap(tailbook, run, trial_per="block", blocks=[{"lines": [2, 2], "drop": True}])
    assert [(trial["id"], trial["round"]) for trial in after["trials"]] == [(run["trials"][1]["id"], 1)]


@pytest.mark.parametrize("is_new_text", [True, False])
def test_own_numbers_are_stored_at_once_just_as_the_worker_would(tailbook, is_new_text):
    experiment = paste(tailbook, "tailbook: rows=1")["experiment"]
    text = f"tailbook: throughput{{of={unique('x')}}}=973 ops/s\n\ntailbook: latency.p99=5 errors=0\n"
    if not is_new_text:
        ok(tailbook.api.post("/files", content=text))
    body = {"experiment": experiment, "text": text, "title": "CI", "labels": {"commit": "abc"}}
    body |= {"measured_at": "2024-05-01", "mapping": {"params": {"depth": 4}, "units": {"latency": "ms"}}}
    reply = tailbook.api.post("/imports", json=body, headers={"Prefer": "return=minimal"})
    assert reply.status_code == 201
    run = reply.json()

    def everything():
        history = ok(tailbook.api.get("/runs", params={"q": f"#{run['id']}"}))["runs"]
        return fetch(tailbook, run["id"], "all"), details(tailbook, run), history

    at_once = everything()
    assert values(at_once[0], "latency", "p99") == [0.005]
    assert tailbook.api.get(f"/artifacts/{at_once[1]['artifacts'][0]['id']}").text == text
    ok(tailbook.api.post(f"/runs/{run['id']}/parse"))
    assert everything() == at_once


def test_a_stated_unit_is_kept_unless_it_is_overruled(tailbook):
    run = paste(tailbook, "tailbook: latency=5 ms", units={"latency": "us", "latncy": "us"})
    assert values(run, "latency") == [0.005]
    kept, unknown = (warning["message"] for warning in run["trials"][0]["warnings"])
    assert "which is kept" in kept
    assert "'latncy'" in unknown
    assert values(*remap(tailbook, run, units={"latency": "us not ms"}), "latency") == [5e-6]


def test_named_runs_keep_their_ids_and_share_the_artifact(tailbook):
    rules = [{"lines": [1, 4], "run": "local-path"}, {"lines": [5, 8], "run": "Longhorn"}]
    first = paste(tailbook, fio(6276, 1894), blocks=rules)
    local, longhorn = remap(tailbook, first, blocks=rules)
    assert (local["id"], local["title"], values(local, "iops")) == (first["id"], "local-path", [6276])
    assert (longhorn["title"], values(longhorn, "iops")) == ("Longhorn", [1894])
    (artifact,) = ok(tailbook.api.get(f"/runs/{longhorn['id']}/artifacts"))
    assert "IOPS=1894" in tailbook.api.get(f"/artifacts/{artifact['id']}").text

    (whole,) = remap(tailbook, longhorn)
    assert (whole["id"], values(whole, "iops")) == (first["id"], [6276, 1894])
    assert fetch(tailbook, longhorn["id"])["trashed_at"]


def test_samples_are_paired_only_if_they_ran_in_turns(tailbook):
    rules = [{"lines": [1, 20], "params": {"build": "old"}}, {"lines": [21, 40], "params": {"build": "new"}}]
    mapping = {"trial_per": "block", "blocks": rules}
    run = paste(tailbook, fio(*range(1000, 1005), *range(2000, 2005)), **mapping)
    sides = f"{run['id']}:build=old", f"{run['id']}:build=new"
    assert compare(tailbook, *sides)["verdict"] == "inconclusive"
    remap(tailbook, run, **mapping, interleaved=True)
    assert compare(tailbook, *sides)["verdict"] == "better"


def test_a_table_that_is_no_sweep_makes_no_empty_cell(tailbook):
    table = "| clients | tps |\n|---|---|\n| 1 | {} |\n| 2 | 90 |\n\nAnd again:\n\n"
    run = paste(
        tailbook, table.format(50) + table.format(60), blocks=[{"lines": [8, 8], "columns": ["clients"]}]
    )
    assert [trial["params"] for trial in run["trials"]] == [{"clients": 1}, {"clients": 2}]
    assert (values(run, "throughput"), len(of_kind(run, "table"))) == ([60, 90], 2)


def test_go_repetitions_are_trials(tailbook):
    run = paste(
        tailbook, "goos: linux\n" + "".join(f"BenchmarkGet-8  100  {n} ns/op\n" for n in (10, 12, 17))
    )
    assert [m["value"] for m in of_kind(run, "scalar")] == [10e-9, 12e-9, 17e-9]
    assert len(run["trials"]) == 3
    (run,) = remap(tailbook, run, repetitions=False)
    assert [m["value"] for m in of_kind(run, "scalar")] == [12e-9]


def test_a_quoted_block_counts_once_but_equal_small_results_do_not(tailbook):
    quoted = "".join(f"> {line}\n" for line in fio(1000).splitlines())
    run = paste(tailbook, fio(1000) + quoted, trial_per="block")
    assert (values(run, "iops"), codes(run)) == ([1000], ["duplicate-blocks"])
    (run,) = remap(tailbook, run, trial_per="block", blocks=[{"drop": False}])
    assert values(run, "iops") == [1000, 1000]

    files = ok(tailbook.api.post("/files", content=b"tailbook: errors=0\n"))["sha256"]
    body = {"experiment": "small", "files": {"a": files, "b": files}, "mapping": {"trial_per": "file"}}
    assert values(ok(tailbook.api.post("/imports", json=body)), "errors") == [0, 0]


def test_a_file_imported_twice_is_noticed(tailbook):
    data = f"{unique('note')}\ntailbook: throughput=5\n".encode()
    first, second = (send(tailbook, "out.txt", data, set="depth=4", unit="throughput=tps") for _ in range(2))
    assert (codes(first), first["params"], of_kind(first, "scalar")[0]["unit"]) == ([], {"depth": 4}, "ops/s")
    assert [f["message"] for f in second["findings"]] == [
        f"out.txt was imported before, as run {first['id']}."
    ]


def test_prose_is_kept_and_the_reply_says_so(tailbook):
    result = tailbook.cli("import", "-", "--experiment", "diary", "--json", stdin="Dear diary\n")
    run = json.loads(result.stdout)
    assert (result.returncode, run["state"], codes(run)) == (2, "failed", ["nothing-found"])
    (artifact,) = json.loads(call(tailbook, "artifact", "list", run["id"], "--json").stdout)
    assert tailbook.api.get(f"/artifacts/{artifact['id']}").text == "Dear diary\n"


def test_each_folders_report_and_logs_are_one_trial(tailbook):
    folders = [FIXTURES / "pgbench-18-plain", FIXTURES / "pgbench-18-rate"]
    result = call(tailbook, "import", *folders, "--experiment", "logs", "--trial-per-folder", "--json")
    run = json.loads(result.stdout)
    assert len(run["trials"]) == len(values(run, "throughput")) == len(values(run, "latency", "p99")) == 2
    assert not any("block" in m["labels"] for m in of_kind(run, "scalar"))
    assert "pgbench-18-rate/stdout" in [artifact["name"] for artifact in details(tailbook, run)["artifacts"]]


@pytest.mark.parametrize(
    ("change", "field"),
    [
        ({"mapping": {"units": {"latency": "furlongs"}}}, "mapping.units.latency"),
        ({"mapping": {"lines": [9, 3]}}, "mapping.lines"),
        ({"files": {"log": "0" * 64}}, "files.log"),
        ({"experiment": "no spaces"}, "experiment"),
    ],
)
def test_a_bad_request_names_its_field(tailbook, change, field):
    reply = tailbook.api.post("/imports", json={"experiment": "bad", "text": "x", **change})
    assert (reply.status_code, reply.json()["problems"][0]["field"]) == (422, field)


def test_a_run_of_steps_is_parsed_again(tailbook):
    run = succeed(tailbook, """measure: [{run: 'echo "tailbook: throughput=973 ops/s"'}]""")
    again = ok(tailbook.api.post(f"/runs/{run['id']}/parse", params={"measurements": "all"}))
    assert (again["state"], again["parsing"], values(again, "throughput")) == ("succeeded", False, [973])
    assert tailbook.api.get(f"/imports/{run['id']}").status_code == 404


def test_an_exclusion_that_a_correction_undoes_is_not_dropped_silently(tailbook):
    (run,) = remap(tailbook, paste(tailbook, fio(1000, 1100)), trial_per="block")
    ok(tailbook.api.put(f"/runs/{run['id']}/exclusions/2", json={"reason": "a backup ran"}))
    (run,) = remap(tailbook, run)
    assert "counts again: a backup ran" in run["trials"][0]["warnings"][-1]["message"]
