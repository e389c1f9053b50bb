"""The output of `bpftrace -f json`: an object a line."""

import json
import math
import re
from typing import Any

from tailbook.formats.json_objects import JsonError, read_object
from tailbook.formats.observers.bpf.bpftrace_text import parse_name, split_key
from tailbook.formats.observers.bpf.map_block import MapBlock
from tailbook.formats.observers.bpf.maps import Bucket, Key, MapName
from tailbook.formats.stream import JSON_GAP
from tailbook.formats.text import MARGIN, Text, compile_pattern
from tailbook.formats.timeline import read_stamp

_TYPE = rf'\{{{JSON_GAP}"type": *'
_DATA = rf'\{{{JSON_GAP}"data": *'  # comes first where the keys were sorted, as by `jq -S`
_STATS = ("count", "average", "total")


class BpftraceJson(MapBlock):
    format = "bpftrace-json"
    tool = "bpftrace"
    observer = "bpftrace"
    start = (
        rf'{_TYPE}(?:"(?:attached_probes|lost_events)"|"time", *"data": *"\d'
        rf'|"(?:map|hist|stats)",{JSON_GAP}"data": *\{{{JSON_GAP}"@)'
        rf'|{_DATA}(?:\{{{JSON_GAP}"(?:@|probes":)|"\d[^"\n]*",{JSON_GAP}"type": *"time")'
    )

    def read(self, text: Text) -> None:
        while (line := text.peek()) is not None:
            number = text.line
            if not line.startswith('{"type"') and not text.match(
                compile_pattern(rf"{MARGIN}(?:{_TYPE}|{_DATA})")
            ):
                if line.startswith("{") and '{"type"'.startswith(line):
                    self.warn("the output breaks off here", number)
                    text.advance()
                break
            head = "".join(text.ahead(4)) if line == "{" else line[:60]
            if '"attached_probes"' in head or '"probes":' in head:
                if self.starts_run or self.maps.stamps:
                    break
                self.starts_run = True
            if "lost_events" in line[:40]:  # not decoded, since some versions print the count in hexadecimal
                count = re.search(r'"events": *(\w{1,20})', line)
                self.warn_of_loss(count[1] if count else "some", number)
                text.advance()
                continue
            try:
                self._add(_read_record(text, line), number)
            except JsonError as error:
                self.warn(f"this record is left out: {error}", error.line)
            except (AttributeError, KeyError, TypeError, ValueError):
                self.warn("this record is not as bpftrace writes it, and is left out", number)
        self.note_end(text)

    def _add(self, record: dict[str, Any], line: int) -> None:
        kind, data = record["type"], record.get("data", "")
        if kind in ("time", "printf"):
            if (stamp := read_stamp(data.strip())) is not None:
                self.maps.stamp(stamp)
        elif kind in ("map", "hist", "stats"):
            for spelling, value in data.items():
                if not re.fullmatch(r"@\w{0,100}", spelling, re.ASCII):
                    raise ValueError(spelling)
                name = parse_name(spelling[1:])
                if isinstance(value, dict) and not (kind == "stats" and value.keys() == {*_STATS}):
                    for key, each in value.items():
                        self._add_value(kind, name, split_key(key), each, line)
                else:
                    self._add_value(kind, name, (), value, line)
        elif kind == "lost_events":
            self.warn_of_loss(f"{_number(data['events']):.0f}", line)
        elif kind in ("helper_error", "errorf", "tseries"):
            self.warn(f"bpftrace wrote a {kind} record, which is not read; events may be missing", line)

    def _add_value(self, kind: str, name: MapName, key: Key, value: Any, line: int) -> None:
        if kind == "hist":
            self.maps.add(name, "histogram", key, line, [_bucket(each) for each in value])
        elif kind == "stats" and isinstance(value, dict):
            self.maps.add(
                name, "stats", key, line, [[_count(value), *(_number(value[s]) for s in _STATS[1:])]]
            )
        elif isinstance(value, int | float):
            self.maps.add(name, "number", key, line, [[_number(value)]])
        else:
            shown = value if isinstance(value, str) else json.dumps(value)
            self.maps.add(name, "text", key, line, []).text = shown[:1000]


def _read_record(text: Text, line: str) -> dict[str, Any]:
    try:
        record: dict[str, Any] = json.loads(line)  # many times quicker than following the lines of keys
    except (ValueError, RecursionError):
        return read_object(text)
    text.advance()
    return record


def _number(value: float) -> float:
    if not abs(value) <= 2**64:
        raise ValueError(value)
    return float(value)


def _count(record: dict[str, Any]) -> int:
    if not 0 <= record["count"] < 1e13:
        raise ValueError(record)
    return int(record["count"])


def _bucket(record: dict[str, Any]) -> Bucket:
    low = _number(record["min"]) if "min" in record else -math.inf
    high = _number(record["max"]) + 1 if "max" in record else math.inf
    if not low < high:
        raise ValueError(record)
    return low, high, _count(record)
