"""The report of schedstat (github.com/dt/schedstat) on a Go execution trace."""

import re

from tailbook.formats.block import Block
from tailbook.formats.evidence import Basis
from tailbook.formats.printed import DECIMAL, MAX_METRICS, Report, squeezed
from tailbook.formats.text import Text
from tailbook.measure.units import Unit, parse_quantity

_TIME = rf"{DECIMAL}[nuµμm]?s"
_STAT = re.compile(rf"\b(min|avg|max|p50|p90|p99): ({_TIME})")
_DURATION = re.compile(rf"Trace duration: ({DECIMAL})ms")
_COUNT = re.compile(r"(?:Events: )?(\d{1,15})(?: window\(s\) .*)?")
_SECTION = re.compile(r"--- (.*?)(?: \(.*\))? ---")
_SPIKE = re.compile(rf"(?:\[\d+\] )?t= ?({_TIME}):? p99=({_TIME}),? max=({_TIME}),? \(?(\d{{1,15}}) events")
_OTHER_LINES = re.compile(r"(?:\[\d+\] )?t=|→|\.\.\.$|No anomalies")
_COUNTS = {"Scheduling Latency": "events", "Runnable Spikes": "runnable_spikes"}
_COUNTS |= dict.fromkeys(("Anomalies", "Latency Spikes"), "latency_spikes")
SPIKE_COLUMNS: dict[str, Unit | None] = {"start": "s", "p99": "s", "max": "s", "events": "count"}


class Schedstat(Block):
    format = "schedstat"
    tool = "schedstat"
    observer = "Go scheduling"
    start = r"Trace duration: [\d.]+ms|--- Scheduling Latency"

    def read(self, text: Text) -> None:
        report, section = Report(self), ""
        spikes: list[tuple[float, ...]] = []
        while (line := squeezed(text)) is not None:
            if heading := _SECTION.fullmatch(line):
                section = heading[1]
                if section == "Scheduling Latency" and report.get("events"):
                    break
            elif duration := _DURATION.fullmatch(line):
                if section or not report.add("duration", float(duration[1]), "ms", text.line):
                    break
            elif (count := _COUNT.fullmatch(line)) and section in _COUNTS:
                report.add(_COUNTS[section], int(count[1]), "count", text.line)
            elif line.startswith("No anomalies"):
                report.add("latency_spikes", 0, "count", text.line)
            elif section == "Scheduling Latency" and _STAT.match(line):
                for stat, time in _STAT.findall(line):
                    report.add(
                        f"latency.{stat.replace('avg', 'mean')}", parse_quantity(time)[0], "s", text.line
                    )
            elif (spike := _SPIKE.match(line)) and len(spikes) < MAX_METRICS:
                spikes.append(tuple(parse_quantity(each)[0] for each in spike.groups()))
            elif not _OTHER_LINES.match(line) and text.line > self.first_line:
                break
            text.advance()
        if not report.get("latency.max"):
            self.warn("this schedstat report breaks off before its latencies are complete", text.last_line)
        self.found = [*report.evidence("events"), *self.table("spikes", SPIKE_COLUMNS, spikes, Basis.PRINTED)]
