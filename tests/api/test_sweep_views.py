import pytest

from tests.harness.runs import ok
from tests.harness.seeding import SeededTrial, scalar, seed_run, trial


def sweep(tailbook, *selectors, **params):
    return ok(tailbook.api.get("/sweep", params={"select": list(selectors), **params}))


def values(panel, metric=0):
    return [(point["values"][metric] or {}).get("value") for point in panel["points"]]


def loaded(clients, iops, **params):
    return trial({"fio.iops": iops, "fio.latency.p99": clients / iops}, clients=clients, **params)


@pytest.fixture(scope="module")
def grid(tailbook):
    return seed_run(
        *(
            trial({"fio.iops": size + 100 * (sync == "on")}, bs=bs, cache=cache, fs=fs, sync=sync)
            for bs, size in (("1m", 3), ("4k", 1), ("64k", 2))
            for cache in ("1GB", "128MB")
            for fs in ("xfs", "ext4")
            for sync in ("off", "on")
        )
    )


def test_each_parameter_gets_a_role_or_is_held_so_that_no_cells_are_pooled(tailbook, grid):
    found = sweep(tailbook, grid)
    assert (found["view"], found["cells"], found["at"]) == ("lines", 24, {"sync": "off"})
    assert [found[role]["values"] for role in ("x", "colour", "facet")] == [
        ["4k", "64k", "1m"],
        ["128MB", "1GB"],
        ["xfs", "ext4"],
    ]
    assert [values(panel) for panel in found["panels"]] == [[1, 2, 3] * 2] * 2
    (panel,) = sweep(tailbook, grid, x="sync", colour="", facet="", at="bs=64k")["panels"]
    assert values(panel) == [2, 102]


def test_failed_and_excluded_trials_leave_gaps(tailbook):
    cells = [(10, "succeeded", 1), (40, "succeeded", 1), (7, "failed", 2), (9, "succeeded", 3)]
    run_id = seed_run(*(trial({"fio.iops": iops}, state, bs=bs) for iops, state, bs in cells))
    ok(tailbook.api.put(f"/runs/{run_id}/exclusions/4", json={"reason": "a backup ran"}))
    found = sweep(tailbook, run_id)
    (panel,) = found["panels"]
    assert values(panel) == [pytest.approx(20), None, None]
    assert [point["failed"] for point in panel["points"]] == [0, 1, 0]
    assert "Excluded trials are left out: 1." in found["notes"]
    assert any(note.startswith("Values are means") for note in found["notes"])


def test_selections_are_a_dimension_and_a_run_is_one_sample_among_runs(tailbook):
    first, second = (
        seed_run(*(trial({"fio.iops": iops}, bs=bs) for bs in (1, 2) for iops in some))
        for some in ((1, 2, 90), (8,))
    )
    apart = sweep(tailbook, first, second)
    assert apart["colour"]["values"] == [f"run {first}", f"run {second}"]
    (value,) = sweep(tailbook, f"{first},{second}")["panels"][0]["points"][0]["values"]
    assert (value["value"], value["n"]) == (pytest.approx(4), 2)
    assert sweep(tailbook, f"{first}:bs=1", f"{first}:bs=2")["cells"] == 0


def test_rising_load_opens_on_its_knee_and_collapse_but_a_block_size_does_not(tailbook):
    curve = [(1, 100), (2, 200), (4, 390), (8, 400), (16, 250)]
    found = sweep(tailbook, seed_run(*(loaded(*step) for step in curve)))
    (panel,) = found["panels"]
    assert [point["marks"] for point in panel["points"]] == [[], [], ["knee"], [], ["collapse"]]
    assert panel["sentences"][0].startswith("Throughput collapses between clients=8 and 16")
    sizes = sweep(tailbook, seed_run(*(loaded(1, iops, bs=bs) for bs, iops in curve)))
    assert (sizes["view"], sizes["panels"][0]["sentences"]) == ("lines", [])


def test_a_trade_off_follows_its_limit_and_each_metrics_direction(tailbook):
    def cell(size, memory, iops):
        return SeededTrial(
            [scalar("process.memory.max", memory, unit="B"), scalar("fio.iops", iops)], {"size": size}
        )

    run_id = seed_run(cell(1, 100, 50), cell(2, 200, 92), cell(3, 300, 91), cell(4, 400, 100))

    def marks(**params):
        (panel,) = sweep(tailbook, run_id, view="tradeoff", **params)["panels"]
        return [" ".join(point["marks"]) for point in panel["points"]]

    assert marks() == ["front", "front choice", "", "front"]
    assert marks(within=0.05) == ["front", "front", "", "front choice"]
    assert marks(maximise="process.memory.max") == ["", "", "", "front choice"]


