"""What bpftrace's two outputs and BCC's have in common."""

import math
import re
from collections.abc import Callable, Sequence
from typing import Self

from tailbook.formats.block import Block
from tailbook.formats.evidence import Evidence
from tailbook.formats.inputs import Source
from tailbook.formats.observers.bpf.map_evidence import map_evidence
from tailbook.formats.observers.bpf.maps import Bucket, Maps
from tailbook.formats.stream import Stream
from tailbook.formats.text import Text


class MapBlock(Stream):
    def __init__(self, source: Source, line: int) -> None:
        super().__init__(source, line)
        self.maps = Maps()
        self.starts_run = False
        self._has_warned_of_loss = False

    def absorb(self, following: Self) -> bool:
        if not self.reaches(following) or following.starts_run:
            return False
        is_one_run = self.source.input.step is not None and self.starts_run
        has_clock = bool(self.maps.stamps) and not math.isnan(self.maps.stamps[0])
        if not (is_one_run or ((self.starts_run or has_clock) and self.maps.is_continued_by(following.maps))):
            return False
        self.maps.extend(following.maps)
        return True

    @classmethod
    def interpret(cls, blocks: Sequence[Self], execution: Sequence[Block]) -> list[Evidence]:
        return [each for block in blocks for each in map_evidence(block, block.maps)]

    def warn_of_loss(self, count: str, line: int) -> None:
        if not self._has_warned_of_loss:
            self.warn(f"bpftrace lost {count} events here, and maybe more later, so output is missing", line)
        self._has_warned_of_loss = True

    def read_bars(
        self,
        text: Text,
        row: re.Pattern[str],
        opening: re.Pattern[str],
        bucket: Callable[[re.Match[str]], Bucket],
    ) -> list[Bucket]:
        """The rows of a drawn histogram. `row` has a group `bar`; `opening` tells a row that is cut short."""
        buckets: list[Bucket] = []
        has_bars = is_cut = False
        while (line := text.peek()) is not None:
            match = row.match(line)
            if not match and not opening.match(line):
                break
            found = bucket(match) if match and (match["bar"] or not has_bars) else None
            if found and found[0] < found[1] and (not buckets or found[0] >= buckets[-1][1]):
                buckets.append(found)
                has_bars = "|" in line
                is_cut = has_bars and line.count("|") < 2
            else:
                self.warn("this bucket is cut short or out of order, and is left out", text.line)
            text.advance()
        # Both tools stop at the last bucket that counted anything.
        if buckets and (is_cut or (not buckets[-1][2] and buckets[-1][1] < math.inf and len(buckets) > 1)):
            self.warn("the histogram breaks off here, so its higher buckets may be missing", text.last_line)
        return buckets
