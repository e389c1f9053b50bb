"""How long a run will take."""

from collections.abc import Iterable, Sequence
from functools import cache, partial

from sqlalchemy import func, select
from sqlalchemy.orm import Session

from tailbook.core.database import Json, now
from tailbook.runs.models import ACTIVE_STATES, Run, Trial
from tailbook.spec import durations
from tailbook.spec.schema import Spec

_RECENT_RUNS = 50

_Medians = dict[frozenset[tuple[str, object]], float]  # by a trial's parameters


def trial_seconds(db: Session, experiment_id: int, spec: Spec, trials: Sequence[Json]) -> list[float]:
    """For each: the median of recent trials like it, else what the spec or the other cells suggest.

    Empty where nothing suggests a time.
    """
    return _estimates(_medians(db, experiment_id), spec, trials)


def seconds_left(db: Session, runs: Iterable[Run]) -> dict[int, float]:
    """By the id of each run that has yet to end, and whose time can be told."""
    medians = cache(partial(_medians, db))  # a long queue is mostly of one experiment
    left = {}
    for run in runs:
        if run.state not in ACTIVE_STATES or not run.version:
            continue
        cells = [trial.params for trial in run.trials]
        if estimates := _estimates(medians(run.experiment_id), run.version.spec, cells):
            left[run.id] = sum(
                max(0, seconds - (now() - trial.started_at).total_seconds()) if trial.started_at else seconds
                for trial, seconds in zip(run.trials, estimates, strict=True)
                if trial.state in ("pending", "running")
            )
    return left


def _medians(db: Session, experiment_id: int) -> _Medians:
    # A long queue must not push out the runs that have been timed.
    begun = select(Run.id).where(Run.experiment_id == experiment_id, Run.state != "queued")
    median = func.percentile_cont(0.5).within_group(
        func.extract("epoch", Trial.finished_at - Trial.started_at)
    )
    rows = db.execute(
        select(Trial.params, median)
        .where(
            Trial.run_id.in_(begun.order_by(Run.id.desc()).limit(_RECENT_RUNS)), Trial.state == "succeeded"
        )
        .group_by(Trial.params)
    )
    return {frozenset(params.items()): seconds for params, seconds in rows if seconds is not None}


def _estimates(medians: _Medians, spec: Spec, trials: Sequence[Json]) -> list[float]:
    estimates = [
        medians.get(frozenset(params.items()))
        or (durations.seconds(spec.trial_time, params) if spec.trial_time else None)
        for params in trials
    ]
    if not (present := [seconds for seconds in estimates if seconds is not None]):
        return []
    typical = sum(present) / len(present)
    return [typical if seconds is None else seconds for seconds in estimates]
