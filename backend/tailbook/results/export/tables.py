"""An export as data frames of one schema. Each has a short transaction, so a slow reader holds none."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import orjson
import polars as pl
from sqlalchemy import ColumnElement, SQLColumnExpression, Text, cast, func, select, true, tuple_
from sqlalchemy.orm import Session

from tailbook.auth.models import User
from tailbook.core.database import transaction
from tailbook.core.errors import TooLarge
from tailbook.core.queries import among, among_given
from tailbook.experiments.models import Experiment
from tailbook.formats.series import after_warmup, window_widths
from tailbook.hosts.models import Host
from tailbook.measure.kinds import Histogram, Series
from tailbook.results import metrics, storage
from tailbook.results.export import frames, properties
from tailbook.results.export.frames import Schema
from tailbook.results.export.properties import Properties
from tailbook.results.export.scope import Scope, TableName, batches
from tailbook.results.models import (
    RUN_DATE,
    RUN_IS_BASELINE,
    RUN_IS_STARRED,
    RunMetric,
    StoredMetric,
    StoredScalar,
)
from tailbook.results.models import PackedMeasurement as Packed
from tailbook.runs.models import Node, Run, Trial

MAX_COLUMNS = 2000

_RUNS_AT_ONCE = 2000
_RUNS_WITH_TRIALS_AT_ONCE = 500
_TRIALS_AT_ONCE = 500
_PACKED_AT_ONCE = 32
_ROWS_AT_ONCE = 50_000

_TEXT, _INTEGER, _NUMBER, _FLAG, _TIME = (
    pl.String(),
    pl.Int64(),
    pl.Float64(),
    pl.Boolean(),
    pl.Datetime("us", "UTC"),
)
_RUN: Schema = {"run_id": _INTEGER, "experiment": _TEXT, "title": _TEXT, "date": _TIME}
_WHOLE_RUN: Schema = _RUN | {
    **dict.fromkeys(("state", "user", "hosts"), _TEXT),
    **dict.fromkeys(("created_at", "started_at", "finished_at"), _TIME),
    **{"starred": _FLAG, "baseline": _FLAG, "matrix": _TEXT},
}
_TRIAL: Schema = {**dict.fromkeys(("trial_id", "position", "round", "cell"), _INTEGER), "state": _TEXT}
_METRIC: Schema = dict.fromkeys(("metric", "source", "name", "stat", "unit", "better"), _TEXT)
_MEASURED: dict[TableName, Schema] = {
    "trials": {},
    "scalars": _METRIC | {"value": _NUMBER},
    "series": _METRIC | {"time": _NUMBER, "value": _NUMBER, "warmup": _FLAG},
    "histograms": _METRIC | {"low": _NUMBER, "high": _NUMBER, "count": _INTEGER},
}
_SCALAR: Schema = {"trial_id": _INTEGER, "position": _INTEGER, "metric_id": _INTEGER, "value": _NUMBER}
_RANGE: Schema = {"run_id": _INTEGER, "metric_id": _INTEGER, "low": _NUMBER, "high": _NUMBER}

_HOSTS = (
    select(Node.run_id, func.string_agg(Host.name.distinct(), ",").label("names"))
    .join(Host)
    .where(among_given(Node.run_id, "runs"))
    .group_by(Node.run_id)
    .subquery()
)
_OF_RUN: dict[str, SQLColumnExpression[Any]] = {
    "run_id": Run.id,
    "experiment": Experiment.name,
    "date": RUN_DATE,
    "user": User.name,
    "hosts": func.coalesce(_HOSTS.c.names, ""),
    "starred": RUN_IS_STARRED,
    "baseline": RUN_IS_BASELINE,
    "matrix": func.nullif(cast(Run.matrix, Text), "{}"),
    "param": Run.params,
    "label": Run.labels,
    **{name: getattr(Run, name) for name in ("title", "state", "created_at", "started_at", "finished_at")},
}


@dataclass(frozen=True)
class Table:
    schema: Schema
    frames: Iterator[pl.DataFrame]


def open_table(db: Session, name: TableName, scope: Scope) -> Table:
    """Finds the columns now. The rows are read as they are asked for."""
    labels = properties.labels(db, among(Run.id, scope.run_ids))
    if name == "runs":
        params = properties.params(db, Run.params, among(Run.id, scope.run_ids))
        numbers = _number_columns(db, scope)
        schema = _WHOLE_RUN | params.schema | labels.schema
        schema |= {name: _NUMBER for ends in numbers for name in ends}
        found = _runs(scope, params, labels, numbers)
    else:
        params = properties.params(db, Trial.params, among(Trial.run_id, scope.run_ids))
        schema = _RUN | _TRIAL | params.schema | labels.schema | _MEASURED[name]
        found = _measured(name, scope, _trials(scope, params, labels))
    if len(schema) > MAX_COLUMNS:
        raise TooLarge(
            f"This would have {len(schema):,} columns, and {MAX_COLUMNS:,} is the limit. Filter the runs."
        )
    return Table(schema, (part for frame in found for part in frame[list(schema)].iter_slices(_ROWS_AT_ONCE)))


def _number_name(key: str, unit: str | None, end: str) -> str:
    return f"{key} {end}" + (f" ({unit})" if unit else "")


def _is_shown(scope: Scope, run_ids: Iterable[int]) -> ColumnElement[bool]:
    is_column = RunMetric.headline.is_not(None) | among(RunMetric.metric_id, scope.columns)
    return among(RunMetric.run_id, run_ids) & is_column


def _number_columns(db: Session, scope: Scope) -> dict[tuple[str, str], list[int]]:
    """The names of a low and a high, with their metrics: several, if the better direction has changed."""
    ids = db.scalars(select(RunMetric.metric_id).where(_is_shown(scope, scope.run_ids)).distinct())
    columns: dict[tuple[str, str], list[int]] = {}
    for m in sorted(metrics.by_id(db, ids.all()).values(), key=lambda stored: (stored.key, stored.id)):
        names = _number_name(m.key, m.unit, "low"), _number_name(m.key, m.unit, "high")
        columns.setdefault(names, []).append(m.id)
    return columns


def _described(db: Session, run_ids: Sequence[int], schema: Schema) -> pl.DataFrame:
    """In the order of `run_ids`. A run that has been purged meanwhile is left out."""
    columns: list[ColumnElement[Any]] = [_OF_RUN[name].label(name) for name in schema]
    # Outer joins keep the runs first. PostgreSQL seldom recounts so small a table as that of users, and
    # would read all the runs once for each of them.
    query = select(*columns).select_from(Run).outerjoin(Run.experiment).outerjoin(Run.user)
    query = query.outerjoin(_HOSTS, _HOSTS.c.run_id == Run.id).where(among_given(Run.id, "runs"))
    runs = frames.of_query(db, query.params(runs=run_ids), schema)
    return pl.DataFrame({"run_id": run_ids}).join(runs, on="run_id", maintain_order="left")


def _runs(
    scope: Scope, params: Properties, labels: Properties, numbers: Mapping[tuple[str, str], list[int]]
) -> Iterator[pl.DataFrame]:
    ranges = select(*(getattr(RunMetric, name) for name in _RANGE))
    for run_ids in batches(scope.run_ids, _RUNS_AT_ONCE):
        with transaction() as db:
            runs = _described(db, run_ids, _WHOLE_RUN | params.nested | labels.nested)
            measured = frames.of_query(db, ranges.where(_is_shown(scope, run_ids)), _RANGE)
        ends = (
            runs[["run_id"]]
            .join(_extremes(measured, metric_ids), "run_id", "left", maintain_order="left")
            .select(pl.col("low").alias(low), pl.col("high").alias(high))
            for (low, high), metric_ids in numbers.items()
        )
        yield labels.spread(params.spread(runs)).hstack([column for some in ends for column in some])


def _extremes(measured: pl.DataFrame, metric_ids: list[int]) -> pl.DataFrame:
    of_metrics = measured.filter(pl.col("metric_id").is_in(metric_ids))
    return of_metrics.group_by("run_id").agg(pl.col("low").min(), pl.col("high").max())


def _trials(scope: Scope, params: Properties, labels: Properties) -> Iterator[pl.DataFrame]:
    for run_ids in batches(scope.run_ids, _RUNS_WITH_TRIALS_AT_ONCE):
        with transaction() as db:
            runs = labels.spread(_described(db, run_ids, _RUN | labels.nested))
            trials = scope.trials_of(db, run_ids)
        for some in batches(trials, _TRIALS_AT_ONCE):
            rows = (orjson.dumps(t._asdict() | {"trial_id": t.id, "param": t.params}) for t in some)
            frame = frames.of_json(b"\n".join(rows), {"run_id": _INTEGER} | _TRIAL | params.nested)
            yield params.spread(frame).join(runs, on="run_id", maintain_order="left")


def _measured(name: TableName, scope: Scope, of_trials: Iterator[pl.DataFrame]) -> Iterator[pl.DataFrame]:
    if name == "trials":
        yield from of_trials
        return
    for trials in of_trials:
        ids = (trials if scope.all_trials else trials.filter(state="succeeded"))["trial_id"].to_list()
        for values in _scalars(scope, ids) if name == "scalars" else _packed(name, scope, ids):
            yield trials.join(values, on="trial_id", maintain_order="left_right")


def _wanted(table: type[StoredScalar | Packed], scope: Scope, trial_ids: list[int]) -> ColumnElement[bool]:
    return among(table.trial_id, trial_ids) & (among(table.metric_id, scope.only) if scope.only else true())


def _with_metrics(values: pl.DataFrame, stored: Mapping[int, StoredMetric]) -> pl.DataFrame:
    rows = [(m.id, m.key, m.source, m.name, m.stat, m.unit, m.better) for m in stored.values()]
    described = pl.DataFrame(rows, {"metric_id": _INTEGER, **_METRIC}, orient="row")
    return values.join(described, on="metric_id", maintain_order="left")


def _scalars(scope: Scope, trial_ids: list[int]) -> Iterator[pl.DataFrame]:
    query = select(*(getattr(StoredScalar, name) for name in _SCALAR))
    with transaction() as db:
        values = frames.of_query(db, query.where(_wanted(StoredScalar, scope, trial_ids)), _SCALAR)
        stored = metrics.by_id(db, values["metric_id"].unique().to_list())
    yield _with_metrics(values.sort("position").drop("position"), stored)


def _packed(name: TableName, scope: Scope, trial_ids: list[int]) -> Iterator[pl.DataFrame]:
    wanted = _wanted(Packed, scope, trial_ids) & (
        Packed.kind == ("series" if name == "series" else "histogram")
    )
    with transaction() as db:
        keys = list(map(tuple, db.execute(select(Packed.trial_id, Packed.position).where(wanted))))
    places = {trial_id: place for place, trial_id in enumerate(trial_ids)}
    for some in batches(sorted(keys, key=lambda key: (places[key[0]], key[1])), _PACKED_AT_ONCE):
        with transaction() as db:
            query = select(Packed).where(wanted, tuple_(Packed.trial_id, Packed.position).in_(some))
            rows = db.scalars(query.order_by(Packed.position)).all()
            stored = metrics.by_id(db, {row.metric_id for row in rows})
        if rows:
            yield _with_metrics(pl.concat(_points(row, stored[row.metric_id]) for row in rows), stored)


def _points(row: Packed, stored: StoredMetric) -> pl.DataFrame:
    m = storage.unpack(row.kind, row.data, stored, row.line, timed=False)
    if isinstance(m, Series):
        counted = after_warmup(m.times, window_widths(m.times, None), row.warmup)
        points = pl.DataFrame({"time": m.times, "value": m.values, "warmup": ~counted})
    else:
        assert isinstance(m, Histogram)
        lows, highs = (np.where(np.isfinite(edges), edges, np.nan) for edges in (m.lows, m.highs))
        points = pl.DataFrame({"low": lows, "high": highs, "count": m.counts})
    keys = {"trial_id": pl.lit(row.trial_id, _INTEGER), "metric_id": pl.lit(row.metric_id, _INTEGER)}
    return points.fill_nan(None).with_columns(**keys)
