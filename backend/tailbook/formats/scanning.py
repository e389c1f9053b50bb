"""Finding the blocks in an input, by content alone."""

import codecs
from collections import Counter
from functools import lru_cache

from tailbook.formats.block import Block
from tailbook.formats.extracts import extract_blocks
from tailbook.formats.inputs import Source
from tailbook.formats.registry import FORMATS
from tailbook.formats.tables.plain import PlainTable
from tailbook.formats.text import MARGIN, MAX_LINE_BYTES, Pattern, Text, compile_pattern
from tailbook.formats.titles import title_of

MAX_BLOCKS = 1000  # of one format in one input
MAX_FALSE_STARTS = 5000  # likewise; each costs as much as scanning some tens of kilobytes


def scan(source: Source) -> list[Block]:
    text = Text(source.input.chunks())
    if text.piece().startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        source.warn(1, "this is UTF-16, which is not read; save it as UTF-8")
    blocks: list[Block] = []
    latest: dict[str, Block] = {}
    room = dict.fromkeys(FORMATS, MAX_BLOCKS)
    false_starts: Counter[type[Block]] = Counter()
    last_line = 0  # of the block before
    while room and text.seek(_starts(*room)):
        kind = next(kind for kind in room if text.match(_starts(kind)))
        block = kind(source, text.line)
        if isinstance(block, PlainTable):
            block.rivals = _starts(*(other for other in FORMATS if other is not kind))
        behind = text.behind()
        block.read(text)
        block.last_line = text.last_line
        previous = latest.get(kind.tool)
        if block.is_false_start:
            false_starts[kind] += 1
            if false_starts[kind] == MAX_FALSE_STARTS:
                block.warn(f"so much only resembles the format {kind.format} that it is not sought below")
                del room[kind]
            continue
        if type(previous) is kind and previous.absorb(block):
            previous.last_line = block.last_line
        elif room[kind]:
            room[kind] -= 1
            block.title = title_of(
                behind, block.first_line - last_line - 1, blocks[-1].title if blocks else None
            )
            blocks.append(block)
            latest[kind.tool] = block
        else:
            block.warn(f"only the first {MAX_BLOCKS} {kind.format} blocks of an input are read")
            del room[kind]
        last_line = block.last_line
    if text.has_cut_lines and (blocks or source.input.extract):
        source.warn(1, f"lines longer than {MAX_LINE_BYTES >> 20} MiB were read only in part")
    return sorted(blocks + extract_blocks(source, MAX_BLOCKS), key=lambda block: block.first_line)


@lru_cache(maxsize=256)
def _starts(*kinds: type[Block]) -> Pattern:
    # A status line that a tool redraws ends in a carriage return, and real output can follow it.
    return compile_pattern(rf"(?:^|\r){MARGIN}(?:{'|'.join(kind.start for kind in kinds)})")
