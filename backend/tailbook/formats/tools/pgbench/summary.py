"""pgbench's report at the end of a run, with its sections for each script and statement."""

import re
from collections.abc import Sequence
from typing import Self

from tailbook.formats.block import Block
from tailbook.formats.evidence import Basis, Evidence
from tailbook.formats.inputs import Source
from tailbook.formats.printed import DECIMAL, Lines, Report
from tailbook.formats.text import Text
from tailbook.measure.units import Unit, to_base

_N = f"({DECIMAL})"
_END = r"(?: \(.*)?"

_LINES: Lines = {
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


class PgbenchSummary(Block):
    format = "pgbench"
    tool = "pgbench"
    start = rf"transaction type: |{_RESULT}|statement latencies in milliseconds|{_ABORTED}"

    def __init__(self, source: Source, line: int) -> None:
        super().__init__(source, line)
        self._has_heading = False
        self._report = Report(self)

    def value(self, name: str) -> float | None:
        """A number from the totals, by `name[.stat]`."""
        scalar = self._report.get(name)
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
        self._report.scalars |= following._report.scalars
        self.found += following.found
        return True

    @classmethod
    def interpret(cls, blocks: Sequence[Self], execution: Sequence[Block]) -> list[Evidence]:
        (summary,) = blocks
        if summary.value("transactions") == 0:
            summary.warn("pgbench completed no transactions, so there is no throughput or latency")
        elif summary._has_heading and summary.value("throughput") is None:
            summary.warn("this pgbench report breaks off before its tps line", summary.last_line)
        return summary._report.evidence("transactions") + summary.found

    def _keys(self) -> set[str]:
        return {*self._report.scalars, *(each.metric.key for each in self.found)}

    def _read_line(self, line: str, number: int, labels: dict[str, str]) -> bool:
        """False if the line is no part of this report."""
        if re.match(_ABORTED, line):
            self.warn("pgbench aborted, so its results cover only part of the run", number)
            return True
        if setting := _SETTING.fullmatch(line):
            return setting[1] != "transaction type" or number == self.first_line
        if (is_new := self._report.read(_LINES, line, number, labels)) is not None:
            return is_new
        if is_result := bool(re.match(_RESULT, line)):
            self.warn(f"{line[:80]!r} holds no number that can be read", number)
        return is_result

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
        columns: dict[str, Unit | None] = {"statement": None, "latency": "s"}
        columns |= dict.fromkeys(counters, "count")
        if subject.metric.key in self._keys():
            self.warn("this second table of statements has no report above it, and is left out", subject.line)
        else:
            self.found += self.table("statements", columns, rows, Basis.PRINTED, subject.line, labels)


def summaries_among(blocks: Sequence[Block]) -> list[PgbenchSummary]:
    """The reports that hold results, unlike a lone line about an aborted run."""
    reports = [block for block in blocks if isinstance(block, PgbenchSummary)]
    return [each for each in reports if each.value("transactions") is not None or each.value("throughput")]
