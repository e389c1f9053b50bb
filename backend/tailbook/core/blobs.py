"""Byte streams of any size, kept in PostgreSQL as zstd chunks that are addressed by offset."""

import hashlib
import re
from collections import deque
from collections.abc import Iterable, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor, wait
from functools import partial
from itertools import chain
from typing import NamedTuple

import numpy as np
import zstandard
from sqlalchemy import ForeignKey, Row, bindparam, delete, func, insert, select, text
from sqlalchemy.orm import Mapped, Session, mapped_column

from tailbook.core.database import Base, CreatedAt, Id, autocommitting, transaction
from tailbook.core.errors import Unavailable

CHUNK_BYTES = 2 * 2**20  # a transfer holds several at once, and a worker has dozens of transfers
_CHUNKS_UNDER_WAY = 3  # of one stream

# zstd, hashing and the database all release the interpreter's lock, so these run beside their caller.
_helpers = ThreadPoolExecutor(4, "blobs")

# In a log of numbers, distant matches are chance ones that cost more than they save. With a tiny table of
# matches, pgbench's log gets a quarter smaller than at level 1, in 60% of the time, and unpacks 4× as fast.
_NUMBERS = re.compile(rb"[\d\s,.]+")
_FOR_NUMBERS = zstandard.ZstdCompressionParameters.from_level(1, min_match=7, hash_log=6, window_log=17)

_CHUNKS_IN_RANGE = text("""
    SELECT start, data FROM blob_chunks WHERE blob_id = :id AND start < :end AND start + size > :start
    AND start >= (SELECT max(start) FROM blob_chunks WHERE blob_id = :id AND start <= :start)
    ORDER BY start
""")
_APPEND = text("""
    WITH grown AS (UPDATE blobs SET size = size + :size WHERE id = :id AND size = :start RETURNING id)
    INSERT INTO blob_chunks (blob_id, start, size, newlines, data)
    SELECT id, :start, :size, :newlines, :data FROM grown
""")
_SKIP_FLUSH = text("SET LOCAL synchronous_commit = off")


class Blob(Base):
    __tablename__ = "blobs"

    id: Mapped[Id]
    size: Mapped[int] = mapped_column(default=0)
    sha256: Mapped[str | None] = mapped_column(index=True)  # set once the stream is complete
    uploaded: Mapped[bool] = mapped_column(default=False)  # by a user, who then refers to it by hash
    created_at: Mapped[CreatedAt]


class BlobChunk(Base):
    __tablename__ = "blob_chunks"

    blob_id: Mapped[int] = mapped_column(ForeignKey("blobs.id", ondelete="CASCADE"), primary_key=True)
    start: Mapped[int] = mapped_column(primary_key=True)
    size: Mapped[int]
    newlines: Mapped[int]  # with these, a line is found without reading what is before it
    data: Mapped[bytes]


_UPLOAD = (
    select(Blob)
    .where(Blob.sha256 == bindparam("sha256"), Blob.uploaded)
    .order_by(Blob.id)
    .limit(1)
    # Whoever finds an upload may name it by its hash, and no foreign key would then keep it from deletion.
    .with_for_update(read=True, key_share=True)
)


class Packed(NamedTuple):
    """A chunk's columns, but for its place."""

    size: int
    newlines: int
    data: bytes


def pack(data: bytes) -> Packed:
    return Packed(len(data), _count_newlines(data), _compress(data))


def chunk_row(blob_id: int, start: int, data: bytes) -> dict[str, object]:
    return {"blob_id": blob_id, "start": start, **pack(data)._asdict()}


def append(db: Session, blob_id: int, start: int, chunk: Packed) -> bool:
    """Adds a chunk only if the blob ends at `start`, so that a repeated write doubles nothing."""
    return bool(db.connection().execute(_APPEND, {"id": blob_id, "start": start, **chunk._asdict()}).rowcount)


def skip_flush(db: Session) -> None:
    """For any chunk but the last, whose commit comes later in the log and makes this one durable too."""
    db.connection().execute(_SKIP_FLUSH)


def _count_newlines(data: bytes) -> int:
    """Unlike `bytes.count`, this takes no time to speak of, and lets other threads run."""
    return int(np.count_nonzero(np.frombuffer(data, np.uint8) == ord("\n")))


def _compress(data: bytes) -> bytes:
    if _NUMBERS.fullmatch(data, 0, 4096):
        return zstandard.ZstdCompressor(compression_params=_FOR_NUMBERS).compress(data)
    return zstandard.compress(data, 1)


