"""fio's `write_hist_log`: milliseconds, direction, block size, then the completions in each latency bin."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from tailbook.formats.block import Block
from tailbook.formats.evidence import Basis, Distribution, Evidence, Figure, scalars
from tailbook.formats.grouping import group_by
from tailbook.formats.inputs import Source
from tailbook.formats.series import after_warmup, period_of, window_numbers
from tailbook.formats.text import MARGIN, Text, compile_pattern
from tailbook.formats.tools.fio.bins import MAX_COARSENESS, MICROSECOND_BINS, NANOSECOND_BINS, Bins
from tailbook.formats.tools.fio.job import DIRECTIONS
from tailbook.formats.tools.fio.teams import JobLog, Team, teams_of
from tailbook.measure.histograms import sum_by_key
from tailbook.measure.kinds import Intervals, Ints

_BINS_BY_WIDTH = {
    len(coarse): coarse
    for bins in (NANOSECOND_BINS, MICROSECOND_BINS)
    for coarse in (replace(bins, coarseness=steps) for steps in range(MAX_COARSENESS + 1))
}
_ROW = r"\d{1,15}, *[012], *\d+(?:, *\d+){19,}[ \t]*$"
_MAX_IOPS = 1e9  # far beyond any one job; some versions wrote stray memory as counts


@dataclass(frozen=True)
class _Row:
    time: float
    op: str
    block_size: int  # of the I/O that ended the window
    bins: Ints
    counts: Ints


class FioHistLog(JobLog):
    start = _ROW

    def __init__(self, source: Source, line: int) -> None:
        super().__init__(source, line)
        self._rows: list[_Row] = []
        self._bins: Bins | None = None

    def read(self, text: Text) -> None:
        width = (text.peek() or "").count(",") - 2
        self._bins = _BINS_BY_WIDTH.get(width)
        if not self._bins and self.kind:
            self.warn(f"no version of fio writes histogram rows of {width} bins")
        row = compile_pattern(rf"\r?{MARGIN}{_ROW}")
        while (line := text.peek()) is not None:
            if text.match(row) and line.count(",") == width + 2:
                self._read_row(line, text.line)
            elif line[:1].isdigit() or (self.kind and not line.startswith("```")):
                if self._bins:
                    self.warn("this row is cut short or garbled, and is left out", text.line)
            else:
                break
            text.advance()

    @property
    def threads(self) -> int:
        times = [row.time for row in self._rows if row.op == self._rows[0].op]
        return 1 + int((np.diff(times) < 0).sum())

    @classmethod
    def interpret(cls, blocks: Sequence[Self], execution: Sequence[Block]) -> list[Evidence]:
        logs = [log for log in blocks if log._bins]
        if not logs or not (bins := logs[0]._bins):
            return []
        if any(log._bins != bins for log in logs):
            logs[0].warn("these jobs' histogram logs have different bins, and are left out")
            return []
        evidence: list[Evidence] = []
        for team in teams_of(logs, execution):
            rows = group_by((row for log in team.logs for row in log._rows), lambda row: row.op)
            own_times = [row.time for row in team.logs[0]._rows if row.op == next(iter(rows))]
            period = (
                team.period("log_hist_msec")
                or period_of(np.array(own_times))
                or float(f"{own_times[0]:.2g}")
                or 1
            )
            evidence += team.place([_distribution(team, bins, op, own, period) for op, own in rows.items()])
        sizes = [row.block_size for log in logs for row in log._rows]
        if len(sizes) > 1 and len(set(sizes)) == 1:
            evidence.append(Figure(logs[0].subject("block_size", "B").scalar(sizes[0]), Basis.STATED, "max"))
        return evidence

    def _read_row(self, line: str, number: int) -> None:
        if not self._bins:
            return
        cells = np.fromstring(line, np.uint64, sep=",")
        if not self._rows:
            self.set_zero(int(cells[0]))
        time, counts = (int(cells[0]) - self.zero) / 1000, cells[3:]
        if counts.max() > _MAX_IOPS * min(max(time, 1), 1000):
            self.warn(
                f"a count of {counts.max()} is impossible: this histogram log is corrupt, and is left out",
                number,
            )
            self._bins = None
            return
        used = np.flatnonzero(counts)
        self._rows.append(
            _Row(time, DIRECTIONS[int(cells[1])], int(cells[2]), used, counts[used].astype(np.int64))
        )


def _distribution(
    team: Team[FioHistLog], bins: Bins, op: str, rows: list[_Row], period: float
) -> Distribution:
    rows = rows + _unlogged_tail(team, bins, op, rows)
    windows, row_of = np.unique(
        window_numbers(np.array([row.time for row in rows]), period), return_inverse=True
    )
    cells, counts = sum_by_key(
        np.concatenate([index * len(bins) + row.bins for index, row in zip(row_of, rows, strict=True)]),
        np.concatenate([row.counts for row in rows]),
    )
    cell_rows, columns = np.divmod(cells, len(bins))
    times = np.round(windows * period, 6)
    # A row holds all that completed since the row before, which after a stall is more than one window.
    widths = np.diff(times, prepend=0)
    kept = after_warmup(times, widths, team.logs[0].source.input.warmup)[cell_rows]
    summary = np.bincount(columns[kept], counts[kept], len(bins)).astype(np.int64)
    subject = team.logs[0].subject("latency", "s", {"op": op})
    intervals = Intervals(times=times, rows=cell_rows, columns=columns, counts=counts)
    values = bins.values(summary)
    stats = scalars(subject, values.moments() if values else {})
    histogram = bins.histogram(subject, summary, intervals=intervals)
    return Distribution(subject, Basis.WINDOWS, int(summary.sum()), stats, histogram, values)


def _unlogged_tail(team: Team[FioHistLog], bins: Bins, op: str, rows: list[_Row]) -> list[_Row]:
    """fio never logs its last window, but json+ counts every I/O, so the difference is that window."""
    complete = [
        job.completions[op] for job in team.jobs if op in job.completions and job.bins.size == bins.size
    ]
    if not complete or not team.runtime:
        return []
    tail = np.sum(complete, axis=0).reshape(len(bins), -1).sum(axis=1)
    for row in rows:
        tail[row.bins] -= row.counts
    if (tail < 0).any():
        team.logs[0].warn(
            "this histogram log holds I/Os that fio's report does not; are they from the same run?"
        )
        return []
    used = np.flatnonzero(tail)
    return [_Row(team.runtime, op, rows[-1].block_size, used, tail[used])] if len(used) else []
