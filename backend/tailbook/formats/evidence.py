"""Measurements together with what it takes to combine them rightly."""

from collections.abc import Mapping
from dataclasses import dataclass, field, fields, replace
from enum import IntEnum
from typing import Any, Literal, Self

import numpy as np

from tailbook.measure.histograms import nearest_ranks
from tailbook.measure.kinds import Described, Floats, Histogram, Ints, Measurement, Scalar, Series, Table
from tailbook.measure.metric import Metric

PERCENTILES = {"p50": 0.5, "p90": 0.9, "p95": 0.95, "p99": 0.99, "p99_9": 0.999, "p99_99": 0.9999}
STATS_BY_SHARE = {share: stat for stat, share in PERCENTILES.items()}

Rule = Literal["add", "min", "max", "mean"]


class Basis(IntEnum):
    """Where a number comes from. Of two for the same metric, the higher wins.

    The first three resolve time, so their summaries already leave the warm-up out.
    """

    PROGRESS = 1  # rounded status lines
    WINDOWS = 2  # a log with a row an interval
    SAMPLES = 3  # a log with a row an operation
    PRINTED = 4  # the tool's own figure for the whole run, which a warm-up makes unusable
    STATED = 5  # holds with or without a warm-up


@dataclass(frozen=True, kw_only=True, eq=False)
class Subject(Described):
    """A description, from which measurements of any kind are made."""

    def described(self, stat: str | None = None) -> dict[str, Any]:
        own = {each.name: getattr(self, each.name) for each in fields(Described)}
        return own | {"metric": replace(self.metric, stat=stat)}

    def scalar(self, value: float, stat: str | None = None, *, line: int | None = None) -> Scalar:
        return Scalar(**replace(self, line=line or self.line).described(stat), value=float(value))

    def series(
        self, times: Floats, values: Floats, stat: str | None = None, *, origin: float | None
    ) -> Series:
        return Series(**self.described(stat), times=times, values=values, origin=origin)


@dataclass(frozen=True)
class Figure:
    """One measurement. Without a `rule`, nothing follows from it about several jobs or nodes together."""

    measurement: Scalar | Series | Table
    basis: Basis
    rule: Rule | None = None
    weights: Floats | None = None  # operations behind each point of a series of means

    @property
    def metric(self) -> Metric:
        return self.measurement.metric

    @property
    def identity(self) -> tuple[str, str]:
        return self.measurement.kind, self.metric.key

    def labelled(self, labels: Mapping[str, str]) -> Self:
        return replace(self, measurement=replace(self.measurement, metric=_with_labels(self.metric, labels)))

    def measurements(self) -> list[Measurement]:
        return [self.measurement]


@dataclass(frozen=True)
class ValueCounts:
    """Distinct values in ascending order, and how often each occurred."""

    values: Floats
    counts: Ints

    def percentiles(self) -> dict[str, float]:
        if not self.counts.any():
            return {}
        cumulative = np.cumsum(self.counts)
        ranks = nearest_ranks(np.array(list(PERCENTILES.values())), cumulative[-1])
        return dict(zip(PERCENTILES, self.values[np.searchsorted(cumulative, ranks)].tolist(), strict=True))

    def moments(self) -> dict[str, float]:
        if not self.counts.any():
            return {}
        mean = float(np.average(self.values, weights=self.counts))
        return {
            "mean": mean,
            "stddev": float(np.average((self.values - mean) ** 2, weights=self.counts) ** 0.5),
        }


@dataclass(frozen=True)
class Distribution:
    """Whatever is known of how a quantity was spread over operations."""

    subject: Subject
    basis: Basis
    count: int | None
    stats: Mapping[str, Scalar] = field(default_factory=dict)
    histogram: Histogram | None = None
    values: ValueCounts | None = None  # only if fine enough to give percentiles

    @property
    def metric(self) -> Metric:
        return self.subject.metric

    @property
    def identity(self) -> tuple[str, str]:
        return "distribution", self.metric.key

    def labelled(self, labels: Mapping[str, str]) -> Self:
        return replace(self, subject=replace(self.subject, metric=_with_labels(self.metric, labels)))

    def measurements(self) -> list[Measurement]:
        derived = self.values.percentiles() if self.values else {}
        stats = {stat: self.subject.scalar(value) for stat, value in derived.items()} | dict(self.stats)
        found: list[Measurement] = [
            replace(scalar, metric=replace(self.metric, stat=stat)) for stat, scalar in sorted(stats.items())
        ]
        return [*found, replace(self.histogram, metric=self.metric)] if self.histogram else found


Evidence = Figure | Distribution


def scalars(subject: Subject, stats: Mapping[str, float]) -> dict[str, Scalar]:
    return {stat: subject.scalar(value, stat) for stat, value in stats.items()}


def _with_labels(metric: Metric, labels: Mapping[str, str]) -> Metric:
    return replace(metric, labels={**metric.labels, **labels})
