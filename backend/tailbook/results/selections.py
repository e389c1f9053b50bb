"""Finds the trials that selectors name."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Literal, NamedTuple

from sqlalchemy import ColumnElement, SQLColumnExpression, any_, case, literal, select
from sqlalchemy.dialects.postgresql import ARRAY, JSONB
from sqlalchemy.orm import Session

from tailbook.analysis import parameters
from tailbook.analysis.selectors import PLACES, Selector
from tailbook.core.database import Json
from tailbook.core.errors import BadInput, NotFound, in_field
from tailbook.core.queries import among_given, json_rows
from tailbook.experiments.models import Experiment
from tailbook.results.history import baselines
from tailbook.results.models import RUN_DATE, RUN_MATRIX, Exclusion
from tailbook.runs.models import Run, Trial, TrialState

_DOCUMENTS = ARRAY(JSONB, dimensions=1)


class SelectedTrial(NamedTuple):
    id: int
    run_id: int
    position: int
    round: int
    cell: int
    params: Mapping[str, Any]
    state: TrialState | Literal["excluded"]  # one that succeeded, and that a person has left out


_STATE = case((Exclusion.trial_id.is_not(None) & (Trial.state == "succeeded"), "excluded"), else_=Trial.state)
_TRIALS = (
    select(
        json_rows(
            [_STATE if name == "state" else getattr(Trial, name) for name in SelectedTrial._fields],
            order_by=[Trial.cell, Trial.position],
        )
    )
    .outerjoin_from(Trial, Exclusion)
    .where(Trial.run_id == Run.id)
    .scalar_subquery()
)
_RUNS_WITH_TRIALS = select(Run, _TRIALS).where(among_given(Run.id, "ids"))
_IDS_WITH_TRIALS = select(Run.id, _TRIALS).where(among_given(Run.id, "ids"))


@dataclass(frozen=True)
class Selection:
    selector: Selector
    runs: list[Run]
    trials: list[SelectedTrial]

    @property
    def label(self) -> str:
        ids = [str(run.id) for run in self.runs]
        runs = f"run {ids[0]}" if len(ids) == 1 else f"runs {parameters.shorten(', '.join(ids))}"
        conditions = parameters.describe(self.selector.conditions).replace("@", "")
        return f"{runs} ({conditions})" if conditions else runs


def resolve(db: Session, texts: Sequence[tuple[str, str]]) -> list[Selection]:
    """`texts` pairs each selector with the name of the field that it came in."""
    selectors = [(field, _parse(field, text)) for field, text in texts]
    ids = [selector.run_ids or (_found_run(db, field, selector),) for field, selector in selectors]
    wanted = {run_id for some in ids for run_id in some}
    found = db.execute(_RUNS_WITH_TRIALS, {"ids": list(wanted)}).all()
    runs = {run.id: run for run, _ in found}
    trials = {run.id: list(map(SelectedTrial._make, rows or ())) for run, rows in found}

    selections = []
    for (field, selector), run_ids in zip(selectors, ids, strict=True):
        chosen = []
        for run_id in run_ids:
            if run_id not in runs:
                raise NotFound(f"{field}: there is no run {run_id}")
            chosen += _meeting(field, selector.conditions, runs[run_id], trials[run_id])
        selections.append(Selection(selector, [runs[run_id] for run_id in run_ids], chosen))
    return selections


def trials_by_run(db: Session, run_ids: Iterable[int]) -> dict[int, list[SelectedTrial]]:
    trials: dict[int, list[SelectedTrial]] = defaultdict(list)
    for run_id, rows in db.connection().execute(_IDS_WITH_TRIALS, {"ids": list(run_ids)}):
        if rows:
            trials[run_id] = list(map(SelectedTrial._make, rows))
    return trials


def has_param(name: str, text: str) -> ColumnElement[bool]:
    """Whether a run gave the parameter this value, throughout or in some cells."""
    values = parameters.readings(text)
    fixed = _contains_any(Run.params, [{name: value} for value in values])
    return fixed | _contains_any(RUN_MATRIX, [{name: [value]} for value in values])


def _contains_any(document: SQLColumnExpression[Any], parts: list[Json]) -> ColumnElement[bool]:
    return document.bool_op("@>")(any_(literal(parts, _DOCUMENTS)))


def _parse(field: str, text: str) -> Selector:
    with in_field(field):
        return Selector.parse(text)


def _found_run(db: Session, field: str, selector: Selector) -> int:
    if (name := selector.baseline_of) is None:
        return _latest(db, field, selector)
    if not (run := baselines.find(db, name)):
        raise NotFound(f"{field}: {name} has no baseline; pin one with `tailbook baseline pin RUN`")
    if run.trashed_at:
        raise NotFound(
            f"{field}: the baseline of {name}, run {run.id}, is in the trash; restore it or pin another"
        )
    return run.id


def _latest(db: Session, field: str, selector: Selector) -> int:
    conditions = {name: text for name, text in selector.conditions.items() if name not in PLACES}
    run_id = db.scalar(
        select(Run.id)
        .join(Experiment)
        .where(Experiment.name == selector.latest_of, Run.state == "succeeded", Run.trashed_at.is_(None))
        .where(
            *(Run.labels.contains({name: text}) | has_param(name, text) for name, text in conditions.items())
        )
        .order_by(RUN_DATE.desc(), Run.id.desc())
        .limit(1)
    )
    if run_id is None:
        having = f" with {parameters.describe(conditions)}" if conditions else ""
        raise NotFound(f"{field}: no run of {selector.latest_of}{having} has succeeded")
    return run_id


def _meeting(
    field: str, conditions: Mapping[str, str], run: Run, trials: list[SelectedTrial]
) -> list[SelectedTrial]:
    for name, text in conditions.items():
        values = [_properties(run, trial).get(name) for trial in trials]
        trials = [
            t
            for t, value in zip(trials, values, strict=True)
            if value is not None and parameters.means(text, value)
        ]
        if not trials:
            known = ", ".join(
                dict.fromkeys(parameters.as_text(value) for value in values if value is not None)
            )
            mend = (
                f"it has {parameters.shorten(known, 200)}" if known else "it has no such parameter or label"
            )
            raise BadInput(field, f"no trial of run {run.id} has {parameters.describe({name: text})}; {mend}")
    return trials


def _properties(run: Run, trial: SelectedTrial) -> dict[str, object]:
    return {**run.labels, **trial.params, "@cell": trial.cell, "@round": trial.round, "@trial": trial.id}
