"""Finds lasting steps in a history of results, and is slow to believe in outliers, bursts and wander.

Places that may be steps are proposed generously. Then the least convincing is dropped, over and over, until
each that is left passes two tests against its neighbours: its levels differ by more than their noise allows,
and its shorter side is no streak of the stray values that this history is known to have.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from tailbook.analysis.noise import MAD_TO_SIGMA
from tailbook.measure.kinds import Floats

SHORTEST_LEVEL = 3  # runs; anything shorter is an outlier
FEWEST_VALUES = 7
REACH = 100  # runs on each side that a step is judged by

# Far below the usual 0.05, because every place in a history is tested, and again after each new run.
_LEVEL_ALPHA = 1e-4
_STREAK_ALPHA = 2e-5
_PROPOSAL_SIGMAS = 3.0
_PROPOSAL_WIDTHS = np.array([[4], [8], [16], [32], [64]])
_OUTLIER_SIGMAS = 3.0
_BORROWED_FREEDOM = 10  # how many values' worth of the surrounding noise a side's own is blended with
_ROUNDING = 1e-9  # of values that are scaled to at most 1, or are logarithms


@dataclass(frozen=True)
class Step:
    """`before` is the median of `values[start:index]`, and `after` that of `values[index:end]`."""

    start: int
    index: int
    end: int
    before: float
    after: float

    @property
    def change(self) -> float | None:
        """0.05 is +5%. None where there is no ratio, as from zero."""
        change = (self.after - self.before) / abs(self.before) if self.before else math.inf
        return change if math.isfinite(change) else None


def find(values: Sequence[float], threshold: float) -> list[Step]:
    """The steps in finite values, oldest first. One within `threshold` (0.02 is 2%) is left out."""
    raw = np.asarray(values, np.float64)
    if len(raw) < FEWEST_VALUES or raw.min() == raw.max():
        return []
    # Noise grows with the level, and logarithms make it even.
    scaled = np.log(raw) if raw.min() > 0 else raw / np.abs(raw).max()
    bounds = _convincing(scaled, _proposals(scaled))
    steps = [
        Step(start, index, end, _median(raw[start:index]), _median(raw[index:end]))
        for start, index, end in _neighbourhoods(bounds)
    ]
    return [step for step in steps if abs(step.after - step.before) > threshold * abs(step.before)]


def _median(values: Floats) -> float:
    """`np.median` takes ten times as long on a few values."""
    ordered, middle = np.sort(values), len(values) // 2
    return float(ordered[middle] if len(values) % 2 else ordered[middle] / 2 + ordered[~middle] / 2)


def _spread(deviations: Floats) -> float:
    return max(MAD_TO_SIGMA * _median(np.abs(deviations)), _ROUNDING)


def _neighbourhoods(bounds: Sequence[int]) -> list[tuple[int, int, int]]:
    return [
        (max(start, index - REACH), index, min(end, index + REACH))
        for start, index, end in zip(bounds, bounds[1:], bounds[2:], strict=False)
    ]


def _proposals(values: Floats) -> list[int]:
    """The bounds of levels, with both ends. Each stretch is cut where windows of some width differ most."""
    sigma = _spread(np.diff(values)) / math.sqrt(2)
    # A running median keeps a level of `SHORTEST_LEVEL` values, and nothing shorter.
    windows = sliding_window_view(values, 2 * SHORTEST_LEVEL - 1)
    smooth = np.pad(np.median(windows, axis=1), SHORTEST_LEVEL - 1, mode="edge")
    calm = np.clip(values, smooth - 2 * sigma, smooth + 2 * sigma)
    sums = np.concatenate(([0], np.cumsum(calm - calm[0])))
    bounds, stretches = [0, len(values)], [(0, len(values))]
    while stretches:
        start, end = stretches.pop()
        if not len(cuts := np.arange(start + SHORTEST_LEVEL, end - SHORTEST_LEVEL + 1)):
            continue
        left, right = np.minimum(_PROPOSAL_WIDTHS, cuts - start), np.minimum(_PROPOSAL_WIDTHS, end - cuts)
        gaps = (sums[cuts + right] - sums[cuts]) / right - (sums[cuts] - sums[cuts - left]) / left
        scores = (np.abs(gaps) / np.sqrt(1 / left + 1 / right)).max(axis=0)
        if scores.max() > _PROPOSAL_SIGMAS * sigma:
            bounds.append(cut := int(cuts[scores.argmax()]))
            stretches += [(start, cut), (cut, end)]
    return sorted(bounds)


def _convincing(values: Floats, bounds: list[int]) -> list[int]:
    while len(bounds) > 2:
        for place in range(1, len(bounds) - 1):
            bounds[place] = _best_place(values, *_neighbourhoods(bounds[place - 1 : place + 2])[0])
        deviations = np.concatenate([values[a:b] - _median(values[a:b]) for a, b in pairwise(bounds)])
        doubts = [0, *(_doubt(values, deviations, bounds, *around) for around in _neighbourhoods(bounds)), 0]
        # Dropping one lengthens its neighbours' levels, so those are judged again before they go too.
        kept = [
            index
            for index, before, doubt, after in zip(bounds[1:], doubts, doubts[1:], doubts[2:], strict=False)
            if doubt <= 1 or doubt <= before or doubt < after
        ]
        if len(kept) == len(bounds) - 2:
            break
        bounds = [0, *kept, len(values)]
    return bounds


def _best_place(values: Floats, start: int, index: int, end: int) -> int:
    """Where the two levels fit best, if no value may count for more than an outlier does."""
    stretch, cut = values[start:end], index - start
    from_left, from_right = stretch - _median(stretch[:cut]), stretch - _median(stretch[cut:])
    most = _OUTLIER_SIGMAS * _spread(np.concatenate((from_left[:cut], from_right[cut:])))
    most = max(most, abs(float(from_left[0] - from_right[0])))
    losses = np.cumsum(np.minimum(np.abs(from_left), most) ** 2 - np.minimum(np.abs(from_right), most) ** 2)
    return start + SHORTEST_LEVEL + int(losses[SHORTEST_LEVEL - 1 : -SHORTEST_LEVEL].argmin())


def _doubt(values: Floats, deviations: Floats, bounds: list[int], start: int, index: int, end: int) -> float:
    """A p-value as a multiple of the most that passes. `deviations` are from each value's own level."""
    first, last = max(index - REACH, 0), index + REACH
    around, levels = deviations[first:last], 1 + sum(first < bound < last for bound in bounds[1:-1])
    sides = values[start:index], values[index:end]
    return max(_p_levels(sides, around, levels) / _LEVEL_ALPHA, _p_streak(sides, around) / _STREAK_ALPHA)


