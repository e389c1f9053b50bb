"""Times reading a Go trace, from the file to its measurements, beside a bare loop on x/exp/trace."""

import resource
import shutil
import statistics
import subprocess
import tempfile
from collections.abc import Callable
from functools import partial
from pathlib import Path

from benchmarks._logs import pieces
from benchmarks._memory import with_peak
from benchmarks._timing import arguments, check, report, report_peak, report_ratio, report_time, seconds
from tailbook.embedded import go
from tailbook.formats.reading import Input, parse
from tailbook.ingest.go_traces import MODULE, readable
from tailbook.measure.kinds import Scalar

PROGRAMS = Path(__file__).parent / "go_programs"


def cpu_seconds() -> float:
    usages = map(resource.getrusage, (resource.RUSAGE_SELF, resource.RUSAGE_CHILDREN))
    return sum(usage.ru_utime + usage.ru_stime for usage in usages)


def cost(work: Callable[[], int], waits: int) -> tuple[float, float]:
    before = cpu_seconds()
    wall = seconds(lambda: check(work() == waits, "the two readers count different waits"))
    return wall, cpu_seconds() - before


def main() -> None:
    parser = arguments(__doc__, repeats=5)
    parser.add_argument("--waits", type=int, default=1_700_000)
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        trace, module = Path(folder) / "trace.out", Path(folder) / "bare"
        shutil.copytree(PROGRAMS / "bare", module)
        for name in ("go.mod", "go.sum"):  # the same version of the library
            shutil.copy(MODULE / name, module)
        bare_loop = go.built(module, print)
        go.built(MODULE, print)
        with trace.open("wb") as file:
            busy = [str(go.built(PROGRAMS / "busy", print)), f"-waits={options.waits}"]
            subprocess.run(busy, stdout=file, check=True)

        def bare() -> int:
            with trace.open("rb") as file:
                return int(subprocess.check_output([bare_loop], stdin=file))

        def tailbook() -> int:
            (block,) = parse(readable(Input(trace.name, partial(pieces, trace)))).blocks
            found = {m.metric.name: m.value for m in block.measurements if isinstance(m, Scalar)}
            return int(found["events"])

        waits = bare()
        report("trace", f"{trace.stat().st_size / 1e6:.1f} MB")
        report("waits", f"{waits:,}")
        for name, read in (("the bare read loop", bare), ("Tailbook's reader", tailbook)):
            report_peak(name, with_peak(read)[1])
        rounds = [(cost(bare, waits), cost(tailbook, waits)) for _ in range(options.repeats)]
    for index, clock in enumerate(("wall time", "CPU time")):
        theirs, ours = (statistics.median(each[side][index] for each in rounds) for side in (0, 1))
        report_time(f"bare read loop, {clock}", theirs)
        report_time(f"Tailbook, {clock}", ours)
        report_ratio(f"{clock} against the bare loop", ours / theirs, most=2)


if __name__ == "__main__":
    main()
