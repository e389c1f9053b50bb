"""A job in fio's report, whichever format that has."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field

from tailbook.formats.block import Block
from tailbook.formats.evidence import PERCENTILES, Basis, Evidence, Figure
from tailbook.formats.grouping import Item
from tailbook.formats.naming import percentile_stat
from tailbook.formats.tools.fio.bins import MICROSECOND_BINS, NANOSECOND_BINS, Bins
from tailbook.measure.kinds import Ints

DIRECTIONS = ("read", "write", "trim")  # logs number them in this order
LATENCY_NAMES = {"clat": "latency", "slat": "submit_latency", "lat": "total_latency"}


@dataclass
class Job:
    name: str
    group: int
    host: str
    options: Mapping[str, str]
    bins: Bins  # also tells the unit of this version's latencies
    start: float | None  # Unix time; since fio 3.36
    runtime: float = 0
    evidence: list[Evidence] = field(default_factory=list)
    completions: dict[str, Ints] = field(default_factory=dict)  # json+ bins of clat, by direction

    def is_set(self, option: str) -> bool:
        return self.options.get(option, "0") != "0"  # a flag without a value is ""

    @property
    def threads(self) -> int:
        """How many threads this entry reports at least: a group shows only its first job's options."""
        clones = self.options.get("numjobs", "")
        return int(clones[:6]) if self.is_set("group_reporting") and clones.isdecimal() else 1


def note_failure(block: Block, job: Job, error: float, line: int) -> None:
    block.warn(
        f"fio job {job.name!r} failed with error {error}; its numbers cover only what ran before", line
    )
    job.evidence.append(Figure(block.subject("error_code", "count", line=line).scalar(error), Basis.STATED))


def bins_of_version(line: str) -> Bins | None:
    """From a line such as `fio-3.33`."""
    if version := re.match(r"fio[- ](\d{1,3})\.(\d{1,3})", line):
        return MICROSECOND_BINS if (int(version[1]), int(version[2])) < (2, 99) else NANOSECOND_BINS
    return None


def headline_percentiles(listed: Mapping[str, Item]) -> dict[str, Item]:
    """Of fio's default list only the usual ones, by stat; of a list that the user chose, all."""
    stats = {percentile_stat(percent): item for percent, item in listed.items() if float(percent)}
    is_default = stats.keys() >= {"p1", "p5", "p10", "p20", "p30"}
    return {stat: item for stat, item in stats.items() if stat in PERCENTILES or not is_default}
