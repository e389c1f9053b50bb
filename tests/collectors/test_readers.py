"""The collectors' own two formats, on output with a known answer."""

import json
from collections import Counter
from types import SimpleNamespace

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tailbook.formats.reading import Input, read_trial
from tailbook.ingest.inputs import _span

START = 1_700_000_000


def read(text, **step):
    described = {"step": "s", "collector": "c", "started": START, "seconds": 3} | step
    reading = read_trial([Input("stdout", lambda: [text.encode()], **described)])
    found = {(m.kind, m.metric.key): m for m in reading.measurements}
    values = {key: m.value for (kind, key), m in found.items() if kind == "scalar"}
    return values, found, " ".join(problem.message for problem in reading.warnings)


def record(kind, data):
    return json.dumps({"type": kind, "data": data})


def trace(intervals, last_maps=(), lag=None):
    """As bpf.sh prints them: an interval a second, from one second before the step. The last is at exit."""
    counts, total = Counter(), 0
    lines = ["tailbook-trace: query", "limit 1000", record("printf", f"tb_tick {START - 1} 0")]
    for number, latencies in enumerate(intervals):
        for nanoseconds in latencies:
            dropped = max(nanoseconds.bit_length() - 4, 0)
            counts[f"0,{nanoseconds >> dropped << dropped}"] += 1
            total += nanoseconds
        maps = [record("map", {"@tb_count": counts}), record("map", {"@tb_sum": {"0": total}})]
        if number < len(intervals) - 1:
            tick = record("printf", f"tb_tick {START + number} {(number + 1) * 10**9}")
            uptime = [record("cat", f"{number + 1 + lag:.2f} 0.00\n")] if lag else []
            maps = [tick, *maps, *uptime, record("printf", "tb_printed")]
        lines += maps
    lines += [record("map", each) for each in last_maps]
    return "\n".join([*lines, f"end {START + len(intervals) - 1}", ""])


