"""Which charts some groups have, and the stored measurements behind each trace. Reads no packed data."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace

from sqlalchemy import select
from sqlalchemy.orm import Session

from tailbook.analysis.primary import OBSERVERS, without_parts
from tailbook.core.queries import among_given, json_rows
from tailbook.measure.kinds import Kind
from tailbook.measure.metric import Metric
from tailbook.measure.units import Unit
from tailbook.results.charts import naming
from tailbook.results.charts.groups import Group
from tailbook.results.charts.kinds import KINDS
from tailbook.results.charts.shapes import ChartKind, Entry, Item, Source
from tailbook.results.models import PackedMeasurement as Packed
from tailbook.results.models import StoredMetric

_OTHERS_BY_DEFAULT = 6
_HEATMAPS_BY_DEFAULT = 4  # panels
_COLLECTORS_BY_DEFAULT = 8


_ITEMS = (
    select(StoredMetric, json_rows([getattr(Packed, name) for name in Item._fields]))
    .join_from(StoredMetric, Packed)
    .where(among_given(Packed.trial_id, "trials"), Packed.kind != "table")
    .group_by(StoredMetric.id)
)


def entries(db: Session, groups: Sequence[Group]) -> list[Entry]:
    trial_ids = {trial.id for group in groups for trial in group.trials}
    measured = db.execute(_ITEMS, {"trials": list(trial_ids)}).all()
    stored = {metric.id: metric for metric, _ in measured}
    of_trial: dict[int, list[Item]] = defaultdict(list)
    for item in sorted(Item._make(row) for _, rows in measured for row in rows):
        of_trial[item.trial_id].append(item)

    alike: dict[tuple[ChartKind, str, Unit | None], list[Source]] = defaultdict(list)
    tools: dict[tuple[str, int], set[str]] = defaultdict(set)
    for index, group in enumerate(groups):
        for kind, source in _sources(
            index, [item for trial in group.trials for item in of_trial[trial.id]], stored
        ):
            alike[kind, source.stored.name, source.stored.unit].append(source)
            tools[source.stored.name, index].add(source.stored.source)
    apart = {
        (name, tool)
        for (name, _), some in tools.items()
        for tool in some
        if len(some) > 1 and tool in OBSERVERS
    }
    found = []
    for (kind, name, unit), sources in alike.items():
        by_tool: dict[str, list[Source]] = defaultdict(list)
        for source in sources:
            by_tool[source.stored.source if (name, source.stored.source) in apart else ""].append(source)
        for tool, some in by_tool.items():
            found += _with_parts(Entry(kind, name, unit, some, tool))
    return sorted(found, key=_display_order)


def main(available: Sequence[Entry]) -> list[Entry]:
    """The workload's usual charts, and a few of the collectors' over time."""
    usual = [
        entry
        for entry in available
        if not entry.part
        and entry.drawn_as.is_main
        and (entry.kind != "heatmap" or len(entry.sources) <= _HEATMAPS_BY_DEFAULT)
    ]
    workload = [entry for entry in usual if not entry.observed]
    chosen = [entry for entry in workload if entry.name in naming.MAIN] or workload[:_OTHERS_BY_DEFAULT]
    observed = [entry for entry in usual if entry.observed]
    headlines = [entry for entry in observed if _headline_place(entry) is not None]
    if not chosen:
        return (headlines or observed)[:_COLLECTORS_BY_DEFAULT]
    return chosen + [entry for entry in headlines if entry.kind == "time"][:_COLLECTORS_BY_DEFAULT]


def _sources(
    group: int, items: Sequence[Item], stored: dict[int, StoredMetric]
) -> list[tuple[ChartKind, Source]]:
    alike: dict[tuple[Kind, StoredMetric], list[Item]] = defaultdict(list)
    for item in items:
        alike[item.kind, stored[item.metric_id]].append(item)
    whole = {
        kind: set(without_parts([m.identity for k, m in alike if k == kind]))
        for kind in ("series", "histogram")
    }
    over_time = {
        m.identity for (kind, m), some in alike.items() if kind == "histogram" and any(i.timed for i in some)
    }
    sources: list[tuple[ChartKind, Source]] = []
    for (kind, m), some in alike.items():
        if m.identity not in whole[kind]:
            continue
        is_superseded = kind == "series" and over_time and replace(m.identity, stat=None) in over_time
        if is_superseded and not _is_watched_peak(m):
            continue  # the histogram's percentiles say more than the tool's own mean
        timed = [item for item in some if item.timed]
        for chart in KINDS.values():
            if chart.suits(kind, m.unit) and (drawn := timed if chart.is_over_time else some):
                sources.append((chart, Source(group, m, drawn)))
    return sources


def _is_watched_peak(m: StoredMetric) -> bool:
    """A tracer's maximum shows the one long wait that its p99 hides."""
    return m.stat == "max" and m.source in OBSERVERS


def _with_parts(entry: Entry) -> list[Entry]:
    """The chart itself leaves out a collector's breakdown, by device or by call, of a total that it has."""
    label_sets: dict[tuple[int, str], set[frozenset[tuple[str, str]]]] = defaultdict(set)
    for source in entry.sources:
        label_sets[source.group, source.stored.source].add(frozenset(source.stored.labels.items()))
    if all(len(some) == 1 for some in label_sets.values()):
        return [entry]
    fewest = {key: min(map(len, some)) for key, some in label_sets.items()}
    broadest = {key: [one for one in some if len(one) == fewest[key]] for key, some in label_sets.items()}
    totals = []
    parts: dict[str, list[Source]] = defaultdict(list)
    for source in entry.sources:
        m = source.stored
        labels = frozenset(m.labels.items())
        if m.source not in OBSERVERS or not any(total < labels for total in broadest[source.group, m.source]):
            totals.append(source)
        if labels:
            parts[Metric("", "", labels=m.labels).key].append(source)
    return [
        replace(entry, sources=totals),
        *(replace(entry, part=part, sources=some) for part, some in parts.items()),
    ]


def _headline_place(entry: Entry) -> int | None:
    return naming.headline_place(entry.sources[0].stored.source, entry.name)


def _display_order(entry: Entry) -> tuple[bool, int, str, str, str, int, str]:
    if entry.observed:
        place = _headline_place(entry)
    else:
        place = naming.MAIN.index(entry.name) if entry.name in naming.MAIN else None
    return (
        entry.observed,
        len(naming.HEADLINES) if place is None else place,
        entry.sources[0].stored.source if entry.observed else "",
        entry.name,
        entry.part,
        list(KINDS).index(entry.kind),
        entry.unit or "",
    )
