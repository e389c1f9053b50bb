"""Measurements from scraped series. Between several scrapes, counters count for what they gained."""

import math
from array import array
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import reduce

import numpy as np

from tailbook.formats.block import Block
from tailbook.formats.cells import Cells
from tailbook.formats.evidence import STATS_BY_SHARE, Basis, Distribution, Evidence, Figure, Subject, scalars
from tailbook.formats.naming import stated_unit
from tailbook.formats.observers.monitors.tags import RATE_UNITS, lasting_labels, plain_name
from tailbook.formats.timeline import Timeline
from tailbook.measure.kinds import Floats
from tailbook.measure.units import Unit

_EVENTS = {"requests", "queries", "transactions", "operations", "events", "failures", "retries"}
_LARGEST = 1e100  # sums and products of anything larger could overflow


@dataclass
class Samples:
    name: str
    labels: dict[str, str]
    line: int
    scrapes: "array[float]" = field(default_factory=lambda: array("d"))  # equal for samples taken together
    stamps: "array[float]" = field(default_factory=lambda: array("d"))
    values: "array[float]" = field(default_factory=lambda: array("d"))

    def add(self, scrape: float, stamp: float, value: float) -> None:
        if not self.scrapes or scrape > self.scrapes[-1]:  # a sample with its own time comes again unchanged
            self.scrapes.append(scrape)
            self.stamps.append(stamp)
            self.values.append(value if abs(value) < _LARGEST else math.nan)


def scrape_evidence(block: Block, series: Sequence[Samples], kinds: Mapping[str, str]) -> list[Evidence]:
    spread = {name for name, kind in kinds.items() if kind in ("histogram", "summary")}
    spread |= {each.name.removesuffix("_bucket") for each in series if "le" in each.labels}
    families: dict[tuple[str, tuple[tuple[str, str], ...]], list[Samples]] = {}
    for each in series:
        base, _, suffix = each.name.rpartition("_")
        name = base if suffix in ("bucket", "sum", "count") and base in spread else each.name
        labels = [(k, v) for k, v in each.labels.items() if name not in spread or k not in ("le", "quantile")]
        families.setdefault((name, tuple(sorted(labels))), []).append(each)
    reader = _Scrapes(block, any(len(each.values) > 1 for each in series))
    all_labels = lasting_labels([(plain_name(name), dict(labels)) for name, labels in families])
    found: list[Evidence] = []
    for ((name, _), members), own_labels in zip(families.items(), all_labels, strict=True):
        scale, unit = _unit_of(name)
        subject = block.subject(plain_name(name), unit, own_labels, members[0].line)
        if name in spread:
            found += reader.distribution(subject, scale, members)
        elif kinds.get(name, "counter" if name.endswith("_total") else "gauge") == "counter":
            found += reader.counter(subject, scale, members[0])
        else:
            found += reader.gauge(subject, scale, members[0])
    return found


def _unit_of(name: str) -> tuple[float, Unit | None]:
    *before, word = name.removesuffix("_total").split("_")
    if "per" in before:
        return 1, None
    return stated_unit(word) or (1, "ratio" if word == "ratio" else "count" if word in _EVENTS else None)


def _gains(counters: Floats) -> Floats:
    """From scrape to scrape, a row each. Where any counter fell, the process restarted and all began at 0."""
    gains = np.diff(counters, axis=0)
    return np.where((gains < 0).any(axis=1, keepdims=True), counters[1:], gains)


