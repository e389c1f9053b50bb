"""The server's replies, by the names in OpenAPI. Values are in base units.

A field that is not declared here is kept all the same, as plain JSON, so a newer server does no harm.
"""

from datetime import datetime
from typing import Literal

from pydantic import BaseModel, ConfigDict

Value = bool | int | float | str
RunState = Literal["queued", "running", "succeeded", "partial", "failed", "cancelled"]
Verdict = Literal["better", "worse", "mixed", "same", "inconclusive"]


class _Reply(BaseModel):
    model_config = ConfigDict(extra="allow", frozen=True)


class _OfMetric(_Reply):
    metric: str
    unit: str | None
    better: Literal["higher", "lower"] | None


class MetricRange(_OfMetric):
    """The lowest and the highest of a run's cells' medians. They are equal for a run of one cell."""

    low: float
    high: float
    cells: int


class Scalar(_OfMetric):
    value: float


class Trial(_Reply):
    id: int
    round: int
    cell: int
    params: dict[str, Value]
    state: Literal["pending", "running", "succeeded", "failed", "invalid", "cancelled"]
    error: str | None
    measurements: list[Scalar]


class Finding(_Reply):
    code: str
    message: str


class RunSummary(_Reply):
    id: int
    experiment: str
    title: str
    state: RunState
    error: str | None
    params: dict[str, Value]
    matrix: dict[str, list[Value]]
    labels: dict[str, str]
    user: str
    created_at: datetime
    started_at: datetime | None
    finished_at: datetime | None
    trashed_at: datetime | None


class Run(RunSummary):
    trials: list[Trial]
    findings: list[Finding]


class HistoryRow(RunSummary):
    hosts: list[str]
    starred: bool
    baseline: bool
    headline: list[MetricRange]
    columns: list[MetricRange]


class ComparisonRow(_OfMetric):
    params: dict[str, Value]
    primary: bool
    base: float
    candidate: float
    n: tuple[int, int]
    change: float | None  # 0.05 is +5%
    interval: tuple[float, float] | None
    p: float | None
    verdict: Verdict


class Comparison(_Reply):
    verdict: Verdict
    gate: Literal["passed", "failed", "inconclusive"]
    sentence: str
    rows: list[ComparisonRow]
    missing_primary: list[str]
