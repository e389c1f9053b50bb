"""`cockroach workload run`: its text, and `--display-format=incremental-json`."""

import re
from collections.abc import Hashable, Sequence
from datetime import datetime
from typing import Self

from tailbook.formats.block import Block
from tailbook.formats.evidence import Evidence
from tailbook.formats.inputs import Source
from tailbook.formats.json_objects import JsonError, read_object
from tailbook.formats.printed import DECIMAL, Report, Ticks, one_run, squeezed
from tailbook.formats.stream import JSON_GAP
from tailbook.formats.text import MARGIN, Text, compile_pattern

_ELAPSED = rf"(?:(\d{{1,6}})h)?(?:(\d{{1,6}})m)?({DECIMAL})s"
_TICK = re.compile(rf"{_ELAPSED} (\d{{1,15}})((?: \d{{1,15}}\.\d){{6}})(?: (.*))?")
_ROW = re.compile(rf"{_ELAPSED} (.*)")
_LOG = re.compile(r"[IWEF]\d{6} \d\d:|Audit check |\^C$")
_TICK_STATS = ("p50", "p95", "p99", "max")
_TOTAL_COLUMNS = {
    "errors": ("errors", "count"),
    "ops(total)": ("operations", "count"),
    "ops/sec(cum)": ("throughput", "ops/s"),
    "tpmC": ("tpmc", "count"),  # new orders a minute, kept as TPC-C's users know it
    "efc": ("efficiency", "%"),
    "avg(ms)": ("latency.mean", "ms"),
    "pMax(ms)": ("latency.max", "ms"),
} | {f"{stat}(ms)": (f"latency.{stat}", "ms") for stat in ("p50", "p90", "p95", "p99")}


class WorkloadBlock(Block):
    tool = "workload"

    def _is_at_record(self, text: Text) -> bool:
        """Of JSON, which `jq` may have sorted and spread over lines."""
        return text.line == self.first_line or bool(text.match(compile_pattern(MARGIN + self.start)))

    @classmethod
    def executions(cls, blocks: Sequence[Self], peers: Sequence[Block]) -> Sequence[Hashable]:
        return one_run(blocks, peers)


class _Ticking(WorkloadBlock):
    def __init__(self, source: Source, line: int) -> None:
        super().__init__(source, line)
        self._ticks = Ticks(self)
        # By time: the line, the errors so far, which all operations share, and each operation's rate.
        self._moments: dict[float, tuple[int, float, dict[str, float]]] = {}

    def _add_tick(self, time: float, op: str, errors: float, values: Sequence[float], line: int) -> None:
        rate, rate_so_far, *latencies = values
        self._moments.setdefault(time, (line, errors, {}))[2].setdefault(op, rate)
        self._ticks.add(time, "throughput", rate, "ops/s", line, op)
        self._ticks.add(time, "cumulative_throughput", rate_so_far, "ops/s", line, op)
        if latencies[-1]:  # an idle tick prints zeros
            for stat, value in zip(_TICK_STATS, latencies, strict=True):
                self._ticks.add(time, f"latency.{stat}", value, "ms", line, op)

    def _take_ticks(self, following: Self, shift: float = 0) -> None:
        self._ticks.extend(following._ticks, shift)
        for time, (line, errors, rates) in following._moments.items():
            self._moments.setdefault(time + shift, (line, errors, {}))[2].update(rates)

    def _series(self, origin: float | None = None) -> list[Evidence]:
        totals = Ticks(self)
        is_excerpt = next(iter(self._moments), 0) - (origin or 0) > 60
        before = next(iter(self._moments.values()))[1] if is_excerpt else 0
        for time, (line, errors, rates) in self._moments.items():
            totals.add(time, "errors", max(errors - before, 0), "count", line)
            before = errors
            if "" not in rates:
                totals.add(time, "throughput", sum(rates.values()), "ops/s", line)
        return self._ticks.evidence(origin) + totals.evidence(origin)


