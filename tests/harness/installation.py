"""A real `tailbook serve` in a temporary data folder, and its PostgreSQL and Redis alone."""

import itertools
import json
import os
import re
import secrets
import shutil
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Self, TypeVar

import httpx

from tailbook.client.home import SERVER_FILE
from tailbook.embedded import postgres, redis
from tailbook.embedded.folder import DataFolder
from tailbook.embedded.leftovers import end_leftovers, end_steps
from tailbook.embedded.services import complete_settings, private_stores
from tailbook.embedded.sshd import Sshd
from tailbook.embedded.supervisor import Control
from tailbook.embedded.system import check_bindable
from tailbook.embedded.tools import server_tools

T = TypeVar("T")

TAILBOOK = Path(sys.executable).with_name("tailbook")

# Only a hang takes this long; no test depends on being quick.
PATIENCE_SECONDS = 180

# A server binds its port seconds after it was chosen. So each pytest worker takes turns through a range of
# its own, below that from which `serve` picks its sshd's.
_FIRST_PORT = 10_000 + 1000 * (int(os.environ.get("PYTEST_XDIST_WORKER", "gw0").removeprefix("gw")) % 10)
_turns = itertools.count(secrets.randbelow(1000))


def free_port() -> int:
    for turn in itertools.islice(_turns, 1000):
        with suppress(OSError):
            check_bindable("127.0.0.1", port := _FIRST_PORT + turn % 1000)
            # Chromium refuses to open this one.
            if port != 10_080:
                return port
    raise OSError(f"No port from {_FIRST_PORT} up is free")


def wait_until(probe: Callable[[], T], what: str, first_pause: float = 0.05) -> T:
    start = time.monotonic()
    while not (result := probe()):
        if (waited := time.monotonic() - start) > PATIENCE_SECONDS:
            raise TimeoutError(f"Gave up waiting for {what}")
        time.sleep(min(first_pause + waited / 6, 1))  # asking takes CPU from what is waited for
    return result


def api_client(url: str) -> httpx.Client:
    # The address is plain HTTP, and loading the certificates takes longer than most requests.
    return httpx.Client(base_url=f"{url}/api/v1", timeout=PATIENCE_SECONDS, trust_env=False, verify=False)


def health_status(api: httpx.Client) -> int | None:
    """None if nothing answers."""
    try:
        return api.get(api.base_url.join("/healthz")).status_code
    except httpx.TransportError:
        return None


def clean_environment() -> dict[str, str]:
    """This process's environment, without settings that point at the developer's own Tailbook."""
    return {
        name: value
        for name, value in os.environ.items()
        if not name.startswith("TAILBOOK_") or name == "TAILBOOK_CACHE"
    }


def run_cli(
    *args: object, env: Mapping[str, str], stdin: str | None = None, cwd: Path | None = None
) -> subprocess.CompletedProcess[str]:
    return subprocess.run(
        [TAILBOOK, *map(str, args)],
        env={**clean_environment(), **env},
        cwd=cwd,
        input=stdin or "",
        capture_output=True,
        text=True,
        timeout=PATIENCE_SECONDS,
    )


@contextmanager
def stores() -> Iterator[dict[str, str]]:
    """An empty PostgreSQL and Redis. Yields the `TAILBOOK_*` settings that reach them."""
    with tempfile.TemporaryDirectory(prefix="tailbook-test-") as home, private_stores(Path(home)) as settings:
        yield settings


@contextmanager
def running(sshd: Sshd) -> Iterator[Sshd]:
    sshd.configure()
    with subprocess.Popen(sshd.command) as process:
        try:
            wait_until(sshd.is_listening, "sshd")
            yield sshd
        finally:
            process.terminate()


