"""Series whose points are windows of time: their period, their summaries and their sums."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from tailbook.formats.evidence import Basis, Figure, Subject
from tailbook.measure.kinds import Floats, Ints, Series

MAX_SECONDS = 30 * 86400  # a longer log is taken as damaged, since a stall costs memory for every second
_JITTER = 0.25  # how late a tool may close a window, as a share of it


def period_of(times: Floats) -> float | None:
    """The usual gap between points. Tools are a little late, so 1.001 s is taken as 1 s."""
    gaps = np.diff(times)
    if not (gaps > 0).any():
        return None
    gap = float(np.quantile(gaps[gaps > 0], 0.5, method="lower"))
    round_gap = float(f"{gap:.2g}")
    return round_gap if abs(round_gap - gap) < 0.02 * gap else gap


def window_numbers(times: Floats, period: float, own_period: float | None = None) -> Ints:
    """For each time, the n of the window that ends at n × period."""
    return np.ceil((times - _JITTER * (own_period or period)) / period).astype(np.int64)


def window_widths(times: Floats, period: float | None = None) -> Floats:
    """How long each window lasted. The first is no longer than the rest, in case this is an excerpt."""
    first = min(float(times[0]), period or period_of(times) or np.inf)
    return np.append(max(first, 0), np.diff(times))


def after_warmup(times: Floats, widths: Floats, warmup: float) -> NDArray[np.bool_]:
    """The windows that began after the warm-up, give or take a twentieth of one."""
    return times - 0.95 * widths >= warmup if warmup else np.ones(len(times), bool)


def rate_figures(
    subject: Subject, series: Series, basis: Basis, warmup: float, period: float | None = None
) -> list[Figure]:
    """A series of rates, and its mean over time if any of it follows the warm-up."""
    widths = window_widths(series.times, period)
    weights = widths * after_warmup(series.times, widths, warmup)
    means = [subject.scalar(np.average(series.values, weights=weights))] if weights.any() else []
    return [*(Figure(mean, basis, "add") for mean in means), Figure(series, basis, "add")]


def combine_series(parts: Sequence[Figure]) -> Figure | None:
    """Put series on the grid of the coarsest, and combine them window by window.

    A sum leaves out windows in which a part is unknown: its gaps, and the window on either side of it,
    where it was at work for some of the time. Those would look like dips.
    """
    series = [part.measurement for part in parts if isinstance(part.measurement, Series)]
    periods = [period_of(each.times) for each in series]
    period = max(filter(None, periods), default=max(float(each.times[0]) for each in series)) or 1.0
    numbers = [window_numbers(each.times, period, own) for each, own in zip(series, periods, strict=True)]
    grid = np.unique(np.concatenate(numbers))
    slots = [np.searchsorted(grid, each) for each in numbers]
    values = np.concatenate([each.values for each in series])
    weights = None
    if parts[0].rule == "add":
        combined = np.sum([_addend(*each, grid) for each in zip(series, slots, strict=True)], axis=0)
    elif parts[0].rule == "mean":
        weighted = [part.weights for part in parts if part.weights is not None]
        if len(weighted) < len(parts):
            return None
        weights = np.bincount(np.concatenate(slots), np.concatenate(weighted)).astype(np.float64)
        combined = np.bincount(np.concatenate(slots), values * np.concatenate(weighted)) / weights
    else:
        combined = np.full(len(grid), np.nan)
        (np.fmin if parts[0].rule == "min" else np.fmax).at(combined, np.concatenate(slots), values)
    known = ~np.isnan(combined)
    if not known.any():
        return None
    origins = {each.origin for each in series}
    total = replace(
        series[0],
        times=np.round(grid[known] * period, 6),
        values=combined[known],
        origin=origins.pop() if len(origins) == 1 else None,
    )
    return replace(parts[0], measurement=total, weights=weights)


def _addend(series: Series, slots: Ints, grid: Ints) -> Floats:
    points = np.bincount(slots, minlength=len(grid))
    sums = np.bincount(slots, series.values, len(grid))
    # Amounts in one window add. Anything else is a rate, also without a unit or as seconds a second.
    values = sums if series.unit in ("count", "B", "s") else sums / np.maximum(points, 1)
    at_work = (grid >= grid[slots[0]] - 1) & (grid <= grid[slots[-1]] + 1)
    return np.where(at_work & (points == 0), np.nan, values)
