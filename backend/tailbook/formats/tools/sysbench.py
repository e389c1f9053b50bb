"""sysbench 0.4 to 1.1: its status lines, histogram and report."""

import math
import re
from collections.abc import Sequence
from typing import Self

import numpy as np

from tailbook.formats.block import Block
from tailbook.formats.evidence import Basis, Distribution, Evidence
from tailbook.formats.inputs import Source
from tailbook.formats.naming import percentile_stat
from tailbook.formats.printed import DECIMAL, Lines, Report, Ticks, squeezed
from tailbook.formats.text import Text
from tailbook.measure.kinds import Histogram

_N = f"({DECIMAL})"
_PER_SECOND = rf"{_N} \({_N} per sec\.\)"
_LINES: Lines = {
    re.compile(pattern): numbers
    for pattern, numbers in {
        rf"Number of threads: {_N}": ["threads count"],
        rf"transactions: {_PER_SECOND}": ["transactions count", "throughput ops/s"],
        rf"(?:queries|read/write requests): {_PER_SECOND}": ["queries count", "query_throughput ops/s"],
        rf"(?:ignored errors|deadlocks): {_N} \(.*": ["errors count"],
        rf"reconnects: {_N} \(.*": ["reconnects count"],
        rf"(?:events per second|events/s \(eps\)): {_N}": ["event_rate ops/s"],
        rf"(?:total time|time elapsed): {_N}s": ["duration s"],
        rf"total number of events: {_N}": ["events count"],
        rf"reads/s: {_N}": ["iops ops/s read"],
        rf"writes/s: {_N}": ["iops ops/s write"],
        rf"fsyncs/s: {_N}": ["iops ops/s sync"],
        rf"read, MiB/s: {_N}": ["bandwidth MiB/s read"],
        rf"written, MiB/s: {_N}": ["bandwidth MiB/s write"],
        rf"read: IOPS={_N} {_N} MiB/s.*": ["iops ops/s read", "bandwidth MiB/s read"],
        rf"write: IOPS={_N} {_N} MiB/s.*": ["iops ops/s write", "bandwidth MiB/s write"],
        rf"fsync: IOPS={_N}": ["iops ops/s sync"],
        rf"{_N} Requests/sec executed": ["iops ops/s"],
        rf"[\d.]+ Mi?B transferred \({_N} Mi?B/sec\)": ["bandwidth MiB/s"],
        rf"Read \S+ Written \S+ Total transferred \S+ \({_N}Mb/sec\)": ["bandwidth MiB/s"],
        rf"Read \S+ Written \S+ Total transferred \S+ \({_N}Kb/sec\)": ["bandwidth KiB/s"],
        rf"Read \S+ Written \S+ Total transferred \S+ \({_N}Gb/sec\)": ["bandwidth GiB/s"],
    }.items()
}
_TICK = re.compile(rf"\[ ?{_N}s ?\] (.*)")
_TICK_FIELDS = {
    re.compile(pattern): what.split()
    for pattern, what in {
        rf"\b[te]ps: {_N}": "throughput ops/s",
        rf"\bqps: {_N}": "query_throughput ops/s",
        rf"\b(?:err/s:?|errors:) {_N}": "error_rate ops/s",
        rf"\breads: {_N} Mi?B/s": "bandwidth MiB/s read",
        rf"\bwrites: {_N} Mi?B/s": "bandwidth MiB/s write",
        rf"\bfsyncs: {_N}/s": "iops ops/s sync",
        rf"^{_N} Mi?B/sec": "bandwidth MiB/s",
    }.items()
}
_TICK_LATENCY = re.compile(
    rf"lat(?:ency)? \(ms,(?P<percent>{DECIMAL})%\): (?P<value>{DECIMAL})"
    rf"|response time: (?P<old_value>{DECIMAL})ms \((?P<old_percent>{DECIMAL})%\)"
)
_LATENCY = re.compile(rf"(?:(min|avg|max)|(?:approx\. )?{_N}(?:th)? percentile): {_N}(m?s)?")
_BUCKET = re.compile(rf"{_N} \|\** ?(\d{{1,15}})")
_HEADINGS = (
    r"SQL statistics:|OLTP test statistics:|General statistics:|Test execution summary:|File operations:"
    r"|CPU speed:|Latency histogram \(values|Operations performed: +\d|Total operations: \d"
)
_BANNER = r"sysbench \d[^\n]*(?:LuaJIT|multi-threaded)"
_OTHER_LINES = re.compile(
    rf"{_HEADINGS}|Running the test|Initializing |Threads (?:started|fairness)|Report intermediate|value -+"
    r"|queries performed:|(?:read|write|other|total|sum|other operations): \d|Throughput:$|Latency \(ms\):"
    r"|response time:$|per-request statistics:|total time taken|(?:events|execution time) \(avg|WARNING: "
)
_BUCKETS_PER_E = 1023 / math.log(1e8)  # 1024 buckets from 1 µs to 100 s, evenly spaced in the logarithm


