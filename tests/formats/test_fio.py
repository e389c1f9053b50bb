import json
from dataclasses import replace
from typing import Any

import numpy as np
import pytest

from tailbook.measure.histograms import interval_quantiles, quantiles
from tests.formats.outputs import Reading, fixture_inputs, fixture_text, text_input

TWO_JOBS = "fio-3.41-two-jobs"
PERCENTILES = {"p50": "50.000000", "p99": "99.000000", "p99_9": "99.900000", "p99_99": "99.990000"}


def report(folder: str = TWO_JOBS) -> Any:
    return json.loads(fixture_text(f"{folder}/out.json"))


def test_scalars_are_what_fio_printed() -> None:
    reading, printed = Reading(fixture_inputs(TWO_JOBS)), report()["jobs"][0]["read"]
    assert reading.scalars["fio.iops{op=read}"] == printed["iops"]
    assert reading.scalars["fio.bandwidth{op=read}"] == printed["bw_bytes"]
    assert reading.scalars["fio.latency.mean{op=read}"] == printed["clat_ns"]["mean"] / 1e9
    assert reading.scalars["fio.total_latency.mean{op=read}"] == printed["lat_ns"]["mean"] / 1e9
    assert not [key for key in reading.scalars if "trim" in key or "submit" in key]
    assert not reading.warnings


def test_each_scalar_points_at_its_line() -> None:
    inputs, lines = fixture_inputs(TWO_JOBS), fixture_text(f"{TWO_JOBS}/out.json").splitlines()
    p99 = next(m for m in Reading(inputs).all if m.metric.key == "fio.latency.p99{op=write}")
    assert inputs[p99.input].name == "out.json"
    assert lines[p99.line - 1].strip() == '"99.000000" : 378880,'


def test_percentiles_from_bins_equal_those_that_fio_prints() -> None:
    document = report()
    printed = document["jobs"][0]["read"]["clat_ns"].pop("percentile")
    reading = Reading([text_input(json.dumps(document))])
    for stat, key in PERCENTILES.items():
        assert reading.scalars[f"fio.latency.{stat}{{op=read}}"] == printed[key] / 1e9
        _, low, high = quantiles(reading.histograms["fio.latency{op=read}"], np.array([float(key) / 100]))
        assert low[0] < printed[key] / 1e9 < high[0]


def test_jobs_logs_add_up_and_json_supplies_the_unlogged_last_second() -> None:
    reading = Reading(fixture_inputs(TWO_JOBS))
    assert reading.points("fio.iops{op=read}") == {1: 302, 2: 300, 3: 300, 4: 296}
    histogram = reading.histograms["fio.latency{op=read}"]
    assert histogram.intervals is not None
    assert histogram.counts.sum() == histogram.intervals.counts.sum() == 1200
    assert interval_quantiles(histogram, 0.99)[0].tolist() == [1, 2, 3, 4]


def test_a_last_row_that_one_job_lacks_is_no_dip() -> None:
    logs = ["1000, 50, 0, 0\n2001, 50, 0, 0\n3000, 50, 0, 0\n", "999, 60, 0, 0\n2000, 60, 0, 0\n"]
    reading = Reading([text_input(log, f"a_iops.{n}.log") for n, log in enumerate(logs, 1)])
    assert reading.points("fio.iops{op=read}") == {1: 110, 2: 110}


def test_a_stall_is_zero() -> None:
    assert Reading(fixture_inputs("fio-3.41-stall")).series["fio.iops{op=read}"].values.tolist() == [
        1001,
        1000,
        199,
        0,
        2202,
        0,
    ]


def test_a_missing_jobs_log_gives_no_total() -> None:
    reading = Reading([each for each in fixture_inputs(TWO_JOBS) if each.name != "fio_iops.2.log"])
    assert "fio.iops{op=read}" not in reading.series
    assert "fio.iops{op=read,thread=1}" in reading.series
    assert "1 of 2 jobs" in reading.warnings


def test_a_warmup_is_drawn_but_not_summed_up() -> None:
    reading = Reading(fixture_inputs(TWO_JOBS, warmup=2))
    assert reading.scalars["fio.iops{op=read}"] == pytest.approx(298, abs=0.01)
    assert len(reading.points("fio.iops{op=read}")) == 4
    histogram = reading.histograms["fio.latency{op=read}"]
    assert histogram.intervals is not None
    assert (histogram.counts.sum(), histogram.intervals.counts.sum()) == (596, 1200)
    assert "fio.latency.p99{op=read}" in reading.scalars
    assert "fio.latency.max{op=read}" not in reading.scalars
    assert "fio.latency.max" in reading.warnings


