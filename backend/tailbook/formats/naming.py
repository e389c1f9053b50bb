"""Metric names for what people and programs call their numbers."""

import re

from tailbook.measure.units import Unit, to_base

_PERCENT = r"\d{1,3}(?:\.\d{1,6})?"
_PERCENTILE = re.compile(rf"p({_PERCENT})|({_PERCENT})(?:st|nd|rd|th)")
# Other spellings, and how to write each as `p99.9`.
_SPELLINGS = {
    re.compile(r"(?<![a-z0-9])p(99)_?(9{1,4}|9?5)(?![a-z0-9.])"): r"p\1.\2",
    re.compile(r"(?<![\w.])99(9{1,4})th"): r"p99.\1",
    re.compile(r"(?:^|(?<=latency.)|(?<=time.))((?:[5-9]\d|100)(?:\.\d{1,6})?) ?%$"): r"p\1",
}
_STATS = {"avg": "mean", "average": "mean", "median": "p50", "pmax": "max", "stdev": "stddev"}
_STATS |= {stat: stat for stat in ("mean", "min", "max", "stddev")}
_SHARED_NAMES = {"lat": "latency", "bw": "bandwidth"} | dict.fromkeys(("qps", "tps", "rps"), "throughput")
_NAMES_BY_UNIT: dict[Unit | None, str] = {"s": "latency", "ops/s": "throughput", "B/s": "bandwidth"}
_TIME_OR_SIZE = re.compile(r"[num]s|[num]secs?|secs|seconds|bytes")
_LONG_TIMES = {"nano": "ns", "micro": "us", "milli": "ms"}
_OTHER_UNITS: dict[str, Unit] = {"iops": "ops/s", "count": "count", "calls": "count", "errors": "count"}


def stated_unit(word: str) -> tuple[float, Unit] | None:
    """The size in base units of what a word in a name stands for."""
    word = _LONG_TIMES.get(word.removesuffix("seconds"), word) if word.endswith("seconds") else word
    if _TIME_OR_SIZE.fullmatch(word):
        return to_base(1, word)
    return (1, _OTHER_UNITS[word]) if word in _OTHER_UNITS else None


def percentile_stat(percent: str) -> str:
    """`99.90` gives `p99_9`."""
    return "p" + (percent.rstrip("0").rstrip(".") if "." in percent else percent).replace(".", "_")


def name_and_stat(title: str, unit: Unit | None) -> tuple[str, str | None]:
    """`Read p99` gives read and p99. A bare unit or percentile gets the name that tools share."""
    title = title.lower()
    for spelling, usual in _SPELLINGS.items():
        title = spelling.sub(usual, title)
    words = [word.strip(".") for word in re.findall(r"[a-z0-9.]+", title)]
    stats = {word: stat for word in words if (stat := _stat(word))}
    if len(stats) != 1:
        stats = {}
    stat = next(iter(stats.values()), None)
    name = "_".join(word for word in words if word and word not in stats and word != "percentile")
    unnamed = _NAMES_BY_UNIT.get(unit, "latency" if stat and stat[0] == "p" and not unit else "value")
    return _SHARED_NAMES.get(name, name.replace(".", "_")[:80]) or unnamed, stat


def _stat(word: str) -> str | None:
    if not (match := _PERCENTILE.fullmatch(word)):
        return _STATS.get(word)
    return percentile_stat(match[1] or match[2])
