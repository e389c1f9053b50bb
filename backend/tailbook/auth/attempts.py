"""Limits on guessing passwords. The counts are in PostgreSQL, so all API processes share them."""

import hmac
import ipaddress
from datetime import timedelta

from sqlalchemy import delete, func, select
from sqlalchemy.orm import Session

from tailbook.auth.models import SignInAttempt
from tailbook.core.locks import take_turn
from tailbook.core.settings import settings

WINDOW = timedelta(minutes=15)
# Wrong passwords within the window. The first is the lowest, so that a stranger at one address cannot lock
# a person out at another.
FOR_ACCOUNT_AT_ADDRESS = 10
FOR_ACCOUNT = 100
FOR_ADDRESS = 100


def begin(db: Session, email: str, address: str) -> timedelta | None:
    """Counts an attempt before its password is checked, or returns how long to wait for the next."""
    take_turn(db, "sign-in attempts")  # so that a burst cannot pass the limit together
    db.execute(delete(SignInAttempt).where(SignInAttempt.created_at <= func.now() - WINDOW))
    attempt = SignInAttempt(account=_account(email), address=_network(address))
    same_account, same_address = (
        SignInAttempt.account == attempt.account,
        SignInAttempt.address == attempt.address,
    )
    left = select(SignInAttempt.created_at + WINDOW - func.now()).order_by(SignInAttempt.id.desc()).limit(1)
    limits = (
        (same_account & same_address, FOR_ACCOUNT_AT_ADDRESS),
        (same_account, FOR_ACCOUNT),
        (same_address, FOR_ADDRESS),
    )
    waits = (left.where(counted).offset(most - 1).scalar_subquery() for counted, most in limits)
    wait: timedelta | None = db.scalar(select(func.greatest(*waits)))
    if wait is None:
        db.add(attempt)
    return wait


def forget(db: Session, email: str, address: str | None = None) -> None:
    """After the right password at an address or, without one, after a reset."""
    query = delete(SignInAttempt).filter_by(account=_account(email))
    db.execute(query if address is None else query.filter_by(address=_network(address)))


def _account(email: str) -> bytes:
    key = settings().secret_key.get_secret_value().encode()
    return hmac.digest(key, b"sign-in " + email.strip().lower().encode(), "sha256")


def _network(address: str) -> str:
    """One IPv6 machine usually has a whole /64 to choose from."""
    try:
        parsed = ipaddress.IPv6Address(address)
    except ValueError:
        return address
    return str(parsed.ipv4_mapped or ipaddress.IPv6Network((int(parsed), 64), strict=False))
