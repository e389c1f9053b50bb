"""Messages wait in PostgreSQL, and each channel's are sent one at a time. One may arrive twice."""

import random
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from datetime import timedelta

from sqlalchemy import ColumnElement, delete, exists, func, or_, select, update
from sqlalchemy.orm import Session

from tailbook.automation import channels, messages
from tailbook.automation.messages import Message
from tailbook.automation.models import Channel, Delivery
from tailbook.core import queue
from tailbook.core.errors import Conflict, NotFound
from tailbook.results.models import RunMetric, StoredMetric
from tailbook.results.trends import changes
from tailbook.runs.models import UNANNOUNCED, Execution, Run

RETRY_SECONDS = (5, 60, 5 * 60, 30 * 60, 2 * 3600, 5 * 3600, 10 * 3600, 14 * 3600)
KEPT = timedelta(days=30)
# Longer than an attempt takes. After it, the worker is taken to have died.
_CLAIM = timedelta(minutes=3)
_LONGEST_REST_SECONDS = 3600
_RUNS_A_TICK = 400


@dataclass(frozen=True)
class Result:
    error: str | None = None
    is_final: bool = False  # another attempt would fare no better
    is_gone: bool = False  # the receiver wants no more messages at all
    rest_seconds: float = 0  # before the channel's next message


def post(db: Session, news: Iterable[Message]) -> None:
    # The lock keeps a channel from being removed before its deliveries are committed.
    listening = select(Channel).where(~Channel.paused).with_for_update(read=True, key_share=True)
    if news := list(news):
        for channel in db.scalars(listening).all():
            db.add_all(_delivery(channel, message) for message in news if message.is_for(channel))


def post_test(db: Session, channel: Channel) -> Delivery:
    db.add(delivery := _delivery(channel, messages.of_test(channel)))
    db.flush()
    return delivery


def recent(db: Session, channel: str | None, limit: int) -> Sequence[Delivery]:
    query = select(Delivery).order_by(Delivery.id.desc()).limit(limit)
    return db.scalars(query.where(Delivery.channel.has(name=channel)) if channel else query).all()


def get(db: Session, delivery_id: int) -> Delivery:
    if delivery := db.get(Delivery, delivery_id):
        return delivery
    raise NotFound(f"There is no delivery {delivery_id}.")


def retry(db: Session, delivery: Delivery) -> None:
    if delivery.state == "delivered":
        raise Conflict(f"Delivery {delivery.id} has arrived already.")
    delivery.state, delivery.due_at = "pending", func.now()
    db.flush()


def wake_due(db: Session) -> None:
    """Posts what has happened since the last call, and wakes a worker for each channel that has mail."""
    post(db, [*_ended_runs(db), *_regressions(db)])
    has_mail = exists().where(Delivery.channel_id == Channel.id, Delivery.due_at <= func.now())
    resend_before = func.now() - timedelta(seconds=queue.RESEND_SECONDS)
    unanswered = or_(Channel.woken_at.is_(None), Channel.woken_at <= resend_before)
    idle = select(Channel.id).where(has_mail, _is_free(), unanswered)
    due = Channel.id.in_(idle.with_for_update(key_share=True, skip_locked=True))
    for channel_id in db.scalars(
        update(Channel).where(due).values(woken_at=func.now()).returning(Channel.id)
    ):
        queue.send_after_commit(db, queue.DELIVER, channel_id, queue.run_queue(queue.DEFAULT_RUN_QUEUE))


def claim(db: Session, channel_id: int) -> Delivery | None:
    """The channel's next message. Nobody else sends to the channel until `record`."""
    free = select(Channel).where(Channel.id == channel_id, _is_free())
    if not (channel := db.scalar(free.with_for_update(key_share=True))):
        return None
    channel.woken_at = None
    due = select(Delivery).where(Delivery.channel_id == channel_id, Delivery.due_at <= func.now())
    if delivery := db.scalar(due.order_by(Delivery.due_at, Delivery.id).limit(1)):
        channel.busy_until, delivery.attempted_at = func.now() + _CLAIM, func.now()
        delivery.channel = channel
        delivery.attempts += 1
    return delivery


def record(db: Session, claimed: Delivery, result: Result) -> None:
    channel = db.get(Channel, claimed.channel_id, with_for_update={"key_share": True})
    delivery = db.get(Delivery, claimed.id)
    if not channel or not delivery or delivery.attempts != claimed.attempts:
        return
    channel.busy_until = func.now() + timedelta(seconds=min(result.rest_seconds, _LONGEST_REST_SECONDS))
    was_given_up = delivery.state == "failed"
    if result.is_gone:
        channels.pause(db, channel)
    delivery.error, delivery.due_at = result.error, None
    is_last = delivery.attempts > len(RETRY_SECONDS) or delivery.message["type"] == "test"
    if not result.error:
        delivery.state = "delivered"
    elif was_given_up or is_last or result.is_final or result.is_gone:
        delivery.state = "failed"
    else:
        wait = RETRY_SECONDS[delivery.attempts - 1] * random.uniform(1, 1.1)
        delivery.due_at = func.now() + timedelta(seconds=wait)
    old = (Delivery.channel_id == channel.id) & (Delivery.created_at < func.now() - KEPT)
    db.execute(delete(Delivery).where(old, Delivery.due_at.is_(None), Delivery.id != delivery.id))


def _is_free() -> ColumnElement[bool]:
    return or_(Channel.busy_until.is_(None), Channel.busy_until <= func.now())


def _delivery(channel: Channel, message: Message) -> Delivery:
    return Delivery(channel=channel, message=message.model_dump(mode="json"), due_at=func.now())


def _ended_runs(db: Session) -> Iterator[Message]:
    """An import is no news: whoever sent it has waited for it."""
    fresh = select(Run.id).where(UNANNOUNCED).order_by(Run.id).limit(_RUNS_A_TICK)
    if not (run_ids := db.scalars(fresh.with_for_update(key_share=True, skip_locked=True)).all()):
        return
    db.execute(update(Run).where(Run.id.in_(run_ids)).values(announced=True))
    heard = select(Run).join(Execution).where(Run.id.in_(run_ids), exists().where(~Channel.paused))
    headline = select(StoredMetric, RunMetric).join(RunMetric).where(RunMetric.headline.is_not(None))
    for run in db.scalars(heard.order_by(Run.id)).all():
        numbers = db.execute(headline.where(RunMetric.run_id == run.id).order_by(RunMetric.headline))
        yield messages.of_run(run, [(metric, cells) for metric, cells in numbers])


def _regressions(db: Session) -> Iterator[Message]:
    by_run: dict[int, list[changes.Change]] = defaultdict(list)
    for change in changes.take_unannounced(db):
        by_run[change.candidate.run_id].append(change)
    return map(messages.of_regression, by_run.values())
