"""The output of `go test -bench`, and of any program that writes Go's benchmark format."""

import re
import statistics
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Self

from tailbook.formats.block import Block
from tailbook.formats.evidence import Basis, Evidence, Figure
from tailbook.formats.grouping import group_by
from tailbook.formats.inputs import Source
from tailbook.formats.printed import squeezed
from tailbook.formats.text import Text
from tailbook.formats.tools.go.repetitions import samples_table
from tailbook.formats.tools.go.units import go_unit
from tailbook.measure.kinds import Scalar
from tailbook.measure.units import Better

MAX_RESULTS = 100_000
_MAX_SETTINGS = 50
_NUMBER = r"[-+]?(?:\d{1,20}(?:\.\d{1,20})?(?:e[-+]?\d\d?)?|NaN|Inf)"
_NAME = re.compile(r"Benchmark([^\sa-z]\S*)(?: (.*))?")
_VALUES = re.compile(rf"\d+((?: {_NUMBER} [^\s\d]\S*)+)")
_SETTING = re.compile(r"([a-z][\w.-]{0,40}): (.*)")
_UNIT = re.compile(r"Unit (\S+) \w+=")
_END = re.compile(r"PASS$|ok \S+ (?:[\d.]+s|\(cached\))|\? \S+ \[no test")
_FAILURE = re.compile(r"(?:.* )?--- FAIL|FAIL\b|panic: ")
_OTHER_LINES = re.compile(r"--- (?:BENCH|SKIP|PASS)|=== |\S+\.go:\d+: |exit status \d|testing: ")
_RESERVED_LABELS = {"benchmark", "block", "node", "role", "step"}

_Settings = tuple[tuple[str, str], ...]


@dataclass(frozen=True)
class _Result:
    line: int
    name: str
    settings: _Settings
    values: list[tuple[float, str]]


