import numpy as np
import pytest

from tailbook.api.schemas.results import Charts
from tests.harness.runs import fetch, ok
from tests.harness.seeding import SeededTrial, histogram, scalar, seed_run, series, trial

IOPS = "time:iops:ops/s"


def charts(tailbook, *selectors, **params):
    reply = ok(tailbook.api.get("/charts", params={"select": list(selectors), **params}))
    assert Charts.model_validate(reply).model_dump(mode="json") == reply  # the route does not check it
    return reply | {chart["id"]: chart for chart in reply["charts"]}


def latencies(median, count, seed=1):
    return np.random.default_rng(seed).lognormal(np.log(median), 0.5, count)


def steady(iops, state="succeeded", **params):
    return SeededTrial([scalar("fio.iops", iops), series("fio.iops", [iops] * 5)], params, state)


def test_summary_keeps_cells_apart_and_leaves_out_invalid_trials(tailbook):
    run_id = seed_run(
        *(trial({"fio.iops": iops, "fio.other": 1}, bs=4, depth=1) for iops in (10, 40, 20, 30)),
        trial({"fio.iops": 9999}, "invalid", bs=4, depth=1),
        trial({"fio.iops": 500}, bs=8, depth=1),
    )
    summary = ok(tailbook.api.get(f"/runs/{run_id}/summary"))
    assert [(one["metric"], one["low"], one["high"]) for one in summary["headline"]] == [
        ("fio.iops", 25, 500)
    ]
    first, second = summary["cells"]
    assert (first["params"], first["trials"], first["succeeded"]) == ({"bs": 4}, 5, 4)
    assert [first["metrics"][0][name] for name in ("median", "min", "max", "n")] == [25, 10, 40, 4]
    middle = fetch(tailbook, run_id, "all")["trials"][2]["measurements"][0]
    assert (middle["value"], middle["artifact_id"]) == (20, first["metrics"][0]["artifact_id"])
    assert charts(tailbook, second["selector"])["groups"][0]["trials"] == 1
    ok(tailbook.api.put(f"/runs/{run_id}/exclusions/2", json={"reason": "a backup ran"}))
    first = ok(tailbook.api.get(f"/runs/{run_id}/summary"))["cells"][0]
    assert (first["trials"], first["succeeded"], first["metrics"][0]["n"]) == (5, 3, 3)


def test_measurements_come_back_as_they_were_stored(tailbook):
    measured = [
        scalar("fio.iops{op=read}", 0.1),
        series("fio.iops", [1.5, 2]),
        histogram("fio.latency", [1, 1, 2]),
    ]
    found = fetch(tailbook, seed_run(SeededTrial(measured)), "all")["trials"][0]["measurements"]
    assert [(m["kind"], m["metric"], m["unit"]) for m in found] == [
        ("scalar", "fio.iops{op=read}", "ops/s"),
        ("series", "fio.iops", "ops/s"),
        ("histogram", "fio.latency", "s"),
    ]
    assert (found[0]["value"], found[1]["values"], found[2]["count"]) == (0.1, [1.5, 2], 3)


def test_thinning_keeps_a_spike_and_zoom_gives_every_point(tailbook):
    values = np.full(20_000, 100.0)
    values[12_344] = 5000
    run_id = seed_run(SeededTrial([series("fio.iops", values)], warmup=7))
    (trace,) = charts(tailbook, run_id, pixels=50)[IOPS]["traces"]
    assert len(trace["x"]) <= 102
    assert (trace["x"][trace["y"].index(5000)], trace["samples"], trace["warmup"]) == (12_345, 20_000, 7)
    (zoomed,) = charts(tailbook, run_id, pixels=50, start=12_340.5, end=12_349.5)[IOPS]["traces"]
    assert zoomed["x"] == list(range(12_340, 12_351))


def test_tools_overlay_on_shared_names_but_not_across_units(tailbook):
    measured = [series("pgbench.throughput", [1]), series("custom.throughput", [2])]
    measured.append(series("other.throughput", [3], unit=None))
    found = charts(tailbook, *(seed_run(SeededTrial([m])) for m in measured))
    assert [(t["group"], t["y"]) for t in found["time:throughput:ops/s"]["traces"]] == [(0, [1]), (1, [2])]
    assert [(t["group"], t["y"]) for t in found["time:throughput:"]["traces"]] == [(2, [3])]


def test_each_cell_is_drawn_apart_by_its_median_trial(tailbook):
    run_id = seed_run(*(steady(n, bs=4) for n in (30, 10, 20)), steady(999, "failed", bs=4), steady(70, bs=8))
    found = charts(tailbook, run_id)
    assert [group["label"] for group in found["groups"]] == [f"run {run_id}, bs=4", f"run {run_id}, bs=8"]
    assert [trace["y"][0] for trace in found[IOPS]["traces"]] == [20, 70]
    assert "one of 3 trials is drawn: trial 3" in found[IOPS]["notes"][0]


