"""Time every format's parser on a sample made long, at a usual size and at ten times that.

python -m benchmarks.parsers

The samples are the tests' own, and the corpus where there is one. Each is made long in two ways: as many
blocks, and as one block whose middle line repeats. Some formats without a sample are written here.
The time is this process's CPU time.
"""

import argparse
import gc
import sys
import time
from collections.abc import Callable, Iterator
from datetime import UTC, datetime
from functools import partial
from pathlib import Path
from typing import NamedTuple

from benchmarks._timing import check
from tailbook.formats.reading import parse, read_trial
from tailbook.formats.registry import FORMATS
from tests.formats.outputs import FIXTURES, SHARED, text_input

_FOLDERS = (FIXTURES, FIXTURES.parent / "observers/fixtures", SHARED / "corpus")
# A head, a record in which `{n}` and `{time}` count up, and a tail.
_WRITTEN = {
    "custom": ("", "tailbook: m{n}=1{n} ops/s\n", ""),
    "table": ("| clients | tps |\n|---|---|\n", "| {n} | 1{n} |\n", ""),
    "ycsb-status": ("", "{n} sec: {n}0 operations; 10 current ops/sec; [READ: Count=10, Avg=1{n}]\n", ""),
    "schedstat": (
        "--- Scheduling Latency ---\nEvents: 9\n--- Latency Spikes ---\n",
        "t={n}00ms p99=2ms max=3ms 9 events\n",
        "",
    ),
    "bpftrace-iops": ("", "Parent 'postgres' IOPS: {n}\n", ""),
    "bpftrace-queries": ("", "[7] Query done : ({n}) :{n}: select {n}\n", ""),
    "tailbook-samples": ("tailbook-samples: host\n", "at 1700{n:06}\nlevel load count {n}\n", ""),
    "prometheus-query": (
        '{"status":"success","data":{"resultType":"matrix","result":[{"metric":{},"values":[[0,"0"]',
        ',[{n},"{n}"]',
        "]}]}}",
    ),
    "tailbook-trace": (
        "tailbook-trace: query\n",
        '{{"type": "printf", "data": "tb_tick 1700{n:06} {n}000000000"}}\n'
        '{{"type": "map", "data": {{"@tb_count": {{"0,1024": {n}0, "0,2048": {n}00, "0,4096": {n}}}}}}}\n'
        '{{"type": "map", "data": {{"@tb_sum": {{"0": {n}000000}}}}}}\n'
        '{{"type": "printf", "data": "tb_printed"}}\n',
        "end 1701000000\n",
    ),
    "go-trace": (
        '{"tailbook_go_trace":1,"span":1e14,"waits":{"count":9,"sum":90,"min":1,"p50":9,"p90":9,"p99":9,"max":9},'
        '"worst":[],"windows":[{"start":0,"count":1,"sum":9,"p99":9,"max":9,"buckets":[8,10,1]}',
        ',{{"start":{n}00000000,"kept":true,"count":9,"sum":90,"p99":2e6,"max":3e6,"buckets":[8,10,5,12,14,4]}}',
        "]}",
    ),
    "workload-histograms": (
        "",
        '{{"Name":"read","Hist":{{"LowestTrackableValue":100000,"SignificantFigures":1,"Counts":['
        + ",".join(map(str, range(320)))
        + ']}},"Elapsed":1000000000,"Now":"{time}"}}\n',
        "",
    ),
}


class Case(NamedTuple):
    format: str
    shape: str
    file_name: str
    make: Callable[[int], bytes]  # of about so many bytes


def many_blocks(sample: bytes, size: int) -> bytes:
    return (sample + b"\n") * max(1, size // len(sample))


def long_block(sample: bytes, size: int) -> bytes:
    lines = (sample + b"\n").splitlines(keepends=True)
    middle = (len(lines) - 1) // 2
    lines[middle] *= max(1, (size - len(sample)) // len(lines[middle]))
    return b"".join(lines)


def smallest_samples() -> dict[str, Path]:
    """By format, and of those in which it is the only one where there are such."""
    paths = [path for folder in _FOLDERS for path in sorted(folder.rglob("*")) if path.is_file()]
    found = {
        path: {block.format for block in parse(text_input(path.read_bytes(), path.name)).blocks}
        for path in paths
    }
    best_last = sorted(paths, key=lambda path: (len(found[path]), path.stat().st_size), reverse=True)
    return {format: path for path in best_last for format in found[path]}


def written(format: str, size: int) -> bytes:
    head, record, tail = _WRITTEN[format]
    numbers = range(1, size // len(record))
    records = (record.format(n=n, time=datetime.fromtimestamp(1.7e9 + n, UTC).isoformat()) for n in numbers)
    return "".join([head, *records, tail]).encode()


def cases() -> Iterator[Case]:
    for format, path in smallest_samples().items():
        yield Case(format, "many blocks", path.name, partial(many_blocks, path.read_bytes()))
        yield Case(format, "a long block", path.name, partial(long_block, path.read_bytes()))
    for format in _WRITTEN:
        found = [one.format for one in parse(text_input(written(format, 5000))).blocks if one.measurements]
        check(format in found, f"what was written as {format} was read as {found}")
        yield Case(format, "written here", "stdout", partial(written, format))


def cpu_seconds(case: Case, size: int) -> tuple[float, int]:
    data = case.make(size)
    gc.freeze()  # or whichever case meets a full collection would pay for all that is loaded
    start = time.process_time()
    read_trial([text_input(data, case.file_name)])
    return time.process_time() - start, len(data)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--kilobytes", type=int, default=50, help="the usual size")
    parser.add_argument("--only", nargs="+", metavar="FORMAT")
    options = parser.parse_args()
    size, found = options.kilobytes * 1000, sorted(cases(), key=lambda case: case.format)
    print(f"{'':44}{'usual':>10}{'ten times':>12}{'growth of the time a byte':>28}")
    for case in (case for case in found if not options.only or case.format in options.only):
        cpu_seconds(case, size)  # imports and compiles what it needs
        (usual, few), (large, many) = (cpu_seconds(case, size * scale) for scale in (1, 10))
        times = f"{usual * 1000:>7,.0f} ms{large * 1000:>9,.0f} ms"
        print(f"{f'{case.format}, {case.shape}':44}{times}{large / many / (usual / few):>27.1f}×", flush=True)
    if missing := sorted({block.format for block in FORMATS} - {case.format for case in found}):
        sys.exit(f"Not timed, for want of a sample: {', '.join(missing)}")


if __name__ == "__main__":
    main()
