"""A run's answer: the views that its spec's `answer` names, or else its `compare`, and their sentences."""

from contextlib import suppress
from dataclasses import dataclass, field

from sqlalchemy.orm import Session

from tailbook.analysis import parameters, wording
from tailbook.analysis.selectors import condition
from tailbook.analysis.sweeps import Summary
from tailbook.core.errors import BadInput
from tailbook.results import selections, summaries
from tailbook.results.comparing import comparisons
from tailbook.results.layers import spikes
from tailbook.results.layers import view as layers
from tailbook.results.sweeps import building, cells
from tailbook.results.sweeps.measures import Measures
from tailbook.results.sweeps.shapes import Asked, Measure, Panel, Sweep, SweepKind
from tailbook.runs.models import Run
from tailbook.spec import plan
from tailbook.spec.schema import AnswerKind, AnswerView, Spec

_SENTENCES_OF_A_SWEEP = 6  # its page has the rest


@dataclass(frozen=True)
class Answer:
    view: AnswerKind
    title: str | None
    sentences: list[str]
    sweep: Sweep | None = None
    sides: list[str] = field(default_factory=list)  # a verdict's selectors, the baseline first


def of_run(db: Session, run: Run) -> list[Answer]:
    if not run.version or not any(trial.state == "succeeded" for trial in run.trials):
        return []
    spec = run.version.spec
    has_sides = spec.compare and len(run.matrix.get(spec.compare.by, [])) > 1
    views = spec.answer or ([AnswerView(view="verdict")] if has_sides else [])
    return [_answer(db, run, spec, view) for view in views if plan.applies(spec, view, run.params)]


def _answer(db: Session, run: Run, spec: Spec, asked: AnswerView) -> Answer:
    try:
        match asked.view:
            case "verdict":
                return _verdict(db, run, spec, asked)
            case "layers":
                sentence = layers.build(db, [str(run.id)], None).sentence
                return Answer(asked.view, asked.title, [sentence or "Fewer than two layers were traced."])
            case "spikes":
                return Answer(asked.view, asked.title, spikes.sentences(db, str(run.id)))
            case kind:
                return _sweep(db, run, asked, kind)
    except BadInput as refusal:
        return Answer(asked.view, asked.title, [f"The view {asked.view} does not suit this run: {refusal}"])


def _verdict(db: Session, run: Run, spec: Spec, asked: AnswerView) -> Answer:
    assert spec.compare, "the spec's checks see to it"
    by, baseline = spec.compare.by, parameters.as_text(spec.compare.baseline)
    values = sorted(map(parameters.as_text, run.matrix.get(by, [])), key=lambda value: value != baseline)
    if len(values) < 2:
        return Answer("verdict", asked.title, [f"This run has one {by}, so there is nothing to compare."])
    sides = [f"{run.id}:{condition(by, value)}" for value in values]
    found = comparisons.compare(db, sides[0], sides[1:], primary=[], ignore=[])
    return Answer("verdict", asked.title, [one.sentence for one in found], sides=sides)


def _sweep(db: Session, run: Run, asked: AnswerView, kind: SweepKind) -> Answer:
    """Parameters that this run does not sweep, and metrics that it lacks, are passed over."""
    (selection,) = selections.resolve(db, [("run", str(run.id))])
    measures = Measures(db, {trial.id for trial in selection.trials if trial.state == "succeeded"})
    metrics = []
    for text in asked.metrics:
        with suppress(BadInput):
            metrics.append(measures.named(text))
    swept = {one.name for one in cells.split([selection])[0]}
    at = {name: parameters.as_text(value) for name, value in asked.at.items() if name in swept}
    if not (free := swept - at.keys()):
        trials = [
            trial
            for trial in selection.trials
            if all(parameters.means(text, trial.params[name]) for name, text in at.items())
        ]
        shown = metrics or measures.headlines(summaries.primary_patterns(run))
        values = [cells.Cell({}, trials).summary(measures.values(m), counts=m.unit == "count") for m in shown]
        return Answer(kind, asked.title, _figures(asked.title, shown, values))
    x, colour, facet = (
        name if name in {*free, ""} else None for name in (asked.x, asked.colour, asked.facet)
    )
    if not x and free <= {colour, facet}:
        colour = facet = None
    names = [one.metric for one in metrics] if len(metrics) == 2 or kind not in ("load", "tradeoff") else []
    held = [f"{name}={text}" for name, text in at.items()]
    sweep = building.build(db, [str(run.id)], Asked(kind, x, colour, facet, held, names, within=asked.within))
    return Answer(kind, asked.title, _sentences(sweep, asked.title), sweep)


def _sentences(sweep: Sweep, title: str | None) -> list[str]:
    points = [point for panel in sweep.panels for point in panel.points if any(point.values)]
    if sweep.view == "table" and len(points) == 1:
        return _figures(title, sweep.metrics, points[0].values)
    eventful_first = sorted(
        sweep.panels, key=lambda panel: (not _marked(panel, "collapse"), not panel.has_fall)
    )
    found = [
        f"{panel.label}: {sentence}" if panel.label else sentence
        for panel in eventful_first
        for sentence in [*(f"Recommended: {label}." for label in _marked(panel, "choice")), *panel.sentences]
    ]
    is_steady = not any(panel.has_fall for panel in sweep.panels)
    if sweep.view == "load" and sweep.x and sweep.x.ordered and points and is_steady:
        found.insert(0, f"No collapse was seen up to {sweep.x.label(max(point.x for point in points))}.")
    if (unsaid := len(found) - _SENTENCES_OF_A_SWEEP) > 0:
        found[_SENTENCES_OF_A_SWEEP:] = [f"The sweep has {unsaid} more."]
    return found + [note for note in sweep.notes if found and note == building.ONE_SAMPLE]


def _marked(panel: Panel, mark: str) -> list[str]:
    return [point.label for point in panel.points if mark in point.marks]


def _figures(title: str | None, metrics: list[Measure], values: list[Summary | None]) -> list[str]:
    found = [(metric, value) for metric, value in zip(metrics, values, strict=True) if value]
    said = [f"{metric.name} is {metric.shown(value)}" for metric, value in found]
    # The run's tables show medians.
    averaged = ", on average over the trials" if any(value.n > 1 for _, value in found) else ""
    return [f"{title or 'In this run'}: {wording.listed(said)}{averaged}."] if said else []
