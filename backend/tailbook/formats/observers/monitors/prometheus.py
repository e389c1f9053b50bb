"""Prometheus and OpenMetrics exposition: one scrape, or several one after another."""

import math
import re

from tailbook.formats.block import Block
from tailbook.formats.observers.monitors.prometheus_series import Samples, scrape_evidence
from tailbook.formats.stream import NEXT_LINE
from tailbook.formats.text import Text
from tailbook.formats.timeline import STAMP, read_stamp, taken_at

_NAME = r"[a-zA-Z_:][\w:]*"
_VALUE = r"(?:[-+]?(?:\d+\.?\d*|\.\d+)(?:[eE][-+]?\d+)?|[-+]?Inf|NaN)"
_KINDS = "counter|gauge|histogram|summary|untyped|unknown|info|stateset|gaugehistogram"
_TYPE = re.compile(rf"# TYPE ({_NAME}) ({_KINDS})$")
_NUMBER = r"[-+]?(?>\d+\.?\d*|\.\d+)(?:[eE][-+]?\d+)?"
_SAMPLE = re.compile(
    rf'((?:{_NAME})?\{{(?:[^"}}]++|"(?:[^"\\]++|\\.)*+")*+\}}|{_NAME})[ \t]+'
    rf"({_NUMBER}|[-+]?(?i:inf|nan))(?:[ \t]+(-?\d{{1,15}}(?:\.\d+)?))?(?: +# .*)?",
    re.ASCII,
)
_LABEL = re.compile(r'(?:(\w++|"[^"]*+") *= *)?"((?:[^"\\]++|\\.)*+)"|\w++')
_SAMPLE_OPENING = re.compile(r"[a-zA-Z_:][\w:]*+\{|[a-z][a-z0-9]*+_[\w:]*+$")
_MILLISECONDS = 1e11  # OpenMetrics gives seconds, which stay below this
_MAX_SERIES = 100_000


class Prometheus(Block):
    format = "prometheus"
    tool = "prometheus"
    observer = "Prometheus"
    start = (
        rf"(?:(?:# )?{STAMP}{NEXT_LINE})?(?:(?:# HELP {_NAME}[^\n]*{NEXT_LINE})?# TYPE {_NAME} (?:{_KINDS})"
        rf'|{_NAME}\{{\w+="[^\n]*",?\}} {_VALUE}(?: -?[\d.]+)?[ \t\r]*$)'
    )

    def read(self, text: Text) -> None:
        kinds: dict[str, str] = {}
        series: dict[str, Samples] = {}
        scrape, stamp = 0, math.nan
        failures: list[tuple[int, str]] = []
        while (line := text.peek()) is not None:
            if sample := _SAMPLE.fullmatch(line):
                if not (own := series.get(sample[1])):
                    if len(series) == _MAX_SERIES:
                        self.warn(f"only the first {_MAX_SERIES:,} series are read")
                        text.advance()
                        continue
                    own = series[sample[1]] = Samples(*_identify(sample[1]), text.line)
                if sample[3]:
                    time = float(sample[3])
                    time = time / 1000 if abs(time) > _MILLISECONDS else time
                    own.add(time, time, float(sample[2]))
                else:
                    if own.scrapes and own.scrapes[-1] == scrape:
                        scrape, stamp = scrape + 1, math.nan
                    own.add(scrape, stamp, float(sample[2]))
            elif (marker := read_stamp(line.removeprefix("# "))) is not None:
                scrape, stamp = scrape + 1, marker
            elif kind := _TYPE.match(line):
                kinds[kind[1]] = kind[2]
            elif line.startswith("# UNTIL "):  # from the collector
                stamp = taken_at(self, stamp, read_stamp(line.removeprefix("# UNTIL ")))
            elif line.startswith("# FAILED "):  # from the collector
                failures.append((text.line, line.removeprefix("# FAILED ")[:200]))
            elif _SAMPLE_OPENING.match(line):
                self.warn("this sample is cut short or garbled, and is left out", text.line)
            elif not re.match("#(?!#)", line) and text.line > self.first_line:
                break
            text.advance()
        if failures:
            self.warn(f"{len(failures)} of the scrapes failed, first with: {failures[0][1]}", failures[0][0])
        self.found = scrape_evidence(self, list(series.values()), kinds)


def _identify(text: str) -> tuple[str, dict[str, str]]:
    name, _, inner = text.partition("{")
    labels = {}
    for label in _LABEL.finditer(inner):
        if label[2] is not None:
            value = re.sub(r"\\(.)", lambda escape: "\n" if escape[1] == "n" else escape[1], label[2])
            if label[1]:
                labels[label[1].strip('"')] = value
            else:  # a name in UTF-8 is quoted among the labels
                name = value
    return name, labels
