"""Rebuilds the queues from PostgreSQL, so that no lost message or dead worker strands any work.

Several may run at once: each due row is claimed by one of them.
"""

import logging
import time

from sqlalchemy.exc import OperationalError
from sqlalchemy.orm import Session

from tailbook.automation import outbox, schedules
from tailbook.core import queue
from tailbook.core.database import transaction
from tailbook.ingest.models import Import
from tailbook.results.trends import waking
from tailbook.runs import fetches, leases, lifecycle
from tailbook.upkeep import presence, retention

# Most of an idle server's CPU goes here, on a machine that may be measured. New work wakes its worker itself.
_TICK_SECONDS = 2

log = logging.getLogger(__name__)


def _wake_runs(db: Session) -> None:
    leases.wake_due(db)
    fetches.wake_due(db)
    lifecycle.request_overdue_parsing(db)
    lifecycle.request_overdue_parsing(db, Import, queue.PARSE_IMPORT)


# A transaction each, so that one that fails holds up no other.
_CHORES = (
    _wake_runs,
    schedules.fire_due,
    waking.wake_due,
    outbox.wake_due,
    retention.wake_due,
    presence.note_scheduler,
)


def run_forever() -> None:
    while True:
        for chore in _CHORES:
            try:
                with transaction() as db:
                    chore(db)
            except OperationalError as error:
                log.warning("The database is not answering: %s", error.orig)
                break
            except Exception:
                log.exception("%s.%s failed", chore.__module__, chore.__name__)
        time.sleep(_TICK_SECONDS)
