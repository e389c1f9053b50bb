"""A metric over all cells at once, since a change that they share shows sooner there than in any one."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import replace
from statistics import geometric_mean, median

from tailbook.analysis import statistics
from tailbook.analysis.rows import Row, estimated

# It is one more test for Holm's correction to cover, which fewer cells would not repay.
FEWEST_CELLS = 4

_Round = tuple[int, int]  # run, and round


def pooled(rows: Iterable[Row]) -> list[Row]:
    """For each primary metric of a paired comparison, a row for the geometric mean of its cells."""
    by_metric: dict[tuple[object, ...], list[Row]] = defaultdict(list)
    for row in rows:
        if row.primary and row.better and row.p is not None:
            by_metric[row.metric, row.unit, row.better].append(row)
    enough = [cells for cells in by_metric.values() if len(cells) >= FEWEST_CELLS]
    return list(filter(None, map(_pooled, enough)))


def _pooled(cells: Sequence[Row]) -> Row | None:
    if any(dot.value <= 0 for cell in cells for dot in cell.trials):
        return None
    sides = [[_by_round(cell, side) for cell in cells] for side in ("base", "candidate")]
    rounds = sorted(set.intersection(*(set(cell) for side in sides for cell in side)))
    if len(rounds) < 2:
        return None
    base, candidate = ([geometric_mean(cell[key] for cell in side) for key in rounds] for side in sides)
    figures = estimated(statistics.paired(base, candidate))
    n = len(rounds), len(rounds)
    return replace(cells[0], params={}, cells=len(cells), n=n, clipped=[], trials=[], **figures)


def _by_round(cell: Row, side: str) -> dict[_Round, float]:
    values: dict[_Round, list[float]] = defaultdict(list)
    for dot in cell.trials:
        if dot.side == side and dot.use in ("counted", "clipped"):
            values[dot.run_id, dot.round].append(dot.value)
    return {key: median(some) for key, some in values.items()}
