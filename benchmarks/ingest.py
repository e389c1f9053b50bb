"""Time logs from their upload until they are charted, pgbench's beside plain COPY, and fio's beside fio-plot.

python -m benchmarks.ingest            5M and 50M pgbench lines, in 1.7 GB of scratch space, and 2M fio lines
python -m benchmarks.ingest --small    without the 50M

Tailbook's time covers POST /imports/file, the parse worker and GET /charts.
"""

import math
import statistics
import subprocess
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path

import httpx
import psutil

from benchmarks import _peers
from benchmarks._logs import PERCENTILES, pieces, write_fio_latency_log, write_pgbench_log
from benchmarks._memory import with_peak
from benchmarks._timing import (
    arguments,
    check,
    connect,
    cpu_seconds,
    get,
    import_file,
    report,
    report_peak,
    report_ratio,
    report_time,
    seconds,
    server,
)
from tests.harness.installation import Installation

FIO_LINES = 2_000_000
FIO_PLOT = "1.1.21"

Result = tuple[float, list[float]]  # seconds taken, and the percentiles of latency


def with_tailbook(api: httpx.Client, path: Path, lines: int) -> Result:
    start = time.perf_counter()
    run = import_file(api, path.name, pieces(path))
    charts = get(api, "/charts", select=run["id"])
    taken = time.perf_counter() - start
    traces = {chart["id"]: chart["traces"] for chart in charts.json()["charts"]}
    (histogram,) = (own for chart_id, own in traces.items() if chart_id.startswith("histogram:latency:"))
    check(histogram[0]["samples"] == lines, "the histogram misses operations")
    check(any(chart_id.endswith("ops/s") for chart_id in traces), "no chart of the rate")
    found = {m["stat"]: m["value"] for m in run["trials"][0]["measurements"] if m["name"] == "latency"}
    return taken, [found[stat] for stat in PERCENTILES]


def with_copy(path: Path) -> Result:
    with connect() as connection:
        start = time.perf_counter()
        connection.execute(
            "CREATE TABLE log (client int, n int, latency int, script int, second int, micros int)"
        )
        with connection.cursor().copy("COPY log FROM STDIN (DELIMITER ' ')") as copy:
            for data in pieces(path):
                copy.write(data)
        percentiles = "SELECT percentile_cont(%s::float8[]) WITHIN GROUP (ORDER BY latency) FROM log"
        ((micros,),) = connection.execute(percentiles, [list(PERCENTILES.values())]).fetchall()
        connection.execute("SELECT second, count(*) FROM log GROUP BY second ORDER BY second").fetchall()
        taken = time.perf_counter() - start
        connection.execute("DROP TABLE log")
        connection.execute("CHECKPOINT")  # so that the next round does not pay for this one's writes
    return taken, [value / 1e6 for value in micros]


def beside_copy(tailbook: Installation, path: Path, lines: int, repeats: int) -> float:
    ours, theirs, our_cpu, their_cpu = [], [], [], []
    for seed in range(repeats):
        write_pgbench_log(path, lines, seed)  # new content, since an upload is stored only once
        marks = [cpu_seconds(tailbook)]
        our_time, found = with_tailbook(tailbook.api, path, lines)
        marks.append(cpu_seconds(tailbook))
        their_time, expected = with_copy(path)
        # Tailbook gives the nearest rank, where percentile_cont interpolates.
        check(all(map(partial(math.isclose, rel_tol=0.01), found, expected)), f"{found} against {expected}")
        ours.append(our_time)
        theirs.append(their_time)
        our_cpu.append(marks[1] - marks[0])
        their_cpu.append(cpu_seconds(tailbook) - marks[1])
    report_time(f"Tailbook: {lines:,} lines from upload to charts", statistics.median(ours))
    report_time("  the server's CPU time", statistics.median(our_cpu))
    report_time("COPY, percentile_cont and counts by second", statistics.median(theirs))
    report_time("  the server's CPU time", statistics.median(their_cpu))
    report_ratio("faster than COPY", statistics.median(theirs) / statistics.median(ours), least=2)
    return statistics.median(ours)


def ten_times_larger(tailbook: Installation, path: Path, lines: int, smaller_time: float) -> None:
    write_pgbench_log(path, lines)
    processes = [psutil.Process(tailbook.pid(name)) for name in ("api", "parse-worker")]
    peak = 0
    with ThreadPoolExecutor(1) as pool:
        importing = pool.submit(with_tailbook, tailbook.api, path, lines)
        while not importing.done():
            peak = max(peak, sum(process.memory_info().rss for process in processes))
            time.sleep(0.05)
    report_time(f"Tailbook: {lines:,} lines from upload to charts", importing.result()[0])
    report_ratio("longer than a tenth of it", importing.result()[0] / smaller_time, most=11)
    met = "met" if peak < 1e9 else "MISSED"
    report("peak memory of the API and the worker (goal: under 1 GB)", f"{peak / 1e6:,.0f} MB {met}")
    (artifact,) = get(tailbook.api, f"/runs/{latest_run(tailbook.api)}/artifacts").json()
    last_lines = partial(get, tailbook.api, f"/artifacts/{artifact['id']}/lines", line=lines - 100_000)
    report_time("the lines around one near its end", seconds(last_lines))


def latest_run(api: httpx.Client) -> int:
    return int(get(api, "/runs", limit=1).json()["runs"][0]["id"])


def with_fio_plot(path: Path) -> float:
    program, chart = _peers.install("fio-plot", FIO_PLOT, "fio-plot"), path.with_name("chart.png")
    which = ["-r", "randread", "-d", "1", "-n", "1", "-t", "clat"]
    command = [program, "-i", path.parent, "-T", "Latency", "-g", *which, "-o", chart]
    plot = partial(subprocess.run, command, check=True, stdout=subprocess.DEVNULL)
    taken, peak = with_peak(partial(seconds, plot))
    report_peak("fio-plot", peak)
    check(chart.exists(), "fio-plot drew no chart")
    return taken


def fio_log(api: httpx.Client, folder: Path, repeats: int, alone: bool) -> None:
    """fio-plot runs once, since it takes most of a minute. It gives a picture, so no number is compared."""
    path, times = folder / "randread-iodepth-1-numjobs-1_clat.1.log", []  # the name that fio-plot needs
    for seed in range(repeats):
        write_fio_latency_log(path, FIO_LINES, seed)
        times.append(with_tailbook(api, path, FIO_LINES)[0])
    ours = statistics.median(times)
    report_time(f"Tailbook: a fio latency log of {FIO_LINES:,} lines to charts", ours)
    if not alone:
        report_time(f"fio-plot {FIO_PLOT}", theirs := with_fio_plot(path))
        report_ratio("faster than fio-plot", theirs / ours, least=20)


def main() -> None:
    parser = arguments(__doc__, repeats=3)
    parser.add_argument("--lines", type=int, default=5_000_000)
    parser.add_argument("--small", action="store_true")
    options = parser.parse_args()
    with server() as tailbook, tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "pgbench_log.1")
        write_pgbench_log(path, 50_000)
        with_tailbook(tailbook.api, path, 50_000)  # waits out the worker's start
        taken = beside_copy(tailbook, path, options.lines, options.repeats)
        fio_log(tailbook.api, Path(folder), options.repeats, options.alone)
        if not options.small:
            ten_times_larger(tailbook, path, 10 * options.lines, taken)


if __name__ == "__main__":
    main()
