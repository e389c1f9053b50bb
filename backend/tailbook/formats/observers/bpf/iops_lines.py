"""Lines such as `Parent 'postgres' IOPS: 5436`, which a tracing script prints every interval."""

import math
import re
from collections.abc import Sequence
from typing import Self

import numpy as np

from tailbook.formats.block import Block
from tailbook.formats.evidence import Evidence
from tailbook.formats.inputs import Source
from tailbook.formats.stream import Stream
from tailbook.formats.text import Text
from tailbook.formats.timeline import STAMP, Timeline, read_stamp

_LINE = re.compile(rf"(?:\^C)?(?:({STAMP}) +)?Parent '([^']{{1,64}})' IOPS: +(\d{{1,15}})")


class IopsLines(Stream):
    format = "bpftrace-iops"
    tool = "bpftrace"
    observer = "bpftrace"
    start = rf"(?:\^C)?(?:{STAMP} +)?Parent '[^'\n]+' IOPS:"

    def __init__(self, source: Source, line: int) -> None:
        super().__init__(source, line)
        self._points: dict[str, list[tuple[float, float]]] = {}

    def read(self, text: Text) -> None:
        while match := _LINE.fullmatch((text.peek() or "")[:300]):
            stamp = read_stamp(match[1] or "")
            point = math.nan if stamp is None else stamp, float(match[3])
            self._points.setdefault(match[2], []).append(point)
            text.advance()
        if not self._points:
            self.warn("this IOPS line is cut short or garbled, and is left out")
            text.advance()
        self.note_end(text)

    def absorb(self, following: Self) -> bool:
        if not self.reaches(following) or self.source.input.step is None:
            return False
        for program, points in following._points.items():
            self._points.setdefault(program, []).extend(points)
        return True

    @classmethod
    def interpret(cls, blocks: Sequence[Self], execution: Sequence[Block]) -> list[Evidence]:
        found: list[Evidence] = []
        for block in blocks:
            for program, points in block._points.items():
                stamps, values = np.array(points).T
                subject = block.subject("iops", "ops/s", {"program": program})
                found += Timeline.of(block, stamps).level(subject, values, "add")
        return found
