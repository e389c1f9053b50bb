"""One step on one node: launched at most once, followed by polling, and recorded when it has ended."""

import shlex
import time
from collections.abc import Iterator, Mapping
from contextlib import contextmanager

from sqlalchemy import select, update

from tailbook.core import limits
from tailbook.runs import output
from tailbook.runs.models import Artifact, Job, JobState
from tailbook.spec.parts import Part
from tailbook_workers.engine import program
from tailbook_workers.engine.outcomes import Failure, HostGone
from tailbook_workers.engine.site import Site
from tailbook_workers.engine.transfer import Source, Transfer
from tailbook_workers.remote.status import STREAMS, Status

# When the job was claimed; then each file's size, time and name. Such times sort as text.
# `test -nt` will not do, since BusyBox's sees only whole seconds.
_LIST_FILES = """
export TZ=UTC0
printf '%s\\0' "$(stat -c %y -- "$claim" 2>/dev/null)"
IFS=
for pattern; do
  for file in $pattern; do
    [ -f "$file" ] || continue
    printf '%s|%s\\0' "$(stat -Lc '%s|%y' -- "$file" || echo '|')" "$file"
  done
done
"""


# A shell gives 128 and the signal's number.
_CAUSES = {
    74: " (an I/O error, perhaps in writing its output)",
    137: " (killed, perhaps for lack of memory)",
    139: " (segmentation fault)",
    143: " (terminated)",
}
_LAUNCH_SECONDS = 30  # for a launch that has made its claim to write its first line


