"""One-time links that create an account."""

import secrets
from collections.abc import Sequence
from datetime import timedelta

from sqlalchemy import delete, select
from sqlalchemy.orm import Session

from tailbook.auth import audit, tokens, users
from tailbook.auth.models import Invitation, Role, User
from tailbook.core.database import now
from tailbook.core.errors import BadInput, NotFound
from tailbook.core.locks import take_turn

LIFETIME = timedelta(days=7)


def create(db: Session, email: str | None, role: Role, admin: User | None = None) -> tuple[Invitation, str]:
    """The invitation and its link. It replaces an earlier one for the same address."""
    email = email and email.lower()
    take_turn(db, "invitations")  # or two at once would both stay, and withdrawing one would leave the other
    if email and users.find(db, email):
        raise BadInput("email", "already has an account")
    db.execute(delete(Invitation).where(Invitation.email.is_not_distinct_from(email)))
    secret = secrets.token_urlsafe(32)
    invitation = Invitation(email=email, role=role, digest=tokens.digest(secret), expires_at=now() + LIFETIME)
    invitation.admin_id = admin.id if admin else None
    db.add(invitation)
    db.flush()
    return invitation, tokens.link("join", secret)


def pending(db: Session) -> Sequence[Invitation]:
    found = db.scalars(select(Invitation).where(Invitation.expires_at > now()).order_by(Invitation.id)).all()
    return [invitation for invitation in found if not _is_superseded(db, invitation)]


def _is_superseded(db: Session, invitation: Invitation) -> bool:
    """The first admin's link ends once there is an admin, however they joined."""
    return invitation.email is None and users.has_admin(db)


def for_email(db: Session, email: str) -> Invitation | None:
    query = select(Invitation).where(Invitation.email == email, Invitation.expires_at > now())
    return db.scalar(query.with_for_update())


def look_up(db: Session, secret: str) -> Invitation:
    invitation = db.scalar(
        select(Invitation)
        .where(Invitation.digest == tokens.digest(secret), Invitation.expires_at > now())
        .with_for_update()
    )
    if not invitation or _is_superseded(db, invitation):
        raise NotFound("This link was used already, or has expired. Ask an admin for a new one.")
    return invitation


def accept(db: Session, secret: str, email: str | None, name: str, password: str) -> User:
    invitation = look_up(db, secret)
    if not (email := invitation.email or email):
        raise BadInput("email", "is required")
    db.delete(invitation)
    return users.create(db, email, name, password, invitation.role)


def withdraw(db: Session, invitation_id: int) -> None:
    if not (invitation := db.get(Invitation, invitation_id)):
        raise NotFound(f"There is no invitation {invitation_id}.")
    db.delete(invitation)
    audit.add_details(email=invitation.email)
