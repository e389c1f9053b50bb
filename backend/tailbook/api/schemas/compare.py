from datetime import datetime
from typing import Annotated, Literal, Self

from pydantic import Field, StringConstraints

from tailbook.analysis.differences import Kind
from tailbook.analysis.rows import Method, Use, Verdict
from tailbook.api.schemas.base import Request, Schema, StrictQuery
from tailbook.api.schemas.results import MetricOut
from tailbook.measure.units import Unit
from tailbook.results.comparing.comparisons import Comparison
from tailbook.results.comparing.gate import Gate
from tailbook.results.selections import Selection
from tailbook.runs.request import RunRequest
from tailbook.spec.schema import Value


class CompareQuery(StrictQuery):
    base: str = Field(description="`12`, `12,14,15`, `12:build=old` or `latest:EXPERIMENT:branch=main`.")
    candidate: list[str] = Field(min_length=1, max_length=9)
    primary: list[str] = Field([], max_length=50, description="Metrics that decide, in place of the spec's.")
    ignore: list[str] = Field([], max_length=50, description="Parameters and metric labels not to match on.")
    threshold: list[str] = Field(
        [], max_length=50, description="`5%` for all metrics, or `METRIC=5%`. A loss within it is not worse."
    )


class SideOut(Schema):
    selector: str
    fixed_selector: str = Field(description="By run ids, so that it selects the same later.")
    label: str
    title: str = Field(description="Of its run; empty where it has several.")
    run_ids: list[int]
    trials: int = Field(description="Those that succeeded and are not excluded, and so count.")
    left_out: int

    @classmethod
    def of(cls, side: Selection) -> Self:
        succeeded = sum(trial.state == "succeeded" for trial in side.trials)
        return cls(
            selector=side.selector.text,
            fixed_selector=side.selector.fixed_to(side.runs[0].id),
            label=side.label,
            title=side.runs[0].title if len(side.runs) == 1 else "",
            run_ids=[run.id for run in side.runs],
            trials=succeeded,
            left_out=len(side.trials) - succeeded,
        )


class TrialDot(Schema):
    side: Literal["base", "candidate"]
    trial_id: int
    run_id: int
    position: int
    round: int
    value: float
    use: Use = Field(description="An `unpaired` trial does not count, because its partner does not.")


class ComparisonRow(MetricOut):
    params: dict[str, Value] = Field(description="The cell; empty where there is only one.")
    primary: bool
    base: float
    candidate: float
    n: tuple[int, int] = Field(description="Samples on each side: rounds within a run, else runs.")
    change: float | None = Field(description="0.05 is +5%. Null where the base is zero.")
    interval: tuple[float, float] | None = Field(description="95% confidence, around the change.")
    p: float | None = Field(description="After Holm's correction. Null where there are too few samples.")
    threshold: float = Field(description="A change within it counts as `same`.")
    verdict: Verdict
    clipped: list[int] = Field(description="Ids of outlying trials that were clipped.")
    note: str | None
    trials: list[TrialDot] = Field(description="Every trial's value, for a primary row.")


class DifferenceOut(Schema):
    kind: Kind
    name: str
    base: str | None
    candidate: str | None


class UnmatchedCell(Schema):
    side: Literal["base", "candidate"]
    params: dict[str, Value]


class ConfounderOut(Schema):
    code: str
    message: str


class ExclusionIn(Request):
    reason: Annotated[
        str, StringConstraints(strip_whitespace=True, min_length=1, max_length=500, pattern=r"^[^\x00]*$")
    ]


class ExclusionOut(Schema):
    trial_id: int
    run_id: int
    position: int
    round: int
    reason: str
    user: str
    created_at: datetime
    sentence: str


class RerunOut(Schema):
    rounds: int
    trials: int
    request: RunRequest | None = Field(description="For `POST /runs`. Null where `message` says why not.")
    message: str


class BenchstatLine(Schema):
    name: str
    base: float = Field(description="The median.")
    candidate: float
    base_range: str = Field(description="What benchstat prints after ±.")
    candidate_range: str
    delta: str = Field(description="`~` where its test sees no difference.")
    p: float | None = Field(description="Null for the geomean.")
    n: tuple[int, int] | None


class BenchstatTable(Schema):
    metric: str
    unit: Unit | None
    lines: list[BenchstatLine]


class _Judgement(Schema):
    verdict: Verdict
    sentence: str
    rows: list[ComparisonRow]
    missing_primary: list[str] = Field(description="Primary metrics that one side lacks; a gate must fail.")


class CandidateComparison(_Judgement):
    candidate: SideOut
    method: Method
    differences: list[DifferenceOut]
    unmatched: list[UnmatchedCell]
    notes: list[str]
    threshold: float = Field(description="That of the rows which were given none of their own.")
    findings: list[ConfounderOut] = Field(description="Differences that confound the comparison.")
    excluded: list[ExclusionOut]
    rerun: RerunOut | None = Field(description="The run that would settle an inconclusive comparison.")
    benchstat: list[BenchstatTable] = Field(description="For Go benchmarks. It does not decide the verdict.")

    @classmethod
    def of(cls, comparison: Comparison) -> Self:
        return cls.build(
            comparison.judgement,
            candidate=SideOut.of(comparison.candidate),
            sentence=comparison.sentence,
            differences=comparison.differences,
            notes=comparison.notes,
            findings=comparison.findings,
            excluded=comparison.excluded,
            rerun=comparison.rerun,
            benchstat=comparison.benchstat,
        )


class ComparisonOut(_Judgement):
    """The verdict, sentence and rows at the top are the first candidate's."""

    gate: Gate = Field(description="Over all candidates.")
    base: SideOut
    comparisons: list[CandidateComparison]


class DetectableOut(Schema):
    metric: str
    change: float = Field(description="0.05 is 5%. A change this large is found four times in five.")


class SensitivityOut(Schema):
    rounds: int
    metrics: list[DetectableOut] = Field(description="Empty with one round, or with too little history.")
    sentence: str
