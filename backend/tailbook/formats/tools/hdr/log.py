"""HdrHistogram interval logs. Neither the values nor Interval_Max have a stated unit."""

import math
import re
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from tailbook.formats.block import Block
from tailbook.formats.cells import Cells
from tailbook.formats.evidence import Distribution, Evidence, ValueCounts, scalars
from tailbook.formats.text import Text
from tailbook.formats.timeline import Timeline
from tailbook.formats.tools.hdr.encoding import decode
from tailbook.measure.kinds import Floats, Ints

_SECONDS = r"\d{1,15}(?:\.\d{1,12})?"
_ROW = re.compile(rf"(?:Tag=([^,]{{1,200}}),)?(-?{_SECONDS}), ?({_SECONDS}), ?([\d.]{{1,30}}), ?(\S+)")
_ROW_OPENING = re.compile(r"Tag=|\d+\.\d*(?:,|$)")
_TIME = re.compile(rf"#\[(StartTime|BaseTime): ({_SECONDS})")
_YEAR = 365 * 86400
_MAX_CELLS = 20_000_000  # buckets × intervals that counted anything
_MAX_TAGS = 1000


@dataclass(frozen=True, slots=True)
class _Interval:
    line: int
    start: float
    length: float
    printed_max: float
    cells: tuple[Floats, Floats, Ints]


class HdrLog(Block):
    format = "hdr-log"
    tool = "hdr"
    start = (
        r'#\[(?:Histogram log format version|StartTime: \d|BaseTime: \d)|"StartTimestamp","'
        r"|(?:Tag=[^,\n]+,)?\d+\.\d+,\d+\.\d+,\d+\.\d+,HIST"
    )

    def read(self, text: Text) -> None:
        tags: dict[str, list[_Interval]] = {}
        header: dict[str, float] = {}
        room = _MAX_CELLS
        while (line := text.peek()) is not None:
            if tags and line.startswith(("#[Histogram log", "#[StartTime")):
                break
            if time := _TIME.match(line):
                header[time[1]] = float(time[2])
            elif (row := _ROW.fullmatch(line)) and room >= 0:
                try:
                    interval = _Interval(
                        text.line, float(row[2]), float(row[3]), float(row[4]), decode(row[5])
                    )
                    tags.setdefault(row[1] or "", []).append(interval)
                    room -= len(interval.cells[2])
                except ValueError as error:
                    self.warn(f"this interval is left out: {error}", text.line)
                if room < 0 or len(tags) > _MAX_TAGS:
                    self.warn(f"a log past {_MAX_CELLS:,} counts or {_MAX_TAGS} tags is not read", text.line)
                    room = -1
            elif not row and _ROW_OPENING.match(line):
                self.warn("this interval is cut short or garbled, and is left out", text.line)
            elif not row and not line.startswith(("#[", '"StartTimestamp"')) and text.line > self.first_line:
                break
            text.advance()
        if not tags:
            self.warn("this histogram log has no interval")
        for tag, intervals in tags.items() if room >= 0 else ():
            self.found += self._evidence({"tag": tag} if tag else {}, intervals, header)

    def _evidence(
        self, labels: dict[str, str], intervals: Sequence[_Interval], header: dict[str, float]
    ) -> list[Evidence]:
        intervals = sorted(intervals, key=lambda each: each.start + each.length)
        first, started = intervals[0], header.get("StartTime", math.nan)
        base = header.get("BaseTime", started if first.start < started - _YEAR else 0)
        begin = base + first.start if math.isnan(started) else min(started, base + first.start)
        timeline = Timeline.of(self, [base + each.start + each.length for each in intervals], begin)
        if timeline.has_clock:
            timeline = timeline.lasting(
                np.array([each.length for each in intervals]), self.source.input.warmup
            )
        rows = np.arange(len(intervals)).repeat([len(each.cells[2]) for each in intervals])
        cells = Cells(rows, *map(np.concatenate, zip(*(each.cells for each in intervals), strict=True)))
        subject = self.subject("latency", None, labels, first.line)
        histogram = cells.histogram(subject, timeline)
        # As HdrHistogram itself reports them: percentiles at the top of their bucket, means from the middle.
        values = ValueCounts(histogram.highs - 1, histogram.counts)
        stats = ValueCounts((histogram.lows + histogram.highs) // 2, histogram.counts).moments()
        if len(used := np.flatnonzero(histogram.counts)):
            stats |= {"min": histogram.lows[used[0]], "max": values.values[used[-1]]}
        count = int(histogram.counts.sum())
        maxima = np.array([each.printed_max for each in intervals])
        return [
            Distribution(subject, timeline.basis, count, scalars(subject, stats), histogram, values),
            *timeline.series(self.subject("interval_max", None, labels, first.line), maxima, "max"),
        ]
