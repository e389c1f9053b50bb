"""One-time links with which a person sets a new password. The admin who makes one never learns it."""

import secrets
from datetime import timedelta

from sqlalchemy import delete, select
from sqlalchemy.orm import Session

from tailbook.auth import attempts, tokens, users
from tailbook.auth.models import PasswordReset, User
from tailbook.core.database import now
from tailbook.core.errors import Conflict, NotFound

LIFETIME = timedelta(days=1)


def create(db: Session, user: User, admin: User) -> tuple[PasswordReset, str]:
    """The reset and its link. It replaces an earlier one."""
    if user.archived:
        raise Conflict(f"{user.name} is archived. Restore them first.")
    secret = secrets.token_urlsafe(32)
    reset = db.merge(
        PasswordReset(
            user_id=user.id, admin_id=admin.id, digest=tokens.digest(secret), expires_at=now() + LIFETIME
        )
    )
    return reset, tokens.link("reset", secret)


def look_up(db: Session, secret: str) -> PasswordReset:
    query = select(PasswordReset).filter_by(digest=tokens.digest(secret)).with_for_update(of=PasswordReset)
    reset = db.scalar(query.where(PasswordReset.expires_at > now()))
    if not reset or reset.user.archived:
        raise NotFound("This link was used already, or has expired. Ask an admin for a new one.")
    return reset


def use(db: Session, secret: str, password: str) -> User:
    user = look_up(db, secret).user
    cancel(db, user)
    users.set_password(db, user, password)
    # This is also the way back in for someone whose account at the provider was made anew.
    user.oidc_identity = None
    attempts.forget(db, user.email)
    return user


def cancel(db: Session, user: User) -> None:
    db.execute(delete(PasswordReset).filter_by(user_id=user.id))