def test_an_invalid_trial_is_drawn_only_when_nothing_else_is_and_says_so(tailbook):
    run_id = seed_run(steady(1), steady(2, "invalid"))
    found = charts(tailbook, f"{run_id}:@trial={fetch(tailbook, run_id)['trials'][1]['id']}")
    assert found[IOPS]["traces"][0]["y"][0] == 2
    assert "failed or invalid" in found["notes"][0]


def test_a_large_sweep_says_what_it_leaves_out(tailbook):
    found = charts(tailbook, seed_run(*(steady(1, bs=bs) for bs in range(14))))
    assert len(found["groups"]) == 12
    assert "Of the 14 cells" in found["notes"][0]


def test_latency_charts_agree_with_the_raw_values(tailbook):
    many, few = latencies(0.001, 60_000), latencies(0.1, 400)
    halves = [SeededTrial([histogram("fio.latency", half)]) for half in np.split(many, 2)]
    found = charts(tailbook, seed_run(*halves), seed_run(SeededTrial([histogram("pgbench.latency", few)])))

    shares = found["histogram:latency:s"]
    assert shares["x"]["log"]
    for trace, values in zip(shares["traces"], (many, few), strict=True):
        assert sum(trace["y"]) == pytest.approx(1)
        assert trace["y"] == pytest.approx(np.histogram(values, shares["edges"])[0] / len(values), abs=0.01)

    curves = found["percentiles:latency:s"]
    assert [curves["percentiles"][len(trace["x"]) - 1] for trace in curves["traces"]] == [99.99, 99.2057]
    trace = curves["traces"][0]
    exact = np.quantile(many, np.array(curves["percentiles"]) / 100, method="inverted_cdf")
    assert trace["y"] == pytest.approx(exact, rel=0.02)
    at = curves["percentiles"].index(99)
    assert trace["x"][at] == 100
    assert trace["low"][at] <= exact[at] <= trace["high"][at]


def test_latency_over_time_is_percentiles_where_known_and_else_the_mean(tailbook):
    values = [0.001] * 100 + [0.001] * 95 + [0.5] * 5
    mean = series("fio.latency.mean", [0.001, 0.026])
    rich, poor = (SeededTrial([histogram("fio.latency", values, seconds), mean]) for seconds in (2, None))
    traces = charts(tailbook, seed_run(rich), seed_run(poor))["time:latency:s"]["traces"]
    assert [(trace["group"], trace["variant"], trace["y"]) for trace in traces] == [
        (0, "p50", pytest.approx([0.001, 0.001], rel=0.01)),
        (0, "p99", pytest.approx([0.001, 0.5], rel=0.01)),
        (1, "mean", [0.001, 0.026]),
    ]


def test_other_series_are_listed_and_drawn_when_asked_for(tailbook):
    run_id = seed_run(SeededTrial([series("fio.iops", [1]), series("iostat.queue", [2])]))
    found = charts(tailbook, run_id)
    assert [one["id"] for one in found["available"]] == [IOPS, "spread:iops:ops/s", "time:queue:"]
    assert len(found["charts"]) == 1
    assert charts(tailbook, run_id, chart="time:queue:")["charts"][0]["traces"][0]["y"] == [2]


def test_a_run_with_nothing_to_draw_says_so(tailbook):
    found = charts(tailbook, seed_run(trial({"fio.iops": 1})))
    assert found["charts"] == []
    assert "no series or histogram" in found["notes"][0]


@pytest.mark.parametrize(
    ("params", "field"),
    [
        ({"chart": "pie"}, "chart"),
        ({"start": 5, "end": 1}, "end"),
        ({"start": "nan"}, "start"),
        ({"select": "x"}, "select"),
    ],
)
def test_bad_input_names_its_field(tailbook, params, field):
    reply = tailbook.api.get("/charts", params={"select": seed_run(steady(1)), **params})
    assert (reply.status_code, reply.json()["problems"][0]["field"]) == (422, field)


def test_findings_point_at_their_evidence(tailbook):
    falling = SeededTrial([series("fio.iops", np.linspace(1000, 500, 30))])
    run = fetch(tailbook, seed_run(falling, steady(1, "failed"), SeededTrial()))
    assert [(f["code"], f["evidence"][0]["trial_id"]) for f in run["findings"]] == [
        ("trials-failed", run["trials"][1]["id"]),
        ("no-measurements", run["trials"][2]["id"]),
        ("drift", run["trials"][0]["id"]),
    ]
    assert fetch(tailbook, seed_run(steady(1)))["findings"] == []


