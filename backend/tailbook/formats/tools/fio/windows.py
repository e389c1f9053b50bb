"""fio logs with a row a window, as `log_avg_msec` makes them."""

from dataclasses import dataclass

import numpy as np

from tailbook.formats.evidence import Basis, Figure, Subject
from tailbook.formats.series import period_of, rate_figures
from tailbook.measure.kinds import Floats

_MAX_WINDOWS = 10**7


@dataclass(frozen=True)
class Windows:
    """One thread's rows for one direction."""

    times: Floats
    values: Floats
    maxima: Floats | None  # under log_window_value=both
    omits_idle: bool  # early versions wrote a row after a stall that covered all of it


def rates(
    subject: Subject, windows: Windows, scale: int, period: float | None, runtime: float | None, warmup: float
) -> list[Figure]:
    """`runtime` is known if the report is, and then the log is known to start at 0 too."""
    times, values = windows.times, windows.values * scale
    period = period or period_of(times)
    if windows.omits_idle and period and len(idle := _idle_windows(times, period, runtime)):
        order = np.argsort(np.append(times, idle), kind="stable")
        times, values = np.append(times, idle)[order], np.append(values, np.zeros(len(idle)))[order]
    return rate_figures(subject, subject.series(times, values, origin=None), Basis.WINDOWS, warmup, period)


def latencies(subject: Subject, windows: Windows, per_unit: float, stat: str) -> list[Figure]:
    """Only series: the percentiles of window means are not those of I/Os, and their weights are unknown."""
    columns = {stat: windows.values} | ({} if windows.maxima is None else {"max": windows.maxima})
    return [
        Figure(
            subject.series(windows.times, values / per_unit, name, origin=None),
            Basis.WINDOWS,
            "max" if name == "max" else None,
        )
        for name, values in columns.items()
    ]


def _idle_windows(times: Floats, period: float, runtime: float | None) -> Floats:
    """The ends of windows without a row, which is how fio logs that nothing completed."""
    # Whether the last window gets its row is a race, so one that ends near the run's end proves nothing.
    first, last = (period, runtime - period / 2) if runtime else (times[0], times[-1])
    if (last - first) / period > _MAX_WINDOWS:
        return np.empty(0)
    numbers = np.rint(times / period)
    expected = np.arange(round(first / period), int(np.floor(last / period)) + 1)
    missing = expected[np.isin(expected, numbers.astype(np.int64), invert=True)]  # as integers, by a table
    # A row off the grid was written late, and its rate covers the whole gap before it.
    is_on_time = np.append(np.abs(times / period - numbers) < 0.1, True)
    idle: Floats = missing[is_on_time[np.searchsorted(numbers, missing)]] * period
    return np.round(idle, 6)
