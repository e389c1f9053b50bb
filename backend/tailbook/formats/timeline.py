"""When a sampler's intervals ended, and which of them count towards a summary."""

import math
import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import datetime
from typing import Self

import numpy as np
from numpy.typing import NDArray

from tailbook.formats.block import Block
from tailbook.formats.evidence import Basis, Figure, Rule, Subject
from tailbook.formats.series import after_warmup, period_of
from tailbook.measure.kinds import Floats

_DAY = 86400
_DECIMALS = 3  # of a second, in times
_WHOLE_SHARE = 0.9
UNIX_TIMES = 1e9  # a stamp below this is a time of day
_DATE = r"(?:\d{1,4}[-/.]\d\d?[-/.]\d{1,4}[T ]+|[A-Z][a-z]{2} +[A-Z][a-z]{2} +\d\d? +)"
STAMP = (
    rf"(?:1\d{{9}}(?:\.\d+)?|(?:Time: +)?{_DATE}?\d\d?:\d\d:\d\d(?:[.,]\d+)?"
    r"(?: *[AaPp][Mm])?(?:Z|[-+]\d\d:?\d\d| [A-Z]{3,4})?(?: \d{4})?:?)"
)
_STAMP = re.compile(STAMP)
_TIME_OF_DAY = re.compile(r"(\d\d?):(\d\d):(\d\d(?:\.\d+)?) *([AP]M)?", re.IGNORECASE)


def read_stamp(text: str) -> float | None:
    """Unix time where the text names its zone. Otherwise the time of day: 05/07 may be either month."""
    if len(text) > 50 or not _STAMP.fullmatch(text):
        return None
    if not (clock := _TIME_OF_DAY.search(text)):
        return float(text)
    if "T" in text and re.search(r"\d(?:Z|[-+]\d\d:?\d\d)$", text):
        try:
            return datetime.fromisoformat(text).timestamp()
        except ValueError:
            return None
    hours = int(clock[1]) % 12 + 12 * (clock[4].upper() == "PM") if clock[4] else int(clock[1])
    return hours * 3600 + int(clock[2]) * 60 + float(clock[3])


def taken_at(block: Block, began: float, ended: float | None) -> float:
    """A reading under way as the step started may hold its first events, so it is dated within the step."""
    started = block.source.input.started
    return max(began, started + 10**-_DECIMALS) if started and ended and ended > started else began


def past_midnight(stamps: Floats) -> Floats:
    """Times of day that go on counting when the clock wraps round."""
    wraps = np.cumsum(np.diff(stamps, prepend=stamps[:1]) < -_DAY / 2)
    return stamps + wraps.astype(np.float64) * _DAY


