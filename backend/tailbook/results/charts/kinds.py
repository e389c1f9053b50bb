"""Every kind of chart, in the order in which one metric's charts are shown."""

from tailbook.results.charts import over_time, whole_run
from tailbook.results.charts.shapes import ChartKind

KINDS = {
    kind.name: kind
    for kind in (
        ChartKind(
            "time", "over time", over_time.lines, of=("series", "histogram"), is_over_time=True, has_band=True
        ),
        ChartKind("heatmap", "heatmap", over_time.heatmap, of=("histogram",), is_over_time=True),
        ChartKind("histogram", "histogram", whole_run.histogram, of=("histogram",)),
        ChartKind("cdf", "CDF", whole_run.histogram, of=("histogram",), is_main=False),
        ChartKind("percentiles", "by percentile", whole_run.percentiles, of=("histogram",)),
        ChartKind(
            "spread", "distribution", whole_run.spread, of=("series",), units=("ops/s", "B/s"), is_main=False
        ),
    )
}
