"""`iostat -o JSON`, read as a stream: a day of it is large, and a killed iostat never closes it."""

import json
import math
import re

from tailbook.formats.block import Block
from tailbook.formats.observers.iostat.reports import CPU, Reports
from tailbook.formats.stream import JSON_GAP
from tailbook.formats.text import Text
from tailbook.formats.timeline import read_stamp

_PART = re.compile(
    r'"timestamp": *"(?P<stamp>[^"]*+)"|"avg-cpu": *(?P<cpu>\{[^{}]*+\})|(?P<disks>"disk": *\[)'
    r'|(?P<disk>\{(?=[^{}]*?"disk_device")[^{}]*+\})'
)


class IostatJson(Block):
    format = "iostat-json"
    tool = "iostat"
    observer = "iostat"
    start = rf'\{{{JSON_GAP}"sysstat": *\{{{JSON_GAP}"hosts"'

    def read(self, text: Text) -> None:
        reports, pending, depth = Reports(), [], 0
        is_in_report = False
        while (line := text.peek()) is not None and (line[:1] in '"{}[],' or not depth):
            if depth and line.startswith('{"sysstat"'):
                break
            pending.append(line)
            depth += line.count("{") - line.count("}")
            if "}" in line or len(pending) > 1000:
                self._add(reports, "".join(pending), text.line)
                pending.clear()
            text.advance()
            if depth <= 0:
                break
        if depth > 0:
            known = len(reports.stamps)
            self._add(reports, "".join(pending), text.last_line)
            is_in_report = depth > 3 and (
                len(reports.stamps) > known or '"' in "".join(pending) or not pending
            )
            left_out = ", and its last report is left out" if is_in_report else ""
            self.warn(f"the JSON breaks off here{left_out}", text.last_line)
            if is_in_report:
                reports.drop_last()
        self.found = reports.evidence(self, has_banner=True, command=self.source.input.command)

    def _add(self, reports: Reports, lines: str, number: int) -> None:
        for part in _PART.finditer(lines):
            if part["stamp"] is not None:
                stamp = read_stamp(part["stamp"])
                reports.section("time")  # a tool that sorts keys puts it last
                reports.stamps[-1] = math.nan if stamp is None else stamp
                continue
            if not part["disk"] or not reports.stamps:
                reports.section("cpu" if part["cpu"] else "disk")
            if part["disks"]:
                continue
            try:
                row = json.loads(part["cpu"] or part["disk"])
                device = row.pop("disk_device", CPU).strip()  # a group's name starts with a space
                is_sound = all(0 <= value < 1e20 for value in row.values())
            except (AttributeError, RecursionError, TypeError, ValueError):
                is_sound = False
            if is_sound:
                reports.add(device, tuple(row), row.values())
            else:
                self.warn("this row is not as iostat writes it, and is left out", number)
