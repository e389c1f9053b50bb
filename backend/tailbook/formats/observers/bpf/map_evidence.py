"""Measurements from a BPF tracer's maps."""

import re
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np

from tailbook.formats.block import Block, Cell
from tailbook.formats.cells import Cells
from tailbook.formats.evidence import Basis, Distribution, Evidence, Figure, Subject, scalars
from tailbook.formats.observers.bpf.maps import Entry, Key, MapName, Maps, Shape, row_width
from tailbook.formats.timeline import Timeline
from tailbook.measure.kinds import Floats
from tailbook.measure.units import Unit

_MAX_LABELLED_KEYS = 500
_MAX_POINTS = 20_000_000  # keys × intervals
_MAX_TABLE_CELLS = 1_000_000
_PROCESS_IDS = re.compile(r"(?:^|_)(?:pids?|tids?|tgid|ppid|stack|host)$", re.IGNORECASE)
# What may be a PID, an address or a stack, none of which another run will have.
_PASSING = re.compile(r"^-?\d+$|^0x|\n|^\d+\.\d+\.\d+\.\d+|\[\d+\]$|^[\da-f]*:[\da-f]*:")


def map_evidence(block: Block, maps: Maps) -> list[Evidence]:
    shapes: dict[MapName, dict[Shape, dict[Key, Entry]]] = {}
    for (name, shape), entries in maps.entries.items():
        shapes.setdefault(name, {})[shape] = entries
    metrics = Counter(name.metric for name in shapes)
    found: list[Evidence] = []
    timeline, room = None, _MAX_POINTS
    for name, by_shape in shapes.items():
        all_entries = [entry for entries in by_shape.values() for entry in entries.values()]
        repeats = len({interval for entry in all_entries for interval in entry.intervals}) > 1
        line = min(entry.line for entry in all_entries)
        if repeats and _is_echo(maps, by_shape):
            block.warn(f"@{name.spelling[:60]} is printed twice with the same values, and is read once", line)
            repeats = False
        if repeats:
            timeline = timeline or Timeline.of(block, maps.stamps)
            if (room := room - min(len(all_entries), _MAX_LABELLED_KEYS) * len(maps.stamps)) < 0:
                block.warn(f"maps are left out past {_MAX_POINTS:,} keys × intervals", line)
                break
        own_name = replace(name, metric=name.spelling) if metrics[name.metric] > 1 else name
        own_timeline = timeline if timeline and repeats else Timeline.counted(1)
        found += _Map(block, own_name, own_timeline, line).evidence(by_shape)
    return found


