"""The table of `strace -c`, with any of the columns that `-U` can choose."""

import re
from collections.abc import Sequence
from dataclasses import replace

from tailbook.formats.block import Block
from tailbook.formats.observers.syscalls.calls import Syscall, added, syscall_evidence
from tailbook.formats.stream import DECIMAL, decimal
from tailbook.formats.text import Text

_TITLE = r"(?:% +time|seconds|usecs/call|calls|errors|shortest|longest)"
_NUMBER = re.compile(DECIMAL)
_NAME = re.compile(r"[a-z_]\w{0,60}", re.ASCII)
# The errors cell is blank for none. In old versions, so is the total's usecs/call.
_BLANKS = [(), ("errors",)]
_TOTAL_BLANKS = [*_BLANKS, ("usecs/call",), ("usecs/call", "errors")]


class StraceSummary(Block):
    format = "strace-summary"
    tool = "strace"
    observer = "strace"
    start = (
        rf"(?:(?:{_TITLE}[ \t]+)+syscall(?:[ \t]+{_TITLE})*|syscall(?:[ \t]+{_TITLE})+)"
        r"[ \t\r]*$"
    )

    def read(self, text: Text) -> None:
        titles = (text.peek() or "").replace("%", "").split()
        text.advance()
        calls: dict[str, Syscall] = {}
        while (line := text.peek()) is not None:
            cells = line[:500].split()
            if "total" in cells[: len(titles)] and any(map(_NUMBER.fullmatch, cells)):
                self._finish(
                    list(calls.values()), _readings(titles, cells, _TOTAL_BLANKS, text.line), text.line
                )
                text.advance()
                return
            if (readings := _readings(titles, cells, _BLANKS, text.line)) and readings[0].name not in calls:
                calls[readings[0].name] = readings[0]
            elif _NUMBER.fullmatch(cells[0] if cells else ""):
                self.warn("this row is cut short or garbled, and is left out", text.line)
            elif line.strip("-.[] …\t"):
                break
            text.advance()
        self.warn("the table breaks off before its total, so calls may be missing", text.last_line)
        self._finish(list(calls.values()), [], None)

    def _finish(self, calls: Sequence[Syscall], totals: Sequence[Syscall], line: int | None) -> None:
        counted = added("total", calls).calls if calls else None
        total = next((each for each in totals if each.calls == counted), None)
        if line and not total:
            self.warn("the rows do not add up to this total, so some are missing", line)
            total = totals[0] if len(totals) == 1 else None
        # The time is system CPU time, or wall time with -w. The table does not say which.
        self.found = syscall_evidence(self, calls, total, time_name="time", each_name="call_time")


def _readings(
    titles: Sequence[str], cells: Sequence[str], blanks: Sequence[Sequence[str]], line: int
) -> list[Syscall]:
    """Each way in which the cells fit the columns. A remark may follow them."""
    found = []
    for blank in blanks:
        present = [title for title in titles if title not in blank]
        row = dict(zip(present, cells, strict=False))
        name, rest = row.pop("syscall", ""), cells[len(present) :]
        if len(cells) < len(present) or not _NAME.fullmatch(name) or (rest and _NUMBER.fullmatch(rest[0])):
            continue
        if not set(blank) <= set(titles) or not all(map(_NUMBER.fullmatch, row.values())):
            continue
        numbers = {title: decimal(cell) for title, cell in row.items()}
        calls, time = numbers.get("calls"), numbers.get("seconds")
        call = Syscall(name, line, calls, numbers.get("errors", 0 if "errors" in titles else None), time)
        rounded = numbers["usecs/call"] / 1e6 if "usecs/call" in numbers else None
        mean = time / calls if calls and time is not None else rounded
        found.append(replace(call, mean=mean, min=numbers.get("shortest"), max=numbers.get("longest")))
    return found
