"""Execution traces of a real Go program, fetched by the collector or uploaded."""

import json
import subprocess
import time
from pathlib import Path

import httpx
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tailbook.core.database import transaction
from tailbook.embedded import go
from tailbook.formats.reading import Input, parse
from tailbook.ingest import go_traces
from tailbook.runs.models import Job
from tests.collectors.servers import of_kind, refusing, serving, warnings
from tests.harness.installation import free_port, run_cli
from tests.harness.runs import jobs, printed, run, scalars, succeed, unique

BURSTY = Path(__file__).parent / "bursty"
CROWD = 400


@pytest.fixture(scope="module")
def program():
    with subprocess.Popen([go.built(BURSTY, print)], stdout=subprocess.PIPE) as own:
        try:
            yield f"http://{own.stdout.readline().decode().strip()}"
        finally:
            own.kill()


@pytest.fixture(scope="module")
def recorded(program):
    """A whole trace with one burst, and that burst's times."""
    with httpx.Client(base_url=program, trust_env=False, timeout=120) as client:
        for seconds in (3, 10, 40):  # longer where the machine is too busy for the burst to fit
            with client.stream("GET", f"/debug/pprof/trace?seconds={seconds}") as reply:
                burst = client.get("/burst").json()
                trace = reply.read()
            (latency,) = (m for m in read(trace).blocks[0].measurements if m.kind == "histogram")
            if latency.intervals.origin + latency.intervals.times[-1] > burst["done"] + 0.1:
                return trace, burst, latency.intervals.origin
    pytest.fail("the burst outlasted every trace")


def read(trace, name="trace.out", **described):
    return parse(go_traces.readable(Input(name, lambda: [trace[:999], trace[999:]], **described)))


def values(parsed):
    return {
        m.metric.key: m.value for block in parsed.blocks for m in block.measurements if m.kind == "scalar"
    }


def rows(measurements, name):
    table = of_kind(measurements, "table")[f"schedstat.{name}"]
    return [
        dict(zip((column["name"] for column in table["columns"]), row, strict=True)) for row in table["rows"]
    ]


def assert_burst_found(measurements, burst, origin):
    """A busy machine adds spikes of its own, but cannot move or shorten the planted one."""
    before, after, done = (burst[name] - origin for name in ("before", "after", "done"))
    planted = [row for row in rows(measurements, "worst_waits") if row["woken by"] == "main.release"]
    assert all(before - 0.01 < row["start"] < after + 0.01 for row in planted)
    assert 0.75 * CROWD / 1000 < planted[0]["wait"] < done - before + 0.01
    crowded = max(planted, key=lambda row: row["woken by that"])
    assert crowded["most woken by"] == "main.release"
    assert 10 < crowded["woken by that"] <= min(CROWD, crowded["runnable within 1 ms"])
    ended = planted[0]["start"] + planted[0]["wait"]
    (window,) = (row for row in rows(measurements, "spikes") if row["start"] <= ended < row["start"] + 0.1)
    assert window["max"] == planted[0]["wait"]


def test_the_collector_finds_a_burst_in_a_step_that_is_shorter_than_the_trace(tailbook, program):
    spec = f"""
        measure:
          - name: load
            run: sleep 0.5; curl -sS {program}/burst
            observe: [{{use: go-trace, with: {{url: "{program}", seconds: 600}}}}]
    """
    finished = succeed(tailbook, spec)
    (trial,) = finished["trials"]
    assert warnings(trial) == ""
    with transaction() as db:
        step = db.get_one(Job, jobs(tailbook, finished["id"], "load")[0]["id"])
    (burst,) = printed(tailbook, finished["id"], "load")
    assert_burst_found(trial["measurements"], json.loads(burst), step.host_started)
    times = of_kind(trial["measurements"], "series")["schedstat.latency.max"]["times"]
    assert step.seconds - 0.2 < times[-1] < step.seconds + 0.101


def test_a_trigger_starts_the_trace(tailbook, program):
    spec = f"""
        params: {{depth: {{type: integer}}}}
        matrix: {{depth: [5, 50]}}
        measure:
          - run: sleep 0.6; echo $depth >depth; [ $depth = 5 ] || until [ -s go-trace-*.trace ]; do sleep 0.1; done
            observe:
              - use: go-trace
                with: {{url: "{program}/debug/pprof/trace", seconds: 0.3}}
                trigger: {{watch: cat depth 2>/dev/null, above: 10, every: 50ms}}
    """
    trials = {trial["params"]["depth"]: trial for trial in succeed(tailbook, spec)["trials"]}
    assert "schedstat.events" not in scalars(trials[5])
    assert of_kind(trials[50]["measurements"], "series")["schedstat.latency.p99"]["times"][0] > 0.6


def test_a_program_that_the_step_starts_and_kills_leaves_what_it_had_sent(tailbook):
    port = free_port()
    spec = f"""
        measure:
          - run: |
              {go.built(BURSTY, print)} -port {port} &
              until [ "$(cat go-trace-*.trace 2>/dev/null | wc -c)" -gt 30000 ]; do sleep 0.1; done
              kill -KILL $!
            observe: [{{use: go-trace, with: {{url: "http://127.0.0.1:{port}", seconds: 600}}}}]
    """
    (trial,) = succeed(tailbook, spec)["trials"]
    assert "cut short or damaged, so its figures end at" in warnings(trial)
    assert scalars(trial)["schedstat.events"] > 0


