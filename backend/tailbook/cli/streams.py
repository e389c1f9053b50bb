"""What is too large to hold, as files or pipes."""

import os
import stat
import sys
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext, suppress
from functools import partial
from pathlib import Path
from typing import IO

from tailbook.cli import output, progress
from tailbook.cli.common import BadInput
from tailbook.cli.files import CHUNK_BYTES, STANDARD_INPUT
from tailbook.client.api import save
from tailbook.measure.units import format_value


@contextmanager
def opened(name: str) -> Iterator[Iterator[bytes]]:
    is_pipe = name == STANDARD_INPUT
    with (
        nullcontext(sys.stdin.buffer) if is_pipe else Path(name).open("rb") as file,
        progress.transfer(name, os.fstat(file.fileno()).st_size or None) as advance,
    ):
        yield progress.counted(iter(partial(file.read, CHUNK_BYTES), b""), advance)


@contextmanager
def written_whole(name: str, *, force: bool) -> Iterator[IO[bytes]]:
    """A file that only its owner can read, and that gets its name once all of it is on the disk."""
    if name == STANDARD_INPUT:
        if output.is_json() or sys.stdout.isatty():
            raise BadInput("The output is binary; give a file's name, or redirect standard output.")
        if stat.S_ISREG(os.fstat(sys.stdout.fileno()).st_mode):
            with suppress(PermissionError):  # it is another user's file
                os.fchmod(sys.stdout.fileno(), 0o600)
        yield sys.stdout.buffer
        sys.stdout.buffer.flush()
        return
    path = Path(name)
    if path.exists() and not path.is_file():
        raise BadInput(f"{name} is not a file; give a file's name, or - for standard output.")
    if path.exists() and not force:
        raise BadInput(f"{name} exists; choose another name, or give --force.")
    if not path.parent.is_dir():
        raise BadInput(f"There is no folder {path.parent}.")
    descriptor, staged = tempfile.mkstemp(".partial", f"{path.name}.", path.parent)
    try:
        with os.fdopen(descriptor, "wb") as file:
            yield file
            file.flush()
            os.fsync(descriptor)
        Path(staged).replace(path)
    finally:
        Path(staged).unlink(missing_ok=True)


def save_download(pieces: Iterator[bytes], path: Path, **described: object) -> None:
    with progress.transfer(path.name, None) as advance:
        size = save(progress.counted(pieces, advance), path)
    document = described | {"path": str(path), "size": size}
    output.result(document, f"Wrote {format_value(size, 'B')} to {path}.")