def test_times_count_from_the_step_where_fio_says_when_it_began() -> None:
    started = report()["jobs"][0]["job_start"] / 1000 - 10.2
    assert list(Reading(fixture_inputs(TWO_JOBS, started=started)).points("fio.iops{op=read}")) == [
        11,
        12,
        13,
        14,
    ]


def test_status_reports_give_way_to_the_last_and_clones_add_up() -> None:
    reading = Reading(fixture_inputs("fio-3.33-status-per-io", "out.json"))
    assert reading.scalars["fio.ios{op=write}"] == 601
    assert reading.scalars["fio.iops{op=write}"] == sum(
        reading.scalars[f"fio.iops{{clone={n},op=write}}"] for n in (1, 2)
    )
    assert "fio.latency.p99{clone=1,op=sync}" in reading.scalars
    assert reading.scalars["fio.syncs"] == 2 * reading.scalars["fio.syncs{clone=1}"] > 0
    assert "fio.latency.p99{op=write}" not in reading.scalars


def test_logs_of_every_io_give_exact_percentiles() -> None:
    folder = "fio-3.33-status-per-io"
    rows = [row for n in (1, 2) for row in fixture_text(f"{folder}/fio_clat.{n}.log").splitlines()]
    latencies = sorted(int(row.split(",")[1]) for row in rows)
    reading = Reading(fixture_inputs(folder))
    assert reading.scalars["fio.latency.p50{op=write}"] == latencies[300] / 1e9
    assert reading.points("fio.bandwidth{op=write}") == {1: 819200, 2: 819200, 3: 819200}


def test_jobs_that_ran_in_turn_are_never_added() -> None:
    reading = Reading(fixture_inputs("fio-3.33-stonewall"))
    assert reading.series["fio.iops{job=fill,op=write}"].values == pytest.approx(40, abs=1)
    assert reading.series["fio.iops{job=scan,op=read}"].values == pytest.approx(20, abs=1)
    assert all("job" in m.metric.labels for m in reading.all)
    assert "fio.total_latency{job=scan,op=read}" in reading.histograms


def test_older_versions_file_total_latency_under_clat() -> None:
    document = report()
    document["jobs"][0]["job options"]["lat_percentiles"] = "1"
    del document["jobs"][0]["read"]["clat_ns"]["N"]
    scalars = Reading([text_input(json.dumps(document))]).scalars
    assert "fio.total_latency.p99{op=read}" in scalars
    assert "fio.latency.p99{op=read}" not in scalars


def test_maxima_and_coarse_bins_are_recognised() -> None:
    reading = Reading(fixture_inputs("fio-3.41-ramp-maxima"))
    assert reading.points("fio.latency.mean{op=read}")[0.5] == 68743e-9
    assert reading.points("fio.latency.max{op=read}")[0.5] == 103123e-9
    coarse = Reading(fixture_inputs("fio-3.41-ramp-maxima", "*hist*"))
    assert (list(coarse.histograms), coarse.scalars) == (["fio.latency{op=read}"], {})


def test_neither_kind_nor_unit_is_guessed() -> None:
    (log,) = fixture_inputs("fio-3.41-stall", "fio_clat.1.log")
    unitless, nameless = Reading([log]), Reading([replace(log, name="pasted")])
    assert [(m.metric.key, m.unit) for m in unitless.all] == [("fio.latency.mean{op=read}", None)]
    assert "set the unit" in unitless.warnings
    assert not nameless.all
    assert "file name" in nameless.warnings


def test_a_failed_job_and_a_cut_report_are_warned_of() -> None:
    text = fixture_text(f"{TWO_JOBS}/out.json")
    assert "error 28" in Reading([text_input(text.replace('"error" : 0', '"error" : 28'))]).warnings
    reading = Reading([text_input("\n".join(text.splitlines()[:50]) + "\n" + text)])
    assert [problem.line for problem in reading.problems] == [50]
    assert reading.scalars["fio.ios{op=read}"] == 1200
