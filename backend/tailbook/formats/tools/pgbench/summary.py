"""pgbench's report at the end of a run, with its sections for each script and statement."""

import re
from collections.abc import Sequence
from dataclasses import replace
from typing import Self

from tailbook.formats.block import Block
from tailbook.formats.evidence import Basis, Distribution, Evidence, Figure
from tailbook.formats.grouping import group_by
from tailbook.formats.inputs import Source
from tailbook.formats.printed import DECIMAL
from tailbook.formats.text import Text
from tailbook.measure.kinds import Column, Scalar, Table
from tailbook.measure.units import to_base

_N = f"({DECIMAL})"
_END = r"(?: \(.*)?"

# A line, and the metric and unit of each of its numbers.
_LINES = {
    re.compile(pattern): numbers
    for pattern, numbers in {
        rf"number of clients: {_N}": ["clients count"],
        rf"number of threads: {_N}": ["threads count"],
        rf"duration: {_N} s": ["duration s"],
        rf"number of transactions actually processed: {_N}(?:/\d+)?": ["transactions count"],
        rf"number of failed transactions: {_N}{_END}": ["errors count"],
        rf"number of serialization failures: {_N}{_END}": ["serialization_errors count"],
        rf"number of deadlock failures: {_N}{_END}": ["deadlock_errors count"],
        rf"number of other failures: {_N}{_END}": ["other_errors count"],
        rf"number of transactions retried: {_N}{_END}": ["retried count"],
        rf"total number of retries: {_N}": ["retries count"],
        rf"number of transactions skipped: {_N}{_END}": ["skipped count"],
        rf"number of transactions above the \S+ ms latency limit: {_N}(?:/\d+)? \((?:{_N}|\D*) ?%\)": [
            "late count",
            "late_share %",
        ],
        rf"latency average ?[:=] {_N} ms{_END}": ["latency.mean ms"],
        rf"latency stddev ?[:=] {_N} ms": ["latency.stddev ms"],
        rf"rate limit schedule lag: avg {_N} \(max {_N}\) ms": ["lag.mean ms", "lag.max ms"],
        rf"initial connection time = {_N} ms": ["connection_time ms"],
        rf"average connection time = {_N} ms": ["reconnection_time ms"],
        rf"tps = {_N} \(including connections establishing\)": ["connecting_throughput tps"],
        rf"tps = {_N}(?: \((?:excluding|without|including reconnection) .*)?": ["throughput tps"],
        rf"{_N} transactions \(\S+ of total, tps = {_N}\)": ["transactions count", "throughput tps"],
    }.items()
}
_SETTING = re.compile(
    r"(transaction type|scaling factor|query mode|partition method|partitions|maximum number of tries"
    r"|number of transactions per client|weight): .*"
)
_SCRIPT = re.compile(r"SQL script (\d{1,9})[:,]")
_STATEMENTS = re.compile(r"statement latencies in milliseconds(.*):")
_RESULT = r"tps = |latency (?:average|stddev) ?[:=] |number of (?:failed )?transactions(?: actually|:)"
_ABORTED = r"(?:pgbench: (?:error|fatal): )?Run was aborted"
_STATED = {"clients", "threads", "duration", "connection_time"}  # the same whatever the warm-up


