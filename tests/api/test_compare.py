import csv
import io
from pathlib import Path

import pytest

from tailbook.measure.kinds import Column, Table
from tailbook.measure.metric import Metric
from tests.harness.runs import finish, ok, succeed
from tests.harness.seeding import SeededTrial, new_name, scalar, seed_run, trial

WOBBLE = (1.0, 1.01, 0.99, 1.005, 0.995, 1.002)


def compare(tailbook, base, *candidates, **params):
    return ok(tailbook.api.get("/compare", params={"base": base, "candidate": list(candidates), **params}))


def single(throughput, p99=0.01, **columns):
    return seed_run(trial({"pgbench.throughput": throughput, "pgbench.latency.p99": p99}), **columns)


def before_and_after(throughput, p99, spec=""):
    trials = []
    for old, new in zip(WOBBLE, reversed(WOBBLE), strict=True):
        trials.append(
            trial({"pgbench.throughput": 1000 * old, "pgbench.latency.p99": 0.01 * old}, build="old")
        )
        trials.append(
            trial({"pgbench.throughput": throughput * new, "pgbench.latency.p99": p99 * new}, build="new")
        )
    run_id = seed_run(*trials, spec=spec)
    return f"{run_id}:build=old", f"{run_id}:build=new"


def test_a_trade_off_within_a_run_is_mixed(tailbook):
    sides = before_and_after(1160, 0.0134)
    found = compare(tailbook, *sides)
    assert (found["verdict"], found["comparisons"][0]["method"]) == ("mixed", "paired")
    assert ": throughput +16%, p99 +34%." in found["sentence"]
    row = found["rows"][0]
    assert (row["n"], row["change"], row["verdict"]) == ([6, 6], pytest.approx(0.16), "better")
    assert row["interval"][0] < 0.16 < row["interval"][1]
    assert compare(tailbook, *sides, primary="latency.p99")["verdict"] == "worse"


def test_the_spec_gives_the_primary_metrics_and_the_threshold(tailbook):
    assert compare(tailbook, *before_and_after(950, 0.02, "primary: [throughput]"))["verdict"] == "worse"
    lenient = "primary: [throughput]\nthreshold: 0.1"
    assert compare(tailbook, *before_and_after(950, 0.02, lenient))["verdict"] == "same"


def test_single_runs_show_the_change_and_what_differed(tailbook):
    def add(iops, bs, kernel, hostname, memory):
        mounts = [
            {"path": "/data", "device": "/dev/sda", "type": "xfs" if iops > 500 else "ext4", "options": ""}
        ]
        facts = {"kernel": kernel, "hostname": hostname, "memory_bytes": memory, "mounts": mounts}
        return seed_run(
            *[trial({"fio.iops": iops}, bs=bs, depth=1)] * 6, experiment=name, spec=f"# {bs}", facts=facts
        )

    name = new_name()
    found = compare(tailbook, add(1000, "4k", "6.1", "a", 2**34), add(250, "64k", "6.8", "b", 2**34 + 4096))
    (row,) = found["rows"]
    assert (row["base"], row["candidate"], row["change"], row["n"], row["p"]) == (
        1000,
        250,
        -0.75,
        [1, 1],
        None,
    )
    assert found["verdict"] == "inconclusive"
    assert [tuple(difference.values()) for difference in found["comparisons"][0]["differences"]] == [
        ("parameter", "bs", "4k", "64k"),
        ("spec", "version", "1", "2"),
        ("host", "kernel", "6.1", "6.8"),
        ("host", "mounts./data.type", "xfs", "ext4"),
    ]


def test_repeated_runs_give_each_candidate_a_verdict(tailbook):
    sides = [",".join(str(single(level * wobble)) for wobble in WOBBLE[:3]) for level in (1000, 800, 1200)]
    found = compare(tailbook, *sides)
    assert [one["verdict"] for one in found["comparisons"]] == ["worse", "better"]
    assert (found["verdict"], found["rows"][0]["n"]) == ("worse", [3, 3])


