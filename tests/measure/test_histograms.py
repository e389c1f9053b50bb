import math
from dataclasses import replace
from unittest.mock import patch

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from tailbook.measure import histograms
from tailbook.measure.document import to_document
from tailbook.measure.histograms import around, interval_quantiles, merge, quantiles, rebin
from tests.measure.builders import edge_sets, histogram_of, samples


@given(st.lists(st.tuples(samples, edge_sets), min_size=1, max_size=4), st.integers(0, 100))
def test_bounds_hold_the_true_quantile_after_any_merge(
    parts: list[tuple[list[int], set[int]]], percent: int
) -> None:
    merged = merge([histogram_of([values], edges) for values, edges in parts])
    everything = sorted(value for values, _ in parts for value in values)
    truth = everything[max(math.ceil(percent * len(everything) / 100), 1) - 1]
    (estimate,), (low,), (high,) = quantiles(merged, np.array([percent / 100]))
    assert low <= truth < high
    assert low <= estimate <= high or (low, high) == (-np.inf, np.inf)
    assert (merged.counts.sum(), merged.total) == (len(everything), sum(everything))
    assert np.all(merged.highs[:-1] <= merged.lows[1:])


@given(samples, samples, samples, edge_sets)
def test_equal_edges_merge_without_loss(a: list[int], b: list[int], c: list[int], edges: set[int]) -> None:
    merged = merge([histogram_of([a, b], edges), histogram_of([c], edges)])
    whole = histogram_of([a + c, b], edges)
    assert to_document(merged)["buckets"] == [row for row in to_document(whole)["buckets"] if row[2]]
    np.testing.assert_array_equal(interval_quantiles(merged, 0.9), interval_quantiles(whole, 0.9))


@given(samples, samples, edge_sets, st.floats(0, 1))
def test_each_interval_has_its_own_quantile(a: list[int], b: list[int], edges: set[int], q: float) -> None:
    times, values = interval_quantiles(histogram_of([a, [], b], edges), q)
    assert times.tolist() == [1, 3]
    assert values.tolist() == [quantiles(histogram_of([each], edges), np.array([q]))[0][0] for each in (a, b)]


some_seconds = st.lists(samples | st.just([]), min_size=1, max_size=8)


@given(some_seconds, edge_sets, st.integers(1, 20), st.randoms())
def test_interval_quantiles_depend_on_neither_the_order_of_cells_nor_their_batches(
    seconds, edges, batch, random
) -> None:
    whole = histogram_of(seconds, edges)
    cells = whole.intervals
    order = np.array(random.sample(range(len(cells.rows)), len(cells.rows)), int)
    shuffled = replace(
        cells, rows=cells.rows[order], columns=cells.columns[order], counts=cells.counts[order]
    )
    qs = np.array([0.5, 0.99])
    twice = replace(
        shuffled, **{name: np.tile(getattr(shuffled, name), 2) for name in ("rows", "columns", "counts")}
    )
    tidy = histograms.tidied(replace(whole, intervals=twice)).intervals
    assert list(zip(tidy.rows, tidy.columns, tidy.counts, strict=True)) == sorted(
        zip(cells.rows, cells.columns, 2 * cells.counts, strict=True)
    )
    with patch.object(histograms, "_CELLS_AT_ONCE", batch):
        times, values = interval_quantiles(replace(whole, intervals=shuffled), qs)
    assert times.tolist() == [second for second, some in enumerate(seconds, 1) if some]
    assert values.T.tolist() == [
        quantiles(histogram_of([one], edges), qs)[0].tolist() for one in seconds if one
    ]


@given(some_seconds, edge_sets, st.floats(0, 9), st.floats(0.01, 9))
def test_a_window_keeps_the_nearest_counted_interval_on_each_side(seconds, edges, start, length) -> None:
    counted, end = [second for second, some in enumerate(seconds, 1) if some], start + length
    times, _ = interval_quantiles(around(histogram_of(seconds, edges), start, end), 0.5)
    before, after = [t for t in counted if t <= start], [t for t in counted if t >= end]
    assert times.tolist() == before[-1:] + [t for t in counted if start < t < end] + after[:1]


@given(samples, edge_sets, st.sets(st.integers(-10, 1100), min_size=2, max_size=20))
def test_rebinning_keeps_the_total(values: list[int], edges: set[int], display: set[int]) -> None:
    counts = rebin(histogram_of([values], edges), np.array(sorted(display), float))
    assert counts.sum() == pytest.approx(len(values))
    assert counts.min() >= -1e-9


def test_rebinning_spreads_a_bucket_over_its_width() -> None:
    histogram = histogram_of([[5, 10, 11, 12, 19, 20]], {10, 20})
    assert rebin(histogram, np.array([0, 10, 12.5, 20, 30])).tolist() == [1, 1, 3, 1]


def test_an_empty_histogram_has_no_quantiles() -> None:
    assert np.isnan(quantiles(histogram_of([[]], {1}), np.array([0.5]))).all()


def test_different_units_do_not_merge() -> None:
    histogram = histogram_of([[1]], {1})
    with pytest.raises(ValueError, match="units"):
        merge([histogram, replace(histogram, unit=None)])


def test_open_ends_are_null_in_json() -> None:
    document = to_document(histogram_of([[1, 7, 8]], {5}))
    assert (document["metric"], document["count"]) == ("fio.latency", 3)
    assert document["buckets"] == [[None, 5, 1], [5, None, 2]]
