"""The lines of one job in fio's normal output."""

import re

from tailbook.formats.block import Block
from tailbook.formats.printed import DECIMAL, Report
from tailbook.formats.tools.fio.bins import MICROSECOND_BINS
from tailbook.formats.tools.fio.job import DIRECTIONS, LATENCY_NAMES, Job, headline_percentiles

_SIZE = rf"{DECIMAL} ?[kKMGTP]?i?B"
_OP = r"(?P<op>read|write|trim|mixed) ?:"
_RATES = re.compile(
    rf"{_OP} IOPS=(?P<iops>{DECIMAL}[kKM]?), BW=(?P<bw>{_SIZE})/s(?: \((?P<other>{_SIZE})/s\))?"
    rf"(?: ?\((?P<bytes>{_SIZE})/(?P<time>\d{{1,15}})msec\))?"
)
_OLD_RATES = re.compile(
    rf"{_OP} io= ?(?P<bytes>{_SIZE}), bw= ?(?P<bw>{_SIZE})/s, iops= ?(?P<iops>{DECIMAL}[kKM]?) ?,"
    r" runt= ?(?P<time>\d{1,15})msec"
)
_STAT = rf"= ?({DECIMAL}[kKM]?) ?"
_LATENCY = re.compile(rf"([cs]?lat|sync) \(([num]sec)\): min{_STAT}, max{_STAT}, avg{_STAT}, stdev{_STAT}")
_PERCENTILES = re.compile(r"([cs]?lat|sync) percentiles \(([num]sec)\):")
_PERCENTILE = re.compile(r"(?<![\d.])(\d{1,3}\.\d{1,8})th=\[ ?(\d{1,15})\]")
_ISSUED = re.compile(r"issued[\w /]*: total=((?:(?:\w=)?\d{1,15}[,/]?){2,4})")
_QUANTITY = re.compile(rf"({DECIMAL}) ?([kKMGTP]?)(i?)")
RESULT = (
    r"(?:read|write|trim|mixed) *: +(?:IOPS=[\d.kKM]+, +BW=|io= *\d)|(?:[cs]?lat|sync) +\([num]sec\): +min="
)
_RESULT = re.compile(RESULT)


class JobLines:
    def __init__(self, block: Block, job: Job, pid: str | None) -> None:
        self.job = job
        self.pid = pid  # None for a fragment without its heading
        self.is_complete = pid is None
        self._block = block
        self._report = Report(block)
        self._op: str | None = None
        self._ops: dict[str, re.Match[str]] = {}
        self._early: dict[str, tuple[float, str, int]] = {}  # latencies above any direction's line
        self._listing: tuple[str, str] | None = None  # the name and unit of the percentiles being listed
        self._listed: dict[str, tuple[float, int]] = {}

    def read(self, line: str, number: int) -> bool:
        """False if the line is not a result, or repeats one and so belongs to another job."""
        if line.startswith("|") and (pairs := _PERCENTILE.findall(line)):
            self._listed |= {percent: (float(value), number) for percent, value in pairs}
            return True
        self._end_listing()
        if rates := _RATES.match(line) or _OLD_RATES.match(line):
            return self._read_rates(rates, number)
        if latency := _LATENCY.fullmatch(line):
            return self._read_latency(latency, number)
        if listing := _PERCENTILES.match(line):
            self._op = "sync" if listing[1] == "sync" else self._op
            self._listing = LATENCY_NAMES.get(listing[1], "latency"), listing[2]
        elif issued := _ISSUED.match(line):
            for op, count in zip(DIRECTIONS, re.findall(r"\d+", issued[1]), strict=False):
                if op in self._ops and len(count) < 16:
                    self._report.add("ios", int(count), "count", number, {"op": op})
            self.is_complete = True
        elif _RESULT.match(line):
            self._block.warn(f"{line[:80]!r} is cut short or garbled, and is left out", number)
            self._op = self._op if "sec): " in line[:14] else "unknown"
        else:
            return False
        return True

    def finish(self) -> Job:
        self._end_listing()
        if len(self._ops) > 1 and self._early:
            line = next(iter(self._early.values()))[2]
            self._block.warn("these latencies are left out, as they may belong to either direction", line)
        else:
            for metric, (value, unit, line) in self._early.items():
                self._report.add(metric, value, unit, line, {"op": min(self._ops)} if self._ops else {})
        for op, rates in self._ops.items():
            self._add_rates(op, rates)
        self.job.evidence += self._report.evidence("ios")
        return self.job

    def _read_rates(self, rates: re.Match[str], number: int) -> bool:
        if rates["op"] in self._ops:
            return False
        self._op = rates["op"]
        self._ops[rates["op"]] = rates
        if rates.re is _OLD_RATES:
            self.job.bins = MICROSECOND_BINS
        # fio before 3.26 loses a carry, and prints 11.99 as 11.0. That only ever makes a figure smaller.
        bandwidth = _amount(rates["bw"], rates)
        other = _amount(rates.groupdict().get("other") or rates["bw"], rates)
        bandwidth = other if other > bandwidth * 1.007 else bandwidth
        self._report.add("bandwidth", bandwidth, "B/s", number, {"op": rates["op"]})
        self.job.runtime = max(self.job.runtime, int(rates["time"] or 0) / 1000)
        return True

    def _add_rates(self, op: str, rates: re.Match[str]) -> None:
        """The figures that can be checked for a lost carry only once the whole job is read."""
        bandwidth, ios = (self._report.get(f"{name}{{op={op}}}") for name in ("bandwidth", "ios"))
        assert bandwidth
        seconds, labels = int(rates["time"] or 0) / 1000, {"op": op}
        iops = _amount(rates["iops"], estimate=ios.value / seconds if ios and seconds else 0)
        self._report.add("iops", iops, "ops/s", bandwidth.line, labels)
        if rates["bytes"]:
            size = _amount(rates["bytes"], rates, estimate=bandwidth.value * seconds)
            self._report.add("bytes", size, "B", bandwidth.line, labels)
            self._report.add("runtime", seconds, "s", bandwidth.line, labels)

    def _read_latency(self, latency: re.Match[str], number: int) -> bool:
        kind, unit, *values = latency.groups()
        name = LATENCY_NAMES.get(kind, "latency")
        self._op = "sync" if kind == "sync" else self._op
        if f"{name}.mean" in self._early and self.pid is None:
            return False
        stats = zip(("min", "max", "mean", "stddev"), values, strict=True)
        return all(self._add(f"{name}.{stat}", _amount(value), unit, number) for stat, value in stats)

    def _end_listing(self) -> None:
        if self._listing:
            name, unit = self._listing
            for stat, (value, line) in headline_percentiles(self._listed).items():
                self._add(f"{name}.{stat}", value, unit, line)
        self._listing, self._listed = None, {}

    def _add(self, metric: str, value: float, unit: str, line: int) -> bool:
        if self._op is None:
            self._early[metric] = (value, unit, line)
            return True
        return self._op == "unknown" or self._report.add(metric, value, unit, line, {"op": self._op})


def _amount(printed: str, rates: re.Match[str] | None = None, estimate: float = 0) -> float:
    """A size in `rates`, where fio 2 writes KB for KiB, or else a number whose k is 1000."""
    match = _QUANTITY.match(printed)
    assert match
    digits, prefix, binary = match.groups()
    base = 1024 if binary or (rates and rates.re is _OLD_RATES) else 1000
    factor = base ** " KMGTP".index(prefix.upper() or " ")
    number = float(digits)
    lost_carry = digits.endswith(".0") and number < 100 and abs(estimate / factor - number - 1) < 0.3
    return float(round((number + lost_carry) * factor, 6))
