"""Backup, restore and the secret key. They work on the server's database itself, and not through the API."""

import signal
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import Annotated

import typer

from tailbook.cli import output, progress
from tailbook.cli.common import BadInput, Status, group
from tailbook.cli.files import STANDARD_INPUT
from tailbook.cli.streams import opened, written_whole
from tailbook.measure.units import format_value

keys = group("The key that encrypts hosts' keys and secrets.")
app = typer.Typer()


@app.command()
def backup(
    name: Annotated[str, typer.Argument(metavar="FILE", help="- is standard output.")],
    force: Annotated[bool, typer.Option("--force", help="Replace FILE if it exists.")] = False,
    with_key: Annotated[
        bool,
        typer.Option("--with-key", help="Add the secret key. Whoever reads FILE can then reach your hosts."),
    ] = False,
) -> None:
    """Write the database to one private file. The server may be running."""
    from tailbook.embedded import reaching, rotation
    from tailbook.upkeep.backups.writing import back_up

    size = 0
    with (
        _explained("No backup was made."),
        written_whole(name, force=force) as file,
        reaching.database("read", output.note) as folder,
        progress.transfer(name, None) as advance,
    ):

        def write(piece: bytes) -> None:
            nonlocal size
            size += file.write(piece)
            advance(len(piece))

        held, unreadable = back_up(write, rotation.old_keys(folder), with_key=with_key)
    done = f"Backed up {output.counted(held.runs, 'run')} ({format_value(size, 'B')})"
    key_place = folder.key_file if folder else "TAILBOOK_SECRET_KEY"
    key = (
        "It holds the secret key: whoever can read it can reach your hosts."
        if with_key
        else f"The hosts' keys and secrets in it need {key_place}: keep a copy of that apart."
    )
    if name == STANDARD_INPUT:
        output.note(f"{done}. {key}")
    else:
        document = {"path": name, "size": size, "runs": held.runs, "schema": held.revision}
        output.result(document, f"{done} to {name}. {key}")
    if unreadable:
        output.note(
            f"But the key does not open {output.counted(sum(unreadable.values()), 'stored value')} "
            f"({', '.join(unreadable)}). Is TAILBOOK_SECRET_KEY the server's?"
        )
        raise typer.Exit(Status.FAILED)


@app.command()
def restore(
    name: Annotated[str, typer.Argument(metavar="FILE", help="- is standard input.")],
    replace: Annotated[
        bool, typer.Option("--replace", help="Delete all that the installation holds now.")
    ] = False,
) -> None:
    """Fill an empty installation from a backup. The server must be stopped."""
    if name.isdigit() and not Path(name).exists():
        raise BadInput(f"There is no file {name}. `tailbook untrash {name}` takes a run out of the trash.")
    from tailbook.embedded import reaching
    from tailbook.upkeep.backups.restoring import Backup

    with _explained("Nothing was restored."), opened(name) as pieces:
        source = Backup(partial(next, pieces, b""))
        with reaching.database("create", output.note):
            left_out, locked = source.restore(replace=replace)
    if left_out:
        output.note(f"Left out the tables that are not Tailbook's: {', '.join(left_out)}.")
    if locked:
        output.note("\n".join(locked))
    runs, moment = source.contents.runs, source.contents.created_at.isoformat()
    output.result(
        {"runs": runs, "backed_up_at": moment},
        f"Restored {output.counted(runs, 'run')} and all else as of {output.moment(moment)}.",
    )


@keys.command()
def rotate() -> None:
    """Put every stored key and secret under a new secret key. The server must be stopped."""
    from tailbook.core import migrate, rekeying
    from tailbook.core.database import engine
    from tailbook.embedded import reaching, rotation

    with _explained("No stored value was lost."), reaching.database("change", output.note) as folder:
        if not folder and not rotation.old_keys(None):
            raise BadInput(
                "The key comes from the environment. Move it to TAILBOOK_OLD_SECRET_KEY, "
                "set TAILBOOK_SECRET_KEY to a new one, and run this again."
            )
        migrate.upgrade()
        count = rotation.finish(folder)  # of the environment's old key, or of a rotation that was cut short
        if folder:
            rotation.begin(folder)
            count = rotation.finish(folder)
        with engine().connect() as connection:
            warnings = rekeying.warnings(connection)
    if warnings:
        output.note("\n".join(warnings))
    after = f"It is in {folder.key_file}." if folder else "" if warnings else "Unset TAILBOOK_OLD_SECRET_KEY."
    output.result({"values": count}, f"Put {output.counted(count, 'value')} under the new key. {after}")
    if warnings:
        raise typer.Exit(Status.FAILED)


@contextmanager
def _explained(outcome: str) -> Iterator[None]:
    import psycopg
    from sqlalchemy.exc import ArgumentError, DBAPIError

    from tailbook.core.errors import Refusal
    from tailbook.embedded.system import StartError

    # So that a private PostgreSQL is stopped, and half a file is removed.
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    try:
        yield
    except Refusal as refusal:
        raise BadInput(refusal.message) from None
    except ArgumentError:
        raise BadInput("TAILBOOK_DATABASE_URL is not a valid address.") from None
    except (StartError, DBAPIError, psycopg.Error) as error:
        cause = str(error.orig if isinstance(error, DBAPIError) else error).splitlines()[0]
        output.note(cause if isinstance(error, StartError) else f"{outcome} PostgreSQL says: {cause}")
        raise typer.Exit(Status.FAILED) from None