@dataclass(frozen=True)
class Timeline:
    times: Floats
    widths: Floats
    kept: NDArray[np.bool_]  # the intervals that follow the warm-up, and touch the step
    origin: float | None = None
    has_clock: bool = False
    step_seconds: float | None = None  # set where a collector's intervals may lie outside its step

    @classmethod
    def counted(cls, count: int) -> Self:
        return cls(np.arange(1.0, count + 1), np.ones(count), np.ones(count, bool))

    @classmethod
    def of(cls, block: Block, stamps: Sequence[float] | Floats, begin: float = math.nan) -> Self:
        """`stamps` end the intervals and `begin` starts the first; NaN where none was printed."""
        ends = np.array(stamps, np.float64)
        if len(ends) > 2 and math.isnan(ends[-1]):  # the rest that a tool prints as it exits
            ends[-1] = ends[-2] + (period_of(past_midnight(ends[:-1])) or math.nan)
        if len(ends) and math.isnan(begin):
            begin = ends[0] - (period_of(past_midnight(ends)) or math.nan)
        edges = past_midnight(np.append(begin, ends))
        if not (np.diff(edges) >= 0).all() or not edges[-1] > edges[0]:
            if len(ends) > 1:
                cause = (
                    "has no timestamps" if np.isnan(ends).all() else "has timestamps missing or out of order"
                )
                block.warn(f"this output {cause}, so its times count intervals, not seconds")
            return cls.counted(len(ends))
        given = block.source.input
        if given.collector and given.started and begin < UNIX_TIMES:  # collectors print the time in UTC
            edges += round((given.started - begin) / _DAY) * _DAY
            begin = edges[0]
        origin = (given.started or begin) if begin > UNIX_TIMES else None
        times, widths = np.round(edges[1:] - (origin or begin), _DECIMALS), np.diff(edges)
        if not widths.all():  # a clock of whole seconds repeats itself when intervals are short or late
            widths = np.full(len(widths), widths.mean())
        whole = cls(times, widths, np.ones(len(times), bool), origin, True, given.seconds if origin else None)
        timeline = whole.lasting(widths, given.warmup)
        if not (timeline.kept & (timeline.overlaps >= _WHOLE_SHARE * widths)).any() and given.collector:
            mend = "" if block.tool == "datadog" else ", or shorten `interval`"  # Datadog chooses its own
            block.warn(
                f"no whole interval was measured, so rates are too low or missing; lengthen the step{mend}"
            )
        return timeline

    def lasting(self, widths: Floats, warmup: float) -> Self:
        """For a source that states each interval's length, and may leave gaps between them."""
        lasting = replace(self, widths=widths)
        return replace(lasting, kept=after_warmup(self.times, widths, warmup) & (lasting.overlaps > 0))

    @property
    def overlaps(self) -> Floats:
        """The seconds of each interval that lie within the step."""
        if self.step_seconds is None:
            return np.where(self.widths > 0, self.widths, np.inf)  # an instant is within it too
        inside: Floats = np.minimum(self.times, self.step_seconds) - np.maximum(self.times - self.widths, 0)
        return np.maximum(inside, 0)

    def _typical(self, among: NDArray[np.bool_]) -> NDArray[np.bool_]:
        """Without the intervals at the step's edges, which would look like dips, unless they are all."""
        whole = among & (self.overlaps >= _WHOLE_SHARE * self.widths)
        return whole if whole.any() else among & (self.overlaps > 0)

    @property
    def basis(self) -> Basis:
        """That of a summary. Without a clock, the warm-up cannot be told from the rest."""
        return Basis.WINDOWS if self.has_clock else Basis.PRINTED

    def series(
        self,
        subject: Subject,
        values: Floats,
        rule: Rule | None = None,
        stat: str | None = None,
        weights: Floats | None = None,
    ) -> list[Figure]:
        """A value for each interval, NaN where there is none. One interval without a clock is no series."""
        known = self._typical(np.isfinite(values))
        if not known.any() or not (self.has_clock or len(values) > 1):
            return []
        series = subject.series(self.times[known], values[known], stat, origin=self.origin)
        known_weights = None if weights is None else weights[known]
        return [Figure(series, Basis.WINDOWS, rule if self.has_clock else None, known_weights)]

    def mean(self, values: Floats, weights: Floats | float = 1) -> float | None:
        """Over the time after the warm-up."""
        shares = self.widths * weights
        used = self._typical(self.kept & np.isfinite(values) & (shares > 0))
        if used.sum() == 1:
            return float(values[used][0])
        return float(np.average(values[used], weights=shares[used])) if used.any() else None

    def level(self, subject: Subject, values: Floats, rule: Rule | None = None) -> list[Figure]:
        """A rate or a gauge: its series, and its mean."""
        mean = self.mean(values)
        means = [] if mean is None else [Figure(subject.scalar(mean), self.basis, rule)]
        return means + self.series(subject, values, rule)

    def total(self, subject: Subject, amounts: Floats, rule: Rule = "add") -> list[Figure]:
        """The sum after the warm-up."""
        used = self.kept & np.isfinite(amounts)
        return [Figure(subject.scalar(amounts[used].sum()), self.basis, rule)] if used.any() else []
