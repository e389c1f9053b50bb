from collections.abc import Sequence
from threading import Semaphore

from pwdlib import PasswordHash
from sqlalchemy import delete, or_, select
from sqlalchemy.orm import Session

from tailbook.auth import tokens
from tailbook.auth.models import Invitation, PasswordReset, Role, User
from tailbook.core.errors import BadInput, Conflict, NotFound, NotSignedIn
from tailbook.core.locks import take_turn

_passwords = PasswordHash.recommended()  # Argon2id
_hashing = Semaphore(2)  # each takes 64 MiB, and strangers can ask for it
_IS_PERSON = or_(User.password_hash.is_not(None), User.oidc_identity.is_not(None))


def find(db: Session, email: str) -> User | None:
    return db.scalar(select(User).where(User.email == email.strip().lower()))


def get(db: Session, user_id: int) -> User:
    if user := db.scalar(select(User).where(User.id == user_id, _IS_PERSON)):
        return user
    raise NotFound(f"There is no user {user_id}.")


def people(db: Session) -> Sequence[User]:
    """Everyone who can sign in, or could before being archived."""
    return db.scalars(select(User).where(_IS_PERSON).order_by(User.email)).all()


def has_admin(db: Session) -> bool:
    return any(user.role == "admin" and not user.archived for user in people(db))


def create(db: Session, email: str, name: str, password: str | None, role: Role) -> User:
    take_turn(db, f"account {email.lower()}")
    if find(db, email):
        raise BadInput("email", "already has an account")
    user = User(email=email.lower(), name=name, role=role, password_hash=password and _hash(password))
    db.add(user)
    db.flush()
    return user


def sign_in(db: Session, email: str, password: str) -> User:
    user = find(db, email)
    if user and user.password_hash and not user.archived:
        if _matches(password, user.password_hash):
            return user
    else:
        _hash(password)  # takes as long, so that the reply does not tell who has an account
    raise NotSignedIn("The email address or the password is wrong.")


def change_password(db: Session, user_id: int, current: str, new: str) -> None:
    user = db.get_one(User, user_id)
    if not user.password_hash:
        raise Conflict("You have no password to change. An admin can give you a link that sets one.")
    if not _matches(current, user.password_hash):
        raise BadInput(
            "current_password",
            "That is not your current password. If you forgot it, ask an admin to reset it.",
        )
    set_password(db, user, new)


def set_password(db: Session, user: User, password: str) -> None:
    user.password_hash = _hash(password)
    tokens.sign_out_everywhere(db, user)


def update(db: Session, user_id: int, role: Role | None, archived: bool | None) -> User:
    # Locked, so that two admins cannot demote each other at once.
    admins = db.scalars(select(User).where(User.role == "admin").order_by(User.id).with_for_update()).all()
    user = get(db, user_id)
    user.role = role or user.role
    user.archived = user.archived if archived is None else archived
    if user in admins and not has_admin(db):
        raise Conflict("That is the last admin. Make someone else an admin first.")
    if user.archived:
        tokens.revoke_all(db, user)  # or one that was stolen would work again once the user is restored
    if user.archived or user.role != "admin":
        # They have seen the links that they made, and could become an admin again by one.
        for link in (Invitation, PasswordReset):
            db.execute(delete(link).where(link.admin_id == user.id))
    return user


def _hash(password: str) -> str:
    with _hashing:
        return _passwords.hash(password)


def _matches(password: str, password_hash: str) -> bool:
    with _hashing:
        return _passwords.verify(password, password_hash)