def _p_levels(sides: tuple[Floats, Floats], around: Floats, levels: int) -> float:
    """A t-test without the outliers, which allows for neighbouring runs that resemble each other."""
    # Few values say little about their spread, so it takes more to call one of them an outlier.
    sigmas, spread = _OUTLIER_SIGMAS + 30 / len(around), _spread(around)
    usual = around[np.abs(around) <= sigmas * spread]
    if (freedom := len(usual) - levels) < 1:
        return 1
    squares = max(float(usual @ usual), _ROUNDING**2)
    means, uncertainty = [], 0.0
    for side in sides:
        own = side - _median(side)
        reach = sigmas * (max(spread, _spread(own)) if len(side) > 2 * SHORTEST_LEVEL else spread)
        if len(kept := side[np.abs(own) <= reach]) < SHORTEST_LEVEL:
            return 1
        means.append(float(kept.mean()))
        blended = float(np.sum((kept - means[-1]) ** 2)) + _BORROWED_FREEDOM * squares / freedom
        uncertainty += blended / (len(kept) - 1 + _BORROWED_FREEDOM) / len(kept)
    # Fitting a level to each stretch hides some of the resemblance, and chance feigns some.
    resemblance = (
        (float(usual[1:] @ usual[:-1]) / squares) + levels / len(usual) - 0.5 / math.sqrt(len(usual))
    )
    resemblance = min(max(resemblance, 0), 0.9)
    uncertainty *= (1 + resemblance) / (1 - resemblance)
    from scipy.special import stdtr  # slow to load, and only a history with a step needs it

    return 2 * float(stdtr(freedom, -abs(means[1] - means[0]) / math.sqrt(uncertainty)))


def _p_streak(sides: tuple[Floats, Floats], around: Floats) -> float:
    """The chance that so many of the shorter side's values stray that far, at the rate at which others do."""
    short, long = sorted(sides, key=len)
    level = _median(long)
    if not (gap := _median(short) - level):
        return 1
    far = max(0.6 * abs(gap), 2 * _spread(around))
    rate = float(np.mean(around * np.sign(gap) >= far))
    strays = int(np.sum((short - level) * np.sign(gap) > abs(gap) / 2))
    from scipy.special import bdtrc  # slow to load

    return float(bdtrc(strays - 1, len(short), rate))
