"""The time of one transaction in each layer: client ⊃ query ⊃ I/O system call ⊃ block I/O."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from statistics import fmean
from typing import Literal

from tailbook.analysis.layers.readings import Reading, Readings
from tailbook.measure.units import format_value

LayerId = Literal["client", "query", "syscall", "block"]
Per = Literal["transaction", "query", "I/O"]
TITLES: dict[LayerId, str] = {
    "client": "Seen by the client",
    "query": "Queries",
    "syscall": "I/O system calls",
    "block": "Block I/O",
}
# The count, and the wall time, of each call, from each tracer that gives both.
CALL_METRICS = (
    ("syscall.count", "syscall.time"),
    ("perf.calls", "perf.wall_time"),
    ("strace.calls", "strace.wall_time"),
)
# Layers are timed by different tools, over intervals whose edges differ a little.
_SLACK = 0.03
_NOTICEABLE = 0.01
NOUNS: dict[LayerId, str] = {
    "client": "the client",
    "query": "queries",
    "syscall": "I/O system calls",
    "block": "block I/O",
}
# Where the time is that a layer spends in no layer within it, by the next one that was traced.
_BETWEEN: dict[tuple[LayerId, LayerId], str] = {
    ("client", "query"): "in the client and the network",
    ("client", "syscall"): "outside I/O calls",
    ("client", "block"): "outside block I/O",
    ("query", "syscall"): "in the server, outside its I/O calls",
    ("query", "block"): "in the server, outside block I/O",
    ("syscall", "block"): "in the kernel's cache, file system and queues",
}


@dataclass(frozen=True)
class Layer:
    id: LayerId
    time: float  # seconds for each transaction, with the layers within it
    events: float | None  # queries, calls or requests for each transaction
    basis: Reading
    lost: float = 0  # the share of its events that the tracer missed


@dataclass(frozen=True)
class Breakdown:
    per: Per
    count: float | None  # of transactions, while system calls were traced
    role: str | None
    layers: list[Layer]  # outermost first; one that was not traced is absent

    @property
    def times(self) -> dict[LayerId, float]:
        return {layer.id: layer.time for layer in self.layers}


@dataclass(frozen=True)
class Part:
    """The time in a layer that is in no layer within it."""

    layer: LayerId
    place: str  # as in "in block I/O"
    time: float


@dataclass(frozen=True)
class _Work:
    readings: Readings
    role: str | None
    per: Per
    rate: float
    count: float | None

    def done_during(self, path: str) -> float | None:
        """Transactions while this metric's tracer ran, which a trigger or a warm-up makes fewer than all."""
        traced = self.readings.total(f"{path.partition('.')[0]}.duration", self.role)
        return min(filter(None, (self.count, traced.value * self.rate if traced else None)), default=None)

    def lost(self, source: str) -> float:
        lost, seen = (self.readings.total(f"{source}.{name}", self.role) for name in ("lost_events", "count"))
        return lost.value / (lost.value + seen.value) if lost and seen and lost.value else 0


def of_step(readings: Readings) -> Breakdown | None:
    role, workload = _traced_role(readings), readings.workload
    queries, query_rate = readings.total("query.count", role), readings.total("query.rate", role)
    if workload:
        work = _Work(
            readings,
            role,
            "I/O" if workload.source == "fio" else "transaction",
            workload.rate,
            workload.count,
        )
    elif queries and query_rate and queries.value and query_rate.value:
        work = _Work(readings, role, "query", query_rate.value, queries.value)
    else:
        return None
    layers = [
        Layer("client", workload.latency, None, workload.basis) if workload and workload.latency else None,
        _summed(work, "query"),
        _file_calls(work),
        _summed(work, "block") or _sampled_disks(work),
    ]
    return Breakdown(work.per, work.done_during("syscall.time"), role, [layer for layer in layers if layer])


