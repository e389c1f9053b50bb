"""The log that `pgbench -l` writes, with a row a transaction.

Columns: client, number, latency in µs, script, completion time as Unix seconds and µs; then lag in µs
under --rate, and retries under --max-tries.
"""

import math
import re
from collections import Counter
from collections.abc import Hashable, Sequence
from dataclasses import dataclass
from typing import Self

from tailbook.formats.block import Block
from tailbook.formats.evidence import Basis, Distribution, Evidence, Figure, scalars
from tailbook.formats.grouping import group_by
from tailbook.formats.inputs import Source
from tailbook.formats.rows import WHOLE, Columns, Layout, read_rows
from tailbook.formats.samples import Kept, Latencies, Span
from tailbook.formats.series import MAX_SECONDS
from tailbook.formats.text import Text
from tailbook.formats.tools.pgbench.runs import ThreadLog, pair_in_order, runs_of
from tailbook.formats.tools.pgbench.summary import PgbenchSummary, summaries_among
from tailbook.measure.kinds import Ints

_MICROS = 1_000_000
_SKIPPED, _FAILED = -1, -2
_OUTCOMES = {"skipped": _SKIPPED} | dict.fromkeys(["failed", "serialization", "deadlock", "other"], _FAILED)
_CELLS = [r"\d{1,6}", WHOLE, rf"(?:\d{{1,12}}|{'|'.join(_OUTCOMES)})", r"\d{1,4}", r"\d{10}", r"\d{1,6}"]
_RATE_OPTION = re.compile(r"(?<!\S)(?:-[a-zA-Z]{0,8}R|--rate\b)")


@dataclass
class _Extra:
    """A seventh or eighth column, summed up in both of the ways that it may turn out to need."""

    total: int = 0
    total_of_successes: int = 0
    max_of_successes: int = 0


