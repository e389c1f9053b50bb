"""SSH connections with pinned host keys, through any jump hosts."""

import os
from contextlib import ExitStack
from dataclasses import dataclass, field

import asyncssh
from asyncssh.public_key import get_default_public_key_algs

from tailbook.core.database import transaction
from tailbook.core.errors import Refusal
from tailbook.hosts import keys
from tailbook.hosts import service as hosts
from tailbook.hosts.models import LOCAL, Host

_CONNECT_SECONDS = 15
_KEEPALIVE_SECONDS = 5  # three unanswered ones close the connection


class HostError(Exception):
    """Its message is a sentence for the user."""


class Unreachable(HostError):
    """Trying again may help."""


class Refused(HostError):
    """Someone has to mend the host or its settings first."""


@dataclass
class Link:
    connection: asyncssh.SSHClientConnection
    host_name: str
    closer: ExitStack = field(repr=False)


async def connect(host_id: int) -> Link:
    with transaction() as db:
        route = hosts.route(db.get_one(Host, host_id))
    with ExitStack() as opened:
        connection = None
        for host in route:
            connection = await _connect_one(host, connection)
            opened.callback(connection.abort)
        assert connection
        return Link(connection, route[-1].name, opened.pop_all())


class _PinnedClient(asyncssh.SSHClient):
    def __init__(self, pinned: str | None) -> None:
        self._pinned = pinned
        self.shown: str | None = None

    def validate_host_public_key(self, host: str, addr: str, port: int, key: asyncssh.SSHKey) -> bool:
        self.shown = " ".join(key.export_public_key().decode().split()[:2])
        return self._pinned in (None, self.shown)


async def _connect_one(
    host: Host, tunnel: asyncssh.SSHClientConnection | None
) -> asyncssh.SSHClientConnection:
    client = _PinnedClient(host.host_key)
    try:
        connection = await asyncssh.connect(
            host.address,
            host.port,
            tunnel=tunnel,
            username=host.username,
            client_factory=lambda: client,
            client_keys=[asyncssh.import_private_key(hosts.private_key(host))],
            # No trusted keys, so that every key goes to the client above. None would switch checking off.
            known_hosts=([], [], []),
            server_host_key_algs=_host_key_algorithms(host),
            # Nothing of the worker's own SSH setup takes part.
            config=None,
            agent_path=None,
            x509_trusted_certs=None,
            gss_host=None,
            preferred_auth="publickey",
            encryption_algs="^aes128-gcm@openssh.com,aes256-gcm@openssh.com",  # by far the fastest in Python
            compression_algs=None,
            connect_timeout=_CONNECT_SECONDS,
            keepalive_interval=_KEEPALIVE_SECONDS,
        )
    except Refusal as error:
        raise Refused(error.message) from None
    except asyncssh.HostKeyNotVerifiable:
        _pin(host, client.shown)
        raise Refused(f"{host.name} could not prove its host key.") from None
    except asyncssh.PermissionDenied:
        _pin(host, client.shown)
        raise Refused(f"{host.name} refused Tailbook's key for {host.username}. {_way_in(host)}") from None
    except (OSError, asyncssh.Error) as error:
        raise Unreachable(f"Cannot reach {host.name} at {host.destination}: {describe(error)}.") from None
    with ExitStack() as unless_pinned:
        unless_pinned.callback(connection.abort)
        _pin(host, client.shown)
        unless_pinned.pop_all()
    return connection


def describe(error: Exception) -> str:
    if isinstance(error, TimeoutError):
        return "it did not answer in time"
    if isinstance(error, OSError) and error.errno:
        # asyncio replaces the system's words with "Connect call failed"; a name lookup's code is negative.
        return (os.strerror(error.errno) if error.errno > 0 else str(error.strerror)).lower()
    return str(error).rstrip(".").lower()


def _way_in(host: Host) -> str:
    if host.name != LOCAL:
        return "Add the line from the host's page to that user's ~/.ssh/authorized_keys."
    # Only through PAM does sshd let a locked account in, and the private one is built without PAM.
    return (
        "The usual cause is a locked account (`!` in /etc/shadow); logs/sshd.log in the data folder tells. "
        f"Start Tailbook as an ordinary user, or run `usermod -p '*' {host.username}`, "
        "which lets keys in and still no password."
    )


def _host_key_algorithms(host: Host) -> list[str]:
    """A host has a key of each type. Asks for the pinned type first, and else for Ed25519."""
    first = asyncssh.import_public_key(host.host_key).sig_algorithms if host.host_key else [b"ssh-ed25519"]
    known = get_default_public_key_algs()
    return [name.decode() for name in sorted(known, key=lambda name: name not in first)]


def _pin(host: Host, shown: str | None) -> None:
    """Pins the key at first contact, and refuses any other afterwards."""
    if shown is None or (shown == host.host_key and not host.offered_host_key):
        return
    with transaction() as db:
        host = db.get_one(Host, host.id, with_for_update={"key_share": True})
        pinned = host.host_key = host.host_key or shown
        host.offered_host_key = None if shown == pinned else shown
    if shown != pinned:
        raise Refused(
            f"The host key of {host.name} has changed from {keys.fingerprint(pinned)} "
            f"to {keys.fingerprint(shown)}. "
            "If the machine was reinstalled, trust the new key on the host's page."
        )
