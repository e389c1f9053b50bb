"""Summing up logs with a row an operation, without keeping the rows."""

from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from typing import Self

import numpy as np
from numpy.typing import NDArray

from tailbook.formats.evidence import Basis, Distribution, Evidence, Figure, Subject, ValueCounts, scalars
from tailbook.measure.histograms import sum_by_key
from tailbook.measure.kinds import Floats, Histogram, Intervals, Ints

# A value's bucket is the exponent and top 7 mantissa bits of its float64: 128 buckets to each doubling,
# so each is under 0.8% wide. Bucket 0 holds zero, and bucket 1 starts at one.
_DROPPED_BITS = 52 - 7
_BUCKET_BIAS = (1023 << 7) - 1
_BUCKET_BITS = 13

Kept = NDArray[np.bool_] | slice  # the rows of a batch that follow the warm-up


class Tally:
    """Sums by integer key, in memory that grows with the number of distinct keys only."""

    def __init__(self) -> None:
        self._keys: list[Ints] = [np.empty(0, np.int64)]
        self._sums: list[Ints] = [np.empty(0, np.int64)]
        self._unmerged = 0

    def add(self, keys: Ints, sums: Ints) -> None:
        self._keys.append(keys)
        self._sums.append(sums)
        self._unmerged += len(keys)
        if self._unmerged > max(1 << 20, len(self._keys[0])):
            self.totals()

    def count(self, keys: Ints) -> None:
        """Add one for each key."""
        if not len(keys):
            return
        lowest, highest = keys.min(), keys.max()
        if highest - lowest < 2 * len(keys):
            counts = np.bincount(keys - lowest)
            present = np.flatnonzero(counts != 0)
            self.add(present + lowest, counts[present])
        else:
            narrow = keys.astype(np.int32) if lowest >= 0 and highest < 2**31 else keys  # sorts twice as fast
            distinct, counts = np.unique(narrow, return_counts=True)
            self.add(distinct.astype(np.int64), counts)

    def add_runs(self, keys: Ints, amounts: Ints) -> None:
        """`add`, made quick for keys that come in long runs, as the seconds of a log do."""
        if len(keys):
            firsts = np.append(0, np.flatnonzero(keys[1:] != keys[:-1]) + 1)
            self.add(keys[firsts], np.add.reduceat(amounts, firsts))

    def totals(self) -> tuple[Ints, Ints]:
        """Distinct keys in ascending order, and their sums."""
        if self._unmerged:
            keys, sums = sum_by_key(np.concatenate(self._keys), np.concatenate(self._sums))
            self._keys, self._sums, self._unmerged = [keys], [sums], 0
        return self._keys[0], self._sums[0]

    @classmethod
    def merged(cls, tallies: Iterable[Self]) -> Self:
        total = cls()
        for tally in tallies:
            total.add(np.concatenate(tally._keys), np.concatenate(tally._sums))
        return total