class Installation:
    """Its processes are named postgres, redis, sshd, api, run-worker, parse-worker and scheduler."""

    process: subprocess.Popen[bytes]
    api: httpx.Client

    def __init__(
        self, env: Mapping[str, str] | None = None, args: Sequence[str] = (), home_name: str = "home"
    ) -> None:
        self.scratch = Path(tempfile.mkdtemp(prefix="tailbook-test-")).resolve()
        self.home = self.scratch / home_name
        self.port = free_port()
        self.url = f"http://127.0.0.1:{self.port}"
        self.folder = DataFolder(self.home)
        self._given = {**(env or {}), "TAILBOOK_HOME": str(self.home)}
        self._args = args
        self._output = self.scratch / "serve.log"

    def __enter__(self) -> Self:
        try:
            self.start()
        except BaseException:
            self.__exit__()
            raise
        return self

    def __exit__(self, *_: object) -> None:
        self.stop()
        if self.home.exists():
            end_leftovers(self.folder)
            shutil.rmtree(self.folder.sockets, ignore_errors=True)
        end_steps(self.home / "ssh")  # they outlive a server that was killed
        shutil.rmtree(self.scratch, ignore_errors=True)

    @property
    def env(self) -> dict[str, str]:
        """The server's settings, with which a test can reach its database or start more workers."""
        return {"TAILBOOK_PUBLIC_URL": self.url, **complete_settings(self.folder, self._given)}

    @property
    def tools(self) -> Path:
        return server_tools(print)

    @property
    def output(self) -> str:
        """What `serve` has printed since it was last started."""
        return self._output.read_text()

    @property
    def first_admin_link(self) -> str | None:
        link = re.search(r"one-time link: (\S+)", self.output)
        return link[1] if link else None

    @property
    def token(self) -> str:
        return str(json.loads((self.home / SERVER_FILE).read_text())["token"])

    def log(self, name: str) -> str:
        return self.folder.log(name).read_text(errors="replace")

    def launch(self) -> None:
        """Starts `serve` without waiting for it."""
        with self._output.open("wb") as output:
            self.process = subprocess.Popen(
                [TAILBOOK, "serve", "--port", str(self.port), *self._args],
                cwd=self.scratch,
                env={**clean_environment(), **self._given},
                stdin=subprocess.DEVNULL,
                stdout=output,
                stderr=output,
            )

    def start(self) -> None:
        self.launch()
        wait_until(lambda: "is ready at" in self.output or self.process.poll() is not None, "serve")
        if self.process.poll() is not None:
            logs = "".join(f"\n{log.name}:\n{log.read_text()[-3000:]}" for log in self.home.glob("logs/*"))
            raise RuntimeError(f"serve ended:\n{self.output}{logs}")
        self.api = api_client(self.url)
        self.api.headers["Authorization"] = f"Bearer {self.token}"

    def stop(self) -> int:
        if hasattr(self, "api"):
            self.api.close()
        self.process.terminate()
        return self.process.wait(PATIENCE_SECONDS)

    def restart(self) -> None:
        """The address and `env` stay the same. The owner's token changes, so `api` is a new client."""
        self.stop()
        self.start()

    def cli(
        self, *args: object, stdin: str | None = None, env: Mapping[str, str] | None = None
    ) -> subprocess.CompletedProcess[str]:
        return run_cli(*args, stdin=stdin, env={"TAILBOOK_HOME": str(self.home), **(env or {})})

    def start_cli(self, *args: object) -> subprocess.Popen[str]:
        """Starts a command, whose standard output can be read while it runs."""
        env = {**clean_environment(), "TAILBOOK_HOME": str(self.home)}
        return subprocess.Popen([TAILBOOK, *map(str, args)], env=env, stdout=subprocess.PIPE, text=True)

    def pid(self, name: str) -> int:
        """0 while the process is stopped."""
        return Control(self.folder).pid(name)

    def stop_process(self, name: str) -> None:
        Control(self.folder).stop(name)

    def start_process(self, name: str) -> None:
        Control(self.folder).start(name)
        ready: dict[str, Callable[[], bool]] = {
            "postgres": lambda: postgres.is_ready(self.folder),
            "redis": redis.socket_path(self.folder).exists,
            "api": lambda: bool(health_status(self.api)),
        }
        if name in ready:
            wait_until(ready[name], name)

    def is_healthy(self) -> bool:
        return health_status(self.api) == httpx.codes.OK
