"""What fio's JSON, text and terse reports have in common."""

import math
from collections import Counter
from collections.abc import Hashable, Sequence
from itertools import pairwise
from typing import ClassVar, Self

from tailbook.formats.block import Block
from tailbook.formats.combining import add_up, prefer_best
from tailbook.formats.evidence import Evidence, Figure
from tailbook.formats.grouping import group_by
from tailbook.formats.inputs import Source
from tailbook.formats.tools.fio.job import Job
from tailbook.measure.kinds import Scalar

CLIENT_TOTAL = "All clients"


class FioReport(Block):
    """Where there are several jobs, each has its labels, and jobs that ran side by side also have a total."""

    tool = "fio"
    detail: ClassVar[int]  # where one run is reported in several formats, that with the most is read

    def __init__(self, source: Source, line: int) -> None:
        super().__init__(source, line)
        self.jobs: list[Job] = []
        self._client_total: Job | None = None

    @classmethod
    def executions(cls, blocks: Sequence[Self], peers: Sequence[Block]) -> Sequence[Hashable]:
        distinct = set(distinct_reports(peers))
        for block in blocks:
            if block not in distinct:
                block.jobs, block._client_total = [], None
        return blocks

    @classmethod
    def interpret(cls, blocks: Sequence[Self], execution: Sequence[Block]) -> list[Evidence]:
        (report,) = blocks
        if report.jobs and not any(job.evidence for job in report.jobs):
            report.warn("fio did no I/O")
        evidence = list(report._client_total.evidence) if report._client_total else []
        teams = report.teams()
        if len(teams) > 1 and report.ran_side_by_side:
            evidence += add_up([each for job in report.jobs for each in job.evidence])
        for labels, jobs in teams:
            evidence += [
                total.labelled(labels) for total in add_up([each for job in jobs for each in job.evidence])
            ]
            for job, own in zip(jobs, _clone_labels(jobs), strict=True):
                evidence += [each.labelled(labels | own) for each in job.evidence if own]
        return prefer_best(evidence)

    @property
    def ran_side_by_side(self) -> bool:
        # `stonewall` starts a new group. So does `new_group`, whose jobs the user wants kept apart.
        is_staggered = any(job.is_set("wait_for") or job.is_set("startdelay") for job in self.jobs)
        return len(self.teams()) == 1 or (len({job.group for job in self.jobs}) == 1 and not is_staggered)

    def teams(self) -> list[tuple[dict[str, str], list[Job]]]:
        """Each job with its clones, under the labels that tell it from the other jobs."""
        teams = group_by(self.jobs, lambda job: (job.name, job.group))
        names = Counter(name for name, _ in teams)
        return [
            (
                ({"job": name} if len(names) > 1 else {})
                | ({"group": str(group)} if names[name] > 1 else {}),
                jobs,
            )
            for (name, group), jobs in teams.items()
        ]


def distinct_reports(blocks: Sequence[Block]) -> list[FioReport]:
    """One report of each run, though `--output-format=normal,terse,json` prints three."""
    reports = [block for block in blocks if isinstance(block, FioReport) and block.jobs]
    runs = [[report] for report in reports[:1]]
    for before, report in pairwise(reports):
        if all(each.format != report.format for each in runs[-1]) and _are_of_one_run(before, report):
            runs[-1].append(report)
        else:
            runs.append([report])
    return [max(run, key=lambda report: report.detail) for run in runs]


def _are_of_one_run(one: FioReport, other: FioReport) -> bool:
    return (one.source, len(one.jobs)) == (other.source, len(other.jobs)) and all(
        (a.name, a.group, round(a.runtime, 3)) == (b.name, b.group, round(b.runtime, 3))
        and math.isclose(total_of(a, "bandwidth"), total_of(b, "bandwidth"), rel_tol=0.01, abs_tol=2048)
        for a, b in zip(one.jobs, other.jobs, strict=True)
    )


def total_of(job: Job, name: str) -> float:
    """Over all directions."""
    figures = [each.measurement for each in job.evidence if isinstance(each, Figure)]
    return sum(each.value for each in figures if isinstance(each, Scalar) and each.metric.name == name)


def _clone_labels(jobs: Sequence[Job]) -> list[dict[str, str]]:
    """Servers are numbered in the order of their names, which need not survive a rerun."""
    per_host = Counter(job.host for job in jobs)
    numbers = {host: str(number) for number, host in enumerate(sorted(per_host), 1)}
    seen: Counter[str] = Counter()
    labels = []
    for job in jobs:
        seen[job.host] += 1
        server = {"server": numbers[job.host]} if len(per_host) > 1 else {}
        labels.append(server | ({"clone": str(seen[job.host])} if per_host[job.host] > 1 else {}))
    return labels
