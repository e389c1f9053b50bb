"""What a backup holds, besides the envelope of `container`. Change it by a new `FORMAT`.

backup.json               `Contents`
tables/NAME/000001.zst …  in pieces, the table as PostgreSQL's binary COPY writes it

It holds rows and no schema, which the migrations rebuild. So any version of PostgreSQL can take it.
"""

from datetime import datetime
from typing import Any

import psycopg
from psycopg import sql
from pydantic import BaseModel, Field
from sqlalchemy import Connection, text

FORMAT = 1
CONTENTS = "backup.json"
PIECE_BYTES = 4 * 2**20

# An unlogged table holds nothing that must outlive a crash.
_COLUMNS = text("""
    SELECT relname, array_agg(attname ORDER BY attnum) FROM pg_class JOIN pg_attribute ON attrelid = oid
    WHERE relnamespace = current_schema()::regnamespace AND relkind = 'r' AND relpersistence = 'p'
    AND relname <> 'alembic_version' AND attnum > 0 AND NOT attisdropped AND attgenerated = ''
    GROUP BY relname ORDER BY relname
""")


class Contents(BaseModel):
    created_at: datetime
    revision: str  # of the schema
    runs: int
    keys: list[str] = Field(repr=False)  # if asked for: the secret key, and the old one during a rotation
    tables: dict[str, list[str]]  # with their columns
    sequences: dict[str, int]


def tables(connection: Connection) -> dict[str, list[str]]:
    """As the database has them, so that one of an older or a newer Tailbook can be backed up too."""
    return dict(connection.execute(_COLUMNS).all())


def cursor(connection: Connection) -> psycopg.Cursor[Any]:
    """In the same transaction. SQLAlchemy has no COPY."""
    driver = connection.connection.driver_connection
    assert isinstance(driver, psycopg.Connection)
    return driver.cursor()


def copy_statement(table: str, columns: list[str], *, inward: bool) -> sql.Composed:
    """Frozen rows need no first vacuum, without which no index could answer by itself."""
    return sql.SQL("COPY {} ({}) {}").format(
        sql.Identifier(table),
        sql.SQL(", ").join(map(sql.Identifier, columns)),
        sql.SQL("FROM STDIN (FORMAT binary, FREEZE)" if inward else "TO STDOUT (FORMAT binary)"),
    )


def allow_slow_pipe(connection: Connection) -> None:
    connection.execute(text("SET LOCAL idle_in_transaction_session_timeout = 0"))
    connection.execute(text("SET LOCAL statement_timeout = 0"))
