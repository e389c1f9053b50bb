"""What the benchmarks of the running server share."""

import argparse
import os
import statistics
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from typing import Any

import httpx
import psutil
import psycopg
from sqlalchemy import select

from benchmarks._memory import peak_bytes
from tailbook.core.database import engine, transaction
from tailbook.core.queue import celery_app
from tailbook.core.settings import settings
from tailbook.runs.models import ACTIVE_STATES, Run
from tests.harness.installation import Installation


def arguments(description: str | None, *, repeats: int) -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(description=description, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--repeats", type=int, default=repeats)
    parser.add_argument("--alone", action="store_true", help="install and run no peer")
    return parser


@contextmanager
def server() -> Iterator[Installation]:
    """A real server, whose database this process reaches too."""
    with Installation() as installation:
        os.environ.update(installation.env)
        for cached in (settings, engine, celery_app):
            cached.cache_clear()
        yield installation
        engine().dispose()
        names = ("api", "run-worker", "parse-worker", "scheduler")
        pids = filter(None, map(installation.pid, names))
        report_peak("the API, both workers and the scheduler", peak_bytes(map(psutil.Process, pids)))


def connect(database: str = "tailbook") -> psycopg.Connection[Any]:
    return psycopg.connect(settings().database_url, dbname=database, autocommit=True)


def get(client: httpx.Client, path: str, **params: Any) -> httpx.Response:
    return client.get(path, params=params).raise_for_status()


def import_file(api: httpx.Client, name: str, content: bytes | Iterator[bytes]) -> Any:
    """The run, once it is parsed."""
    reply = api.post(
        "/imports/file", content=content, params={"experiment": "benchmark", "name": name, "wait": 170}
    )
    check(reply.raise_for_status().json()["state"] == "succeeded", f"{name} was not imported")
    return reply.json()


def cpu_seconds(tailbook: Installation) -> float:
    """Of all of the server's processes so far. A busy machine changes it less than it does the clock."""
    total = 0.0
    for process in psutil.Process(tailbook.process.pid).children(recursive=True):
        with suppress(psutil.NoSuchProcess):
            total += sum(process.cpu_times()[:4])  # with the children that have ended
    return total


def seconds(work: Callable[[], object]) -> float:
    start = time.perf_counter()
    work()
    return time.perf_counter() - start


def medians(repeats: int, *works: Callable[[], object]) -> list[float]:
    """The works take turns, so that a busy machine slows them alike."""
    rounds = [[seconds(work) for work in works] for _ in range(repeats)]
    return [statistics.median(times) for times in zip(*rounds, strict=True)]


def wait_until_parsed() -> None:
    while True:
        with transaction() as db:
            if not db.scalar(select(Run.id).where(Run.state.in_(ACTIVE_STATES)).limit(1)):
                return
        time.sleep(0.01)


def check(holds: bool, what: str) -> None:
    if not holds:
        sys.exit(f"Wrong answer: {what}")


def report(what: str, value: str) -> None:
    print(f"{what:76}{value:>16}", flush=True)


def report_time(what: str, duration: float) -> None:
    report(what, f"{duration * 1000:,.1f} ms")


def report_peak(of: str, size: int) -> None:
    report(f"peak memory of {of}", f"{size / 1e6:,.0f} MB")


def report_ratio(what: str, ratio: float, *, least: float | None = None, most: float | None = None) -> None:
    met = (least is None or ratio >= least) and (most is None or ratio <= most)
    goal = f"at least {least:g}×" if least else f"at most {most:g}×"
    report(f"{what} (goal: {goal})", f"{ratio:,.1f}× {'met' if met else 'MISSED'}")
