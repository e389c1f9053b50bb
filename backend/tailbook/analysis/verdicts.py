"""From the trials of two sides to a verdict for each metric of each cell, and one for the whole."""

from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Iterable, Sequence
from dataclasses import dataclass, field, replace
from itertools import product
from typing import Literal

from tailbook.analysis import across_cells, parameters, primary, statistics, wording
from tailbook.analysis.noise import ALPHA
from tailbook.analysis.repeats import History, Repeats
from tailbook.analysis.rows import Method, Row, Verdict, row_of
from tailbook.analysis.samples import Cell, Reading, Sample, line_up
from tailbook.measure.metric import Metric, MetricPattern

THRESHOLD = 0.02  # where no spec sets one

Tolerance = Callable[[str], float | None]  # given a metric's key

__all__ = ["THRESHOLD", "Judgement", "Method", "Row", "Unmatched", "Verdict", "judge"]


@dataclass(frozen=True)
class Unmatched:
    side: Literal["base", "candidate"]
    params: dict[str, object]


@dataclass
class Judgement:
    method: Method
    threshold: float
    overlapping: bool  # some trial is on both sides, so nothing is tested
    verdict: Verdict = "inconclusive"
    rows: list[Row] = field(default_factory=list)
    across_cells: list[Row] = field(default_factory=list)  # those that say what no single cell does
    missing_primary: list[str] = field(default_factory=list)
    lacking_sides: set[str] = field(default_factory=set)  # of `missing_primary`
    unmatched: list[Unmatched] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    separating_labels: set[str] = field(default_factory=set)  # all that keeps some primary metrics apart
    names: dict[str, str] = field(default_factory=dict)  # of the metrics, as a person would say them
    empty_sides: list[str] = field(default_factory=list)  # those in which no trial counts


def judge(
    base: Sequence[Sample],
    candidate: Sequence[Sample],
    *,
    patterns: Sequence[str] = (),
    ignore: Collection[str] = (),
    threshold: float = THRESHOLD,
    tolerance: Tolerance = lambda metric: None,
    history: History = list,
) -> Judgement:
    """A metric's `tolerance` replaces the threshold, and a loss within it is never called worse."""
    same_runs = {sample.run_id for sample in base} == {sample.run_id for sample in candidate}
    overlapping = not {s.trial_id for s in base}.isdisjoint(s.trial_id for s in candidate)
    paired = same_runs and all(sample.interleaved for sample in (*base, *candidate))
    judgement = Judgement("paired" if paired else "runs", threshold, overlapping)
    if same_runs and not paired:
        judgement.notes.append(
            "These imported trials are not known to have run in turns, so each side counts as one sample. "
            "If they did, mark the import as interleaved."
        )
    repeats, metrics = Repeats(history, ignore), set()
    missing: list[tuple[Cell, list[str]]] = []
    for cell in line_up(base, candidate, ignore):
        if cell.base and cell.candidate:
            metrics |= _metrics((*cell.base, *cell.candidate))
            missing.append((cell, _judge_cell(judgement, cell, patterns, repeats)))
        else:
            judgement.unmatched.append(Unmatched("base" if cell.base else "candidate", cell.params))
    judgement.missing_primary = _placed(missing)
    if not any(row.primary for row in judgement.rows) and not judgement.missing_primary:
        judgement.missing_primary = list(dict.fromkeys(patterns))
    judgement.notes = list(dict.fromkeys(judgement.notes + _left_out(base, candidate, paired)))
    judgement.names = wording.spoken_names(metrics)
    judgement.empty_sides = [
        name for name, side in (("base", base), ("candidate", candidate)) if not _metrics(side)
    ]
    if other_runs := max((row.other_runs for row in judgement.rows), default=0):
        judgement.method = "history"
        judgement.notes.append(
            f"The noise between runs is learned from {other_runs} others with the same cell, spec and hosts."
        )
    judgement.rows.sort(key=_rank)
    _decide(judgement, tolerance)
    return judgement


def _rank(row: Row) -> tuple[bool, ...]:
    """Primary rows first; then those with a direction, and of them the workload's before its observers'."""
    if row.primary:
        return (False,)
    return True, not row.better, row.metric.partition(".")[0] in primary.OBSERVERS


def _decide(judgement: Judgement, tolerance: Tolerance) -> None:
    pooled = across_cells.pooled(judgement.rows) if judgement.method == "paired" else []
    _correct_for_many_tests(judgement.rows + pooled)
    for row in judgement.rows + pooled:
        tolerated = tolerance(row.metric)
        row.threshold = tolerated or judgement.threshold
        row.verdict, row.note = _row_verdict(row)
        if row.verdict == "worse" and tolerated and row.change is not None and abs(row.change) <= tolerated:
            row.verdict, row.note = "inconclusive", "The loss is within its threshold; the interval is not."
    primary_rows = [row for row in judgement.rows if row.primary]
    said = {(row.metric, row.verdict) for row in primary_rows}
    for row in pooled:
        is_news = (row.metric, "inconclusive") in said and (row.metric, row.verdict) not in said
        if is_news and row.verdict in ("better", "worse") and row.interval:
            judgement.across_cells.append(row)
            low, high = map(wording.format_change, row.interval)
            judgement.notes.append(
                f"No single cell's {judgement.names[row.metric]} is clearly {row.verdict}, but the geometric "
                f"mean of all {row.cells} is: {low} to {high}, p = {row.p:.2g}."
            )
    judgement.verdict = _overall({row.verdict for row in primary_rows + judgement.across_cells})
    if judgement.verdict == "same" and judgement.missing_primary:
        judgement.verdict = "inconclusive"


