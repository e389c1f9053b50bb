"""Prometheus metrics: requests as the API processes counted them, and the rest from the database."""

import os
from collections import Counter
from collections.abc import Iterable, Iterator
from typing import Any, get_args

from prometheus_client import CollectorRegistry, Histogram, generate_latest
from prometheus_client.core import GaugeMetricFamily, Metric
from prometheus_client.multiprocess import MultiProcessCollector
from sqlalchemy import func, select
from sqlalchemy.orm import Session

from tailbook.runs.models import Run, RunState
from tailbook.upkeep import status
from tailbook.upkeep.models import Kind

REQUEST_SECONDS = Histogram(
    "tailbook_request_duration_seconds",
    "From a request's arrival to the end of its reply.",
    ["method", "route", "status"],
    buckets=(0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1, 2.5, 10, 60),
    registry=None,
)


class _Scrape:
    def __init__(self, db: Session) -> None:
        self._db = db

    def collect(self) -> Iterator[Metric]:
        if "PROMETHEUS_MULTIPROC_DIR" in os.environ:  # see `server`
            yield from MultiProcessCollector(None).collect()  # type: ignore[no-untyped-call]
        else:
            yield from REQUEST_SECONDS.collect()
        yield from _of_status(status.look(self._db))
        by_state = select(Run.state, func.count()).where(Run.trashed_at.is_(None)).group_by(Run.state)
        runs = dict(self._db.execute(by_state).all())
        counts = [(state, runs.get(state, 0)) for state in get_args(RunState)]
        yield _gauge("runs", "Runs outside the trash.", ["state"], counts)
        size = self._db.scalars(select(func.pg_database_size(func.current_database()))).one()
        yield _gauge("database_bytes", "The database's size on disk.", [], [(size,)])


def exposition(db: Session) -> bytes:
    registry = CollectorRegistry()
    registry.register(_Scrape(db))
    return generate_latest(registry)


def _of_status(now: status.Status) -> Iterator[Metric]:
    yield _gauge("build_info", "The API's version.", ["version"], [(now.version, 1)])
    kinds = Counter(process.kind for process in now.processes)
    alive = [(kind, kinds[kind]) for kind in get_args(Kind)]
    yield _gauge("processes", "Workers and schedulers that are alive.", ["kind"], alive)
    severities = Counter(fault.severity for fault in now.faults)
    faults = [(severity, severities[severity]) for severity in ("error", "warning")]
    yield _gauge("faults", "What the status page reports.", ["severity"], faults)
    for name, field, description in (
        ("workers", "workers", "Workers that take from the queue."),
        ("working", "working", "Runs or parses under way."),
        ("waiting", "waiting", "Runs or parses that have not begun."),
        ("longest_wait_seconds", "longest_wait", "The age of the oldest waiting run."),
    ):
        rows = [(queue.kind, queue.name, getattr(queue, field) or 0) for queue in now.queues]
        yield _gauge(f"queue_{name}", description, ["kind", "queue"], rows)
    yield _gauge("redis_up", "Whether Redis answers.", [], [(now.redis_answers,)])
    yield _gauge("database_connections", "PostgreSQL's connections in use.", [], [(now.connections,)])
    yield _gauge("database_max_connections", "PostgreSQL's max_connections.", [], [(now.max_connections,)])


def _gauge(name: str, description: str, labels: list[str], rows: Iterable[tuple[Any, ...]]) -> Metric:
    """Each row has the labels' values, and then the number."""
    family = GaugeMetricFamily(f"tailbook_{name}", description, labels=labels)
    for *values, number in rows:
        family.add_metric(values, number)
    return family
