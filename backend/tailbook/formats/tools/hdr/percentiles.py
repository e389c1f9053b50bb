"""HdrHistogram's percentile table, by itself or in wrk2's report."""

import math
import re

import numpy as np

from tailbook.formats.block import Block
from tailbook.formats.evidence import STATS_BY_SHARE, Basis, Distribution, Subject, scalars
from tailbook.formats.stream import DECIMAL, decimal
from tailbook.formats.text import Text
from tailbook.measure.kinds import Histogram

HEADER = r'"?Value"?[ \t,]+"?Percentile"?[ \t,]+"?TotalCount'
_ROW = re.compile(rf"({DECIMAL})\s+({DECIMAL})\s+(\d{{1,13}})(?:\s+(\S+))?")
_FOOTER = re.compile(rf"(Mean|StdDeviation|Max) *= *({DECIMAL})[,\]]")
_FOOTER_STATS = {"Mean": "mean", "StdDeviation": "stddev", "Max": "max"}


class HdrPercentiles(Block):
    format = "hdr-percentiles"
    tool = "hdr"
    start = HEADER

    def read(self, text: Text) -> None:
        self.found = [read_spectrum(self, text, self.subject("latency", None), "")]


def read_spectrum(block: Block, text: Text, subject: Subject, exponent: str) -> Distribution:
    """From the heading at the cursor. `exponent` turns values into base units."""
    is_csv = "," in (text.peek() or "")
    text.advance()
    rows: list[tuple[float, float, int]] = []
    stats: dict[str, float] = {}
    while (line := text.peek()) is not None:
        line = line[:200]
        if line.startswith("#[") and not line.startswith(("#[Hist", "#[Start")):
            footer = _FOOTER.findall(line)
            stats |= {_FOOTER_STATS[k]: decimal(v + exponent) for k, v in footer}
        elif row := _ROW.fullmatch(line.replace(",", " ") if is_csv else line):
            value, share, count = decimal(row[1] + exponent), decimal(row[2]), int(row[3])
            # Only the last row may lack its fourth cell: in any other, the count may have lost digits.
            if (
                (row[4] or share == 1)
                and share <= 1
                and (not rows or (value >= rows[-1][0] and count >= rows[-1][2]))
            ):
                rows.append((value, share, count))
            else:
                block.warn("this row is cut short or out of order, and is left out", text.line)
        elif re.fullmatch(r"\d[\d.,\s]*", line):
            block.warn("this row is cut short, and is left out", text.line)
        elif line.strip(".…[] "):
            break
        text.advance()
    if stats.get("stddev", 0) > stats.get("max", math.inf):  # Python's library scales all but this
        block.warn(
            "StdDeviation is above the maximum, so it is in another unit, and is left out", text.last_line
        )
        del stats["stddev"]
    stats |= {STATS_BY_SHARE[share]: value for value, share, _ in rows if share in STATS_BY_SHARE}
    stats |= {"min": rows[0][0]} if rows and rows[0][1] == 0 else {}
    if not rows or rows[-1][1] < 1:
        block.warn(
            "the table breaks off before its last percentile, so it gives no histogram", text.last_line
        )
        return Distribution(subject, Basis.PRINTED, None, scalars(subject, stats))
    reached = {value: count for value, _, count in rows}  # counts are cumulative, and values repeat
    highs, counts = np.array(list(reached)), np.diff(list(reached.values()), prepend=0)
    lows = np.append(0 if highs[0] > 0 else -np.inf, highs[:-1])
    histogram = Histogram(**subject.described(), lows=lows, highs=highs, counts=counts)
    stats = {"max": rows[-1][0]} | stats
    return Distribution(subject, Basis.PRINTED, rows[-1][2], scalars(subject, stats), histogram)