def test_a_step_that_ends_before_the_delay_has_a_warning(tailbook, program):
    observe = [{"use": "go-trace", "with": {"url": program, "delay": 600}}]
    finished = succeed(tailbook, "measure: [{run: 'true'}]", observe=observe)
    assert "ended before any of a Go trace" in warnings(finished["trials"][0])


@pytest.mark.parametrize(
    ("status", "cause"),
    [(None, "Nothing answered at"), (404, "404"), (200, "did not answer with a Go trace")],
)
def test_an_address_without_traces_fails_the_trial_with_the_cause(tailbook, status, cause):
    def answer(_):
        time.sleep(1)  # so that the step tends to end first
        return status, {}, "<html>"

    with serving(answer) as server, refusing() as closed:
        url = server.url if status else closed
        finished = run(
            tailbook, "measure: [{run: 'true'}]", observe=[{"use": "go-trace", "with": {"url": url}}]
        )
    assert cause in finished["error"]


def test_an_uploaded_trace_gives_the_same_as_parse(tailbook, recorded, tmp_path):
    trace, burst, origin = recorded
    (file := tmp_path / "trace.out").write_bytes(trace)
    parsed = json.loads(run_cli("parse", file, "--json", env={}).stdout)
    assert parsed["warnings"] == []
    (block,) = parsed["blocks"]
    assert_burst_found(block["measurements"], burst, origin)
    imported = json.loads(tailbook.cli("import", file, "--experiment", unique("go"), "--json").stdout)
    assert scalars(imported["trials"][0]) == scalars(block)


def test_the_figures_agree_with_the_histogram_and_have_schedstats_names(recorded):
    parsed = read(recorded[0])
    figures = values(parsed)
    (histogram,) = (m for m in parsed.blocks[0].measurements if m.kind == "histogram")
    assert histogram.counts.sum() == histogram.intervals.counts.sum() == figures["schedstat.events"]
    assert histogram.total / figures["schedstat.events"] == pytest.approx(figures["schedstat.latency.mean"])
    for stat, share in {"min": 0, "p50": 0.5, "p90": 0.9, "p99": 0.99, "max": 1}.items():
        low, high = (
            np.quantile(np.repeat(edges, histogram.counts), share)
            for edges in (histogram.lows, histogram.highs)
        )
        assert low * (1 - 1e-9) <= figures[f"schedstat.latency.{stat}"] <= high
    report = b"""Trace duration: 10.0ms\n--- Scheduling Latency (runnable) ---\nEvents: 9
        min: 1ns p50: 2ns p90: 3ns\navg: 2ns p99: 4ns max: 5ns\n--- Anomalies ---\nNo anomalies detected."""
    assert figures.keys() == values(read(report)).keys()


def test_a_trace_is_cut_to_its_step_and_the_warm_up_is_drawn_but_not_counted(recorded):
    trace, burst, origin = recorded
    step = {"collector": "go-trace", "started": origin - 5}
    early = read(trace, seconds=burst["before"] - origin + 4.99, **step)
    late = read(trace, seconds=1000, warmup=burst["done"] - origin + 5, **step)
    whole = values(read(trace))["schedstat.events"]
    assert values(early)["schedstat.events"] + values(late)["schedstat.events"] <= whole - CROWD
    (histogram,) = (m for m in late.blocks[0].measurements if m.kind == "histogram")
    assert (histogram.intervals.counts.sum(), histogram.counts.sum()) == (
        whole,
        values(late)["schedstat.events"],
    )
    assert histogram.intervals.times[0] in (5.0, 5.1)


@pytest.mark.parametrize(
    ("change", "message", "has_figures"),
    [
        (lambda trace: trace[:-20], "cut short or damaged, so its figures end at", True),
        (lambda trace: trace[:200], "before any part that can be used", False),
        (lambda trace: trace[:16], "before any part that can be used", False),
        (lambda trace: b"go 1.99" + trace[7:], "the format of Go 1.99", False),
    ],
)
def test_a_truncated_or_too_new_trace_has_a_clear_warning(recorded, change, message, has_figures):
    parsed = read(change(recorded[0]))
    (problem,) = parsed.warnings
    assert message in problem.message
    assert bool(values(parsed)) is has_figures


def test_a_trace_past_the_limit_is_refused(recorded, monkeypatch):
    monkeypatch.setattr(go_traces, "MAX_TRACE_BYTES", 1000)
    assert "larger than the limit" in read(recorded[0]).warnings[0].message


@settings(max_examples=25)
@given(st.floats(0, 1), st.binary(min_size=1, max_size=8))
def test_a_damaged_trace_gives_figures_or_a_warning(recorded, place, scrap):
    trace = bytearray(recorded[0])
    start = 16 + int(place * (len(trace) - 16))
    trace[start : start + len(scrap)] = scrap
    parsed = read(bytes(trace))
    assert parsed.blocks or parsed.warnings
    assert json.dumps(parsed.to_document(), allow_nan=False)
