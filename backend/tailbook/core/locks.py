from sqlalchemy import Connection, func, select
from sqlalchemy.orm import Session


def take_turn(db: Session | Connection, subject: str) -> None:
    """Waits until no other transaction has this subject, and keeps it until this one ends.

    For a check that no row lock covers, such as that a name is still free.
    """
    db.execute(select(func.pg_advisory_xact_lock(func.hashtextextended(subject, 0))))
