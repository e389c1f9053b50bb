"""Time the log readers beside Polars, on seeded logs, and check that both give the same answers."""

import math
import multiprocessing
import tempfile
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import numpy as np
import polars as pl
import psutil

from benchmarks._logs import PERCENTILES, pieces, write_fio_latency_log, write_pgbench_log
from benchmarks._memory import peak_bytes
from benchmarks._timing import arguments, check, medians, report_peak, report_ratio, report_time
from tailbook.formats.reading import Input, read_trial
from tailbook.measure.kinds import Histogram, Scalar


@dataclass(frozen=True)
class Log:
    name: str
    write: Callable[[Path, int], None]
    separator: str
    width: int
    latency: pl.Expr
    second: pl.Expr
    per_second: float  # units of the latency column


@dataclass(frozen=True)
class Answer:
    percentiles: list[float]
    counts_per_second: list[int]


PGBENCH = Log("pgbench_log.1", write_pgbench_log, " ", 6, pl.col("2"), pl.col("4"), 1e6)
FIO = Log("job_clat.1.log", write_fio_latency_log, ",", 5, pl.col("1"), pl.col("0") // 1000, 1e9)


def read_with_tailbook(path: Path) -> Answer:
    read = read_trial([Input(path.name, partial(pieces, path))])
    latency = [m for m in read.measurements if m.metric.name == "latency"]
    stats = {m.metric.stat: m.value for m in latency if isinstance(m, Scalar)}
    (intervals,) = (m.intervals for m in latency if isinstance(m, Histogram) and m.intervals)
    counts = np.bincount(intervals.rows, intervals.counts).astype(int).tolist()
    return Answer([stats[stat] for stat in PERCENTILES], counts)


def read_with_polars(path: Path, log: Log, lines: int) -> Answer:
    """Two columns, exact percentiles and counts by second: no histogram, and no check of the rows."""
    schema = {str(index): pl.Int64 for index in range(log.width)}
    scan = pl.scan_csv(path, separator=log.separator, has_header=False, schema=schema)
    frame = scan.select(latency=log.latency, second=log.second).collect()
    # Polars places a quantile at q × (n − 1), so each is restated as the nearest rank.
    places = {stat: (math.ceil(round(q * lines, 6)) - 1) / (lines - 1) for stat, q in PERCENTILES.items()}
    found = frame.select(**{stat: pl.col("latency").quantile(q, "nearest") for stat, q in places.items()})
    counts = frame.group_by("second").len().sort("second")["len"].to_list()
    return Answer([value / log.per_second for value in found.row(0)], counts)


def peak_of_reading(path: Path) -> int:
    """Of a process that reads the log and does nothing else."""
    read_with_tailbook(path)
    return peak_bytes([psutil.Process()])


def compare(log: Log, lines: int, repeats: int) -> tuple[float, float]:
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, log.name)
        log.write(path, lines)
        readers = [partial(read_with_tailbook, path), partial(read_with_polars, path, log, lines)]
        check(readers[0]() == readers[1](), f"Tailbook and Polars disagree on {log.name}")
        ours, theirs = medians(repeats, *readers)
        report_time(f"{log.name} of {lines:,} lines: Tailbook", ours)
        report_time("  Polars, two columns", theirs)
        with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
            report_peak(f"reading {log.name}", pool.submit(peak_of_reading, path).result())
    return ours, theirs


def main() -> None:
    parser = arguments(__doc__, repeats=9)
    parser.add_argument("--lines", type=int, default=5_000_000, help="of the pgbench log")
    options = parser.parse_args()
    compare(FIO, options.lines * 2 // 5, options.repeats)
    ours, theirs = compare(PGBENCH, options.lines, options.repeats)
    report_ratio("pgbench's log, time against Polars", ours / theirs, most=2)


if __name__ == "__main__":
    main()