def test_sweeps_match_on_their_parameters(tailbook):
    base = seed_run(*(trial({"fio.iops": 100 * depth}, depth=depth) for depth in (1, 4, 16)))
    candidate = seed_run(*(trial({"fio.iops": 200 * depth}, depth=depth) for depth in (64, 16, 4)))
    found = compare(tailbook, base, candidate)
    assert [(row["params"], row["change"]) for row in found["rows"]] == [
        ({"depth": 4}, 1),
        ({"depth": 16}, 1),
    ]
    assert found["comparisons"][0]["unmatched"] == [
        {"side": "base", "params": {"depth": 1}},
        {"side": "candidate", "params": {"depth": 64}},
    ]
    refused = tailbook.api.get("/compare", params={"base": base, "candidate": candidate, "ignore": "depth"})
    assert refused.json()["problems"][0]["field"] == "ignore"


def test_latest_is_the_newest_success_that_matches(tailbook):
    name, main = new_name(), {"branch": "main"}
    single(1, experiment=name, labels=main)
    wanted = single(2, experiment=name, labels=main)
    seed_run(trial({}, "failed"), experiment=name, labels=main)
    ok(tailbook.api.delete(f"/runs/{single(3, experiment=name, labels=main)}"))
    other = single(4, experiment=name, labels={"branch": "fix"})
    found = compare(tailbook, f"latest:{name}:branch=main", f"latest:{name}")
    assert (found["base"]["run_ids"], found["comparisons"][0]["candidate"]["run_ids"]) == ([wanted], [other])


def test_a_missing_primary_metric_is_named(tailbook):
    found = compare(
        tailbook,
        single(1),
        seed_run(trial({"pgbench.throughput": 1})),
        primary=["throughput", "latency.p99", "x"],
    )
    assert set(found["missing_primary"]) == {"pgbench.latency.p99", "x"}


def test_nothing_in_common_and_differing_units_are_explained(tailbook):
    unrelated = compare(tailbook, single(1), seed_run(trial({"fio.size": 1})))
    assert (unrelated["verdict"], unrelated["rows"]) == ("inconclusive", [])
    assert "cannot be judged" in unrelated["sentence"]
    unitless = compare(
        tailbook, single(1), seed_run(SeededTrial([scalar("pgbench.throughput", 1, unit=None)]))
    )
    assert unitless["rows"] == []
    assert "no stated unit and ops/s" in unitless["comparisons"][0]["notes"][0]


def test_markdown_keeps_peoples_text_as_text(tailbook):
    text = "a|b\n<img src=x> [c](d) *e* @team"
    params = {"base": single(1000), "candidate": single(1100, labels={"note": text})}
    markdown = tailbook.api.get("/compare/markdown", params=params).text
    assert (
        "| pgbench.throughput | 1.00k ops/s | 1.10k ops/s | +10.0% | – | 1+1 | – | inconclusive |" in markdown
    )
    assert r"| label note | – | a\|b \<img src=x\> \[c\](d) \*e\* @&#8203;team |" in markdown


@pytest.mark.parametrize(
    ("params", "status", "words"),
    [
        ({"base": "twelve"}, 422, "base: 'twelve' is not a selector"),
        ({"base": "{run}:bs=8"}, 422, "has bs=8; it has 4"),
        ({"candidate": "{run}:typo=8"}, 422, "no such parameter or label"),
        ({"candidate": "999999999"}, 404, "candidate: there is no run"),
        ({"base": "latest:nothing"}, 404, "no run of nothing"),
        ({"primary": "a b"}, 422, "primary:"),
    ],
)
def test_bad_input_says_what_is_wrong(tailbook, params, status, words):
    run_id = seed_run(trial({"fio.iops": 1}, bs=4))
    given = {name: text.format(run=run_id) for name, text in params.items()}
    reply = tailbook.api.get("/compare", params={"base": run_id, "candidate": run_id, **given})
    assert reply.status_code == status
    assert words in reply.json()["message"]


