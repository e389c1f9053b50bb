"""`make bench`: runs benchmarks one after the other, and ends with their ratios and peak memory.

Without names it runs those that have a goal. `python -m benchmarks.NAME --help` has each one's options.
"""

import argparse
import subprocess
import sys
from pathlib import Path

WITH_GOALS = [
    *("parse_logs", "ingest", "charts", "history", "posting"),
    *("engine", "go_trace", "compare_page", "collectors"),
]
_IN_SUMMARY = ("(goal: ", "peak memory", " lost (", "Skipped")


def run(name: str) -> tuple[list[str], bool]:
    """Its lines for the summary, and whether its answers were right."""
    print(f"\n== {name}", flush=True)
    kept = []
    with subprocess.Popen(
        [sys.executable, "-um", f"benchmarks.{name}"], stdout=subprocess.PIPE, text=True
    ) as one:
        for line in one.stdout or ():
            print(line, end="", flush=True)
            if any(mark in line for mark in _IN_SUMMARY):
                kept.append(line.rstrip())
    return kept, one.returncode == 0


def main() -> None:
    known = sorted(path.stem for path in Path(__file__).parent.glob("[!_]*.py"))
    parser = argparse.ArgumentParser(prog="python -m benchmarks", description=__doc__)
    parser.add_argument("names", nargs="*", metavar="NAME", help=f"all, or any of {', '.join(known)}")
    names = parser.parse_args().names or WITH_GOALS
    if unknown := set(names) - {"all", *known}:
        parser.error(f"no such benchmark: {', '.join(sorted(unknown))}")
    results = {name: run(name) for name in (known if "all" in names else names)}
    print("\n== Summary")
    for name, (lines, succeeded) in results.items():
        for line in lines if succeeded else [*lines, "FAILED; its output is above"]:
            print(f"{name:14}{line}")
    sys.exit(not all(succeeded for _, succeeded in results.values()))


if __name__ == "__main__":
    main()
