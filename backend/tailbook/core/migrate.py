"""Brings the database to the newest schema, and leaves one from a newer Tailbook alone."""

from functools import cache
from typing import Literal

from alembic import command
from alembic.config import Config
from alembic.runtime.migration import MigrationContext
from alembic.script import ScriptDirectory
from sqlalchemy import Connection

from tailbook.core.database import engine
from tailbook.core.errors import Conflict
from tailbook.core.locks import take_turn
from tailbook.core.paths import bundled


def alembic_config() -> Config:
    scripts = bundled("migrations", in_checkout="migrations")
    config = Config()
    config.set_main_option("script_location", str(scripts).replace("%", "%%"))
    return config


@cache
def revisions() -> list[str]:
    """Those that this Tailbook knows, oldest first."""
    scripts = ScriptDirectory.from_config(alembic_config())
    return [script.revision for script in scripts.walk_revisions()][::-1]


def revision_of(connection: Connection) -> str | None:
    return MigrationContext.configure(connection).get_current_revision()


def standing(connection: Connection) -> Literal["empty", "older", "current", "newer"]:
    revision = revision_of(connection)
    if revision is None:
        return "empty"
    if revision not in revisions():
        return "newer"
    return "current" if revision == revisions()[-1] else "older"


def claim(connection: Connection) -> None:
    """Gives the schema to this transaction alone, unless it is of a newer Tailbook."""
    take_turn(connection, "schema")
    if standing(connection) == "newer":
        raise Conflict(
            f"The database is from a newer Tailbook (its schema is {revision_of(connection)}, and this one "
            f"knows up to {revisions()[-1]}), so it is left untouched. Start the newer Tailbook, or restore "
            "a backup from before the upgrade into an empty data folder or database."
        )


def upgrade_within(connection: Connection, revision: str = "head") -> None:
    claim(connection)
    config = alembic_config()
    config.attributes["connection"] = connection
    command.upgrade(config, revision)


def upgrade() -> None:
    """In one transaction, so a migration that fails or is cut short changes nothing."""
    with engine().begin() as connection:
        upgrade_within(connection)
