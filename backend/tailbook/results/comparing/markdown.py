"""Comparisons as GitHub Markdown, for a pull request."""

from collections.abc import Iterable, Sequence
from urllib.parse import urlencode

from tailbook.analysis import benchstat, parameters
from tailbook.analysis.verdicts import Row
from tailbook.analysis.wording import format_change
from tailbook.core.settings import settings
from tailbook.measure.units import format_value
from tailbook.results.comparing import commands, gate
from tailbook.results.comparing.comparisons import Comparison
from tailbook.results.markup import escape, fenced

COMMENT_CHARACTERS = 65_536  # the most that GitHub takes

_MOST_OTHERS = 100  # rows; a traced sweep has thousands, which would crowd the primary ones out of a comment
_COLUMNS = ("metric", "base", "candidate", "change", "95% interval", "n", "p", "verdict")


def render(comparisons: Sequence[Comparison]) -> str:
    blocks = [block for comparison in comparisons for block in _blocks(comparison)]
    return "\n\n".join([*blocks, fenced(commands.again(comparisons), "sh")]) + "\n"


def comment(comparisons: Sequence[Comparison]) -> str:
    """Under the gate's outcome and a link. One that GitHub would refuse keeps only its sentences."""
    first = comparisons[0]
    sides = [first.base, *(one.candidate for one in comparisons)]
    query = {
        "run": [side.selector.fixed_to(side.runs[0].id) for side in sides],
        **{"primary": first.primary, "ignore": first.ignore, "threshold": first.threshold},
    }
    page = f"{settings().public_url}/compare?{urlencode(query, doseq=True)}"
    why = "" if all(map(gate.is_judged, comparisons)) else "A primary metric is missing. "
    head = f"### Performance gate: {gate.of(comparisons)}\n\n{why}[Open in Tailbook](<{page}>)"
    if len(whole := f"{head}\n\n{render(comparisons)}") <= COMMENT_CHARACTERS:
        return whole
    sentences = (f"**{escape(one.sentence)}**" for one in comparisons)
    return "\n\n".join([head, *sentences, "The tables are too long for a comment."]) + "\n"


def _blocks(comparison: Comparison) -> Iterable[str]:
    judgement = comparison.judgement
    yield f"**{escape(comparison.sentence)}**"
    primary = [row for row in judgement.rows if row.primary]
    if primary and comparison.threshold:
        rows = [[*_cells(row), f"{row.threshold * 100:g}%"] for row in primary]
        yield _table((*_COLUMNS, "threshold"), rows)
    elif primary:
        yield _table(_COLUMNS, map(_cells, primary))
    notes = [finding.message for finding in comparison.findings] + comparison.notes
    notes += dict.fromkeys(f"{row.metric}: {row.note}" for row in primary if row.note)
    notes += [one.sentence for one in comparison.excluded]
    notes += [
        f"Only the {cell.side} has {parameters.describe(cell.params) or 'trials'}."
        for cell in judgement.unmatched
    ]
    dots = [dot for row in judgement.rows for dot in row.trials if dot.use == "clipped"]
    if clipped := sorted({(dot.run_id, dot.position) for dot in dots}):
        which = ", ".join(f"trial {position} of run {run_id}" for run_id, position in clipped)
        notes.append(f"Clipped as outliers: {which}.")
    if any(max(row.n) > 1 for row in primary):
        notes.append("Values are the means that were tested, so they may differ from a run's medians.")
    if notes:
        yield "\n".join(f"- {escape(note)}" for note in notes)
    if comparison.differences:
        rows = [
            [
                f"{d.kind} {d.name}",
                *("–" if v is None else parameters.shorten(v, 120) for v in (d.base, d.candidate)),
            ]
            for d in comparison.differences
        ]
        yield _table(("what differed", "base", "candidate"), rows)
    if others := [row for row in judgement.rows if not row.primary]:
        count = f"{len(others):,}"
        if len(others) > _MOST_OTHERS:
            others.sort(key=lambda row: row.verdict not in ("better", "worse"))
            count = f"{_MOST_OTHERS} of {count}, the changed ones first"
        yield f"<details><summary>Other metrics ({count})</summary>"
        yield _table(_COLUMNS, map(_cells, others[:_MOST_OTHERS]))
        yield "</details>"
    if comparison.benchstat:
        yield "<details><summary>As benchstat would say</summary>"
        yield from map(_benchstat, comparison.benchstat)
        yield "</details>"


def _benchstat(table: benchstat.Table) -> str:
    def value(centre: float, spread: str) -> str:
        return format_value(centre, table.unit) + (f" ± {spread}" if spread else "")

    rows = [
        [
            line.name,
            value(line.base, line.base_range),
            value(line.candidate, line.candidate_range),
            f"{line.delta} (p={line.p:.3f} n={line.n[0]}+{line.n[1]})" if line.n else line.delta,
        ]
        for line in table.lines
    ]
    return _table((escape(table.metric), "base", "candidate", "vs base"), rows)


def _cells(row: Row) -> list[str]:
    return [
        f"{row.metric} at {parameters.describe(row.params)}" if row.params else row.metric,
        format_value(row.base, row.unit),
        format_value(row.candidate, row.unit),
        "–" if row.change is None else format_change(row.change),
        " to ".join(map(format_change, row.interval)) if row.interval else "–",
        f"{row.n[0]}+{row.n[1]}",
        "–" if row.p is None else f"{row.p:.2g}",
        row.verdict,
    ]


def _table(columns: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    lines = [columns, ["---"] * len(columns), *([escape(cell) for cell in row] for row in rows)]
    return "\n".join(f"| {' | '.join(line)} |" for line in lines)
