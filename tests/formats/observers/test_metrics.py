"""HdrHistogram, wrk2, Prometheus and Datadog."""

import base64
import math
import struct
import zlib
from typing import Any

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from tailbook.formats.inputs import Input
from tailbook.formats.tools.hdr.encoding import decode
from tailbook.measure.histograms import quantiles
from tests.formats.observers.samples import SAMPLES, buckets, datadog, read, scrape
from tests.formats.outputs import Reading, text_input


def test_a_log_gives_what_the_library_that_wrote_it_reports() -> None:
    reading = read(SAMPLES["hdr.hlog"])
    assert [reading.scalars[f"hdr.latency.{stat}"] for stat in ("p50", "p90", "p99", "max")] == [
        82047,
        210047,
        291071,
        300031,
    ]
    assert reading.histograms["hdr.latency"].unit is None
    assert read(SAMPLES["hdr.hlog"], warmup=2).histograms["hdr.latency"].counts.sum() == 100


def test_a_percentile_table_agrees_with_the_log() -> None:
    table, log = read(SAMPLES["hdr.hgrm"]), read(SAMPLES["hdr.hlog"])
    assert table.histograms["hdr.latency"].counts.sum() == 300
    _, low, high = quantiles(table.histograms["hdr.latency"], np.array([0.5]))
    assert low[0] < log.scalars["hdr.latency.p50"] / 1000 <= high[0]
    assert table.scalars["hdr.latency.mean"] * 1000 == pytest.approx(log.scalars["hdr.latency.mean"], abs=1)
    assert "StdDeviation" in table.warnings


@given(st.integers(0, 2**40), st.integers(1, 2**31 - 1), st.integers(1, 3), st.booleans())
def test_the_old_encodings_put_a_value_in_its_bucket(
    value: int, count: int, digits: int, is_v0: bool
) -> None:
    bits = math.ceil(math.log2(2 * 10**digits))
    shift = max(value.bit_length() - bits, 0)
    counts = bytes(4 * ((shift << (bits - 1)) + (value >> shift))) + count.to_bytes(4)
    head = (
        struct.pack(">Iiqqq", 0x1C849348, digits, 1, 2**41, count)
        if is_v0
        else struct.pack(">Iiiiqqd", 0x1C849341, len(counts), 0, digits, 1, 2**41, 1)
    )
    packed = zlib.compress(head + counts)
    outer = struct.pack(">Ii", 0x1C849349 if is_v0 else 0x1C849342, len(packed))
    (low,), (high,), (found,) = decode(base64.b64encode(outer + packed).decode())
    assert (low <= value < high, found) == (True, count)
    assert high - low <= max(1, value / 10**digits)


def test_wrk2_keeps_its_uncorrected_latency_apart() -> None:
    expected = {"throughput": 1000, "bandwidth": 2**20, "errors": 7, "latency.max": 90, "latency.p99_9": 2}
    expected |= {"latency.p50": 400e-6, "uncorrected_latency.p50": 300e-6}
    assert {name: read(SAMPLES["wrk"]).scalars[f"wrk.{name}"] for name in expected} == expected


def test_scrapes_are_subtracted_across_a_restart() -> None:
    reading = read(SAMPLES["scrapes"])
    assert buckets(reading, "prometheus.wait_seconds") == {(0, 0.1): 14, (0.1, math.inf): 26}
    assert reading.histograms["prometheus.wait_seconds"].total == 5
    assert reading.scalars["prometheus.requests_total"] == 40
    assert reading.points("prometheus.requests_rate") == {10: 3, 20: 1}
    assert reading.points("prometheus.heap_bytes") == {10: 110, 20: 4}
    assert read(SAMPLES["scrapes"], warmup=10).scalars["prometheus.wait_seconds.mean"] == 0.2


@given(st.lists(st.tuples(st.integers(0, 10**9), st.integers(1, 10**9)), min_size=2, max_size=8))
def test_scrapes_count_what_happened_after_the_first(gains: list[tuple[int, int]]) -> None:
    text, fast, every = "", 0, 0
    for second, (quick, slow) in enumerate(gains):
        fast, every = fast + quick, every + quick + slow
        text += scrape(1700000000 + second, fast, every, 1)
    expected = [sum(column) for column in zip(*gains[1:], strict=True)]
    assert read(text).histograms["prometheus.wait_seconds"].counts.tolist() == expected


@pytest.mark.parametrize(("ended", "counted"), [(9.9, 12), (10.1, 42)])
@pytest.mark.parametrize(
    ("head", "form"),
    [
        ("", "# {}\n# TYPE puts counter\n# UNTIL {}\nputs {}\n"),
        ("tailbook-samples: own\n", "at {0}\ntotal puts count {2}\nuntil {1}\n"),
    ],
)
def test_a_reading_that_ends_within_the_step_counts_towards_it(head, form, ended, counted) -> None:
    base, readings = 1700000000, [(8, 8.5, 100), (9.5, ended, 130), (11, 11.5, 142)]
    text = head + "".join(form.format(base + began, base + until, puts) for began, until, puts in readings)
    scalars = read(text, started=base + 10, seconds=1, collector="own").scalars
    assert [value for name, value in scalars.items() if name.endswith(".puts")] == [counted]


def unit(family: str, name: str, scale: float = 1) -> dict[str, Any]:
    return {"family": family, "name": name, "scale_factor": scale}


@pytest.mark.parametrize(
    ("units", "expected"),
    [
        (None, (20, None)),
        ([unit("time", "millisecond", 0.001), None], (0.02, "s")),
        ([unit("bytes", "kibibyte", 1024), unit("time", "second")], (20480, "B/s")),
        ([unit("network", "request"), unit("time", "minute", 60)], (1 / 3, "ops/s")),
        ([unit("cpu", "nanocore", 1e-9), None], (20, None)),
    ],
)
def test_datadog_units(units: Any, expected: tuple[float, str | None]) -> None:
    reading = read(datadog(units))
    assert reading.scalars["datadog.db_wait"] == pytest.approx(expected[0])
    assert reading.series["datadog.db_wait"].unit == expected[1]
    assert "no value at 1 of its 3" in reading.warnings


def test_a_node_that_is_scraped_more_often_adds_no_spike_to_a_total() -> None:
    def node(index: int, period: float) -> Input:
        times = [number * period for number in range(30)]
        lines = (
            f"# {1700000000 + time}\n# TYPE puts_total counter\nputs_total {10 * time}\n" for time in times
        )
        return text_input("".join(lines), node=index, started=1700000000)

    assert Reading([node(1, 1), node(2, 1.25)]).series["prometheus.puts_rate"].values.max() == pytest.approx(
        20
    )


def test_host_names_are_not_labels() -> None:
    reading = read(datadog(None, hosts="ab"), warmup=60)
    assert reading.scalars == {"datadog.db_wait{series=1}": 30, "datadog.db_wait{series=2}": 30}


@pytest.mark.parametrize(
    "reply",
    ['{"errors": ["Too many"]}', '{"status": "error", "res_type": "time_series", "error": "Too many"}'],
)
def test_an_error_reply_is_refused_with_its_cause(reply: str) -> None:
    reading = read(reply)
    assert not reading.all
    assert "Too many" in reading.warnings
