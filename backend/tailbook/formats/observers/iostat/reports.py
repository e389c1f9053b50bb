"""iostat's reports, however they were printed, and the measurements that follow from them."""

import math
import re
from array import array
from collections.abc import Hashable, Iterable, Mapping, Sequence

import numpy as np

from tailbook.formats.block import Block
from tailbook.formats.evidence import Basis, Distribution, Evidence, scalars
from tailbook.formats.observers.iostat.columns import meaning, with_totals
from tailbook.formats.observers.iostat.devices import separate_devices
from tailbook.formats.series import period_of
from tailbook.formats.timeline import Timeline
from tailbook.measure.kinds import Floats
from tailbook.measure.units import Unit

CPU = ""  # in place of a device's name
MAX_ROWS = 5_000_000  # devices × reports
_MAX_TITLES = 100
# Every scalar that an expectation names has to meet it, and a system disk always does a little.
_BUSY_SHARE = 0.05
_METRIC = re.compile(r"(?:read_|write_)?(?:iops|bandwidth|latency)|utilization|queue")
_COMMAND = re.compile(r"\biostat((?: +[\w/,.-]{1,40}){1,30})")

Columns = Mapping[str, Floats]


class Reports:
    def __init__(self) -> None:
        self.stamps: list[float] = []  # one for each report
        self._sections: set[Hashable] = set()
        self._rows: dict[tuple[str, tuple[str, ...]], array[float]] = {}  # a report's index, then its cells
        self._devices: set[str] = set()
        self._titles: set[str] = set()
        self._units: dict[str, Unit | None] = {"iops": "ops/s", "bandwidth": "B/s", "latency": "s"}

    def stamp(self, time: float) -> None:
        self.stamps.append(time)
        self._sections.clear()

    def section(self, kind: Hashable) -> None:
        """A report has each kind of table once."""
        if not self.stamps or kind in self._sections:
            self.stamp(math.nan)
        self._sections.add(kind)

    def add(self, device: str, titles: tuple[str, ...], cells: Iterable[float]) -> None:
        if (rows := self._rows.get((device, titles))) is None:
            rows = self._rows[device, titles] = array("d")
            self._devices.add(device)
            self._titles.update(titles)
        rows.append(len(self.stamps) - 1)
        rows.extend(cells)

    def align(self, launched: float) -> None:
        """Give the stamps the fraction of a second that iostat cuts off.

        Its first report comes at once, and each other a little more than a period after the one before.
        So the fraction grows, until a second is skipped and it begins again from 0.
        """
        if self.stamps and abs(launched - self.stamps[0]) < 1:
            printed = np.array(self.stamps)
            due = np.arange(len(printed)) * (period_of(printed) or 0)
            earliest = np.maximum.accumulate(np.maximum(printed - due, launched)) + due
            self.stamps = np.minimum(earliest, printed + 1).tolist()

    def drop_last(self) -> None:
        self.stamps = self.stamps[:-1]

    def evidence(self, block: Block, *, has_banner: bool, command: str | None) -> list[Evidence]:
        if len(self._devices) * len(self.stamps) > MAX_ROWS or len(self._titles) > _MAX_TITLES:
            block.warn(f"iostat's output is past {MAX_ROWS:,} devices × reports or {_MAX_TITLES} columns")
            return []
        if not self.stamps:
            return []
        devices, (omits_boot, period) = self._columns(), _options(command)
        first = int(has_banner and not omits_boot)
        found: list[Evidence] = []
        if first:
            boot = {name: {k: float(v[0]) for k, v in own.items()} for name, own in devices.items()}
            found += self._table(block, "since_boot", boot, Basis.STATED)
        if len(self.stamps) == first:
            return found
        stamps = np.array(self.stamps)
        begin = stamps[0] if first else math.nan
        if period and np.isnan(stamps).all():
            stamps, begin = (np.arange(len(stamps)) + 1.0 - first) * period, 0
        timeline = Timeline.of(block, stamps[first:], begin)
        devices = {name: {k: v[first:] for k, v in own.items()} for name, own in devices.items()}
        means = {name: _means(timeline, own) for name, own in devices.items()}
        found += self._table(block, "devices", {k: v for k, v in means.items() if k != CPU}, timeline.basis)
        for name, values in devices.pop(CPU, {}).items():
            found += timeline.level(block.subject(name, self._units[name]), values)
        return found + self._device_metrics(block, timeline, devices, means)

    def _columns(self) -> dict[str, dict[str, Floats]]:
        """By device and column, a value for each report. -z leaves out a device that did nothing."""
        devices: dict[str, dict[str, Floats]] = {}
        for (device, titles), cells in self._rows.items():
            rows = np.array(cells).reshape(-1, len(titles) + 1)
            rows = rows[rows[:, 0] < len(self.stamps)]
            own, reports = devices.setdefault(device, {}), rows[:, 0].astype(np.int64)
            for title, values in zip(titles, rows.T[1:], strict=True):
                name, size, unit = meaning(title)
                self._units[name] = unit
                column = own.setdefault(name, np.full(len(self.stamps), np.nan if device == CPU else 0.0))
                column[reports] = values * size if size >= 1 else values / round(1 / size)
        return {device: with_totals(own) for device, own in devices.items()}

    def _table(
        self, block: Block, name: str, rows: Mapping[str, Mapping[str, float | None]], basis: Basis
    ) -> Sequence[Evidence]:
        titles = list(dict.fromkeys(title for row in rows.values() for title in row))
        cells = [
            (device or "CPU", *(None if math.isnan(row.get(t) or 0) else row.get(t) for t in titles))
            for device, row in rows.items()
        ]
        return block.table(name, {"device": None} | {t: self._units[t] for t in titles}, cells, basis)

    def _device_metrics(
        self,
        block: Block,
        timeline: Timeline,
        devices: Mapping[str, Columns],
        means: Mapping[str, Mapping[str, float | None]],
    ) -> list[Evidence]:
        found: list[Evidence] = []
        counted = separate_devices(devices)
        if counted:
            found += self._metrics(block, timeline, _summed([devices[name] for name in counted]), {}, True)
        elif devices:
            block.warn("no device has the name of a disk, so there is no total: some may lie on others")
        total = sum(means[name].get("iops") or 0 for name in counted)
        for name, columns in devices.items():
            if any(values.any() for values in columns.values()):
                is_busy = (means[name].get("iops") or 0) >= _BUSY_SHARE * total
                found += self._metrics(block, timeline, columns, {"device": name}, is_busy)
        return found

    def _metrics(
        self, block: Block, timeline: Timeline, columns: Columns, labels: Mapping[str, str], has_scalars: bool
    ) -> list[Evidence]:
        found: list[Evidence] = []
        for name in filter(_METRIC.fullmatch, columns):
            subject, values = block.subject(name, self._units[name], labels), columns[name]
            if (rates := _rates_behind(name, columns)) is None:
                measure = timeline.level if has_scalars else timeline.series
                found += measure(subject, values, "add" if name.endswith(("iops", "bandwidth")) else None)
                continue
            values, ios = np.where(rates > 0, values, np.nan), rates * timeline.widths
            found += timeline.series(subject, values, "mean", "mean", ios)
            if has_scalars and (mean := timeline.mean(values, rates)) is not None:
                count = max(round(ios[timeline.kept].sum()), 1)
                found.append(Distribution(subject, timeline.basis, count, scalars(subject, {"mean": mean})))
        return found