class Sysbench(Block):
    format = "sysbench"
    tool = "sysbench"
    start = (
        rf"{_BANNER}|{_HEADINGS}|Threads started!|transactions: +\d+ +\([\d.]+ per sec"
        r"|\[ *\d+s *\] (?:thds: |threads: |reads: |[\d.]+ Mi?B/sec)"
    )

    def __init__(self, source: Source, line: int) -> None:
        super().__init__(source, line)
        self._report = Report(self)
        self._ticks = Ticks(self)
        self._buckets: dict[tuple[int, int], int] = {}
        self._buckets_line = line
        self._has_banner = self._has_run = self._is_over = False

    def read(self, text: Text) -> None:
        self._has_banner = bool(re.match(_BANNER, squeezed(text) or ""))
        if self._has_banner:
            text.advance()
        while not self._is_over and (line := squeezed(text)) is not None and self._read_line(line, text.line):
            text.advance()
        if text.line == self.first_line:
            self.warn("this line of sysbench's is cut short or garbled, and is left out")
            text.advance()

    def absorb(self, following: Self) -> bool:
        """A test's script prints lines of its own among sysbench's."""
        if self._is_over or following._has_banner or not self._ticks.is_continued_by(following._ticks):
            return False
        has_results = self._report.scalars.keys() - {"sysbench.threads"} or self._buckets
        if has_results and (following._has_run or following._buckets):
            return False
        if self._report.scalars.keys() & following._report.scalars.keys():
            return False
        self._report.scalars |= following._report.scalars
        self._ticks.extend(following._ticks)
        if following._buckets:
            self._buckets, self._buckets_line = following._buckets, following._buckets_line
        self._has_run |= following._has_run
        self._is_over = following._is_over
        return True

    @classmethod
    def interpret(cls, blocks: Sequence[Self], execution: Sequence[Block]) -> list[Evidence]:
        (block,) = blocks
        report = block._report
        rate = report.scalars.pop("sysbench.event_rate", None)
        events, duration = report.get("events"), report.get("duration")
        if not any(each.metric.name == "iops" for each in report.scalars.values()):  # fsyncs are events too
            if rate:
                report.add("throughput", rate.value, "ops/s", rate.line)
            elif events and duration and duration.value:
                report.add("throughput", events.value / duration.value, "ops/s", events.line)
        if block._has_run and not (block._is_over or report.get("latency.max")):
            block.warn("this sysbench run breaks off before the end of its report", block.last_line)
        if report.scalars.keys() == {"sysbench.threads"} and block._ticks.first is None:
            return []
        return report.evidence("events") + block._ticks.evidence() + block._histogram()

    def _read_line(self, line: str, number: int) -> bool:
        """False if the line is no part of this run."""
        if tick := _TICK.fullmatch(line):
            return self._read_tick(float(tick[1]), tick[2], number)
        if bucket := _BUCKET.fullmatch(line):
            self._buckets_line = self._buckets_line if self._buckets else number
            span = _bucket_span(float(bucket[1]))
            self._buckets[span] = self._buckets.get(span, 0) + int(bucket[2])
            return True
        if latency := _LATENCY.fullmatch(line):
            stat = percentile_stat(latency[2]) if latency[2] else latency[1].replace("avg", "mean")
            # Zero is below the resolution, or comes from a build whose histogram stays empty.
            value = float(latency[3])
            return not value or self._report.add(f"latency.{stat}", value, latency[4] or "ms", number)
        if (is_new := self._report.read(_LINES, line, number)) is not None:
            return is_new
        if line.startswith("FATAL: "):
            self.warn(f"sysbench failed: {line[7:200]}", number)
            return True
        self._has_run |= line.startswith(("Running the test", "Threads started"))
        self._is_over = line.startswith("execution time (avg")
        return bool(_OTHER_LINES.match(line))

    def _read_tick(self, time: float, fields: str, number: int) -> bool:
        if time <= self._ticks.last or self._report.get("duration"):
            return False
        self._has_run = True
        latency = _TICK_LATENCY.search(fields)
        if not latency and not fields.endswith("B/sec"):
            self.warn("this status line is cut short or garbled, and is left out", number)
            return True
        for pattern, (metric, unit, *op) in _TICK_FIELDS.items():
            if match := pattern.search(fields):
                self._ticks.add(time, metric, float(match[1]), unit, number, *op)
        if latency and (value := float(latency["value"] or latency["old_value"])):
            stat = percentile_stat(latency["percent"] or latency["old_percent"])
            self._ticks.add(time, f"latency.{stat}", value, "ms", number)
        return True

    def _histogram(self) -> list[Evidence]:
        if not self._buckets:
            return []
        spans = sorted(self._buckets)
        edges = np.exp((np.array(spans) + np.array([-0.5, 0.5])) / _BUCKETS_PER_E) * 1e-6
        counts = np.array([self._buckets[span] for span in spans], np.int64)
        subject = self.subject("latency", "s", line=self._buckets_line)
        lows = np.where(np.array(spans)[:, 0] == 0, 0, edges[:, 0])
        histogram = Histogram(**subject.described(), lows=lows, highs=edges[:, 1], counts=counts)
        return [Distribution(subject, Basis.PRINTED, int(counts.sum()), histogram=histogram)]


def _bucket_span(milliseconds: float) -> tuple[int, int]:
    """The first and last of the buckets whose middles are printed as this, with three decimals."""
    low, high = (math.log(max(milliseconds * 1000 + half, 1)) * _BUCKETS_PER_E for half in (-0.5, 0.5))
    nearest = round((low + high) / 2)
    return (math.ceil(low), math.floor(high)) if math.ceil(low) <= high else (nearest, nearest)
