"""One job in fio's JSON."""

import re
from dataclasses import replace

import numpy as np

from tailbook.formats.block import Block
from tailbook.formats.evidence import PERCENTILES, Basis, Distribution, Evidence, Figure, Subject
from tailbook.formats.json_objects import JsonError, JsonObject
from tailbook.formats.naming import percentile_stat
from tailbook.formats.tools.fio.bins import MICROSECOND_BINS, NANOSECOND_BINS, Bins
from tailbook.formats.tools.fio.job import DIRECTIONS, LATENCY_NAMES, Job, note_failure
from tailbook.measure.kinds import Ints, Scalar, Unit

_PERCENTILE = re.compile(r"p(?!0$)\d+(?:_\d+)?")  # old versions pad the list with 0.00


def read_job(block: Block, entry: JsonObject, global_options: JsonObject) -> Job:
    sides = {op: entry.child(op) for op in (*DIRECTIONS, "mixed") if op in entry}
    job = Job(
        name=str(entry.get("jobname", "")),
        group=int(entry.number("groupid", 0)),
        host=f"{entry.get('hostname', '')}:{entry.get('port', '')}",
        options={name: str(value) for name, value in (global_options | entry.child("job options")).items()},
        bins=MICROSECOND_BINS if any("clat" in side for side in sides.values()) else NANOSECOND_BINS,
        start=entry.number("job_start", 0) / 1000 or None,
    )
    if error := entry.number("error", 0):
        note_failure(block, job, error, entry.line_of("error"))
    for op, side in sides.items():
        if side.number("io_bytes") or side.number("iops"):
            job.runtime = max(job.runtime, side.number("runtime") / 1000)
            job.evidence += _amounts(block, side, op) + _latencies(block, job, side, op)
    sync = entry.child("sync")
    if syncs := _distribution(block.subject("latency", "s", {"op": "sync"}), sync.child("lat_ns"), None, job):
        job.evidence.append(syncs)
        if syncs.count:  # its own total_ios leaves fdatasync out
            count = block.subject("syncs", "count", line=sync.line).scalar(syncs.count)
            job.evidence.append(Figure(count, Basis.PRINTED, "add"))
    return job


def _amounts(block: Block, side: JsonObject, op: str) -> list[Evidence]:
    amounts: list[tuple[str, Unit, str, int]] = [
        ("iops", "ops/s", "iops", 1),
        ("bandwidth", "B/s", "bw_bytes", 1) if "bw_bytes" in side else ("bandwidth", "B/s", "bw", 1024),
        ("bytes", "B", "io_bytes", 1 if "io_kbytes" in side else 1024),  # it held KiB until io_kbytes came
        ("ios", "count", "total_ios", 1),
    ]
    # Rates are printed as 0 for a job that took under a millisecond.
    return [
        Figure(
            block.subject(name, unit, {"op": op}, side.line_of(key)).scalar(side.number(key) * factor),
            Basis.PRINTED,
            "add",
        )
        for name, unit, key, factor in amounts
        if key in side and (side.number("runtime") or unit in ("B", "count"))
    ]


def _latencies(block: Block, job: Job, side: JsonObject, op: str) -> list[Evidence]:
    suffix = "_ns" if job.bins is NANOSECOND_BINS else ""
    stats = {kind: side.child(kind + suffix) for kind in LATENCY_NAMES}
    spreads = dict(stats)
    if job.is_set("lat_percentiles") and "N" not in stats["clat"]:
        # Until latencies got an N, this option put the percentiles of total latency under clat.
        spreads["lat"], spreads["clat"] = stats["clat"], stats["lat"]
    found: list[Evidence] = []
    for kind, name in LATENCY_NAMES.items():
        subject = block.subject(name, "s", {"op": op}, stats[kind].line)
        count = int(side.number("total_ios", 0)) or None
        if distribution := _distribution(subject, stats[kind], count, job, spreads[kind]):
            found.append(distribution)
    if (completions := _bin_counts(spreads["clat"].child("bins"), job.bins)).any():
        job.completions[op] = completions
    return found


def _distribution(
    subject: Subject, stats: JsonObject, count: int | None, job: Job, spread: JsonObject | None = None
) -> Distribution | None:
    if not stats.number("max", 0):  # all zeros where a latency was switched off or does not apply
        return None
    spread = stats if spread is None else spread
    subject = replace(subject, line=stats.line)
    printed: dict[str, Scalar] = {
        stat: subject.scalar(stats.number(stat) / job.bins.per_second, stat, line=stats.line_of(stat))
        for stat in ("min", "max", "mean", "stddev")
    }
    percentiles = spread.child("percentile")
    for key in percentiles:
        stat = percentile_stat(key)
        is_asked_for = stat in PERCENTILES or (
            "percentile_list" in job.options and _PERCENTILE.fullmatch(stat)
        )
        if is_asked_for and any(percentiles.values()):
            value = percentiles.number(key) / job.bins.per_second
            printed[stat] = subject.scalar(value, stat, line=percentiles.line_of(key))
    count = int(stats.number("N", 0)) or count
    counts = _bin_counts(spread.child("bins"), job.bins)
    if not counts.any():
        return Distribution(subject, Basis.PRINTED, count, printed)
    binned = int(counts.sum())
    histogram = job.bins.histogram(
        replace(subject, line=spread.line_of("bins")), counts, printed["mean"].value * binned
    )
    return Distribution(subject, Basis.PRINTED, binned, printed, histogram, job.bins.values(counts))


def _bin_counts(listed: JsonObject, bins: Bins) -> Ints:
    """A count for every bin. Keys are latencies, except in fio 2, which lists indexes and its constants."""
    keys = [key for key in listed if not key.startswith("FIO_")]
    amounts = np.array([listed.number(key) for key in keys], np.float64)
    if (
        not all(key.isdecimal() and len(key) < 16 for key in keys)
        or ((amounts < 0) | (amounts > 2**48)).any()
    ):
        raise JsonError("these bins are not latencies with counts", listed.line)
    numbers = np.array([int(key) for key in keys], np.int64)
    indexes = numbers if "FIO_IO_U_PLAT_NR" in listed else bins.index_of(numbers.astype(np.float64))
    return np.bincount(np.minimum(indexes, len(bins) - 1), amounts, len(bins)).astype(np.int64)
