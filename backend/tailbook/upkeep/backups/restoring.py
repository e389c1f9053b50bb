"""Restores a backup in one transaction: if anything fails or is cut short, the database stays as it was."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from itertools import groupby
from typing import NamedTuple

import zstandard
from psycopg.sql import SQL, Identifier
from pydantic import ValidationError
from sqlalchemy import Connection, exists, func, inspect, select, table, text

from tailbook.core import migrate, rekeying
from tailbook.core.database import engine
from tailbook.core.encryption import Key
from tailbook.core.errors import Conflict
from tailbook.upkeep.backups import contents
from tailbook.upkeep.backups.contents import Contents
from tailbook.upkeep.container import Reader, Unreadable
from tailbook.upkeep.tables import all_tables

_VIEWS_SCHEMA = "history"

# Which rows are somebody's work, in the tables that merely starting Tailbook writes to. In the rest, all are.
_WORK = {
    "users": "email <> 'owner'",
    "hosts": "name <> 'local'",
    "spec_versions": "author_id IS NOT NULL",
    **dict.fromkeys(("experiments", "blobs", "blob_chunks", "tokens", "invitations"), "false"),
    **dict.fromkeys(("processes", "audit_entries", "sign_in_attempts", "trend_clock"), "false"),
}
_FOREIGN_KEYS = text("""
    SELECT relname, conname, pg_get_constraintdef(k.oid)
    FROM pg_constraint k JOIN pg_class t ON t.oid = conrelid
    WHERE contype = 'f' AND relnamespace = current_schema()::regnamespace AND relname = ANY(:tables)
""")
_INDEXES = text("""
    SELECT indexrelid::regclass::text, pg_get_indexdef(indexrelid)
    FROM pg_index JOIN pg_class t ON t.oid = indrelid
    WHERE relnamespace = current_schema()::regnamespace AND relname = ANY(:tables)
    AND indexrelid NOT IN (SELECT conindid FROM pg_constraint WHERE contype <> 'f')
""")
_TRIGGER_FUNCTIONS = text("""
    SELECT DISTINCT tgfoid::regprocedure::text FROM pg_trigger JOIN pg_class t ON t.oid = tgrelid
    WHERE NOT tgisinternal AND relnamespace = current_schema()::regnamespace AND relname = ANY(:tables)
""")


class Restored(NamedTuple):
    left_out: list[str]  # the backup's tables that are not Tailbook's
    locked: list[str]  # sentences on the values that stay under a key that the backup lacks


class Backup:
    """Reads its beginning at once, so that a wrong file is refused before any database is touched."""

    def __init__(self, receive: Callable[[], bytes]) -> None:
        self._reader = reader = Reader(receive, "backup", contents.FORMAT)
        reader.expect(contents.CONTENTS)
        try:
            self.contents = Contents.model_validate_json(reader.whole(contents.PIECE_BYTES))
        except ValidationError:
            raise reader.damaged(f"{contents.CONTENTS} cannot be read") from None
        if self.contents.revision not in migrate.revisions():
            raise Unreadable(
                f"The backup is of a newer Tailbook's database (schema {self.contents.revision}). "
                "Restore it with that Tailbook, or a later one."
            )

    def restore(self, *, replace: bool) -> Restored:
        with engine().begin() as connection:
            contents.allow_slow_pipe(connection)
            migrate.claim(connection)
            _clear(connection, replace=replace)
            others = contents.tables(connection).keys()
            migrate.upgrade_within(connection, self.contents.revision)
            own = sorted(contents.tables(connection).keys() - others)
            if missing := [name for name in own if name not in self.contents.tables]:
                raise self._reader.damaged(f"it lacks the table {missing[0]}")
            with _unchecked(connection, own):
                self._load(connection, own)
            for name, value in self.contents.sequences.items():
                if not any(name.startswith(f"{other}_") for other in others):
                    connection.execute(select(func.setval(func.to_regclass(func.quote_ident(name)), value)))
            migrate.upgrade_within(connection)
            for key in self.contents.keys:
                rekeying.rekey(connection, Key(key))
            connection.execute(text("ANALYZE"))
            return Restored(sorted(self.contents.tables.keys() - own), rekeying.warnings(connection))

    def _load(self, connection: Connection, own: list[str]) -> None:
        members = iter(self._reader.advance, None)
        for name, pieces in groupby(members, lambda path: path.removeprefix("tables/").rpartition("/")[0]):
            if name in own:
                statement = contents.copy_statement(name, self.contents.tables[name], inward=True)
                with contents.cursor(connection).copy(statement) as rows:
                    for _ in pieces:
                        rows.write(self._piece())

    def _piece(self) -> bytes:
        try:
            with zstandard.ZstdDecompressor().stream_reader(
                self._reader.whole(2 * contents.PIECE_BYTES)
            ) as data:
                return data.read(contents.PIECE_BYTES + 1)
        except zstandard.ZstdError:
            raise self._reader.damaged(f"{self._reader.name} cannot be unpacked") from None


def _clear(connection: Connection, *, replace: bool) -> None:
    """Drops all that the migrations made. Tables of others stay."""
    if not migrate.revision_of(connection):
        return
    names = sorted(all_tables().tables.keys() & inspect(connection).get_table_names())
    filled = [
        name
        for name in names
        if connection.scalar(select(exists().select_from(table(name)).where(text(_WORK.get(name, "true")))))
    ]
    if filled and not replace:
        runs = connection.scalar(text("SELECT count(*) FROM runs"))
        raise Conflict(
            f"This installation is not empty: it has {f'{runs:,} runs' if runs > 1 else 'data'} "
            f"({', '.join(filled)}). Nothing was changed. Restore into an empty one, "
            "or give --replace to delete all that it holds."
        )
    functions = connection.scalars(_TRIGGER_FUNCTIONS, {"tables": names}).all()
    execute = contents.cursor(connection).execute
    execute(SQL("DROP SCHEMA IF EXISTS {} CASCADE").format(Identifier(_VIEWS_SCHEMA)))
    execute(SQL("DROP TABLE alembic_version, {} CASCADE").format(SQL(", ").join(map(Identifier, names))))
    for signature in functions:
        execute(SQL("DROP FUNCTION {}").format(SQL(signature)))


@contextmanager
def _unchecked(connection: Connection, names: list[str]) -> Iterator[None]:
    """Empty tables that can be filled in any order. On leaving, their foreign keys are checked.

    Their indexes are built then too, which is several times quicker than adding row after row to them.
    """
    execute = contents.cursor(connection).execute
    keys = connection.execute(_FOREIGN_KEYS, {"tables": names}).all()
    for name, key, _ in keys:
        execute(SQL("ALTER TABLE {} DROP CONSTRAINT {}").format(Identifier(name), Identifier(key)))
    indexes = connection.execute(_INDEXES, {"tables": names}).all()
    for index, _ in indexes:
        execute(SQL("DROP INDEX {}").format(SQL(index)))
    for name in names:
        execute(SQL("ALTER TABLE {0} DISABLE TRIGGER USER; TRUNCATE {0}").format(Identifier(name)))
    yield
    for _, definition in indexes:
        execute(SQL(definition))
    for name in names:
        execute(SQL("ALTER TABLE {} ENABLE TRIGGER USER").format(Identifier(name)))
    for name, key, definition in keys:
        add = SQL("ALTER TABLE {} ADD CONSTRAINT {} {}")
        execute(add.format(Identifier(name), Identifier(key), SQL(definition)))
