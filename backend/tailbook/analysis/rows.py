"""One metric in one cell: which trials make a sample, and which test suits them."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace
from statistics import median
from typing import Any, Literal

from tailbook.analysis import statistics
from tailbook.analysis.noise import ALPHA
from tailbook.analysis.repeats import Repeats
from tailbook.analysis.samples import Reading, Sample
from tailbook.analysis.statistics import Estimate, Interval
from tailbook.measure.metric import Metric
from tailbook.measure.units import Better, Unit

Verdict = Literal["better", "worse", "mixed", "same", "inconclusive"]
Method = Literal["paired", "runs", "history"]
Use = Literal["counted", "clipped", "unpaired", "excluded"]
Trials = Sequence[tuple[Sample, Reading]]


@dataclass(frozen=True)
class Dot:
    side: Literal["base", "candidate"]
    trial_id: int
    run_id: int
    position: int
    round: int
    value: float
    use: Use


@dataclass
class Row:
    metric: str
    unit: Unit | None
    better: Better | None
    params: dict[str, object]
    primary: bool
    base: float
    candidate: float
    n: tuple[int, int]
    change: float | None
    interval: Interval | None
    unclipped_interval: Interval | None
    p: float | None
    clipped: list[int]
    spread: float | None  # of one round's difference, as a share of the base
    other_runs: int  # from which the noise was learned
    trials: list[Dot]  # of a primary row
    threshold: float = 0  # a change within it counts as the same
    verdict: Verdict = "inconclusive"
    note: str | None = None
    cells: int = 1  # more where it stands for several together

    @property
    def lacks_direction(self) -> bool:
        return (
            self.verdict == "inconclusive" and self.better is None and self.p is not None and self.p < ALPHA
        )


def row_of(
    metric: Metric,
    params: dict[str, object],
    sides: tuple[Trials, Trials],
    method: Method | None,
    repeats: Repeats,
    *,
    primary: bool,
) -> Row:
    """Without a method, nothing is tested."""
    members, are_pairs = _grouped(sides, by_round=method == "paired")
    values = [[[reading.value for _, reading in group] for group in side] for side in members]
    base, candidate = ([median(group) for group in side] for side in values)
    unit, other_runs = sides[0][0][1].unit, 0
    counts = unit == "count"
    if are_pairs:
        estimate = statistics.paired(base, candidate, counts=counts)
    elif method != "runs":
        estimate = statistics.untested(base, candidate)
    elif len(base) == len(candidate) == 1 and members[0][0][0][0].run_id != members[1][0][0][0].run_id:
        before, after = ([sample for sample, _ in side[0]] for side in members)
        histories = repeats.like(before, after, metric)
        estimate = statistics.by_history(base[0], candidate[0], histories, counts=counts)
        other_runs = 0 if estimate.p is None else sum(map(len, histories))
    else:
        estimate = statistics.independent(base, candidate, counts=counts)
    in_order = members[0] + members[1]
    clipped = [sample.trial_id for position in estimate.clipped for sample, _ in in_order[position]]
    directions: set[Better] = {reading.better for side in sides for _, reading in side if reading.better}
    within = statistics.spread_within(values[0] + values[1]) if primary and method == "runs" else None
    return Row(
        metric=metric.key,
        unit=unit,
        better=directions.pop() if len(directions) == 1 else None,
        params=params,
        primary=primary,
        n=(len(base), len(candidate)),
        clipped=clipped,
        **estimated(replace(estimate, spread=within or estimate.spread)),
        other_runs=other_runs,
        trials=_dots(sides, in_order, clipped) if primary else [],
    )


def estimated(estimate: Estimate) -> dict[str, Any]:
    """The fields of a `Row` that are its estimate's. A row names clipped trials, not their positions."""
    return {name: value for name, value in vars(estimate).items() if name != "clipped"}


def _grouped(sides: tuple[Trials, Trials], *, by_round: bool) -> tuple[list[list[Trials]], bool]:
    """For each side, the trials of each sample; and whether the samples pair up."""
    groups: list[dict[tuple[int, int], list[tuple[Sample, Reading]]]] = [defaultdict(list), defaultdict(list)]
    for side, group in zip(sides, groups, strict=True):
        for sample, reading in side:
            if not sample.excluded:
                group[sample.run_id, sample.round if by_round else 0].append((sample, reading))
    shared = sorted(groups[0].keys() & groups[1].keys()) if by_round else []
    return [[group[key] for key in shared or group] for group in groups], bool(shared)


def _dots(sides: tuple[Trials, Trials], counted: Sequence[Trials], clipped: Sequence[int]) -> list[Dot]:
    uses: dict[int, Use] = {sample.trial_id: "counted" for group in counted for sample, _ in group}
    uses.update((trial_id, "clipped") for trial_id in clipped)
    return [
        Dot(
            "candidate" if index else "base",
            *(s.trial_id, s.run_id, s.position, s.round),
            reading.value,
            "excluded" if s.excluded else uses.get(s.trial_id, "unpaired"),
        )
        for index, side in enumerate(sides)
        for s, reading in side
    ]
