"""System calls, as every tracer reports them: a table, and scalars labelled by call."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

from tailbook.formats.block import Block
from tailbook.formats.evidence import Basis, Distribution, Evidence, Figure, scalars
from tailbook.measure.units import Unit

COLUMNS: dict[str, Unit | None] = {"call": None, "calls": "count", "errors": "count"}
COLUMNS |= dict.fromkeys(("time", "mean", "min", "max"), "s")


@dataclass(frozen=True)
class Syscall:
    """Times are seconds. None is what the tracer did not print."""

    name: str
    line: int
    calls: float | None
    errors: float | None
    time: float | None
    mean: float | None = None
    min: float | None = None
    max: float | None = None

    def row(self) -> tuple[str | float | None, ...]:
        return self.name, self.calls, self.errors, self.time, self.mean, self.min, self.max


def added(name: str, parts: Sequence[Syscall]) -> Syscall:
    def known(field: str) -> list[float]:
        values = [getattr(part, field) for part in parts]
        return [] if None in values else values

    calls, errors, time = (
        math.fsum(each) if each else None for each in map(known, ("calls", "errors", "time"))
    )
    weighted = math.fsum((part.mean or 0) * (part.calls or 0) for part in parts) if known("mean") else None
    spent = weighted if time is None else time
    mean = spent / calls if calls and spent is not None else None
    lowest, highest = min(known("min"), default=None), max(known("max"), default=None)
    return Syscall(name, parts[0].line, calls, errors, time, mean, lowest, highest)


def syscall_evidence(
    block: Block,
    calls: Sequence[Syscall],
    total: Syscall | None,
    *,
    time_name: str,
    each_name: str | None,
    basis: Basis = Basis.PRINTED,
) -> list[Evidence]:
    """`time_name` names the time in all of a kind of call, and `each_name` that in one."""
    ranked = sorted(calls, key=lambda call: (-(call.time or 0), -(call.calls or 0), call.name))
    found: list[Evidence] = [*block.table("syscalls", COLUMNS, (call.row() for call in ranked), basis)]
    for call in [total, *ranked] if total else ranked:
        labels = {} if call is total else {"call": call.name}
        amounts: list[tuple[str, Unit, float | None]] = [
            ("calls", "count", call.calls),
            ("errors", "count", call.errors),
            (time_name, "s", call.time),
        ]
        found += [
            Figure(block.subject(name, unit, labels, call.line).scalar(value), basis, "add")
            for name, unit, value in amounts
            if value is not None
        ]
        stats = {stat: value for stat in ("mean", "min", "max") if (value := getattr(call, stat)) is not None}
        if each_name and labels and stats:
            subject = block.subject(each_name, "s", labels, call.line)
            count = None if call.calls is None else int(call.calls)
            found.append(Distribution(subject, basis, count, scalars(subject, stats)))
    return found