def _is_echo(maps: Maps, by_shape: Mapping[Shape, Mapping[Key, Entry]]) -> bool:
    """bpftrace prints every map as it exits, also one that END has just printed."""
    histograms = [_rows(entry, "histogram")[:, 1:] for entry in by_shape.get("histogram", {}).values()]
    return (
        bool(histograms)
        and len(maps.stamps) == 2
        and bool(np.isnan(maps.stamps[1]))
        and all(np.array_equal(rows[: len(rows) // 2], rows[len(rows) // 2 :]) for rows in histograms)
    )


def _rows(entry: Entry, shape: Shape) -> Floats:
    return np.array(entry.numbers).reshape(-1, row_width(shape))


@dataclass(frozen=True)
class _Map:
    block: Block
    name: MapName
    timeline: Timeline
    line: int

    def evidence(self, by_shape: Mapping[Shape, Mapping[Key, Entry]]) -> list[Evidence]:
        keys = list(dict.fromkeys(key for entries in by_shape.values() for key in entries))
        histograms, stats = by_shape.get("histogram", {}), by_shape.get("stats", {})
        texts = [(", ".join(key), entry.text) for key, entry in by_shape.get("text", {}).items()]
        found: list[Evidence] = [*self._table("_text", {"value": None}, texts)]
        if not self._has_lasting_keys(keys):
            found += self._bucket_table(histograms) + self._value_tables(by_shape)
            return found + self._spread(self._subject((), self.line), [*histograms.values()], [])
        for key in keys:
            own = [[entries[key]] if key in entries else [] for entries in (histograms, stats)]
            if own[0] or own[1]:
                found += self._spread(self._subject(key, (own[0] or own[1])[0].line), *own)
            if number := by_shape.get("number", {}).get(key):
                found += self._numbers(self._subject(key, number.line), number)
        return found

    def _has_lasting_keys(self, keys: Sequence[Key]) -> bool:
        names = self.name.key_names
        if len(keys) > _MAX_LABELLED_KEYS or any(map(_PROCESS_IDS.search, names)):
            return False
        if keys == [()]:
            return not _PROCESS_IDS.search(self.name.metric)
        return all(
            len(part) <= 200 and not ("\n" in part if len(names) == len(key) else _PASSING.search(part))
            for key in keys
            for part in key
        )

    def _subject(self, key: Key, line: int) -> Subject:
        names = self.name.key_names
        labels = dict(zip(names, key, strict=True)) if len(names) == len(key) else {"key": ",".join(key)}
        return self.block.subject(self.name.metric, self.name.unit, labels if key else {}, line)

    def _scaled(self, values: Floats) -> Floats:
        # Dividing by 1e6 gives the float nearest to 64 µs, which multiplying by 1e-6 may not.
        return values / round(1 / self.name.scale) if self.name.scale < 1 else values * self.name.scale

    def _timed_rows(self, entry: Entry, shape: Shape) -> Floats:
        rows = _rows(entry, shape)
        if len(self.timeline.times) == 1:
            rows = rows[rows[:, 0] == entry.intervals[-1]]
            rows[:, 0] = 0
        return rows

    def _column(self, rows: Floats, column: int, absent: float) -> Floats:
        values = np.full(len(self.timeline.times), absent)
        values[rows[:, 0].astype(np.int64)] = rows[:, column]
        return values

    def _cells(self, entry: Entry) -> tuple[Cells, bool]:
        """Each interval's own counts, and whether the map went on counting from one to the next."""
        rows = self._timed_rows(entry, "histogram")
        intervals, counts = rows[:, 0].astype(np.int64), rows[:, 3].astype(np.int64)
        cells = Cells(intervals, self._scaled(rows[:, 1]), self._scaled(rows[:, 2]), counts)
        if len(entry.intervals) < 3 or not counts.any():
            return cells, False
        columns, prints = cells.buckets()[2], np.searchsorted(entry.intervals, intervals)
        order = np.lexsort((prints, columns))
        order = order[counts[order] > 0]
        goes_on = columns[order][1:] == columns[order][:-1]
        steps, gains = np.diff(prints[order]), np.diff(counts[order])
        never_falls = ((steps == 1) & (gains >= 0))[goes_on].all() and (
            prints[order][np.append(~goes_on, True)] == len(entry.intervals) - 1
        ).all()
        totals = np.bincount(prints, counts)
        # A cleared map's first interval can be short, so only later growth counts.
        if not never_falls or totals[-1] < 1.2 * totals[1]:
            return cells, False
        message = "this map only grows, so it is read as never cleared: each print counts for what it adds"
        self.block.warn(message, entry.line)
        counts[order[1:][goes_on]] = gains[goes_on]
        return cells, True

    def _spread(
        self, subject: Subject, histograms: Sequence[Entry], stats: Sequence[Entry]
    ) -> list[Evidence]:
        timeline, found = self.timeline, list[Evidence]()
        parts = [self._cells(entry) for entry in histograms]
        count, total, means = None, None, {}
        for entry in stats:
            rows = self._timed_rows(entry, "stats")
            counts, sums = self._column(rows, 1, 0), self._scaled(self._column(rows, 3, 0))
            if any(grows for _, grows in parts):
                counts, sums = (np.diff(np.maximum.accumulate(each), prepend=0) for each in (counts, sums))
            elif not parts:
                self._warn_if_growing(counts, entry)
            count, total = int(counts[timeline.kept].sum()), float(sums[timeline.kept].sum())
            means = {"mean": total / count} if count else {}
            over_time = sums / np.where(counts > 0, counts, np.nan)
            found += timeline.series(subject, over_time, "mean", "mean", counts)
            name, labels = subject.metric.name, subject.metric.labels
            found += timeline.total(self.block.subject(f"{name}_count", "count", labels, entry.line), counts)
            found += timeline.total(
                self.block.subject(f"{name}_total", subject.unit, labels, entry.line), sums
            )
        histogram = None
        if any(len(cells.counts) for cells, _ in parts):
            columns = zip(*((c.rows, c.lows, c.highs, c.counts) for c, _ in parts), strict=True)
            histogram = Cells(*map(np.concatenate, columns)).histogram(subject, timeline)
            # Two maps are printed and cleared one after the other, so a few events can miss one of them.
            histogram = replace(histogram, total=total if count == histogram.counts.sum() else None)
            count = int(histogram.counts.sum())
        if histogram or means:
            found.append(Distribution(subject, timeline.basis, count, scalars(subject, means), histogram))
        return found

    def _warn_if_growing(self, values: Floats, entry: Entry) -> None:
        if len(values) > 3 and (np.diff(values) >= 0).all() and values[-1] > 1.2 * values[1]:
            message = (
                "this map only grows; if it is not cleared after each print, its sum counts events twice"
            )
            self.block.warn(message, entry.line)

    def _numbers(self, subject: Subject, entry: Entry) -> list[Figure]:
        is_tally = subject.unit in ("count", "ops/s")  # a cleared map prints nothing until it counts again
        values = self._scaled(self._column(self._timed_rows(entry, "number"), 1, 0 if is_tally else np.nan))
        if len(values) == 1:
            return [Figure(subject.scalar(values[0]), Basis.PRINTED, "add" if is_tally else None)]
        if subject.unit == "ops/s":
            return self.timeline.level(subject, values, "add")
        if not is_tally:  # it may be a sum, a maximum or a level, so no one number stands for it
            return self.timeline.series(subject, values)
        self._warn_if_growing(values, entry)
        return self.timeline.total(subject, values) + self.timeline.series(subject, values, "add")

    def _table(
        self, suffix: str, columns: Mapping[str, Unit | None], rows: Sequence[Sequence[Cell]]
    ) -> list[Figure]:
        basis = Basis.STATED if "time" in columns else self.timeline.basis
        all_columns = {", ".join(self.name.key_names) or "key": None, **columns}
        if len(all_columns) == len(columns):
            all_columns = {"key": None, **columns}
        return self.block.table(self.name.metric + suffix, all_columns, rows, basis, self.line)

    def _bucket_table(self, entries: Mapping[Key, Entry]) -> list[Figure]:
        counted: dict[str, Counter[tuple[float, float]]] = {}
        for key, entry in entries.items():
            cells, own = self._cells(entry)[0], counted.setdefault(", ".join(key), Counter())
            counts = cells.counts * self.timeline.kept[cells.rows]
            for low, high, count in zip(
                cells.lows.tolist(), cells.highs.tolist(), counts.tolist(), strict=True
            ):
                own[low, high] += count
        buckets = sorted({bucket for own in counted.values() for bucket, count in own.items() if count})
        if len(buckets) * len(counted) > _MAX_TABLE_CELLS:
            self.block.warn("this map has too many keys and buckets: its table gives only counts", self.line)
            buckets = []
        unit = f" {self.name.unit}" if self.name.unit else ""
        titles = ["count", *(f"[{low!r}, {high!r}){unit}" for low, high in buckets)]
        rows: list[Sequence[Cell]] = [
            (key, own.total(), *(own[bucket] for bucket in buckets)) for key, own in counted.items()
        ]
        return self._table("_buckets", dict.fromkeys(titles, "count"), rows)

    def _value_tables(self, by_shape: Mapping[Shape, Mapping[Key, Entry]]) -> list[Figure]:
        unit, found = self.name.unit, []
        layouts: list[tuple[Shape, str, dict[str, Unit | None]]] = [
            ("number", "", {"value": unit}),
            ("stats", "_stats", {"count": "count", "average": unit, "total": unit}),
        ]
        for shape, suffix, columns in layouts:
            is_timed, rows = len(self.timeline.times) > 1, []
            for key, entry in by_shape.get(shape, {}).items():
                numbers = self._timed_rows(entry, shape)
                first_scaled = 2 if shape == "stats" else 1
                numbers[:, first_scaled:] = self._scaled(numbers[:, first_scaled:])
                numbers[:, 0] = self.timeline.times[numbers[:, 0].astype(np.int64)]
                rows += [(", ".join(key), *row) for row in numbers[:, 0 if is_timed else 1 :].tolist()]
            time: dict[str, Unit | None] = {"time": "s" if self.timeline.has_clock else None}
            found += self._table(suffix, time | columns if is_timed else columns, rows)
        return found
