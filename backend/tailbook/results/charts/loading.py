"""Fetches the packed measurements behind some charts, and unpacks each when it is drawn."""

from collections.abc import Sequence

from sqlalchemy import select
from sqlalchemy.orm import Session

from tailbook.core.errors import Conflict
from tailbook.core.queries import among_given
from tailbook.measure.kinds import Measurement
from tailbook.results import storage
from tailbook.results.charts.shapes import Entry, Item, View
from tailbook.results.models import PackedMeasurement as Packed
from tailbook.results.models import StoredMetric

# By metric and not by position, which parsing again in the meantime may have changed.
_DATA = select(Packed.trial_id, Packed.metric_id, Packed.kind, Packed.data).where(
    among_given(Packed.trial_id, "trials"), among_given(Packed.metric_id, "metrics")
)


class Unpacker:
    """A series is dropped once it is drawn: fresh memory for all of them would cost more than the unpacking.

    A histogram is kept, since several charts draw it, and so may the next of a report's pins.
    """

    def __init__(self, db: Session, entries: Sequence[Entry], view: View) -> None:
        self._metrics: dict[Item, StoredMetric] = {}
        self._timed: set[Item] = set()
        for entry in entries:
            typical_only = entry.drawn_as.is_over_time and not (view.band and entry.drawn_as.has_band)
            for source in entry.sources:
                items = source.items[: 1 if typical_only else None]
                self._metrics |= dict.fromkeys(items, source.stored)
                self._timed.update(items if entry.drawn_as.is_over_time else ())

        trial_ids = {item.trial_id for item in self._metrics}
        earlier: dict[tuple[Item, bool], Measurement] = db.info.get("histograms", {})
        self._histograms = {key: m for key, m in earlier.items() if key[0].trial_id in trial_ids}
        db.info["histograms"] = self._histograms

        lacking = [item for item in self._metrics if (item, item in self._timed) not in self._histograms]
        trials, metrics = {item.trial_id for item in lacking}, {item.metric_id for item in lacking}
        rows = db.connection().execute(_DATA, {"trials": list(trials), "metrics": list(metrics)})
        self._data = {(trial_id, metric_id, str(kind)): data for trial_id, metric_id, kind, data in rows}

    def __getitem__(self, item: Item) -> Measurement:
        timed = item in self._timed
        if kept := self._histograms.get((item, timed)):
            return kept
        if not (data := self._data.get((item.trial_id, item.metric_id, item.kind))):
            raise Conflict("A trial was parsed again just now; ask once more.")
        unpacked = storage.unpack(item.kind, data, self._metrics[item], item.line, timed=timed)
        if item.kind == "histogram":
            self._histograms[item, timed] = unpacked
        return unpacked
