from typing import Annotated, Literal, Self

from pydantic import BaseModel, Field, FiniteFloat

from tailbook.api.schemas.base import Schema
from tailbook.measure.units import Better, Unit
from tailbook.results.charts.kinds import KINDS
from tailbook.results.summaries import CellMetric, MetricRange
from tailbook.spec.schema import Value


class MetricOut(Schema):
    metric: str
    unit: Unit | None
    better: Better | None


class _Described(MetricOut):
    source: str
    name: str
    labels: dict[str, str]
    artifact_id: int | None
    line: int | None


class ScalarOut(_Described):
    kind: Literal["scalar"]
    stat: str | None
    value: float


class SeriesOut(_Described):
    kind: Literal["series"]
    stat: str | None
    times: list[float]
    values: list[float]


class HistogramOut(_Described):
    kind: Literal["histogram"]
    count: int
    buckets: list[tuple[float | None, float | None, int]]


class ColumnOut(Schema):
    name: str
    unit: Unit | None


class TableOut(_Described):
    kind: Literal["table"]
    columns: list[ColumnOut]
    rows: list[list[str | float | None]]


MeasurementOut = Annotated[ScalarOut | SeriesOut | HistogramOut | TableOut, Field(discriminator="kind")]


class EvidenceOut(Schema):
    trial_id: int
    metric: str | None
    artifact_id: int | None
    line: int | None


class FindingOut(Schema):
    code: str
    message: str
    evidence: list[EvidenceOut]


class RunMetricOut(MetricOut):
    """The lowest and the highest of the cells' medians; they are equal for a run of one cell."""

    low: float
    high: float
    cells: int

    @classmethod
    def of(cls, one: MetricRange) -> Self:
        m = one.stored
        return cls(metric=m.key, unit=m.unit, better=m.better, low=one.low, high=one.high, cells=one.cells)


class CellMetricOut(MetricOut):
    """The median and range over a cell's succeeded trials. The provenance is the middle trial's."""

    median: float
    min: float
    max: float
    n: int
    artifact_id: int | None
    line: int | None

    @classmethod
    def of(cls, one: CellMetric) -> Self:
        return cls.build(one, metric=one.stored.key, unit=one.stored.unit, better=one.stored.better)


class CellSummaryOut(Schema):
    cell: int
    selector: str = Field(description="Selects this cell in /charts and /compare.")
    params: dict[str, Value] = Field(description="The swept ones only.")
    trials: int
    succeeded: int = Field(description="Those that succeeded and are not excluded, and so count.")
    metrics: list[CellMetricOut]


class ResultSummary(Schema):
    headline: list[RunMetricOut]
    cells: list[CellSummaryOut]


class ChartQuery(BaseModel):
    select: list[str] = Field(
        min_length=1, max_length=10, description="`12`, `12:build=old`, `12:@cell=2` or `12:@trial=345`."
    )
    chart: list[str] = Field(
        [], max_length=40, description="Ids from `available`, joined by `|` to overlay; else the main charts."
    )
    band: bool = Field(False, description="Adds the range across a cell's trials, as `low` and `high`.")
    pixels: int = Field(600, ge=1, le=5000, description="Each keeps its lowest and highest point.")
    start: FiniteFloat | None = Field(None, description="Seconds; with `end`, zooms the charts over time.")
    end: FiniteFloat | None = None


class ChartGroup(Schema):
    """One cell of one selection. Give it one colour in every chart."""

    selection: int = Field(description="Index into the request's `select`.")
    label: str
    run_ids: list[int]
    trials: int


class Tick(Schema):
    value: float
    text: str


class Axis(Schema):
    title: str
    unit: Unit | None
    log: bool
    ticks: list[Tick] | None = Field(description="Set for the percentile axis, whose values are 1 / (1 - q).")


class HeatCells(Schema):
    """The cells that counted anything. A column lies between two of `x`, and a row between two `edges`."""

    columns: list[int]
    rows: list[int]
    counts: list[float] = Field(description="Fractional where the tool's bucket spans several rows.")


class Trace(Schema):
    group: int = Field(description="Index into `groups`.")
    variant: str = Field(description="Tells a group's traces apart, as in `p99` or `read p50`; may be empty.")
    metric: str
    x: list[float]
    y: list[float]
    low: list[float | None] | None = Field(
        description="The range across trials, and a percentile's bounds, which are null at an open end."
    )
    high: list[float | None] | None
    cells: HeatCells | None = Field(description="Of a heatmap, whose `y` is empty.")
    samples: int = Field(description="Points before thinning, or the values that a histogram counted.")
    warmup: float = Field(description="Seconds at the start that are drawn, but left out of summaries.")
    trial_id: int | None = Field(description="Null where several trials are merged.")
    artifact_id: int | None
    line: int | None


class ChartInfo(Schema):
    id: str
    kind: str = Field(json_schema_extra={"enum": [*KINDS]})
    title: str
    unit: Unit | None
    observed: bool = Field(description="Whether it shows collectors alone, and no workload.")


class Chart(ChartInfo):
    is_over_time: bool = Field(description="Whether `x` is the step's time, which `start` and `end` zoom.")
    x: Axis
    y: Axis
    edges: list[float] | None = Field(description="A histogram's bin edges; each trace's `x` is the centres.")
    percentiles: list[float] | None = Field(description="The percentile of each `x` of a curve, as in 99.9.")
    scale: list[float] | None = Field(description="The ends of a heatmap's colours, in counts a second.")
    traces: list[Trace]
    notes: list[str]


class Charts(Schema):
    groups: list[ChartGroup]
    available: list[ChartInfo]
    charts: list[Chart]
    notes: list[str]
