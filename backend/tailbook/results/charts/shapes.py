"""What a chart is made of."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from typing import NamedTuple, Protocol

import numpy as np

from tailbook.analysis.primary import OBSERVERS
from tailbook.measure.kinds import Floats, Kind, Measurement
from tailbook.measure.units import Unit
from tailbook.results.charts import naming
from tailbook.results.models import StoredMetric


class Item(NamedTuple):
    trial_id: int
    position: int
    metric_id: int
    kind: Kind
    timed: bool
    warmup: float
    artifact_id: int | None
    line: int | None


class Loaded(Protocol):
    def __getitem__(self, item: Item) -> Measurement: ...


@dataclass(frozen=True)
class ChartKind:
    name: str  # begins a chart's id
    title: str  # follows the quantity, as in "Latency over time"
    draw: Callable[["Entry", Loaded, "View"], "Chart"]
    of: tuple[Kind, ...]
    units: tuple[Unit, ...] | None = None  # None for any
    is_over_time: bool = False  # shows a cell's typical trial; the others merge its trials
    has_band: bool = False  # over time, it also reads the other trials if the view asks for a band
    is_main: bool = True  # drawn without being asked for

    def suits(self, kind: Kind, unit: Unit | None) -> bool:
        return kind in self.of and (self.units is None or unit in self.units)


@dataclass(frozen=True)
class Source:
    """One metric of one group, in each of its trials. The typical trial comes first."""

    group: int
    stored: StoredMetric
    items: list[Item]


@dataclass(frozen=True)
class Entry:
    """Tools share names, so everything with one name and unit is on one chart.

    A collector that reports a name beside another `tool` gets a chart of its own, and so does each `part`:
    one set of labels among several.
    """

    drawn_as: ChartKind
    name: str
    unit: Unit | None
    sources: list[Source] = field(default_factory=list, compare=False)
    tool: str = ""
    part: str = ""
    overlaid: tuple["Entry", ...] = ()

    @property
    def kind(self) -> str:
        return self.drawn_as.name

    @property
    def id(self) -> str:
        own = f"{self.kind}:{self.tool and self.tool + '.'}{self.name}{self.part}:{self.unit or ''}"
        return "|".join([own, *(other.id for other in self.overlaid)])

    @property
    def observed(self) -> bool:
        return all(source.stored.source in OBSERVERS for source in self.sources)

    @property
    def quantity(self) -> str:
        tools = {source.stored.source for source in self.sources}
        own = naming.quantity(self.name, tools.pop() if len(tools) == 1 else "")
        return " and ".join(dict.fromkeys([own, *(other.quantity for other in self.overlaid)]))

    @property
    def title(self) -> str:
        return " ".join(
            filter(None, (self.quantity, self.part and f"({self.part[1:-1]})", self.drawn_as.title))
        )


@dataclass(frozen=True)
class View:
    pixels: int
    start: float | None = None
    end: float | None = None
    band: bool = False


@dataclass(frozen=True)
class Tick:
    value: float
    text: str


@dataclass(frozen=True)
class Axis:
    title: str
    unit: Unit | None
    log: bool = False
    ticks: list[Tick] | None = None


@dataclass(frozen=True)
class HeatCells:
    columns: list[int]
    rows: list[int]
    counts: list[float]


@dataclass(frozen=True)
class Trace:
    group: int
    variant: str
    metric: str
    x: Floats
    y: Floats
    samples: int
    warmup: float
    trial_id: int | None
    artifact_id: int | None
    line: int | None
    low: list[float | None] | None = None
    high: list[float | None] | None = None
    cells: HeatCells | None = None


@dataclass
class Chart:
    id: str
    kind: str
    title: str
    unit: Unit | None
    observed: bool
    is_over_time: bool
    x: Axis
    y: Axis
    edges: list[float] | None = None
    percentiles: list[float] | None = None
    scale: list[float] | None = None
    traces: list[Trace] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)


def empty_chart(entry: Entry, x: Axis, y: Axis) -> Chart:
    return Chart(
        entry.id, entry.kind, entry.title, entry.unit, entry.observed, entry.drawn_as.is_over_time, x, y
    )


def trace_of(
    entry: Entry, source: Source, x: Floats, y: Floats, samples: int, stat: str | None = None
) -> Trace:
    metric, item = source.stored, source.items[0]
    beside = [other.stored for other in entry.sources if other.group == source.group]
    words = [metric.source] if any(other.source != metric.source for other in beside) else []
    words += [metric.name] if any(other.stored.name != metric.name for other in entry.sources) else []
    # The kind of operation is always named: reads and writes of two runs must not pass for the same thing.
    words += [
        value if name in ("op", "call") else f"{name}={value}"
        for name, value in sorted(metric.labels.items())
        if name in ("op", "call") or any(other.labels.get(name) != value for other in beside)
    ]
    timed = entry.drawn_as.is_over_time
    single = timed or len(source.items) == 1
    return Trace(
        group=source.group,
        variant=" ".join(filter(None, [*words, stat])),
        metric=metric.key if stat in (None, metric.stat) else replace(metric.identity, stat=stat).key,
        x=np.ascontiguousarray(x, np.float64),
        y=np.ascontiguousarray(y, np.float64),
        samples=samples,
        warmup=item.warmup if timed else 0,
        trial_id=item.trial_id if single else None,
        artifact_id=item.artifact_id if single else None,
        line=item.line if single else None,
    )
