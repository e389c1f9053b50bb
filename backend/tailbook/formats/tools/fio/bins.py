"""fio's latency bins: 64 to each doubling, and one wide below 128 (`plat_idx_to_val` in its stat.c)."""

from dataclasses import dataclass, replace

import numpy as np

from tailbook.formats.evidence import Subject, ValueCounts
from tailbook.measure.histograms import log_linear_edges
from tailbook.measure.kinds import Floats, Histogram, Intervals, Ints

_PER_DOUBLING = 64
MAX_COARSENESS = 6


@dataclass(frozen=True)
class Bins:
    size: int  # before coarsening
    per_second: float
    coarseness: int = 0  # each step joins neighbours in pairs

    def __len__(self) -> int:
        return self.size >> self.coarseness

    def index_of(self, latencies: Floats) -> Ints:
        """The bins of latencies in fio's own unit."""
        return np.searchsorted(self._edges()[:-1], latencies, side="right") - 1

    def histogram(
        self, subject: Subject, counts: Ints, total: float | None = None, intervals: Intervals | None = None
    ) -> Histogram:
        """From a count for every bin, to only the bins in use."""
        used = counts > 0
        if intervals:
            used[intervals.columns] = True
            intervals = replace(intervals, columns=(np.cumsum(used) - 1)[intervals.columns])
        edges = self._edges() / self.per_second
        edges[-1] = np.inf  # the last bin takes everything slower too
        return Histogram(
            **subject.described(),
            lows=edges[:-1][used],
            highs=edges[1:][used],
            counts=counts[used],
            total=total,
            intervals=intervals,
        )

    def values(self, counts: Ints) -> ValueCounts | None:
        """Each bin as the value that fio would print for a percentile in it. Coarse bins say too little."""
        edges, used = self._edges(), counts > 0
        middles = np.floor((edges[:-1] + edges[1:]) / 2) / self.per_second
        return None if self.coarseness else ValueCounts(middles[used], counts[used])

    def _edges(self) -> Floats:
        return log_linear_edges(np.arange(0, self.size + 1, 1 << self.coarseness), _PER_DOUBLING)


NANOSECOND_BINS = Bins(1856, 1e9)  # since fio 2.99
MICROSECOND_BINS = Bins(1216, 1e6)
