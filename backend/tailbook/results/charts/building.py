"""The charts of some selections."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

from sqlalchemy.orm import Session

from tailbook.analysis.parameters import shorten
from tailbook.core.errors import BadInput
from tailbook.results import selections
from tailbook.results.charts import catalogue, groups
from tailbook.results.charts.drawing import draw
from tailbook.results.charts.groups import Group
from tailbook.results.charts.loading import Unpacker
from tailbook.results.charts.shapes import Chart, Entry, View
from tailbook.results.selections import Selection
from tailbook.runs.models import ACTIVE_STATES

_MOST_SOURCES = 600  # in one chart, before a collector's busiest are picked
_MOST_OF_WORKLOADS = 60


@dataclass(frozen=True)
class ChartSet:
    groups: list[Group]
    available: list[Entry]
    charts: list[Chart]
    notes: list[str]


class Choice(NamedTuple):
    selected: Sequence[Selection]
    groups: list[Group]
    notes: list[str]
    available: list[Entry]
    wanted: list[Entry]


def choose(db: Session, selectors: Sequence[str], chart_ids: Sequence[str], view: View) -> Choice:
    """The charts named, or else the main ones. Refuses whatever `build` would, but reads no packed data."""
    if view.start is not None and view.end is not None and view.start >= view.end:
        raise BadInput("end", "must be later than start")
    selected = selections.resolve(db, [("select", text) for text in selectors])
    drawn, notes = groups.split(db, selected)
    available = catalogue.entries(db, drawn)
    by_id = {entry.id: entry for entry in available}
    wanted = [_named(chart_id, by_id) for chart_id in dict.fromkeys(chart_ids)] or catalogue.main(available)
    return Choice(selected, drawn, notes, available, wanted)


def build(db: Session, selectors: Sequence[str], chart_ids: Sequence[str], view: View) -> ChartSet:
    selected, drawn, notes, available, wanted = choose(db, selectors, chart_ids, view)
    trimmed = [_trim(entry, len(drawn)) for entry in wanted]
    loaded = Unpacker(db, trimmed, view)
    charts = [draw(entry, drawn, loaded, view) for entry in trimmed]
    for chart, entry, whole in zip(charts, trimmed, wanted, strict=True):
        if len(entry.sources) < len(whole.sources):
            chart.notes.append(f"Only {len(entry.sources)} of {len(whole.sources)} metrics are drawn.")
    if not available and all(group.trials for group in drawn):
        notes.clear()  # they are about what is drawn
    if not available and any(run.state in ACTIVE_STATES for one in selected for run in one.runs):
        notes.append("Charts appear once a trial has finished.")
    elif not available:
        notes.append(
            "There is no series or histogram to draw. Collect the tool's logs or progress lines to get them."
        )
    return ChartSet(drawn, available, charts, notes)


def _named(chart_id: str, by_id: dict[str, Entry]) -> Entry:
    ids = [chart_id] if chart_id in by_id else list(dict.fromkeys(chart_id.split("|")))
    if unknown := [one for one in ids if one not in by_id]:
        known = shorten(", ".join(by_id), 600) or "no chart"
        raise BadInput("chart", f"there is no {unknown[0][:80]!r}; these have {known}")
    first, *others = (by_id[one] for one in ids)
    if any((other.kind, other.unit) != (first.kind, first.unit) for other in others):
        raise BadInput("chart", "only charts of one kind and one unit can be overlaid")
    sources = {(s.group, s.items[0]): s for entry in (first, *others) for s in entry.sources}
    return replace(first, overlaid=tuple(others), sources=list(sources.values()))


def _trim(entry: Entry, group_count: int) -> Entry:
    """Keeps an equal share of the room for each group."""
    room = (_MOST_SOURCES if entry.observed and not entry.overlaid else _MOST_OF_WORKLOADS) // group_count
    by_group = ([source for source in entry.sources if source.group == group] for group in range(group_count))
    return replace(entry, sources=[source for sources in by_group for source in sources[:room]])
