"""fio's normal output, whole or in fragments."""

import re
from collections.abc import Hashable, Sequence
from typing import Self

from tailbook.formats.block import Block
from tailbook.formats.inputs import Source
from tailbook.formats.printed import squeezed
from tailbook.formats.text import Text
from tailbook.formats.tools.fio.bins import NANOSECOND_BINS, Bins
from tailbook.formats.tools.fio.job import Job, bins_of_version, note_failure
from tailbook.formats.tools.fio.report import CLIENT_TOTAL, FioReport
from tailbook.formats.tools.fio.text_job import RESULT, JobLines

_BANNER = re.compile(r"hostname=\S+, be=|.*: \(g=\d+\): rw=")
_HEADING = re.compile(r"(.*): \(groupid=(\d{1,6}), jobs=(\d{1,6})\): err= ?(-?\d{1,6})(?:.*: pid=(\d+))?")
_ERROR = re.compile(r"fio: .*(?:err=\d|error|failed)")
_RUN_STATUS = "Run status group"
_OTHER_LINES = re.compile(
    r"\.\.\.$|fio[-: ]|Starting \d|Jobs: \d|<\S+> |note: both iodepth|.*: Laying out IO file|Description ?:"
    r"|(?:bw|iops|lat|cpu|IO depths|submit|complete|latency|errors|steadystate) ?(?:\([^)]*\))? ?:.*="
    r"|fsync/fdatasync|Run status group|(?:READ|WRITE|TRIM|MIXED): \w+=|Disk stats|\S+: ios=|m(?:in|ax)[bt]="
)
_PRIORITY = re.compile(r"(?:[cs]?lat|high|low) prio ")


class FioText(FioReport):
    format = "fio-text"
    detail = 2
    start = rf"hostname=\S+, be=|[^\n]*: \((?:g=\d+\): rw=|groupid=\d+, jobs=\d+\): err=)|{RESULT}"

    def __init__(self, source: Source, line: int) -> None:
        super().__init__(source, line)
        self._entries: list[JobLines] = []
        self._bins: Bins = NANOSECOND_BINS
        self._has_banner = False
        self._is_client = False

    def read(self, text: Text) -> None:
        is_over = False  # the lines that follow the last job have begun
        while (line := squeezed(text)) is not None:
            if heading := _HEADING.match(line):
                entry = self._entry(heading, text.line)
                if is_over and self._is_restarted_by(entry):
                    self._entries = []
                elif self._entries and (is_over or self._entries[-1].pid is None) and not self._is_client:
                    break
                self._entries.append(entry)
                is_over = False
            elif _BANNER.match(line):
                if self._entries:
                    break
                self._has_banner = True
                self._is_client |= line.startswith("hostname=")
            elif is_over or not self._read_result(line, text.line):
                if not _OTHER_LINES.match(line) or (self._entries and bins_of_version(line)):
                    break
                if _ERROR.match(line):
                    self.warn(f"fio reported: {line[5:200]}", text.line)
                self._bins = bins_of_version(line) or self._bins
                is_over |= line.startswith(_RUN_STATUS)
            text.advance()
        if text.line == self.first_line:
            self.warn("this line of fio's is garbled, and is left out")
            text.advance()
        self._finish(text.last_line)

    def absorb(self, following: Self) -> bool:
        """Another program's line may part the banner from the results, or one status report from the next."""
        if following._has_banner or not following._entries or following._entries[0].pid is None:
            return False
        if self._entries and not self._is_restarted_by(following._entries[0]):
            return False
        self._entries, self.jobs = following._entries, following.jobs
        self._client_total = following._client_total
        return True

    @classmethod
    def executions(cls, blocks: Sequence[Self], peers: Sequence[Block]) -> Sequence[Hashable]:
        reports = [peer for peer in peers if isinstance(peer, FioReport)]
        for block, following in zip(reports, [*reports[1:], None], strict=True):
            is_banner = isinstance(block, cls) and block._has_banner and not block._entries
            if is_banner and (following is None or isinstance(following, cls)):
                block.warn("fio started here, but its results are missing", block.last_line)
        return super().executions(blocks, peers)

    def _entry(self, heading: re.Match[str], line: int) -> JobLines:
        name, group, threads, error, pid = heading.groups()
        options = {"numjobs": threads, "group_reporting": "1"}
        # A client does not say which server a job ran on.
        job = Job(name, int(group), "", options, self._bins, None)
        if int(error):
            note_failure(self, job, int(error), line)
        return JobLines(self, job, pid or "")

    def _is_restarted_by(self, entry: JobLines) -> bool:
        """Under --status-interval each report covers the run so far, so the last replaces the others."""
        first = self._entries[0] if self._entries else None
        if not first or not first.pid or (first.job.name, first.pid) != (entry.job.name, entry.pid):
            return False
        # A report that was read apart has its runtime. The same one again is a quotation.
        return not entry.job.runtime or entry.job.runtime > first.job.runtime

    def _read_result(self, line: str, number: int) -> bool:
        if self._entries:
            return bool(self._entries[-1].read(line, number) or _PRIORITY.match(line))
        fragment = JobLines(self, Job("", 0, "", {}, self._bins, None), None)
        if is_result := fragment.read(line, number):
            self._entries.append(fragment)
        return is_result

    def _finish(self, last_line: int) -> None:
        self.jobs = [entry.finish() for entry in self._entries]
        if self._entries and not self._entries[-1].is_complete and self.jobs[-1].runtime:
            self.warn(f"the report of fio job {self.jobs[-1].name!r} breaks off here", last_line)
        if len(self.jobs) > 1 and self.jobs[-1].name == CLIENT_TOTAL:
            self._client_total = self.jobs.pop()
