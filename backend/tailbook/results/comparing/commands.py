"""The shell commands that run a comparison again."""

import shlex
from collections.abc import Sequence

from tailbook.results.comparing.comparisons import Comparison


def again(comparisons: Sequence[Comparison]) -> str:
    """`rerun` keeps the spec's version and the uploaded files, which options of `run` cannot name."""
    first = comparisons[0]
    sides = [first.base, *(one.candidate for one in comparisons)]
    runs = dict.fromkeys(run.id for side in sides for run in side.runs if run.execution)
    compare = [
        *("tailbook", "compare", *(side.selector.text for side in sides)),
        *(f"--primary={text}" for text in first.primary),
        *(f"--ignore={text}" for text in first.ignore),
        *(f"--threshold={text}" for text in first.threshold),
    ]
    lines = ["# Make this comparison", shlex.join(compare)]
    if runs:
        lines += ["# Measure again, then compare the new runs", *(f"tailbook rerun {n} --wait" for n in runs)]
    if any(one.rerun and one.rerun.request for one in comparisons):
        lines += ["# Or settle it in one interleaved run", shlex.join([*compare, "--settle"])]
    return "\n".join(lines)
