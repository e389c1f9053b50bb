"""Keeps a worker's row in `presence` fresh, for as long as it is connected to Redis and its loop turns."""

import logging
import threading
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any

from celery import bootsteps
from celery.worker import state
from sqlalchemy.exc import SQLAlchemyError

from tailbook.core.database import transaction
from tailbook.core.queue import celery_app
from tailbook.upkeep import presence
from tailbook.upkeep.models import Kind

log = logging.getLogger(__name__)


@contextmanager
def beating(kind: Kind, queues: Sequence[str], slots: int) -> Iterator[None]:
    due, stopping = threading.Event(), threading.Event()

    # Celery stops and starts its consumer's steps whenever it loses and regains Redis.
    class Tick(bootsteps.StartStopStep):  # type: ignore[misc]
        requires = ("celery.worker.consumer.tasks:Tasks",)
        timer: Any = None

        def start(self, consumer: Any) -> None:
            self.timer = consumer.timer.call_repeatedly(presence.BEAT_SECONDS, due.set)
            due.set()

        def stop(self, _consumer: Any) -> None:
            if self.timer:
                self.timer.cancel()

    # In a thread, so that a slow database does not hold up Celery's loop.
    def beat() -> None:
        while due.wait() and not stopping.is_set():
            due.clear()
            try:
                with transaction() as db:
                    presence.note(db, kind, queues, slots, len(state.active_requests))
            except SQLAlchemyError as error:
                log.warning("Could not tell the database that this worker is alive: %s", error)

    celery_app().steps["consumer"].add(Tick)
    thread = threading.Thread(target=beat, name="heartbeat", daemon=True)
    thread.start()
    try:
        yield
    finally:
        stopping.set()
        due.set()
        thread.join(presence.BEAT_SECONDS)
