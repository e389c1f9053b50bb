"""One `sh` that lasts as long as the connection.

A command costs no login shell and no new channel, and reaches the host on standard input,
so it is never on a command line.
"""

import asyncio
import secrets
from collections import deque
from dataclasses import dataclass

import asyncssh

from tailbook_workers.remote.ssh import Link, Unreachable, describe

_REPLY_SECONDS = 600  # the keepalive notices a dead link much sooner; this is for a command that hangs
_LARGEST_REPLY = 32 * 2**20
_WINDOW_BYTES = 8 * 2**20
_STATUS_DIGITS = 3


@dataclass(frozen=True)
class Reply:
    status: int
    data: bytes

    @property
    def text(self) -> str:
        return _text(self.data)


class Shell(asyncssh.SSHClientSession[bytes]):
    def __init__(self, link: Link, doorbell: asyncio.Event) -> None:
        self._link = link
        self._doorbell = doorbell
        self._received = bytearray()
        self._marker = secrets.token_hex(16).encode()
        self._waiting: deque[asyncio.Future[Reply]] = deque()
        self._channel: asyncssh.SSHClientChannel[bytes]
        self._has_answered = False
        self.closed = False
        self.last_complaint = ""

    @classmethod
    async def open(cls, link: Link, doorbell: asyncio.Event) -> "Shell":
        """`doorbell` is set by anything on standard error, which is how a job says that it has ended."""
        shell = cls(link, doorbell)
        try:
            shell._channel, _ = await link.connection.create_session(
                lambda: shell, "exec sh", encoding=None, window=_WINDOW_BYTES
            )
        except (OSError, asyncssh.Error) as error:
            raise Unreachable(f"{link.host_name} did not start a shell: {describe(error)}.") from None
        return shell

    async def run(self, command: str) -> Reply:
        """Commands queue on the host, and answer in turn."""
        if self.closed:
            raise self._loss()
        reply: asyncio.Future[Reply] = asyncio.get_running_loop().create_future()
        # In braces, so that a command which the link cuts short is not run at all.
        framed = f"{{ {command}\n}} </dev/null; printf '{self._marker.decode()}%0{_STATUS_DIGITS}d' $?\n"
        try:
            self._channel.write(framed.encode())
            self._waiting.append(reply)
            async with asyncio.timeout(_REPLY_SECONDS):
                return await reply
        except OSError:
            self.close()
            raise self._loss() from None
        except asyncio.CancelledError:
            self.close()  # every later command would wait for this one
            raise

    def close(self) -> None:
        self.closed = True
        self._link.closer.close()

    def data_received(self, data: bytes, datatype: int | None) -> None:
        if datatype is not None:
            self.last_complaint = _last_words(data) or self.last_complaint
            self._doorbell.set()
            return
        searched = max(0, len(self._received) - len(self._marker) - _STATUS_DIGITS)
        self._received += data
        while self._waiting and (end := self._received.find(self._marker, searched, -_STATUS_DIGITS)) >= 0:
            status, self._has_answered = end + len(self._marker), True
            received, self._received, searched = self._received, self._received[status + _STATUS_DIGITS :], 0
            if not (reply := self._waiting.popleft()).done():
                code = int(received[status : status + _STATUS_DIGITS])
                reply.set_result(Reply(code, bytes(memoryview(received)[:end])))
        if len(self._received) > _LARGEST_REPLY:
            self.close()

    def connection_lost(self, exc: Exception | None) -> None:
        self.closed = True
        self._doorbell.set()
        for reply in self._waiting:
            if not reply.done():
                reply.set_exception(self._loss())

    def _loss(self) -> Unreachable:
        name = self._link.host_name
        # As nologin does, and a cloud image that wants another user than root.
        if not self._has_answered and (said := _last_words(self._received) or self.last_complaint):
            return Unreachable(f"{name} ended the login, saying: {said}")
        return Unreachable(f"The connection to {name} was lost.")


def _text(data: bytes | bytearray) -> str:
    return data.decode(errors="replace").replace("\0", "")


def _last_words(data: bytes | bytearray) -> str:
    return _text(data).strip()[-300:]
