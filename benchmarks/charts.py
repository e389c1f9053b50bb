"""Time storing and charting 10 series of 36,000 points, each with a spike of one point.

python -m benchmarks.charts    beside MLflow, on the same series

Each series is a fio log for POST /imports/file, whose text Tailbook keeps too. It caches no chart.
"""

import statistics
from concurrent.futures import ThreadPoolExecutor
from functools import partial

import httpx
import numpy as np
from numpy.typing import NDArray

from benchmarks import _mlflow
from benchmarks._timing import (
    arguments,
    check,
    connect,
    get,
    import_file,
    medians,
    report,
    report_ratio,
    report_time,
    seconds,
    server,
)

SERIES, POINTS, SPIKE, PIXELS = 10, 36_000, 90_000, 320
CLIENTS = 2
STORING_PASSES = 5  # each takes under a second, where MLflow's one is 360 requests
_MLFLOW_BATCH = 1000  # its limit

Values = NDArray[np.int64]


def make_series(seed: int) -> Values:
    random = np.random.default_rng(seed)
    values = random.normal(20_000, 600, (SERIES, POINTS)).astype(np.int64)
    values[np.arange(SERIES), random.integers(POINTS, size=SERIES)] = SPIKE
    return values


def fio_log(values: Values) -> bytes:
    return "".join(f"{1000 * second}, {iops}, 0, 0, 0\n" for second, iops in enumerate(values, 1)).encode()


def store(api: httpx.Client, logs: list[bytes], run_ids: list[int]) -> None:
    with ThreadPoolExecutor(CLIENTS) as clients:
        run_ids += [run["id"] for run in clients.map(partial(import_file, api, "job_iops.1.log"), logs)]


def table_bytes(database: str, *tables: str) -> int:
    """With indexes and TOAST."""
    with connect(database) as connection:
        sizes = connection.execute("SELECT pg_total_relation_size(unnest(%s::regclass[]))", [list(tables)])
        return sum(size for (size,) in sizes)


def store_in_mlflow(peer: httpx.Client, values: Values, run_ids: list[str]) -> None:
    def log(run_id: str, series: Values) -> None:
        points = [
            {"key": "iops", "value": v, "timestamp": n, "step": n} for n, v in enumerate(series.tolist())
        ]
        for first in range(0, POINTS, _MLFLOW_BATCH):
            batch = {"run_id": run_id, "metrics": points[first : first + _MLFLOW_BATCH]}
            peer.post("/api/2.0/mlflow/runs/log-batch", json=batch).raise_for_status()

    for _ in values:
        created = peer.post("/api/2.0/mlflow/runs/create", json={"experiment_id": "0"}).raise_for_status()
        run_ids.append(created.json()["run"]["info"]["run_id"])
    with ThreadPoolExecutor(CLIENTS) as clients:
        list(clients.map(log, run_ids, values))


def main() -> None:
    options = arguments(__doc__, repeats=21).parse_args()
    values = make_series(seed=1)
    with server() as tailbook:
        store(tailbook.api, [fio_log(make_series(seed=2)[0])], [])  # waits out the worker's start
        tables = ("packed_measurements", "blob_chunks")
        before = [table_bytes("tailbook", table) for table in tables]
        run_ids: list[int] = []
        passes = [seconds(partial(store, tailbook.api, list(map(fio_log, values)), run_ids))]
        packed, raw = (
            table_bytes("tailbook", table) - size for table, size in zip(tables, before, strict=True)
        )
        for seed in range(3, 3 + STORING_PASSES - 1):  # new content, since an upload is stored only once
            passes.append(seconds(partial(store, tailbook.api, list(map(fio_log, make_series(seed))), [])))
        storing = statistics.median(passes)
        report("stored until chartable, in the first pass", f"{values.size / passes[0]:,.0f} points/s")
        report(f"  the median of {STORING_PASSES} passes", f"{values.size / storing:,.0f} points/s")
        report(
            "bytes a point: packed, and with the raw text",
            f"{packed / values.size:.1f}, {(packed + raw) / values.size:.1f}",
        )

        ours = partial(get, tailbook.api, "/charts", select=run_ids, pixels=PIXELS)
        (chart,) = ours().json()["charts"]
        for trace, series in zip(chart["traces"], values, strict=True):
            check(len(trace["y"]) >= PIXELS, "too few points")
            check(
                trace["y"] == series[np.rint(trace["x"]).astype(int) - 1].tolist(),
                "points that were not logged",
            )
        kept = sum(SPIKE in trace["y"] for trace in chart["traces"])
        report("spikes kept", f"{kept} of {SERIES}")
        check(kept == SERIES, "a spike was lost")
        report_time("chart data", *medians(options.repeats, ours))
        if options.alone:
            print(_mlflow.NOT_RUN)
            return

        with _mlflow.mlflow() as peer:
            their_ids: list[str] = []
            their_storing = seconds(partial(store_in_mlflow, peer, values, their_ids))
            their_bytes = table_bytes(_mlflow.DATABASE, "metrics")
            with connect(_mlflow.DATABASE) as connection:
                connection.execute("VACUUM ANALYZE")
            path = "/ajax-api/2.0/mlflow/metrics/get-history-bulk-interval"
            theirs = partial(get, peer, path, run_ids=their_ids, metric_key="iops", max_results=PIXELS)
            points = theirs().json()["metrics"]
            check({point["run_id"] for point in points} == set(their_ids), "MLflow left out a series")
            our_time, their_time = medians(options.repeats, ours, theirs)
        report("MLflow: stored", f"{values.size / their_storing:,.0f} points/s")
        report("MLflow: bytes a point", f"{their_bytes / values.size:.1f}")
        report("MLflow: spikes kept", f"{sum(point['value'] == SPIKE for point in points)} of {SERIES}")
        report_time("chart data in turns with MLflow: Tailbook", our_time)
        report_time(f"chart data in turns with Tailbook: MLflow {_mlflow.VERSION}", their_time)
        report_ratio("storing, faster than MLflow", their_storing / storing, least=50)
        report_ratio("smaller than MLflow", their_bytes / (packed + raw), least=20)
        report_ratio("chart data, faster than MLflow", their_time / our_time, least=20)


if __name__ == "__main__":
    main()
