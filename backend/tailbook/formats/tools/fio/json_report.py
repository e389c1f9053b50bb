"""fio's `--output-format=json` and `json+`."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

from tailbook.formats.inputs import Source
from tailbook.formats.json_objects import JsonError, JsonObject, read_object
from tailbook.formats.text import Text
from tailbook.formats.tools.fio.job import Job
from tailbook.formats.tools.fio.json_job import read_job
from tailbook.formats.tools.fio.report import CLIENT_TOTAL, FioReport


class FioJson(FioReport):
    format = "fio-json"
    detail = 3
    # fio puts its version first, but a program that sorts keys does not.
    start = r'\{[\s>]*"(?:fio version|client_stats|disk_util)"'

    def __init__(self, source: Source, line: int) -> None:
        super().__init__(source, line)
        self._clock = _Clock()

    def read(self, text: Text) -> None:
        try:
            document = read_object(text)
            entries = document.children("jobs") or document.children("client_stats")
            jobs = [read_job(self, entry, _global_options(document, entry)) for entry in entries]
            self._clock = _Clock.of(document, entries, jobs)
        except JsonError as error:
            self.warn(f"this fio report cannot be read: {error}", error.line)
            return
        if "client_stats" in document and jobs and jobs[-1].name == CLIENT_TOTAL:
            self._client_total = jobs.pop()
        self.jobs = jobs
        if not jobs:
            self.warn("this fio report holds no jobs")

    def absorb(self, following: Self) -> bool:
        """Under --status-interval each report covers the run so far, so the last replaces the others."""
        if not self.jobs or not following.jobs or not following._clock.continues(self._clock):
            return False
        for before, after in zip(self.jobs, following.jobs, strict=False):
            if (before.name, before.options) != (after.name, after.options) or before.start not in (
                None,
                after.start,
            ):
                return False
        self.jobs, self._client_total, self._clock = following.jobs, following._client_total, following._clock
        return True


@dataclass(frozen=True)
class _Clock:
    """When a report was printed, and for how long its run had gone on at least, in seconds."""

    printed: float = 0
    lasted: float = 0
    uncertainty: float = 0

    @classmethod
    def of(cls, document: JsonObject, entries: Sequence[JsonObject], jobs: Sequence[Job]) -> Self:
        elapsed = [entry.number("elapsed", 0) - 1 for entry in entries]  # fio rounds it up
        lasted = max([0, *elapsed, *(job.runtime for job in jobs)])
        if "timestamp_ms" in document:
            return cls(document.number("timestamp_ms") / 1000, lasted)
        is_unfinished = any(entry.number("eta", 0) for entry in entries)
        return cls(document.number("timestamp", 0), lasted, 0 if is_unfinished else 1)

    def continues(self, earlier: "_Clock") -> bool:
        """Whether this run was already going on when the earlier report was printed."""
        gap = self.printed - earlier.printed
        return self != earlier and earlier.printed > 0 and 0 <= gap < self.lasted - earlier.uncertainty


def _global_options(document: JsonObject, entry: JsonObject) -> JsonObject:
    """With several servers, newer versions list the options of each."""
    if not isinstance(document.get("global options"), list):
        return document.child("global options")
    listed = document.children("global options")
    own = (each for each in listed if each.get("hostname") == entry.get("hostname"))
    return next(own, JsonObject([], document.line, []))
