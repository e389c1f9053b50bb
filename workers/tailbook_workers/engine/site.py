"""A node of the run as a worker reaches it: a session that reconnects, and the node's directory."""

import asyncio
import random
import time
from collections.abc import Awaitable, Callable
from functools import partial
from typing import TypeVar

from tailbook.core import blobs
from tailbook.core.database import now
from tailbook.core.settings import settings
from tailbook.hosts import service as hosts
from tailbook.hosts.facts import Facts
from tailbook.hosts.models import Host
from tailbook.runs.leases import LeaseLost
from tailbook.runs.models import Node
from tailbook.runs.needs import Needs
from tailbook_workers.engine.context import Context
from tailbook_workers.engine.outcomes import Fatal, HandOver, HostGone
from tailbook_workers.remote.session import Session
from tailbook_workers.remote.shell import Reply
from tailbook_workers.remote.ssh import HostError, Refused

T = TypeVar("T")

_DEFAULT_WORK_DIR = "/var/tmp"  # on a real disk, and kept over a reboot, which /tmp often is not
_FIRST_CONTACT_SECONDS = 5
_CANCELLED_PATIENCE_SECONDS = 15
_LONGEST_BACKOFF_SECONDS = 5


class Site:
    def __init__(self, context: Context, node: Node) -> None:
        self.context = context
        self.node = node
        self.name = node.host.name
        self.mark = f"{context.token}:{node.id}:"  # in the environment of every process that the node starts
        self.gone: HostGone | None = (
            None  # for the rest of this slice, so that its cleaning steps stay in order
        )
        self._session: Session | None = None
        self._connecting = asyncio.Lock()

    @property
    def run_directory(self) -> str:
        return f"{self.node.directory}/run"

    @property
    def sudo(self) -> str:
        """The words that make a command root's, where that is needed and allowed."""
        facts = self.node.facts or {}
        return "sudo -n" if facts.get("sudo") and facts.get("user") != "root" else ""

    def job_path(self, key: str) -> str:
        """The common start of a job's files."""
        return f"{self.node.directory}/control/{key}"

    async def call(self, function: str, *arguments: object) -> Reply:
        """Every function of `session.sh` is safe to repeat, so a lost connection just means asking again."""
        return await self._patiently(lambda session: session.call(function, *arguments))

    async def command(self, function: str, *arguments: object) -> Reply:
        """For the functions that change something, which the host refuses under an old lease."""
        reply = await self.call(function, *arguments)
        if reply.data == b"stale\n":
            raise LeaseLost
        return reply

    async def boot_id(self) -> str:
        return (await self._patiently(_itself)).boot_id

    async def complaint(self) -> str:
        return (await self._patiently(_itself)).shell.last_complaint

    async def identify(self) -> None:
        boot_id = await self.boot_id()
        with self.context.lease.transaction() as db:
            hosts.note_machine(db, db.get_one(Host, self.node.host_id), boot_id)

    async def prepare(self) -> None:
        """Records the host's facts, refuses a host that lacks something, and makes the directory."""
        if self.node.boot_id:
            return
        needs = Needs(self.context.spec, self.context.collectors, self.node.role)
        facts = await self._patiently(lambda session: session.facts(needs.tools, self.node.exec_prefix))
        session = await self._patiently(_itself)
        self.save(facts=facts.model_dump(), clock_offset=session.clock_offset)
        self._update_host(facts)
        if obstacles := needs.obstacles(self.name, facts) or await self._failed_checks(needs):
            raise Fatal(" ".join(obstacles))
        await self._make_directory()
        self.save(boot_id=session.boot_id)

    def save(self, **values: object) -> None:
        self.context.lease.save(self.node, **values)

    def close(self) -> None:
        if self._session:
            self._session.close()

    def _update_host(self, facts: Facts) -> None:
        with self.context.lease.transaction() as db:
            host = db.get_one(Host, self.node.host_id, with_for_update={"key_share": True})
            host.facts = facts.with_other_tools_of(Facts.model_validate(host.facts or {})).model_dump()
            host.checked_at, host.check_error = now(), None

    async def _failed_checks(self, needs: Needs) -> list[str]:
        failed = []
        for collector in needs.collectors:
            if collector.check:
                script = f"exec 2>&1; set -e\n{collector.script(collector.check)}"
                reply = await self.call("tb_enter", self.sudo if collector.sudo else "", "", script)
                if reply.status:
                    failed.append(f"{collector.name} cannot work on {self.name}: {reply.text.strip()[-500:]}")
        return failed

    async def _make_directory(self) -> None:
        parent = self.node.variables.get("TB_WORK_DIR", _DEFAULT_WORK_DIR).rstrip("/")
        self.save(directory=f"{parent}/tailbook-{self.context.token}-{self.node.id}")
        reply = await self.call("tb_make", self.node.directory)
        if reply.status:
            raise Fatal(
                f"Cannot make a working directory in {parent} on {self.name}: {reply.text.strip()}. "
                "The host variable TB_WORK_DIR chooses another place."
            )
        await self._patiently(self._attach)
        for name, sha256 in self.context.files.items():
            await self._patiently(partial(self._put, name, sha256))

    async def _put(self, name: str, sha256: str, session: Session) -> None:
        with self.context.lease.transaction() as db:
            blob = blobs.find_upload(db, sha256)
        assert blob, "uploads are checked at submission, and kept while a run names them"
        await session.put(f"{self.run_directory}/{name}", blobs.read(blob.id))

    async def _attach(self, session: Session) -> None:
        if self.node.directory:
            await session.call("tb_attach", self.node.directory, self.context.lease.number)

    async def _connected(self) -> Session:
        async with self._connecting:
            if not self._session or self._session.shell.closed:
                self.close()
                self._session = await Session.open(self.node.host_id, self.context.doorbell)
                await self._attach(self._session)
            return self._session

    async def _patiently(self, action: Callable[[Session], Awaitable[T]]) -> T:
        if self.gone:
            raise self.gone
        backoff = 0.1
        while True:
            try:
                result = await action(await self._connected())
            except HostError as error:
                self._give_up_if_due(error)
                # Jittered, since sshd drops new connections when many arrive together.
                await asyncio.sleep(backoff * random.uniform(0.5, 1))
                backoff = min(backoff * 2, _LONGEST_BACKOFF_SECONDS)
            else:
                if self.node.unreachable_since:
                    self.save(unreachable_since=None)
                return result

    def _give_up_if_due(self, error: HostError) -> None:
        in_use = self.node.boot_id is not None
        # A machine that has just been created, or is booting, may refuse the key for a while.
        patient = in_use or (self.node.provisioned and not self.node.facts)
        if isinstance(error, Refused) and not patient:
            raise self._give_up(str(error))
        if not (since := self.node.unreachable_since):
            self.save(unreachable_since=now())
            return
        waited = (now() - since).total_seconds()
        patience = settings().host_patience_seconds
        if not patient and not self.node.held:
            patience = min(patience, _FIRST_CONTACT_SECONDS)
        if self.context.cancel_requested:
            patience = min(patience, _CANCELLED_PATIENCE_SECONDS)
        if waited > patience:
            raise self._give_up(
                f"{error} Tailbook gave up after {patience:g} seconds." if patient else str(error)
            )
        if time.monotonic() > self.context.slice_ends:
            raise HandOver

    def _give_up(self, message: str) -> HostGone:
        self.gone = HostGone(message)
        return self.gone


async def _itself(session: Session) -> Session:
    return session
