"""The summary of `perf trace -s`: a table of system calls for each thread."""

import re

from tailbook.formats.block import Block
from tailbook.formats.evidence import Basis
from tailbook.formats.grouping import group_by
from tailbook.formats.observers.syscalls.calls import COLUMNS, Syscall, added, syscall_evidence
from tailbook.formats.stream import DECIMAL, decimal
from tailbook.formats.text import Text

_THREAD = re.compile(r"(.{1,64}) \((\d+)\), \d+ events, ")
_HEADER = r"syscall[ \t]+calls[ \t]+(?:errors[ \t]+)?(?:total[ \t]+)?min[ \t]+avg[ \t]+max[ \t]+stddev"
_LOST = r"LOST \d+ events!"
_DECORATION = re.compile(r"\(msec\)|[- ]+$|E[A-Z0-9]+: \d+$|total, \d+ events|\[?\.\.\.\]?$")
_NUMBER = re.compile(DECIMAL)
_ROW_OPENING = re.compile(r"\w+\s+\d[\d\s.,]*$")


class PerfTrace(Block):
    format = "perf-trace"
    tool = "perf"
    observer = "perf"
    start = rf"Summary of events:|[ -~]+ \(\d+\), \d+ events, \d|{_HEADER}|{_LOST}"

    def read(self, text: Text) -> None:
        rows: list[tuple[str | None, str | None, Syscall]] = []
        program = thread_id = None
        titles: list[str] = []
        has_rows = True
        while (line := text.peek()) is not None:
            cells = line[:500].split()
            if re.match(_LOST, line):
                self.warn(f"perf lost {cells[1][:20]} events, so its counts are too low", text.line)
            elif thread := _THREAD.match(line):
                program, thread_id, has_rows = thread[1], thread[2], False
            elif re.match(_HEADER, line):
                titles, has_rows = cells[1 : cells.index("max") + 1], True
            elif titles and (call := _row(titles, cells, text.line)):
                rows.append((program, thread_id, call))
            elif titles and (_ROW_OPENING.match(line[:500]) or (len(cells) > 2 and cells[-1].endswith("%"))):
                self.warn("this row is cut short or garbled, and is left out", text.line)
            elif not _DECORATION.match(line) and text.line > self.first_line:
                break
            text.advance()
        if not has_rows or (titles and not rows):
            self.warn("the summary breaks off here", text.last_line)
        if not rows:
            return
        by_name = group_by((call for _, _, call in rows), lambda call: call.name)
        calls = [added(name, parts) for name, parts in by_name.items()]
        self.found = syscall_evidence(
            self, calls, added("total", calls), time_name="wall_time", each_name="latency"
        )
        by_thread = [(program, thread_id, *call.row()) for program, thread_id, call in rows]
        self.found += self.table(
            "threads", {"program": None, "thread": None, **COLUMNS}, by_thread, Basis.PRINTED
        )


def _row(titles: list[str], cells: list[str], line: int) -> Syscall | None:
    numbers = cells[1 : len(titles) + 1]
    if len(cells) < len(titles) + 2 or not all(map(_NUMBER.fullmatch, numbers)):
        return None
    row = dict(zip(titles, numbers, strict=True))
    time, mean, lowest, highest = (
        decimal(row[title] + "e-3") if title in row else None for title in ("total", "avg", "min", "max")
    )
    errors = decimal(row["errors"]) if "errors" in row else None
    return Syscall(cells[0], line, decimal(row["calls"]), errors, time, mean, lowest, highest)
