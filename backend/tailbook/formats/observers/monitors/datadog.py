"""Replies of Datadog's metrics query API, /api/v1/query."""

from collections import Counter

import numpy as np

from tailbook.formats.block import Block
from tailbook.formats.json_objects import JsonError, JsonObject, read_object
from tailbook.formats.naming import stated_unit
from tailbook.formats.observers.monitors.tags import RATE_UNITS, chosen_name, lasting_labels, plain_name
from tailbook.formats.stream import JSON_GAP
from tailbook.formats.text import Text
from tailbook.formats.timeline import Timeline
from tailbook.measure.units import Unit

_PLAIN_MEMBERS = rf'(?:"\w+": *(?:"[^"\n]*"|[\w.]+|\[[^][{{}}]*\]),{JSON_GAP})*'
_SERIES_KEY = r'"(?:aggr|attributes|pointlist|query_index|scope)":'
_MEASURES: dict[str, Unit] = {"time": "s", "bytes": "B"}
_COUNTED_FAMILIES = {"cache", "db", "disk", "general", "logging", "memory", "network", "system"}


class DatadogReply(Block):
    format = "datadog"
    tool = "datadog"
    observer = "Datadog"
    start = (
        rf'\{{{JSON_GAP}(?:{_PLAIN_MEMBERS}(?:"(?:res_type|resp_version|from_date)":'
        rf'|"series": *\[{JSON_GAP}\{{{JSON_GAP}{_PLAIN_MEMBERS}{_SERIES_KEY})'
        rf'|(?:"status": *"error",{JSON_GAP}(?:"code": *\d+,{JSON_GAP})?)?"errors": *\[{JSON_GAP}")'
    )

    def read(self, text: Text) -> None:
        try:
            reply = read_object(text)
            if cause := _error_of(reply):
                self.warn(f"this is an error reply, and holds no data: {cause[:300]}")
                return
            series = reply.children("series")
            if not series:
                self.warn("Datadog's reply has no series: the query matched nothing in its time range")
            chosen = chosen_name(self.source.input.name)
            names = [chosen or _name(each) for each in series]
            labels = lasting_labels(list(zip(names, _tags_apart(names, series), strict=True)))
            for each, name, own_labels in zip(series, names, labels, strict=True):
                self._read_series(each, name, own_labels)
        except JsonError as error:
            self.found = []
            self.warn(f"Datadog's reply is left out: {error}", error.line)

    def _read_series(self, series: JsonObject, name: str, labels: dict[str, str]) -> None:
        line = series.line_of("pointlist")
        try:
            points = np.array(series.get("pointlist") or np.empty((0, 2)), np.float64)  # null becomes NaN
        except (OverflowError, TypeError, ValueError) as error:
            raise JsonError("its points are not pairs of numbers", line) from error
        if points.shape[1:] != (2,) or not (abs(points[:, 0]) < 1e15).all() or (abs(points) > 1e100).any():
            raise JsonError("its points are not pairs of numbers", line)
        starts, values = points[np.argsort(points[:, 0])].T
        if missing := int(np.isnan(values).sum()):
            self.warn(
                f"{name} has no value at {missing} of its {len(values)} points, which are left out", line
            )
        if not len(values):
            return
        # A point is stamped with the start of its interval in milliseconds. The interval is in seconds.
        interval = max(series.number("interval"), 1e-3)
        timeline = Timeline.of(self, starts / 1000 + interval, starts[0] / 1000)
        timeline = timeline.lasting(np.full(len(values), interval), self.source.input.warmup)
        scale, unit = _unit_of(series)
        if unit is None and chosen_name(self.source.input.name):
            scale, unit = stated_unit(name.rpartition("_")[2]) or (1, None)
        self.found += timeline.level(self.subject(name, unit, labels, line), values * scale)


def _error_of(reply: JsonObject) -> str | None:
    errors = reply.get("errors") or reply.get("error")
    if errors:
        return "; ".join(map(str, errors)) if isinstance(errors, list) else str(errors)
    return str(reply.get("message") or "no cause is given") if reply.get("status") == "error" else None


def _name(series: JsonObject) -> str:
    return plain_name(str(series.get("metric") or series.get("expression") or ""))


def _tags_apart(names: list[str], series: list[JsonObject]) -> list[dict[str, str]]:
    """Where several queries give one name, as p99:x and max:x do, each has the label `query`, from 1."""
    numbers = [f"{each.number('query_index', 0) + 1:.0f}" for each in series]
    givers = Counter(name for name, _ in set(zip(names, numbers, strict=True)))
    return [
        _tags(each) | ({"query": number} if givers[name] > 1 else {})
        for name, number, each in zip(names, numbers, series, strict=True)
    ]


def _tags(series: JsonObject) -> dict[str, str]:
    tags = series.get("tag_set")
    return (
        {str(tag).partition(":")[0]: str(tag).partition(":")[2] for tag in tags}
        if isinstance(tags, list)
        else {}
    )


def _unit_of(series: JsonObject) -> tuple[float, Unit | None]:
    """Datadog gives [unit, per unit or null]. One with no base unit here, such as a core, stays as it is."""
    units = series.get("unit")
    amount, per = [*units, None, None][:2] if isinstance(units, list) else (None, None)
    if not isinstance(amount, JsonObject):
        return 1, None
    family, scale = str(amount.get("family")), amount.number("scale_factor", 1)
    unit = _MEASURES.get(family, "count" if family in _COUNTED_FAMILIES else None)
    if family == "percentage":  # a percent's scale factor is 1
        shares = {"percent": 0.01, "fraction": 1.0}
        share = shares.get(str(amount.get("name")))
        return (share, "ratio") if share and per is None else (1, None)
    if not isinstance(per, JsonObject):
        return (scale, unit) if unit else (1, None)
    seconds = per.number("scale_factor", 1)
    return (
        (scale / seconds, RATE_UNITS[unit])
        if unit and per.get("family") == "time" and seconds > 1e-12
        else (1, None)
    )
