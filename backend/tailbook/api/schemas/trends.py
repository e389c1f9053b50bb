from datetime import datetime
from typing import Annotated

from pydantic import Field

from tailbook.api.schemas.base import Request, Schema, StrictQuery
from tailbook.api.schemas.compare import DifferenceOut
from tailbook.api.schemas.results import MetricOut
from tailbook.core import limits
from tailbook.results.history.query import Term
from tailbook.results.trends.models import ChangeState, Direction
from tailbook.spec.schema import Value

MOST_TRIAGED = 500  # change points in one request

_Id = Annotated[int, Field(ge=0, lt=2**63)]


class TrendSummary(Schema):
    experiment: str
    runs: int = Field(description="Of its longest line.")
    lines: int
    last_at: datetime
    open_regressions: int


class TrendPlace(Schema):
    name: str = Field(description="The label's value. By date, the run's commit or version if it has one.")
    at: datetime
    run_ids: list[int]


class TrendPointOut(Schema):
    place: int = Field(description="An index into `places`.")
    run_id: int = Field(description="The newest, where several runs share the place.")
    runs: int
    trials: int
    value: float = Field(description="The median of a run's trials; of several runs, the median of those.")
    low: float = Field(description="The lowest trial.")
    high: float


class _Step(Schema):
    id: int
    before: float = Field(description="The median of the runs since the step before, 100 at most.")
    after: float
    change: float | None = Field(description="0.05 is +5%. Null where `before` is zero.")
    direction: Direction
    state: ChangeState


class TrendStep(_Step):
    place: int = Field(description="Of the first run after the step.")


class TrendLineOut(Schema):
    name: str
    params: dict[str, Value]
    colour: int = Field(description="A cell has the same in every chart.")
    points: list[TrendPointOut]
    changes: list[TrendStep]


class TrendMark(Schema):
    place: int
    texts: list[str]


class TrendChart(MetricOut):
    lines: list[TrendLineOut]
    marks: list[TrendMark] = Field(description="Where the spec or the hosts changed.")


class TrendOut(Schema):
    experiment: str
    by: str
    branch: str
    places: list[TrendPlace]
    charts: list[TrendChart]
    axes: list[str] = Field(description="What `by` can be for these runs.")
    branches: list[str]
    metrics: list[str]
    params: dict[str, list[str]] = Field(description="The values of the parameters that tell cells apart.")
    notes: list[str] = Field(description="On what is left out.")
    updating: bool = Field(description="Some results, of any experiment, have yet to be taken in.")


class ChangeSide(Schema):
    run_id: int = Field(description="The run next to the step.")
    run_ids: list[int] = Field(description="The nearest runs on this side, oldest first.")
    commit: str | None
    version: str | None
    selector: str = Field(description="For `GET /compare`. Empty once all of the runs are deleted.")


class ChangePointOut(_Step, MetricOut):
    experiment: str
    params: dict[str, Value]
    branch: str
    at: datetime = Field(description="The date of the first run after the step.")
    base: ChangeSide
    candidate: ChangeSide
    sentence: str
    note: str
    user: str | None = Field(description="Who last set the state or the note.")
    state_at: datetime | None
    found_at: datetime
    withdrawn: bool = Field(description="The results no longer show it.")
    ignore: list[str] = Field(description="For `GET /compare`, with the two selectors.")
    path: str = Field(description="Of its page.")
    compare_path: str | None = Field(description="Of the page that compares its two sides.")


class ChangePointDetail(ChangePointOut):
    differences: list[DifferenceOut] | None = Field(
        description="What else changed between the two runs next to the step. Null where one is gone."
    )


class ChangePointPage(Schema):
    change_points: list[ChangePointOut]
    next_cursor: int | None


class ChangePointQuery(StrictQuery):
    experiment: Term | None = None
    branch: Term | None = None
    state: list[ChangeState] = Field([], max_length=4)
    direction: Direction | None = None
    open: bool = Field(False, description="Only regressions that are new or being investigated.")
    cursor: _Id | None = None
    limit: int = Field(50, ge=1, le=limits.PAGE_SIZE)


class Triage(Request):
    """What is left out stays as it was."""

    state: ChangeState | None = None
    note: Term | None = None


class BulkTriage(Triage):
    ids: list[_Id] = Field(min_length=1, max_length=MOST_TRIAGED)
