"""Named secrets. A parameter of type `secret` holds a name.

A value goes to steps and nowhere else or, if it was saved with an address, to that address and nowhere else.
"""

import re
from collections.abc import Collection, Sequence

from sqlalchemy import select
from sqlalchemy.orm import Session

from tailbook.auth import addresses, audit
from tailbook.auth.models import Secret, User
from tailbook.core import encryption
from tailbook.core.database import now
from tailbook.core.errors import BadInput, Forbidden, NotFound, in_field
from tailbook.core.locks import take_turn


def usable_by(db: Session, user: User) -> Sequence[Secret]:
    secrets = db.scalars(select(Secret).order_by(Secret.name))
    return [secret for secret in secrets if may_use(user, secret)]


def named(db: Session, names: Collection[str]) -> Sequence[Secret]:
    return (
        db.scalars(select(Secret).where(Secret.name.in_(names)).order_by(Secret.name)).all() if names else []
    )


def may_use(user: User, secret: Secret) -> bool:
    return secret.shared or _may_change(user, secret)


def save(db: Session, user: User, name: str, value: str, shared: bool, address: str | None = None) -> Secret:
    """The value and the address are only ever saved together, so nobody can send another's key elsewhere."""
    take_turn(db, f"secret {name}")  # there is no row to lock while it is new
    secret = db.get(Secret, name, with_for_update={"of": Secret}) or Secret(name=name, owner_id=user.id)
    if not _may_change(user, secret):
        raise Forbidden(f"The secret {name} is someone else's. Choose another name.")
    secret.address = _allowed_address(user, address) if address else None
    if secret.address and not re.fullmatch(r"[ -~]{4,}", value := value.strip()):
        raise BadInput("value", "a key goes into an HTTP header, so it must be one line of ASCII")
    secret.encrypted_value = encryption.encrypt(value, purpose=_purpose(secret))
    # The value is the saver's: whoever took the name first must not be able to read what an admin puts there.
    secret.owner_id, secret.shared, secret.updated_at = user.id, shared, now()
    db.add(secret)
    db.flush()
    db.expire(secret, ["owner"])
    audit.add_details(goes_to=secret.address or "steps")
    return secret


def remove(db: Session, user: User, name: str) -> None:
    secret = db.get(Secret, name)
    if not secret or not _may_change(user, secret):
        raise NotFound(f"You have no secret {name}.")
    db.delete(secret)


def reveal(db: Session, user: User, name: str) -> str:
    """For a step."""
    secret = _usable(db, user, name)
    if secret.address:
        raise Forbidden(f"The secret {name} goes only to {secret.address}, and never to a step or a host.")
    return _value(secret)


def reveal_key(db: Session, user: User, name: str) -> tuple[str, str]:
    """The address, and the value that may be sent there."""
    secret = _usable(db, user, name)
    if not secret.address:
        raise Forbidden(
            f"The secret {name} has no address, so no worker sends it anywhere. "
            f"Save it with `tailbook secret set {name} --address ADDRESS`."
        )
    return secret.address, _value(secret)


def _allowed_address(user: User, text: str) -> str:
    with in_field("address"):
        address = addresses.normalized(text)
    # Workers reach networks that members may not, and show what a key's address answers.
    if user.role != "admin" and address not in addresses.DATADOG_ADDRESSES.values():
        raise Forbidden("Only admins may save a key for an address other than one of Datadog's sites.")
    return address


def _usable(db: Session, user: User, name: str) -> Secret:
    secret = db.get(Secret, name)
    if not secret or not may_use(user, secret):
        raise NotFound(f"The secret {name} was removed, or is no longer shared.")
    return secret


def _value(secret: Secret) -> str:
    return encryption.decrypt(secret.encrypted_value, purpose=_purpose(secret))


def _purpose(secret: Secret) -> str:
    """With the address, so that the value does not decrypt if that is changed in the database."""
    return f"secret {secret.name}" + (f" for {secret.address}" if secret.address else "")


def _may_change(user: User, secret: Secret) -> bool:
    return user.role == "admin" or secret.owner_id == user.id
