"""An experiment's earlier runs, from which its noise is learned."""

from collections import defaultdict
from collections.abc import Collection, Sequence

from sqlalchemy import ColumnElement, select
from sqlalchemy.orm import Session, selectinload

from tailbook.analysis.samples import Sample, cell_key
from tailbook.results import readings, selections
from tailbook.results.models import RUN_DATE
from tailbook.results.selections import Selection
from tailbook.runs.models import Run

_SEARCHED_RUNS = 200
_MOST_REPEATS = 30  # of one cell
_MOST_TRIALS = 3000  # in all, which bounds the time that a wide sweep's history takes to read


class OtherRuns:
    """The runs that repeat the sides' cells. They are read when first needed, once for all candidates."""

    def __init__(self, db: Session, sides: Sequence[Selection]) -> None:
        self._db = db
        self._cells = {cell_key(trial.params) for side in sides for trial in side.trials}
        self._by_setup: dict[object, list[Sample]] = {}

    def besides(self, compared: Sequence[Run]) -> list[list[Sample]]:
        """For each set-up among these runs, the trials of the others, oldest first."""
        setups, ids = {_setup(run): run for run in compared}, {run.id for run in compared}
        for setup, run in setups.items():
            if setup not in self._by_setup:
                same_spec = Run.version_id.is_not_distinct_from(run.version_id)
                found = recent(self._db, Run.experiment_id == run.experiment_id, same_spec)
                alike = [other for other in found if _setup(other) == setup]
                self._by_setup[setup] = samples(self._db, alike, self._cells)
        return [[s for s in self._by_setup[setup] if s.run_id not in ids] for setup in setups]


def _setup(run: Run) -> tuple[object, ...]:
    hosts = sorted((node.role, node.index, node.host_id) for node in run.nodes if not node.provisioned)
    collectors = sorted(run.execution.collectors) if run.execution else []
    return run.experiment_id, run.version_id, tuple(hosts), tuple(collectors)


def recent(db: Session, *conditions: ColumnElement[bool]) -> Sequence[Run]:
    return db.scalars(
        select(Run)
        .where(*conditions, Run.state.in_(("succeeded", "partial")), Run.trashed_at.is_(None))
        .options(selectinload(Run.nodes), selectinload(Run.execution))
        .order_by(RUN_DATE.desc(), Run.id.desc())
        .limit(_SEARCHED_RUNS)
    ).all()


def samples(db: Session, newest_first: Sequence[Run], cells: Collection[object] | None) -> list[Sample]:
    trials = selections.trials_by_run(db, [run.id for run in newest_first])
    runs_of_cell: dict[object, set[int]] = defaultdict(set)
    chosen: list[selections.SelectedTrial] = []
    for run in newest_first:
        for trial in reversed(trials[run.id]):
            if trial.state == "succeeded" and (cell := cell_key(trial.params)) in (cells or [cell]):
                runs_of_cell[cell].add(run.id)
                if len(runs_of_cell[cell]) <= _MOST_REPEATS:
                    chosen.append(trial)
        if len(chosen) >= _MOST_TRIALS:
            break
    values = readings.scalars(db, [trial.id for trial in chosen])
    return [Sample(t.id, t.run_id, t.round, t.params, readings=values[t.id]) for t in reversed(chosen)]