def _judge_cell(judgement: Judgement, cell: Cell, patterns: Sequence[str], repeats: Repeats) -> list[str]:
    """Adds the cell's rows, and returns the primary metrics that have none."""
    of_base, of_candidate = _metrics(cell.base), _metrics(cell.candidate)
    measured = of_base | of_candidate
    chosen = dict.fromkeys(primary.choose(patterns, measured))
    before, after = _by_metric(cell.base), _by_metric(cell.candidate)
    method = None if judgement.overlapping else judgement.method
    compared = set()
    for metric in dict.fromkeys([*chosen, *sorted(measured, key=lambda metric: metric.key)]):
        if metric not in of_base or metric not in of_candidate:
            continue
        sides = before[metric], after[metric]
        if len(units := {reading.unit for side in sides for _, reading in side}) > 1:
            names = " and ".join(sorted(unit or "no stated unit" for unit in units))
            judgement.notes.append(f"{metric.key} is not compared, because it is in both {names}.")
        else:
            judgement.rows.append(
                row_of(metric, cell.params, sides, method, repeats, primary=metric in chosen)
            )
            compared.add(metric)
    missing = [text for text in patterns if not any(map(MetricPattern.parse(text).matches, measured))]
    for side, own in (("base", of_base), ("candidate", of_candidate)):
        if missing or not own.issuperset(chosen):
            judgement.lacking_sides.add(side)
    missing += [metric.key for metric in chosen if metric not in compared]
    judgement.separating_labels |= _separating_labels(
        [metric for metric in chosen if metric not in of_candidate], of_candidate - of_base
    )
    return missing


def _placed(missing: Sequence[tuple[Cell, Sequence[str]]]) -> list[str]:
    """Each name with its cell, unless every cell lacks it."""
    cells = Counter(name for _, names in missing for name in set(names))
    placed = (
        name if cells[name] == len(missing) else f"{name} at {parameters.describe(cell.params)}"
        for cell, names in missing
        for name in names
    )
    return list(dict.fromkeys(placed))


def _separating_labels(of_base: Iterable[Metric], of_candidate: Collection[Metric]) -> set[str]:
    return {
        name
        for one, other in product(of_base, of_candidate)
        if replace(one, labels=other.labels) == other
        for name, _ in one.labels.items() ^ other.labels.items()
    }


def _metrics(samples: Iterable[Sample]) -> set[Metric]:
    return set().union(*(sample.readings for sample in samples if not sample.excluded))


def _by_metric(samples: Iterable[Sample]) -> dict[Metric, list[tuple[Sample, Reading]]]:
    found: dict[Metric, list[tuple[Sample, Reading]]] = defaultdict(list)
    for sample in samples:
        for metric, reading in sample.readings.items():
            found[metric].append((sample, reading))
    return found


def _correct_for_many_tests(rows: Iterable[Row]) -> None:
    """Primary rows are one family, since any of them can decide. So are the cells of each other metric."""
    families: dict[str | None, list[tuple[Row, float]]] = defaultdict(list)
    for row in rows:
        if row.p is not None:
            families[None if row.primary else row.metric].append((row, row.p))
    for family in families.values():
        for (row, _), adjusted in zip(family, statistics.holm([p for _, p in family]), strict=True):
            row.p = adjusted


def _row_verdict(row: Row) -> tuple[Verdict, str | None]:
    if row.p is None:
        return "inconclusive", "Too few independent samples to tell a change from noise."
    if row.unclipped_interval and max(map(abs, row.unclipped_interval)) <= row.threshold:
        return "same", None
    if row.p >= ALPHA:
        return "inconclusive", None
    if row.better is None:
        return "inconclusive", "It changed, but the metric does not say which direction is better."
    return "better" if (row.candidate > row.base) == (row.better == "higher") else "worse", None


def _overall(verdicts: set[Verdict]) -> Verdict:
    if "worse" in verdicts:
        return "mixed" if "better" in verdicts else "worse"
    if "better" in verdicts:
        return "better"
    return "same" if verdicts == {"same"} else "inconclusive"


def _left_out(base: Sequence[Sample], candidate: Sequence[Sample], paired: bool) -> list[str]:
    sides = {"base": base, "candidate": candidate}
    notes = []
    for flag, one, many in (
        ("failed", "failed or was invalid, and is left out", "failed or were invalid, and are left out"),
        ("excluded", "is excluded", "are excluded"),
    ):
        counts = {name: sum(getattr(sample, flag) for sample in side) for name, side in sides.items()}
        if total := sum(counts.values()):
            which = " and ".join(_share(name, n, len(sides[name])) for name, n in counts.items() if n)
            partners = f", with {'its partner' if total == 1 else 'their partners'} in the round" * paired
            notes.append(f"{wording.capital(which)} {one if total == 1 else many}{partners}.")
    return notes


def _share(side: str, count: int, trials: int) -> str:
    if count < trials:
        return f"{count} of the {side}'s {trials} trials"
    return f"the {side}'s only trial" if trials == 1 else f"all {trials} of the {side}'s trials"
