"""The lines that a bpftrace script prints at PostgreSQL's query__start and query__done probes."""

import re
from array import array
from collections.abc import Hashable, Sequence
from typing import Self

import numpy as np

from tailbook.formats.block import Block, Cell
from tailbook.formats.evidence import Basis, Evidence
from tailbook.formats.inputs import Source
from tailbook.formats.naming import stated_unit
from tailbook.formats.samples import untimed_distribution
from tailbook.formats.stream import NEXT_LINE, Stream
from tailbook.formats.text import Text
from tailbook.measure.units import Unit

_UNIT = r"Time in [a-z]+seconds"
_HEADING = re.compile(r"pid +:Phase|-+\|-")
_PHASE = re.compile(r"\[\d+\] *(?:Query|Parse|Rewrite|Plan|Execute) +(?:start|done) *:")
_DONE = re.compile(r"\[\d+\] *Query +done *: *\( *(\d{1,15})\) *: *\d+: ?(.*)")
_LITERAL = re.compile(r"'[^']*'?|\$\w*\$.*|\b\d[\d.]*")  # values can be private, and differ between runs
_VERBS = {"select", "insert", "update", "delete", "merge", "with", "begin", "commit", "end", "copy", "call"}
_MAX_STATEMENTS = 1000


class QueryLines(Stream):
    format = "bpftrace-queries"
    tool = "bpftrace"
    observer = "bpftrace"
    start = rf"{_UNIT}[^\n]*{NEXT_LINE}pid +:Phase|\[\d+\] *Query +(?:start|done) *:"

    def __init__(self, source: Source, line: int) -> None:
        super().__init__(source, line)
        self._unit: tuple[float, Unit] | None = None
        self._durations: dict[str, array[int]] = {}  # by statement

    def read(self, text: Text) -> None:
        if re.match(_UNIT, first := text.peek() or ""):
            self._unit = stated_unit(first.split()[2].rstrip("."))
            text.advance()
        while (line := text.peek()) is not None:
            if done := _DONE.match(line):
                self._of(_LITERAL.sub("?", done[2][:200]).strip()).append(int(done[1]))
            elif re.match(r"\[\d+\] *Query +d", line):
                self.warn("this query's duration is cut short or garbled, and is left out", text.line)
            elif not _PHASE.match(line) and not _HEADING.match(line):
                break
            text.advance()
        self.note_end(text)

    def absorb(self, following: Self) -> bool:
        if not self.reaches(following) or following._unit:
            return False
        for statement, durations in following._durations.items():
            self._of(statement).extend(durations)
        return True

    def _of(self, statement: str) -> "array[int]":
        if statement not in self._durations and len(self._durations) >= _MAX_STATEMENTS:
            statement = f"{_verb(statement)} … (the remaining statements)"
        return self._durations.setdefault(statement, array("q"))

    @classmethod
    def executions(cls, blocks: Sequence[Self], peers: Sequence[Block]) -> Sequence[Hashable]:
        """A note quotes the script's heading once: excerpts further down are in the unit that it states."""
        units: dict[Source, tuple[float, Unit] | None] = {}
        for block in blocks:
            units[block.source] = block._unit = block._unit or units.get(block.source)
        return blocks

    @classmethod
    def interpret(cls, blocks: Sequence[Self], execution: Sequence[Block]) -> list[Evidence]:
        (block,) = blocks
        scale, unit = block._unit or (1, None)
        per_unit = round(1 / scale)
        rows: list[tuple[Cell, ...]] = []
        by_verb: dict[str, array[int]] = {}
        for statement, durations in block._durations.items():
            by_verb.setdefault(_verb(statement), array("q")).extend(durations)
            spread = sum(durations) / len(durations), min(durations), max(durations)
            rows.append((statement, len(durations), *(each / per_unit for each in spread)))
        columns: dict[str, Unit | None] = {"statement": None, "count": "count"}
        return [
            *(
                untimed_distribution(block.subject("latency", unit, {"op": verb}), np.array(values), per_unit)
                for verb, values in by_verb.items()
            ),
            *block.table("queries", columns | {"mean": unit, "min": unit, "max": unit}, rows, Basis.PRINTED),
        ]


def _verb(statement: str) -> str:
    word = re.split(r"\W", statement, maxsplit=1)[0].lower()
    return word if word in _VERBS else "other"
