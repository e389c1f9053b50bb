"""Metrics for the units of Go benchmarks, which also stand for what was measured."""

import re
from dataclasses import dataclass
from functools import lru_cache

from tailbook.formats.block import better_of
from tailbook.formats.naming import name_and_stat
from tailbook.formats.tables.quantities import split_unit, unit_of
from tailbook.measure.units import Better, Unit, to_base

_KNOWN = {
    "ns/op": ("latency mean", "ns"),
    "sec/op": ("latency mean", "s"),
    "time/op": ("latency mean", "s"),
    "B/op": ("allocated", "B"),
    "alloc/op": ("allocated", "B"),
    "allocs/op": ("allocations", "count"),
    "speed": ("bandwidth", "B/s"),
}


@dataclass(frozen=True)
class GoUnit:
    name: str
    stat: str | None
    spelling: str  # of the unit that a bare number has; empty if it has none
    better: Better | None

    @property
    def unit(self) -> Unit | None:
        return unit_of(self.spelling)

    def to_base(self, value: float) -> float:
        return to_base(value, self.spelling)[0] if self.spelling else value


@lru_cache(maxsize=1024)
def go_unit(text: str) -> GoUnit:
    """`build-ns/op` and benchstat's `build-sec/op` and `build-time/op` give the same metric."""
    if text in _KNOWN:
        title, spelling = _KNOWN[text]
    else:
        plain = re.sub(r"-time$", "-s", text.removesuffix("/op")).replace("-", "_")
        title, spelling = split_unit(plain)
    name, stat = name_and_stat(title, unit := unit_of(spelling))
    is_cost = text.endswith("/op") or unit == "s"
    better: Better | None = "higher" if unit in ("ops/s", "B/s") else "lower" if is_cost else None
    return GoUnit(name, stat, spelling, better_of(name) or better)
