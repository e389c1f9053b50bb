"""How small a change a planned run would find, going by earlier runs on its hosts."""

import math
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from sqlalchemy.orm import Session

from tailbook.analysis import noise, primary, wording
from tailbook.analysis.samples import Sample, cell_key
from tailbook.measure.metric import Metric
from tailbook.results.comparing import repeats
from tailbook.runs.models import Run
from tailbook.runs.submission import Resolved
from tailbook.spec.schema import VARIANT


@dataclass(frozen=True)
class Detectable:
    metric: str
    change: float


@dataclass(frozen=True)
class Sensitivity:
    rounds: int
    metrics: list[Detectable]
    sentence: str


def of(db: Session, resolved: Resolved) -> Sensitivity:
    plan, spec = resolved.plan, resolved.spec
    hosts = {host.id for group in resolved.hosts.values() for host in group}
    runs = [
        run
        for run in repeats.recent(db, Run.experiment_id == resolved.version.experiment_id)
        if {node.host_id for node in run.nodes if not node.provisioned} == hosts
    ]
    spreads = _spreads(repeats.samples(db, runs, {cell_key(cell) for cell in plan.cells}), spec.primary)
    basis = "earlier trials like these"
    if not spreads:
        spreads = _spreads(repeats.samples(db, runs, None), spec.primary)
        basis = "earlier trials with other parameters"
    if not spreads:
        text = "Once it has run several rounds on these hosts, this says how small a change it can detect."
        return Sensitivity(plan.rounds, [], text)
    by = spec.compare.by if spec.compare and spec.compare.by in plan.matrix else next(iter(plan.matrix), "")
    tests = len(spreads) * math.ceil(len(plan.cells) / len(plan.matrix.get(by, [by])))
    rounds = plan.rounds if plan.rounds > 1 else noise.USUAL_ROUNDS
    found = [
        Detectable(metric.key, math.expm1(min(noise.detectable(spread, rounds, tests), math.log(1000))))
        for metric, spread in spreads.items()
    ]
    names = wording.spoken_names(spreads)
    changes = wording.listed(
        [f"{wording.rounded_change(one.change).lstrip('+')} in {names[one.metric]}" for one in found]
    )
    between = " between variants" if by == VARIANT else f" between values of {by}" if by else ""
    text = f"{rounds} rounds can detect a change of about {changes}{between}, going by {basis}."
    if plan.rounds == 1:
        return Sensitivity(1, [], f"One round cannot tell a change from noise. {text}")
    return Sensitivity(rounds, found, text)


def _spreads(samples: Sequence[Sample], patterns: Sequence[str]) -> dict[Metric, float]:
    """Of logarithms. Rounds of one run say it best; single trials of separate runs overstate it."""
    spreads = {}
    for metric in primary.choose(patterns, {metric for sample in samples for metric in sample.readings}):
        usable = [s for s in samples if metric in s.readings and s.readings[metric].value > 0]
        within, across = (_logarithms(usable, metric, by_run=by_run) for by_run in (True, False))
        if learned := noise.learn(within) or noise.learn(across):
            spreads[metric] = learned.spread
    return spreads


def _logarithms(samples: Iterable[Sample], metric: Metric, *, by_run: bool) -> list[list[float]]:
    histories: dict[object, list[float]] = defaultdict(list)
    for sample in samples:
        reading = sample.readings[metric]
        histories[cell_key(sample.params), reading.unit, by_run and sample.run_id].append(
            math.log(reading.value)
        )
    return list(histories.values())
