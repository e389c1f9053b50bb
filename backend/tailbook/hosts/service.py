import re
from collections.abc import Mapping, Sequence
from typing import Any

from sqlalchemy import select, update
from sqlalchemy.orm import Session, selectinload

from tailbook.auth import users
from tailbook.auth.models import User
from tailbook.core import encryption
from tailbook.core.errors import BadInput, Conflict, Forbidden, NotFound
from tailbook.core.locks import take_turn
from tailbook.hosts import keys
from tailbook.hosts.models import LOCAL, Host
from tailbook.spec.problems import choose_from

_DESTINATION = re.compile(
    r"(?P<username>\w[\w.@$-]{0,99})@(?:\[(?P<ipv6>[0-9A-Fa-f:.]{2,45})\]|(?P<address>[\w-]{1,63}(?:\.[\w-]{1,63}){0,20}))"
    r"(?::(?P<port>\d{1,5}))?",
    re.ASCII,
)
_MOST_JUMPS = 4


def listed(db: Session) -> Sequence[Host]:
    query = select(Host).where(~Host.archived).options(selectinload(Host.people))
    return db.scalars(query.order_by(Host.name)).all()


def find(db: Session, name: str) -> Host | None:
    return db.scalar(select(Host).where(Host.name == name, ~Host.archived))


def get(db: Session, name: str, field: str | None = None) -> Host:
    """With `field`, the name came in that field of a request, and a wrong one is bad input."""
    if host := find(db, name):
        return host
    hint = choose_from(name, (host.name for host in listed(db)))
    raise (
        BadInput(field, f"there is no host {name}; {hint}")
        if field
        else NotFound(f"There is no host {name}; {hint}")
    )


def add(db: Session, name: str, settings: Mapping[str, Any]) -> Host:
    if name == LOCAL:
        raise BadInput("name", f"{LOCAL} is kept for the server itself")
    host = Host()
    _apply(db, host, {"name": name, "private_key": None, **settings})
    db.add(host)
    db.flush()
    return host


def change(db: Session, host: Host, settings: Mapping[str, Any]) -> None:
    if host.name == LOCAL and settings.keys() - {"variables"}:
        raise Conflict(f"{LOCAL} is the server itself: only its variables can change.")
    if settings.get("name") == LOCAL:
        raise BadInput("name", f"{LOCAL} is kept for the server itself")
    _apply(db, host, settings)
    db.flush()


def archive(db: Session, host: Host) -> None:
    take_turn(db, "hosts")
    if behind := db.scalars(select(Host.name).where(Host.jump_id == host.id, ~Host.archived)).all():
        raise Conflict(f"{host.name} is the jump host of {', '.join(behind)}. Change those first.")
    host.archived = True


def trust_offered_key(host: Host, fingerprint: str) -> None:
    if not host.offered_host_key or keys.fingerprint(host.offered_host_key) != fingerprint:
        raise BadInput(
            "fingerprint", "is not that of the key which the host last showed; check the host again"
        )
    host.host_key, host.offered_host_key, host.check_error = host.offered_host_key, None, None


def register_local(db: Session, *, username: str, port: int, private_key: str, host_key: str) -> Host:
    host = find(db, LOCAL) or Host(name=LOCAL)
    host.username, host.address, host.port, host.admin_only = username, "127.0.0.1", port, True
    _apply(db, host, {"private_key": private_key, "host_key": host_key})
    db.add(host)
    db.flush()
    return host


def set_key(host: Host, private_key: str | None) -> None:
    private, host.public_key = keys.key_pair(private_key)
    host.encrypted_private_key = encryption.encrypt(private, purpose=f"key {host.public_key}")


def private_key(host: Host) -> str:
    return encryption.decrypt(host.encrypted_private_key, purpose=f"key {host.public_key}")


def set_destination(host: Host, destination: str) -> None:
    match = _DESTINATION.fullmatch(destination.strip())
    if not match or not 0 < int(match["port"] or 22) < 65536:
        raise BadInput(
            "destination", f"{destination[:80]!r} is not USER@ADDRESS[:PORT], such as bench@10.0.0.5:22"
        )
    address, port = match["ipv6"] or match["address"], int(match["port"] or 22)
    if (address, port) != (host.address, host.port):
        host.machine = host.facts = host.checked_at = host.check_error = None
    host.username, host.address, host.port = match["username"], address, port


def route(host: Host) -> list[Host]:
    """The jump hosts, outermost first, and then the host."""
    return [*route(host.jump), host] if host.jump else [host]


def barrier(host: Host, user: User) -> Host | None:
    """The host, or a jump host on the way to it, that is not open to the user."""
    if user.role == "admin":
        return None
    limited = (hop for hop in reversed(route(host)) if hop.admin_only)
    return next((hop for hop in limited if user.id not in {person.id for person in hop.people}), None)


def check_open(host: Host, user: User) -> None:
    if closed := barrier(host, user):
        who = "admins and the people named on its page" if closed.people else "admins"
        if closed is host:
            raise Forbidden(f"Only {who} may run on {host.name}.")
        raise Forbidden(f"{host.name} is reached through {closed.name}, which only {who} may use.")


def note_machine(db: Session, host: Host, boot_id: str) -> None:
    """After a reboot, the host's other names move to the new id with it."""
    if host.machine != boot_id:
        same = (Host.machine == host.machine) if host.machine else (Host.id == host.id)
        db.execute(update(Host).where(same).values(machine=boot_id))


def _apply(db: Session, host: Host, settings: Mapping[str, Any]) -> None:
    take_turn(db, "hosts")  # or two changes at once could take one name, or make a loop of jump hosts
    for field, value in settings.items():
        match field:
            case "name":
                if value != host.name and find(db, value):
                    raise BadInput("name", f"there is a host {value} already")
                host.name = value
            case "destination":
                set_destination(host, value)
            case "private_key":
                set_key(host, value or None)
            case "host_key":
                host.host_key, host.offered_host_key = keys.normalise_host_key(value) if value else None, None
            case "jump":
                jump = get(db, value, "jump") if value else None
                if jump and (host in route(jump) or len(route(jump)) > _MOST_JUMPS):
                    raise BadInput(
                        "jump", f"would make a loop, or a chain of more than {_MOST_JUMPS} jump hosts"
                    )
                host.jump = jump
            case "people":
                host.people = [_person(db, email) for email in {email.lower() for email in value}]
            case _:
                setattr(host, field, value)
    # Naming people limits a host. Only `admin_only` opens it again, so dropping the last name does not.
    if settings.get("people"):
        if settings.get("admin_only") is False:
            raise BadInput("people", "a host that is open to all members needs no names")
        host.admin_only = True
    elif settings.get("admin_only") is False:
        host.people = []


def _person(db: Session, email: str) -> User:
    if user := users.find(db, email):
        return user
    raise BadInput("people", f"nobody has joined as {email}")
