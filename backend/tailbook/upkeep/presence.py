"""Which workers and schedulers are alive. Each keeps a row fresh, not a key: Redis may be flushed."""

import os
import socket
import time
import uuid
from collections.abc import Sequence
from datetime import timedelta
from importlib.metadata import version

from sqlalchemy import delete, func, select
from sqlalchemy.dialects.postgresql import insert
from sqlalchemy.orm import Session

from tailbook.upkeep.models import Kind, Process

BEAT_SECONDS = 5
SILENCE_SECONDS = 20  # after which a process counts as gone

_OWN_ID = uuid.uuid4().hex
_VERSION = version("tailbook")
_next_scheduler_beat = 0.0


# By the database's clock, since those of the machines may differ.
_IS_ALIVE = Process.seen_at > func.now() - timedelta(seconds=SILENCE_SECONDS)


def alive(db: Session) -> Sequence[Process]:
    order = (Process.kind, Process.machine, Process.pid)
    return db.scalars(select(Process).where(_IS_ALIVE).order_by(*order)).all()


def note(db: Session, kind: Kind, queues: Sequence[str] = (), slots: int = 0, busy: int = 0) -> None:
    """Says that this process is alive."""
    now = {"busy": busy, "seen_at": func.now()}
    own = {"id": _OWN_ID, "kind": kind, "machine": socket.gethostname(), "pid": os.getpid()}
    row = insert(Process).values(**own, **now, version=_VERSION, queues=list(queues), slots=slots)
    db.execute(row.on_conflict_do_update(index_elements=[Process.id], set_=now))


def note_scheduler(db: Session) -> None:
    global _next_scheduler_beat
    if time.monotonic() >= _next_scheduler_beat:
        note(db, "scheduler")
        _next_scheduler_beat = time.monotonic() + BEAT_SECONDS


def withdraw(db: Session) -> None:
    """Says that this process is stopping, and clears away those that were killed."""
    db.execute(delete(Process).where((Process.id == _OWN_ID) | ~_IS_ALIVE))
