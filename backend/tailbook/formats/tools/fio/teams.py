"""Which of fio's logs belong together, and to which jobs of its report."""

import re
from collections import Counter
from collections.abc import Hashable, Sequence
from dataclasses import dataclass, replace
from pathlib import PurePosixPath
from typing import Generic, Self, TypeVar

import numpy as np

from tailbook.formats.block import Block
from tailbook.formats.evidence import Distribution, Evidence
from tailbook.formats.grouping import group_by
from tailbook.formats.inputs import Source
from tailbook.formats.tools.fio.job import Job
from tailbook.formats.tools.fio.report import FioReport, distinct_reports
from tailbook.measure.kinds import Series

# A client adds the server's name after `.log`.
_NAME = re.compile(r"(.*?)[_-]?(?<![a-z])(clat_hist|clat|slat|lat|iops|bw)(?:\.(\d{1,6}))?\.log(\.[^/]+)?")
_EPOCH_MILLISECONDS = 10**11  # log_unix_epoch writes Unix times in the same column


class JobLog(Block):
    """A log of which each job writes its own. Only its file name says what it holds."""

    format = "fio-log"
    tool = "fio"

    def __init__(self, source: Source, line: int) -> None:
        super().__init__(source, line)
        name = _NAME.fullmatch(source.input.name)
        self.prefix: str = name[1] if name else source.input.name
        self.kind: str | None = name[2] if name else None
        self.thread = int(name[3]) if name and name[3] else None
        self.zero = 0  # the value of the time column at second 0

    def set_zero(self, first_time: int) -> None:
        if first_time > _EPOCH_MILLISECONDS:
            self.zero = round(self.source.input.started or first_time // 1000) * 1000

    @property
    def threads(self) -> int:
        """More than one where `per_job_logs=0` made jobs append to the same file."""
        return 1

    @classmethod
    def executions(cls, blocks: Sequence[Self], peers: Sequence[Block]) -> Sequence[Hashable]:
        reports = distinct_reports(peers)
        named = [(prefix, report) for report in reports for prefix in _log_prefixes(report)]
        by_prefix = group_by(named, lambda pair: pair[0])
        folders = {PurePosixPath(log.source.input.name).parent for log in blocks}
        seen: Counter[str] = Counter()
        keys: list[Hashable] = []
        for log in blocks:
            copy = seen[log.source.input.name]
            seen[log.source.input.name] += 1
            owners = [report for _, report in by_prefix.get(PurePosixPath(log.prefix).name, [])]
            owners = owners or ([] if by_prefix and len(reports) > 1 else reports)
            is_certain = len(owners) == 1 and len(folders) == 1 and not copy
            keys.append(owners[0] if is_certain else ("fio", log.prefix, copy))
        return keys


Log = TypeVar("Log", bound=JobLog, covariant=True)


@dataclass(frozen=True)
class Team(Generic[Log]):
    """The logs of one kind from jobs that ran side by side."""

    logs: Sequence[Log]
    labels: dict[str, str]
    jobs: Sequence[Job] = ()  # from the report, if there is one
    is_whole: bool = False  # the logs are known to come from all of `jobs`

    @property
    def is_concurrent(self) -> bool:
        """Jobs that append to one file may just as well have run one after another."""
        return self.is_whole or all(log.threads == 1 for log in self.logs)

    def option(self, name: str) -> str | None:
        """From the report, or else from the step's command, if all agree."""
        command = self.logs[0].source.input.command or ""
        values = [job.options[name] for job in self.jobs if name in job.options]
        distinct = set(values or re.findall(rf"\b{name}=([\w$]+)", command))
        return distinct.pop() if len(distinct) == 1 else None

    def period(self, option: str) -> float | None:
        """In seconds, from an option in milliseconds."""
        value = self.option(option) or ""
        return int(value[:9]) / 1000 or None if value.isdecimal() else None

    @property
    def runtime(self) -> float | None:
        return max(job.runtime for job in self.jobs) if self.is_whole and not self.logs[0].zero else None

    def place(self, evidence: Sequence[Evidence]) -> list[Evidence]:
        """Label it, and move its times from the jobs' start to the step's, in whole seconds."""
        started, shift = self.logs[0].source.input.started, 0
        origin = self.logs[0].zero / 1000 or min((job.start for job in self.jobs if job.start), default=None)
        if origin and started and origin > started:
            shift = round(origin - started)
            origin -= shift
        return [_moved(each, shift, origin).labelled(self.labels) for each in evidence]


def teams_of(logs: Sequence[Log], execution: Sequence[Block]) -> list[Team[Log]]:
    """Logs of one kind. Those that cannot be shown to make up a whole job or run stay apart, by thread."""
    zero = min(log.zero for log in logs)
    report = next((block for block in execution if isinstance(block, FioReport)), None)
    if any(log.zero != zero for log in logs):
        return _apart(logs, report)
    if report is None:
        return [Team(logs, {})]
    if report.ran_side_by_side:
        candidates = [Team(logs, {}, report.jobs, is_whole=True)]
    else:
        teams = report.teams()
        position = {id(job): index for index, (_, jobs) in enumerate(teams) for job in jobs}
        by_thread = dict(enumerate((position[id(job)] for job in report.jobs for _ in range(job.threads)), 1))
        if any(log.thread not in by_thread for log in logs):
            return _apart(logs, report)
        candidates = [
            Team(own, *teams[index], is_whole=True)
            for index, own in group_by(logs, lambda log: by_thread[log.thread or 0]).items()
        ]
    found: list[Team[Log]] = []
    for team in candidates:
        present, expected = sum(log.threads for log in team.logs), sum(job.threads for job in team.jobs)
        if present < expected:
            team.logs[0].warn(f"only {present} of {expected} jobs' logs are here, so they are not added up")
        found += _apart(team.logs, report) if present < expected else [team]
    return found


def _apart(logs: Sequence[Log], report: FioReport | None) -> list[Team[Log]]:
    numbers = [log.thread for log in logs]
    are_distinct = None not in numbers and len(set(numbers)) == len(logs)
    return [
        Team([log], {"thread": str(log.thread if are_distinct else number)}, report.jobs if report else ())
        for number, log in enumerate(logs, 1)
    ]


def _log_prefixes(report: FioReport) -> set[str]:
    """An option such as write_bw_log without a value stands for the job's name."""
    return {
        PurePosixPath(value or job.name).name
        for job in report.jobs
        for option, value in job.options.items()
        if option.startswith("write_") and option.endswith("_log")
    }


def _moved(evidence: Evidence, shift: int, origin: float | None) -> Evidence:
    if isinstance(evidence, Distribution):
        if not evidence.histogram or not (timed := evidence.histogram.intervals):
            return evidence
        intervals = replace(timed, times=timed.times + shift, origin=origin)
        return replace(evidence, histogram=replace(evidence.histogram, intervals=intervals))
    if isinstance(series := evidence.measurement, Series):
        return replace(
            evidence, measurement=replace(series, times=np.round(series.times + shift, 6), origin=origin)
        )
    return evidence
