"""Serves the API and the pages: `python -m tailbook.api.server HOST PORT [PROCESSES]`."""

import os
import sys
import tempfile
from contextlib import ExitStack

import uvicorn
from starlette.types import ASGIApp

from tailbook.api.body_limit import NamedBodyLimit
from tailbook.core import logs, memory


def application() -> ASGIApp:
    memory.expect_imports()
    # Only here, since prometheus-client looks for its folder when it is imported.
    from tailbook.api.app import create_app

    app = create_app()
    memory.settle()
    return NamedBodyLimit(app)


def serve(host: str, port: int, processes: int = 1) -> None:
    with ExitStack() as stack:
        if processes > 1:
            # Each process counts into a file of its own here, and whichever is scraped adds them up.
            folder = stack.enter_context(tempfile.TemporaryDirectory(prefix="tailbook-metrics-"))
            os.environ["PROMETHEUS_MULTIPROC_DIR"] = folder
        uvicorn.run(
            "tailbook.api.server:application",
            factory=True,
            host=host,
            port=port,
            workers=processes,
            log_config=logs.configuration("api"),
            access_log=False,
            # Longer than clients and proxies keep an idle connection, so that none is closed as it is reused.
            timeout_keep_alive=130,
            timeout_graceful_shutdown=3,
            # A process that is slow to answer its parent is killed, and a busy machine makes any slow.
            timeout_worker_healthcheck=60,
        )


if __name__ == "__main__":
    serve(sys.argv[1], *map(int, sys.argv[2:]))
