"""fio's latency, IOPS and bandwidth logs.

Columns: milliseconds, value, [maximum,] direction, block size, then perhaps offset, priority and issue time.
"""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Self

import numpy as np

from tailbook.formats.block import Block
from tailbook.formats.combining import add_up
from tailbook.formats.evidence import Basis, Evidence, Figure
from tailbook.formats.grouping import group_by
from tailbook.formats.inputs import Source
from tailbook.formats.rows import WHOLE, Columns, Layout, read_rows
from tailbook.formats.samples import Kept, Latencies, Span, Tally
from tailbook.formats.series import MAX_SECONDS
from tailbook.formats.text import MARGIN, Text, compile_pattern
from tailbook.formats.tools.fio import windows as fio_windows
from tailbook.formats.tools.fio.job import DIRECTIONS, LATENCY_NAMES
from tailbook.formats.tools.fio.teams import JobLog, Team, teams_of
from tailbook.measure.kinds import Ints, Unit

_OPTIONAL = r"(?:\d{1,20}|0x[0-9a-f]{1,8})"
_RATES: dict[str | None, tuple[str, Unit, int]] = {
    "iops": ("iops", "ops/s", 1),
    "bw": ("bandwidth", "B/s", 1024),
}


@dataclass
class _PerIo:
    """One direction of a log with a row an I/O."""

    latencies: Latencies = field(default_factory=Latencies)
    sizes: Tally = field(default_factory=Tally)
    kept_bytes: int = 0


