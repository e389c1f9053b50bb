"""API tokens and browser cookies. Both are 256 random bits, so a plain SHA-256 is enough to store them."""

import hashlib
import hmac
import secrets
from collections.abc import Sequence
from datetime import datetime, timedelta
from typing import Literal

from sqlalchemy import delete, select
from sqlalchemy.orm import Session

from tailbook.auth import audit
from tailbook.auth.models import Scope, Token, User
from tailbook.core.database import now
from tailbook.core.errors import NotFound
from tailbook.core.settings import settings

BROWSER_LIFETIME = timedelta(days=30)

Kind = Literal["api", "browser"]


def digest(secret: str) -> bytes:
    return hashlib.sha256(secret.encode()).digest()


def csrf_token(cookie: str) -> str:
    return hmac.new(cookie.encode(), b"csrf", "sha256").hexdigest()


def link(page: str, secret: str) -> str:
    # After the #, which browsers keep out of requests and so out of logs.
    return f"{settings().public_url}/{page}#{secret}"


def create(
    db: Session,
    user: User,
    kind: Kind,
    name: str = "",
    scope: Scope = "full",
    expires_at: datetime | None = None,
) -> tuple[Token, str]:
    secret = f"tb_{secrets.token_urlsafe(32)}"
    if kind == "browser":
        expires_at = now() + BROWSER_LIFETIME
        db.execute(delete(Token).filter_by(user_id=user.id, kind=kind).where(Token.expires_at < now()))
    token = Token(
        user_id=user.id, kind=kind, name=name, scope=scope, digest=digest(secret), expires_at=expires_at
    )
    db.add(token)
    db.flush()
    return token, secret


def visible_to(db: Session, user: User) -> Sequence[Token]:
    """One's own API tokens; an admin sees everyone's, to revoke one that leaked."""
    query = select(Token).where(Token.kind == "api").order_by(Token.id.desc())
    return db.scalars(query if user.role == "admin" else query.where(Token.user_id == user.id)).all()


def revoke(db: Session, user: User, token_id: int) -> None:
    token = next((token for token in visible_to(db, user) if token.id == token_id), None)
    if not token:
        raise NotFound(f"You have no token {token_id}.")
    db.delete(token)
    audit.add_details(name=token.name, email=token.user.email)


def revoke_all(db: Session, user: User) -> None:
    db.execute(delete(Token).where(Token.user_id == user.id))


def sign_out(db: Session, cookie: str) -> None:
    db.execute(delete(Token).where(Token.digest == digest(cookie), Token.kind == "browser"))


def sign_out_everywhere(db: Session, user: User) -> None:
    db.execute(delete(Token).where(Token.user_id == user.id, Token.kind == "browser"))
