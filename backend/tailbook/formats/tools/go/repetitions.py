"""The table `go.samples`, which keeps each repetition of each benchmark."""

from collections.abc import Iterable
from typing import cast

from tailbook.formats.block import Block
from tailbook.formats.evidence import Basis, Figure
from tailbook.formats.grouping import group_by
from tailbook.measure.kinds import Scalar, Table
from tailbook.measure.metric import Metric, MetricPattern
from tailbook.measure.units import Better, Unit

_COLUMNS = ("line", "repetition", "metric", "value", "unit", "better")
_Row = tuple[int, int, str, float, Unit | None, Better | None]


def samples_table(block: Block, samples: Iterable[tuple[int, Scalar]]) -> list[Figure]:
    rows = ((m.line, repetition, m.metric.key, m.value, m.unit, m.better) for repetition, m in samples)
    return block.table("samples", dict.fromkeys(_COLUMNS), rows, Basis.STATED)


def repetitions_of(table: Table) -> list[list[Scalar]]:
    """The trials in it: every benchmark's first result, its second, and so on."""
    if table.metric.name != "samples":
        raise ValueError(f"{table.metric.key} does not hold a Go benchmark's samples")
    repetitions = group_by(cast(tuple[_Row, ...], table.rows), lambda row: row[1])
    return [[_scalar(row, table.input) for row in rows] for rows in repetitions.values()]


def _scalar(row: _Row, input: int) -> Scalar:
    line, _, key, value, unit, better = row
    written = MetricPattern.parse(key)
    source, name, *stat = written.path
    metric = Metric(source, name, next(iter(stat), None), written.labels)
    return Scalar(metric=metric, unit=unit, better=better, line=int(line), input=input, value=float(value))