def test_history_of_the_same_spec_and_hosts_judges_single_runs(tailbook):
    same = {"experiment": new_name(), "spec": "", "facts": {}}
    base, candidate = single(1000, **same), single(850, **same)
    for wobble in WOBBLE:
        single(1000 * wobble, **same | {"facts": None})
    assert compare(tailbook, base, candidate)["verdict"] == "inconclusive"
    for wobble in WOBBLE:
        single(1000 * wobble, **same)
    (found,) = compare(tailbook, base, candidate)["comparisons"]
    assert (found["verdict"], found["method"]) == ("worse", "history")
    assert "learned from 6 others" in found["notes"][0]


def test_history_says_how_small_a_change_the_rounds_can_detect(tailbook):
    def ask(rounds):
        request = {"experiment": name, "hosts": {"": "local"}, "repeat": rounds}
        return ok(tailbook.api.post("/compare/detectable", json=request))

    name = new_name()
    seed_run(trial({}, "failed"), experiment=name, spec="", facts={})
    assert ask(6)["sentence"].startswith("Once it has run")
    seed_run(*(trial({"fio.iops": value}) for value in (100, 102) * 3), experiment=name, spec="", facts={})
    # Neighbours differ by 1.98%, and t is 2.571 + 0.920 at five degrees of freedom.
    assert ask(6)["metrics"] == [{"metric": "fio.iops", "change": pytest.approx(0.0286, abs=1e-4)}]
    assert ask(6)["sentence"].startswith("6 rounds can detect a change of about 2.9% in IOPS")
    assert ask(1)["sentence"].startswith("One round cannot tell")


def test_the_offered_rerun_interleaves_the_two_sides_and_settles_it(tailbook):
    body = """
        params: {rate: {type: integer, default: 1000}, size: {type: integer, default: 1}}
        measure: [{run: 'echo "tailbook: throughput=$((rate + size * TB_ROUND)) ops/s"'}]
    """
    first = succeed(tailbook, body, params={"size": 2})
    again = ok(tailbook.api.get(f"/runs/{first['id']}/request"))
    again["params"]["rate"] = 500
    second = finish(tailbook, ok(tailbook.api.post("/runs", json=again))["id"])
    (found,) = compare(tailbook, first["id"], second["id"])["comparisons"]
    assert found["sentence"].endswith("try 6 interleaved rounds.")
    request = found["rerun"]["request"]
    assert (request["sweep"], request["params"]) == ({"rate": [1000, 500]}, {"size": 2})
    rerun = finish(tailbook, ok(tailbook.api.post("/runs", json=request))["id"])
    settled = compare(tailbook, f"{rerun['id']}:rate=1000", f"{rerun['id']}:rate=500")
    assert (settled["verdict"], settled["rows"][0]["n"]) == ("worse", [6, 6])
    assert settled["comparisons"][0]["rerun"] is None


def test_a_difference_besides_the_studied_one_is_a_finding(tailbook):
    def add(clients, kernel, pages, port):
        rows = (("shared_buffers", pages, "8kB", "file"), ("port", port, "", "file"))
        columns = tuple(map(Column, ("name", "value", "unit", "source")))
        metric = Metric("postgres", "settings")
        settings = Table(metric=metric, unit=None, better=None, line=1, columns=columns, rows=rows)
        one = SeededTrial([scalar("pgbench.throughput", 1), settings], {"clients": clients})
        return seed_run(one, experiment=name, spec="", facts={"kernel": kernel})

    name = new_name()
    base = add(1, "6.1", "16", "5432")
    plain, confounded = compare(tailbook, base, add(2, "6.1", "16", "1"), add(2, "6.8", "32", "1"))[
        "comparisons"
    ]
    assert plain["findings"] == []
    assert tuple(confounded["differences"][-1].values()) == (
        "setting",
        "shared_buffers",
        "16 × 8kB",
        "32 × 8kB",
    )
    assert confounded["findings"][0]["message"].startswith(
        "Besides clients, the sides differ in the kernel and PostgreSQL's shared_buffers"
    )


