"""bpftrace, BCC and the lines of tracing scripts."""

import json
import math
from collections import Counter

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.formats.observers.samples import SAMPLES, buckets, read, rows


def drawn(name: str, counts: dict[int, int]) -> str:
    bars = "".join(f"[{low}, {2 * low})  {count} |@@  |\n" for low, count in sorted(counts.items()))
    return f"{name}:\n{bars}\n"


@pytest.mark.parametrize(("name", "total", "first"), [("txt", 1724898, 120), ("json", 1566303, 123)])
def test_maps_printed_every_interval_are_one_histogram_with_its_exact_sum(
    name: str, total: int, first: int
) -> None:
    reading = read(SAMPLES[f"bpftrace-0.17.{name}"])
    histogram = reading.histograms["bpftrace.latency{key=read}"]
    assert (histogram.unit, histogram.counts.sum()) == ("s", 360)
    assert histogram.total == pytest.approx(total / 1e9)
    assert histogram.intervals is not None
    assert histogram.intervals.times.tolist() == [1, 2, 3, 4]
    assert reading.scalars["bpftrace.calls"] == 360
    assert reading.points("bpftrace.calls")[1] == first
    assert [row["value"] for row in rows(reading, "bpftrace.by_pid")] == [total]
    assert reading.histograms["bpftrace.linear"].unit is None
    assert not reading.warnings


def test_a_warm_up_stays_in_intervals_and_leaves_summaries() -> None:
    reading = read(SAMPLES["bpftrace-0.17.txt"], warmup=2, started=1798909914.0)
    histogram = reading.histograms["bpftrace.latency{key=read}"]
    assert histogram.intervals is not None
    assert (histogram.counts.sum(), histogram.intervals.counts.sum()) == (240, 360)
    assert histogram.intervals.times[0] == 2
    assert reading.scalars["bpftrace.latency.mean{key=read}"] == pytest.approx(1173257e-9 / 240)
    assert "bpftrace.linear" in reading.warnings


@pytest.mark.parametrize("name", ["txt", "json"])
def test_every_shape_of_map(name: str) -> None:
    reading = read(SAMPLES[f"bpftrace-0.17-shapes.{name}"])
    assert buckets(reading, "bpftrace.l") == {(-math.inf, 0): 1, (2048, math.inf): 1}
    assert (reading.scalars["bpftrace.m"], reading.scalars["bpftrace.z.mean"]) == (4, 5)
    assert rows(reading, "bpftrace.a") == [{"key": "1, x y", "value": 3}]
    assert rows(reading, "bpftrace.k")[0]["key"].startswith("syscall+25\n0x")
    assert rows(reading, "bpftrace.s_text")[0]["value"] == "str"


@pytest.mark.parametrize(
    ("line", "key", "value"),
    [
        ("@wait_ms: 5", "wait", 0.005),
        ("@bytes_per_op: 5", "bytes_per_op", 5),
        ("@wait_ns_by_device_op[259, read]: 5", "wait{device=259,op=read}", 5e-9),
        ("@s: { .count = 4, .average = 2, .total = 10 }", "s.mean", 2.5),
    ],
)
def test_a_name_states_the_unit_and_the_labels(line: str, key: str, value: float) -> None:
    assert read(line).scalars[f"bpftrace.{key}"] == value


@given(
    st.lists(st.dictionaries(st.sampled_from([2, 4, 64, 512]), st.integers(1, 10**9), min_size=1), min_size=1)
)
def test_text_and_json_keep_every_count(prints: list[dict[int, int]]) -> None:
    prints = [*prints, {1024: 1}, {2048: 1}]  # so that the map is seen to be cleared
    text = "".join(f"{1700000000 + second}\n{drawn('@h', each)}" for second, each in enumerate(prints))
    lists = [[{"min": low, "max": 2 * low - 1, "count": n} for low, n in each.items()] for each in prints]
    records = "\n".join(json.dumps({"type": "hist", "data": {"@h": each}}) for each in lists)
    expected = {(low, 2 * low): count for low, count in sum(map(Counter, prints), Counter()).items()}
    assert buckets(read(text), "bpftrace.h") == buckets(read(records), "bpftrace.h") == expected


def test_a_map_that_is_never_cleared_counts_each_event_once() -> None:
    reading = read(
        "".join(drawn("@h", each) for each in ({2: 5}, {2: 9, 4: 1}, {2: 20, 4: 1}, {2: 30, 4: 2}))
    )
    assert buckets(reading, "bpftrace.h") == {(2, 4): 30, (4, 8): 2}
    assert "never cleared" in reading.warnings
    assert buckets(read(drawn("@h", {2: 5, 4: 1}) * 2), "bpftrace.h") == {(2, 4): 5, (4, 8): 1}


def test_two_runs_in_a_note_stay_apart() -> None:
    reading = read(f"{drawn('@h', {2: 5})}After the change:\n{drawn('@h', {2: 7})}")
    assert [buckets(reading, f"bpftrace.h{{block={n}}}") for n in (1, 2)] == [{(2, 4): 5}, {(2, 4): 7}]


def test_a_scripts_own_lines_do_not_split_its_intervals() -> None:
    text = "Attaching 2 probes...\n" + "".join(
        f"10:00:0{n}\nReads:\n{drawn('@h', {2: 9 - n})}" for n in range(4)
    )
    histogram = read(text).histograms["bpftrace.h"]
    assert histogram.intervals is not None
    assert (histogram.counts.sum(), histogram.intervals.times.tolist()) == (30, [1, 2, 3, 4])


@pytest.mark.parametrize("line", ["Lost 12 events", '{"type": "lost_events", "data": {"events": 12}}'])
def test_lost_events_are_a_warning(line: str) -> None:
    assert "lost 12 events" in read(line).warnings


def test_bcc_bounds_are_inclusive_and_its_sections_are_labels() -> None:
    reading = read(SAMPLES["bcc"])
    assert buckets(reading, "bcc.latency{device=sda}") == {(2e-6, 4e-6): 9, (4e-6, 8e-6): 5}
    assert read(SAMPLES["bcc"], warmup=2).histograms["bcc.latency{device=sda}"].counts.sum() == 6


def test_queries_are_grouped_without_their_values() -> None:
    reading = read(SAMPLES["queries"])
    assert reading.scalars["bpftrace.latency.mean{op=select}"] == 0.002
    assert [(row["statement"], row["count"]) for row in rows(reading, "bpftrace.queries")] == [
        ("SELECT * FROM t WHERE name = ?;", 2),
        ("-- ping", 1),
    ]
    assert read(SAMPLES["queries"].split("\n", 1)[1]).histograms["bpftrace.latency{op=select}"].unit is None


def test_lines_without_a_clock_give_no_mean_after_a_warm_up() -> None:
    key = "bpftrace.iops{program=postgres}"
    assert read(SAMPLES["iops"]).scalars == {key: 300}
    warm = read(SAMPLES["iops"], warmup=1)
    assert (warm.scalars, warm.points(key)) == ({}, {1: 100, 2: 200, 3: 600})
    assert "warm-up" in warm.warnings


@pytest.mark.parametrize("indent", [None, 2])
def test_json_may_be_written_again_with_sorted_keys(indent: int | None) -> None:
    text = SAMPLES["bpftrace-0.17.json"] + '{"type": "lost_events", "data": {"events": 7}}\n'
    records = (json.loads(line) for line in text.splitlines() if line)
    again = read("\n".join(json.dumps(record, sort_keys=True, indent=indent) for record in records))
    assert again.scalars == read(text).scalars != {}
    assert "lost 7 events" in again.warnings
