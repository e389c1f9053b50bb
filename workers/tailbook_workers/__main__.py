"""`python -m tailbook_workers run|parse|schedule`, which is what `tailbook service` starts."""

import argparse
import logging
import signal
import sys
import warnings
from contextlib import suppress
from typing import Any

from celery.exceptions import SecurityWarning
from celery.signals import setup_logging, task_prerun, worker_ready
from sqlalchemy.exc import SQLAlchemyError

from tailbook.core import logs, memory, queue
from tailbook.core.database import transaction
from tailbook.upkeep import presence
from tailbook_workers import heartbeat


def main() -> None:
    memory.expect_imports()
    parser = argparse.ArgumentParser(prog="python -m tailbook_workers")
    kinds = parser.add_subparsers(dest="kind", required=True)
    run = kinds.add_parser("run", help="drive runs and check hosts, over SSH")
    run.add_argument("--queues", default=queue.DEFAULT_RUN_QUEUE, help="hosts' queues, separated by commas")
    run.add_argument("--concurrency", type=int, default=64, help="runs at once")
    parse = kinds.add_parser("parse", help="turn artifacts into measurements")
    parse.add_argument("--concurrency", type=int, default=2, help="trials at once")
    kinds.add_parser("schedule", help="wake the work that is due or abandoned")
    options = parser.parse_args()

    logs.configure("scheduler" if options.kind == "schedule" else f"{options.kind}-worker")
    try:
        _start(options)
    finally:
        # Without the database, this process counts as gone once it has been silent for long enough.
        with suppress(SQLAlchemyError), transaction() as db:
            presence.withdraw(db)


def _start(options: argparse.Namespace) -> None:
    # Each kind imports only what it needs, since SSH and the numeric libraries are both slow to load.
    if options.kind == "schedule":
        from tailbook_workers import scheduler

        signal.signal(signal.SIGTERM, lambda *_: sys.exit())
        logging.getLogger(scheduler.__name__).info("The scheduler is ready.")
        memory.settle()
        scheduler.run_forever()
    elif options.kind == "run":
        names = list(dict.fromkeys(name.strip() for name in options.queues.split(",")))
        with heartbeat.beating("run-worker", names, options.concurrency):
            _work(["run_tasks", "notification_tasks"], list(map(queue.run_queue, names)), options.concurrency)
    else:
        # Without prefetch, a busy pool asks for its next task only once a second, and a parse is far shorter.
        queue.celery_app().conf.update(worker_disable_prefetch=False, worker_prefetch_multiplier=0)
        with heartbeat.beating("parse-worker", [queue.PARSE_QUEUE], options.concurrency):
            _work(["parse_tasks", "trend_tasks", "upkeep_tasks"], [queue.PARSE_QUEUE], options.concurrency)


def _work(task_modules: list[str], queues: list[str], concurrency: int) -> None:
    # Celery warns root about messages that can hold code, but these hold only JSON.
    warnings.filterwarnings("ignore", category=SecurityWarning)
    app = queue.celery_app()
    app.conf.update(imports=[f"tailbook_workers.{name}" for name in task_modules])
    # Celery leaves logging alone if this signal has a receiver.
    setup_logging.connect(lambda **_: None, weak=False)
    task_prerun.connect(_name_task_in_logs)
    worker_ready.connect(lambda **_: memory.settle(), weak=False)
    # Threads, since a run mostly waits for its hosts, and NumPy and Polars release the interpreter's lock.
    options = ["--pool=threads", f"--concurrency={concurrency}", f"--queues={','.join(queues)}"]
    app.worker_main(
        ["--quiet", "worker", *options, "--without-gossip", "--without-mingle", "--without-heartbeat"]
    )


def _name_task_in_logs(task: Any, args: list[object], **_: object) -> None:
    logs.context.set({"task": task.name.removeprefix("tailbook."), "id": next(iter(args), None)})


if __name__ == "__main__":
    main()
