"""strace's line for each call, with or without -f, -T and timestamps."""

import math
import re
from array import array
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Self

import numpy as np

from tailbook.formats.block import Block
from tailbook.formats.evidence import Basis, Evidence, Figure
from tailbook.formats.inputs import Source
from tailbook.formats.observers.syscalls.calls import Syscall, added, syscall_evidence
from tailbook.formats.samples import Latencies, Span, untimed_distribution
from tailbook.formats.series import MAX_SECONDS
from tailbook.formats.stream import NEXT_LINE, Stream
from tailbook.formats.text import Text
from tailbook.formats.timeline import UNIX_TIMES, past_midnight
from tailbook.measure.kinds import Floats

_PID = r"(?:\[pid +\d+(?:<[^>\n]*>)?\] +|\d+(?:<[^>\n]*>)? +)"
_CLOCK = r"(?:(?:\d\d:\d\d:\d\d(?:[.,]\d+)?|\d+[.,]\d+) +)"
_CALL = r"[a-z_][a-z0-9_]*\("
_RESULT = r"[^\n]*\) += (?:-?\d|\?)"
# With no PID, clock or duration, only the name tells a call from an equation.
_COMMON = (
    r"(?:execve|brk|openat|open|close|mmap|futex|p?read(?:64|v)?|p?write(?:64|v)?|epoll_p?wait|recvfrom)\("
)
_HEAD = re.compile(
    r"(?:\[pid +\d+(?:<[^>]{0,64}>)?\] +|\d++(?:<[^>]{0,64}>)? +)?"
    r"(?:(?:(\d\d):(\d\d):)?(\d{1,10}(?:[.,]\d{1,9})?) +)?(?:\(\+ *[\d.]+\) +)?(?:\[[ \da-f?]{1,18}\] +){0,2}"
    r"(?:([a-z_]\w{0,60})\(|<\.\.\. (\w{1,60}) resumed>|\+\+\+ |--- |Process \d|strace: |\[ Process)",
    re.ASCII,
)
_ENDING = re.compile(r".*\) ++= (?:(-1 [A-Z]|\? E)|-?\d|\?)")
_DURATION = re.compile(r"(\d{1,6})[.,](\d{1,9})>")
_DETAIL = re.compile(r"\| [\da-f]{5} |\* \d+ bytes|/\S*\(.*\[0x")  # data dumps and -k stacks
_MAX_NAMES = 2000
_NANOSECONDS = 10**9


@dataclass
class _Calls:
    """The calls of one name that returned."""

    line: int
    lines: "array[int]" = field(default_factory=lambda: array("q"))  # positions in the block's stamps
    durations: "array[int]" = field(default_factory=lambda: array("q"))  # nanoseconds, or -1
    flags: bytearray = field(default_factory=bytearray)


_FAILED, _RESUMED = 1, 2


