"""Follows a run: its progress on standard error, and what its steps print."""

import time
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cached_property
from typing import Protocol

from tailbook.cli import output, progress
from tailbook.cli.common import server
from tailbook.client.api import Json

_ACTIVE = ("queued", "running")
_OF_COLLECTORS = ("collector", "report", "query")
_CLAIMS = {"holding": "held by", "quarantined": "quarantined by", "waiting": "wanted first by"}
_POLL_SECONDS = 0.5
_PIECE_BYTES = 2**20
# The run goes on while the server restarts, so the wait does too.
_PATIENCE_SECONDS = 300


class Write(Protocol):
    def __call__(self, text: str, *, end: str = ...) -> None: ...


def pieces(artifact: Json, start: int = 0) -> Iterator[tuple[str, int]]:
    """A stream's text up to its listed size, each piece with the offset at which it ends."""
    while start < artifact["size"]:
        piece = server().get(f"/artifacts/{artifact['id']}/text", start=start, limit=_PIECE_BYTES)
        if piece["end"] == start:
            return  # the rest of a character is yet to come
        start = piece["end"]
        yield piece["text"], start


def streams(job: Json) -> list[Json]:
    return [artifact for artifact in job["artifacts"] if artifact["kind"] == "stream"]


def trial_numbers(run_id: int) -> dict[int, int]:
    """Each trial's number within its run, which is what people see and type, by its id."""
    return {trial["id"]: trial["position"] for trial in server().progress(run_id)["trials"]}


def until_parsed(run_id: int) -> None:
    while server().progress(run_id, _PATIENCE_SECONDS)["parsing"]:
        time.sleep(_POLL_SECONDS)


@dataclass
class LogPrinter:
    """Each `print_new` goes on where the last stopped.

    With `burst_bytes` it is brief: larger bursts are only mentioned, and of collectors only failures show.
    """

    run_id: int
    write: Write
    trial_id: int | None = None
    burst_bytes: int | None = None
    _settled_up_to: int = 0
    _ended: set[int] = field(default_factory=set)
    _offsets: dict[int, int] = field(default_factory=dict)
    _heading: tuple[int, str] | None = None
    _in_line: bool = False

    @cached_property
    def _numbers(self) -> dict[int, int]:
        return trial_numbers(self.run_id)

    @property
    def has_printed(self) -> bool:
        return self._heading is not None

    def print_new(self) -> None:
        all_settled = True
        for job in server().jobs(self.run_id, after=self._settled_up_to, trial_id=self.trial_id):
            for stream in streams(job):
                if self._shows(job, stream):
                    self._print_stream(job, stream)
            if job["state"] != "running" and job["id"] not in self._ended:
                self._ended.add(job["id"])
                if job["error"]:
                    self._head(job, job["state"])
                    self.write(job["error"].partition("\n")[0])
            all_settled &= job["state"] != "running" and all(stream["sha256"] for stream in streams(job))
            if all_settled:
                self._settled_up_to = job["id"]

    def end_line(self) -> None:
        if self._in_line:
            self.write("")
        self._in_line = False

    def _shows(self, job: Json, stream: Json) -> bool:
        if self.burst_bytes and job["kind"] in _OF_COLLECTORS:
            return bool(job["error"]) and stream["name"] == "stderr"
        return True

    def _head(self, job: Json, subject: str) -> None:
        if self._heading != (job["id"], subject):
            self._heading = (job["id"], subject)
            self.end_line()
            place = f"trial {self._numbers[job['trial_id']]}" if job["trial_id"] else job["phase"]
            self.write(f"── {place} · {job['name']} on {job['host']} · {subject}")

    def _print_stream(self, job: Json, stream: Json) -> None:
        start = self._offsets.get(stream["id"], 0)
        if self.burst_bytes and stream["size"] - start > self.burst_bytes:
            self._head(job, stream["name"])
            self.end_line()
            self.write(f"[{stream['size'] - start:,} bytes, which `tailbook logs {self.run_id}` shows]")
            self._offsets[stream["id"]] = stream["size"]
            return
        for text, end in pieces(stream, start):
            self._offsets[stream["id"]] = end
            self._head(job, stream["name"])
            self.write(text, end="")
            self._in_line = not text.endswith(("\n", "\r"))


def waiting_for(claims: list[Json]) -> str:
    return ", ".join(f"{claim['host']} ({_CLAIMS[claim['kind']]} run {claim['run_id']})" for claim in claims)


def _doing(run: Json) -> str:
    if run["waiting_for"]:
        return f"waiting for {waiting_for(run['waiting_for'])}"
    if away := [node["host"] for node in run["nodes"] if node["unreachable_since"]]:
        return f"cannot reach {', '.join(away)}; still trying"
    for trial in run["trials"]:
        if trial["state"] == "running":
            cell = output.spelled({name: trial["params"].get(name) for name in run["matrix"]})
            return (
                f"trial {trial['position']} of {len(run['trials'])}, round {trial['round']} {cell}".rstrip()
            )
    return str(run["state"] if run["stage"] != "teardown" else "tearing down")


def follow(logs: LogPrinter, *, shows_output: bool = True) -> None:
    """Returns when the run has ended and all of its output is printed."""
    server().progress(logs.run_id)  # a server that is away from the start is not waited for
    server().patience = _PATIENCE_SECONDS
    said = None
    try:
        while True:
            # Read before the logs, so that a run that has ended has nothing more to print.
            run = server().progress(logs.run_id)
            active = run["state"] in _ACTIVE
            doing = _doing(run)
            if active and doing != said and not progress.is_drawn():
                said = doing
                logs.end_line()
                output.note(progress.of_run(run, doing))
            if shows_output:
                logs.print_new()
            if not active:
                return
            if progress.is_drawn():
                progress.trials(run, doing)
            time.sleep(_POLL_SECONDS)
    except KeyboardInterrupt:
        output.note(f"\nRun {logs.run_id} goes on; `tailbook cancel {logs.run_id}` stops it.")
        raise
    finally:
        output.clear_status()
        logs.end_line()
