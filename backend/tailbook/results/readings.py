"""Stored trials as the samples that the analysis reads."""

from collections import defaultdict
from collections.abc import Collection, Iterable

from sqlalchemy import select
from sqlalchemy.orm import Session

from tailbook.analysis.samples import Reading
from tailbook.core.queries import among
from tailbook.measure.kinds import Table
from tailbook.measure.metric import Metric, MetricPattern
from tailbook.results import metrics, storage
from tailbook.results.models import PackedMeasurement as Packed
from tailbook.results.models import StoredScalar


def scalars(db: Session, trial_ids: Iterable[int]) -> dict[int, dict[Metric, Reading]]:
    """By trial id, each in the order in which its tool printed them."""
    rows = db.execute(
        select(StoredScalar.trial_id, StoredScalar.metric_id, StoredScalar.value)
        .where(among(StoredScalar.trial_id, trial_ids))
        .order_by(StoredScalar.trial_id, StoredScalar.position)
    ).all()
    stored = {
        metric_id: (m.identity, m.unit, m.better)
        for metric_id, m in metrics.by_id(db, {row.metric_id for row in rows}).items()
    }
    readings: dict[int, dict[Metric, Reading]] = defaultdict(dict)
    for trial_id, metric_id, value in rows:
        metric, unit, better = stored[metric_id]
        readings[trial_id][metric] = Reading(value, unit, better)
    return readings


def tables(db: Session, trial_ids: Collection[int], pattern: str) -> dict[int, list[Table]]:
    """By trial id."""
    stored = {m.id: m for m in metrics.matching(db, MetricPattern.parse(pattern))}
    found: dict[int, list[Table]] = defaultdict(list)
    wanted = select(Packed).where(among(Packed.trial_id, trial_ids), among(Packed.metric_id, stored))
    for row in db.scalars(wanted.order_by(Packed.trial_id, Packed.position)) if stored else ():
        if isinstance(table := storage.unpack(row.kind, row.data, stored[row.metric_id], row.line), Table):
            found[row.trial_id].append(table)
    return found
