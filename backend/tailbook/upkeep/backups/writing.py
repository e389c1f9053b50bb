"""Writes the database as it was at one moment, while others may go on changing it."""

from collections.abc import Callable, Iterator

import zstandard
from sqlalchemy import Connection, text

from tailbook.core import migrate, rekeying
from tailbook.core.database import engine, now
from tailbook.core.errors import Conflict
from tailbook.core.settings import settings
from tailbook.upkeep import container
from tailbook.upkeep.backups import contents
from tailbook.upkeep.backups.contents import Contents
from tailbook.upkeep.container import Member

_SEQUENCES = text("""
    SELECT sequencename, last_value FROM pg_sequences
    WHERE schemaname = current_schema() AND last_value IS NOT NULL
""")


def back_up(
    write: Callable[[bytes], object], old_keys: list[str], *, with_key: bool
) -> tuple[Contents, dict[str, int]]:
    """Also returns how many values, by column, none of the installation's keys opens."""
    with engine().connect().execution_options(isolation_level="REPEATABLE READ") as connection:
        if not migrate.revision_of(connection):
            raise Conflict("The database holds no Tailbook, so there is nothing to back up.")
        connection.rollback()
        contents.allow_slow_pipe(connection)
        # Before the first query, which fixes the snapshot. No migration can commit from then on.
        connection.execute(text("LOCK TABLE alembic_version IN SHARE MODE"))
        held = Contents(
            created_at=now(),
            revision=migrate.revision_of(connection),
            runs=connection.scalar(text("SELECT count(*) FROM runs")),
            keys=[settings().secret_key.get_secret_value(), *old_keys] if with_key else [],
            tables=contents.tables(connection),
            sequences=dict(connection.execute(_SEQUENCES).all()),
        )
        for piece in container.write(_members(connection, held)):
            write(piece)
        return held, rekeying.unreadable(connection, besides=old_keys)


def _members(connection: Connection, held: Contents) -> Iterator[Member]:
    yield container.label("backup", contents.FORMAT)
    yield Member.of(contents.CONTENTS, held.model_dump_json().encode())
    compressor = zstandard.ZstdCompressor(1, write_checksum=True)
    for table, columns in held.tables.items():
        for number, piece in enumerate(_pieces(connection, table, columns), 1):
            yield Member.of(f"tables/{table}/{number:06}.zst", compressor.compress(piece))


def _pieces(connection: Connection, table: str, columns: list[str]) -> Iterator[bytearray]:
    pending = bytearray()
    with contents.cursor(connection).copy(contents.copy_statement(table, columns, inward=False)) as rows:
        for row in rows:
            pending += row
            while len(pending) > contents.PIECE_BYTES:
                yield pending[: contents.PIECE_BYTES]
                del pending[: contents.PIECE_BYTES]
    yield pending
