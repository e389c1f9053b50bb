"""The maps that a BPF tracer printed, once or every interval."""

import math
import re
from array import array
from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Literal, Self

from tailbook.formats.naming import stated_unit
from tailbook.measure.units import Unit

Key = tuple[str, ...]
Shape = Literal["histogram", "stats", "number", "text"]
Bucket = tuple[float, float, int]


@dataclass(frozen=True)
class MapName:
    """What a name such as `@latency_ns_by_device_op` says."""

    metric: str
    scale: float = 1
    unit: Unit | None = None
    key_names: tuple[str, ...] = ()
    spelling: str = ""  # tells apart maps that would be the same metric

    @classmethod
    def parse(cls, name: str) -> Self:
        """`@x_stats` describes the same values as `@x`, and so has the same name."""
        spelling = re.sub(r"(?<=.)_(?:stats|hist)(?=_by_|$)", "", name) or "map"
        base, _, keys = spelling.partition("_by_")
        words, key_names = base.lower().split("_"), tuple(filter(None, keys.split("_")))
        if "per" in words:
            return cls(base, key_names=key_names, spelling=spelling)
        last, first = stated_unit(words[-1]), stated_unit(words[0])
        if last and last[1] in ("s", "B") and len(words) > 1:
            base = base.rpartition("_")[0]
        scale, unit = last or (first if first and first[1] == "s" else None) or (1, None)
        return cls(base or spelling, scale, unit, key_names, spelling)


@dataclass
class Entry:
    """One key of one map. A row of `numbers` starts with its interval.

    It goes on with low, high and count for a histogram; count, average and total for stats; or the value.
    """

    line: int
    numbers: "array[float]" = field(default_factory=lambda: array("d"))
    intervals: list[int] = field(default_factory=list)
    text: str = ""


class Maps:
    def __init__(self) -> None:
        self.stamps: list[float] = []  # one for each interval
        self.entries: dict[tuple[MapName, Shape], dict[Key, Entry]] = {}

    def stamp(self, time: float) -> None:
        self.stamps.append(time)

    def add(self, name: MapName, shape: Shape, key: Key, line: int, rows: Iterable[Iterable[float]]) -> Entry:
        """A key that comes again starts another interval."""
        entries = self.entries.setdefault((name, shape), {})
        entry = entries.get(key) or entries.setdefault(key, Entry(line))
        if not self.stamps or entry.intervals[-1:] == [len(self.stamps) - 1]:
            self.stamps.append(math.nan)
        interval = len(self.stamps) - 1
        entry.intervals.append(interval)
        for row in rows:
            entry.numbers.append(interval)
            entry.numbers.extend(row)
        return entry

    def is_continued_by(self, following: "Maps") -> bool:
        """A map that comes again without a clock may as well be from another run."""
        are_stamped = not any(math.isnan(maps.stamps[0]) for maps in (self, following) if maps.stamps)
        if self._is_last_interval_of(following) and not math.isnan(self.stamps[-1]):
            return True
        return are_stamped or self.entries.keys().isdisjoint(following.entries)

    def _is_last_interval_of(self, following: "Maps") -> bool:
        """Whether the first of the following maps were printed together with the last of these."""
        return bool(
            self.stamps
            and following.stamps
            and math.isnan(following.stamps[0])
            and all(
                self.entries[map_][key].intervals[-1] < len(self.stamps) - 1
                for map_, entries in following.entries.items()
                for key in entries
                if key in self.entries.get(map_, ())
            )
        )

    def extend(self, following: "Maps") -> None:
        joins_last = self._is_last_interval_of(following)
        shift = len(self.stamps) - joins_last
        self.stamps += following.stamps[joins_last:]
        for (name, shape), entries in following.entries.items():
            for key, entry in entries.items():
                own = self.entries.setdefault((name, shape), {}).setdefault(key, Entry(entry.line))
                for position in range(0, len(entry.numbers), row_width(shape)):
                    entry.numbers[position] += shift
                own.numbers += entry.numbers
                own.intervals += [interval + shift for interval in entry.intervals]
                own.text = entry.text


def row_width(shape: Shape) -> int:
    return 2 if shape == "number" else 4
