"""The file of `cockroach workload run --histograms`: an HdrHistogram for each operation and tick."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime
from typing import Self

import numpy as np

from tailbook.formats.block import Block
from tailbook.formats.evidence import Basis, Distribution, Evidence, ValueCounts
from tailbook.formats.grouping import group_by
from tailbook.formats.inputs import Source
from tailbook.formats.json_objects import JsonError, JsonObject, read_object
from tailbook.formats.series import after_warmup, rate_figures
from tailbook.formats.stream import JSON_GAP
from tailbook.formats.text import Text
from tailbook.formats.tools.cockroach.workload import WorkloadBlock
from tailbook.measure.histograms import log_linear_edges, sum_by_key
from tailbook.measure.kinds import Histogram, Intervals, Ints


@dataclass(frozen=True)
class _Tick:
    line: int
    op: str
    end: float  # Unix time
    width: float
    layout: tuple[int, int]  # log2 of the narrowest bucket in ns, and how many buckets each doubling has
    buckets: Ints
    counts: Ints


class WorkloadHistograms(WorkloadBlock):
    format = "workload-histograms"
    start = rf'\{{{JSON_GAP}(?:"Name": *"[^\n]*"|"Elapsed": *\d+),{JSON_GAP}"Hist": *\{{'

    def __init__(self, source: Source, line: int) -> None:
        super().__init__(source, line)
        self._ticks: list[_Tick] = []

    def read(self, text: Text) -> None:
        while (text.peek() or "").startswith('{"Name":') or self._is_at_record(text):
            try:
                tick = _tick(read_object(text))
                if self._ticks and tick.layout != self._ticks[0].layout:
                    raise JsonError("its buckets differ from those above", tick.line)
                self._ticks.append(tick)
            except JsonError as error:
                self.warn(f"this histogram is left out: {error}", error.line)

    @classmethod
    def interpret(cls, blocks: Sequence[Self], execution: Sequence[Block]) -> list[Evidence]:
        (block,) = blocks
        if not block._ticks:
            return []
        origin = block.source.input.started or min(tick.end - tick.width for tick in block._ticks)
        ops = group_by(block._ticks, lambda tick: tick.op) | {"": block._ticks}
        return [each for op, ticks in ops.items() for each in block._evidence(op, ticks, origin)]

    def _evidence(self, op: str, ticks: Sequence[_Tick], origin: float) -> list[Evidence]:
        labels, warmup = {"op": op} if op else {}, self.source.input.warmup
        ends = np.round([tick.end - origin for tick in ticks], 3)
        times, firsts, row_of_tick = np.unique(ends, return_index=True, return_inverse=True)
        widths = np.array([tick.width for tick in ticks])[firsts]
        used, columns = np.unique(np.concatenate([tick.buckets for tick in ticks]), return_inverse=True)
        rows = np.repeat(row_of_tick, [len(tick.buckets) for tick in ticks])
        cells, amounts = sum_by_key(
            rows * len(used) + columns, np.concatenate([tick.counts for tick in ticks])
        )
        rows, columns = np.divmod(cells, max(len(used), 1))
        throughput = self.subject("throughput", "ops/s", labels, ticks[0].line)
        rates = np.bincount(rows, amounts, len(times)) / widths
        # The last tick can be a sliver, whose rate is noise.
        full = widths >= np.median(widths) / 2
        series = throughput.series(times[full], rates[full], origin=origin)
        found: list[Evidence] = [*rate_figures(throughput, series, Basis.WINDOWS, warmup, float(widths[0]))]
        if not len(used):
            return found
        kept = after_warmup(times, widths, warmup)[rows]
        counts = np.bincount(columns, amounts * kept, len(used)).astype(np.int64)
        magnitude, per_doubling = ticks[0].layout
        lows, highs = (log_linear_edges(each, per_doubling) * 2.0**magnitude for each in (used, used + 1))
        subject = self.subject("latency", "s", labels, ticks[0].line)
        intervals = Intervals(times=times, rows=rows, columns=columns, counts=amounts, origin=origin)
        histogram = Histogram(
            **subject.described(), lows=lows / 1e9, highs=highs / 1e9, counts=counts, intervals=intervals
        )
        values = ValueCounts((highs - 1) / 1e9, counts)  # as the workload itself reports percentiles
        return [*found, Distribution(subject, Basis.WINDOWS, int(counts.sum()), {}, histogram, values)]


def _tick(line: JsonObject) -> _Tick:
    histogram = line.child("Hist")
    lowest, figures = histogram.number("LowestTrackableValue"), histogram.number("SignificantFigures")
    if lowest < 0 or figures not in range(1, 6) or line.number("Elapsed") < 1:
        raise JsonError("its settings are not an HdrHistogram's", line.line)
    layout = int(math.log2(max(lowest, 1))), 2 ** math.ceil(math.log2(10**figures))
    counts = histogram.get("Counts")
    if not isinstance(counts, list) or not all(type(count) is int and 0 <= count < 2**40 for count in counts):
        raise JsonError("its counts are not whole numbers", line.line)
    if len(counts) > 64 * layout[1]:
        raise JsonError("it has too many buckets", line.line)
    try:
        end = datetime.fromisoformat(str(line.get("Now"))).timestamp()
    except (ValueError, OverflowError) as error:
        raise JsonError('"Now" is not a time', line.line) from error
    buckets = np.flatnonzero(dense := np.array(counts, np.int64))
    return _Tick(
        line.line, str(line.get("Name")), end, line.number("Elapsed") / 1e9, layout, buckets, dense[buckets]
    )
