"""Parameters and labels as columns, each with one type that holds all of its values."""

from dataclasses import dataclass

import polars as pl
from sqlalchemy import ColumnElement, Text, cast, column, func, select, true
from sqlalchemy.dialects.postgresql import JSONB
from sqlalchemy.orm import InstrumentedAttribute, Session

from tailbook.core.database import Json
from tailbook.results.export.frames import Schema
from tailbook.runs.models import Run


@dataclass(frozen=True)
class Properties:
    prefix: str
    types: Schema

    @property
    def schema(self) -> Schema:
        return {f"{self.prefix}.{name}": kind for name, kind in self.types.items()}

    @property
    def nested(self) -> Schema:
        """How to read them from a JSON object that is named like their prefix."""
        return {self.prefix: pl.Struct(dict(self.types))} if self.types else {}

    def spread(self, frame: pl.DataFrame) -> pl.DataFrame:
        return frame.unnest(self.prefix, separator=".") if self.types else frame


def labels(db: Session, runs: ColumnElement[bool]) -> Properties:
    names = db.scalars(select(func.jsonb_object_keys(Run.labels)).where(runs).distinct())
    return Properties("label", dict.fromkeys(sorted(names), pl.String()))


def params(db: Session, values: InstrumentedAttribute[Json], rows: ColumnElement[bool]) -> Properties:
    sets = select(values).where(rows).distinct().subquery()  # most runs repeat another's
    each = func.jsonb_each(sets.c[0]).table_valued("key", column("value", JSONB)).lateral()
    pair = select(each).join_from(sets, each, true()).distinct().subquery()
    kind = func.jsonb_typeof(pair.c.value)
    is_integer = cast(pair.c.value, Text).regexp_match("^-?[0-9]{1,18}$")
    found = db.execute(
        select(pair.c.key, *map(func.bool_and, (kind == "boolean", is_integer, kind == "number")))
        .group_by(pair.c.key)
        .order_by(pair.c.key)
    )
    types = (pl.Boolean(), pl.Int64(), pl.Float64(), pl.String())
    return Properties("param", {name: types[[*holds, True].index(True)] for name, *holds in found})
