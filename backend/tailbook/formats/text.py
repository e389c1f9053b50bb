"""A forward-only cursor over an input of any size, in bounded memory."""

import re
from collections.abc import Iterable, Iterator
from functools import lru_cache
from typing import Any

import re2

MARGIN = r"[ \t>]*"  # indentation, and quoting as in mail or Markdown
MAX_LINE_BYTES = 16 << 20
_PIECE_BYTES = 4 << 20
_LOOKAHEAD_BYTES = 64 << 10  # how far past its start a pattern is sure to see
_BEHIND_BYTES = 8 << 10
_ESCAPE_CODE = re.compile(rb"\x1b(?:\[[0-?]*+[ -/]*+[@-~]|\(B)")
_BLANK_LINES = re.compile(rb"(?:[ \t>\r]*+\n)*+")
_FILLED_LINE = re.compile(rb"(?:[ \t>\r]*+\n)*+[ \t>\r]*+([^\n]++)\n")

Pattern = Any  # google-re2 ships no types
Match = Any


@lru_cache(maxsize=256)
def compile_pattern(pattern: str, *, is_unicode: bool = False) -> Pattern:
    """RE2 takes linear time on any input. Unless `is_unicode`, each byte is a character."""
    options = re2.Options()
    options.log_errors = False
    options.max_mem = 64 << 20  # with too little for its states, the search for all formats is far slower
    options.encoding = re2.Options.Encoding.UTF8 if is_unicode else re2.Options.Encoding.LATIN1
    return re2.compile(f"(?m){pattern}".encode(), options)


class Text:
    """Lines end in a bare newline, and hold no colour codes, byte-order marks or no-break spaces."""

    def __init__(self, chunks: Iterable[bytes]) -> None:
        self.line = 1  # the number of the line at the cursor
        self.last_line = 0  # the last line that was consumed, blank ones aside
        self.has_cut_lines = False
        self._pieces = map(_clean, self._whole_lines(chunks))
        self._buffer = b""
        self._position = 0
        self._behind = b""  # the end of what has left the buffer

    def peek(self) -> str | None:
        """Move to the next line that is not blank, and give it without its margin. None at the end."""
        while self._position < len(self._buffer) or self._extend():
            if blank := _BLANK_LINES.match(self._buffer, self._position):
                self._move(blank.end())
            if self._position < len(self._buffer):
                line = self._buffer[self._position : self._buffer.index(b"\n", self._position)]
                return line.decode(errors="replace").lstrip(" \t>\r").rstrip()
        return None

    def advance(self) -> None:
        """Consume the line that `peek` gave."""
        self.skip(self._buffer.index(b"\n", self._position) + 1 - self._position, lines=1)

    def margin(self) -> bytes:
        """What `peek` left out before the line."""
        line = self._buffer[self._position : self._buffer.index(b"\n", self._position)]
        return line[: len(line) - len(line.lstrip(b" \t>\r"))]

    def indentation(self) -> int:
        return len(self.margin())

    def behind(self) -> bytes:
        """Some kilobytes that end at the cursor. Their first line is empty, or may be incomplete."""
        recent = self._buffer[max(0, self._position - _BEHIND_BYTES) : self._position]
        return (b"\n" + self._behind + recent)[-_BEHIND_BYTES:]

    def ahead(self, count: int) -> list[str]:
        """Up to `count` lines as `peek` would give them, as far as they are near. The cursor stays."""
        if len(self._buffer) - self._position < _LOOKAHEAD_BYTES:
            self._extend()
        lines: list[str] = []
        position, end = self._position, self._position + _LOOKAHEAD_BYTES
        while len(lines) < count and (line := _FILLED_LINE.match(self._buffer, position, end)):
            lines.append(line[1].decode(errors="replace").rstrip())
            position = line.end()
        return lines

    def seek(self, pattern: Pattern) -> Match | None:
        """Move to the start of the next match, or to the end."""
        while True:
            match = pattern.search(self._buffer, self._position)
            settled = self._buffer.rfind(b"\n", 0, max(0, len(self._buffer) - _LOOKAHEAD_BYTES)) + 1
            if not match or match.start() >= settled:
                self._move(max(self._position, settled))
                if self._extend():
                    continue
            self._move(match.start() if match else len(self._buffer))
            return match

    def match(self, pattern: Pattern) -> Match | None:
        """Match at the cursor, without moving it."""
        if len(self._buffer) - self._position < _LOOKAHEAD_BYTES:
            self._extend()
        return pattern.match(self._buffer, self._position)

    def piece(self) -> bytes:
        """Some megabytes of whole lines from the cursor on, for reading in bulk. Empty at the end."""
        if self._position == len(self._buffer):
            self._extend()
        return self._buffer[self._position :]

    def skip(self, size: int, lines: int | None = None) -> None:
        """Consume `size` bytes. A caller that knows how many lines they are saves counting them."""
        self._move(self._position + size, lines)
        self.last_line = self.line - 1

    def _move(self, position: int, lines: int | None = None) -> None:
        self.line += self._buffer.count(b"\n", self._position, position) if lines is None else lines
        self._position = position

    def _extend(self) -> bool:
        piece = next(self._pieces, b"")
        if piece:
            self._behind = self.behind()
            self._buffer, self._position = self._buffer[self._position :] + piece, 0
        return bool(piece)

    def _whole_lines(self, chunks: Iterable[bytes]) -> Iterator[bytes]:
        pending: list[bytes | memoryview] = []
        size = 0
        for chunk in chunks:
            view = memoryview(chunk)
            for start in range(0, len(chunk), _PIECE_BYTES):
                stop = min(start + _PIECE_BYTES, len(chunk))
                cut = chunk.rfind(b"\n", start, stop) + 1
                if cut and size + cut - start >= _PIECE_BYTES // 4:
                    yield b"".join([*pending, view[start:cut]])
                    pending, size = [view[cut:stop]], stop - cut
                elif size < MAX_LINE_BYTES:
                    pending.append(view[start:stop])
                    size += stop - start
                elif pending[-1] != b"\0":
                    pending.append(b"\0")  # keeps the two ends of the line from reading as one
                    self.has_cut_lines = True
        if rest := b"".join(pending):
            # Among newlines a bare carriage return redraws a line. Without any, it is the line ending.
            rest = rest if b"\n" in rest else rest.replace(b"\r", b"\n")
            yield rest if rest.endswith(b"\n") else rest + b"\n"


def _clean(piece: bytes) -> bytes:
    # Each test is far quicker than the replacement behind it.
    if b"\x1b" in piece:
        piece = _ESCAPE_CODE.sub(b"", piece)
    if b"\r" in piece:
        piece = piece.replace(b"\r\n", b"\n")
    if not piece.isascii():
        piece = piece.replace("\ufeff".encode(), b"").replace("\u00a0".encode(), b" ")
    return piece
