"""The scalars of one step of a trial, by what they mean: its workload, and what collectors saw beside it."""

from collections import defaultdict
from collections.abc import Collection, Iterable
from dataclasses import dataclass
from functools import cached_property

from tailbook.analysis.primary import OBSERVERS
from tailbook.measure.metric import Metric

# Labels that say where a value was measured. Any other one makes it a part of something.
PLACE_LABELS = frozenset({"step", "role", "collector", "node"})
_COUNT_NAMES = ("transactions", "ios", "operations", "requests")


@dataclass(frozen=True, slots=True)
class Reading:
    metric: Metric
    value: float
    artifact_id: int | None = None
    line: int | None = None

    @property
    def role(self) -> str | None:
        return self.metric.labels.get("role")


@dataclass(frozen=True)
class Workload:
    source: str
    rate: float  # operations a second
    count: float | None
    latency: float | None  # the mean, as the client saw it
    basis: Reading


class Readings:
    def __init__(self, readings: Iterable[Reading], file_calls: Collection[str]) -> None:
        self.file_calls = file_calls  # the system calls that wait for files alone, and never for a client
        self._by_path: dict[tuple[str | None, ...], list[Reading]] = defaultdict(list)
        for reading in readings:
            metric = reading.metric
            self._by_path[metric.source, metric.name, metric.stat].append(reading)

    def named(self, path: str) -> list[Reading]:
        """With any labels."""
        return self._by_path.get((*path.split("."), None)[:3], [])

    def each(self, path: str, **parts: str) -> list[Reading]:
        """One for each role and node that measured it."""
        return [reading for reading in self.named(path) if _parts(reading) == parts]

    def total(self, path: str, role: str | None = None, **parts: str) -> Reading | None:
        """Over the nodes of a role. Where two collectors or roles measured it, neither is the total."""
        found = [reading for reading in self.each(path, **parts) if _is_total(reading, role)]
        return found[0] if len(found) == 1 else None

    def by(self, label: str, path: str, role: str | None = None) -> dict[str, Reading]:
        """The totals for each value of a label."""
        found: dict[str, list[Reading]] = defaultdict(list)
        for reading in self.named(path):
            if _parts(reading).keys() == {label} and _is_total(reading, role):
                found[reading.metric.labels[label]].append(reading)
        return {value: rivals[0] for value, rivals in found.items() if len(rivals) == 1}

    @cached_property
    def workload(self) -> Workload | None:
        tools = [source for source, name, _ in self._by_path if name == "throughput"]
        candidates = [(str(source), "throughput", "latency") for source in tools if source not in OBSERVERS]
        # fio's `latency` leaves out submission, in which a buffered read does all of its work.
        for source, rate_name, latency_name in [*candidates, ("fio", "iops", "total_latency")]:
            if rates := self._whole_or_by_op(f"{source}.{rate_name}"):
                counts = next(filter(None, (self._whole_or_by_op(f"{source}.{n}") for n in _COUNT_NAMES)), {})
                means = self._whole_or_by_op(f"{source}.{latency_name}.mean")
                count = sum(reading.value for reading in counts.values()) or None
                rate = sum(reading.value for reading in rates.values())
                if rate > 0:
                    latency = _weighted(means, counts) or _weighted(means, rates)
                    if latency and (sync := self.total(f"{source}.latency.mean", op="sync")):
                        # fio times a sync apart from the writes that it follows.
                        syncs = self.total(f"{source}.syncs")
                        latency = latency + sync.value * syncs.value / count if syncs and count else None
                    return Workload(source, rate, count, latency, next(iter(rates.values())))
        return None

    def _whole_or_by_op(self, path: str) -> dict[str, Reading]:
        return {"": whole} if (whole := self.total(path)) else self.by("op", path)


def _parts(reading: Reading) -> dict[str, str]:
    return {name: value for name, value in reading.metric.labels.items() if name not in PLACE_LABELS}


def _is_total(reading: Reading, role: str | None) -> bool:
    return "node" not in reading.metric.labels and role in (None, reading.role)


def _weighted(means: dict[str, Reading], weights: dict[str, Reading]) -> float | None:
    if "" in means:
        return means[""].value
    total = sum(weight.value for weight in weights.values())
    if not total or not weights.keys() <= means.keys():
        return None
    return sum(means[op].value * weight.value for op, weight in weights.items()) / total
