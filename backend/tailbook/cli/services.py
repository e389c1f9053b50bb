"""`tailbook service …`: each process of a server on its own, as docker-compose.yml runs them."""

import os
import socket
import sys
from collections.abc import Callable
from enum import StrEnum
from typing import TYPE_CHECKING, Annotated, NoReturn, TypeVar

import httpx
import typer

from tailbook.cli import output
from tailbook.cli.common import BadInput, Status, group

if TYPE_CHECKING:
    from sqlalchemy.orm import Session

T = TypeVar("T")

app = group("One part of a server, on your own PostgreSQL and Redis.")

Port = Annotated[int, typer.Option(min=1, max=65535, metavar="N", help="Of the pages and the API.")]


class Service(StrEnum):
    API = "api"
    RUN_WORKER = "run-worker"
    PARSE_WORKER = "parse-worker"
    SCHEDULER = "scheduler"


@app.command()
def migrate() -> None:
    """Make or upgrade the tables, and install the built-in experiments. Run it before the others."""
    _adopt_settings()
    from tailbook.embedded.prepare import ready_database

    ready_database()
    output.result({"ready": True}, "The database is ready.")


@app.command()
def api(
    host: Annotated[
        str, typer.Option(metavar="ADDRESS", help="0.0.0.0 serves other machines.")
    ] = "127.0.0.1",
    port: Port = 8420,
    processes: Annotated[int, typer.Option(min=1, metavar="N", help="Each uses up to one core.")] = 1,
) -> None:
    """Serve the pages and the API."""
    _become("tailbook.api.server", host, port, processes)


@app.command()
def run_worker(
    queues: Annotated[str, typer.Option(metavar="NAME[,NAME…]", help="The hosts' queues.")] = "default",
    concurrency: Annotated[int, typer.Option(min=1, metavar="N", help="Runs at once.")] = 64,
) -> None:
    """Drive runs and check hosts over SSH, and send notifications."""
    _become("tailbook_workers", "run", f"--queues={queues}", f"--concurrency={concurrency}")


@app.command()
def parse_worker(
    concurrency: Annotated[int, typer.Option(min=1, metavar="N", help="Trials at once.")] = 2,
) -> None:
    """Turn artifacts into measurements."""
    _become("tailbook_workers", "parse", f"--concurrency={concurrency}")


@app.command()
def scheduler() -> None:
    """Wake the work that is due or abandoned."""
    _become("tailbook_workers", "schedule")


@app.command()
def health(service: Service, port: Port = 8420) -> None:
    """Exit with 0 if this service is alive on this machine, and else with 1."""
    trouble = _api_trouble(port) if service == Service.API else _process_trouble(service)
    output.result({"healthy": not trouble, "message": trouble}, trouble or f"{service} is healthy.")
    if trouble:
        raise typer.Exit(Status.FAILED)


@app.command()
def first_admin() -> None:
    """Print a one-time link that creates the first admin."""
    _adopt_settings()
    from tailbook.auth import owner

    if not (link := _in_database(owner.first_admin_link)):
        raise BadInput("There is an admin already, who can invite others.")
    output.result({"link": link}, link)


@app.command()
def owner_token() -> None:
    """Print an admin's API token, for when no admin can sign in. It replaces the last one."""
    _adopt_settings()
    from tailbook.auth import owner

    token = _in_database(owner.issue_token)
    output.result({"token": token}, token)


def _adopt_settings() -> None:
    from tailbook.embedded import joining

    joining.adopt_settings()
    if wrong := list(joining.wrong_settings()):
        raise BadInput("\n".join(wrong))


def _become(module: str, *arguments: object) -> NoReturn:
    """Replaces this process, so that signals reach the service and the command line's memory is freed."""
    _adopt_settings()
    from tailbook.embedded.system import PYTHON_MODULE

    os.execv(sys.executable, [*PYTHON_MODULE, module, *map(str, arguments)])


def _in_database(work: "Callable[[Session], T]") -> T:
    from sqlalchemy.exc import OperationalError, ProgrammingError

    from tailbook.core.database import transaction

    try:
        with transaction() as db:
            return work(db)
    except (OperationalError, ProgrammingError) as error:
        cause = str(error.orig).splitlines()[0]
        output.note(f"The database cannot be used ({cause}). `tailbook doctor` says what to do.")
        raise typer.Exit(Status.FAILED) from None


def _api_trouble(port: int) -> str | None:
    try:
        reply = httpx.get(f"http://127.0.0.1:{port}/healthz", timeout=10, trust_env=False)
    except httpx.TransportError as error:
        return f"Nothing answers on port {port} ({error})."
    return None if reply.is_success else f"The API answers {reply.status_code}: {reply.text[:200]}"


def _process_trouble(service: Service) -> str | None:
    _adopt_settings()
    from tailbook.upkeep import presence

    machine = socket.gethostname()
    if any((one.kind, one.machine) == (service, machine) for one in _in_database(presence.alive)):
        return None
    return f"No {service} on {machine} has been heard of for {presence.SILENCE_SECONDS} seconds."
