"""fio's `--minimal` or `--output-format=terse`, versions 2 to 5: a line for each job."""

import re
from typing import Self

from tailbook.formats.inputs import Source
from tailbook.formats.printed import DECIMAL, Report
from tailbook.formats.text import Text
from tailbook.formats.tools.fio.bins import MICROSECOND_BINS
from tailbook.formats.tools.fio.job import (
    DIRECTIONS,
    Job,
    bins_of_version,
    headline_percentiles,
    note_failure,
)
from tailbook.formats.tools.fio.report import FioReport, total_of

_START = r"[345];fio[- ][^;\n]*;|2;[^;\n]*;\d+;\d+;\d+;\d+;\d+;\d+;[\d.;]*\d\.\d{6};"
_HEAD = re.compile(r"([2-5]);(?:(fio[- ][^;]*);)?(.*?);(\d{1,6});(-?\d{1,6});(?=\d)")
_N = rf"{DECIMAL};"
_STATS = rf"(?:{_N}){{4}}"
# fio 1 printed neither IOPS nor percentiles.
_SIDE = re.compile(
    rf"(?P<amounts>(?:{_N}){{3,4}})(?P<submit_latency>{_STATS})(?P<latency>{_STATS})"
    rf"(?P<percentiles>(?:{DECIMAL}%={_N}){{20}})?(?P<total_latency>{_STATS}){_N}{_N}{DECIMAL}%;{_N}{_N}"
)
_SAMPLE_COUNTS = re.compile(rf"(?:{_N}){{6}}")  # version 5 has these after each direction
_SYSTEM = re.compile(rf"(?:{DECIMAL}%;){{2}}(?:\d+;){{3}}(?:{DECIMAL}%;){{29}}")
_MAX_LINE = 1 << 16
_LEAST_INTERVAL = 0.4  # seconds; shorter gains in runtime are taken for another run of the same length


class FioTerse(FioReport):
    """Lines are of one report while their disk statistics, which cover all of its jobs, are the same."""

    format = "fio-terse"
    detail = 1
    start = _START

    def __init__(self, source: Source, line: int) -> None:
        super().__init__(source, line)
        self._is_status = False

    def read(self, text: Text) -> None:
        disks: str | None = None
        names: set[tuple[str, int]] = set()
        has_clones = "numjobs" in (self.source.input.command or "")
        while re.match(_START, line := (text.peek() or "")[:_MAX_LINE]) or text.line == self.first_line:
            if not (read := self._job(line + ";", text.line)):
                self.warn("this terse line of fio's is cut short or garbled, and is left out", text.line)
                text.advance()
                continue
            job, own_disks = read
            if disks not in (None, own_disks):
                return
            if (job.name, job.group) in names and not (disks or has_clones):
                if not _is_later(job, self.jobs[0]):
                    self.warn(
                        "this job is read as another run, though it may be a clone (numjobs)", text.line
                    )
                return
            if self.jobs and job.name == self.jobs[0].name and not disks and _is_later(job, self.jobs[0]):
                return
            disks = own_disks
            names.add((job.name, job.group))
            self.jobs.append(job)
            text.advance()

    def absorb(self, following: Self) -> bool:
        """Under --status-interval each report covers the run so far, so the last replaces the others."""
        if not self.jobs or [job.name for job in self.jobs] != [job.name for job in following.jobs]:
            return False
        is_stated = "status-interval" in (self.source.input.command or "")
        pairs = list(zip(following.jobs, self.jobs, strict=True))
        if any(
            total_of(new, "bytes") < total_of(old, "bytes") or new.runtime < old.runtime for new, old in pairs
        ):
            return False
        if not (self._is_status or is_stated or any(_is_later(*pair) for pair in pairs)):
            return False
        if not is_stated:
            self.warn("these reports grow like those of --status-interval, so only the last is read")
        self.jobs, self._is_status = following.jobs, True
        return True

    def _job(self, line: str, number: int) -> tuple[Job, str] | None:
        """The job, and the statistics of its disks."""
        if not (head := _HEAD.match(line)):
            return None
        version, release, name, group, error = head.groups()
        job = Job(name, int(group), "", {}, bins_of_version(release or "") or MICROSECOND_BINS, None)
        report, position = Report(self), head.end()
        for op in DIRECTIONS:
            if side := _SIDE.match(line, position):
                counts = _SAMPLE_COUNTS.match(line, side.end()) if version == "5" else None
                position = (counts or side).end()
                job.runtime = max(job.runtime, _read_side(report, side, number, {"op": op}))
        if position == head.end() or not (system := _SYSTEM.match(line, position)):
            return None
        if int(error):
            note_failure(self, job, int(error), number)
        job.evidence += report.evidence()
        return job, line[system.end() :].lstrip("0123456789;")  # error counts may come first


def _is_later(job: Job, earlier: Job) -> bool:
    return job.runtime > earlier.runtime + _LEAST_INTERVAL and total_of(job, "bytes") > total_of(
        earlier, "bytes"
    )


def _read_side(report: Report, side: re.Match[str], line: int, labels: dict[str, str]) -> float:
    """Gives the runtime in seconds."""
    size, bandwidth, *iops, milliseconds = map(float, side["amounts"].split(";")[:-1])
    if not size:
        return 0
    report.add("bytes", size, "KiB", line, labels)
    if milliseconds:
        # Old versions divide bytes by milliseconds, which gives kB/s.
        per_millisecond = size * 1024 / milliseconds
        is_decimal = bandwidth > 500 and abs(bandwidth / per_millisecond - 1) < 0.003
        report.add("bandwidth", bandwidth, "kB/s" if is_decimal else "KiB/s", line, labels)
        report.add("runtime", milliseconds, "ms", line, labels)
        for value in iops:
            report.add("iops", value, "ops/s", line, labels)
    for name in ("submit_latency", "latency", "total_latency"):
        stats = dict(
            zip(("min", "max", "mean", "stddev"), map(float, side[name].split(";")[:-1]), strict=True)
        )
        if name == "latency":
            listed = dict(pair.split("%=") for pair in (side["percentiles"] or "").split(";")[:-1])
            if any(map(float, listed.values())):
                stats |= {stat: float(value) for stat, value in headline_percentiles(listed).items()}
        if stats["mean"]:  # zero where a latency was switched off
            for stat, value in stats.items():
                report.add(f"{name}.{stat}", value, "us", line, labels)
    return milliseconds / 1000
