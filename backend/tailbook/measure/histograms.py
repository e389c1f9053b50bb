"""Merging histograms and reading quantiles from them."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import pairwise

import numpy as np
from numpy.typing import NDArray

from tailbook.measure.kinds import Floats, Histogram, Intervals, Ints

_CELLS_AT_ONCE = 2**16  # so that the work on them stays in the processor's cache


def merge(histograms: Sequence[Histogram]) -> Histogram:
    """Add histograms up; the result is described like the first.

    Buckets that overlap become the one bucket that spans them. Nothing is assumed about where in a
    bucket its values lie, so quantile bounds stay true, but they widen where edges differ.
    Intervals add up by equal time, and `total` and `intervals` survive only if every input has them.
    """
    if not histograms:
        raise ValueError("there are no histograms to merge")
    if len({histogram.unit for histogram in histograms}) > 1:
        raise ValueError("histograms in different units cannot be merged")
    if len(histograms) == 1:
        return histograms[0]
    timed = [histogram.intervals for histogram in histograms if histogram.intervals is not None]
    timed = timed if len(timed) == len(histograms) else []
    offsets = np.cumsum([0] + [len(histogram.counts) for histogram in histograms])
    all_counts = np.concatenate([histogram.counts for histogram in histograms])
    used = all_counts > 0  # an empty bucket must not widen its neighbours
    for offset, intervals in zip(offsets, timed, strict=False):
        used[offset + intervals.columns] = True
    bucket_of = np.zeros(len(all_counts), np.int64)
    lows, highs, bucket_of[used] = _span_overlaps(
        np.concatenate([histogram.lows for histogram in histograms])[used],
        np.concatenate([histogram.highs for histogram in histograms])[used],
    )
    counts = np.zeros(len(lows), np.int64)
    np.add.at(counts, bucket_of[used], all_counts[used])
    totals = [histogram.total for histogram in histograms if histogram.total is not None]
    moved = [
        replace(intervals, columns=bucket_of[offset + intervals.columns])
        for offset, intervals in zip(offsets, timed, strict=False)
    ]
    return replace(
        histograms[0],
        lows=lows,
        highs=highs,
        counts=counts,
        total=sum(totals) if len(totals) == len(histograms) else None,
        intervals=_add_intervals(moved, len(lows)) if moved else None,
    )


def quantiles(histogram: Histogram, qs: Floats) -> tuple[Floats, Floats, Floats]:
    """Estimate, lower bound and upper bound of each quantile (0 to 1); NaN for an empty histogram.

    The bounds are the edges of the bucket that holds the nearest-rank value, and may be infinite.
    """
    qs = np.asarray(qs, np.float64)
    cumulative = np.cumsum(histogram.counts)
    if not len(cumulative) or cumulative[-1] == 0:
        return np.full(qs.shape, np.nan), np.full(qs.shape, np.nan), np.full(qs.shape, np.nan)
    ranks = nearest_ranks(qs, cumulative[-1])
    buckets = np.searchsorted(cumulative, ranks)
    estimates = _interpolate(histogram, buckets, cumulative[buckets] - ranks, histogram.counts[buckets])
    return estimates, histogram.lows[buckets], histogram.highs[buckets]


def interval_quantiles(histogram: Histogram, q: float | Floats) -> tuple[Floats, Floats]:
    """Times and estimates of a quantile in each interval that counted anything; of several, a row each."""
    if histogram.intervals is None:
        return np.empty(0), np.empty((*np.shape(q), 0))
    cells = in_time_order(histogram.intervals)
    cuts = np.unique(np.searchsorted(cells.rows, cells.rows[_CELLS_AT_ONCE::_CELLS_AT_ONCE]))
    times, values = zip(
        *(
            _quantiles_by_row(histogram, _some_cells(cells, slice(first, stop)), np.asarray(q)[..., None])
            for first, stop in pairwise([0, *cuts, len(cells.rows)])
        ),
        strict=True,
    )
    return np.concatenate(times), np.concatenate(values, axis=-1)


def in_time_order(intervals: Intervals) -> Intervals:
    """Without empty cells, and with rows that ascend. Most are so already."""
    if intervals.counts.min(initial=1) <= 0:
        intervals = _some_cells(intervals, intervals.counts > 0)
    return _sorted_by(intervals, intervals.rows)


def tidied(histogram: Histogram) -> Histogram:
    """With one cell for each interval and bucket, in that order, so that no chart has to sort them."""
    if not (cells := histogram.intervals):
        return histogram
    keys = cells.rows * len(histogram.counts) + cells.columns
    if (keys[1:] > keys[:-1]).all():
        return histogram
    keys, counts = sum_by_key(keys, cells.counts)
    rows, columns = np.divmod(keys, len(histogram.counts))
    return replace(histogram, intervals=replace(cells, rows=rows, columns=columns, counts=counts))


def around(histogram: Histogram, start: float | None, end: float | None) -> Histogram:
    """With only the intervals between two times, and on each side the nearest that counted anything."""
    if histogram.intervals is None or (start is None and end is None):
        return histogram
    cells = in_time_order(histogram.intervals)
    first, stop = 0, len(cells.rows)
    if start is not None and (
        earlier := np.searchsorted(cells.rows, np.searchsorted(cells.times, start, "right"))
    ):
        first = int(np.searchsorted(cells.rows, cells.rows[earlier - 1]))
    if end is not None and (later := np.searchsorted(cells.rows, np.searchsorted(cells.times, end))) < stop:
        stop = int(np.searchsorted(cells.rows, cells.rows[later], "right"))
    return replace(histogram, intervals=_some_cells(cells, slice(first, stop)))


def rebin(histogram: Histogram, edges: Floats) -> Floats:
    """Counts between ascending `edges`, for display: each bucket is spread evenly over its width.

    What lies outside the edges goes to the first or last bin, so the total is kept.
    """
    if not len(histogram.counts):
        return np.zeros(len(edges) - 1)
    lows, highs = _finite_edges(histogram.lows, histogram.highs)
    # A bucket that is open downwards holds only values below its edge.
    highs = np.where(np.isneginf(histogram.lows), np.nextafter(highs, -np.inf), highs)
    inner = np.asarray(edges, np.float64)[1:-1]
    cumulative = np.cumsum(histogram.counts)
    buckets = np.minimum(np.searchsorted(highs, inner), len(highs) - 1)
    low, high = lows[buckets], highs[buckets]
    share_above = (inner <= high).astype(np.float64)
    np.divide(high - np.clip(inner, low, high), high - low, out=share_above, where=high > low)
    below = cumulative[buckets] - share_above * histogram.counts[buckets]
    return np.diff(below, prepend=0, append=cumulative[-1])


def nearest_ranks(qs: Floats | float, count: Ints | int) -> Ints:
    """Positions, from 1, of quantiles among `count` sorted values."""
    # 0.07 × 100 is a hair above 7 in floating point, and must not round up to 8.
    ranks: Ints = np.ceil(np.multiply(qs, count) * (1 - 1e-15)).astype(np.int64)
    return np.clip(ranks, 1, count)


def log_linear_edges(buckets: Ints, per_doubling: int) -> Floats:
    """Lower edges as HdrHistogram and fio number them: the first `2 * per_doubling` buckets are one wide."""
    doublings = np.maximum(buckets // per_doubling - 1, 0)
    edges: Floats = (buckets - per_doubling * doublings) * np.exp2(doublings)
    return edges


def sum_by_key(keys: Ints, counts: Ints) -> tuple[Ints, Ints]:
    """Distinct keys in ascending order, and the sum of the counts of each."""
    if not len(keys):
        return keys, counts
    order = np.argsort(keys, kind="stable")
    keys = keys[order]
    firsts = np.flatnonzero(np.append(True, keys[1:] != keys[:-1]))
    return keys[firsts], np.add.reduceat(counts[order], firsts)


def _some_cells(cells: Intervals, which: slice | Ints | NDArray[np.bool_]) -> Intervals:
    return replace(cells, rows=cells.rows[which], columns=cells.columns[which], counts=cells.counts[which])


def _sorted_by(cells: Intervals, keys: Ints) -> Intervals:
    return _some_cells(cells, np.argsort(keys, kind="stable")) if (keys[1:] < keys[:-1]).any() else cells


def _quantiles_by_row(histogram: Histogram, cells: Intervals, qs: Floats) -> tuple[Floats, Floats]:
    if not len(cells.rows):
        return np.empty(0), np.empty((*qs.shape[:-1], 0))
    cells = _sorted_by(cells, cells.rows * len(histogram.counts) + cells.columns)
    firsts = np.flatnonzero(np.append(True, cells.rows[1:] != cells.rows[:-1]))
    cumulative = np.cumsum(cells.counts)
    before = cumulative[firsts] - cells.counts[firsts]
    ranks = before + nearest_ranks(qs, np.diff(before, append=cumulative[-1]))
    found = np.searchsorted(cumulative, ranks)
    values = _interpolate(histogram, cells.columns[found], cumulative[found] - ranks, cells.counts[found])
    return cells.times[cells.rows[firsts]], values


def _span_overlaps(lows: Floats, highs: Floats) -> tuple[Floats, Floats, Ints]:
    """Edges of buckets that do not overlap, and the index among them of each given bucket."""
    order = np.lexsort((highs, lows))
    lows, reach = lows[order], np.maximum.accumulate(highs[order])
    opens = np.ones(len(lows), bool)
    opens[1:] = (lows[1:] >= reach[:-1]) & (lows[1:] > lows[:-1])
    index = np.empty(len(lows), np.int64)
    index[order] = np.cumsum(opens) - 1
    return lows[opens], reach[np.roll(opens, -1)], index


def _add_intervals(parts: Sequence[Intervals], width: int) -> Intervals:
    times = np.unique(np.concatenate([part.times for part in parts]))
    cells, counts = sum_by_key(
        np.concatenate(
            [np.searchsorted(times, part.times)[part.rows] * width + part.columns for part in parts]
        ),
        np.concatenate([part.counts for part in parts]),
    )
    rows, columns = np.divmod(cells, max(width, 1))
    origins = {part.origin for part in parts}
    origin = origins.pop() if len(origins) == 1 else None
    return Intervals(times=times, rows=rows, columns=columns, counts=counts, origin=origin)


def _interpolate(histogram: Histogram, buckets: Ints, above: Ints, counts: Ints) -> Floats:
    """Where a value lies that has `above` larger ones in its bucket, if they are spread evenly."""
    lows, highs = _finite_edges(histogram.lows[buckets], histogram.highs[buckets])
    return highs - (highs - lows) * (above + 0.5) / counts


def _finite_edges(lows: Floats, highs: Floats) -> tuple[Floats, Floats]:
    """An open bucket shrinks to its one known edge, or to NaN if it has none."""
    lows, highs = (np.where(np.isinf(edges), np.nan, edges) for edges in (lows, highs))
    return np.fmin(lows, highs), np.fmax(lows, highs)