class RemoteJob:
    def __init__(
        self, site: Site, row: Job, part: Part, directory: str, variables: Mapping[str, str]
    ) -> None:
        self.site, self.row, self._part = site, row, part
        self._directory, self._variables = directory, variables
        self._path = site.job_path(row.key)
        self._mark = f"{site.mark}{row.key}:"
        self._sudo = site.sudo if part.sudo else ""
        self.prefix = (site.node.exec_prefix if part.exec is None else part.exec) or ""
        self._launched = 0.0
        self._stored = {(artifact.kind, artifact.name): artifact for artifact in row.artifacts}
        self._streams = [self._transfer(Source("stream", name, f"{self._path}.{name}")) for name in STREAMS]
        self._status = Status()
        self._fault: str | None = None  # ends the job whatever its exit status
        self.ended = row.state != "running"

    @property
    def failed(self) -> bool:
        """Known as soon as it has ended, before its output is stored."""
        return self.ended and (
            self.row.state == "failed" or (self.row.state == "running" and bool(self._problem()))
        )

    async def launch(self) -> None:
        """Safe to repeat: the host starts a job only if nobody has claimed it."""
        if self.ended or await self._rebooted():
            return
        part, self._launched = self._part, time.monotonic()
        reply = await self.site.command(
            "tb_launch",
            *(self.row.key, self._mark, f"{part.seconds:.3f}", part.shell, self.prefix),
            *(self._sudo, self.site.sudo, self._directory),
            program.program(part.script, self._variables, self._directory),
        )
        if reply.text.strip() not in ("started", "taken"):
            self._fault = f"could not be started: {await self.site.complaint() or 'the host gave no reason'}"

    async def poll(self) -> None:
        if self.ended:
            return
        await self._look()
        status = self._status
        if status.starting and not self._fault and time.monotonic() - self._launched < _LAUNCH_SECONDS:
            return  # a launch that an earlier connection sent is only just under way
        if self._fault or (status.exit_code is None and not status.stopped and not status.alive):
            await self.stop()  # a wrapper that has vanished may have left its step running
        elif status.exit_code is not None or status.stopped:
            self.ended = True
        else:
            for stream, size in zip(self._streams, status.sizes, strict=False):
                with self._noting_loss():
                    await stream.follow(size)

    async def stop(self) -> None:
        if self.ended:
            return
        await self._look()
        status = self._status
        if status.claimed and status.exit_code is None and not status.stop_reason and not status.alive:
            self._fault = (
                self._fault or "vanished without an exit status: it was killed, or stopped with the server"
            )
        if status.exit_code is None or self._fault:
            job = self.row.key, self._mark, self.prefix, self.site.sudo
            reply = await self.site.command("tb_stop", *job, self._part.stop_signal)
            await self._look()
            if reply.status:
                self._fault = self._fault or "left processes that could not be stopped"
        self.ended = True

    async def record(self, service_may_end: bool = False) -> None:
        """Stores the rest of the output and the collected files, and only then the job's end."""
        if self.row.state != "running":
            return
        for stream, size in zip(self._streams, self._status.sizes or (0, 0), strict=True):
            with self._noting_loss():
                await stream.finish(size)
        with self._noting_loss():
            await self._collect()
        status = self._status
        ended_in_time = service_may_end and self.row.kind == "service" and status.exit_code is not None
        problem = self._fault if ended_in_time else self._problem()
        interrupted = status.exit_code is None and self.row.kind not in ("service", "collector")
        state: JobState = "failed" if problem else "cancelled" if interrupted else "succeeded"
        with self.site.context.lease.transaction() as db:
            for stream in self._streams:
                stream.seal(db)
            error = None
            if problem:
                sentence = f"{self._part.title} on {self.site.name} {problem.rstrip('.')}."
                error = f"{sentence}\n{output.last_lines(db, self.row.id)}".strip()
            values = {"state": state, "error": error, "exit_code": status.exit_code}
            timing = {"host_started": status.started, "seconds": status.seconds}
            db.execute(update(Job).where(Job.id == self.row.id).values(**values, **timing))
        self.row.state, self.row.error = state, error

    @contextmanager
    def _noting_loss(self) -> Iterator[None]:
        """Output that cannot be stored fails the job, but the rest of its output is still stored."""
        try:
            yield
        except HostGone:
            raise
        except Failure as failure:
            self._fault = self._fault or f"lost output: {failure}"

    def _problem(self) -> str | None:
        status, kind = self._status, self.row.kind
        if self._fault:
            return self._fault
        if status.stop_reason == "timeout":
            verb = "was not ready within" if kind == "readiness" else "timed out after"
            return f"{verb} {self._part.seconds:g} seconds"
        if status.exit_code is None:
            return None
        if kind == "service":
            return f"ended before its time, with status {status.exit_code}"
        cause = _CAUSES.get(status.exit_code, "")
        return f"failed with status {status.exit_code}{cause}" if status.exit_code else None

    async def _look(self) -> None:
        self._status = status = Status.parse((await self.site.call("tb_status", self.row.key)).text)
        if await self._rebooted():
            return
        if status.directory_missing:
            self._fault = "was lost, because the run's directory was removed"
        elif status.disk_full and self.row.phase not in ("after_each", "teardown", "destroy"):
            self._fault = (
                f"ran out of disk space in {self.site.node.directory}, so its output may be cut short"
            )

    async def _rebooted(self) -> bool:
        if rebooted := await self.site.boot_id() != self.row.boot_id:
            # Even a step that had exited may have lost what was not yet written to the disk.
            self._fault = "was lost, because the host rebooted"
        return rebooted

    def _transfer(self, source: Source) -> Transfer:
        return Transfer(self.site, self.row, source, self._stored.get((source.kind, source.name)))

    async def _collect(self) -> None:
        for name, size in (await self._files_to_collect()).items():
            file = self._transfer(Source("file", name, f"{self._directory}/{name}", self._sudo, self.prefix))
            with self._noting_loss():
                await file.finish(size)
            with self.site.context.lease.transaction() as db:
                file.seal(db)

    async def _files_to_collect(self) -> dict[str, int]:
        if not self._part.collect:
            return {}
        script = (
            f"cd {shlex.quote(self._directory)} || exit; claim={shlex.quote(self._path)}.claim\n"
            f"set -- {shlex.join(self._part.collect)}{_LIST_FILES}"
        )
        reply = await self.site.call("tb_enter", self._sudo, self.prefix, script)
        claimed, *entries = reply.data.decode(errors="replace").split("\0")
        listed = [entry.split("|", 2) for entry in entries[:-1]]
        if len(listed) > limits.FILES_PER_STEP:
            raise Failure(
                f"collect matches {len(listed):,} files, more than the limit of {limits.FILES_PER_STEP:,}."
            )
        # An earlier step's file that still lies there must not be counted as this step's too.
        old = {name for _, changed, name in listed if changed < claimed}
        left_over = old & self._collected_earlier() if old else set()
        return {name: int(size) for size, _, name in listed if size and name not in left_over}

    def _collected_earlier(self) -> set[str]:
        row = self.row
        same_place = (
            Job.node_id == row.node_id,
            Job.trial_id.is_not_distinct_from(row.trial_id),
            Job.id != row.id,
        )
        with self.site.context.lease.transaction() as db:
            return set(
                db.scalars(
                    select(Artifact.name).join(Artifact.job).where(Artifact.kind == "file", *same_place)
                )
            )
