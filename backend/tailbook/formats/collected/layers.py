"""The measurements that follow from a trace: latencies, totals and rates, and each layer's own."""

from collections.abc import Mapping, Sequence
from functools import cached_property

import numpy as np

from tailbook.formats.collected.growth import Growth
from tailbook.formats.collected.headed import Headed
from tailbook.formats.collected.syscall_names import FILE_IO, READS, WRITES, syscall_name
from tailbook.formats.evidence import PERCENTILES, Distribution, Evidence, ValueCounts, scalars
from tailbook.formats.grouping import group_by
from tailbook.formats.observers.syscalls.calls import COLUMNS, Syscall
from tailbook.formats.timeline import Timeline
from tailbook.measure.histograms import quantiles, sum_by_key
from tailbook.measure.kinds import Floats, Histogram, Intervals

MAX_KEYS = 500  # each gives a dozen metrics
_KEPT_BITS = 4  # of a value, in its bucket's lower edge
_NANOSECONDS = 1e9

Labels = Mapping[str, str]


class Layer:
    def __init__(
        self,
        block: Headed,
        timeline: Timeline,
        maps: Mapping[str, Growth],
        names: Mapping[tuple[str, str], str],
        machine: str,
    ) -> None:
        self._block, self._timeline, self._maps = block, timeline, maps
        self._names, self._machine = names, machine

    @cached_property
    def _buckets(self) -> dict[str, list[str]]:
        """By key, its entries in the map of counts, which end in a bucket's lower edge."""
        entries = (entry for entry in self._maps["count"].entries() if _is_edge(entry.rpartition(",")[2]))
        return group_by(entries, lambda entry: entry.rpartition(",")[0])

    def evidence(self) -> list[Evidence]:
        origin, keys = self._block.origin, list(self._buckets)
        if len(keys) > MAX_KEYS:
            self._block.warn(f"the trace has {len(keys):,} keys, more than the limit of {MAX_KEYS}")
            return []
        covered = self._timeline.overlaps
        found: list[Evidence] = [*self._timeline.total(self._block.subject("duration", "s"), covered, "max")]
        if origin == "tracepoint":
            for (_, event), name in self._names.items():
                found += self._counted(self._amounts("events", [event]), {"event": name})
            return found
        if origin != "bpftrace":
            found += self._totals(keys, {})
        if not self._block.label_names:
            return found + self._latency(keys, {})
        groups = group_by(keys, lambda key: tuple(self._labels(key).items()))
        if origin == "block":
            groups |= group_by(keys, lambda key: (("op", self._labels(key).get("op", "")),))
            found += self._totals([], {"op": "read"}) if (("op", "read"),) not in groups else []
        for labels, members in groups.items():
            if self._counts(members)[self._timeline.overlaps > 0].any():
                found += self._totals(members, dict(labels)) + self._latency(members, dict(labels))
        return found + (self._syscalls(keys) if origin == "syscall" else [])

    def _labels(self, key: str) -> dict[str, str]:
        titles = self._block.label_names
        return {
            title: syscall_name(self._machine, part)
            if title == "call"
            else self._names.get((title, part), part)
            for title, part in zip(titles, key.split(",", len(titles) - 1), strict=False)
        }

    def _amounts(self, name: str, keys: Sequence[str]) -> Floats:
        return self._maps[name].by_interval(keys, len(self._timeline.times))

    def _counts(self, keys: Sequence[str]) -> Floats:
        return self._amounts("count", [entry for key in keys for entry in self._buckets[key]])

    def _kept(self, amounts: Floats) -> float:
        return float(amounts[self._timeline.kept].sum())

    def _counted(self, counts: Floats, labels: Labels) -> list[Evidence]:
        subject, timeline = self._block.subject, self._timeline
        rate = subject("iops" if self._block.origin == "block" else "rate", "ops/s", labels)
        return [
            *timeline.total(subject("count", "count", labels), counts),
            *timeline.level(rate, counts / timeline.widths, "add"),
        ]

    def _totals(self, keys: Sequence[str], labels: Labels) -> list[Evidence]:
        subject, timeline = self._block.subject, self._timeline
        found = self._counted(self._counts(keys), labels)
        found += timeline.total(subject("time", "s", labels), self._amounts("sum", keys) / _NANOSECONDS)
        if self._block.origin == "block":
            moved = self._amounts("bytes", keys)
            found += timeline.total(subject("bytes", "B", labels), moved)
            found += timeline.level(subject("bandwidth", "B/s", labels), moved / timeline.widths, "add")
        return found

    def _latency(self, keys: Sequence[str], labels: Labels) -> list[Evidence]:
        timeline, subject = self._timeline, self._block.subject("latency", "s", labels)
        counts, seconds = self._counts(keys), self._amounts("sum", keys) / _NANOSECONDS
        if not (count := int(self._kept(counts))):
            return []
        entries = [entry for key in keys for entry in self._buckets[key]]
        edges, columns = np.unique([int(entry.rpartition(",")[2]) for entry in entries], return_inverse=True)
        gains = [self._maps["count"].gains(entry) for entry in entries]
        cells = [
            np.minimum(rows, len(counts) - 1) * len(edges) + column
            for (rows, _), column in zip(gains, columns, strict=True)
        ]
        cell, amounts = sum_by_key(np.concatenate(cells), np.concatenate([amounts for _, amounts in gains]))
        rows, columns = np.divmod(cell, len(edges))
        is_shown = timeline.overlaps > 0
        shown, kept = is_shown[rows], timeline.kept[rows]
        widths = np.array([1 << max(edge.bit_length() - _KEPT_BITS, 0) for edge in edges.tolist()])
        histogram = Histogram(
            **subject.described(),
            lows=edges / _NANOSECONDS,
            highs=(edges + widths) / _NANOSECONDS,
            counts=np.bincount(columns[kept], amounts[kept], len(edges)).astype(np.int64),
            total=self._kept(seconds),
            intervals=Intervals(
                times=timeline.times[is_shown],
                rows=(np.cumsum(is_shown) - 1)[rows[shown]],
                columns=columns[shown],
                counts=amounts[shown],
                origin=timeline.origin,
            ),
        )
        estimates = quantiles(histogram, np.array(list(PERCENTILES.values())))[0]
        stats = dict(zip(PERCENTILES, estimates.tolist(), strict=True)) | {
            "mean": self._kept(seconds) / count
        }
        values = ValueCounts((histogram.lows + histogram.highs) / 2, histogram.counts)
        return [
            Distribution(subject, timeline.basis, count, scalars(subject, stats), histogram, values),
            *timeline.series(subject, seconds / np.where(counts > 0, counts, np.nan), "mean", "mean", counts),
        ]

    def _syscalls(self, keys: Sequence[str]) -> list[Evidence]:
        block, timeline = self._block, self._timeline
        names = {key: syscall_name(self._machine, key) for key in keys}
        in_io = self._amounts("sum", [key for key in keys if names[key] in FILE_IO]) / _NANOSECONDS
        found: list[Evidence] = [*timeline.total(block.subject("io_time", "s"), in_io)]
        for op, members in (("read", READS), ("write", WRITES)):
            counts = self._counts([key for key in keys if names[key] in members])
            found += timeline.level(
                block.subject("iops", "ops/s", {"op": op}), counts / timeline.widths, "add"
            )
        calls = []
        for key, name in names.items():
            if count := self._kept(self._counts([key])):
                time, errors = (self._kept(self._amounts(each, [key])) for each in ("sum", "errors"))
                time /= _NANOSECONDS
                calls.append(Syscall(name, block.first_line, count, errors, time, time / count))
        rows = (call.row() for call in sorted(calls, key=lambda call: -(call.time or 0)))
        found += block.table("syscalls", COLUMNS, rows, timeline.basis)
        spent = {
            name: self._kept(self._amounts("programs", [name])) for name in self._maps["programs"].entries()
        }
        programs = [
            (name, spent[name] / _NANOSECONDS)
            for name in sorted(spent, key=lambda name: -spent[name])
            if spent[name]
        ]
        return [*found, *block.table("processes", {"program": None, "time": "s"}, programs, timeline.basis)]


def _is_edge(text: str) -> bool:
    return text.isascii() and text.isdecimal() and len(text) < 19