def _rates_behind(name: str, columns: Columns) -> Floats | None:
    """For a column that is a mean over requests, how many there were a second."""
    mean = re.fullmatch(r"(\w+_)?(?:latency|request_size)", name)
    return columns.get(f"{mean[1] or ''}iops") if mean else None


def _means(timeline: Timeline, columns: Columns) -> dict[str, float | None]:
    return {
        name: float(values[timeline.kept].sum())
        if name.endswith("bytes")
        else timeline.mean(values, 1 if (rates := _rates_behind(name, columns)) is None else rates)
        for name, values in columns.items()
    }


def _summed(devices: Sequence[Columns]) -> dict[str, Floats]:
    shared = [name for name in devices[0] if all(name in own for own in devices)]
    sums = {
        name: np.sum([own[name] for own in devices], axis=0)
        for name in shared
        if name.endswith(("iops", "bandwidth"))
    }
    for name in shared:
        if name.endswith("latency") and (rate := name.replace("latency", "iops")) in sums:
            waited = np.sum([own[name] * own[rate] for own in devices], axis=0)
            sums[name] = waited / np.where(sums[rate] > 0, sums[rate], 1)
    return sums


def _options(command: str | None) -> tuple[bool, float | None]:
    """Whether a script's one iostat has -y, and its interval. The output states neither."""
    commands = _COMMAND.findall(command or "")
    words = commands[0].split() if len(commands) == 1 else []
    period = next((float(word) for word in words if word.isdecimal()), None)
    return bool(period) and any(re.fullmatch(r"-[a-zA-Z]*y[a-zA-Z]*", word) for word in words), period
