"""Units: into base units on entry, and back into words for people. Standard library only."""

import math
import re
from decimal import Decimal
from typing import Literal

Unit = Literal["s", "ops/s", "B/s", "B", "count", "ratio"]
Better = Literal["higher", "lower"]

NUMBER = r"[-+]?(?:[0-9]+(?:\.[0-9]*)?|\.[0-9]+)(?:[eE][-+]?[0-9]{1,3})?"

_SECONDS = {
    name: Decimal(seconds)
    for seconds, names in {
        "1e-9": "ns nsec nsecs",
        "1e-6": "us µs μs usec usecs",  # the micro sign and the Greek mu look alike
        "1e-3": "ms msec msecs",
        "1": "s sec secs second seconds",
        "60": "min minute minutes",
        "3600": "h hour hours",
    }.items()
    for name in names.split()
}
# Case matters, because Mb is megabits.
_BYTES = (
    {"B": 1, "byte": 1, "bytes": 1, "kB": 1000}
    | {f"{prefix}B": 1000**power for power, prefix in enumerate("KMGTP", 1)}
    | {f"{prefix}iB": 1024**power for power, prefix in enumerate("KMGTP", 1)}
)
_EVENTS = {"count", "op", "ops", "req", "reqs", "requests", "tx", "txn", "txns", "transactions"}
_EVENTS |= {"queries", "rows", "events", "io", "ios", "msg", "msgs", "errors"}
_RATES = {"tps", "qps", "rps", "iops"}
_RATIOS = {"%": Decimal("0.01"), "ratio": Decimal(1)}
_MULTIPLIERS = {None: 1, "k": 10**3, "M": 10**6, "G": 10**9}
_QUANTITY = re.compile(rf"((?>{NUMBER}))(?:([kMG])(?=\s|\Z))?\s*+(\S*+)")

_PLAIN_STEPS = [(1.0, ""), (1e3, "k"), (1e6, "M"), (1e9, "G"), (1e12, "T")]
_BYTE_STEPS = [(1024.0**power, f" {name}") for power, name in enumerate(["B", "KiB", "MiB", "GiB", "TiB"])]
_DISPLAY_STEPS: dict[Unit | None, list[tuple[float, str]]] = {
    "s": [(1e-9, " ns"), (1e-6, " µs"), (1e-3, " ms"), (1.0, " s")],
    "ops/s": [(size, f"{suffix} ops/s") for size, suffix in _PLAIN_STEPS],
    "B/s": [(size, f"{suffix}/s") for size, suffix in _BYTE_STEPS],
    "B": _BYTE_STEPS,
    "count": _PLAIN_STEPS,
    "ratio": [(0.01, "%")],
    None: _PLAIN_STEPS,
}


def to_base(value: float, unit_text: str) -> tuple[float, Unit]:
    """`(5, "ms")` gives `(0.005, "s")`. kB, KB and MB are powers of 1000; KiB and MiB of 1024."""
    factor, unit = _factor(unit_text.strip())
    return _scale(value, factor), unit


def parse_quantity(text: str) -> tuple[float, Unit | None]:
    """Read "5 ms", "12.8k ops/s" or a bare number, whose unit is None."""
    match = _QUANTITY.fullmatch(text.strip())
    if not match:
        raise ValueError(f"{text[:60]!r} is not a number with an optional unit, such as 5 ms")
    number = _scale(float(match[1]), _MULTIPLIERS[match[2]])
    value, unit = to_base(number, match[3]) if match[3] else (number, None)
    if not math.isfinite(value):
        raise ValueError(f"{text[:60]!r} is too large")
    return value, unit


def format_value(value: float, unit: Unit | None) -> str:
    """Three significant digits, in the multiple that suits the value."""
    steps = _DISPLAY_STEPS[unit]
    if value == 0 or not math.isfinite(value):
        suffix = next((suffix for size, suffix in steps if size == 1), steps[0][1])
        return f"{abs(value) if value == 0 else value:g}{suffix}"
    # From 999.5 a value would round to four digits.
    size, suffix = next((step for step in steps if abs(value) / step[0] < 999.5), steps[-1])
    scaled = value / size
    if size == 1 and unit in ("count", "B", None) and scaled.is_integer():
        return f"{scaled:.0f}{suffix}"
    exponent = int(f"{scaled:.2e}".partition("e")[2])
    digits = f"{scaled:.{max(0, 2 - exponent)}f}" if -6 <= exponent < 9 else f"{scaled:.2e}"
    return digits + suffix


def _scale(value: float, factor: Decimal | int) -> float:
    # In decimal, so that 538.8 ms is exactly the float written 0.5388.
    return float(Decimal(str(value)) * factor)


def _factor(text: str) -> tuple[Decimal, Unit]:
    if text[:1] in _MULTIPLIERS and text[1:].lower() in ("ops/s", "ops/sec", *_RATES):
        return Decimal(_MULTIPLIERS[text[0]]), "ops/s"
    amount, slash, per = text.partition("/")
    if not slash:
        if text in _SECONDS:
            return _SECONDS[text], "s"
        if text in _BYTES:
            return Decimal(_BYTES[text]), "B"
        if text in _RATIOS:
            return _RATIOS[text], "ratio"
        if text.lower() in _RATES:
            return Decimal(1), "ops/s"
        if text.lower() in _EVENTS:
            return Decimal(1), "count"
    elif per in _SECONDS:
        if amount in _BYTES:
            return _BYTES[amount] / _SECONDS[per], "B/s"
        if not amount or amount.lower() in _EVENTS:
            return 1 / _SECONDS[per], "ops/s"
    raise ValueError(f"unknown unit {text[:40]!r}; use one like ns, us, ms, s, ops/s, MiB, MB/s, count or %")
