"""Thinning a series for a chart without losing a spike."""

import numpy as np

from tailbook.measure.kinds import Floats


def downsample(times: Floats, values: Floats, pixels: int) -> tuple[Floats, Floats]:
    """Keep both ends, and the lowest and highest point in each of `pixels` equal spans of time."""
    if pixels < 1:
        raise ValueError("a chart needs at least one pixel")
    if len(times) <= 2 * pixels:
        return times, values
    bounds = np.searchsorted(times, np.linspace(times[0], times[-1], pixels + 1))
    bounds[-1] = len(times)
    sizes = np.diff(bounds)
    firsts, sizes = bounds[:-1][sizes > 0], sizes[sizes > 0]
    keep = np.zeros(len(times), bool)
    keep[[0, -1]] = True
    for extreme in (np.fmin, np.fmax):
        is_extreme = values == np.repeat(extreme.reduceat(values, firsts), sizes)
        is_extreme[-1] = True  # so that every search below finds something, even among NaNs
        positions = np.flatnonzero(is_extreme)
        keep[positions[np.searchsorted(positions, firsts)]] = True
    kept = np.flatnonzero(keep)
    return times[kept], values[kept]