class FioLog(JobLog):
    start = rf"{WHOLE}(?:, *{WHOLE}){{3}}(?:, *{_OPTIONAL}){{0,4}}[ \t]*$"

    def __init__(self, source: Source, line: int) -> None:
        super().__init__(source, line)
        self._per_io: dict[str, _PerIo] = defaultdict(_PerIo)
        self._windows: dict[str, list[Ints]] = defaultdict(list)  # batches of times, values and any maxima
        self._omits_idle = True
        self._must_be_nanoseconds = False
        self._restarts = 0
        self._begin, self._end, self._latest = MAX_SECONDS * 1000, 0, 0  # in milliseconds

    @property
    def threads(self) -> int:
        return 1 + self._restarts

    def read(self, text: Text) -> None:
        line = text.peek() or ""
        cells = [cell.strip() for cell in line.split(",")]
        has_maxima = len(cells) >= 6 and int(cells[2]) >= len(DIRECTIONS) and cells[4] == "0"
        used = 5 if has_maxima else 4
        layout = Layout([WHOLE] * used + [_OPTIONAL] * (len(cells) - used), ", ", range(used))
        if self.kind not in (*LATENCY_NAMES, *_RATES):
            # Any CSV of whole numbers starts like this, but only fio puts a space after its commas.
            if ", " in line and int(cells[used - 2]) < len(DIRECTIONS):
                self.warn("if this is a fio log, only its file name tells of what: name it like a_clat.1.log")
            while rows := text.match(compile_pattern(rf"(?:\r?{MARGIN}(?:{self.start})?\n)+")):
                text.skip(rows.end() - rows.start())
            return
        self.set_zero(int(cells[0]))
        # No I/O can have taken longer than its job had run, which is the only sign of the unit.
        self._must_be_nanoseconds = not self.zero and int(cells[1]) / 1000 > int(cells[0]) + 1
        is_per_io, is_readable = None, True
        for first, columns in read_rows(text, self.source, layout, is_whole_input=True):
            if not is_readable or not len((columns := self._plausible(columns, first))[0]):
                continue
            if is_per_io is None:
                is_per_io = self._has_row_per_io(columns, len(cells))
                is_readable = is_per_io is not None
            if is_readable:
                self._add(columns, bool(is_per_io))

    @classmethod
    def interpret(cls, blocks: Sequence[Self], execution: Sequence[Block]) -> list[Evidence]:
        logs = [log for log in blocks if log._per_io or log._windows]
        evidence: list[Evidence] = []
        for of_kind in group_by(logs, lambda log: log.kind).values():
            if len({bool(log._per_io) for log in of_kind}) > 1:
                of_kind[0].warn(
                    "some of these jobs logged every I/O and some did not, so their logs are left out"
                )
                continue
            for team in teams_of(of_kind, execution):
                first = team.logs[0]
                if not team.is_concurrent:
                    first.warn("several jobs wrote this log; without fio's JSON their rates are not added up")
                evidence += team.place(first._from_ios(team) if first._per_io else first._from_windows(team))
        return evidence

    def _plausible(self, columns: Columns, line: int) -> Columns:
        times, values, *_, directions, _ = columns = [columns[0] - self.zero, *columns[1:]]
        good = (times >= -1000) & (times < MAX_SECONDS * 1000) & (values >= 0)
        good &= (directions >= 0) & (directions < len(DIRECTIONS))
        if good.all():
            return columns
        self.warn(
            f"{(~good).sum()} rows from here on cannot be right, and are left out", line + int(good.argmin())
        )
        return [column[good] for column in columns]

    def _has_row_per_io(self, columns: Columns, width: int) -> bool | None:
        """Windows have a block size of 0, except in the rate logs of fio 2, at 500 ms by default."""
        times, values, *_, directions, sizes = columns
        if not sizes.any() or self.kind in LATENCY_NAMES:
            return bool(sizes.any())
        gaps = np.diff(times[directions == directions[0]])
        gap = np.median(gaps) if len(gaps) else np.nan
        if (values == 1).all() if self.kind == "iops" else width > 4 or gap < 10:
            return True
        if self.kind == "iops" or gap >= 400:
            self._omits_idle = False
            return False
        self.warn("these rows may be single I/Os or windows of time, so they are left out; set log_avg_msec")
        return None

    def _add(self, columns: Columns, is_per_io: bool) -> None:
        *numbers, directions, sizes = columns
        times = numbers[0]
        # Rows of different directions can swap places, but only another job goes back by half.
        self._restarts += int((times < np.append(self._latest, times[:-1]) * 0.6 - 10).sum())
        self._begin, self._end = min(self._begin, int(times.min())), max(self._end, int(times.max()))
        self._latest = int(times[-1])
        for direction, op in enumerate(DIRECTIONS):
            is_own = directions == direction
            if not is_own.any():
                continue
            own = slice(None) if is_own.all() else np.flatnonzero(is_own)
            if is_per_io:
                self._add_ios(self._per_io[op], times[own], numbers[1][own], sizes[own])
            else:
                self._windows[op].append(np.array([column[own] for column in numbers]))

    def _add_ios(self, ios: _PerIo, times: Ints, values: Ints, sizes: Ints) -> None:
        warmup, seconds = self.source.input.warmup, times // 1000
        kept: Kept = times >= warmup * 1000 if warmup else slice(None)
        ios.latencies.add(seconds, values if self.kind in LATENCY_NAMES else np.zeros_like(values), kept)
        ios.sizes.add_runs(seconds, sizes)
        ios.kept_bytes += int(sizes[kept].sum())

    def _from_ios(self, team: Team[Self]) -> list[Evidence]:
        begin = 0 if team.runtime else min(log._begin for log in team.logs) / 1000
        end = max(team.runtime or 0, (max(log._end for log in team.logs) + 1) / 1000)
        span = Span(begin, min(end, MAX_SECONDS), 0, None)
        duration = end - max(begin, self.source.input.warmup)
        evidence: list[Evidence] = []
        for op in DIRECTIONS:
            parts = [log._per_io[op] for log in team.logs if op in log._per_io]
            if not parts:
                continue
            latencies = Latencies.merged([part.latencies for part in parts])
            if self.kind in LATENCY_NAMES:
                unit, per_unit = self._latency_unit(team)
                evidence += latencies.evidence(
                    self.subject(LATENCY_NAMES[self.kind], unit, {"op": op}), span, per_unit
                )
            if not team.is_concurrent:
                continue
            iops, bandwidth = (
                self.subject("iops", "ops/s", {"op": op}),
                self.subject("bandwidth", "B/s", {"op": op}),
            )
            evidence += span.rates(iops, *latencies.per_second())
            evidence += span.rates(bandwidth, *Tally.merged(part.sizes for part in parts).totals())
            if duration > 0:
                count, size = int(latencies.kept.totals()[1].sum()), sum(part.kept_bytes for part in parts)
                means = iops.scalar(count / duration), bandwidth.scalar(size / duration)
                evidence += [Figure(mean, Basis.SAMPLES, "add") for mean in means]
        return evidence

    def _from_windows(self, team: Team[Self]) -> list[Evidence]:
        evidence: list[Evidence] = []
        for op in DIRECTIONS:
            threads = [log._figures(team, op, own) for log in team.logs for own in log._windows_by_thread(op)]
            if len(threads) == 1 or (self.kind in _RATES and team.is_concurrent):
                evidence += add_up([figure for figures in threads for figure in figures])
                continue
            for number, figures in enumerate(threads, 1):
                evidence += [figure.labelled({"thread": str(number)}) for figure in figures]
        return evidence

    def _figures(self, team: Team[Self], op: str, windows: fio_windows.Windows) -> list[Figure]:
        if self.kind in _RATES:
            name, rate_unit, scale = _RATES[self.kind]
            timing = team.period("log_avg_msec"), team.runtime, self.source.input.warmup
            return fio_windows.rates(self.subject(name, rate_unit, {"op": op}), windows, scale, *timing)
        unit, per_unit = team.logs[0]._latency_unit(team)
        is_max = any(team.option(name) in ("max", "1", "") for name in ("log_window_value", "log_max_value"))
        subject = self.subject(LATENCY_NAMES[self.kind or ""], unit, {"op": op})
        return fio_windows.latencies(subject, windows, per_unit, "max" if is_max else "mean")

    def _windows_by_thread(self, op: str) -> list[fio_windows.Windows]:
        if op not in self._windows:
            return []
        table = np.concatenate(self._windows[op], axis=1).astype(np.float64)
        # Time goes back where another job appended to the file. It stands still where a job flushed its end.
        gaps = np.diff(table[0], prepend=-np.inf)
        restarts = gaps < 0
        is_row = (gaps > 0) | restarts | (self.kind in LATENCY_NAMES)  # a rate over no time says nothing
        return [
            fio_windows.Windows(times / 1000, values, maxima[0] if maxima else None, self._omits_idle)
            for times, values, *maxima in np.split(table[:, is_row], np.flatnonzero(restarts[is_row]), axis=1)
        ]

    def _latency_unit(self, team: Team[Self]) -> tuple[Unit | None, float]:
        if team.jobs:
            return "s", team.jobs[0].bins.per_second
        if any(log._must_be_nanoseconds for log in team.logs):
            self.warn(
                "read as nanoseconds: in fio 2's microseconds, the first I/O would be older than its job"
            )
            return "s", 1e9
        self.warn("latencies are ns since fio 2.99 and µs before: add fio's JSON report, or set the unit")
        return None, 1