def test_a_fall_within_the_noise_is_named_but_is_no_collapse(tailbook):
    steps = [(1, 100), (1, 200), (2, 80), (2, 120)]
    (panel,) = sweep(tailbook, seed_run(*(loaded(*step) for step in steps)))["panels"]
    assert [point["marks"] for point in panel["points"]] == [[], []]
    assert panel["sentences"] == [
        "Throughput seems to fall between clients=1 and 2 (-30.7%), but the trials overlap; "
        "more rounds would tell."
    ]
    (panel,) = sweep(tailbook, seed_run(loaded(1, 200), loaded(2, 170)))["panels"]
    assert [point["marks"] for point in panel["points"]] == [[], []]
    assert "(-15.0%), but that may be one sample's noise" in panel["sentences"][0]


@pytest.mark.parametrize(
    ("small", "large", "rival"),
    [
        ((1, 2, 4), (2, 3, 4), "size=2"),  # the smaller is the fastest, perhaps by luck
        ((1.0, 2.0, 3.0), (1.0, 1.01, 1.02), "size=1"),  # the smaller is too slow, perhaps by bad luck
        ((1.0, 1.01, 1.02), (1.0, 1.02, 1.03), None),
        ((2.0, 2.01, 2.02), (1.0, 1.02, 1.03), None),
    ],
)
def test_a_trade_off_says_when_noise_could_change_its_choice(tailbook, small, large, rival):
    run_id = seed_run(
        *(
            SeededTrial(
                [scalar("custom.memory", size, unit="B"), scalar("custom.latency", time)], {"size": size}
            )
            for size, times in ((1, small), (2, large))
            for time in times
        )
    )
    (panel,) = sweep(tailbook, run_id, view="tradeoff")["panels"]
    doubts = [sentence for sentence in panel["sentences"] if "more trials" in sentence]
    expected = f"Noise in latency leaves room for {rival}, so more trials could change this."
    assert doubts == ([expected] if rival else [])


def test_reads_and_writes_are_one_metric_only_where_no_trial_has_both(tailbook):
    reads, writes = {"fio.iops{op=read}": 1}, {"fio.iops{op=write}": 2}
    found = sweep(tailbook, seed_run(trial(reads, rw="read"), trial(writes, rw="write")))
    assert (found["metrics"][0]["metric"], values(found["panels"][0])) == ("fio.iops", [1, 2])
    mixed = seed_run(trial(reads, rw="read"), trial(reads | writes, rw="both"))
    assert values(sweep(tailbook, mixed)["panels"][0], metric=1) == [None, 2]
    reply = tailbook.api.get("/sweep", params={"select": mixed, "metric": "fio.iops"})
    assert "could be any of" in reply.json()["message"]


def test_values_in_another_unit_are_left_out_and_named(tailbook):
    units = ("ops/s", "ops/s", None)
    trials = [SeededTrial([scalar("fio.iops", 5, unit=unit)], {"n": n}) for n, unit in enumerate(units)]
    found = sweep(tailbook, seed_run(*trials))
    assert values(found["panels"][0]) == [5, 5, None]
    assert "several units" in found["notes"][0]


@pytest.mark.parametrize(
    ("params", "field"),
    [
        ({"x": "nothing"}, "x"),
        ({"x": "bs", "facet": "bs"}, "x"),
        ({"at": "sync=maybe"}, "at"),
        ({"x": "bs", "at": "bs=4k"}, "at"),
        ({"metric": "fio.nothing"}, "metric"),
        ({"metric": "{"}, "metric"),
        ({"view": "tradeoff"}, "view"),
        ({"view": "load", "metric": "iops"}, "metric"),
        ({"within": "nan"}, "within"),
    ],
)
def test_bad_input_names_its_field(tailbook, grid, params, field):
    reply = tailbook.api.get("/sweep", params={"select": grid, **params})
    assert (reply.status_code, reply.json()["problems"][0]["field"]) == (422, field)
