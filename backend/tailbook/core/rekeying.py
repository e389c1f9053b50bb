"""Puts stored values under the current key. Columns are found by their names, so none has to be listed."""

from collections import Counter
from collections.abc import Iterable, Iterator

from sqlalchemy import Connection, LargeBinary, Text, cast, column, func, select, table, text, update

from tailbook.core.encryption import Key, current_key, purpose_of

_COLUMNS = text("""
    SELECT table_name, column_name FROM information_schema.columns
    WHERE table_schema = current_schema() AND starts_with(column_name, 'encrypted_') AND data_type = 'bytea'
    ORDER BY 1, 2
""")
_PLACE = column("ctid", Text)  # of a row, in a table of any shape


def columns(connection: Connection) -> list[tuple[str, str]]:
    return [(table_name, name) for table_name, name in connection.execute(_COLUMNS)]


def rekey(connection: Connection, old: Key) -> int:
    """Returns how many values were under `old`. The rest stay as they are, so it can be repeated."""
    new, count = current_key(), 0
    for table_name, name in columns(connection):
        for place, stored in _values(connection, table_name, name, lock=True):
            purpose = purpose_of(stored)
            if (plain := old.open(stored, purpose)) is not None:
                change = update(table(table_name, column(name, LargeBinary)))
                here = text("ctid = CAST(:place AS tid)").bindparams(place=place)
                connection.execute(change.where(here).values({name: new.seal(plain, purpose)}))
                count += 1
    return count


def unreadable(connection: Connection, besides: Iterable[str] = ()) -> dict[str, int]:
    """By `table.column`, how many values open with neither the current key nor one of `besides`."""
    keys = [current_key(), *map(Key, besides)]
    return Counter(
        f"{table_name}.{name}"
        for table_name, name in columns(connection)
        for _, stored in _values(connection, table_name, name, lock=False)
        if all(key.open(stored, purpose_of(stored)) is None for key in keys)
    )


def warnings(connection: Connection) -> list[str]:
    return [
        f"The secret key does not open {count} of the values in {place}. Set the key that they were saved "
        "under as TAILBOOK_OLD_SECRET_KEY and start again, or save them anew."
        for place, count in unreadable(connection).items()
    ]


def _values(connection: Connection, table_name: str, name: str, *, lock: bool) -> Iterator[tuple[str, bytes]]:
    value = table(table_name, column(name, LargeBinary)).c[name]
    query = select(cast(_PLACE, Text), value).where(func.length(value) > 0)
    yield from connection.execute(query.with_for_update() if lock else query).all()
