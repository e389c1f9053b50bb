"""The histograms of the BCC tools, such as biolatency, runqlat and funclatency."""

import re

from tailbook.formats.naming import stated_unit
from tailbook.formats.observers.bpf.map_block import MapBlock
from tailbook.formats.observers.bpf.maps import Bucket, Key, MapName
from tailbook.formats.stream import NEXT_LINE
from tailbook.formats.text import MARGIN, Text, compile_pattern
from tailbook.formats.timeline import STAMP, read_stamp
from tailbook.measure.units import to_base

_HEADER = r"\w[\w ()/.*>-]*: count +distribution"
_SECTION = r"[A-Za-z][A-Za-z_ ]* = [^\n]*"
_ROW = re.compile(r"(-?\d{1,20})(?:\s+->\s+(-?\d{1,20}))?\s*:\s+(\d{1,13})\s*(?:(?P<bar>\|)|$)")
_ROW_OPENING = re.compile(r"\d+\s+[-:]|\d{1,9}$")
_AVERAGE = re.compile(r"avg = (\d{1,20}) \w+, total: (\d{1,20}) \w+, count: (\d{1,13})")
_LABELS = {"disk": "device", "operation": "op"}


class BccHistograms(MapBlock):
    format = "bcc"
    tool = "bcc"
    observer = "BCC"
    start = rf"(?:{STAMP}{NEXT_LINE})?(?:{_SECTION}{NEXT_LINE})?{_HEADER}"

    def read(self, text: Text) -> None:
        section, latest = "", None
        while (line := text.peek()) is not None:
            number = text.line
            if re.match(_HEADER, line[:200]):
                text.advance()
                latest = _identify(line.partition(":")[0].strip(), section)
                buckets = self.read_bars(text, _ROW, _ROW_OPENING, _bucket)
                if not buckets:
                    self.warn("this histogram breaks off after its heading", number)
                self.maps.add(latest[0], "histogram", latest[1], number, buckets)
                section = ""
                continue
            if (stamp := read_stamp(line)) is not None:
                self.maps.stamp(stamp)
            elif latest and (average := _AVERAGE.fullmatch(line)):
                mean, total, count = map(float, average.groups())
                # With a histogram for each function, the line covers them all.
                self.maps.add(latest[0], "stats", (), number, [[count, mean, total]])
            elif text.match(compile_pattern(rf"\r?{MARGIN}{_SECTION}{NEXT_LINE}{_HEADER}")):
                section = line
            elif line != "^C":
                break
            text.advance()
        self.note_end(text)


def _identify(title: str, section: str) -> tuple[MapName, Key]:
    name = "_".join(re.findall(r"[a-z0-9]+", title.lower()[:100])) or "value"
    stated = to_base(1, "KiB") if name == "kbytes" else stated_unit(name.rpartition("_")[2])
    label, _, value = section.removeprefix("Bucket ").partition(" = ")
    label = "_".join(label.lower().split())[:100]
    names = (_LABELS.get(label, label),) if section else ()
    key = (re.sub(r"^b?'(.*)'$", r"\1", value.strip()),) if section else ()
    if not stated:
        return MapName(name, key_names=names, spelling=name), key
    metric = {"s": "latency", "B": "size"}.get(stated[1], name) if "_" not in name else name
    return MapName(metric, *stated, names, name), key


def _bucket(row: re.Match[str]) -> Bucket:
    return float(row[1]), float(row[2] or row[1]) + 1, int(row[3])