@given(
    st.lists(st.lists(st.integers(0, 10**11), min_size=1, max_size=20), min_size=4, max_size=6),
    st.integers(0, 2),
)
def test_a_trace_is_cut_to_its_step_and_keeps_exact_counts_and_sums(intervals, warmup):
    values, found, warnings = read(trace(intervals), warmup=warmup)
    kept = sorted(each for interval in intervals[1 + warmup : 4] for each in interval)
    assert (values["query.count"], values["query.duration"], warnings) == (len(kept), 3 - warmup, "")
    assert values["query.time"] == pytest.approx(sum(kept) / 1e9)
    assert values["query.latency.p50"] == pytest.approx(kept[(len(kept) - 1) // 2] / 1e9, rel=0.125, abs=1e-9)
    drawn = found["histogram", "query.latency"].intervals
    assert drawn.times.tolist() == [1, 2, 3]
    assert [drawn.counts[drawn.rows == row].sum() for row in range(3)] == list(map(len, intervals[1:4]))


@pytest.mark.parametrize(("lag", "count"), [(0.3, 1100), (0.7, 1110), (1.7, 1111)])
def test_maps_that_are_read_only_once_the_step_has_begun_count_towards_it(lag, count):
    text = trace([[5] * events for events in (1, 10, 100, 1000, 0)], lag=lag)
    values, _, warnings = read(text, started=START + 1.5, seconds=2.5)
    assert (values["query.count"], values["query.duration"], warnings) == (count, 2.5, "")


def test_iostats_reports_keep_their_times_when_its_clock_skips_a_second():
    report = "2023-11-14T22:13:2{}+0000\nDevice r/s w/s\nsda 100.00 0.00\n\n"
    reports = "".join(map(report.format, (0, 1, 3, 4, 5)))  # at 0.98 s, 1.99 s, 3 s, …
    text = f"{START}.98\nLinux 6.1.0 (host) \t11/14/23 \t_x86_64_\t(2 CPU)\n\n{reports}"
    _, found, _ = read(text, started=START + 1.5, seconds=4)
    assert found["series", "iostat.iops"].times.tolist() == [1.5, 2.5, 3.5]


def test_nodes_that_are_traced_side_by_side_add_their_counts_and_not_their_durations():
    data = trace([[5]] * 5).encode()
    nodes = [
        Input("out", lambda: [data], node=node, collector="c", started=START, seconds=3) for node in (1, 2)
    ]
    values = {m.metric.key: m.value for m in read_trial(nodes).measurements if m.kind == "scalar"}
    assert (values["query.count"], values["query.duration"]) == (6, 3)


def test_requests_whose_end_was_not_seen_are_lost_unless_they_began_after_the_step():
    pending = {"@tb_pending": {"1,8": 2 * 10**9, "1,16": 41 * 10**8}}
    values, _, warnings = read(trace([[5]] * 5, [pending, {"@tb_lost": 2}]))
    assert values["query.lost_events"] == 3
    assert "3 events" in warnings


@pytest.mark.parametrize(
    ("old", "new", "warning", "has_numbers"),
    [
        ("limit 1000", "limit 1", "a map is full", True),
        ("limit 1000", record("lost_events", {"events": 9}), "losses", True),
        (f"end {START + 3}", "", "did not end in order", False),
        (f"end {START + 3}", f"end {START}", "clock went back", False),
        (f"tb_tick {START - 1} ", f"tb_tick {START - 1}x ", "garbled", True),
    ],
)
def test_a_damaged_trace_is_reported(old, new, warning, has_numbers):
    values, _, warnings = read(trace([[5]] * 4).replace(old, new))
    assert warning in warnings
    assert bool(values) is has_numbers


def samples(counters):
    lines = ["tailbook-samples: own", "table info name size:B", "row\tfirst one\t5", "row\tsecond\t"]
    for second, counter in enumerate(counters, -1):
        lines += [
            f"at {START + second}",
            f"total rows count {counter}",
            f"rate speed{{op=a}} ops/s {counter}",
        ]
        lines += [f"share hit ratio {counter} {counter * 4}", f"level depth count {second}"]
        lines += [f"peak size B {10 - second}", f"tally waits event 2 at second {second}"]
    return "\n".join(lines)


def test_samples_leave_out_the_warm_up_and_what_lies_outside_the_step():
    values, found, warnings = read(samples([0, 1000, 1100, 1110, 1140, 9000]), warmup=1)
    assert not warnings
    assert values == {
        "own.rows": 40,
        "own.speed{op=a}": 20,
        "own.hit": 0.25,
        "own.depth": 2.5,
        "own.size.max": 8,
    }
    assert found["series", "own.speed{op=a}"].values.tolist() == [100, 10, 30]
    assert found["table", "own.waits"].rows == (("at second 2", 2), ("at second 3", 2))
    assert found["table", "own.info"].rows == (("first one", 5), ("second", None))


def test_a_counter_that_is_reset_or_read_late_has_a_warning():
    values, _, warnings = read(samples([0, 50, 60, 5, 25]), started=START - 2, seconds=5)
    assert values["own.rows"] == 80
    assert "was reset" in warnings
    assert "only from 1.00 s" in warnings


@given(st.sampled_from([trace([[5, 900]] * 4), samples([1, 2, 3, 4])]), st.data())
def test_garbled_output_gives_only_finite_numbers(text, data):
    place = data.draw(st.integers(0, len(text)))
    scrap = data.draw(st.sampled_from(["", "\n", "-", "9" * 30, "nan", '"', "[", "\t", "e999", ","]))
    values, _, _ = read(text[:place] + scrap + text[place + data.draw(st.integers(0, 9)) :])
    assert all(abs(value) < float("inf") for value in values.values())


def test_a_step_is_placed_on_the_clock_of_the_collectors_host():
    first, second, watcher = (SimpleNamespace(host_id=n, clock_offset=n * 100) for n in (1, 2, 5))
    jobs = [
        SimpleNamespace(node=first, host_started=START + 100, seconds=10),
        SimpleNamespace(node=second, host_started=START + 201, seconds=12),
    ]
    assert _span(jobs, watcher) == (START + 500, 13)
