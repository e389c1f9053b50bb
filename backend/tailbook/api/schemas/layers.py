from typing import Annotated, Self

from pydantic import BaseModel, Field

from tailbook.analysis.layers import breakdown
from tailbook.analysis.layers.breakdown import LayerId, Per
from tailbook.api.schemas.base import Schema
from tailbook.api.schemas.results import ColumnOut
from tailbook.core import limits
from tailbook.results.layers.view import Stack, View

# PostgreSQL's text cannot hold NUL.
MetricKey = Annotated[str, Field(max_length=2000, pattern=r"^[^\x00]+$", description="As the list gives it.")]


class LayersQuery(BaseModel):
    select: list[str] = Field(min_length=1, max_length=10, description="As for /charts.")
    reference: str | None = Field(None, description="Selects one cell of a fio run, in place of a fio step.")


class LayerOut(Schema):
    id: LayerId
    title: str
    time: float = Field(description="Mean seconds for each transaction, with the layers within it.")
    low: float = Field(description="In the quickest trial.")
    high: float
    share: float | None = Field(description="Of the outermost layer; null for one that is not nested.")
    is_nested: bool = Field(description="False if it takes longer than the layer around it.")
    events: float | None = Field(description="Queries, calls or requests for each transaction.")
    each: float | None = Field(description="Mean seconds of one of those.")
    tool: str = Field(description="The source of the metric that it is from.")


class PartOut(Schema):
    layer: LayerId
    place: str = Field(description="As in `in block I/O`.")
    time: float


class ReferenceOut(Schema):
    op: str
    fio: float = Field(description="Mean seconds of one of fio's I/Os.")
    size: float | None = Field(description="Its bytes.")
    traced: float | None = Field(description="Mean seconds of one of the workload's block I/Os.")
    traced_size: float | None = Field(description="Its mean bytes.")
    ratio: float | None


class StackOut(Schema):
    group: int = Field(description="Index into `groups`.")
    per: Per
    role: str | None
    trials: int
    layers: list[LayerOut] = Field(description="Outermost first. One that was not traced is absent.")
    parts: list[PartOut] = Field(description="The nested layers' own times, which add up to the outermost.")
    reference_label: str | None
    references: list[ReferenceOut]
    notes: list[str]

    @classmethod
    def of(cls, stack: Stack) -> Self:
        mean, trials = stack.side.mean, stack.side.trials
        apart, whole = breakdown.exceeded(mean.times), mean.layers[0].time
        layers = [
            LayerOut.build(
                layer,
                title=breakdown.TITLES[layer.id],
                low=min(trial.times[layer.id] for trial in trials),
                high=max(trial.times[layer.id] for trial in trials),
                share=layer.time / whole if whole and layer.id not in apart else None,
                is_nested=layer.id not in apart,
                each=layer.time / layer.events if layer.events else None,
                tool=layer.basis.metric.source,
            )
            for layer in mean.layers
        ]
        return cls.build(
            stack,
            per=mean.per,
            role=mean.role,
            trials=len(trials),
            layers=layers,
            parts=breakdown.parts(mean.times),
            notes=breakdown.caveats(mean),
        )


class SyscallUsage(Schema):
    calls: float
    time: float | None
    mean: float | None


class SyscallRow(Schema):
    call: str
    is_io: bool = Field(description="It only waits for files, and so counts as I/O.")
    usages: list[SyscallUsage | None] = Field(description="For each column; null if it was not seen there.")


class SyscallColumn(Schema):
    group: int
    tracer: str
    role: str | None
    trials: int


class SyscallTable(Schema):
    per: Per | None = Field(description="What `calls` and `time` are for; null for each trial.")
    columns: list[SyscallColumn]
    rows: list[SyscallRow]
    notes: list[str]


class ListedTable(Schema):
    trial_id: int
    metric: str
    is_profile: bool
    artifact_id: int | None
    line: int | None


class ProfileOut(ListedTable):
    group: int


class CauseOut(Schema):
    waker: str | None = Field(description="What woke most of the crowd; null for waits without a crowd.")
    waits: int = Field(description="How many of the listed worst waits it accounts for.")
    longest: float
    at: float = Field(description="When the longest began, in seconds from the step's start.")
    crowd: int = Field(description="The most goroutines that became runnable within 1 ms of one of them.")


class SpikesOut(Schema):
    group: int
    trial_id: int = Field(description="Of the cell's trials, the worst one.")
    sentences: list[str]
    causes: list[CauseOut] = Field(description="Of the worst waits past 1 ms, the commonest first.")


class LayersOut(Schema):
    groups: list[str] = Field(description="The label of each cell, in the order and colours of /charts.")
    sentence: str | None
    stacks: list[StackOut]
    syscalls: SyscallTable | None
    profiles: list[ProfileOut]
    spikes: list[SpikesOut] = Field(description="Of Go's scheduling latency.")
    notes: list[str]
    has_fio_runs: bool = Field(
        description="Some run has measured `fio.total_latency.mean`, as a reference must."
    )

    @classmethod
    def of(cls, view: View) -> Self:
        return cls.build(
            view,
            groups=[group.label for group in view.groups],
            stacks=[StackOut.of(stack) for stack in view.stacks],
            profiles=[ProfileOut.build(listed, group=group) for group, listed in view.profiles],
        )


class TableQuery(BaseModel):
    metric: MetricKey
    offset: int = Field(0, ge=0)
    limit: int = Field(100, ge=1, le=limits.DETAIL_PAGE_SIZE)


class TablePage(Schema):
    columns: list[ColumnOut]
    rows: list[list[str | float | None]]
    total: int


class FlameQuery(BaseModel):
    metric: MetricKey
    zoom: str = Field("", description="The beginning of a stack: `program;outermost;…`.")
    search: str = Field("", max_length=200, description="Part of a frame's name, in any case.")


class FrameOut(Schema):
    name: str
    parent: int | None = Field(description="Index of an earlier frame; null right within the zoom.")
    depth: int
    start: float = Field(description="In samples, from the left edge.")
    samples: float
    own: float = Field(description="Samples in which it was the innermost frame.")
    matches: bool


class FlameOut(Schema):
    samples: float
    shown: float = Field(description="Samples within the zoom.")
    matched: float | None = Field(description="Of those, the ones with a frame that the search finds.")
    frames: list[FrameOut]
    is_cut: bool = Field(description="Narrow frames are left out, until a zoom widens them.")
