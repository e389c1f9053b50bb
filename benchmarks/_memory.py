"""Peak memory, as Linux counts it."""

import time
from collections.abc import Callable, Iterable
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from pathlib import Path
from typing import TypeVar

import psutil

T = TypeVar("T")


def peak_bytes(processes: Iterable[psutil.Process]) -> int:
    """The sum of each one's highest resident size so far. Those that have ended count nothing."""
    total = 0
    for process in processes:
        with suppress(OSError, IndexError):
            total += int(Path(f"/proc/{process.pid}/status").read_text().split("VmHWM:")[1].split()[0]) * 1024
    return total


def with_peak(work: Callable[[], T]) -> tuple[T, int]:
    """The work's result, and the peak memory of the processes that it starts."""
    earlier, peak = psutil.Process().children(), 0
    with ThreadPoolExecutor(1) as pool:
        working = pool.submit(work)
        while not working.done():
            with suppress(psutil.NoSuchProcess):
                started = [child for child in psutil.Process().children() if child not in earlier]
                family = [member for child in started for member in (child, *child.children(recursive=True))]
                peak = max(peak, peak_bytes(family))
            time.sleep(0.1)
    return working.result(), peak