@dataclass(frozen=True)
class Span:
    """When a log's operations ran, in seconds of the clock whose whole seconds are its windows."""

    begin: float
    end: float
    zero: int  # the second at which the series start
    origin: float | None

    def times(self, seconds: Ints) -> Floats:
        return (seconds - self.zero + 1).astype(np.float64)

    def rates(self, subject: Subject, seconds: Ints, amounts: Ints) -> list[Figure]:
        """A rate for every second. A partial one is scaled up, or left out if it is under half."""
        every = np.arange(min(int(self.begin // 1), seconds[0]), max(int(self.end // 1), seconds[-1]) + 1)
        totals = np.zeros(len(every))
        totals[seconds - every[0]] = amounts
        covered = np.minimum(every + 1, self.end) - np.maximum(every, self.begin)
        shown = covered >= 0.5
        series = subject.series(self.times(every[shown]), totals[shown] / covered[shown], origin=self.origin)
        return [Figure(series, Basis.SAMPLES, "add")] if shown.any() else []


@dataclass
class Latencies:
    """Whole-number latencies: a histogram and a sum for each second, and every distinct value."""

    cells: Tally = field(default_factory=Tally)
    sums: Tally = field(default_factory=Tally)
    kept: Tally = field(default_factory=Tally)

    def add(self, seconds: Ints, values: Ints, kept: Kept) -> None:
        cells = _buckets(values)
        cells += seconds << _BUCKET_BITS
        self.cells.count(cells)
        self.sums.add_runs(seconds, values)
        self.kept.count(values[kept])

    @classmethod
    def merged(cls, parts: list[Self]) -> Self:
        if len(parts) == 1:
            return parts[0]
        return cls(
            Tally.merged(part.cells for part in parts),
            Tally.merged(part.sums for part in parts),
            Tally.merged(part.kept for part in parts),
        )

    def per_second(self) -> tuple[Ints, Ints]:
        cells, counts = self.cells.totals()
        tally = Tally()
        tally.add_runs(cells >> _BUCKET_BITS, counts)
        return tally.totals()

    def evidence(self, subject: Subject, span: Span, per_unit: float) -> list[Evidence]:
        """The distribution, and the mean over time. A value of `per_unit` is 1 in the subject's unit."""
        seconds, operations = self.per_second()
        if not len(seconds):
            return []
        cells, cell_counts = self.cells.totals()
        cell_buckets = cells & ((1 << _BUCKET_BITS) - 1)
        is_used = np.bincount(cell_buckets) > 0
        buckets, column_of = np.flatnonzero(is_used), np.cumsum(is_used) - 1
        raw, counts = self.kept.totals()
        values = ValueCounts(raw / per_unit, counts)
        lows = _lower_edges(buckets)
        histogram = Histogram(
            **subject.described(),
            lows=lows / per_unit,
            highs=np.maximum(_lower_edges(buckets + 1), lows + 1) / per_unit,
            counts=np.bincount(column_of[_buckets(raw)], counts, len(buckets)).astype(np.int64),
            total=float((raw * counts.astype(np.float64)).sum()) / per_unit,
            intervals=Intervals(
                times=span.times(seconds),
                rows=np.cumsum(np.diff(cells >> _BUCKET_BITS, prepend=seconds[0]) > 0),
                columns=column_of[cell_buckets],
                counts=cell_counts,
                origin=span.origin,
            ),
        )
        stats = values.moments() | ({"min": values.values[0], "max": values.values[-1]} if len(raw) else {})
        means = self.sums.totals()[1] / operations / per_unit
        over_time = subject.series(span.times(seconds), means, "mean", origin=span.origin)
        return [
            Distribution(
                subject, Basis.SAMPLES, int(counts.sum()), scalars(subject, stats), histogram, values
            ),
            Figure(over_time, Basis.SAMPLES, "mean", operations.astype(np.float64)),
        ]


def untimed_distribution(subject: Subject, values: Ints, per_unit: float) -> Distribution:
    """Of durations that a tracer printed one by one, with no clock."""
    latencies = Latencies()
    latencies.add(np.zeros(len(values), np.int64), values, slice(None))
    evidence = latencies.evidence(subject, Span(0, 1, 0, None), per_unit)
    found = next(each for each in evidence if isinstance(each, Distribution))
    histogram = found.histogram and replace(found.histogram, intervals=None)
    return replace(found, basis=Basis.PRINTED, histogram=histogram)


def _buckets(values: Ints) -> Ints:
    bits: Ints = values.astype(np.float64).view(np.int64)
    bits >>= _DROPPED_BITS
    bits -= _BUCKET_BIAS
    return np.maximum(bits, 0, out=bits)


def _lower_edges(buckets: Ints) -> Floats:
    return np.where(buckets == 0, 0.0, ((buckets + _BUCKET_BIAS) << _DROPPED_BITS).view(np.float64))
