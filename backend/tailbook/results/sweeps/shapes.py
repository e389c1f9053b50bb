"""What a view of a sweep is made of. Every view is panels of points; a point is one cell."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Literal

from tailbook.analysis.parameters import shorten
from tailbook.analysis.sweeps import Summary
from tailbook.measure.units import Better, Unit, format_value

SweepKind = Literal["lines", "heatmap", "table", "load", "tradeoff"]
Mark = Literal["knee", "collapse", "front", "choice"]

SELECTION = "@selection"  # the dimension that tells several selectors apart
UNSET = "(not set)"


@dataclass(frozen=True)
class Asked:
    """What is left out is chosen to suit the sweep. An empty `colour` or `facet` asks for none."""

    view: SweepKind | None = None
    x: str | None = None
    colour: str | None = None
    facet: str | None = None
    at: Sequence[str] = ()
    metric: Sequence[str] = ()
    maximise: Sequence[str] = ()
    within: float = 0.1


@dataclass(frozen=True)
class Dimension:
    name: str
    values: list[str]
    ordered: bool
    numbers: list[float] | None

    def label(self, index: int) -> str:
        value = self.values[index]
        return value if self.name == SELECTION else f"{self.name}={shorten(value)}"


@dataclass(frozen=True)
class Measure:
    """One metric, or several that differ in labels and never meet in a trial, such as reads and writes."""

    metric: str
    unit: Unit | None
    better: Better | None
    source: str
    ids: frozenset[int]

    @property
    def name(self) -> str:
        """Without the tool, for sentences."""
        return self.metric.removeprefix(f"{self.source}.")

    def shown(self, summary: Summary) -> str:
        return format_value(summary.value, self.unit)


@dataclass
class Point:
    label: str
    x: int
    colour: int
    selector: str | None
    failed: int
    values: list[Summary | None]
    marks: list[Mark] = field(default_factory=list)


Measured = tuple[Point, Summary, Summary]


@dataclass
class Panel:
    label: str
    points: list[Point] = field(default_factory=list)
    sentences: list[str] = field(default_factory=list)
    limit: float | None = None
    has_fall: bool = False  # of throughput under load, even one that is not sure enough for a collapse

    @property
    def measured(self) -> list[Measured]:
        """In a view of two metrics, the points that have both."""
        pairs = ((point, point.values[0], point.values[1]) for point in self.points)
        return [(point, first, second) for point, first, second in pairs if first and second]


@dataclass
class Sweep:
    cells: int
    running: bool
    dimensions: list[Dimension] = field(default_factory=list)
    available: list[str] = field(default_factory=list)
    view: SweepKind = "lines"
    x: Dimension | None = None
    colour: Dimension | None = None
    facet: Dimension | None = None
    at: dict[str, str] = field(default_factory=dict)
    metrics: list[Measure] = field(default_factory=list)
    within: float = 0.1
    panels: list[Panel] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
