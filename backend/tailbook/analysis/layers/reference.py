"""The mean block I/O under a workload, beside what fio got from the storage."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from statistics import fmean

from tailbook.analysis.layers.readings import Readings

FIO_MEAN = "fio.total_latency.mean"


@dataclass(frozen=True)
class Reference:
    op: str
    fio: float  # mean seconds for each I/O
    size: float | None  # bytes in each of fio's
    traced: float | None  # mean seconds for each block I/O of the workload
    traced_size: float | None
    ratio: float | None


def has_fio(readings: Readings) -> bool:
    return bool(readings.by("op", FIO_MEAN))


def beside(fio_steps: Sequence[Readings], traced: Sequence[Readings], role: str | None) -> list[Reference]:
    latencies = defaultdict(list)
    for step in fio_steps:
        for op, latency in step.by("op", FIO_MEAN).items():
            latencies[op].append(latency.value)
    found = []
    for op, values in sorted(latencies.items()):
        means = [
            reading.value
            for step in traced
            if (
                reading := step.total("block.latency.mean", role, op=op)
                or step.total(f"iostat.{op}_latency.mean", role)
            )
        ]
        fio, mean = fmean(values), fmean(means) if means else None
        size = _mean_size(fio_steps, "fio.bytes", "fio.ios", None, op)
        traced_size = _mean_size(traced, "block.bytes", "block.count", role, op)
        found.append(Reference(op, fio, size, mean, traced_size, mean / fio if mean and fio else None))
    return found


def _mean_size(steps: Sequence[Readings], amount: str, count: str, role: str | None, op: str) -> float | None:
    totals = [(step.total(amount, role, op=op), step.total(count, role, op=op)) for step in steps]
    sizes = [moved.value / ios.value for moved, ios in totals if moved and ios and ios.value]
    return fmean(sizes) if sizes else None