class StraceLog(Stream):
    format = "strace"
    tool = "strace"
    observer = "strace"
    start = (
        rf"{_PID}?{_CLOCK}?(?:<\.\.\. \w+ resumed>"
        rf"|{_CALL}(?:[^\n]*<unfinished \.\.\.>|{_RESULT}[^\n]* <\d+[.,]\d+>)"
        rf"|{_CALL}[^\n]*{NEXT_LINE}(?:, [^\n]*)?\) += -?\d[^\n]* <\d+[.,]\d+>"  # other output cut into it
        rf"|{_COMMON}{_RESULT})"
        rf"|(?:\[pid +\d+\] +{_CLOCK}?|{_PID}?\d\d:\d\d:\d\d(?:\.\d+)? +){_CALL}{_RESULT}"
    )

    def __init__(self, source: Source, line: int) -> None:
        super().__init__(source, line)
        self._stamps = array("d")  # of every line, since with -r each counts from the one before
        self._has_time_of_day = False
        self._calls: dict[str, _Calls] = {}
        self._starts_program = False
        self._exits = 0  # of threads and processes

    def read(self, text: Text) -> None:
        self._starts_program = bool(re.match(r"[\d:. ]{0,50}execve\(", text.peek() or ""))
        broken: tuple[str, int] | None = None  # a call into whose line other output was written
        while (line := text.peek()) is not None:
            if head := _HEAD.match(line):
                hours, minutes, seconds, called, resumed = head.groups()
                if called or resumed or seconds:
                    stamp = float(seconds.replace(",", ".")) if seconds else math.nan
                    if hours:
                        stamp += int(hours) * 3600 + int(minutes) * 60
                        self._has_time_of_day = True
                    self._stamps.append(stamp)
                if name := called or resumed:
                    self._give_up(broken)
                    is_whole = line.endswith("...>") or self._add(name, line, bool(resumed), text.line)
                    broken = None if is_whole else (name, text.line)
                elif line.startswith(("+++ exited", "+++ killed"), head.end() - 4):
                    self._exits += 1
            elif broken and (line.endswith("...>") or self._add(broken[0], line, False, broken[1])):
                broken = None
            elif not _DETAIL.match(line[:300]) and text.line > self.first_line:
                break
            text.advance()
        self._give_up(broken)
        self.note_end(text)

    def _give_up(self, broken: tuple[str, int] | None) -> None:
        if broken:
            self.warn(f"this {broken[0]} call breaks off before its result, and is left out", broken[1])

    def _add(self, name: str, line: str, is_resumed: bool, number: int) -> bool:
        """A call counts where it returns, so its unfinished first half is not needed."""
        if not (ending := _ENDING.match(line)):
            return False
        if not (calls := self._calls.get(name)):
            if len(self._calls) >= _MAX_NAMES:
                self.warn(f"only the first {_MAX_NAMES} names of calls are read")
                return True
            calls = self._calls[name] = _Calls(number)
        tail = line.rfind(" <", ending.end())
        duration = _DURATION.match(line, tail + 2) if tail > 0 else None
        if tail > 0 and not line.endswith(">") and re.fullmatch(r"[\d.,]*", line[tail + 2 :]):
            self.warn("this call's duration is cut short, and is left out", number)
        calls.lines.append(len(self._stamps) - 1)
        calls.durations.append(int(duration[1] + duration[2].ljust(9, "0")) if duration else -1)
        calls.flags.append((_FAILED if ending[1] else 0) | (_RESUMED if is_resumed else 0))
        return True

    def absorb(self, following: Self) -> bool:
        if not self.reaches(following) or (following._starts_program and self.source.input.step is None):
            return False
        if len(self._calls.keys() | following._calls.keys()) > _MAX_NAMES:
            return False
        for name, calls in following._calls.items():
            own = self._calls.setdefault(name, _Calls(calls.line))
            own.lines.extend(position + len(self._stamps) for position in calls.lines)
            own.durations += calls.durations
            own.flags += calls.flags
        self._stamps += following._stamps
        self._exits += following._exits
        return True

    @classmethod
    def interpret(cls, blocks: Sequence[Self], execution: Sequence[Block]) -> list[Evidence]:
        return [each for block in blocks if block._calls for each in block._evidence()]

    def _clock(self) -> tuple[Floats, float | None] | None:
        """Each line's seconds from the step's start, or else from the first line; and their origin."""
        stamps = np.array(self._stamps)
        if np.isnan(stamps).any():
            return None
        origin = (self.source.input.started or float(stamps[0])) if stamps[0] > UNIX_TIMES else None
        if not origin:
            stamps = past_midnight(stamps) if self._has_time_of_day else np.cumsum(stamps)
        if np.ptp(stamps) > MAX_SECONDS:
            self.warn("the timestamps span more than 30 days, and are not used")
            return None
        return stamps - (origin or stamps[0]), origin

    def _evidence(self) -> list[Evidence]:
        clock, warmup = self._clock(), self.source.input.warmup
        step_seconds = self.source.input.seconds
        found: list[Evidence] = []
        rows, all_ends = [], []
        for name, calls in self._calls.items():
            durations, flags = np.array(calls.durations), np.array(calls.flags)
            is_timed, kept = durations >= 0, np.ones(len(durations), bool)
            subject = self.subject("latency", "s", {"call": name}, calls.line)
            if clock:
                # A whole line is stamped when the call starts, and a resumed one when it returns.
                ends = clock[0][calls.lines] + np.maximum(durations, 0) * (flags < _RESUMED) / _NANOSECONDS
                if step_seconds and clock[1]:  # a collector also sees what comes before and after its step
                    kept = (ends >= 0) & (ends <= step_seconds)
                    is_timed &= kept
                all_ends.append(ends[kept])
                kept &= ends >= warmup if warmup else True
                latencies = Latencies()
                latencies.add(np.floor(ends[is_timed]).astype(np.int64), durations[is_timed], kept[is_timed])
                found += latencies.evidence(subject, Span(0, 0, 0, clock[1]), _NANOSECONDS)
            elif is_timed.any():
                found.append(untimed_distribution(subject, durations[is_timed], _NANOSECONDS))
            if kept.any():
                times = durations[is_timed & kept] / _NANOSECONDS
                spread: list[float | None] = [
                    float(each(times)) for each in (np.sum, np.mean, np.min, np.max) if len(times)
                ]
                errors = int((flags[kept] & _FAILED).sum())
                rows.append(Syscall(name, calls.line, int(kept.sum()), errors, *(spread or [None])))
        if clock and len(ends := np.concatenate(all_ends)):
            seconds, counts = np.unique(np.floor(ends).astype(np.int64), return_counts=True)
            begin = max(float(clock[0].min()), 0) if step_seconds else float(clock[0].min())
            span = Span(begin, float(ends.max()), 0, clock[1])
            found += span.rates(self.subject("call_rate", "ops/s"), seconds, counts)
        if self._exits and not warmup:
            found.append(Figure(self.subject("exits", "count").scalar(self._exits), Basis.PRINTED, "add"))
        if not rows:
            return found
        timed = [row.time for row in rows if row.time is not None]  # exit never returns, and has no duration
        counted = added("total", rows)
        total = Syscall(
            "total", self.first_line, counted.calls, counted.errors, math.fsum(timed) if timed else None
        )
        basis = Basis.SAMPLES if clock else Basis.PRINTED
        return syscall_evidence(self, rows, total, time_name="wall_time", each_name=None, basis=basis) + found
