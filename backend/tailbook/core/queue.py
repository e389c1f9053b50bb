"""Wakes workers through Redis. A message may be lost or doubled: PostgreSQL says what is due."""

import logging
from functools import cache

from celery import Celery
from kombu.exceptions import OperationalError
from sqlalchemy import event
from sqlalchemy.orm import Session

from tailbook.core.settings import settings

DRIVE_RUN = "tailbook.drive_run"
CHECK_HOST = "tailbook.check_host"
FETCH_METRICS = "tailbook.fetch_metrics"
PARSE_TRIAL = "tailbook.parse_trial"
PARSE_IMPORT = "tailbook.parse_import"
FIND_CHANGES = "tailbook.find_changes"
DELIVER = "tailbook.deliver"
APPLY_RETENTION = "tailbook.apply_retention"

DEFAULT_RUN_QUEUE = "default"
PARSE_QUEUE = "parse"

# The scheduler repeats a wake-up that nobody acted on, so an old one is of no use.
RESEND_SECONDS = 5

log = logging.getLogger(__name__)


def run_queue(name: str) -> str:
    return f"run.{name}"


def broker_url(redis_url: str) -> str:
    """Kombu has its own name for a Unix socket."""
    return redis_url.replace("unix://", "redis+socket://", 1)


@cache
def celery_app() -> Celery:
    app = Celery("tailbook", broker=broker_url(settings().redis_url))
    app.conf.update(
        task_ignore_result=True,
        task_publish_retry_policy={"max_retries": 1, "interval_start": 0},
        worker_disable_prefetch=True,
        worker_enable_remote_control=False,
        broker_connection_retry_on_startup=True,
        broker_connection_max_retries=None,
        broker_channel_error_retry=True,
        broker_transport_options={"socket_timeout": 10, "socket_connect_timeout": 2},
    )
    return app


def send(task: str, row_id: int, queue: str) -> None:
    try:
        celery_app().send_task(task, args=[row_id], queue=queue, expires=60)
    except OperationalError as error:
        log.warning("Could not wake a worker for %s %s: %s", task, row_id, error)


def send_after_commit(db: Session, task: str, row_id: int, queue: str) -> None:
    db.info.setdefault("messages", {})[task, row_id, queue] = None


@event.listens_for(Session, "after_commit")
def _send_pending(db: Session) -> None:
    if db.in_nested_transaction():
        return  # only a savepoint has ended, so a worker would not see the row yet
    for message in db.info.pop("messages", ()):
        send(*message)
