"""Results go to standard output and progress to standard error. Whatever users or hosts wrote stays text."""

import json
import os
import re
import sys
from collections.abc import Callable, Iterable, Mapping, Sequence
from datetime import datetime
from typing import TextIO, TypeVar

T = TypeVar("T")

# Control characters but tab and line feed, halves of surrogate pairs, and those that reorder a line.
_UNSAFE = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\ud800-\udfff\u202a-\u202e\u2066-\u2069]")

_COLOURS = {
    **dict.fromkeys(("succeeded", "better"), "green"),
    **dict.fromkeys(("failed", "invalid", "worse"), "red"),
    **dict.fromkeys(("partial", "mixed", "inconclusive", "cancelled"), "yellow"),
    "running": "cyan",
}

_ERASE_LINE = "\r\x1b[K"

_as_json = _has_status = _in_line = False


def choose_json() -> None:
    global _as_json
    _as_json = True


def is_json() -> bool:
    return _as_json


def inert(text: str) -> str:
    """The text with nothing in it that a terminal would act on."""
    return _UNSAFE.sub(lambda match: ascii(match[0])[1:-1], re.sub(r"\r\n?", "\n", text))


def say(text: str = "", *, end: str = "\n") -> None:
    _write(inert(text) + end, sys.stdout)


def note(text: str, *, end: str = "\n") -> None:
    _write(inert(text) + end, sys.stderr)


def status(text: str) -> None:
    """A line on the terminal that the next output replaces. It waits while a line of that is unfinished."""
    global _has_status
    if not _in_line:
        width = os.get_terminal_size(sys.stderr.fileno()).columns or 80  # 0 where nobody has set a size
        line = " ".join(inert(text).split())[: width - 1]
        print(f"{_ERASE_LINE}{line}", end="", file=sys.stderr, flush=True)
        _has_status = bool(text)


def clear_status() -> None:
    if _has_status:
        status("")


def _write(text: str, file: TextIO) -> None:
    global _in_line
    clear_status()
    print(text, end="", file=file, flush=True)
    if text and file.isatty():
        _in_line = not text.endswith("\n")


def result(document: T, readable: Callable[[T], None] | str) -> None:
    if _as_json:
        print(json.dumps(document, indent=2 if sys.stdout.isatty() else None))
    elif isinstance(readable, str):
        say(readable)
    else:
        readable(document)


def listing(
    items: Sequence[T], columns: Mapping[str, Callable[[T], object]], empty: str, document: object = None
) -> None:
    """A list as a table; with `--json`, `document` or else the list itself."""
    rows = [[cell(item) for cell in columns.values()] for item in items]
    result(
        items if document is None else document, (lambda _: table(list(columns), rows)) if items else empty
    )


def table(headers: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    # Rich takes a while to import, and `--json` never needs it.
    from rich.console import Console
    from rich.table import Column, Table
    from rich.text import Text

    grid = Table(*(Column(Text(inert(h)), overflow="fold") for h in headers), box=None, pad_edge=False)
    for row in rows:
        texts = [inert(spelled(value)) for value in row]
        grid.add_row(*(Text(text, _COLOURS.get(text, "")) for text in texts))
    # In a pipe a row stays on one line, for grep.
    console = Console(width=None if sys.stdout.isatty() else 10_000)
    with console.capture() as capture:
        console.print(grid)
    print(*(line.rstrip() for line in capture.get().splitlines()), sep="\n", flush=True)


def spelled(value: object) -> str:
    match value:
        case None:
            return ""
        case bool():
            return str(value).lower()
        case dict():
            return " ".join(f"{name}={spelled(inner)}" for name, inner in value.items())
        case list():
            return ",".join(map(spelled, value))
    return str(value)


def fields(values: Mapping[str, object]) -> None:
    shown = {name: text for name, value in values.items() if (text := spelled(value))}
    width = max(map(len, shown), default=0)
    for name, text in shown.items():
        say(f"{name:{width}}  {text}")


def moment(timestamp: str | None) -> str:
    return f"{datetime.fromisoformat(timestamp).astimezone():%Y-%m-%d %H:%M}" if timestamp else ""


def duration(seconds: float | None) -> str:
    if seconds is None:
        return ""
    minutes, rest = divmod(max(round(seconds), 1), 60)
    if minutes >= 60:
        return f"{minutes // 60} h {minutes % 60} min"
    return f"{minutes} min {rest} s" if minutes else f"{rest} s"


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"
