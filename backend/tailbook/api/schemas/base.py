from typing import Annotated, Self

from fastapi import Path
from pydantic import BaseModel, ConfigDict

from tailbook.runs.request import REQUEST_CONFIG
from tailbook.spec.problems import Problem

RowId = Annotated[int, Path(ge=0, lt=2**63)]


class Schema(BaseModel):
    model_config = ConfigDict(from_attributes=True, json_schema_serialization_defaults_required=True)

    @classmethod
    def build(cls, source: object, **derived: object) -> Self:
        """Takes the fields that are not `derived` from the attributes of `source`."""
        copied = {name: getattr(source, name) for name in cls.model_fields.keys() - derived.keys()}
        return cls.model_validate(copied | derived)


class Request(BaseModel):
    """A request's body. A misspelt field is refused, not ignored."""

    model_config = REQUEST_CONFIG


class StrictQuery(BaseModel):
    """A request's query. A misspelt parameter is refused, since ignoring it would give another answer."""

    model_config = ConfigDict(extra="forbid")


class ErrorOut(Schema):
    message: str
    problems: list[Problem] = []
