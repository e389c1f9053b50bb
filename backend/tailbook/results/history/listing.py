"""A page of history. It is plain JSON throughout: making objects of it took longer than PostgreSQL did."""

from collections.abc import Collection, Sequence

from sqlalchemy import func, select
from sqlalchemy.orm import Session

from tailbook.auth.models import User
from tailbook.core.database import Json
from tailbook.core.queries import among_given
from tailbook.experiments.models import Experiment
from tailbook.hosts.models import Host
from tailbook.results.history.ordering import find_page, ordering_for
from tailbook.results.history.query import HistoryQuery, HistoryView, named_metrics, named_property
from tailbook.results.models import RUN_IS_BASELINE, RUN_IS_STARRED, RunMetric, StoredMetric
from tailbook.runs.models import Node, Run

_HOSTS = select(Host.name).join(Node).where(Node.run_id == Run.id).order_by(Node.id)
_RUNS = (
    select(
        Run.id,
        Experiment.name.label("experiment"),
        *(Run.title, Run.state, Run.error, Run.params, Run.matrix, Run.labels),
        # Not a join: so small a table is seldom analysed, and the runs would be read once for each user.
        select(User.name).where(User.id == Run.user_id).label("user"),
        *(Run.created_at, Run.started_at, Run.finished_at, Run.trashed_at),
        func.array(_HOSTS.scalar_subquery()).label("hosts"),
        RUN_IS_STARRED.label("starred"),
        RUN_IS_BASELINE.label("baseline"),
    )
    .join_from(Run, Experiment)
    .where(among_given(Run.id, "ids"))
)
_FIELDS = _RUNS.selected_columns.keys()
_RANGES = (
    select(
        *(RunMetric.run_id, RunMetric.metric_id, RunMetric.headline),
        *(StoredMetric.key, StoredMetric.unit, StoredMetric.better),
        *(RunMetric.low, RunMetric.high, RunMetric.cells),
    )
    .join_from(RunMetric, StoredMetric)
    .where(
        among_given(RunMetric.run_id, "ids"),
        RunMetric.headline.is_not(None) | among_given(RunMetric.metric_id, "columns"),
    )
    .order_by(RunMetric.headline, StoredMetric.key)
)


def page(db: Session, query: HistoryQuery) -> Json:
    """In the shape of the API's `HistoryPage`."""
    ordering = ordering_for(db, query)
    columns = columns_of(db, query)
    if ordering.is_column:
        columns.setdefault(query.sort, ordering.metrics)
    ids, cursor = find_page(db, query, ordering)
    return {
        "runs": rows(db, ids, {stored.id for some in columns.values() for stored in some}),
        "columns": [
            {"name": name, "metrics": list(dict.fromkeys(stored.key for stored in some))}
            for name, some in columns.items()
        ],
        "next_cursor": cursor,
    }


def columns_of(db: Session, view: HistoryView) -> dict[str, Sequence[StoredMetric]]:
    """The metrics that each column stands for; none for a parameter or a label."""
    return {
        text: [] if named_property("column", text) else named_metrics(db, "column", text)
        for text in view.column
    }


def rows(db: Session, ids: Sequence[int], metric_ids: Collection[int] = ()) -> list[Json]:
    """As the API's `HistoryRow`, in the order of `ids`. A run that has been purged meanwhile is left out."""
    runs: dict[int, Json] = {}
    for row in db.connection().execute(_RUNS, {"ids": ids}).all():
        run = runs[row[0]] = dict(zip(_FIELDS, row, strict=True), headline=[], columns=[])
        run["hosts"] = list(dict.fromkeys(run["hosts"]))  # a host may have several roles
    ranges = db.connection().execute(_RANGES, {"ids": list(runs), "columns": list(metric_ids)}).all()
    for run_id, metric_id, headline, key, unit, better, low, high, cells in ranges:
        found = {"metric": key, "unit": unit, "better": better, "low": low, "high": high, "cells": cells}
        if headline is not None:
            runs[run_id]["headline"].append(found)
        if metric_id in metric_ids:
            runs[run_id]["columns"].append(found)
    return [runs[run_id] for run_id in ids if run_id in runs]
