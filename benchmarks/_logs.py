"""Seeded logs of every operation, as pgbench and fio write them."""

import math
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import polars as pl

from tailbook.core.blobs import CHUNK_BYTES

BATCH_LINES = 1_000_000
PERCENTILES = {"p50": 0.5, "p90": 0.9, "p99": 0.99, "p99_9": 0.999, "p99_99": 0.9999}


def write_pgbench_log(path: Path, lines: int, seed: int = 1) -> None:
    """A transaction log of 16 clients at about 10,000 tps, with rare stalls."""
    with path.open("wb") as file:
        for numbers, micros, latencies in _operations(lines, seed, mean_gap=100, median_latency=1500):
            seconds, fraction = np.divmod(micros + 1_700_000_000_000_000, 1_000_000)
            columns = [numbers % 16, numbers // 16 + 1, latencies, np.zeros_like(numbers), seconds, fraction]
            _frame(columns).write_csv(file, separator=" ", include_header=False)


def write_fio_latency_log(path: Path, lines: int, seed: int = 1) -> None:
    """A log of each 4 KiB read at about 20,000 IOPS. Its name must be like `job_clat.1.log`."""
    with path.open("wb") as file:
        for _, micros, latencies in _operations(lines, seed, mean_gap=50, median_latency=90_000):
            rows = _frame([micros // 1000, latencies]).select(pl.format("{}, {}, 0, 4096, 0", "0", "1"))
            rows.write_csv(file, include_header=False, quote_style="never")


def _operations(lines: int, seed: int, mean_gap: float, median_latency: float) -> Iterator[tuple[Any, ...]]:
    """Batches of numbers, completion times in µs, and latencies."""
    random, now = np.random.default_rng(seed), 0
    for first in range(0, lines, BATCH_LINES):
        size = min(BATCH_LINES, lines - first)
        micros = now + np.cumsum(random.exponential(mean_gap, size)).astype(np.int64)
        latencies = random.lognormal(math.log(median_latency), 0.5, size) * np.where(
            random.random(size) < 0.001, 100, 1
        )
        now = int(micros[-1])
        yield np.arange(first, first + size), micros, latencies.astype(np.int64)


def _frame(columns: list[Any]) -> pl.DataFrame:
    return pl.DataFrame({str(index): column for index, column in enumerate(columns)})


def pieces(path: Path) -> Iterator[bytes]:
    with path.open("rb") as file:
        yield from iter(partial(file.read, CHUNK_BYTES), b"")
