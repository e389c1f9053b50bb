"""What readers of long output share: pieces of patterns, and output that other text interrupts."""

from typing import Self

from tailbook.formats.block import Block
from tailbook.formats.inputs import Source
from tailbook.formats.text import Text

DECIMAL = r"\d{1,20}(?:[.,]\d{1,20})?"  # C programs print the locale's decimal mark
NEXT_LINE = r"[ \t\r]*\n[ \t\r\n>]*"  # in a `start`: up to the content of the next line that has any
JSON_GAP = r"[ \t\r\n>]*"
_MAX_GAP_LINES = 6


def decimal(text: str) -> float:
    return float(text.replace(",", "."))


class Stream(Block):
    """Output that goes on for as long as the tool runs, while others may write to the same terminal."""

    def __init__(self, source: Source, line: int) -> None:
        super().__init__(source, line)
        self._is_closed = False

    def note_end(self, text: Text) -> None:
        """Call at the line after the block: a fence, a heading or a prompt ends the output for good."""
        if text.last_line < self.first_line:  # the scan must move on, also where `start` was all that fitted
            self.warn("this line is garbled, and is left out")
            text.advance()
        self._is_closed = (text.peek() or "").startswith(("```", "~~~", "#", "$ "))

    def reaches(self, following: Self) -> bool:
        """Whether only an interruption lies between the two."""
        is_near = following.first_line - self.last_line <= _MAX_GAP_LINES
        reaches = not self._is_closed and (is_near or self.source.input.step is not None)
        self._is_closed = following._is_closed
        return reaches
