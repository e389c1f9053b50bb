"""The maps that bpftrace prints as text."""

import math
import re
from functools import lru_cache

from tailbook.formats.observers.bpf.map_block import MapBlock
from tailbook.formats.observers.bpf.maps import Bucket, Key, MapName
from tailbook.formats.stream import NEXT_LINE
from tailbook.formats.text import Text, compile_pattern
from tailbook.formats.timeline import STAMP, read_stamp

_ATTACHING = r"Attach(?:ing|ed) \d+ probes?"
_LOST = r"Lost \d+ events"
_MAP = r"(?:\^C)?@(?:[A-Za-z_]\w*)?"
_STATS = r"(?:count \d+, average|\{ \.count = )"
# A mention such as "@name: thanks" is not a map, so a block starts only at numbers.
_FIRST_MAP = (
    rf"{_MAP}(?:\[.*\])?:(?: +-?\d+[ \t\r]*$| +{_STATS}|{NEXT_LINE}(?:\[-?\d+[KMGTPE]?[],]|\(\.\.\.))"
    rf"|{_MAP}\[(?:[^\n\]]*,)?{NEXT_LINE}(?:0x[0-9a-f]+|\S[^\n]*\+\d+)"
)
_ENTRY = re.compile(r"(?:\^C)?@(\w{0,100})(?:\[(.*)\])?:(?: +(.*))?", re.DOTALL | re.ASCII)
_OPEN_KEY = re.compile(r"(?:\^C)?@\w*\[(?:.*,)?")
_EDGE = r"-?\d{1,20}[KMGTPE]?"
_ROW = re.compile(
    rf"(?:\(\.\.\., ?(?P<below>{_EDGE})[)\]]|\[(?P<low>{_EDGE})(?:, ?(?:(?P<high>{_EDGE})|(?P<open>\.\.\.)))?"
    r"(?P<end>[)\]]))\s+(?P<count>\d{1,13})\s*(?:(?P<bar>\|)|$)"
)
_ROW_OPENING = re.compile(rf"\[(?:{_EDGE})?(?:,|\]?$|\]\s+\d)|\(\.")
_NUMBER = re.compile(r"-?\d{1,20}")
_STATS_VALUE = re.compile(
    r"(?:\{ \.)?count (?:= )?(\d{1,13}), \.?average (?:= )?(-?\d{1,20}), \.?total (?:= )?(-?\d{1,20})(?: \})?"
)
_MAX_STACK_LINES = 1000

parse_name = lru_cache(maxsize=1024)(MapName.parse)


def split_key(text: str) -> Key:
    """The parts of a key, the same for text and JSON. A stack keeps a frame a line."""
    if "\n" in text:
        return ("\n".join(filter(None, map(str.strip, text.split("\n")))) + "\n",)
    return tuple(part.strip() for part in text.split(","))


class BpftraceText(MapBlock):
    format = "bpftrace"
    tool = "bpftrace"
    observer = "bpftrace"
    start = rf"{_ATTACHING}|{_LOST}|(?:{STAMP}{NEXT_LINE})?(?:{_FIRST_MAP})"

    def read(self, text: Text) -> None:
        if text.match(compile_pattern(rf".*{_ATTACHING}")):
            self.starts_run = True
            text.advance()
        while (line := text.peek()) is not None:
            if line.startswith(("@", "^C@")):
                if not self._read_entry(text, line):
                    break
                continue
            if (stamp := read_stamp(line)) is not None:
                self.maps.stamp(stamp)
            elif re.fullmatch(_LOST, line):
                self.warn_of_loss(line.split()[1][:20], text.line)
            elif line != "^C":
                break
            text.advance()
        self.note_end(text)

    def _read_entry(self, text: Text, line: str) -> bool:
        number = text.line
        if _OPEN_KEY.fullmatch(line):
            line = self._read_stack(text)
        elif _ENTRY.fullmatch(line) or "[" in line or re.fullmatch(r"@\w*", line):
            text.advance()
        else:
            return False
        if not (entry := _ENTRY.fullmatch(line)):
            self.warn("this map breaks off in its name or key, and is left out", number)
            return True
        name, key, value = parse_name(entry[1]), () if entry[2] is None else split_key(entry[2]), entry[3]
        if value is None:
            buckets = self.read_bars(text, _ROW, _ROW_OPENING, _bucket)
            if not buckets and text.peek() is None:
                self.warn("the output ends before this map's value", number)
            self.maps.add(name, "histogram", key, number, buckets)
        elif _NUMBER.fullmatch(value):
            self.maps.add(name, "number", key, number, [[float(value)]])
        elif stats := _STATS_VALUE.fullmatch(value):
            self.maps.add(name, "stats", key, number, [map(float, stats.groups())])
        elif value.startswith(("count ", "{ .count")):
            self.warn("these statistics are cut short, and are left out", number)
        else:
            self.maps.add(name, "text", key, number, []).text = value[:1000]
        return True

    def _read_stack(self, text: Text) -> str:
        lines: list[str] = []
        while (line := text.peek()) is not None and len(lines) < _MAX_STACK_LINES:
            if lines and line.startswith(("@", "```")):
                break
            lines.append(line)
            text.advance()
            if "]:" in line:
                break
        return "\n".join(lines)


@lru_cache(maxsize=4096)
def _edge(text: str) -> float:
    power = "KMGTPE".find(text[-1]) + 1
    return float(int(text[:-1] if power else text) * 1024**power)


def _bucket(row: re.Match[str]) -> Bucket:
    below, low, high, is_open, end, count, _ = row.groups()
    if below:  # early versions wrote "(...,0]" before "[0, 200)": the edge is exclusive either way
        return -math.inf, _edge(below), int(count)
    return _edge(low), math.inf if is_open else _edge(high or low) + (end == "]"), int(count)