class PgbenchLog(ThreadLog):
    start = r"[ \t]+".join(_CELLS) + rf"(?:[ \t]+{WHOLE}){{0,2}}[ \t]*$"

    def __init__(self, source: Source, line: int) -> None:
        super().__init__(source, line)
        self._latencies = Latencies()
        self._outcomes: Counter[int] = Counter()  # after the warm-up
        self._extras: list[_Extra] = []
        self._successes = 0
        self._has_skips = False
        self._warm = -math.inf  # Unix time at which the warm-up ends

    def read(self, text: Text) -> None:
        first = (text.peek() or "").split()
        self._extras = [_Extra() for _ in first[len(_CELLS) :]]
        words = {word.encode(): str(code).encode() for word, code in _OUTCOMES.items()}
        layout = Layout(_CELLS + [WHOLE] * len(self._extras), " ", [2, *range(4, len(first))], words)
        if warmup := self.source.input.warmup:
            latency = int(first[2]) if first[2].isdigit() else 0
            self._warm = warmup + (
                self.source.input.started or int(first[4]) + (int(first[5]) - latency) / _MICROS
            )
        for line, columns in read_rows(text, self.source, layout, is_whole_input=bool(self.run_name)):
            columns = self._plausible(columns, int(first[4]), line)
            if len(columns[0]):
                self._add(*columns)

    @classmethod
    def executions(cls, blocks: Sequence[Self], peers: Sequence[Block]) -> Sequence[Hashable]:
        """A run's logs belong to the report that counts as many transactions, or else go by order."""
        runs = runs_of(blocks)
        counts = [sum(log._successes for log in run if isinstance(log, PgbenchLog)) for run in runs]
        reports = group_by(summaries_among(peers), lambda summary: summary.value("transactions"))
        by_count = [reports[count][0] for count in counts if len(reports.get(count, ())) == 1]
        keys = by_count if len(set(by_count)) == len(runs) else pair_in_order([run[0] for run in runs], peers)
        key_of = {log: key for run, key in zip(runs, keys, strict=True) for log in run}
        return [key_of[block] for block in blocks]

    @classmethod
    def interpret(cls, blocks: Sequence[Self], execution: Sequence[Block]) -> list[Evidence]:
        first, summary = blocks[0], next(iter(summaries_among(execution)), None)
        begin, end = min(log.begin for log in blocks), max(log.end for log in blocks)
        if not 0 <= end - begin <= 2 * MAX_SECONDS:
            first.warn("the times in this log cannot be those of one run, so it is left out")
            return []
        started = first.source.input.started
        # Windows are whole seconds from the step's start, or else those of the clock.
        shift, zero = (started, 0) if started else (0, math.floor(begin))
        span = Span(begin - shift, end - shift, zero, started or float(zero))
        latencies = Latencies.merged([log._latencies for log in blocks])
        count = int(latencies.kept.totals()[1].sum())
        evidence = latencies.evidence(first.subject("latency", "s"), span, _MICROS)
        evidence += first._lag_and_retries(blocks, summary, count)
        if not first._is_complete(sum(log._successes for log in blocks), summary):
            return [each for each in evidence if each.metric.name != "retries"]
        throughput = first.subject("throughput", "ops/s")
        if (per_second := latencies.per_second())[0].size:
            evidence += span.rates(throughput, *per_second)
        duration = end - max(begin, min(log._warm for log in blocks))
        if duration <= 0:
            first.warn("this log ends before anything could be measured; is the warm-up too long?")
            return evidence
        outcomes = sum((log._outcomes for log in blocks), Counter[int]())
        counts = {"transactions": count, "errors": outcomes[_FAILED]}
        if any(log._has_skips for log in blocks):
            counts["skipped"] = outcomes[_SKIPPED]
        totals = [first.subject(name, "count").scalar(value) for name, value in counts.items()]
        return evidence + [
            Figure(each, Basis.SAMPLES, "add") for each in (throughput.scalar(count / duration), *totals)
        ]

    def _plausible(self, columns: Columns, first_second: int, line: int) -> Columns:
        latencies, seconds, *_ = columns
        earliest, latest = first_second - MAX_SECONDS, first_second + MAX_SECONDS
        if earliest <= seconds.min() and seconds.max() <= latest and latencies.min() >= _FAILED:
            return columns
        good = (seconds >= earliest) & (seconds <= latest) & (latencies >= _FAILED)
        self.warn(
            f"{(~good).sum()} rows from here on cannot be right, and are left out", line + int(good.argmin())
        )
        return [column[good] for column in columns]

    def _add(self, latencies: Ints, seconds: Ints, micros: Ints, *extras: Ints) -> None:
        times = seconds * _MICROS
        times += micros
        earliest = times.argmin()
        self.begin = min(self.begin, int(times[earliest] - max(latencies[earliest], 0)) / _MICROS)
        self.end = max(self.end, int(times.max()) / _MICROS)
        kept: Kept = slice(None) if times[earliest] >= self._warm * _MICROS else times >= self._warm * _MICROS
        if started := self.source.input.started:
            times -= round(started * _MICROS)
            seconds = times // _MICROS
        for extra, column in zip(self._extras, extras, strict=True):
            extra.total += int(column[kept].sum())
        if latencies.min() < 0:
            self._has_skips |= bool((latencies == _SKIPPED).any())
            self._outcomes.update(
                {code: int((latencies[kept] == code).sum()) for code in (_SKIPPED, _FAILED)}
            )
            succeeded = latencies >= 0
            latencies, seconds, extras = (
                latencies[succeeded],
                seconds[succeeded],
                tuple(e[succeeded] for e in extras),
            )
            kept = kept if isinstance(kept, slice) else kept[succeeded]
        for extra, column in zip(self._extras, extras, strict=True):
            extra.total_of_successes += int(column[kept].sum())
            extra.max_of_successes = max(extra.max_of_successes, int(column[kept].max(initial=0)))
        self._successes += len(latencies)
        self._latencies.add(seconds, latencies, kept)

    def _is_complete(self, logged: int, summary: PgbenchSummary | None) -> bool:
        processed = summary.value("transactions") if summary else None
        if processed is None:
            is_complete, reason = not self.is_sampled, "this log is a sample"
        else:
            is_complete = logged == processed
            reason = f"the logs hold {logged} transactions, but pgbench reported {processed:.0f}"
        if not is_complete:
            self.warn(
                f"{reason}: no throughput is taken from them, and percentiles describe only what was logged"
            )
        return is_complete

    def _lag_and_retries(
        self, logs: Sequence[Self], summary: PgbenchSummary | None, count: int
    ) -> list[Evidence]:
        names = self._extra_names(logs, summary)
        evidence: list[Evidence] = []
        for position, name in enumerate(names if count else []):
            extras = [log._extras[position] for log in logs]
            if name == "retries":
                total = self.subject(name, "count").scalar(sum(extra.total for extra in extras))
                evidence.append(Figure(total, Basis.SAMPLES, "add"))
            else:
                stats = {
                    "mean": sum(extra.total_of_successes for extra in extras) / count / _MICROS,
                    "max": max(extra.max_of_successes for extra in extras) / _MICROS,
                }
                subject = self.subject(name, "s")
                evidence.append(Distribution(subject, Basis.SAMPLES, count, scalars(subject, stats)))
        return evidence

    def _extra_names(self, logs: Sequence[Self], summary: PgbenchSummary | None) -> list[str]:
        widths = {len(log._extras) for log in logs}
        if widths in ({0}, {2}):
            return ["lag", "retries"][: len(self._extras)]
        command = self.source.input.command or ""
        has_lag, has_retries = bool(_RATE_OPTION.search(command)), "--max-tries" in command
        if summary and summary.value("throughput") is not None:
            has_lag, has_retries = summary.value("lag.mean") is not None, summary.value("retries") is not None
        if any(log._has_skips for log in logs):  # only --rate skips transactions
            has_lag, has_retries = True, False
        if widths == {1} and has_lag != has_retries:
            return ["lag" if has_lag else "retries"]
        self.warn(
            "the seventh column may be lag or retries, and is left out; add pgbench's report to settle it"
        )
        return []
