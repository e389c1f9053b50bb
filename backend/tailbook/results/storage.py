"""Writing a trial's measurements, and reading packed ones back."""

from collections.abc import Sequence
from dataclasses import dataclass

from sqlalchemy import delete, insert
from sqlalchemy.orm import Session

from tailbook.analysis.findings.trials import drift
from tailbook.measure import histograms, packing
from tailbook.measure.kinds import Histogram, Kind, Measurement, Scalar, Series, Table
from tailbook.results import metrics
from tailbook.results.models import PackedMeasurement, StoredMetric, StoredScalar


@dataclass(frozen=True)
class Prepared:
    """A measurement with its columns worked out, so that packing holds no transaction open."""

    measurement: Measurement
    columns: dict[str, object]


def prepare(m: Measurement, *, artifact_id: int | None, warmup: float = 0) -> Prepared:
    place: dict[str, object] = {"artifact_id": artifact_id, "line": m.line or None}
    if isinstance(m, Scalar):
        return Prepared(m, place | {"value": float(m.value)})
    packed = {
        "kind": m.kind,
        "timed": isinstance(m, Series) or (isinstance(m, Histogram) and m.intervals is not None),
        "warmup": warmup,
        "drift": drift(m, warmup) if isinstance(m, Series) else None,
        "data": packing.pack(histograms.tidied(m) if isinstance(m, Histogram) else m),
    }
    return Prepared(m, place | packed)


def replace_measurements(db: Session, trial_id: int, prepared: Sequence[Prepared]) -> None:
    metric_ids = metrics.register(db, [one.measurement for one in prepared])
    for table in (StoredScalar, PackedMeasurement):
        db.execute(delete(table).where(table.trial_id == trial_id))
        rows = [
            {"trial_id": trial_id, "position": position, "metric_id": metric_ids[position], **one.columns}
            for position, one in enumerate(prepared)
            if isinstance(one.measurement, Scalar) == (table is StoredScalar)
        ]
        if rows:
            db.execute(insert(table), rows, execution_options={"render_nulls": True})


def unpack(
    kind: Kind, data: bytes, stored: StoredMetric, line: int | None, *, timed: bool = True
) -> Series | Histogram | Table:
    return packing.unpack(
        kind,
        data,
        metric=stored.identity,
        unit=stored.unit,
        better=stored.better,
        line=line or 0,
        timed=timed,
    )
