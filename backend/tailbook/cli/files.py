"""The files that `parse` and `import` are given."""

from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Annotated

import typer

from tailbook.cli.common import BadInput

STANDARD_INPUT = "-"
CHUNK_BYTES = 2 * 2**20

FileNames = Annotated[
    list[str], typer.Argument(metavar="FILE", help="Files, folders or archives; - is standard input.")
]


def expand(names: Iterable[str]) -> Iterator[str]:
    """A folder stands for the files in and below it, but for hidden ones such as those of `.git`."""
    for name in names:
        if name == STANDARD_INPUT or not (folder := Path(name)).is_dir():
            yield name
            continue
        found = [
            str(path)
            for path in sorted(folder.rglob("*"))
            if path.is_file() and not any(part.startswith(".") for part in path.relative_to(folder).parts)
        ]
        if not found:
            raise BadInput(f"{name} holds no file.")
        yield from found
