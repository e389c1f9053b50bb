"""How the installation is doing just now, for the status page, the metrics and `tailbook doctor`."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from importlib.metadata import version
from typing import Literal

from kombu.exceptions import OperationalError
from sqlalchemy import Integer, cast, column, func, select, table
from sqlalchemy.orm import Session

from tailbook.core import queue
from tailbook.hosts.models import Host
from tailbook.ingest.models import Import
from tailbook.runs.models import Execution, Node, Run, Trial
from tailbook.upkeep import presence
from tailbook.upkeep.models import Process

REDIS_MEND = "Start Redis, or correct TAILBOOK_REDIS_URL. Nothing is lost: the work goes on once it is back."

_CROWDED = 0.85  # of PostgreSQL's connections


@dataclass(frozen=True)
class Fault:
    """An `error` stops work; a `warning` may. `mend` says what to do."""

    code: str
    severity: Literal["error", "warning"]
    message: str
    mend: str


@dataclass(frozen=True)
class Queue:
    name: str
    kind: Literal["run", "parse"]
    workers: int
    hosts: int
    working: int  # runs under way, or parses
    waiting: int  # runs that wait for hosts or a worker; trials and imports that wait to be parsed
    longest_wait: float | None  # seconds; known only for runs


@dataclass(frozen=True)
class Status:
    version: str
    processes: Sequence[Process]
    queues: list[Queue]
    postgres_version: str
    connections: int
    max_connections: int
    redis_answers: bool
    quarantined_hosts: Sequence[str]

    @property
    def faults(self) -> list[Fault]:
        return sorted(_faults(self), key=lambda fault: fault.severity)


def look(db: Session) -> Status:
    processes = presence.alive(db)
    # Not by backend_type, which PostgreSQL hides for the connections of other users.
    activity = table("pg_stat_activity", column("datid"))
    postgres_version, connections, max_connections = db.execute(
        select(
            func.split_part(func.current_setting("server_version"), " ", 1),
            select(func.count(activity.c.datid)).scalar_subquery(),
            cast(func.current_setting("max_connections"), Integer),
        )
    ).one()
    quarantined = (
        select(Host.name)
        .join_from(Execution, Node, Node.run_id == Execution.run_id)
        .join(Node.host)
        .where(Execution.due_at.is_not(None), Execution.stage == "quarantine", Node.held)
    )
    return Status(
        version=version("tailbook"),
        processes=processes,
        queues=[*_run_queues(db, processes), _parse_queue(db, processes)],
        postgres_version=postgres_version,
        connections=connections,
        max_connections=max_connections,
        redis_answers=redis_answers(),
        quarantined_hosts=db.scalars(quarantined.distinct().order_by(Host.name)).all(),
    )


def redis_answers() -> bool:
    try:
        with queue.celery_app().connection_for_write() as connection:
            connection.ensure_connection(max_retries=0)
    except OperationalError:
        return False
    return True


def _run_queues(db: Session, processes: Sequence[Process]) -> Iterator[Queue]:
    of_hosts = select(Host.queue, func.count()).where(~Host.archived).group_by(Host.queue)
    hosts = dict(db.execute(of_hosts).all())
    waits = Execution.stage == "waiting"
    of_runs = (
        select(
            Execution.queue,
            func.count().filter(~waits),
            func.count().filter(waits),
            func.extract("epoch", func.now() - func.min(Run.created_at).filter(waits)),
        )
        .join(Execution.run)
        .where(Execution.due_at.is_not(None), Execution.stage != "done")
        .group_by(Execution.queue)
    )
    runs = {name: (working, waiting, wait) for name, working, waiting, wait in db.execute(of_runs)}
    served = [name for process in processes if process.kind == "run-worker" for name in process.queues]
    for name in sorted({queue.DEFAULT_RUN_QUEUE, *hosts, *runs, *served}):
        working, waiting, wait = runs.get(name, (0, 0, None))
        seconds = None if wait is None else max(0, float(wait))
        yield Queue(name, "run", served.count(name), hosts.get(name, 0), working, waiting, seconds)


def _parse_queue(db: Session, processes: Sequence[Process]) -> Queue:
    workers = [process for process in processes if process.kind == "parse-worker"]
    unparsed = sum(
        db.scalars(select(func.count()).where(model.parse_due_at.is_not(None))).one()
        for model in (Trial, Import)
    )
    working = min(unparsed, sum(worker.busy for worker in workers))
    return Queue(queue.PARSE_QUEUE, "parse", len(workers), 0, working, unparsed - working, None)


def _faults(status: Status) -> Iterator[Fault]:
    if not status.redis_answers:
        yield Fault("no-redis", "error", "Redis is not answering, so no worker is woken.", REDIS_MEND)
    if not any(process.kind == "scheduler" for process in status.processes):
        yield Fault(
            "no-scheduler",
            "error",
            "No scheduler is running, so schedules do not fire and interrupted runs are not resumed.",
            "Read its log, or start one with `tailbook service scheduler`.",
        )
    for unserved in (one for one in status.queues if not one.workers):
        if unserved.kind == "parse":
            message = "No parse worker is running, so runs and imports get no results."
            command = "parse-worker"
        else:
            also = "notifications and " if unserved.name == queue.DEFAULT_RUN_QUEUE else ""
            message = f"The queue {unserved.name} has no worker, so {also}runs on its hosts wait."
            command = f"run-worker --queues {unserved.name}"
        mend = f"Read the worker's log, or start one with `tailbook service {command}`."
        yield Fault("no-worker", "error", message, mend)
    for machine, other in dict.fromkeys((process.machine, process.version) for process in status.processes):
        if other != status.version:
            yield Fault(
                "other-version",
                "warning",
                f"Tailbook {other} runs on {machine}, and {status.version} here.",
                "Install the same version on every machine, and restart its processes.",
            )
    if status.connections > _CROWDED * status.max_connections:
        yield Fault(
            "few-connections",
            "warning",
            f"{status.connections} of PostgreSQL's {status.max_connections} connections are in use.",
            "Raise max_connections, or run fewer processes. Each may take 20.",
        )
    if status.quarantined_hosts:
        yield Fault(
            "quarantine",
            "warning",
            f"A teardown could not finish, so no run starts on {', '.join(status.quarantined_hosts)}.",
            "Bring the host back, or lift the quarantine on the Queue page.",
        )
