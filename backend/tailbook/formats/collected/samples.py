"""`tailbook-samples`: readings of counters and gauges, in the lines that docs/tracing.md lists."""

import math
import re
from array import array
from collections import Counter
from dataclasses import dataclass, field
from typing import cast, get_args

import numpy as np

from tailbook.formats.block import Cell
from tailbook.formats.collected.headed import NAME, Headed, finite
from tailbook.formats.evidence import Basis, Evidence, Figure
from tailbook.formats.timeline import Timeline, taken_at
from tailbook.measure.kinds import Floats
from tailbook.measure.metric import MetricPattern
from tailbook.measure.units import Unit

MAX_METRICS = 1000
_NUMBERS = {"level": 1, "peak": 1, "total": 1, "rate": 1, "share": 2}


@dataclass
class _Readings:
    pattern: MetricPattern
    unit: Unit
    line: int
    rows: "array[float]" = field(default_factory=lambda: array("d"))  # a stamp's index, then the numbers


class Samples(Headed):
    format = "tailbook-samples"
    start = rf"tailbook-samples: {NAME}[ \t\r]*$"

    def begin(self) -> None:
        self._stamps: list[float] = []
        self._readings: dict[tuple[str, str], _Readings] = {}
        self._tallies: dict[tuple[str, str], list[tuple[int, str, float]]] = {}
        self._tables: dict[str, tuple[dict[str, Unit | None], list[list[Cell]]]] = {}
        self._warned: set[str] = set()

    def add(self, line: str, number: int) -> None:
        kind, rest = line.split(maxsplit=1)
        if kind == "at":
            self._stamps.append(finite(rest))
        elif kind == "warning":
            if rest not in self._warned:
                self._warned.add(rest)
                self.warn(rest[:300], number)
        elif kind == "table":
            name, *titles = rest.split()
            columns = (title.partition(":") for title in titles)
            self._tables[_name(name)] = (
                {title: _unit(unit) if unit else None for title, _, unit in columns},
                [],
            )
        elif kind == "row":
            units, rows = next(reversed(self._tables.values()), ({}, []))
            cells = line.split("\t")[1:]
            cells += [""] * (len(units) - len(cells))  # the line has lost its trailing tabs
            pairs = zip(cells, units.values(), strict=True)
            rows.append([(finite(cell) if unit else cell) if cell else None for cell, unit in pairs])
        elif not self._stamps:
            raise ValueError("a reading before any time")
        elif kind == "until":
            self._stamps[-1] = taken_at(self, self._stamps[-1], finite(rest))
        elif kind == "tally":
            name, title, amount, key = rest.split(maxsplit=3)
            entry = len(self._stamps) - 1, key, finite(amount)
            self._tallies.setdefault((_name(name), title), []).append(entry)
        else:
            self._add_reading(kind, rest, number)

    def _add_reading(self, kind: str, rest: str, number: int) -> None:
        metric, unit, *cells = rest.split()
        numbers = [finite(cell) for cell in cells]
        if len(numbers) != _NUMBERS[kind]:
            raise ValueError(rest)
        if (kind, metric) not in self._readings:
            if len(self._readings) == MAX_METRICS:
                self.warn(f"only the first {MAX_METRICS:,} metrics are read")
                return
            pattern = MetricPattern.parse(metric)
            _name(".".join(pattern.path))
            self._readings[kind, metric] = _Readings(pattern, _unit(unit), number)
        self._readings[kind, metric].rows.extend([len(self._stamps) - 1, *numbers])

    def evidence(self) -> list[Evidence]:
        found: list[Evidence] = []
        for name, (units, rows) in self._tables.items():
            found += self.table(name, units, rows, Basis.STATED)
        if not (timeline := self.timeline(self._stamps)):
            return found
        for (kind, _), readings in self._readings.items():
            found += self._figures(kind, readings, timeline)
        for (name, title), entries in self._tallies.items():
            sums: Counter[str] = Counter()
            for index, key, amount in entries:
                if index and timeline.kept[index - 1]:
                    sums[key] += int(amount)
            found += self.table(name, {title: None, "samples": "count"}, sums.most_common(), timeline.basis)
        return found

    def _figures(self, kind: str, readings: _Readings, timeline: Timeline) -> list[Figure]:
        rows = np.array(readings.rows).reshape(-1, _NUMBERS[kind] + 1)
        values = np.full((len(self._stamps), _NUMBERS[kind]), math.nan)
        values[rows[:, 0].astype(np.int64)] = rows[:, 1:]
        subject = self.subject(
            readings.pattern.path[0], readings.unit, readings.pattern.labels, readings.line
        )
        if kind == "level":
            return timeline.level(subject, values[1:, 0])
        if kind == "peak":
            peaks = values[1:, 0][timeline.kept & np.isfinite(values[1:, 0])]
            return [Figure(subject.scalar(peaks.max(), "max"), timeline.basis, "max")] if len(peaks) else []
        growth: Floats = np.diff(values, axis=0)
        if kind == "share":  # Linux lets iowait fall a little, so only the whole has to grow
            return timeline.level(
                subject, np.clip(growth[:, 0] / np.where(growth[:, 1] > 0, growth[:, 1], math.nan), 0, 1)
            )
        if (is_reset := growth[:, 0] < 0).any():
            self.warn(f"{subject.metric.key} was reset, and that interval is left out", readings.line)
        amounts = np.where(is_reset, math.nan, growth[:, 0])
        if kind == "total":
            return timeline.total(subject, amounts)
        return timeline.level(subject, amounts / timeline.widths, None if readings.unit == "ratio" else "add")


def _name(text: str) -> str:
    if not re.fullmatch(NAME, text):
        raise ValueError(text)
    return text


def _unit(text: str) -> Unit:
    if text not in get_args(Unit):
        raise ValueError(text)
    return cast(Unit, text)
