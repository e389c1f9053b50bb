"""Rows as a data frame, by way of JSON: making an object of each value takes longer than all the rest."""

from typing import Any

import polars as pl
from sqlalchemy import Select, Text, cast, func, select
from sqlalchemy.orm import Session

Schema = dict[str, pl.DataType]


def of_json(lines: bytes, schema: Schema) -> pl.DataFrame:
    if not lines:
        return pl.DataFrame(schema=schema)
    # Polars' reader would guess the form of every time anew.
    times = {name: pl.String() for name, kind in schema.items() if kind == pl.Datetime}
    frame = pl.read_ndjson(lines, schema=schema | times)
    return frame.with_columns(pl.col(name).str.to_datetime("%Y-%m-%dT%H:%M:%S%.f%:z") for name in times)


def of_query(db: Session, query: Select[*tuple[Any, ...]], schema: Schema) -> pl.DataFrame:
    """In no particular order."""
    row = cast(func.row_to_json(query.subquery().table_valued()), Text)
    return of_json((db.scalar(select(func.string_agg(row, "\n"))) or "").encode(), schema)