def test_a_day_long_heatmap_is_bounded_shows_one_slow_io_and_zooms_to_its_second(tailbook):
    day = np.full(86_400, 0.001)
    day[50_000] = 2
    slow, quick = (
        seed_run(SeededTrial([histogram("fio.latency", values, len(values))])) for values in (day, day[:100])
    )

    def slowest(**zoom):
        chart = charts(tailbook, slow, quick, pixels=500, **zoom)["heatmap:latency:s"]
        trace = chart["traces"][0]
        cells = list(zip(*(trace["cells"][name] for name in ("rows", "columns", "counts")), strict=True))
        top = [cell for cell in cells if chart["edges"][cell[0] + 1] > 1]
        assert sum(count for *_, count in top) == pytest.approx(1)
        return chart, trace["x"][top[0][1] : top[0][1] + 2]

    chart, (start, end) = slowest()
    assert start <= 50_000 < end
    assert [len(trace["x"]) for trace in chart["traces"]] == [126, 101]
    assert [sum(trace["cells"]["counts"]) for trace in chart["traces"]] == pytest.approx([86_400, 100])
    assert chart["scale"] == pytest.approx([1 / (end - start), 1])
    assert slowest(start=49_990, end=50_010)[1] == [50_000, 50_001]


def test_collectors_get_charts_of_their_own_with_totals_and_the_busiest_parts(tailbook):
    calls = [histogram(f"syscall.latency{{call=c{n}}}", [0.001] * n, 1) for n in range(1, 9)]
    rates = [series(key, [1]) for key in ("fio.iops", "iostat.iops", "iostat.iops{device=vda}")]
    run_id = seed_run(SeededTrial([histogram("fio.latency", [1], 1), *calls, *rates]))
    found = charts(tailbook, run_id)

    def metrics(chart):
        return [trace["metric"] for trace in chart["traces"]]

    assert metrics(found[IOPS]) == ["fio.iops"]
    assert metrics(found["time:iostat.iops:ops/s"]) == ["iostat.iops"]
    system = found["time:syscall.latency:s"]
    assert (system["title"], system["observed"]) == ("System call latency over time", True)
    assert {trace["variant"].split()[0] for trace in system["traces"]} == {"c6", "c7", "c8"}
    assert "3 busiest of 8" in system["notes"][0]

    asked = ["heatmap:syscall.latency{call=c1}:s", f"{IOPS}|time:iostat.iops{{device=vda}}:ops/s"]
    assert [metrics(chart) for chart in charts(tailbook, run_id, chart=asked)["charts"]] == [
        ["syscall.latency{call=c1}"],
        ["fio.iops", "iostat.iops{device=vda}"],
    ]
    assert tailbook.api.get(
        "/charts", params={"select": run_id, "chart": f"{IOPS}|time:latency:s"}
    ).is_client_error


def test_a_tracers_maximum_is_drawn_beside_its_percentiles(tailbook):
    own = [series(f"schedstat.latency.{stat}", [0.5]) for stat in ("mean", "max")]
    found = charts(tailbook, seed_run(SeededTrial([histogram("schedstat.latency", [0.001], 1), *own])))
    assert [trace["variant"] for trace in found["time:latency:s"]["traces"]] == ["p50", "p99", "max"]


def test_a_band_spans_the_trials_that_are_not_excluded(tailbook):
    run_id = seed_run(*map(steady, (30, 10, 20, 999)))
    ok(tailbook.api.put(f"/runs/{run_id}/exclusions/4", json={"reason": "a backup ran"}))
    assert charts(tailbook, run_id)[IOPS]["traces"][0]["low"] is None
    found = charts(tailbook, run_id, band=True)
    (trace,) = found[IOPS]["traces"]
    assert (trace["low"], trace["y"], trace["high"]) == ([10] * 5, [20] * 5, [30] * 5)
    assert "Excluded" in found["notes"][0]


def test_a_cdf_agrees_with_the_raw_values_and_says_that_they_have_no_unit(tailbook):
    values = latencies(100, 5000)
    run_id = seed_run(SeededTrial([histogram("bpftrace.hist", values)]))
    (chart,) = charts(tailbook, run_id, chart="cdf:hist:")["charts"]
    (trace,) = chart["traces"]
    assert trace["y"] == pytest.approx([(values < edge).mean() for edge in trace["x"]], abs=0.01)
    assert "no unit" in chart["notes"][0]


def test_the_distribution_of_iops_leaves_out_the_warm_up(tailbook):
    run_id = seed_run(SeededTrial([series("fio.iops", [1, 1, 100, 100, 100, 200])], warmup=2))
    (chart,) = charts(tailbook, run_id, chart="spread:iops:ops/s")["charts"]
    (trace,) = chart["traces"]
    assert (chart["edges"][0], trace["y"][0], chart["edges"][-1], trace["y"][-1]) == (100, 0.75, 200, 0.25)