class PgbenchSummary(Block):
    format = "pgbench"
    tool = "pgbench"
    start = rf"transaction type: |{_RESULT}|statement latencies in milliseconds|{_ABORTED}"

    def __init__(self, source: Source, line: int) -> None:
        super().__init__(source, line)
        self._has_heading = False
        self._scalars: dict[str, Scalar] = {}

    def value(self, name: str) -> float | None:
        """A number from the totals, by `name[.stat]`."""
        scalar = self._scalars.get(f"pgbench.{name}")
        return scalar.value if scalar else None

    def read(self, text: Text) -> None:
        labels: dict[str, str] = {}
        self._has_heading = (text.peek() or "").startswith("transaction type")
        while (line := text.peek()) is not None:
            line = " ".join(line[:1000].split()).removeprefix("- ")
            if script := _SCRIPT.match(line):
                labels = {"script": script[1]}
            elif header := _STATEMENTS.fullmatch(line):
                self._read_statements(text, header[1], labels)
                continue
            elif not self._read_line(line, text.line, labels):
                break
            text.advance()
        if text.line == self.first_line:
            text.advance()

    def absorb(self, following: Self) -> bool:
        """A line of stderr, or one from a later pgbench, may interrupt a report."""
        if following._has_heading or following.first_line > self.last_line + 5:
            return False
        if self._keys() & following._keys():
            return False
        self._scalars |= following._scalars
        self.found += following.found
        return True

    @classmethod
    def interpret(cls, blocks: Sequence[Self], execution: Sequence[Block]) -> list[Evidence]:
        (summary,) = blocks
        if summary.value("transactions") == 0:
            summary.warn("pgbench completed no transactions, so there is no throughput or latency")
        elif summary._has_heading and summary.value("throughput") is None:
            summary.warn("this pgbench report breaks off before its tps line", summary.last_line)
        return summary._evidence() + summary.found

    def _keys(self) -> set[str]:
        return {*self._scalars, *(each.metric.key for each in self.found)}

    def _read_line(self, line: str, number: int, labels: dict[str, str]) -> bool:
        """False if the line is no part of this report."""
        if re.match(_ABORTED, line):
            self.warn("pgbench aborted, so its results cover only part of the run", number)
            return True
        if setting := _SETTING.fullmatch(line):
            return setting[1] != "transaction type" or number == self.first_line
        for pattern, numbers in _LINES.items():
            if match := pattern.fullmatch(line):
                read = [
                    self._scalar(what, digits, labels, number)
                    for what, digits in zip(numbers, match.groups(), strict=True)
                    if digits
                ]
                is_new = all(scalar.metric.key not in self._scalars for scalar in read)
                self._scalars |= {scalar.metric.key: scalar for scalar in read if is_new}
                return is_new
        if is_result := bool(re.match(_RESULT, line)):
            self.warn(f"{line[:80]!r} holds no number that can be read", number)
        return is_result

    def _scalar(self, what: str, digits: str, labels: dict[str, str], line: int) -> Scalar:
        metric, unit_text = what.split()
        name, *stat = metric.split(".")
        value, unit = to_base(float(digits), unit_text)
        return self.subject(name, unit, labels, line).scalar(value, *stat)

    def _read_statements(self, text: Text, header: str, labels: dict[str, str]) -> None:
        subject = self.subject("statements", None, labels, text.line)
        counters = [name for name in ("failures", "retries") if name in header]
        row = re.compile(r"(\d{1,15}\.\d{1,15})" + r"\s+(\d{1,15})" * len(counters) + r"\s+(.*)")
        rows = []
        text.advance()
        while match := row.fullmatch(text.peek() or ""):
            latency, *counts, statement = match.groups()
            rows.append((statement, to_base(float(latency), "ms")[0], *map(float, counts)))
            text.advance()
        columns = (Column("statement"), Column("latency", "s"), *(Column(name, "count") for name in counters))
        if subject.metric.key in self._keys():
            self.warn("this second table of statements has no report above it, and is left out", subject.line)
        elif rows:
            self.found.append(
                Figure(Table(**subject.described(), columns=columns, rows=tuple(rows)), Basis.PRINTED)
            )

    def _evidence(self) -> list[Evidence]:
        evidence: list[Evidence] = []
        for metric, own in group_by(
            self._scalars.values(), lambda each: replace(each.metric, stat=None)
        ).items():
            first = own[0]
            if first.metric.stat:
                processed = self._scalars.get(replace(metric, name="transactions").key)
                subject = self.subject(metric.name, first.unit, metric.labels, first.line)
                stats = {each.metric.stat or "": each for each in own}
                evidence.append(
                    Distribution(subject, Basis.PRINTED, int(processed.value) if processed else None, stats)
                )
            else:
                basis = Basis.STATED if metric.name in _STATED else Basis.PRINTED
                evidence.append(Figure(first, basis, "add" if first.unit in ("count", "ops/s") else None))
        return evidence


def summaries_among(blocks: Sequence[Block]) -> list[PgbenchSummary]:
    """The reports that hold results, unlike a lone line about an aborted run."""
    reports = [block for block in blocks if isinstance(block, PgbenchSummary)]
    return [each for each in reports if each.value("transactions") is not None or each.value("throughput")]
