"""Parameters and labels as columns, each with one type that holds all of its values."""

from dataclasses import dataclass
from typing import Any

import polars as pl
from sqlalchemy import ColumnElement, Text, cast, column, func, select, true
from sqlalchemy.dialects.postgresql import JSONB
from sqlalchemy.orm import InstrumentedAttribute, Session

from tailbook.results.export.frames import Schema


@dataclass(frozen=True)
class Properties:
    prefix: str
    types: Schema

    @classmethod
    def find(
        cls, db: Session, prefix: str, values: InstrumentedAttribute[Any], rows: ColumnElement[bool]
    ) -> "Properties":
        each = func.jsonb_each(values).table_valued("key", column("value", JSONB)).lateral()
        pair = select(each).join_from(values.class_, each, true()).where(rows).distinct().subquery()
        kind = func.jsonb_typeof(pair.c.value)
        is_integer = cast(pair.c.value, Text).regexp_match("^-?[0-9]{1,18}$")
        found = db.execute(
            select(pair.c.key, *map(func.bool_and, (kind == "boolean", is_integer, kind == "number")))
            .group_by(pair.c.key)
            .order_by(pair.c.key)
        )
        types = (pl.Boolean(), pl.Int64(), pl.Float64(), pl.String())
        return cls(prefix, {name: types[[*holds, True].index(True)] for name, *holds in found})

    @property
    def schema(self) -> Schema:
        return {f"{self.prefix}.{name}": kind for name, kind in self.types.items()}

    @property
    def nested(self) -> Schema:
        """How to read them from a JSON object that is named like their prefix."""
        return {self.prefix: pl.Struct(dict(self.types))} if self.types else {}

    def spread(self, frame: pl.DataFrame) -> pl.DataFrame:
        return frame.unnest(self.prefix, separator=".") if self.types else frame
