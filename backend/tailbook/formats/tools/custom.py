"""Any program's own numbers: `tailbook: throughput=973 ops/s` lines."""

import re
from dataclasses import replace
from typing import Self

from tailbook.formats.block import Block
from tailbook.formats.evidence import Basis, Figure, Rule
from tailbook.formats.text import Text
from tailbook.measure.kinds import Scalar
from tailbook.measure.metric import MetricPattern
from tailbook.measure.units import Better, parse_quantity, to_base

_MAX_METRICS = 200  # in one block
_ASSIGNMENT = re.compile(r"(?<![^\s,;])([^\s,;={}]++(?:\{[^{}]*+\})?)\s*+=")
_RESERVED_LABELS = {"block", "node", "role", "step"}
_ADDITIVE_NAMES = {"throughput", "iops", "bandwidth", "errors"}


class CustomLine(Block):
    """Lines form one block until a metric comes again."""

    format = "custom"
    tool = "custom"
    start = "tailbook:"

    def read(self, text: Text) -> None:
        head, *rest = _ASSIGNMENT.split((text.peek() or "").removeprefix("tailbook:"), _MAX_METRICS)
        text.advance()
        if head.strip() or not rest:
            self.warn("expected metric=value pairs, as in `tailbook: throughput=973 ops/s`")
            return
        for metric, quantity in zip(rest[::2], rest[1::2], strict=True):
            self.record(metric, quantity.strip().rstrip(",;"))

    def absorb(self, following: Self) -> bool:
        both = self.found + following.found
        if len(both) > _MAX_METRICS or len({each.identity for each in both}) < len(both):
            return False
        self.found = both
        return True

    def record(
        self, metric: str, quantity: str, unit: str | None = None, better: Better | None = None
    ) -> None:
        try:
            scalar = self._scalar(metric, quantity, unit)
        except ValueError as error:
            self.warn(f"{metric[:60]} is left out: {str(error)[:200]}")
            return
        scalar = replace(scalar, better=better or scalar.better)
        self.found.append(Figure(scalar, Basis.STATED, _rule(scalar)))

    def _scalar(self, metric: str, quantity: str, unit_text: str | None) -> Scalar:
        written = MetricPattern.parse(metric)
        name, *stat = written.path
        if len(stat) > 1:
            raise ValueError("write a metric as name or name.stat, such as latency.p99_9")
        if reserved := _RESERVED_LABELS.intersection(written.labels):
            raise ValueError(f"the label {min(reserved)} is Tailbook's own")
        value, unit = parse_quantity(quantity)
        if unit is None and unit_text:
            value, unit = to_base(value, unit_text)
        scalar = self.subject(name, unit, written.labels).scalar(value, *stat)
        if any(each.metric == scalar.metric for each in self.found):
            raise ValueError("it is already on this line")
        return scalar


def _rule(scalar: Scalar) -> Rule | None:
    is_additive = scalar.unit in ("ops/s", "B/s", "count") or (
        scalar.unit is None and scalar.metric.name in _ADDITIVE_NAMES
    )
    if is_additive:
        return None if scalar.metric.stat else "add"
    extremes: dict[str | None, Rule] = {"min": "min", "max": "max"}
    return extremes.get(scalar.metric.stat)