class WorkloadText(_Ticking):
    format = "workload"
    start = r"_elapsed_+(?:errors|tpmC)_|[\dhm.]+s +\d+(?: +\d+\.\d){6}(?: |$)"

    def __init__(self, source: Source, line: int) -> None:
        super().__init__(source, line)
        self._report = Report(self)

    def read(self, text: Text) -> None:
        while (line := squeezed(text)) is not None:
            if line.startswith("_elapsed_") and "(inst)" not in line:
                if not self._read_total(text):
                    break
                continue
            if line.startswith("_elapsed_"):
                below = _TICK.fullmatch(" ".join("".join(text.ahead(2)[1:]).split()))
                if self._report.scalars or (below and _seconds(below) < self._ticks.last):
                    break
            elif tick := _TICK.fullmatch(line):
                if self._report.scalars or _seconds(tick) < self._ticks.last:
                    break
                values = list(map(float, tick[5].split()))
                self._add_tick(_seconds(tick), tick[6] or "", int(tick[4]), values, text.line)
            elif line.startswith("Error: ") and not self._report.scalars:
                self.warn(f"the workload failed: {line[7:200]}", text.line)
            elif text.line == self.first_line or (
                not self._report.scalars and re.match(r"[\dhm.]+s \d", line)
            ):
                self.warn("this row is cut short or garbled, and is left out", text.line)
            elif not _LOG.match(line):
                break
            text.advance()

    def absorb(self, following: Self) -> bool:
        if self._report.scalars:
            return False
        duration = following._report.get("duration")
        if self._ticks.is_continued_by(following._ticks) and not (
            duration and duration.value < self._ticks.last
        ):
            self._take_ticks(following)
        elif "--ramp" in (self.source.input.command or ""):  # the clock starts again after the ramp
            self._take_ticks(following, self._ticks.last)
        else:
            return False
        self._report.scalars = following._report.scalars
        return True

    @classmethod
    def interpret(cls, blocks: Sequence[Self], execution: Sequence[Block]) -> list[Evidence]:
        (block,) = blocks
        if not block._report.scalars:
            message = "these workload rows end without totals: the run failed or was cut, or this is its ramp"
            block.warn(message, block.last_line)
        return block._report.evidence() + block._series()

    def _read_total(self, text: Text) -> bool:
        """A header and its row. False, with nothing consumed, if they are another run's."""
        header, below = [" ".join(line.split()) for line in [*text.ahead(2), "", ""][:2]]
        names = [name for name in header.split("_")[2:] if name and name not in ("total", "result")]
        row = _ROW.fullmatch(below)
        cells = row[4].split(" ", len(names)) if row else []
        op = "newOrder" if "tpmC" in names else "".join(cells[len(names) :])[:200]
        is_whole = len(cells) >= len(names) and all(
            re.fullmatch(f"{DECIMAL}%?", each) for each in cells[: len(names)]
        )
        # A named result repeats the total of that operation.
        if is_whole and "tpmC" not in names and self._report.get("operations"):
            return False
        text.advance()
        if not row:
            return True
        text.peek()
        if not is_whole:
            self.warn("this row of totals is cut short or garbled, and is left out", text.line)
        else:
            self._report.add("duration", _seconds(row), "s", text.line)
            for name, cell in zip(names, cells, strict=False):
                if name in _TOTAL_COLUMNS:
                    metric, unit = _TOTAL_COLUMNS[name]
                    labels = {"op": op} if op and metric not in ("errors", "tpmc", "efficiency") else {}
                    if (value := float(cell.rstrip("%"))) or unit != "ms":
                        self._report.add(metric, value, unit, text.line, labels)
        text.advance()
        return True


class WorkloadJson(_Ticking):
    format = "workload-json"
    start = rf'\{{{JSON_GAP}(?:"time": *"[^"\n]*",{JSON_GAP}"errs":|"avgl": *[\d.]+,{JSON_GAP}"avgt":)'

    def read(self, text: Text) -> None:
        while re.match(self.start, text.peek() or "") or self._is_at_record(text):
            try:
                line = text.peek() or ""
                stamp = re.search(r'"time": *"([^"]*)"', "".join(text.ahead(10)) if line == "{" else line)
                time = round(datetime.fromisoformat(stamp[1] if stamp else "").timestamp(), 3)
            except (ValueError, OverflowError):
                self.warn("this line has no time that can be read, and is left out", text.line)
                text.advance()
                continue
            if self._moments and time < self._ticks.last:
                return
            try:
                tick = read_object(text)
                # avgt is the rate of this tick. avgl is the rate so far, not a latency.
                values = [tick.number(key) for key in ("avgt", "avgl", "p50l", "p95l", "p99l", "maxl")]
                self._add_tick(time, str(tick.get("type", "")), tick.number("errs"), values, tick.line)
            except JsonError as error:
                self.warn(f"this line of the workload's is left out: {error}", error.line)

    def absorb(self, following: Self) -> bool:
        """Only the clock tells runs apart, so a pause of several ticks ends one."""
        if not self._ticks.is_continued_by(following._ticks):
            return False
        period = (self._ticks.last - (self._ticks.first or 0)) / max(len(self._moments) - 1, 1)
        if self._moments and period and (following._ticks.first or 0) > self._ticks.last + 3 * period:
            return False
        self._take_ticks(following)
        return True

    @classmethod
    def interpret(cls, blocks: Sequence[Self], execution: Sequence[Block]) -> list[Evidence]:
        (block,) = blocks
        if not (times := list(block._moments)[:2]):
            return []
        period = round(times[-1] - times[0], 1) or 1  # a second is the default
        return block._series(block.source.input.started or times[0] - period)


def _seconds(row: re.Match[str]) -> float:
    return int(row[1] or 0) * 3600 + int(row[2] or 0) * 60 + float(row[3])
