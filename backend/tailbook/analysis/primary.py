"""Which metrics a pattern stands for, and which are a result's headline."""

from collections.abc import Collection, Iterable, Sequence
from dataclasses import replace

from tailbook.formats.registry import FORMATS
from tailbook.measure.metric import Metric, MetricPattern
from tailbook.spec.collectors import catalogue

WALL_TIME = Metric("step", "wall_time")
# The sources that watch a workload and are none themselves, with what people call them.
OBSERVERS = {kind.tool: kind.observer for kind in FORMATS if kind.observer} | {
    source: title for collector in catalogue().values() for source, title in collector.titles.items()
}
# Where nobody named primary metrics: the first of each line that was measured.
_USUAL = (("throughput", "iops", "bandwidth"), ("latency.p99", "latency.p95", "latency.mean", "latency.p50"))


def without_parts(metrics: Collection[Metric]) -> list[Metric]:
    """Leaves out one node's share of a metric whose total over nodes is there too."""
    present = set(metrics)
    return [
        metric
        for metric in metrics
        if "node" not in metric.labels or without_labels(metric, ("node", "role")) not in present
    ]


def without_labels(metric: Metric, names: Collection[str]) -> Metric:
    return replace(metric, labels={name: value for name, value in metric.labels.items() if name not in names})


def standing_for(pattern: MetricPattern, metrics: Iterable[Metric]) -> list[Metric]:
    return without_parts([metric for metric in metrics if pattern.matches(metric)])


def choose(patterns: Sequence[str], metrics: Collection[Metric]) -> list[Metric]:
    """The primary ones among `metrics`, in the order of the patterns."""
    ordered = sorted(metrics, key=lambda metric: metric.key)

    def named(text: str) -> list[Metric]:
        return standing_for(MetricPattern.parse(text), ordered)

    if patterns:
        return list(dict.fromkeys(metric for text in patterns for metric in named(text)))
    # A tracer explains a result, and is the result only where nothing else reported.
    if any(metric.source not in (*OBSERVERS, WALL_TIME.source) for metric in ordered):
        ordered = [metric for metric in ordered if metric.source not in OBSERVERS]
    usual = [metric for texts in _USUAL for metric in next(filter(None, map(named, texts)), [])]
    reported = [metric for metric in without_parts(ordered) if metric.source != WALL_TIME.source]
    return usual or reported or ordered
