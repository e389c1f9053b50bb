"""The connection pool and the base of every table. Whoever opens a transaction commits, never a service."""

import select
import time
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import UTC, datetime
from functools import cache
from typing import Annotated, Any, ClassVar, Self, cast

import orjson
import psycopg
from sqlalchemy import (
    BigInteger,
    DateTime,
    Engine,
    Identity,
    MetaData,
    Text,
    create_engine,
    event,
    func,
    make_url,
)
from sqlalchemy.dialects.postgresql import JSONB
from sqlalchemy.engine.interfaces import DBAPIConnection
from sqlalchemy.exc import InvalidatePoolError
from sqlalchemy.orm import DeclarativeBase, Session, mapped_column
from sqlalchemy.pool import ConnectionPoolEntry

from tailbook.core.settings import settings

Id = Annotated[int, mapped_column(BigInteger, Identity(), primary_key=True)]
CreatedAt = Annotated[datetime, mapped_column(server_default=func.now())]
Json = dict[str, Any]

_TRUSTED_SECONDS = 5  # for which an idle connection is taken to be good


class Base(DeclarativeBase):
    metadata = MetaData(
        naming_convention={
            "pk": "%(table_name)s_pkey",
            "fk": "%(table_name)s_%(column_0_name)s_fkey",
            "uq": "%(table_name)s_%(column_0_N_name)s_key",
            "ix": "%(table_name)s_%(column_0_N_name)s_idx",
        }
    )
    type_annotation_map: ClassVar[dict[Any, Any]] = {
        int: BigInteger,
        str: Text,
        datetime: DateTime(timezone=True),
        Json: JSONB,
        list[Json]: JSONB,
        dict[str, str]: JSONB,
    }


class _BinaryCursor(psycopg.Cursor[Any]):
    """SQLAlchemy asks for results as text, and bytes in hexadecimal take three times as long."""

    def execute(self, query: Any, params: Any = None, **options: Any) -> Self:
        # Without parameters it may be a script of several statements, which can only answer in text.
        return super().execute(query, params, **({"binary": bool(params)} | options))


@cache
def engine() -> Engine:
    made = create_engine(
        make_url(settings().database_url).set(drivername="postgresql+psycopg"),
        pool_size=10,
        max_overflow=10,
        pool_use_lifo=True,  # the last one used has its statements prepared
        json_serializer=orjson.dumps,
        json_deserializer=orjson.loads,
        hide_parameters=True,
        connect_args={
            "connect_timeout": 10,
            "cursor_factory": _BinaryCursor,
            # Compiling a query takes longer than any of ours runs. A frozen process must not keep its locks.
            "options": "-c timezone=UTC -c jit=off -c idle_in_transaction_session_timeout=60s",
        },
    )
    event.listen(made, "checkin", _note_return)
    event.listen(made, "checkout", _ping_if_doubtful)
    return made


def _note_return(_connection: object, entry: ConnectionPoolEntry) -> None:
    entry.info["returned"] = time.monotonic()


def _ping_if_doubtful(connection: psycopg.Connection[Any], entry: ConnectionPoolEntry, _: object) -> None:
    """In place of `pool_pre_ping`, which costs every transaction a round trip.

    A server that stops or dies makes the socket readable. Only a broken network is silent.
    """
    idle = time.monotonic() - entry.info.get("returned", time.monotonic())
    try:
        readable = select.poll()
        readable.register(connection.fileno(), select.POLLIN)
        if readable.poll(0) or idle > _TRUSTED_SECONDS:
            engine().dialect.do_ping(cast(DBAPIConnection, connection))
    except psycopg.Error as error:
        raise InvalidatePoolError from error


@contextmanager
def transaction() -> Iterator[Session]:
    with Session(engine(), expire_on_commit=False) as db, db.begin():
        yield db


@contextmanager
def autocommitting() -> Iterator[Session]:
    """Each statement stands alone, which saves the round trips of BEGIN and COMMIT."""
    with Session(_autocommitting(engine()), expire_on_commit=False) as db, db.begin():
        yield db


@cache
def _autocommitting(pooled: Engine) -> Engine:
    return pooled.execution_options(isolation_level="AUTOCOMMIT")


def now() -> datetime:
    return datetime.now(UTC)