@dataclass(frozen=True)
class _Scrapes:
    block: Block
    are_several: bool

    def gauge(
        self, subject: Subject, scale: float, samples: Samples, stat: str | None = None
    ) -> list[Figure]:
        values = np.array(samples.values) * scale
        if np.isnan(values).all():  # NaN is how Prometheus says that nothing was measured
            return []
        if len(values) == 1:
            return [Figure(subject.scalar(values[0], stat), Basis.PRINTED)]
        timeline = self._timeline(samples.stamps)
        # The first scrape ends no interval, and a mean of quantiles is no quantile.
        if stat or "quantile" in subject.metric.labels:
            return timeline.series(subject, values[1:], None, stat)
        return timeline.level(subject, values[1:])

    def counter(self, subject: Subject, scale: float, samples: Samples) -> list[Figure]:
        if not self.are_several:
            return [replace(each, rule="add") for each in self.gauge(subject, scale, samples)]
        if len(samples.values) < 2:
            return self._seen_once(subject)
        timeline, gains = (
            self._timeline(samples.stamps),
            _gains(np.array(samples.values)[:, None])[:, 0] * scale,
        )
        if not timeline.has_clock:
            return timeline.total(subject, gains) + timeline.series(subject, gains)
        name = subject.metric.name.removesuffix("_total") + "_rate"
        rate = self.block.subject(name, RATE_UNITS.get(subject.unit), subject.metric.labels, subject.line)
        return timeline.total(subject, gains) + timeline.level(rate, gains / timeline.widths, "add")

    def distribution(self, subject: Subject, scale: float, members: Sequence[Samples]) -> list[Evidence]:
        found: list[Evidence] = []
        buckets: dict[float, Samples] = {}
        sums = {each.name.rpartition("_")[2]: each for each in members}
        for each in members:
            edge = _float(each.labels.get("le") or each.labels.get("quantile") or "")
            if "le" in each.labels and (abs(edge) < _LARGEST or edge == math.inf):
                buckets[edge] = each
            elif "quantile" in each.labels:
                stat, labels = STATS_BY_SHARE.get(edge), {**subject.metric.labels, "quantile": f"{edge:g}"}
                own = subject if stat else replace(subject, metric=replace(subject.metric, labels=labels))
                found += self.gauge(own, scale, each, stat)
        if buckets and math.inf not in buckets:
            self.block.warn("this histogram breaks off before its +Inf bucket, and is left out", subject.line)
            return found
        edges = sorted(buckets)
        parts = [buckets[edge] for edge in edges] or ([sums["count"]] if "count" in sums else [])
        if not parts:
            return found
        return found + self._counted(subject, scale, edges, parts, sums.get("sum"))

    def _counted(
        self, subject: Subject, scale: float, edges: list[float], parts: list[Samples], sums: Samples | None
    ) -> list[Evidence]:
        members = [*parts, sums] if sums else parts
        scrapes = reduce(np.intersect1d, (np.array(each.scrapes) for each in members))
        if len(scrapes) < max(len(each.scrapes) for each in members):
            self.block.warn("scrapes that lack some of this histogram's lines are left out", subject.line)
        if len(scrapes) < 1 + self.are_several:
            return [*self._seen_once(subject)]
        places = [np.searchsorted(each.scrapes, scrapes) for each in members]
        values = np.array([np.array(each.values)[at] for each, at in zip(members, places, strict=True)]).T
        counts, timeline = np.diff(values[:, : len(parts)], prepend=0), Timeline.counted(1)
        if not ((counts >= 0) & (counts < 1e15)).all():
            self.block.warn("this histogram's counts are not cumulative, so it is left out", subject.line)
            return []
        totals = values[:, -1] * scale if sums else np.full(len(values), np.nan)
        if self.are_several:
            timeline = self._timeline(np.array(parts[0].stamps)[places[0]])
            restarts = (np.diff(counts, axis=0) < 0).any(axis=1)  # a sum may fall without one
            counts, totals = _gains(counts), np.where(restarts, totals[1:], np.diff(totals))
        events, total = counts.sum(axis=1), float(totals[timeline.kept].sum())
        count, histogram = int(events[timeline.kept].sum()), None
        if edges:
            highs = np.array(edges) * scale
            lows = np.append(0 if 0 < highs[0] < math.inf else -math.inf, highs[:-1])
            rows, columns = np.indices(counts.shape).reshape(2, -1)
            cells = Cells(rows, lows[columns], highs[columns], np.rint(counts).astype(np.int64).ravel())
            histogram = cells.histogram(subject, timeline, None if math.isnan(total) else total)
        mean = {"mean": total / count} if count and not math.isnan(total) else {}
        name, labels = subject.metric.name, subject.metric.labels
        return [
            Distribution(subject, timeline.basis, count, scalars(subject, mean), histogram),
            *timeline.series(subject, totals / np.where(events >= 1, events, np.nan), "mean", "mean", events),
            *timeline.total(self.block.subject(f"{name}_count", "count", labels, subject.line), events),
            *timeline.total(self.block.subject(f"{name}_sum", subject.unit, labels, subject.line), totals),
        ]

    def _timeline(self, stamps: "Floats | array[float]") -> Timeline:
        return Timeline.of(self.block, np.array(stamps[1:]), stamps[0])

    def _seen_once(self, subject: Subject) -> list[Figure]:
        self.block.warn("this is in only one of the scrapes, so what it gained is not known", subject.line)
        return []


def _float(text: str) -> float:
    try:
        return float(text)
    except ValueError:
        return math.nan
