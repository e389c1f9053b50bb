"""How much each metric may move before a gate minds: `5%` for all, or `pgbench.latency.p99=10%`."""

import re
from collections.abc import Callable, Collection, Iterable, Sequence
from dataclasses import dataclass

from tailbook.measure.metric import Metric, MetricPattern

_THRESHOLD = re.compile(r"(?:(.+)=)?\s*([0-9]{1,3}(?:\.[0-9]{1,6})?) ?%\s*", re.DOTALL)


@dataclass(frozen=True)
class Thresholds:
    general: float | None
    by_metric: dict[str, float]  # by pattern

    @classmethod
    def parse(cls, texts: Iterable[str]) -> "Thresholds":
        shares: dict[str, float] = {}
        for text in texts:
            if not (match := _THRESHOLD.fullmatch(text)) or not 0 < float(match[2]) < 100:
                raise ValueError(
                    f"{text[:80]!r} is not a threshold; write 5% or METRIC=5%, above 0% and below 100%"
                )
            if match[1]:
                MetricPattern.parse(match[1])
            if (pattern := (match[1] or "").strip()) in shares:
                raise ValueError(f"{pattern or 'the general threshold'} is given twice")
            shares[pattern] = float(match[2]) / 100
        return cls(shares.pop("", None), shares)

    def by_key(self, measured: Collection[Metric]) -> Callable[[str], float | None]:
        """The matching pattern with most labels decides, then one with a source, then the strictest."""
        patterns = [(MetricPattern.parse(text), share) for text, share in self.by_metric.items()]
        patterns.sort(key=lambda pair: (len(pair[0].labels), len(pair[0].path), -pair[1]))
        shares = {
            metric.key: share for pattern, share in patterns for metric in measured if pattern.matches(metric)
        }
        return lambda key: shares.get(key, self.general)

    def widen(self, patterns: Sequence[str], measured: Collection[Metric]) -> Sequence[str]:
        """The primary patterns, with each metric that has a threshold and would otherwise decide nothing."""
        from tailbook.analysis import primary  # slow to load, and the command line only parses thresholds

        if not self.by_metric:
            return patterns
        chosen = primary.choose(patterns, measured)
        idle = [text for text in self.by_metric if not any(map(MetricPattern.parse(text).matches, chosen))]
        return [*(patterns or (metric.key for metric in chosen)), *idle] if idle else patterns
