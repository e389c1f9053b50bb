"""What the cells of a sweep say: a value for each, the knee and collapse under load, and the Pareto front."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np

from tailbook.analysis.noise import ALPHA
from tailbook.analysis.statistics import LARGEST_LOG, SAMPLES_TO_TRUST_NO_SPREAD

COLLAPSE = 0.1  # of the peak throughput
COLLAPSE_OF_ONE_SAMPLE = 0.25  # whose noise is unknown
_ROUNDING = 1e-9


@dataclass(frozen=True)
class Summary:
    """`low` and `high` are the 95% confidence interval of `value`, which needs two samples."""

    value: float
    low: float | None
    high: float | None
    min: float
    max: float
    n: int


def summarise(samples: Sequence[float], *, counts: bool = False) -> Summary:
    """The geometric mean, as in verdicts; the plain mean for counts and where a value is not positive."""
    from scipy.special import stdtrit  # slow to load

    least, most, n = min(samples), max(samples), len(samples)
    if least == most:
        bound = least if n >= SAMPLES_TO_TRUST_NO_SPREAD else None
        return Summary(least, bound, bound, least, most, n)
    logarithmic = least > 0 and not counts
    size = max(-least, most)  # so that squares stay finite
    scaled = np.log(samples) if logarithmic else np.divide(samples, size)
    centre = float(scaled.mean())
    margin = float(stdtrit(n - 1, 1 - ALPHA / 2) * scaled.std(ddof=1)) / math.sqrt(n)
    value, low, high = (
        math.exp(min(one, LARGEST_LOG)) if logarithmic else one * size
        for one in (centre, centre - margin, centre + margin)
    )
    value = min(max(value, least), most)
    low = max(low, 0) if least >= 0 else low
    if not math.isfinite(high - low):
        return Summary(value, None, None, least, most, n)
    return Summary(value, min(low, value), max(high, value), least, most, n)


def knee(throughputs: Sequence[float], latencies: Sequence[float]) -> int:
    """Among steps of rising load, the one with the most throughput for its latency (Kleinrock's power).

    Beyond it latency grows faster than throughput. Latencies must be positive.
    """
    return max(range(len(throughputs)), key=lambda step: (throughputs[step] / latencies[step], step))


def fall(throughputs: Sequence[Summary]) -> tuple[int, int] | None:
    """The peak, and the first step of rising load from which the means stay well below it."""
    return _lasting(throughputs, lambda top, later: later.value <= top.value * (1 - COLLAPSE))


def collapse(throughputs: Sequence[Summary]) -> tuple[int, int] | None:
    """A fall that noise cannot pass for: every sample is below every sample of the peak."""

    def is_below(top: Summary, later: Summary) -> bool:
        share = COLLAPSE if min(top.n, later.n) > 1 else COLLAPSE_OF_ONE_SAMPLE
        return later.value <= top.value * (1 - share) and later.max < top.min

    return _lasting(throughputs, is_below)


def _lasting(
    throughputs: Sequence[Summary], is_below: Callable[[Summary, Summary], bool]
) -> tuple[int, int] | None:
    peak = max(range(len(throughputs)), key=lambda step: (throughputs[step].value, step))
    top, fallen = throughputs[peak], len(throughputs)
    while fallen > peak + 1 and is_below(top, throughputs[fallen - 1]):
        fallen -= 1
    return (peak, fallen) if fallen < len(throughputs) and top.value > 0 else None


def pareto_front(costs: Sequence[tuple[float, float]]) -> list[int]:
    """The points that no other beats in one cost without losing in the other, by rising second cost."""
    front: list[int] = []
    for index in sorted(range(len(costs)), key=lambda index: costs[index][::-1]):
        if not front or costs[index][0] < costs[front[-1]][0] or costs[index] == costs[front[-1]]:
            front.append(index)
    return front


def least_within(costs: Sequence[tuple[float, float]], share: float) -> tuple[int, float]:
    """The point with the least first cost among those whose second is within `share` of the best.

    Also the limit that this puts on the second cost.
    """
    best = min(second for _, second in costs)
    limit = best + abs(best) * share
    allowed = [index for index, (_, second) in enumerate(costs) if second <= limit + abs(best) * _ROUNDING]
    return min(allowed, key=lambda index: costs[index]), limit
