"""One more API process on an installation's database. As a program, it is one that cannot reach out."""

import socket
import subprocess
import sys
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

import httpx

from tests.harness.installation import api_client, clean_environment, free_port, health_status, wait_until

STOPPED = "The fence stopped"


@dataclass(frozen=True)
class ExtraApi:
    url: str
    log: Path


@contextmanager
def extra_api(tailbook, *, fenced=False, **settings):
    """With `settings` as its TAILBOOK_* variables."""
    port = free_port()
    api = ExtraApi(f"http://127.0.0.1:{port}", tailbook.scratch / f"api-{port}.log")
    own = {f"TAILBOOK_{name.upper()}": value for name, value in {"public_url": api.url, **settings}.items()}
    module = __name__ if fenced else "tailbook.api.server"

    def answers():
        assert process.poll() is None, api.log.read_text()
        with api_client(api.url) as client:
            return health_status(client) == httpx.codes.OK

    with (
        api.log.open("wb") as log,
        subprocess.Popen(
            [sys.executable, "-m", module, "127.0.0.1", str(port)],
            cwd=Path(__file__).parents[2],
            env=clean_environment() | tailbook.env | own,
            stderr=log,
        ) as process,
    ):
        try:
            wait_until(answers, "the API")
            yield api
        finally:
            process.kill()


def _fence(event, arguments):
    """PostgreSQL and Redis are on Unix sockets, so nothing else is needed."""
    if (
        (event in ("socket.connect", "socket.sendto") and arguments[0].family != socket.AF_UNIX)
        or (event in ("socket.getaddrinfo", "socket.gethostbyname") and arguments[0] != "127.0.0.1")
        or event in ("subprocess.Popen", "os.system", "os.posix_spawn", "os.exec")
    ):
        print(STOPPED, event, arguments[:2], file=sys.stderr, flush=True)
        raise PermissionError(event)


if __name__ == "__main__":
    sys.modules["uvloop"] = None  # its sockets raise no audit events
    from tailbook.api.server import serve

    sys.addaudithook(_fence)
    serve(sys.argv[1], int(sys.argv[2]))
