"""One view of the sweep in some selections."""

from collections.abc import Sequence

from sqlalchemy.orm import Session

from tailbook.results import selections, summaries
from tailbook.results.sweeps import cells, choosing, load, tradeoff
from tailbook.results.sweeps.cells import Cell
from tailbook.results.sweeps.measures import Measures
from tailbook.results.sweeps.shapes import Asked, Dimension, Panel, Point, Sweep
from tailbook.runs.models import ACTIVE_STATES

_MOST_PANELS = 12
_MEANS = "Values are means, geometric where they can be, so they may differ from the run's medians."
ONE_SAMPLE = "Each cell has one sample, so noise cannot be told from a difference."


def build(db: Session, selectors: Sequence[str], asked: Asked) -> Sweep:
    selected = selections.resolve(db, [("select", text) for text in selectors])
    dimensions, found = cells.split(selected)
    running = any(run.state in ACTIVE_STATES for one in selected for run in one.runs)
    sweep = Sweep(len(found), running, dimensions, within=asked.within)
    if not found:
        sweep.notes.append("No parameter varies within these selections, so there is no sweep.")
        return sweep
    choosing.arrange(sweep, asked)
    measures = Measures(db, {t.id for cell in found for t in cell.trials if t.state == "succeeded"})
    if not measures.keys or not (x := sweep.x):
        sweep.notes.append("No trial has succeeded with a measurement, so there is nothing to draw yet.")
        return sweep
    choosing.view_and_metrics(sweep, asked, measures, summaries.primary_patterns(selected[0].runs[0]))
    sweep.available = sorted({*measures.keys, *(one.metric for one in sweep.metrics)})

    held = choosing.held(sweep, asked, min(found, key=lambda cell: tuple(cell.place.values())).place)
    sweep.at = {one.name: one.values[held[one.name]] for one in dimensions if one.name in held}
    shown = _fitting(sweep, [cell for cell in found if held.items() <= cell.place.items()])
    sweep.panels = _panels(sweep, shown, measures)
    for panel in sweep.panels:
        if sweep.view == "tradeoff":
            tradeoff.read(sweep, panel)
        elif sweep.view == "load" and x.ordered:
            load.read(sweep, panel, x)
    sweep.notes = list(dict.fromkeys([*sweep.notes, *measures.notes, *_cautions(sweep, x, shown)]))
    return sweep


def _fitting(sweep: Sweep, shown: list[Cell]) -> list[Cell]:
    limits = [(sweep.facet, _MOST_PANELS)]
    if sweep.view in ("lines", "load"):
        limits.append((sweep.colour, choosing.MOST_COLOURS))
    for dimension, most in limits:
        if dimension and len(dimension.values) > most:
            shown = [cell for cell in shown if cell.place[dimension.name] < most]
            sweep.notes.append(
                f"Only the first {most} of the {len(dimension.values)} values of {dimension.name} are drawn."
            )
    return shown


def _panels(sweep: Sweep, shown: Sequence[Cell], measures: Measures) -> list[Panel]:
    values = [(measures.values(one), one.unit == "count") for one in sweep.metrics]
    telling = [one for one in sweep.dimensions if one != sweep.facet and one.name not in sweep.at]
    roles = (sweep.facet, sweep.colour, sweep.x)
    panels: dict[int, Panel] = {}
    placed = [([cell.place[role.name] if role else 0 for role in roles], cell) for cell in shown]
    for (facet, colour, x), cell in sorted(placed, key=lambda one: one[0]):
        panels.setdefault(facet, Panel(sweep.facet.label(facet) if sweep.facet else "")).points.append(
            Point(
                label=", ".join(one.label(cell.place[one.name]) for one in telling),
                x=x,
                colour=colour,
                selector=cell.selector,
                failed=sum(trial.state in ("failed", "invalid") for trial in cell.trials),
                values=[cell.summary(by_trial, counts=counts) for by_trial, counts in values],
            )
        )
    return list(panels.values())


def _cautions(sweep: Sweep, x: Dimension, shown: Sequence[Cell]) -> list[str]:
    points = [point for panel in sweep.panels for point in panel.points]
    sizes = [value.n for point in points for value in point.values if value]
    gaps, failed = sum(None in point.values for point in points), sum(point.failed for point in points)
    excluded = sum(trial.state == "excluded" for cell in shown for trial in cell.trials)
    notes = {
        "A run has not finished, so this may change.": sweep.running,
        f"Excluded trials are left out: {excluded}.": excluded > 0,
        "No cell has these values together.": not points,
        f"Failed or invalid trials are left out: {failed}.": failed > 0,
        f"Cells without a value are gaps: {gaps} of {len(points)}.": gaps > 0,
        ONE_SAMPLE: set(sizes) == {1},
        _MEANS: max(sizes, default=0) > 1,
        "Bands and whiskers are 95% confidence intervals.": max(sizes, default=0) > 1
        and sweep.view not in ("heatmap", "table"),
        "A value from one sample has no interval.": 1 in sizes and max(sizes) > 1,
        "Where a cell was measured in several runs, each run's median is one sample.": any(
            len({trial.run_id for trial in cell.trials}) > 1 for cell in shown
        ),
        f"The values of {x.name} have no order, so no knee is looked for.": sweep.view == "load"
        and not x.ordered,
    }
    unknown = [one.name for one in sweep.metrics if sweep.view == "tradeoff" and not one.better]
    return [
        *(note for note, applies in notes.items() if applies),
        *(f"Less {metric} is taken to be better." for metric in unknown),
    ]
