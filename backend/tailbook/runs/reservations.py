"""A run holds all of its machines or none, first come first served."""

from collections.abc import Container, Iterable, Iterator
from dataclasses import dataclass
from typing import Literal

from sqlalchemy import or_, select, update
from sqlalchemy.orm import Session

from tailbook.core.locks import take_turn
from tailbook.hosts.models import Host
from tailbook.runs import leases
from tailbook.runs.models import Execution, Node


@dataclass(frozen=True)
class Claim:
    """A run that has a host, or is waiting for it."""

    run_id: int
    host: str
    machine: str
    exclusive: bool
    kind: Literal["holding", "quarantined", "waiting"]


def machine_of(host: Host) -> str:
    return host.machine or f"host {host.id}"


def claims(db: Session) -> list[Claim]:
    """Oldest run first."""
    rows = db.execute(
        select(Node.run_id, Host, Execution.exclusive, Execution.stage)
        .join(Node.host)
        .join(Execution, Execution.run_id == Node.run_id)
        .where(Execution.due_at.is_not(None), or_(Node.held, Execution.stage == "waiting"))
        .order_by(Node.run_id, Node.id)
    )
    return list(
        dict.fromkeys(
            Claim(run_id, host.name, machine_of(host), exclusive or stage == "quarantine", _kind(stage))
            for run_id, host, exclusive, stage in rows
        )
    )


def in_the_way(others: Iterable[Claim], machines: Container[str], exclusive: bool) -> Iterator[Claim]:
    return (claim for claim in others if claim.machine in machines and (exclusive or claim.exclusive))


def ahead_of(all_claims: list[Claim], run_id: int) -> Iterator[Claim]:
    """What a waiting run waits for: the holders of its machines, and earlier runs that want them."""
    own = [claim for claim in all_claims if claim.run_id == run_id and claim.kind == "waiting"]
    others = (claim for claim in all_claims if claim.kind != "waiting" or claim.run_id < run_id)
    return in_the_way(others, {claim.machine for claim in own}, any(claim.exclusive for claim in own))


def is_blocked(db: Session, run_id: int) -> bool:
    """The answer holds until the transaction ends."""
    take_turn(db, "reservations")
    return any(ahead_of(claims(db), run_id))


def reserve(execution: Execution) -> None:
    """Only in a transaction in which `is_blocked` has said no."""
    for node in execution.run.nodes:
        node.held = True
    execution.stage = "working"


def release(db: Session, run_id: int, keep: frozenset[int] = frozenset()) -> None:
    """Frees the run's hosts, but for the nodes in `keep`, and wakes the runs whose turn has come."""
    take_turn(db, "reservations")
    db.execute(update(Node).where(Node.run_id == run_id, Node.id.not_in(keep)).values(held=False))
    remaining = claims(db)
    waiting = {claim.run_id for claim in remaining if claim.kind == "waiting"}
    leases.wake(db, *(waiter for waiter in waiting if not any(ahead_of(remaining, waiter))))


def _kind(stage: str) -> Literal["holding", "quarantined", "waiting"]:
    return "waiting" if stage == "waiting" else "quarantined" if stage == "quarantine" else "holding"
