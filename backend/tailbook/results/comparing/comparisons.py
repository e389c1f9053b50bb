"""Compares selections of stored trials."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import partial

from sqlalchemy.orm import Session

from tailbook.analysis import benchstat, confounders, sentence, verdicts
from tailbook.analysis.confounders import Confounder
from tailbook.analysis.differences import Difference
from tailbook.analysis.samples import PooledCells, Reading, Sample, ignoring_labels
from tailbook.analysis.settling import settling
from tailbook.analysis.thresholds import Thresholds
from tailbook.core.errors import BadInput, in_field
from tailbook.measure.metric import Metric, MetricPattern
from tailbook.results import exclusions, readings, selections
from tailbook.results.comparing import circumstances, go_benchmarks, repeats, reruns
from tailbook.results.selections import Selection
from tailbook.runs.models import ACTIVE_STATES


@dataclass(frozen=True)
class Comparison:
    base: Selection
    candidate: Selection
    primary: Sequence[str]  # as asked for
    ignore: Sequence[str]
    threshold: Sequence[str]
    judgement: verdicts.Judgement
    sentence: str
    differences: list[Difference]
    findings: list[Confounder]
    notes: list[str]
    excluded: list[exclusions.Excluded]
    rerun: reruns.Rerun | None
    benchstat: list[benchstat.Table]


def compare(
    db: Session,
    base: str,
    candidates: Sequence[str],
    *,
    primary: Sequence[str],
    ignore: Sequence[str],
    threshold: Sequence[str] = (),
) -> list[Comparison]:
    """Each candidate against the base. The base's spec gives the defaults of `primary` and `threshold`."""
    with in_field("primary"):
        for text in primary:
            MetricPattern.parse(text)
    with in_field("threshold"):
        thresholds = Thresholds.parse(threshold)
    sides = selections.resolve(db, [("base", base), *(("candidate", text) for text in candidates)])
    measured = {t.id for side in sides for t in side.trials if t.state in ("succeeded", "excluded")}
    values = readings.scalars(db, measured)
    samples = [_samples(side, values) for side in sides]
    recorded = circumstances.of(db, sides)
    excluded = exclusions.of_runs(db, {run.id for side in sides for run in side.runs})
    history = repeats.OtherRuns(db, sides)
    comparisons = []
    for index, side in enumerate(sides[1:], 1):
        spec = next((run.version.spec for run in sides[0].runs + side.runs if run.version), None)
        both = samples[0] + samples[index] if thresholds.by_metric else []
        metrics = {metric for sample in both for metric in ignoring_labels(sample, ignore).readings}
        try:
            judgement = verdicts.judge(
                samples[0],
                samples[index],
                patterns=thresholds.widen(primary or (spec.primary if spec else []), metrics),
                ignore=ignore,
                threshold=thresholds.general or (spec.threshold if spec else verdicts.THRESHOLD),
                tolerance=thresholds.by_key(metrics),
                history=partial(history.besides, sides[0].runs + side.runs),
            )
            go_tables = go_benchmarks.tables(db, samples[0], samples[index], ignore)
        except PooledCells as error:
            raise BadInput("ignore", str(error)) from None
        differences, need = recorded[0].against(recorded[index]), settling(judgement)
        trial_ids = {trial.id for trial in sides[0].trials + side.trials}
        cell_names = {name for row in judgement.rows for name in row.params}
        comparisons.append(
            Comparison(
                base=sides[0],
                candidate=side,
                primary=primary,
                ignore=ignore,
                threshold=threshold,
                judgement=judgement,
                sentence=sentence.opening(judgement, sides[0].label, side.label),
                differences=differences,
                findings=confounders.among(differences, cell_names, one_run=sides[0].runs == side.runs),
                notes=judgement.notes + _cautions(sides[0], side, judgement.method),
                excluded=[one for one in excluded if one.trial_id in trial_ids],
                rerun=reruns.offer(sides[0], side, need, judgement.unmatched) if need else None,
                benchstat=go_tables,
            )
        )
    return comparisons


def _samples(side: Selection, values: Mapping[int, Mapping[Metric, Reading]]) -> list[Sample]:
    interleaved = {run.id: run.interleaved for run in side.runs}
    return [
        Sample(
            t.id,
            t.run_id,
            t.round,
            t.params,
            failed=t.state in ("failed", "invalid"),
            readings=values.get(t.id, {}),
            interleaved=interleaved[t.run_id],
            excluded=t.state == "excluded",
            position=t.position,
        )
        for t in side.trials
    ]


def _cautions(base: Selection, candidate: Selection, method: verdicts.Method) -> list[str]:
    runs = {run.id: run for run in base.runs + candidate.runs}.values()
    notes = [
        f"Run {run.id} has not finished, so this may change." for run in runs if run.state in ACTIVE_STATES
    ]
    if method == "paired" and any(run.version_id is None for run in runs):
        notes.append(
            "Imported trials are paired in their order; if they were not run in turns, drift can mislead."
        )
    return notes