def averaged(trials: Sequence[Breakdown]) -> Breakdown:
    """Of trials with the same layers. Unlike medians, means keep the parts adding up to the whole."""
    layers = []
    for same in zip(*(trial.layers for trial in trials), strict=True):
        events = [layer.events for layer in same if layer.events is not None]
        time = fmean(layer.time for layer in same)
        mean_events = fmean(events) if len(events) == len(same) else None
        layers.append(replace(same[0], time=time, events=mean_events, lost=fmean(one.lost for one in same)))
    return replace(trials[0], layers=layers)


def exceeded(times: dict[LayerId, float], beside: float = 0) -> dict[LayerId, LayerId]:
    """Each layer that takes longer than the one around it, and that one.

    An excess is passed over if it is small beside that layer's time, or beside the time `beside`.
    """
    found: dict[LayerId, LayerId] = {}
    outer: LayerId | None = None
    for layer, time in times.items():
        if outer and time - times[outer] > _SLACK * max(times[outer], beside):
            found[layer] = outer
        else:
            outer = layer
    return found


def parts(times: dict[LayerId, float]) -> list[Part]:
    """They add up to the outermost layer. A layer that exceeds the one around it is no part of that."""
    return parts_of([layer for layer in times if layer not in exceeded(times)], times)


def parts_of(nested: Sequence[LayerId], times: dict[LayerId, float]) -> list[Part]:
    """Each of these layers is cut to fit the one around it."""
    found, room = [], times[nested[0]]
    for layer, inner in zip(nested, [*nested[1:], None], strict=True):
        within = min(times[inner], room) if inner else 0
        found.append(Part(layer, _BETWEEN[layer, inner] if inner else f"in {NOUNS[layer]}", room - within))
        room = within
    return found


def caveats(breakdown: Breakdown) -> list[str]:
    times, per = breakdown.times, breakdown.per
    notes = [
        f"The tracer missed {layer.lost:.0%} of the {NOUNS[layer.id]}, so that layer's time is too low."
        for layer in breakdown.layers
        if layer.lost >= _NOTICEABLE
    ]
    for inner, outer in exceeded(times).items():
        cause = (
            "queries are pipelined, or the server has other clients"
            if inner == "query"
            else "I/O is asynchronous (parallel, read ahead, or done by other processes)"
        )
        notes.append(
            f"{format_value(times[inner], 's')} in {NOUNS[inner]} for each {per} is more than the "
            f"{format_value(times[outer], 's')} in {NOUNS[outer]}: {cause}, so these layers are not stacked."
        )
    return notes


def _traced_role(readings: Readings) -> str | None:
    """The role that runs the queries; failing that, the one that spent the most time in the first layer."""
    times = [time for _, time in CALL_METRICS]
    for path in ("query.time", "syscall.io_time", "block.time", "iostat.iops", *times):
        if found := readings.each(path):
            return max(found, key=lambda reading: reading.value).role
    return None


def _summed(work: _Work, layer: LayerId) -> Layer | None:
    time, events = (work.readings.total(f"{layer}.{name}", work.role) for name in ("time", "count"))
    if not time or not (count := work.done_during(f"{layer}.time")):
        return None
    return Layer(layer, time.value / count, events.value / count if events else None, time, work.lost(layer))


def _file_calls(work: _Work) -> Layer | None:
    readings = work.readings
    for count_path, time_path in CALL_METRICS:
        if (times := readings.by("call", time_path, work.role)) and (count := work.done_during(time_path)):
            time, calls = (
                sum(reading.value for call, reading in by_call.items() if call in readings.file_calls)
                for by_call in (times, readings.by("call", count_path, work.role))
            )
            return Layer(
                "syscall", time / count, calls / count, next(iter(times.values())), work.lost("syscall")
            )
    return None


def _sampled_disks(work: _Work) -> Layer | None:
    iops, latency = (work.readings.total(f"iostat.{name}", work.role) for name in ("iops", "latency.mean"))
    if not iops or not latency:
        return None
    return Layer("block", iops.value * latency.value / work.rate, iops.value / work.rate, latency)
