"""Time the parsers on texts that could make them slow, at two sizes, and on a gigabyte of junk."""

import time

import numpy as np

from tailbook.formats.reading import Input, parse

LINES = 3000
CHUNK_BYTES = 4 << 20

# What comes once, and a line that is repeated with its number.
TEXTS = {
    "workload": ("", "{0}.0s 0 10.0 10.0 1.0 2.0 3.0 4.0 read\n"),
    "sysbench": ("", "[ {0}s ] thds: 4 tps: 9.4 qps: 20.9 lat (ms,95%): 42.61 err/s: 0.00\n"),
    "ycsb": ("", "{0} sec: 5 operations; 5.5 current ops/sec; [READ: Count=5, Max=9, Avg=2.5]\n"),
    "go-bench": ("goos: linux\n", "BenchmarkGet-8 100 {0} ns/op 16 B/op\n"),
    "noisy go-bench": ("goos: linux\n", "BenchmarkGet-8 100 {0} ns/op\nA line of its own\n"),
    "table": ("clients,tps,p99 (ms)\n", "{0},{0}.5,2.25\n"),
    "long table row": ("a|b\n-|-\n1|2\n", "{0} / 2 | " + " " * 400),
    "long fio line": ("read: IOPS=1, BW=", "{0}" + "1" * 400),
}


def main(lines: int = LINES) -> None:
    print(f"{'text':16}{lines:>10,}×{lines * 10:>10,}×{'growth':>8}")
    for name, (head, line) in TEXTS.items():
        times = []
        for count in (lines, lines, lines * 10):  # the first compiles patterns
            data = (head + "".join(map(line.format, range(1, count + 1)))).encode()
            times.append(_cpu_seconds_to_parse([data]))
        print(f"{name:16}{times[1]:>9.3f} s{times[2]:>9.3f} s{times[2] / times[1]:>7.1f}×")
    log = b"2024-01-01 10:00:00 INFO request served in 12 ms, status 200 OK\n"
    junk = {
        "random bytes": np.random.default_rng(1).bytes(CHUNK_BYTES),
        "log lines": log * (CHUNK_BYTES // len(log)),
    }
    for name, chunk in junk.items():
        print(f"1 GiB of {name}: {_cpu_seconds_to_parse([chunk] * 256):.1f} s")


def _cpu_seconds_to_parse(chunks: list[bytes]) -> float:
    start = time.process_time()
    parse(Input("stdout", lambda: chunks))
    return time.process_time() - start


if __name__ == "__main__":
    main()
