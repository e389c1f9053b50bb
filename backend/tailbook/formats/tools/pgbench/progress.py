"""The lines that `pgbench -P` prints while it runs."""

import re
from collections.abc import Hashable, Sequence
from itertools import pairwise
from typing import Self

import numpy as np

from tailbook.formats.block import Block
from tailbook.formats.evidence import Basis, Distribution, Evidence, Figure, scalars
from tailbook.formats.inputs import Source
from tailbook.formats.printed import DECIMAL
from tailbook.formats.series import after_warmup, period_of, rate_figures, window_widths
from tailbook.formats.text import Text
from tailbook.formats.tools.pgbench.runs import pair_in_order
from tailbook.formats.tools.pgbench.summary import summaries_among
from tailbook.measure.kinds import Floats

_LINE = re.compile(
    rf"progress: (?P<time>{DECIMAL}) s, (?P<tps>{DECIMAL}) tps, lat (?:(?P<mean>{DECIMAL})|-?nan) ms"
    rf"(?: stddev (?:(?P<stddev>{DECIMAL})|-?nan))?(?:, (?P<errors>{DECIMAL}) failed)?"
    rf"(?:, lag (?:(?P<lag>{DECIMAL})|-?nan) ms)?(?:, (?P<skipped>{DECIMAL}) skipped)?"
    rf"(?:, (?P<retried>{DECIMAL}) retried, (?P<retries>{DECIMAL}) retries)?",
    re.IGNORECASE,
)
_FIELDS = list(_LINE.groupindex)
_EXPONENTS = ["e-3" if name in ("mean", "stddev", "lag") else "" for name in _FIELDS]  # from milliseconds
_EPOCH_TIMES = 1e9  # --progress-timestamp prints Unix times in the same place


class PgbenchProgress(Block):
    format = "pgbench-progress"
    tool = "pgbench"
    start = r"progress: +[\d.]+ +s, +[\d.]+ +tps"

    def __init__(self, source: Source, line: int) -> None:
        super().__init__(source, line)
        self._rows: list[tuple[float, ...]] = []  # by _FIELDS, with NaN for what was not printed

    def read(self, text: Text) -> None:
        while match := _LINE.fullmatch(" ".join((text.peek() or "")[:1000].split())):
            cells = zip(match.groups(), _EXPONENTS, strict=True)
            row = tuple(float(digits + exponent) if digits else np.nan for digits, exponent in cells)
            if self._rows and row[0] <= self._rows[-1][0]:
                return
            self._rows.append(row)
            text.advance()
        if not self._rows:
            self.warn("this progress line is cut short or garbled, and is left out")
            text.advance()

    def absorb(self, following: Self) -> bool:
        if self._rows and following._rows and following._rows[0][0] <= self._rows[-1][0]:
            return False
        self._rows += following._rows
        return True

    @classmethod
    def executions(cls, blocks: Sequence[Self], peers: Sequence[Block]) -> Sequence[Hashable]:
        """Where both streams went to one file, progress belongs to the report that comes next."""
        runs = [block for block in blocks if block._rows]
        keys = dict(zip(runs, pair_in_order(runs, peers), strict=True))
        summaries = set(summaries_among(peers))
        for block, following in pairwise(peer for peer in peers if peer in keys or peer in summaries):
            if isinstance(block, cls) and following in summaries and following.source is block.source:
                keys = {each: each if key is following else key for each, key in keys.items()}
                keys[block] = following
        return [keys.get(block, block) for block in blocks]

    @classmethod
    def interpret(cls, blocks: Sequence[Self], execution: Sequence[Block]) -> list[Evidence]:
        (block,) = blocks
        return (
            block._evidence(dict(zip(_FIELDS, np.array(block._rows).T, strict=True))) if block._rows else []
        )

    def _evidence(self, columns: dict[str, Floats]) -> list[Evidence]:
        times, origin, warmup = columns["time"], None, self.source.input.warmup
        if times[0] > _EPOCH_TIMES:
            origin = self.source.input.started or float(times[0]) - (period_of(times) or 0)
            times = np.round(times - origin, 3)
        widths = window_widths(times)
        kept = after_warmup(times, widths, warmup)
        transactions = columns["tps"] * widths
        throughput = self.subject("throughput", "ops/s")
        rates = throughput.series(times, columns["tps"], origin=origin)
        evidence: list[Evidence] = [*rate_figures(throughput, rates, Basis.PROGRESS, warmup)]
        for name, stat, column in (
            ("latency", "mean", "mean"),
            ("latency", "stddev", "stddev"),
            ("lag", "mean", "lag"),
        ):
            subject, values = self.subject(name, "s"), columns[column]
            measured = (columns["tps"] > 0) & ~np.isnan(values)  # an idle interval prints a latency of 0
            if not measured.any():
                continue
            series = subject.series(times[measured], values[measured], stat, origin=origin)
            weights = transactions[measured]
            evidence.append(
                Figure(series, Basis.PROGRESS, "mean" if stat == "mean" and weights.all() else None, weights)
            )
            if stat == "mean" and (weights := weights * kept[measured]).any():
                mean = {"mean": float(np.average(series.values, weights=weights))}
                evidence.append(
                    Distribution(subject, Basis.PROGRESS, round(weights.sum()), scalars(subject, mean))
                )
        for name in ("errors", "skipped", "retried", "retries"):
            if not np.isnan(columns[name]).any():
                series = self.subject(name, "count").series(times, columns[name], origin=origin)
                evidence.append(Figure(series, Basis.PROGRESS, "add"))
        return evidence
