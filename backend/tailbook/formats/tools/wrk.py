"""The reports of wrk2 and wrk."""

import re
from dataclasses import replace

from tailbook.formats.block import Block
from tailbook.formats.evidence import STATS_BY_SHARE, Basis, Distribution, Figure, scalars
from tailbook.formats.text import Text
from tailbook.formats.tools.hdr.percentiles import HEADER, read_spectrum
from tailbook.measure.units import Unit, to_base

_NUMBER = r"\d{1,15}(?:\.\d{1,6})?"
_TIME = rf"({_NUMBER})(us|ms|s|m|h)\b"
_LATENCY = re.compile(rf"Latency\s+{_TIME}\s+{_TIME}\s+{_TIME}")
_PERCENTILE = re.compile(rf"({_NUMBER})%\s+{_TIME}$")
_REQUESTS = re.compile(rf"(\d{{1,13}}) requests in {_TIME}")
_ERRORS = re.compile(r"(Socket errors|Non-2xx or 3xx responses):")
_THROUGHPUT = re.compile(r"Requests/sec:\s+(\d{1,15}\.\d\d)")
_BANDWIDTH = re.compile(rf"Transfer/sec:\s+({_NUMBER})([KMGT]?)B")
_PASSED_OVER = re.compile(r"Thread (?:Stats|calibration)|Req/Sec|Latency\s+-?nan|Detailed Percentile|-{10}")


class Wrk(Block):
    format = "wrk"
    tool = "wrk"
    start = r"Thread Stats +Avg +Stdev|Latency Distribution \(HdrHistogram"

    def read(self, text: Text) -> None:
        stats: dict[str, dict[str, float]] = {"latency": {}}
        spectra: dict[str, Distribution] = {}
        errors: dict[str, int] = {}
        name, is_whole, has_start = "latency", False, (text.peek() or "").startswith("Thread")
        while not is_whole and (line := text.peek()) is not None:
            line = line[:200]
            if re.match(HEADER, line):  # wrk2 prints it in milliseconds
                spectra[name] = read_spectrum(self, text, self.subject(name, "s", line=text.line), "e-3")
                continue
            if line.startswith("Latency Distribution"):
                name = "uncorrected_latency" if "Uncorrected" in line else "latency"
                if name in spectra or "p50" in stats.setdefault(name, {}):
                    break
            elif match := _LATENCY.match(line):
                times = (_seconds(*match.group(n, n + 1)) for n in (1, 3, 5))
                stats["latency"] |= dict(zip(("mean", "stddev", "max"), times, strict=True))
            elif match := _PERCENTILE.match(line):
                if stat := STATS_BY_SHARE.get(float(match[1] + "e-2")):
                    stats[name][stat] = _seconds(match[2], match[3])
            elif match := _REQUESTS.match(line):
                self._add("requests", "count", float(match[1]), text.line)
                errors = {"socket_errors": 0, "status_errors": 0}  # printed only if there were any
            elif match := _ERRORS.match(line):
                counts = map(int, re.findall(r"\d{1,13}", line[match.end() :]))
                errors["socket_errors" if match[1].startswith("Socket") else "status_errors"] = sum(counts)
            elif match := _THROUGHPUT.match(line):
                self._add("throughput", "ops/s", float(match[1]), text.line)
                for title, count in (errors | {"errors": sum(errors.values())}).items() if errors else ():
                    self._add(title, "count", count, text.line)
            elif match := _BANDWIDTH.match(line):
                self._add(
                    "bandwidth", "B/s", float(match[1]) * 1024 ** " KMGT".index(match[2] or " "), text.line
                )
                is_whole = True
            elif text.line > self.first_line and (
                line.startswith("Thread Stats") or not _PASSED_OVER.match(line)
            ):
                break
            text.advance()
        if has_start and not is_whole:
            self.warn("wrk's report breaks off here", text.last_line)
        for name, printed in stats.items():
            subject = self.subject(name, "s")
            spread = spectra.get(name) or Distribution(subject, Basis.PRINTED, None)
            # The spectrum has more digits than the short table.
            self.found.append(replace(spread, stats=scalars(subject, printed) | dict(spread.stats)))

    def _add(self, name: str, unit: Unit, value: float, line: int) -> None:
        self.found.append(Figure(self.subject(name, unit, line=line).scalar(value), Basis.PRINTED, "add"))


def _seconds(digits: str, unit: str) -> float:
    return to_base(float(digits), "min" if unit == "m" else unit)[0]
