"""Lines and heatmaps over the step's time. Each shows a cell's typical trial."""

from dataclasses import replace

import numpy as np

from tailbook.analysis import distributions, distributions_over_time
from tailbook.measure import histograms
from tailbook.measure.downsample import downsample
from tailbook.measure.kinds import Floats, Histogram, Measurement, Series
from tailbook.results.charts.shapes import Axis, Chart, Entry, HeatCells, Loaded, View, empty_chart, trace_of

_QUANTILES = {"p50": 0.5, "p99": 0.99}
# A heatmap's cell must be some pixels in size, or one slow I/O could not be seen.
_PIXELS_A_COLUMN = 4
_MOST_COLUMNS = 300
_MOST_ROWS = 40
_WIDE_RANGE = 50  # a linear axis would flatten a collector's quicker operations
_TIME = Axis("Time", "s")


def lines(entry: Entry, loaded: Loaded, view: View) -> Chart:
    chart = empty_chart(entry, _TIME, Axis(entry.quantity, entry.unit))
    for source in entry.sources:
        typical, *others = (loaded[item] for item in source.items[: None if view.band else 1])
        if isinstance(typical, Histogram):
            typical = histograms.around(typical, view.start, view.end)
        trials = [_lines(m) for m in (typical, *others)]
        for stat, (times, values) in trials[0].items():
            shown = _window(times, view)
            x, y = downsample(times[shown], values[shown], view.pixels)
            finite = np.isfinite(y)
            if not finite.any():
                continue
            x, y = x[finite], y[finite]
            trace = trace_of(entry, source, x, y, len(times[shown]), stat)
            if len(trials) > 1:
                low, high = distributions_over_time.envelope(x, y, [one[stat] for one in trials[1:]])
                trace = replace(trace, low=low.tolist(), high=high.tolist())
            chart.traces.append(trace)
    if entry.observed and entry.unit == "s" and chart.traces:
        least, most = min(t.y.min() for t in chart.traces), max(t.y.max() for t in chart.traces)
        chart.y = replace(chart.y, log=bool(0 < least < most / _WIDE_RANGE))
    return chart


def heatmap(entry: Entry, loaded: Loaded, view: View) -> Chart:
    """A trace is a panel. All have the same rows and one colour scale."""
    chart = empty_chart(entry, _TIME, Axis(entry.quantity, entry.unit))
    most = min(_MOST_COLUMNS, max(1, view.pixels // _PIXELS_A_COLUMN))
    panels = [
        (source, summed)
        for source in entry.sources
        if isinstance(m := loaded[source.items[0]], Histogram)
        and (summed := distributions_over_time.columns(m, most, view.start, view.end))
    ]
    if not panels:
        return chart
    edges, log = distributions.common_edges([summed.histogram for _, summed in panels], _MOST_ROWS)
    chart.y, chart.edges = replace(chart.y, log=log), edges.tolist()
    rates = []
    for source, summed in panels:
        columns, rows, counts = distributions_over_time.cells(summed, edges)
        rates.append(counts / np.diff(summed.time_edges)[columns])
        trace = trace_of(entry, source, summed.time_edges, np.empty(0), int(summed.histogram.counts.sum()))
        chart.traces.append(replace(trace, cells=HeatCells(columns.tolist(), rows.tolist(), counts.tolist())))
    least, highest = float(min(map(np.min, rates))), float(max(map(np.max, rates)))
    # A sliver of a bucket must not stretch the scale below one whole value in a cell.
    one_value = 1 / max(float(np.diff(summed.time_edges).max()) for _, summed in panels)
    chart.scale = [min(max(least, one_value), highest), highest]
    return chart


def _lines(m: Measurement) -> dict[str | None, tuple[Floats, Floats]]:
    if isinstance(m, Histogram):
        times, rows = histograms.interval_quantiles(m, np.array(list(_QUANTILES.values())))
        return {stat: (times, values) for stat, values in zip(_QUANTILES, rows, strict=True)}
    return {m.metric.stat: (m.times, m.values)} if isinstance(m, Series) else {}


def _window(times: Floats, view: View) -> slice:
    """With one more point on each side, so that lines reach the edges of the chart."""
    first = 0 if view.start is None else max(0, int(np.searchsorted(times, view.start, "right")) - 1)
    return slice(first, None if view.end is None else int(np.searchsorted(times, view.end)) + 1)