def test_an_exclusion_counts_everywhere_outlives_parsing_and_can_be_undone(tailbook):
    def seen():
        (row,) = compare(tailbook, f"{run_id}:b=1", f"{run_id}:b=2")["rows"][:1]
        (listed,) = ok(tailbook.api.get("/runs", params={"experiment": done["experiment"]}))["runs"]
        summary = ok(tailbook.api.get(f"/runs/{run_id}/summary"))
        return row["n"], listed["headline"][0]["high"], summary["headline"][0]["high"]

    body = """
        params: {b: {type: integer, default: 1}}
        measure: [{run: 'echo "tailbook: throughput=$((b * 100 + TB_ROUND)) ops/s"'}]
    """
    done = succeed(tailbook, body, sweep={"b": [1, 2]}, repeat=3)
    run_id = done["id"]
    (last,) = (t["position"] for t in done["trials"] if (t["round"], t["params"]) == (3, {"b": 2}))
    path = f"/runs/{run_id}/exclusions/{last}"
    assert tailbook.api.put(path, json={"reason": " "}).status_code == 422
    assert tailbook.api.put(f"{path}00", json={"reason": "x"}).status_code == 404
    ok(tailbook.api.put(path, json={"reason": "a backup ran"}))
    assert seen() == ([2, 2], 201.5, 201.5)
    ok(tailbook.api.post(f"/runs/{run_id}/parse"))
    assert seen() == ([2, 2], 201.5, 201.5)
    assert [found["code"] for found in ok(tailbook.api.get(f"/runs/{run_id}"))["findings"]] == [
        "trials-excluded"
    ]
    sides = {"base": f"{run_id}:b=1", "candidate": f"{run_id}:b=2"}
    markdown = tailbook.api.get("/compare/markdown", params=sides).text
    assert f"excluded trial {last} of run {run_id}: a backup ran" in markdown
    assert f"tailbook rerun {run_id} --wait" in markdown
    ok(tailbook.api.delete(path))
    assert seen() == ([3, 3], 202, 202)


def test_csv_keeps_numbers_as_numbers_and_formulas_as_text(tailbook):
    runs = [seed_run(*(trial({"fio.iops": iops}, x=x) for x in ("=1+1", 'a,"b"\n'))) for iops in (100, 75)]
    text = tailbook.api.get("/compare/csv", params={"base": runs[0], "candidate": runs[1]}).text
    rows = [(row["param.x"], row["change"], row["p"]) for row in csv.DictReader(io.StringIO(text))]
    assert rows == [("'=1+1", "-0.25", ""), ('a,"b"\n', "-0.25", "")]


@pytest.mark.parametrize("as_trials", [True, False])
def test_go_benchmarks_get_the_table_that_benchstat_printed(tailbook, as_trials):
    """benchstat.csv is the output of `benchstat -format csv old.txt new.txt`, of September 2026."""
    folder, name = Path(__file__).parents[1] / "analysis/benchstat", new_name()
    request = {"experiment": name, "mapping": {"repetitions": as_trials}}
    runs = [
        ok(tailbook.api.post("/imports", json=request | {"text": (folder / file).read_text()}))["id"]
        for file in ("old.txt", "new.txt")
    ]
    tables = compare(tailbook, *runs)["comparisons"][0]["benchstat"]
    assert [table["metric"] for table in tables] == ["go.latency.mean", "go.allocated"]
    for table, text in zip(tables, (folder / "benchstat.csv").read_text().split("\n\n"), strict=True):
        printed = [row for row in csv.reader(text.splitlines()) if len(row) == 7 and row[0] and row[1]]
        for line, (name, base, low, candidate, high, delta, test) in zip(
            table["lines"], printed, strict=True
        ):
            assert [line["base"], line["candidate"]] == pytest.approx(
                [float(base), float(candidate)], rel=1e-9
            )
            ours = line["name"], line["base_range"], line["candidate_range"], line["delta"]
            assert ours == (name, low, high, delta)
            assert name == "geomean" or test.startswith(f"p={line['p']:.3f} n={line['n'][0]}")
