"""A block as a person checks it: what was found, and what the mapping made of it."""

from collections.abc import Sequence
from dataclasses import replace

from pydantic import BaseModel, ConfigDict, Field

from tailbook.analysis import primary
from tailbook.analysis.samples import cell_key
from tailbook.core.database import Json
from tailbook.formats.tables import sweeps
from tailbook.formats.tables.layout import LEADING_COLUMNS
from tailbook.ingest.blocks import Block, Part
from tailbook.ingest.mapping import BlockChoices
from tailbook.ingest.planning import Plan, Share
from tailbook.measure.kinds import Histogram, Measurement, Scalar, Table
from tailbook.measure.units import Unit

_FIGURES = 6
_QUANTITIES = 40


class _View(BaseModel):
    model_config = ConfigDict(json_schema_serialization_defaults_required=True)


class BlockFigure(_View):
    metric: str
    value: float
    unit: Unit | None
    line: int


class Quantity(_View):
    key: str = Field(description="For the mapping's `units` and `names`: a metric, or a table's column")
    unit: Unit | None = Field(description="As the text states it")


class BlockView(_View):
    title: str | None
    parts: list[Part] = Field(description="Several where a report comes with progress lines or logs")
    duplicate_of: int | None = Field(description="An index into `blocks`")
    dropped: bool
    choices: BlockChoices = Field(description="All that the mapping says about it")
    cells: int
    trials: int
    figures: list[BlockFigure] = Field(description="Its main numbers, in its first trial")
    quantities: list[Quantity]
    has_chart: bool
    has_ragged_rows: bool


def views_of(blocks: Sequence[Block], plan: Plan) -> list[Json]:
    return [_view(*each).model_dump() for each in zip(blocks, plan.choices, plan.shares, strict=True)]


def _view(block: Block, choices: BlockChoices, shares: Sequence[Share]) -> BlockView:
    first = block.measurements[0]
    table = first if isinstance(first, Table) and block.parts[0].format == "table" else None
    return BlockView(
        title=choices.title or block.title,
        parts=block.parts,
        duplicate_of=block.duplicate_of,
        dropped=not shares,
        choices=choices,
        cells=len({cell_key(share.params) for share in shares}),
        trials=len(shares),
        figures=_figures(shares[0].measurements) if shares else [],
        quantities=_columns(table) if table else _quantities(block.measurements),
        has_chart=bool(shares) and not all(isinstance(m, Scalar | Table) for m in block.measurements),
        has_ragged_rows=bool(table and any(row[len(LEADING_COLUMNS) - 1] for row in table.rows)),
    )


def _figures(measurements: Sequence[Measurement]) -> list[BlockFigure]:
    scalars = {m.metric: m for m in measurements if isinstance(m, Scalar)}
    chosen = dict.fromkeys([*primary.choose([], scalars), *(key for key, m in scalars.items() if m.better)])
    counts = [
        BlockFigure(metric=f"{m.metric.key} count", value=m.counts.sum(), unit="count", line=m.line)
        for m in measurements
        if isinstance(m, Histogram) and not scalars
    ]
    figures = [
        BlockFigure(metric=m.metric.key, value=m.value, unit=m.unit, line=m.line)
        for m in map(scalars.__getitem__, list(chosen)[:_FIGURES])
    ]
    return (figures or counts)[:_FIGURES]


def _columns(table: Table) -> list[Quantity]:
    units = {column.name: column.unit for column in table.columns}
    return [Quantity(key=name, unit=units[name]) for name in sweeps.columns_of(table)]


def _quantities(measurements: Sequence[Measurement]) -> list[Quantity]:
    """Those without a unit first, since they wait for one."""
    units = {
        replace(m.metric, stat=None, labels={}).key: m.unit for m in measurements if not isinstance(m, Table)
    }
    found = [Quantity(key=key, unit=unit) for key, unit in units.items()]
    return sorted(found, key=lambda quantity: quantity.unit is not None)[:_QUANTITIES]
