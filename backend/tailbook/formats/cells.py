"""One histogram from the bucket counts of any number of intervals."""

from dataclasses import dataclass, replace

import numpy as np

from tailbook.formats.evidence import Subject
from tailbook.formats.timeline import Timeline
from tailbook.measure.histograms import merge, sum_by_key
from tailbook.measure.kinds import Floats, Histogram, Intervals, Ints


@dataclass(frozen=True)
class Cells:
    """`counts[i]` values fell from `lows[i]` to `highs[i]` in the interval `rows[i]`."""

    rows: Ints
    lows: Floats
    highs: Floats
    counts: Ints

    def buckets(self) -> tuple[Floats, Floats, Ints]:
        """The distinct buckets' edges in ascending order, and the bucket of each cell."""
        lows, highs = np.unique(self.lows), np.unique(self.highs)
        width = max(len(highs), 1)
        pairs = np.searchsorted(lows, self.lows) * width + np.searchsorted(highs, self.highs)
        distinct = np.unique(pairs)
        return lows[distinct // width], highs[distinct % width], np.searchsorted(distinct, pairs)

    def histogram(self, subject: Subject, timeline: Timeline, total: float | None = None) -> Histogram:
        lows, highs, columns = self.buckets()
        counts = np.zeros(len(lows), np.int64)
        np.add.at(counts, columns, self.counts * timeline.kept[self.rows])
        intervals = None
        in_step = timeline.overlaps > 0  # a collector goes on for a while after its step
        if (len(timeline.times) > 1 or timeline.has_clock) and in_step.any():
            used, width = (self.counts > 0) & in_step[self.rows], max(len(lows), 1)
            times = np.unique(timeline.times[in_step])
            row_of = np.searchsorted(times, timeline.times)
            cells, sums = sum_by_key(row_of[self.rows[used]] * width + columns[used], self.counts[used])
            intervals = Intervals(
                times=times, rows=cells // width, columns=cells % width, counts=sums, origin=timeline.origin
            )
        histogram = Histogram(
            **subject.described(), lows=lows, highs=highs, counts=counts, total=total, intervals=intervals
        )
        if (lows[1:] < highs[:-1]).any():  # the edges changed between intervals; merging joins such buckets
            nothing = intervals and replace(intervals, counts=intervals.counts * 0)
            return merge([histogram, replace(histogram, counts=counts * 0, total=0, intervals=nothing)])
        return histogram
