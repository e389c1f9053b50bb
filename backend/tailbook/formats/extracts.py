"""A step's `extract` patterns, which pick numbers out of any text."""

from collections.abc import Iterator, Sequence
from itertools import islice

import re2

from tailbook.formats.block import Block
from tailbook.formats.inputs import Extract, Source
from tailbook.formats.text import Text, compile_pattern
from tailbook.formats.tools.custom import CustomLine


class Extracted(CustomLine):
    """One match of an `extract` pattern."""

    format = "extract"
    extract: Extract


def extract_blocks(source: Source, limit: int) -> list[Block]:
    blocks: list[Block] = []
    for extract in source.input.extract:
        matches = list(islice(_matches(source, extract), limit + 1))
        if len(matches) > limit:
            source.warn(matches.pop()[0], f"only the first {limit} matches for {extract.metric} are read")
        for line, quantity in matches:
            block = Extracted(source, line)
            block.extract = extract
            block.record(extract.metric, quantity, extract.unit, extract.better)
            blocks.append(block)
    return blocks


def warn_of_unmatched(sources: Sequence[Source], blocks: Sequence[Block]) -> None:
    """A pattern has to match in only one of a step's outputs."""
    settled = {block.extract for block in blocks if isinstance(block, Extracted)}
    for source in sources:
        for extract in source.input.extract:
            if extract not in settled:
                source.warn(1, f"the pattern for {extract.metric} matched nothing")
                settled.add(extract)


def _matches(source: Source, extract: Extract) -> Iterator[tuple[int, str]]:
    """The line and the text of the group in each match."""
    try:
        pattern = compile_pattern(extract.pattern, is_unicode=True)
    except re2.error:
        pattern = None
    if pattern is None or pattern.groups != 1:
        source.warn(1, f"the pattern for {extract.metric} must be valid RE2 with exactly one group")
        return
    text = Text(source.input.chunks())
    while (match := text.seek(pattern)) and match.start() < len(match.string):
        lines_before = match.string.count(b"\n", match.start(), max(match.start(1), 0))
        yield text.line + lines_before, (match[1] or b"").decode(errors="replace")
        text.skip(max(match.end() - match.start(), 1))
