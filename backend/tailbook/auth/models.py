from datetime import datetime
from typing import Literal, get_args

from sqlalchemy import ForeignKey, Index, Text
from sqlalchemy.orm import Mapped, mapped_column, relationship

from tailbook.core.database import Base, CreatedAt, Id, Json

Role = Literal["viewer", "member", "admin"]
Scope = Literal["read", "import", "write", "full"]  # each includes those before it


class User(Base):
    __tablename__ = "users"

    id: Mapped[Id]
    email: Mapped[str] = mapped_column(unique=True)  # lower case
    name: Mapped[str]
    role: Mapped[Role] = mapped_column(Text)
    # The data folder's owner has neither of these, and only has tokens.
    password_hash: Mapped[str | None]
    oidc_identity: Mapped[str | None] = mapped_column(unique=True)  # the issuer, a space and the subject
    archived: Mapped[bool] = mapped_column(default=False)
    created_at: Mapped[CreatedAt]

    @property
    def has_password(self) -> bool:
        return self.password_hash is not None

    def is_at_least(self, role: Role) -> bool:
        ranks = get_args(Role)
        return ranks.index(self.role) >= ranks.index(role)


class Token(Base):
    """A bearer's proof of being a user: an API token, or the cookie of a signed-in browser."""

    __tablename__ = "tokens"

    id: Mapped[Id]
    user_id: Mapped[int] = mapped_column(ForeignKey("users.id"), index=True)
    kind: Mapped[Literal["api", "browser"]] = mapped_column(Text)
    name: Mapped[str]
    scope: Mapped[Scope] = mapped_column(Text, server_default="full")
    digest: Mapped[bytes] = mapped_column(unique=True)
    created_at: Mapped[CreatedAt]
    last_used_at: Mapped[datetime | None]
    expires_at: Mapped[datetime | None]

    user: Mapped[User] = relationship(lazy="joined", innerjoin=True)


class Invitation(Base):
    __tablename__ = "invitations"

    id: Mapped[Id]
    email: Mapped[str | None]  # None for the first admin, who chooses it
    role: Mapped[Role] = mapped_column(Text)
    digest: Mapped[bytes] = mapped_column(unique=True)
    created_at: Mapped[CreatedAt]
    expires_at: Mapped[datetime]
    admin_id: Mapped[int | None] = mapped_column(ForeignKey("users.id"))  # who made it


class PasswordReset(Base):
    __tablename__ = "password_resets"

    user_id: Mapped[int] = mapped_column(ForeignKey("users.id"), primary_key=True)
    digest: Mapped[bytes] = mapped_column(unique=True)
    expires_at: Mapped[datetime]
    admin_id: Mapped[int | None] = mapped_column(ForeignKey("users.id"))  # who made it

    user: Mapped[User] = relationship(lazy="joined", innerjoin=True, foreign_keys=user_id)


class SignInAttempt(Base):
    """A recent password that was wrong, or that is being checked."""

    __tablename__ = "sign_in_attempts"

    id: Mapped[Id]
    account: Mapped[bytes] = mapped_column(index=True)  # a keyed hash: people mistype passwords as addresses
    address: Mapped[str] = mapped_column(index=True)
    created_at: Mapped[CreatedAt]


class AuditEntry(Base):
    __tablename__ = "audit_entries"
    __table_args__ = (Index(None, "user_id", "id"), Index(None, "action", "id"))

    id: Mapped[Id]
    created_at: Mapped[CreatedAt]
    user_id: Mapped[int | None] = mapped_column(ForeignKey("users.id"))
    token: Mapped[str | None]  # an API token's name
    address: Mapped[str | None]  # None for what the server did on a user's behalf
    action: Mapped[str]  # a route's operation id
    path: Mapped[str]
    details: Mapped[Json]
    refused: Mapped[bool]

    user: Mapped[User | None] = relationship(lazy="joined")


class Secret(Base):
    __tablename__ = "secrets"

    name: Mapped[str] = mapped_column(primary_key=True)
    encrypted_value: Mapped[bytes]
    address: Mapped[str | None]  # the only place that it is sent to; None for one that steps get
    owner_id: Mapped[int] = mapped_column(ForeignKey("users.id"))
    shared: Mapped[bool]  # whoever may give a secret to a step can read it, so sharing is a choice
    updated_at: Mapped[datetime]

    owner: Mapped[User] = relationship(lazy="joined", innerjoin=True)
