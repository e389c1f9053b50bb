"""The output of iotop and iotop-c. Command lines can hold secrets: no warning or table quotes one."""

import math
import re

import numpy as np

from tailbook.formats.block import Block
from tailbook.formats.evidence import Basis
from tailbook.formats.stream import DECIMAL, decimal
from tailbook.formats.text import Text
from tailbook.formats.timeline import Timeline, read_stamp
from tailbook.measure.units import Unit

_CLOCK = r"(?:(\d\d:\d\d:\d\d) +)?"
_SIZE = rf"({DECIMAL}) ?([BKMGTP])"
_TOTALS = re.compile(
    rf"{_CLOCK}(Total|Actual|Current) DISK READ ?: +{_SIZE}/s +\| +\w+ DISK WRITE ?: +{_SIZE}/s(?: +\| (.*))?"
)
_HEADER = re.compile(r"(?:TIME +)?[TP]ID +(?:PRIO +)?USER.*?COMMAND *")
_PROCESS = re.compile(
    rf"(?:b['\"] *)?{_CLOCK}(\d{{1,10}}) +(?:\S+ +)??\S+ +{_SIZE}(/s)? +{_SIZE}(?:/s)? +"
    rf"(?:\?unavailable\? +|{DECIMAL} % +({DECIMAL}) % +)?(\S+)"
)
_DAMAGED = re.compile(rf"{_CLOCK}(?:(?:Total|Actual|Current) DISK|\d+ +(?:be|rt|id|\?))")
_MAX_ROWS = 100_000


class Iotop(Block):
    format = "iotop"
    tool = "iotop"
    observer = "iotop"
    start = r"(?:\d\d:\d\d:\d\d +)?Total DISK READ ?:"

    def read(self, text: Text) -> None:
        samples: list[list[float]] = []  # the stamp, the processes' read and write rates, and the disks'
        rows: list[tuple[int, str, str, float, float, float | None]] = []
        unit: Unit = "B/s"
        while (line := text.peek()) is not None:
            line = line[:1000]
            if header := _HEADER.match(line):
                line = line[header.end() :]  # a copy of the screen can join the first row to it
            if totals := _TOTALS.match(line):
                rates = [_bytes(*totals.group(3, 4)), _bytes(*totals.group(5, 6))]
                if totals[2] == "Total":
                    # iotop-c ends the line with its time, and the collector adds a finer one.
                    stamp = read_stamp((totals[7] or totals[1] or "").rpartition("| ")[2])
                    samples.append([math.nan if stamp is None else stamp, *rates, math.nan, math.nan])
                elif samples:
                    samples[-1][3:] = rates
            elif samples and (row := _PROCESS.match(line)):
                unit = "B/s" if row[5] else "B"  # -a accumulates
                read, written = _bytes(*row.group(3, 4)), _bytes(*row.group(6, 7))
                if (read or written) and len(rows) < _MAX_ROWS:
                    waiting = decimal(row[8] + "e-2") if row[8] else None
                    rows.append((len(samples) - 1, row[2], _program(row[9]), read, written, waiting))
                    if len(rows) == _MAX_ROWS:
                        self.warn(f"the table of processes stops here, at {_MAX_ROWS:,} rows", text.line)
            elif _DAMAGED.match(line) or text.line == self.first_line:
                self.warn("this line is cut short or garbled, and is left out", text.line)
            elif not header:
                break
            text.advance()
        if not samples:
            return
        stamps, reads, writes, disk_reads, disk_writes = np.array(samples).T
        timeline = Timeline.of(self, stamps)
        for prefix, own in (("", (reads, writes)), ("disk_", (disk_reads, disk_writes))):
            for name, values in zip(("read_", "write_", ""), (*own, own[0] + own[1]), strict=True):
                self.found += timeline.level(self.subject(f"{prefix}{name}bandwidth", "B/s"), values, "add")
        columns: dict[str, Unit | None] = {"time": "s" if timeline.has_clock else None, "thread": None}
        columns |= {"program": None, "read": unit, "write": unit, "io_wait": "ratio"}
        timed = [(float(timeline.times[row[0]]), *row[1:]) for row in rows]
        self.found += self.table("processes", columns, timed, Basis.STATED)


def _bytes(digits: str, multiple: str) -> float:
    return decimal(digits) * 1024.0 ** "BKMGTP".index(multiple)


def _program(word: str) -> str:
    """From a command line's first word. A kernel thread's is in brackets, and may hold a slash."""
    if kernel_thread := re.fullmatch(r"\[[\w/:+.-]{1,64}\]", word):
        return kernel_thread[0]
    name = re.split("[=:'\"~]", word, maxsplit=1)[0]  # a process may write anything over its own name
    return name.rpartition("/")[2][:64]
