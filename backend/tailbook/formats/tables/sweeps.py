"""From plain tables to the trials of an import."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from tailbook.formats.block import better_of
from tailbook.formats.grouping import Item, Key
from tailbook.formats.naming import name_and_stat
from tailbook.formats.tables.layout import AS_WRITTEN, GROUP_MARK, LEADING_COLUMNS
from tailbook.formats.tables.quantities import (
    DecimalMark,
    decimal_mark,
    read_column,
    split_unit,
    unit_of,
    written,
)
from tailbook.measure.kinds import Scalar, Table
from tailbook.measure.metric import Metric, MetricPattern
from tailbook.measure.units import Better, Unit

VARIANT = "variant"  # the parameter that tells groups of sub-columns apart

Value = str | int | float


@dataclass(frozen=True)
class Cell:
    params: dict[str, Value]
    line: int  # of its first row
    samples: list[list[Scalar]]  # a list for each trial


@dataclass(frozen=True)
class _Row:
    line: int
    texts: list[str]


def columns_of(table: Table) -> list[str]:
    """The names of a plain table's own columns, by which `cells_of` knows them."""
    own = table.columns[len(LEADING_COLUMNS) :]
    if table.columns[: len(LEADING_COLUMNS)] != LEADING_COLUMNS or not own[-1].name.endswith(AS_WRITTEN):
        raise ValueError(f"{table.metric.key} is not a plain table")
    return [column.name for column in own[::2]]


def cells_of(
    table: Table,
    parameters: Sequence[str],
    units: Mapping[str, str],
    names: Mapping[str, str],
    missing: Sequence[str] = (),
) -> list[Cell]:
    """The sweep in a plain table (the format `table`). Rows with equal parameters are samples of one cell.

    `units` gives the unit of a column's bare numbers, such as `ms` or `MiB`. `names` gives a parameter's
    name or a metric's `name[.stat]`. Both take a column's name, or a sub-column's alone (`p99`).
    Groups of sub-columns become the parameter `variant`. Ragged rows are left out, unless `missing` names
    the columns or groups that they lack. Raises ValueError, with a message for the user.
    """
    columns = columns_of(table)
    known = {VARIANT, *columns, *(part for column in columns for part in column.split(GROUP_MARK))}
    unknown = [name for name in parameters if name not in columns]
    if unknown := unknown + [name for name in (*units, *names, *missing) if name not in known]:
        raise ValueError(f"the table has no column {unknown[0]!r}; it has {', '.join(map(repr, columns))}")
    if wrong := [unit for unit in units.values() if not unit_of(unit)]:
        raise ValueError(f"unknown unit {wrong[0]!r}; use one like ms, s, ops/s, MiB, MB/s, count or %")
    rows = _rows(table, columns, missing)
    texts = {column: [row.texts[index] for row in rows] for index, column in enumerate(columns)}
    mark = decimal_mark(texts.values())
    settings: dict[str, list[Value]] = {}
    measured: dict[str, dict[Metric, list[Scalar | None]]] = {}
    for column in columns:
        group, _, own = column.rpartition(GROUP_MARK)
        name = names.get(column) or names.get(own)
        if column in parameters:
            name = name or "_".join(filter(None, name_and_stat(own, None)[::-1]))
            _add(settings, name, _settings(rows, texts[column], mark), column)
            continue
        title, header_unit = split_unit(own)
        read = read_column(texts[column], units.get(column) or units.get(own) or header_unit, mark)
        if any(value is not None for value in read.values):
            metric = _metric(table, name, title, read.unit)
            scalars = [
                None if value is None else _scalar(table, metric, read.unit, row.line, value)
                for row, value in zip(rows, read.values, strict=True)
            ]
            _add(measured.setdefault(group, {}), metric, scalars, column)
    shared = measured.pop("", {})
    cells: dict[tuple[Value, ...], Cell] = {}
    for group, of_group in (measured or {"": {}}).items():
        if twice := shared.keys() & of_group.keys():
            raise ValueError(f"two columns are both {twice.pop().key}; give one another name")
        for index, row in enumerate(rows):
            params = {name: values[index] for name, values in settings.items()}
            params |= {names.get(VARIANT, VARIANT): group} if group else {}
            if sample := [each for values in (shared | of_group).values() if (each := values[index])]:
                cells.setdefault(tuple(params.values()), Cell(params, row.line, [])).samples.append(sample)
    return list(cells.values())


def _rows(table: Table, columns: Sequence[str], missing: Sequence[str]) -> list[_Row]:
    present = [column for column in columns if not {column, *column.split(GROUP_MARK)} & set(missing)]
    rows = []
    for line, _, unplaced, *cells in table.rows:
        texts = [str(text or "") for text in cells[1::2]]
        if unplaced is not None:
            parts = [part for cell in str(unplaced).split("\t") for part in cell.split(" / ")]
            if not missing or len(parts) != len(present):
                continue
            placed = dict(zip(present, parts, strict=True))
            texts = [placed.get(column, "") for column in columns]
        rows.append(_Row(int(line or table.line), texts))
    return rows


def _settings(rows: Sequence[_Row], texts: Sequence[str], mark: DecimalMark) -> list[Value]:
    """A row's later samples share its parameters. A parameter has no unit, so none is converted.

    `128MB` stays text, as in a spec. So does `4k` among powers of two, where k is more likely 1024.
    """
    cells = [written(text) for text in texts]
    are_sizes = all(cell.digits.isdigit() and int(cell.digits).bit_count() == 1 for cell in cells if cell)
    plain = [
        "" if not cell or cell.unit or (cell.prefix and are_sizes) else text
        for text, cell in zip(texts, cells, strict=True)
    ]
    numbers = read_column(plain, "", mark).values
    values: list[Value] = [
        text if number is None else int(number) if number.is_integer() else number
        for text, number in zip(texts, numbers, strict=True)
    ]
    if len(set(values)) < len(set(texts)):  # the versions 1.1 and 1.10 are not one number
        values = list(texts)
    for index in range(1, len(rows)):
        if not texts[index] and rows[index].line == rows[index - 1].line:
            values[index] = values[index - 1]
    return values


def _metric(table: Table, name: str | None, title: str, unit: Unit | None) -> Metric:
    if not name:
        return Metric(table.metric.source, *name_and_stat(title, unit))
    written = MetricPattern.parse(name)
    if len(written.path) > 2:
        raise ValueError(f"write {name!r} as name or name.stat, such as latency.p99_9")
    first, *stat = written.path
    return Metric(table.metric.source, first, next(iter(stat), None), written.labels)


def _scalar(table: Table, metric: Metric, unit: Unit | None, line: int, value: float) -> Scalar:
    by_unit: dict[Unit | None, Better] = {"s": "lower", "ops/s": "higher", "B/s": "higher"}
    better = better_of(metric.name) or better_of(metric.name.partition("_")[0]) or by_unit.get(unit)
    return Scalar(metric=metric, unit=unit, better=better, line=line, input=table.input, value=value)


def _add(found: dict[Key, Item], key: Key, item: Item, column: str) -> None:
    if key in found:
        raise ValueError(f"the column {column!r} would be named like another; give it a name of its own")
    found[key] = item
