"""The log that `pgbench -l --aggregate-interval` writes, with a row an interval."""

import re
from collections.abc import Hashable, Sequence
from typing import Self

import numpy as np

from tailbook.formats.block import Block
from tailbook.formats.combining import add_up
from tailbook.formats.evidence import Basis, Distribution, Evidence, Figure, Rule, scalars
from tailbook.formats.inputs import Source
from tailbook.formats.rows import Layout, read_rows
from tailbook.formats.samples import Kept
from tailbook.formats.series import after_warmup, rate_figures
from tailbook.formats.text import Text
from tailbook.formats.tools.pgbench.runs import ThreadLog, pair_in_order, runs_of
from tailbook.formats.tools.pgbench.summary import summaries_among
from tailbook.measure.kinds import Floats

_MICROS = 1e6
_STATS = ["sum", "squares", "min", "max"]
_BASE = ["start", "transactions", *(f"latency.{stat}" for stat in _STATS)]
_LAG = [f"lag.{stat}" for stat in _STATS]
_SINCE_15 = [*_BASE, *_LAG, "skipped", "retried", "retries", "serialization_errors", "deadlock_errors"]
_LAYOUTS = {
    len(names): names
    for names in (
        _BASE,
        [*_BASE, "skipped"],
        [*_BASE, *_LAG],
        [*_BASE, *_LAG, "skipped"],
        _SINCE_15,
        [*_SINCE_15, "other_errors"],
    )
}
_CELL = r"\d{1,30}"
_INTERVAL_OPTION = re.compile(r"--aggregate-interval[= ](\d{1,9})\b")


class PgbenchAggregate(ThreadLog):
    start = rf"\d{{10}}(?:[ \t]+{_CELL}){{5,15}}[ \t]*$"

    def __init__(self, source: Source, line: int) -> None:
        super().__init__(source, line)
        self._threads: list[dict[str, Floats]] = []  # several if their files were concatenated

    def read(self, text: Text) -> None:
        width = len((text.peek() or "").split())
        layout = Layout([r"\d{10}"] + [_CELL] * (width - 1), " ", range(width), is_float=True)
        batches = read_rows(text, self.source, layout, is_whole_input=bool(self.run_name))
        table = np.concatenate([np.array(columns) for _, columns in batches], axis=1)
        count, total, _, lowest, highest = table[1:6]
        # Other tables also start with a Unix time, but theirs have no mean between two extremes.
        if width not in _LAYOUTS or not np.all(
            (lowest * count <= total + count) & (total <= (highest + 1) * count)
        ):
            if self.run_name:
                self.warn("these rows do not add up as those of a pgbench aggregate log do, and are left out")
            return
        restarts = np.flatnonzero(np.diff(table[0]) <= 0) + 1
        self._threads = [
            dict(zip(_LAYOUTS[width], part, strict=True)) for part in np.split(table, restarts, axis=1)
        ]
        self.begin, self.end = table[0].min(), table[0].max()

    @classmethod
    def executions(cls, blocks: Sequence[Self], peers: Sequence[Block]) -> Sequence[Hashable]:
        runs = runs_of([block for block in blocks if block._threads])
        keys = pair_in_order([run[0] for run in runs], peers)
        key_of = {log: key for run, key in zip(runs, keys, strict=True) for log in run}
        return [key_of.get(block, block) for block in blocks]

    @classmethod
    def interpret(cls, blocks: Sequence[Self], execution: Sequence[Block]) -> list[Evidence]:
        first, threads = blocks[0], [thread for log in blocks for thread in log._threads]
        if not threads:
            return []
        gaps = np.concatenate([np.diff(thread["start"]) for thread in threads])
        option = _INTERVAL_OPTION.search(first.source.input.command or "")
        period = float(gaps.min()) if len(gaps) else float(option[1]) if option else 0
        if not period:
            first.warn("one row does not show how long an interval is, so nothing is placed in time")
        origin = first.source.input.started or min(log.begin for log in blocks)
        evidence = add_up([each for thread in threads for each in first._evidence(thread, origin, period)])
        summary = next(iter(summaries_among(execution)), None)
        expected = summary.value("threads") if summary else None
        if expected and len(threads) < expected:
            first.warn(f"only {len(threads)} of {expected:.0f} threads' logs are here, so they give no rates")
            return [each for each in evidence if each.metric.name in ("latency", "lag")]
        return evidence

    def _evidence(self, columns: dict[str, Floats], origin: float, period: float) -> list[Evidence]:
        times, warmup = np.round(columns["start"] + period - origin, 3), self.source.input.warmup
        count = columns["transactions"]
        kept = after_warmup(times, np.full(len(times), period), warmup) & (count > 0)
        # From version 15 the columns of options that were not used are there, as zeros.
        timed = [name for name in ("latency", "lag") if np.any(columns.get(f"{name}.max", 0))]
        evidence: list[Evidence] = [self._distribution(name, columns, kept) for name in timed if kept.any()]
        if not period:
            return evidence
        if len(times) > 1:  # the first interval starts at the whole second before the run does
            throughput = self.subject("throughput", "ops/s")
            rates = throughput.series(times[1:], count[1:] / period, origin=origin)
            evidence += rate_figures(throughput, rates, Basis.WINDOWS, warmup, period)
        counts = {name: values for name, values in columns.items() if "." not in name and name != "start"}
        if failures := [values for name, values in counts.items() if name.endswith("_errors")]:
            counts["errors"] = np.sum(failures, axis=0)
        for name, values in counts.items():
            series = self.subject(name, "count").series(times, values, origin=origin)
            evidence.append(Figure(series, Basis.WINDOWS, "add"))
        busy = count > 0
        for name in timed if busy.any() else []:
            by_rule: dict[Rule, Floats] = {
                "mean": columns[f"{name}.sum"][busy] / count[busy],
                "min": columns[f"{name}.min"][busy],
                "max": columns[f"{name}.max"][busy],
            }
            for rule, values in by_rule.items():
                series = self.subject(name, "s").series(times[busy], values / _MICROS, rule, origin=origin)
                evidence.append(Figure(series, Basis.WINDOWS, rule, count[busy]))
        return evidence

    def _distribution(self, name: str, columns: dict[str, Floats], kept: Kept) -> Distribution:
        count = columns["transactions"][kept].sum()
        total, squares, lowest, highest = (columns[f"{name}.{stat}"][kept] for stat in _STATS)
        mean = total.sum() / count
        variance = max(squares.sum() / count - mean**2, 0)
        micros = {"mean": mean, "stddev": variance**0.5, "min": lowest.min(), "max": highest.max()}
        subject = self.subject(name, "s")
        stats = scalars(subject, {stat: value / _MICROS for stat, value in micros.items()})
        return Distribution(subject, Basis.WINDOWS, int(count), stats)
