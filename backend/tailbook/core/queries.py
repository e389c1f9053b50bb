"""Lists of any length, into a query and out of it."""

from collections.abc import Iterable, Sequence
from typing import Any, TypeVar

from sqlalchemy import JSON, ColumnElement, SQLColumnExpression, any_, bindparam, func, literal
from sqlalchemy.dialects.postgresql import ARRAY, aggregate_order_by
from sqlalchemy.orm import QueryableAttribute

T = TypeVar("T")


def among(column: QueryableAttribute[T], values: Iterable[T]) -> ColumnElement[bool]:
    """Like `in_`, but one array parameter: a statement may have only 65,535."""
    return column == any_(literal(list(values), ARRAY(column.type)))


def among_given(column: QueryableAttribute[T], name: str) -> ColumnElement[bool]:
    """`among`, for a statement that is built once and given the list when it is run."""
    return column == any_(bindparam(name, type_=ARRAY(column.type)))


def json_rows(
    columns: Sequence[SQLColumnExpression[Any]], *, order_by: Sequence[SQLColumnExpression[Any]] = ()
) -> ColumnElement[Any]:
    """A group's rows as one list of lists, or NULL for none. They then come with their parent's row."""
    row = func.json_build_array(*columns)
    return func.json_agg(aggregate_order_by(row, *order_by) if order_by else row, type_=JSON)