class Upload:
    """A user's file on its way in. Each chunk is a transaction, so a slow sender holds no connection."""

    def __init__(self) -> None:
        self._hash = hashlib.sha256()
        self._size = 0
        self._writes: deque[Future[None]] = deque()
        with transaction() as db:
            self._blob_id = db.scalars(insert(Blob).returning(Blob.id)).one()

    def write(self, data: bytes) -> None:
        if data:
            self._writes.append(_helpers.submit(self._insert, self._size, data))
            self._hash.update(data)
            self._size += len(data)
        if len(self._writes) > _CHUNKS_UNDER_WAY:
            self._writes.popleft().result()

    def finish(self) -> Blob:
        """The finished blob, or an earlier one with the same content."""
        for write in self._writes:
            write.result()
        with transaction() as db:
            # A database that crashed meanwhile has lost the chunks that it had not yet flushed.
            if (
                db.scalar(select(func.sum(BlobChunk.size)).filter_by(blob_id=self._blob_id)) or 0
            ) != self._size:
                raise Unavailable("The database restarted during the upload. Send the file again.")
            if not (blob := find_upload(db, self._hash.hexdigest())):
                blob = db.get_one(Blob, self._blob_id)
                blob.size, blob.sha256, blob.uploaded = self._size, self._hash.hexdigest(), True
        if blob.id != self._blob_id:
            self.abandon()
        return blob

    def abandon(self) -> None:
        wait(self._writes)
        with transaction() as db:
            db.execute(delete(Blob).where(Blob.id == self._blob_id))

    def _insert(self, start: int, data: bytes) -> None:
        chunk = chunk_row(self._blob_id, start, data)
        with transaction() as db:
            skip_flush(db)
            db.connection().execute(insert(BlobChunk), chunk)


def upload_whole(db: Session, data: bytes) -> Blob:
    """For content of about one chunk or less."""
    sha256 = hashlib.sha256(data).hexdigest()
    if not (blob := find_upload(db, sha256)):
        db.add(blob := Blob(size=len(data), sha256=sha256, uploaded=True))
        db.flush()
        if data:
            db.connection().execute(insert(BlobChunk), chunk_row(blob.id, 0, data))
    return blob


def upload_pieces(pieces: Iterable[bytes]) -> Blob:
    chunks = in_chunks(pieces)
    if len(first := next(chunks)) < CHUNK_BYTES:
        with transaction() as db:
            return upload_whole(db, first)
    upload = Upload()
    try:
        for data in chain([first], chunks):
            upload.write(data)
        return upload.finish()
    except Exception:
        upload.abandon()
        raise


def in_chunks(pieces: Iterable[bytes]) -> Iterator[bytes]:
    """The last is shorter than the rest, and may be empty."""
    pending = bytearray()
    for piece in pieces:
        pending += piece
        while len(pending) >= CHUNK_BYTES:
            yield bytes(pending[:CHUNK_BYTES])
            del pending[:CHUNK_BYTES]
    yield bytes(pending)


def find_upload(db: Session, sha256: str) -> Blob | None:
    return db.scalars(_UPLOAD, {"sha256": sha256}).first()


def read_batch(db: Session, blob_id: int, start: int, limit: int = CHUNK_BYTES) -> bytes:
    """Up to `limit` bytes from `start`; empty at the end of the blob."""
    if not (chunks := _chunks(db, blob_id, start, limit)):
        return b""
    skip = start - chunks[0][0]
    return b"".join([zstandard.decompress(data) for _, data in chunks])[skip : skip + limit]


def _chunks(db: Session, blob_id: int, start: int, limit: int) -> Sequence[Row[int, bytes]]:
    return (
        db.connection().execute(_CHUNKS_IN_RANGE, {"id": blob_id, "start": start, "end": start + limit}).all()
    )


def read_compressed(blob_id: int, size: int) -> Iterator[bytes]:
    """The chunks as they are stored. One after the other, they are a `.zst` file."""
    for start in range(0, size, CHUNK_BYTES):
        with autocommitting() as db:
            chunks = _chunks(db, blob_id, start, CHUNK_BYTES)
        yield from (data for at, data in chunks if at >= start)


def read_at(blob_id: int, start: int) -> bytes:
    """A chunk's worth of bytes, in a session of its own, so that a slow reader holds no connection."""
    with autocommitting() as db:
        return read_batch(db, blob_id, start)


def read(blob_id: int) -> Iterator[bytes]:
    """The whole blob in pieces, of which the next few are fetched while the caller works on one."""
    fetch = partial(read_at, blob_id)
    data, start = fetch(0), 0
    ahead: deque[Future[bytes]] = deque()
    while len(data) == CHUNK_BYTES:
        while len(ahead) < _CHUNKS_UNDER_WAY:
            start += CHUNK_BYTES
            ahead.append(_helpers.submit(fetch, start))
        yield data
        data = ahead.popleft().result()
    if data:
        yield data
