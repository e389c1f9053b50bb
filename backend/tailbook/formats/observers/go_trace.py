"""Scheduling latency, as `library/gotrace` sums up a Go execution trace. Its times are nanoseconds."""

import re
from collections.abc import Sequence

import numpy as np

from tailbook.formats.block import Block
from tailbook.formats.cells import Cells
from tailbook.formats.evidence import Basis, Distribution, Evidence, Figure, Rule, scalars
from tailbook.formats.json_objects import JsonError, JsonObject, read_object
from tailbook.formats.observers.schedstat import SPIKE_COLUMNS
from tailbook.formats.text import Text
from tailbook.formats.timeline import Timeline
from tailbook.measure.kinds import Floats
from tailbook.measure.units import Unit

_WINDOW_SECONDS = 0.1
_SPIKE_SECONDS = 1e-3
_WORST_COLUMNS: dict[str, Unit | None] = {
    "start": "s",
    "wait": "s",
    "goroutine": None,
    "woken by": None,
    "runnable within 1 ms": "count",
    "most woken by": None,
    "woken by that": "count",
}


class GoTrace(Block):
    format = "go-trace"
    tool = "schedstat"  # whose report gives the same figures, so that the two compare
    observer = "Go scheduling"
    start = r'\{"tailbook_go_trace":1,'

    def read(self, text: Text) -> None:
        try:
            summary = read_object(text)
            if warning := summary.get("problem") or _shortcoming(summary):
                self.warn(str(warning)[:1000])
            if windows := summary.children("windows"):
                self.found = self._evidence(summary, windows)
        except JsonError as error:
            self.warn(f"this summary of a Go trace is left out: {error}", error.line)

    def _evidence(self, summary: JsonObject, windows: Sequence[JsonObject]) -> list[Evidence]:
        starts, p99, highest, sums = (_column(windows, key) / 1e9 for key in ("start", "p99", "max", "sum"))
        counts, kept = _column(windows, "count"), np.array([each.get("kept") is True for each in windows])
        if not (np.diff(starts) > 0).all() or not (counts > 0).all():
            raise JsonError("its windows are empty or out of order", self.first_line)
        times, widths = np.round(starts + _WINDOW_SECONDS, 3), np.full(len(windows), _WINDOW_SECONDS)
        timeline = Timeline(times, widths, kept, summary.number("origin", 0) or None, has_clock=True)
        subject, waits = self.subject("latency", "s"), summary.child("waits")
        count, total = int(waits.number("count")), waits.number("sum") / 1e9
        stats = {stat: waits.number(stat) / 1e9 for stat in ("min", "p50", "p90", "p99", "max")}
        known = scalars(subject, stats | {"mean": total / count}) if count > 0 else {}
        histogram = self._cells(windows).histogram(subject, timeline, total)
        spikes = np.column_stack((starts, p99, highest, counts))[kept & (p99 > _SPIKE_SECONDS)]
        figures: list[tuple[str, Unit, float, Rule]] = [
            ("events", "count", count, "add"),
            ("latency_spikes", "count", len(spikes), "add"),
            ("duration", "s", summary.number("span") / 1e9, "max"),
        ]
        return [
            Distribution(subject, Basis.SAMPLES, count, known, histogram),
            *timeline.series(subject, sums / counts, "mean", "mean", counts),
            *timeline.series(subject, p99, None, "p99"),
            *timeline.series(subject, highest, "max", "max"),
            *(
                Figure(self.subject(name, unit).scalar(value), Basis.SAMPLES, rule)
                for name, unit, value, rule in figures
                if known
            ),
            *self.table("spikes", SPIKE_COLUMNS, spikes.tolist(), Basis.SAMPLES),
            *self.table("worst_waits", _WORST_COLUMNS, map(_row, summary.children("worst")), Basis.SAMPLES),
        ]

    def _cells(self, windows: Sequence[JsonObject]) -> Cells:
        damaged = JsonError("its buckets are damaged", self.first_line)
        try:
            buckets = [np.array(each.get("buckets"), np.int64).reshape(-1, 3) for each in windows]
        except (OverflowError, TypeError, ValueError) as error:
            raise damaged from error
        lows, highs, counts = np.concatenate(buckets).T
        if not len(counts) or not ((lows < highs) & (counts > 0)).all():
            raise damaged
        rows = np.repeat(np.arange(len(windows)), [len(each) for each in buckets])
        return Cells(rows, lows / 1e9, highs / 1e9, counts)


def _column(windows: Sequence[JsonObject], key: str) -> Floats:
    return np.array([each.number(key) for each in windows], np.float64)


def _row(wait: JsonObject) -> tuple[str | float, ...]:
    return (
        wait.number("start") / 1e9,
        wait.number("length") / 1e9,
        f"G{wait.number('goroutine')}",
        str(wait.get("cause")),
        wait.number("crowd"),
        str(wait.get("common_cause")),
        wait.number("common_count"),
    )


def _shortcoming(summary: JsonObject) -> str | None:
    error = str(summary.get("error", "")).partition("\n")[0][:200]
    if version := re.search(r"unsupported (?:trace )?version go (1\.\d+)", error):
        return f"this trace has the format of Go {version[1]}, and Tailbook reads those of Go 1.11 to 1.26"
    if error and summary.get("windows"):
        end = summary.number("read_to") / 1e9
        return f"this Go trace is cut short or damaged, so its figures end at {end:.1f} s ({error})"
    if error:
        return f"this Go trace is cut short or damaged before any part that can be used ({error})"
    if not summary.child("waits").number("count"):
        return "this Go trace holds no wait within the step's time, or none after the warm-up"
    return None
