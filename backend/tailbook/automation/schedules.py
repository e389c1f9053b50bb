"""Schedules submit a stored request as their owner, with the rights that the owner has at that moment."""

import logging
from collections.abc import Sequence
from datetime import datetime

from pydantic import ValidationError
from sqlalchemy import func, select
from sqlalchemy.orm import Session, joinedload

from tailbook.auth.models import User
from tailbook.automation import messages, outbox, timetable
from tailbook.automation.models import Outcome, Schedule
from tailbook.core.errors import BadInput, Conflict, Forbidden, NotFound, Refusal
from tailbook.core.locks import take_turn
from tailbook.runs import submission
from tailbook.runs.models import ACTIVE_STATES, Run
from tailbook.runs.request import RunRequest
from tailbook.spec.problems import Invalid

LABEL = "schedule"
SCHEDULES = 500
_FIRINGS_A_TICK = 40

log = logging.getLogger(__name__)


def listed(db: Session) -> Sequence[Schedule]:
    query = select(Schedule).options(joinedload(Schedule.owner), joinedload(Schedule.last_run))
    return db.scalars(query.order_by(Schedule.name)).all()


def get(db: Session, name: str) -> Schedule:
    if schedule := db.scalar(select(Schedule).filter_by(name=name)):
        return schedule
    raise NotFound(f"There is no schedule {name}.")


def managed_by(db: Session, user: User, name: str) -> Schedule:
    """Locked, so that no scheduler fires it meanwhile."""
    schedule = db.scalar(select(Schedule).filter_by(name=name).with_for_update()) or get(db, name)
    if user.id != schedule.owner_id and user.role != "admin":
        raise Forbidden(f"Only {schedule.owner.name}, who owns the schedule {name}, or an admin may do that.")
    return schedule


def create(db: Session, user: User, name: str, cron: str, zone: str, request: RunRequest) -> Schedule:
    take_turn(db, "schedules")
    names = db.scalars(select(Schedule.name)).all()
    if name in names:
        raise BadInput("name", f"there is a schedule {name} already")
    if len(names) >= SCHEDULES:
        raise Conflict(f"There can be {SCHEDULES} schedules. Remove one first.")
    schedule = Schedule(name=name, owner_id=user.id)
    set_times(db, schedule, cron, zone, paused=False)
    set_request(db, user, schedule, request)
    db.add(schedule)
    db.flush()
    return schedule


def set_times(db: Session, schedule: Schedule, cron: str, zone: str, *, paused: bool) -> None:
    cron = " ".join(cron.split())
    if (cron, zone, paused) != (schedule.cron, schedule.zone, schedule.due_at is None):
        (due_at,) = timetable.upcoming(cron, zone, _clock(db))
        schedule.cron, schedule.zone, schedule.due_at = cron, zone, None if paused else due_at


def set_request(db: Session, user: User, schedule: Schedule, request: RunRequest) -> None:
    """Not even an admin may choose what runs under another's name, with that person's secrets."""
    if user.id != schedule.owner_id:
        raise Forbidden(f"Only {schedule.owner.name} may change what {schedule.name} runs. Make your own.")
    if request.spec is not None:
        raise BadInput("request.spec", "a schedule runs a saved experiment; push the spec, and give its name")
    submission.resolve(db, user, request)
    schedule.request = request.model_dump(mode="json", by_alias=True, exclude_defaults=True)
    try:
        _labelled_request(schedule)
    except ValidationError:
        raise BadInput("labels", f"leave room for one more, `{LABEL}`") from None
    if schedule.outcome == "refused":
        schedule.outcome = schedule.reason = None


def follow_renamed_host(db: Session, old: str, new: str) -> None:
    """Otherwise a schedule would stop, or move to the next host that is given the old name."""
    if old == new:
        return
    for schedule in db.scalars(select(Schedule).order_by(Schedule.id).with_for_update()):
        by_role = {
            role: [new if name == old else name for name in ([names] if isinstance(names, str) else names)]
            for role, names in schedule.request.get("hosts", {}).items()
        }
        schedule.request = schedule.request | {"hosts": by_role}


def run_now(db: Session, schedule: Schedule) -> Run:
    """An extra firing, which leaves the next time as it is."""
    if reason := _reason_to_skip(schedule):
        raise Conflict(reason)
    return _submit(db, schedule)


def fire_due(db: Session) -> None:
    """A run and the next due time are committed together under the row's lock, so each time fires once."""
    due = select(Schedule).where(Schedule.due_at <= func.now()).order_by(Schedule.due_at)
    for schedule in db.scalars(due.limit(_FIRINGS_A_TICK).with_for_update(skip_locked=True)).all():
        try:
            # From now and not from the due time, so that all the times missed in an outage make one run.
            (schedule.due_at,) = timetable.upcoming(schedule.cron, schedule.zone, _clock(db))
            _fire(db, schedule)
        except (Refusal, Invalid) as refusal:
            _refuse(db, schedule, str(refusal))
        except Exception:
            # One schedule's fault must not keep the others from firing.
            log.exception("The schedule %s could not submit its run", schedule.name)
            _refuse(db, schedule, "Submitting failed unexpectedly. The scheduler's log has the cause.")


def _fire(db: Session, schedule: Schedule) -> None:
    if reason := _reason_to_skip(schedule):
        _note(db, schedule, "skipped", reason)
        return
    with db.begin_nested():
        _submit(db, schedule)


def _reason_to_skip(schedule: Schedule) -> str | None:
    run = schedule.last_run
    return f"Its run {run.id} is still {run.state}." if run and run.state in ACTIVE_STATES else None


def _labelled_request(schedule: Schedule) -> RunRequest:
    labels = schedule.request.get("labels", {}) | {LABEL: schedule.name}
    return RunRequest.model_validate(schedule.request | {"labels": labels})


def _submit(db: Session, schedule: Schedule) -> Run:
    schedule.last_run = run = submission.submit(db, schedule.owner, _labelled_request(schedule))
    _note(db, schedule, "submitted", None)
    return run


def _refuse(db: Session, schedule: Schedule, reason: str) -> None:
    if schedule.due_at and schedule.due_at <= _clock(db):
        schedule.due_at = None  # it has no next time, as when its zone has left the zone database
    if (schedule.outcome, schedule.reason) != ("refused", reason):
        outbox.post(db, [messages.of_refusal(schedule, reason)])
    _note(db, schedule, "refused", reason)


def _note(db: Session, schedule: Schedule, outcome: Outcome, reason: str | None) -> None:
    schedule.fired_at, schedule.outcome, schedule.reason = _clock(db), outcome, reason


def _clock(db: Session) -> datetime:
    """The database's, by which a schedule is due. A scheduler whose own clock lagged would fire twice."""
    return db.execute(select(func.now())).scalar_one()
