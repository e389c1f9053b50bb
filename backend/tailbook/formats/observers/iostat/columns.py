"""The meaning of iostat's columns, across versions and options."""

import re
from collections.abc import Mapping
from functools import lru_cache

import numpy as np

from tailbook.measure.kinds import Floats
from tailbook.measure.units import Unit

_SIZES = {"kB": 1024, "MB": 1024**2, "GB": 1024**3, "sec": 512, "Blk": 512}
_SIZE = "|".join(_SIZES)
_OPS = {"r": "read_", "w": "write_", "d": "discard_", "f": "flush_", "": ""}
_OPS |= {"read": "read_", "wrtn": "write_", "dscd": "discard_", "w+d": "write_and_discard_"}
_PLAIN: dict[str, tuple[str, float, Unit | None]] = {
    "tps": ("iops", 1, "ops/s"),
    "avgrq-sz": ("request_size", 512, "B"),
    "aqu-sz": ("queue", 1, "count"),
    "avgqu-sz": ("queue", 1, "count"),
    "svctm": ("service_time", 1e-3, "s"),
    "util": ("utilization", 0.01, "ratio"),
}
CPU_STATES = ("user", "nice", "system", "sys", "iowait", "steal", "idle")


@lru_cache(maxsize=256)
def meaning(title: str) -> tuple[str, float, Unit | None]:
    """A column's name here, and the size of its unit. JSON has the same titles, without their %."""
    title = title.removeprefix("%")
    if title in _PLAIN:
        return _PLAIN[title]
    if title in CPU_STATES:
        return f"cpu_{'system' if title == 'sys' else title}", 0.01, "ratio"
    if match := re.fullmatch(rf"({_SIZE})_(read|wrtn|dscd|w\+d)(/s)?", title):
        name = _OPS[match[2]] + ("bandwidth" if match[3] else "bytes")
        return name, _SIZES[match[1]], "B/s" if match[3] else "B"
    if match := re.fullmatch(rf"([rwd]?)({_SIZE})/s", title):
        return _OPS[match[1]] + "bandwidth", _SIZES[match[2]], "B/s"
    endings: list[tuple[str, str, float, Unit]] = [
        ("/s", "iops", 1, "ops/s"),
        ("rqm/s", "merges", 1, "ops/s"),
        ("rqm", "merged_share", 0.01, "ratio"),
        ("_?await", "latency", 1e-3, "s"),
        ("areq-sz", "request_size", 1024, "B"),
    ]
    for ending, name, size, unit in endings:
        if match := re.fullmatch(f"([rwdf]?){ending}", title):
            return _OPS[match[1]] + name, size, unit
    return re.sub(r"\W", "_", title, flags=re.ASCII), 1, None


def with_totals(columns: Mapping[str, Floats]) -> dict[str, Floats]:
    """Add what -x prints only by direction. As in iostat's own tps, discards count and flushes do not."""
    totals = dict(columns)
    directions = [op for op in ("read_", "write_", "discard_") if f"{op}iops" in columns]
    if "iops" not in columns and {"read_", "write_"} <= set(directions):
        totals["iops"] = np.sum([columns[f"{op}iops"] for op in directions], axis=0)
        if "latency" not in columns and all(f"{op}latency" in columns for op in directions):
            waited = np.sum([columns[f"{op}iops"] * columns[f"{op}latency"] for op in directions], axis=0)
            totals["latency"] = waited / np.where(totals["iops"] > 0, totals["iops"], 1)
    if "bandwidth" not in columns and {"read_bandwidth", "write_bandwidth"} <= columns.keys():
        # A discard moves no data.
        totals["bandwidth"] = columns["read_bandwidth"] + columns["write_bandwidth"]
    return totals
