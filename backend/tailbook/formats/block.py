"""What a format has to implement."""

from abc import ABC, abstractmethod
from collections.abc import Hashable, Iterable, Mapping, Sequence
from dataclasses import replace
from typing import ClassVar, Self

from tailbook.formats.evidence import Basis, Evidence, Figure, Subject
from tailbook.formats.inputs import Source
from tailbook.formats.text import Text
from tailbook.measure.kinds import Column, Table
from tailbook.measure.metric import Metric
from tailbook.measure.units import Better, Unit

Cell = str | float | None

_BETTER: dict[str, Better] = {
    "throughput": "higher",
    "iops": "higher",
    "bandwidth": "higher",
    "latency": "lower",
    "lag": "lower",
    "errors": "lower",
    "retries": "lower",
}


def better_of(name: str) -> Better | None:
    if name.endswith("error_rate"):
        return "lower"
    return _BETTER.get(name.rpartition("_")[2])  # total_latency is a latency


class Block(ABC):
    """A stretch of one input in one format. Each format is a subclass.

    A simple format sets the three class variables, and fills `found` in `read`. One whose meaning depends
    on other blocks, as a log's does on its summary, also overrides `executions` and `interpret`.
    """

    format: ClassVar[str]
    tool: ClassVar[str]  # the source of its metrics
    start: ClassVar[str]  # RE2 without groups, matched after the margin of a line
    observer: ClassVar[str | None] = None  # what people call the tool, if it only watches a workload

    def __init__(self, source: Source, line: int) -> None:
        self.source = source
        self.first_line = self.last_line = line
        self.title: str | None = None
        self.is_false_start = False  # set by `read` where the text only looked like this format
        self.found: list[Evidence] = []

    @abstractmethod
    def read(self, text: Text) -> None:
        """Consume the block, which is at least the line at the cursor."""

    def absorb(self, following: Self) -> bool:
        """Take over this tool's next block in the same input, if it only continues this one."""
        return False

    @classmethod
    def executions(cls, blocks: Sequence[Self], peers: Sequence["Block"]) -> Sequence[Hashable]:
        """A key for each block; blocks of any format with equal keys describe one execution of the tool.

        `peers` are all the blocks of the same step and node.
        """
        return blocks

    @classmethod
    def interpret(cls, blocks: Sequence[Self], execution: Sequence["Block"]) -> list[Evidence]:
        """What this format's blocks in one execution, such as the logs of its threads, say together."""
        return [evidence for block in blocks for evidence in block.found]

    def subject(
        self, name: str, unit: Unit | None, labels: Mapping[str, str] | None = None, line: int | None = None
    ) -> Subject:
        return Subject(
            metric=Metric(self.tool, name, labels=labels or {}),
            unit=unit,
            better=better_of(name),
            line=line or self.first_line,
            input=self.source.index,
        )

    def table(
        self,
        name: str,
        columns: Mapping[str, Unit | None],
        rows: Iterable[Sequence[Cell]],
        basis: Basis,
        line: int | None = None,
        labels: Mapping[str, str] | None = None,
    ) -> list[Figure]:
        """Nothing without rows."""
        found = Table(
            **replace(self.subject(name, None, labels, line), better=None).described(),
            columns=tuple(Column(title, unit) for title, unit in columns.items()),
            rows=tuple(map(tuple, rows)),
        )
        return [Figure(found, basis)] if found.rows else []

    def warn(self, message: str, line: int | None = None) -> None:
        self.source.warn(line or self.first_line, message)