class GoBench(Block):
    """A benchmark that comes again is another sample, until the run ends. Its scalars are medians."""

    format = "go-bench"
    tool = "go"
    start = (
        r"goos: \w|pkg: \S+\s+(?:cpu: |Benchmark)|Unit \S+ (?:assume|better)=|--- FAIL: Benchmark"
        r"|Benchmark[^\sa-z]\S*[ \t]+(?:\d+[ \t]+[-+]?\d[\d.e+-]*[ \t]+[^\s\d]|--- FAIL)"
        r"|\d+[ \t]+[\d.]+ ns/op"
    )

    def __init__(self, source: Source, line: int) -> None:
        super().__init__(source, line)
        self._results: list[_Result] = []
        self._settings: dict[str, str] = {}
        self._directions: dict[str, Better] = {}
        self._seen: set[tuple[str, _Settings]] = set()
        self._pending: tuple[str, int] | None = None  # a name whose numbers have not come yet
        self._orphan: tuple[str, int] | None = None  # numbers whose name came before this block
        self._has_header = self._is_over = self._is_before_prose = False
        self._next_line = line

    def read(self, text: Text) -> None:
        self._has_header = (text.peek() or "").startswith(("goos: ", "pkg: "))
        has_failed = False
        while (line := squeezed(text)) is not None:
            if _FAILURE.match(line):
                if not has_failed or "--- FAIL" in line:
                    self.warn(f"a benchmark failed: {line[:160]}", text.line)
                has_failed, self._pending = True, None
                self._is_over |= line.startswith("FAIL")
            elif _END.match(line):
                self._is_over = True
            elif not _OTHER_LINES.match(line) and (self._is_over or not self._read_line(line, text.line)):
                break
            text.advance()
        self._is_before_prose = bool(re.match(r"```|~~~|[#$] |.{0,60}:\W*$", line or ""))
        if text.line == self.first_line:
            text.advance()
        self._next_line = text.line
        # benchstat prints the same settings above its tables. Otherwise a benchmark's output may come first.
        is_empty = not (self._results or self._pending or self._orphan or has_failed)
        self.is_false_start = is_empty and (line or "").startswith(("│", ","))

    def absorb(self, following: Self) -> bool:
        """A benchmark's own output interrupts a run, and each package has a run of its own."""
        if self._is_over:
            if following.first_line != self._next_line or self._seen & following._seen:
                return False
        elif following._has_header or self._is_before_prose or not (self._has_header or self._pending):
            return False
        else:
            if self._pending and following._orphan:
                self._add(self._pending[0], *following._orphan)
                self._pending = following._orphan = None
            self._settings |= following._settings
        self._warn_of_halves(following._orphan)
        for result in following._results:
            self._keep(result if self._is_over else replace(result, settings=tuple(self._settings.items())))
        self._settings = following._settings if self._is_over else self._settings
        self._directions |= following._directions
        self._pending, self._is_over = following._pending, following._is_over
        self._is_before_prose, self._next_line = following._is_before_prose, following._next_line
        return True

    @classmethod
    def interpret(cls, blocks: Sequence[Self], execution: Sequence[Block]) -> list[Evidence]:
        (block,) = blocks
        block._warn_of_halves(block._orphan)
        samples = block._samples()
        by_metric = group_by((scalar for _, scalar in samples), lambda scalar: scalar.metric.key)
        medians = [
            Figure(replace(own[0], value=statistics.median(scalar.value for scalar in own)), Basis.STATED)
            for own in by_metric.values()
        ]
        return [*medians, *samples_table(block, samples)]

    def _read_line(self, line: str, number: int) -> bool:
        if named := _NAME.fullmatch(line):
            self._warn_of_halves(None)
            if _VALUES.fullmatch(named[2] or ""):
                self._add(named[1], named[2], number)
            else:
                # -v announces each on a line of its own.
                self._pending = named[1], number if named[2] else 0
        elif _VALUES.fullmatch(line) and (self._pending or number == self.first_line):
            if self._pending:
                self._add(self._pending[0], line, number)
            self._orphan, self._pending = self._orphan if self._pending else (line, number), None
        elif unit := _UNIT.match(line):
            if "better=" in line:
                self._directions[unit[1]] = "higher" if "better=higher" in line else "lower"
        elif (setting := _SETTING.fullmatch(line)) and len(self._settings) < _MAX_SETTINGS:
            if setting[1] == "goos" and self._results:
                return False
            self._settings[setting[1]] = setting[2]
        else:
            return False
        return True

    def _add(self, name: str, values: str, line: int) -> None:
        words = values.split()[1:]
        pairs = zip(map(float, words[::2]), words[1::2], strict=True)
        finite = [(value, unit) for value, unit in pairs if abs(value) < float("inf")]
        self._keep(_Result(line, name, tuple(self._settings.items()), finite))

    def _keep(self, result: _Result) -> None:
        if len(self._results) < MAX_RESULTS:
            self._results.append(result)
            self._seen.add((result.name, result.settings))
        else:
            self.warn(f"only the first {MAX_RESULTS} results of a run are read")

    def _warn_of_halves(self, orphan: tuple[str, int] | None) -> None:
        if orphan:
            self.warn("these numbers have no benchmark's name, and are left out", orphan[1])
        if self._pending and self._pending[1]:
            self.warn(f"Benchmark{self._pending[0][:80]} has no numbers that can be read", self._pending[1])
        self._pending = None

    def _samples(self) -> list[tuple[int, Scalar]]:
        """Each with its repetition. A setting is a label where it tells results of one name apart."""
        settings_by_name = group_by(self._seen, lambda each: each[0])
        varying = {
            key
            for own in settings_by_name.values()
            for (key, _), count in Counter(pair for _, settings in own for pair in settings).items()
            if count < len(own)
        }
        repetitions: Counter[str] = Counter()
        samples = []
        for result in self._results:
            labels = {"benchmark": result.name} | {
                f"go_{key}" if key in _RESERVED_LABELS else key: value
                for key, value in result.settings
                if key in varying
            }
            for value, unit_text in result.values:
                unit = go_unit(unit_text)
                subject = self.subject(unit.name, unit.unit, labels, result.line)
                subject = replace(subject, better=self._directions.get(unit_text, unit.better))
                scalar = subject.scalar(unit.to_base(value), unit.stat)
                key = scalar.metric.key
                repetitions[key] += 1
                samples.append((repetitions[key], scalar))
        return samples
