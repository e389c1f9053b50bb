"""The places that notifications go to. Only admins' routes call this."""

from collections.abc import Sequence

from sqlalchemy import select, update
from sqlalchemy.orm import Session

from tailbook.automation.destinations import DESTINATION, Destination
from tailbook.automation.models import Channel, Delivery, Topic
from tailbook.core import encryption
from tailbook.core.errors import BadInput, Conflict, NotFound
from tailbook.core.locks import take_turn
from tailbook.experiments.models import Experiment
from tailbook.spec.problems import choose_from

CHANNELS = 100


def listed(db: Session) -> Sequence[Channel]:
    return db.scalars(select(Channel).order_by(Channel.name)).all()


def get(db: Session, name: str) -> Channel:
    """Locked before any of its deliveries, which is the order that workers take too."""
    if channel := db.scalar(select(Channel).filter_by(name=name).with_for_update(key_share=True)):
        return channel
    raise NotFound(f"There is no notification channel {name}.")


def create(
    db: Session, name: str, destination: Destination, topics: Sequence[Topic], experiments: Sequence[str]
) -> Channel:
    take_turn(db, "channels")
    names = db.scalars(select(Channel.name)).all()
    if name in names:
        raise BadInput("name", f"there is a channel {name} already")
    if len(names) >= CHANNELS:
        raise Conflict(f"There can be {CHANNELS} notification channels. Remove one first.")
    channel = Channel(name=name, experiments=[])
    set_destination(channel, destination)
    subscribe(db, channel, topics, experiments)
    db.add(channel)
    db.flush()
    return channel


def set_destination(channel: Channel, destination: Destination) -> None:
    """Whole, so that a stored key never goes to a new address."""
    channel.kind, channel.target = destination.kind, destination.target
    channel.busy_until = None  # a rest that the old receiver asked for is not the new one's
    channel.encrypted_destination = encryption.encrypt(destination.model_dump_json(), purpose=channel.purpose)


def destination_of(channel: Channel) -> Destination:
    text = encryption.decrypt(channel.encrypted_destination, purpose=channel.purpose)
    return DESTINATION.validate_json(text)


def subscribe(db: Session, channel: Channel, topics: Sequence[Topic], experiments: Sequence[str]) -> None:
    """A misspelt experiment is refused, since the channel would stay silent."""
    known = set(db.scalars(select(Experiment.name)))
    for name in sorted(set(experiments) - known - set(channel.experiments)):
        raise BadInput("experiments", f"there is no experiment {name}; {choose_from(name, known)}")
    channel.topics, channel.experiments = list(dict.fromkeys(topics)), list(dict.fromkeys(experiments))


def pause(db: Session, channel: Channel) -> None:
    channel.paused = True
    pending = update(Delivery).where(Delivery.channel_id == channel.id, Delivery.due_at.is_not(None))
    db.execute(pending.values(state="failed", due_at=None, error="The channel was paused."))
