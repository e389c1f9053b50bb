"""The sentence that opens a comparison."""

from collections.abc import Mapping, Sequence

from tailbook.analysis import parameters
from tailbook.analysis.noise import MOST_ROUNDS
from tailbook.analysis.settling import settling
from tailbook.analysis.verdicts import Judgement, Row
from tailbook.analysis.wording import NAMED, capital, rounded_change, some
from tailbook.analysis.wording import format_change as format_change
from tailbook.measure.units import format_value


def opening(judgement: Judgement, base: str, candidate: str) -> str:
    rows = [row for row in judgement.rows if row.primary]
    if not rows:
        return f"{capital(candidate)} cannot be judged against {base}: {_why_nothing(judgement)}."
    decided = [row for row in rows if row.verdict in ("better", "worse")] + judgement.across_cells
    unsure = [row for row in rows if row.verdict == "inconclusive"]
    changes = _changes(decided or unsure or rows, judgement.names)
    subject, thresholds = capital(candidate), {row.threshold for row in rows}
    within = f"within {max(thresholds) * 100:g}%" if len(thresholds) == 1 else "within each threshold"
    text = {
        "better": f"{subject} is better than {base}: {changes}.",
        "worse": f"{subject} is worse than {base}: {changes}.",
        "mixed": f"{subject} is a trade-off against {base}: {changes}.",
        "same": f"{subject} is the same as {base}, {within}: {changes}.",
        "inconclusive": f"{subject} against {base} is inconclusive: {changes}.",
    }[judgement.verdict]
    if judgement.verdict == "better" and (doubts := _doubts(rows)):
        text += f" It may have a cost that is not settled: {_changes(doubts, judgement.names)}."
    if judgement.missing_primary:
        return f"{text} {capital(_missing(judgement))}."
    return f"{text} {_why_unsure(judgement, rows)}" if judgement.verdict == "inconclusive" else text


def _missing(judgement: Judgement) -> str:
    whose = f", which the {min(judgement.lacking_sides)} lacks" if len(judgement.lacking_sides) == 1 else ""
    return f"there is nothing to compare for {some(judgement.missing_primary)}{whose}"


def _doubts(rows: Sequence[Row]) -> list[Row]:
    """Those that went the wrong way by more than the threshold, though perhaps by chance."""
    return [
        row
        for row in rows
        if row.verdict == "inconclusive"
        and row.better
        and (row.change or 0) * (1 if row.better == "lower" else -1) > row.threshold
    ]


def _changes(rows: Sequence[Row], names: Mapping[str, str]) -> str:
    if len(rows) > NAMED:
        largest = sorted(rows, key=lambda row: -abs(row.change or 0))
        # A trade-off must show both of its sides.
        leaders: dict[str, Row] = {row.verdict: row for row in reversed(largest) if row.verdict != "same"}
        rows = sorted(largest, key=lambda row: leaders.get(row.verdict) is not row)
    return some([_change(row, names[row.metric]) for row in rows])


def _change(row: Row, name: str) -> str:
    place = f" at {parameters.describe(row.params)}" if row.params else ""
    if row.cells > 1:
        place = f" over {row.cells} cells together"
    if row.change is None:
        return f"{name} from 0 to {format_value(row.candidate, row.unit)}{place}"
    return f"{name} {rounded_change(row.change)}{place}"


def _why_unsure(judgement: Judgement, rows: Sequence[Row]) -> str:
    if judgement.overlapping:
        return "Some trials are on both sides."
    if not (need := settling(judgement)):
        return "A metric changed that does not say which direction is better."
    if need.is_hopeless:
        return f"With this much noise, even {MOST_ROUNDS} rounds would not settle it: try longer trials."
    if need.done:
        if not need.estimated:
            return f"That is too few rounds to tell a change from noise: try {need.rounds}."
        return f"About {need.rounds} rounds, {need.rounds - need.done} more than these, should settle it."
    is_untested = all(row.p is None and row.n == (1, 1) for row in rows)
    why = "One run a side cannot tell a change from noise" if is_untested else "Runs vary too much to tell"
    if need.estimated:
        return f"{why}; about {need.rounds} interleaved rounds should settle it."
    return f"{why}; try {need.rounds} interleaved rounds."


def _why_nothing(judgement: Judgement) -> str:
    if judgement.empty_sides:
        return f"the {' and the '.join(judgement.empty_sides)} gave no results that count"
    sides = {cell.side for cell in judgement.unmatched}
    if not judgement.rows and len(sides) == 2:
        return "no cell with results has the same parameters on both sides"
    if labels := " and ".join(sorted(judgement.separating_labels)):
        return f"their metrics differ in {labels}; ignore {labels} to compare them all the same"
    if judgement.missing_primary:
        return _missing(judgement)
    return "they have no measured metric in common"
