"""Whether comparisons let a change through."""

from collections.abc import Sequence
from typing import Literal

from tailbook.results.comparing.comparisons import Comparison

Gate = Literal["passed", "failed", "inconclusive"]


def is_judged(comparison: Comparison) -> bool:
    judgement = comparison.judgement
    return not judgement.missing_primary and any(row.primary for row in judgement.rows)


def of(comparisons: Sequence[Comparison]) -> Gate:
    """The worst candidate decides. One that could not be judged at all fails."""
    judgements = [comparison.judgement for comparison in comparisons]
    if not all(map(is_judged, comparisons)) or any(one.verdict in ("worse", "mixed") for one in judgements):
        return "failed"
    return "inconclusive" if any(one.verdict == "inconclusive" for one in judgements) else "passed"
