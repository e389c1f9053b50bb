"""Copies a file on a host into an artifact, by byte offset, so that any worker can go on from any point."""

import asyncio
import hashlib
import threading
from collections import deque
from dataclasses import dataclass
from typing import Literal, NamedTuple

from sqlalchemy import insert, update
from sqlalchemy.orm import Session

from tailbook.core import blobs, limits
from tailbook.core.blobs import Blob
from tailbook.runs.models import Artifact, Job
from tailbook_workers.engine.masking import Mask
from tailbook_workers.engine.outcomes import Failure, HandOver
from tailbook_workers.engine.site import Site


@dataclass(frozen=True)
class Source:
    kind: Literal["stream", "file"]
    name: str
    path: str
    sudo: str = ""
    prefix: str = ""


class _Piece(NamedTuple):
    data: bytes
    packed: blobs.Packed


_NOTHING = _Piece(b"", blobs.pack(b""))
# A transfer asks for one piece ahead. With two the host never waits, but memory allows that to only a few.
_SECOND_PIECES = threading.Semaphore(4)
_WORTH_A_THREAD_BYTES = 2**16


class Transfer:
    def __init__(self, site: Site, job: Job, source: Source, stored: Artifact | None) -> None:
        self._site, self._job, self._source = site, job, source
        self._mask = Mask(site.context.credentials.secrets.values())
        self._blob_id = stored.blob_id if stored else None
        self._hash = hashlib.sha256()
        self._hashed = 0  # less than the size where another worker stored the start
        self._last_piece: _Piece | None = None  # until `finish` has reached the end
        self.size = stored.blob.size if stored else 0
        self.sealed = bool(stored and stored.blob.sha256)

    async def follow(self, size: int) -> None:
        """Stores some more of a file that is still growing."""
        if size < self.size:
            raise self._shrunk()  # once it had grown again, its new end would pass for the rest of the old
        end = min(size - self._mask.reach, self.size + blobs.CHUNK_BYTES // 2)
        if end > self.size:
            piece = await self._fetch(self.size, end, size)
            with self._site.context.lease.transaction() as db:
                self._append(db, piece)

    async def finish(self, size: int) -> None:
        """Stores the file up to `size`, but for a last piece that `seal` adds. Reading overlaps storing."""
        if self.sealed:
            return
        if self._hashed < self.size:
            await asyncio.to_thread(self._hash_what_is_stored)
        if size > limits.ARTIFACT_BYTES:
            raise Failure(
                f"{self._source.name} is larger than the limit of {limits.ARTIFACT_BYTES // 2**30} GiB."
            )
        if size < self.size:
            raise self._shrunk()
        starts = range(self.size, size, blobs.CHUNK_BYTES)
        ahead: deque[asyncio.Task[_Piece]] = deque()
        has_second = _SECOND_PIECES.acquire(blocking=False)
        try:
            for start in starts:
                ahead.append(
                    asyncio.create_task(self._fetch(start, min(size, start + blobs.CHUNK_BYTES), size))
                )
                if len(ahead) > 1 + has_second:
                    await asyncio.to_thread(self._store_early, await ahead.popleft())
            while len(ahead) > 1:
                await asyncio.to_thread(self._store_early, await ahead.popleft())
            self._last_piece = await ahead.popleft() if ahead else _NOTHING
        finally:
            if has_second:
                _SECOND_PIECES.release()
            for task in ahead:
                task.cancel()
            await asyncio.gather(*ahead, return_exceptions=True)

    def seal(self, db: Session) -> None:
        """In the caller's transaction, so that a small step's whole result costs one commit.

        Where `finish` has failed, the artifact is the part that could be read.
        """
        if self.sealed:
            return
        if self._last_piece and (self._last_piece.data or self._source.kind == "file"):
            self._append(db, self._last_piece)
        if self._blob_id:
            db.execute(update(Blob).where(Blob.id == self._blob_id).values(sha256=self._hash.hexdigest()))
        self.sealed = True

    async def _fetch(self, start: int, end: int, size: int) -> _Piece:
        source = self._source
        low, high = max(0, start - self._mask.reach), min(size, end + self._mask.reach)
        reply = await self._site.call("tb_read", source.sudo, source.prefix, source.path, low, high - low)
        if len(reply.data) < high - low:
            raise self._shrunk()
        data = self._mask.apply(reply.data)[start - low : end - low]
        is_small = len(data) < _WORTH_A_THREAD_BYTES
        return _Piece(data, blobs.pack(data) if is_small else await asyncio.to_thread(blobs.pack, data))

    def _store_early(self, piece: _Piece) -> None:
        with self._site.context.lease.transaction() as db:
            if self._blob_id:  # a crash must not free the id of a blob that this goes on to fill
                blobs.skip_flush(db)
            self._append(db, piece)

    def _append(self, db: Session, piece: _Piece) -> None:
        data = piece.data
        if not self._blob_id:
            job, source = self._job, self._source
            self._blob_id = db.scalars(insert(Blob).returning(Blob.id)).one()
            place = {"run_id": job.run_id, "trial_id": job.trial_id, "job_id": job.id}
            db.execute(
                insert(Artifact).values(**place, kind=source.kind, name=source.name, blob_id=self._blob_id)
            )
        if data and not blobs.append(db, self._blob_id, self.size, piece.packed):
            raise HandOver  # the database has lost a commit, so start again from what it holds
        if self._hashed == self.size:
            self._hash.update(data)
            self._hashed += len(data)
        self.size += len(data)

    def _hash_what_is_stored(self) -> None:
        assert self._blob_id
        self._hash = hashlib.sha256()
        for data in blobs.read(self._blob_id):
            self._hash.update(data)
        self._hashed = self.size

    def _shrunk(self) -> Failure:
        return Failure(
            f"{self._source.name} on {self._site.name} cannot be read, or shrank while it was read."
        )
