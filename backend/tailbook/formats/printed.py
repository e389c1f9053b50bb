"""Collecting what a tool printed line by line: the figures of its report, and its status lines."""

import re
from array import array
from collections.abc import Hashable, Mapping, Sequence
from dataclasses import replace

import numpy as np

from tailbook.formats.block import Block
from tailbook.formats.evidence import Basis, Distribution, Evidence, Figure, Rule, Subject
from tailbook.formats.grouping import group_by
from tailbook.formats.series import rate_figures
from tailbook.formats.text import Text
from tailbook.measure.kinds import Scalar
from tailbook.measure.units import to_base

DECIMAL = r"\d{1,18}(?:\.\d{1,20})?"
MAX_METRICS = 5000  # in one block
_MAX_LINE = 4000
_SETTINGS = {"clients", "threads", "duration", "connection_time"}  # the same whatever the warm-up

Labels = Mapping[str, str]
Lines = Mapping[re.Pattern[str], Sequence[str]]  # for each group of a line, `METRIC UNIT [OP]`


def squeezed(text: Text) -> str | None:
    """The start of the next line, with single spaces. None at the end."""
    line = text.peek()
    return None if line is None else " ".join(line[:_MAX_LINE].split())


def one_run(blocks: Sequence[Block], peers: Sequence[Block]) -> Sequence[Hashable]:
    """Keys for `Block.executions`: a tool's outputs are of one run if no format comes twice."""
    formats = [peer.format for peer in peers if peer.tool == blocks[0].tool]
    return blocks if len(set(formats)) < len(formats) else [blocks[0].tool]


class Report:
    """Figures for a whole run. Metrics are given as `name[.stat]`, and units as the tool spells them."""

    def __init__(self, block: Block) -> None:
        self._block = block
        self.scalars: dict[str, Scalar] = {}

    def add(self, metric: str, value: float, unit_text: str, line: int, labels: Labels | None = None) -> bool:
        """False, and nothing changes, if the report already has this metric."""
        name, *stat = metric.split(".")
        value, unit = to_base(value, unit_text)
        scalar = self._block.subject(name, unit, labels, line).scalar(value, *stat)
        return self.scalars.setdefault(scalar.metric.key, scalar) is scalar

    def read(self, lines: Lines, line: str, number: int, labels: Labels | None = None) -> bool | None:
        """As `add`, for the numbers of one of `lines`. None if it is none of them."""
        for pattern, numbers in lines.items():
            if match := pattern.fullmatch(line):
                return all(
                    self.add(metric, float(digits), unit, number, {"op": op[0]} if op else labels)
                    for (metric, unit, *op), digits in zip(
                        map(str.split, numbers), match.groups(), strict=True
                    )
                    if digits
                )
        return None

    def get(self, key: str) -> Scalar | None:
        """By its key without the tool."""
        return self.scalars.get(f"{self._block.tool}.{key}")

    def evidence(self, counted_by: str = "operations") -> list[Evidence]:
        """`counted_by` is the metric that tells how many operations lie behind a latency."""
        found: list[Evidence] = []
        spreads = [each for each in self.scalars.values() if each.metric.stat]
        for each in self.scalars.values():
            if not each.metric.stat:
                basis = Basis.STATED if each.metric.name in _SETTINGS else Basis.PRINTED
                adds = each.unit in ("ops/s", "B/s", "B", "count")
                found.append(Figure(each, basis, "add" if adds else None))
        for metric, own in group_by(spreads, lambda each: replace(each.metric, stat=None)).items():
            count = self.scalars.get(replace(metric, name=counted_by).key)
            subject = self._block.subject(metric.name, own[0].unit, metric.labels, own[0].line)
            stats = {each.metric.stat or "": each for each in own}
            found.append(Distribution(subject, Basis.PRINTED, int(count.value) if count else None, stats))
        return found


class Ticks:
    """Series from status lines, each of which describes the interval that it ends."""

    def __init__(self, block: Block) -> None:
        self._block = block
        self.first: float | None = None
        self.last = -1.0
        self._series: dict[tuple[str, str, str], tuple[int, array[float], array[float]]] = {}

    def add(self, time: float, metric: str, value: float, unit_text: str, line: int, op: str = "") -> None:
        """A last, partial interval that is printed with the time of the one before is passed over."""
        key = (metric, unit_text, op)
        if key not in self._series:
            if len(self._series) == MAX_METRICS:
                self._block.warn(f"only the first {MAX_METRICS} series of a block are read")
                return
            self._series[key] = (line, array("d"), array("d"))
        _, times, values = self._series[key]
        if not times or time > times[-1]:
            times.append(time)
            values.append(value)
        self.first = time if self.first is None else self.first
        self.last = time

    def is_continued_by(self, following: "Ticks") -> bool:
        return following.first is None or following.first >= self.last

    def extend(self, following: "Ticks", shift: float = 0) -> None:
        last = self.last if following.first is None else following.last + shift
        for (metric, unit_text, op), (line, times, values) in following._series.items():
            for time, value in zip(times, values, strict=True):
                self.add(time + shift, metric, value, unit_text, line, op)
        self.last = last

    def evidence(self, origin: float | None = None) -> list[Evidence]:
        """`origin` is the Unix time of second 0, where the times that were added are Unix times."""
        found: list[Evidence] = []
        for (metric, unit_text, op), (line, times, values) in self._series.items():
            name, *stat = metric.split(".")
            factor, unit = to_base(1, unit_text)
            subject: Subject = self._block.subject(name, unit, {"op": op} if op else {}, line)
            # Rounded, so that 3.5 ms is the float written 0.0035.
            scaled = np.round(np.array(values) * factor, 12 if factor < 1 else 6)
            series = subject.series(
                np.round(np.array(times) - (origin or 0), 3), scaled, *stat, origin=origin
            )
            rules: dict[str | None, Rule] = {None: "add", "max": "max", "min": "min"}
            if unit in ("ops/s", "B/s"):
                found += rate_figures(subject, series, Basis.PROGRESS, self._block.source.input.warmup)
            else:
                found.append(Figure(series, Basis.PROGRESS, rules.get(series.metric.stat)))
        return found
