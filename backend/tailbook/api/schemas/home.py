from pydantic import Field

from tailbook.api.schemas.base import Schema
from tailbook.api.schemas.history import HistoryRow
from tailbook.api.schemas.runs import QueueEntry
from tailbook.api.schemas.trends import ChangePointOut


class HomeOut(Schema):
    running: list[QueueEntry] = Field(description="And waiting, oldest first")
    finished: list[HistoryRow] = Field(description="The last ten")
    regressions: list[ChangePointOut] = Field(description="The newest ten that are new or being investigated")
