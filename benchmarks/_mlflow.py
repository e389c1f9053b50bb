"""MLflow's tracking server as a peer: in an environment of its own, on the benchmark's PostgreSQL."""

import os
import signal
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import httpx
import psutil
from sqlalchemy import make_url

from benchmarks._memory import peak_bytes
from benchmarks._peers import install
from benchmarks._timing import connect, report_peak
from tailbook.core.settings import settings
from tests.harness.installation import PATIENCE_SECONDS, free_port, wait_until

VERSION = "3.19"
DATABASE = "mlflow"
NOT_RUN = "MLflow was not run, so the goals against it are not checked."

_QUIET = {
    "MLFLOW_DISABLE_TELEMETRY": "true",
    "DO_NOT_TRACK": "true",
    "MLFLOW_SERVER_ENABLE_JOB_EXECUTION": "false",  # idle job workers would only take its CPU
}


@contextmanager
def mlflow() -> Iterator[httpx.Client]:
    program, port = install("mlflow", VERSION, "mlflow", "psycopg2-binary"), free_port()
    with connect() as connection:
        connection.execute(f"CREATE DATABASE {DATABASE}")
    store = make_url(settings().database_url).set(drivername="postgresql+psycopg2", database=DATABASE)
    options = ["--backend-store-uri", store.render_as_string(False), "--port", str(port), "--workers", "2"]
    with (
        tempfile.TemporaryDirectory() as folder,
        Path(folder, "log").open("w") as log,
        httpx.Client(
            base_url=f"http://127.0.0.1:{port}", timeout=PATIENCE_SECONDS, trust_env=False
        ) as client,
        subprocess.Popen(
            [program, "server", *options],
            cwd=folder,
            env=os.environ | _QUIET,
            stdout=log,
            stderr=log,
            start_new_session=True,
        ) as process,
    ):
        try:
            wait_until(lambda: process.poll() is not None or _answers(client), "MLflow")
            if process.returncode is not None:
                sys.exit(f"MLflow did not start:\n{Path(log.name).read_text()[-3000:]}")
            yield client
            leader = psutil.Process(process.pid)
            report_peak("MLflow", peak_bytes([leader, *leader.children(recursive=True)]))
        finally:
            if process.returncode is None:
                os.killpg(process.pid, signal.SIGKILL)


def _answers(client: httpx.Client) -> bool:
    try:
        return client.get("/health").is_success
    except httpx.TransportError:
        return False
