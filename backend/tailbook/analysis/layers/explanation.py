"""The sentence that says where a transaction's time goes, or which layer explains a difference."""

from collections.abc import Sequence
from dataclasses import dataclass

from tailbook.analysis.layers.breakdown import NOUNS, Breakdown, LayerId, averaged, exceeded, parts, parts_of
from tailbook.analysis.wording import capital
from tailbook.measure.units import format_value

_SAME = 0.02
_MOST = 0.6  # the share of a difference from which one layer explains it


@dataclass(frozen=True)
class Side:
    label: str
    trials: Sequence[Breakdown]  # with the same layers

    @property
    def mean(self) -> Breakdown:
        return averaged(self.trials)


def describe(side: Side) -> str:
    mean = side.mean
    shares = parts(mean.times)
    whole = sum(part.time for part in shares)
    opening = f"Each {mean.per} takes {_time(whole)}"
    if len(shares) < 2 or not whole:
        return f"{opening}, which cannot be split, since the layers within it overlap."
    largest = max(shares, key=lambda part: part.time)
    return f"{opening}, of which {_time(largest.time)} ({largest.time / whole:.0%}) is spent {largest.place}."


def gap(base: Side, other: Side) -> float:
    """How far apart they are, from 0 to 1; below 0 if they cannot be compared."""
    if not (shared := _shared(base.mean, other.mean)):
        return -1
    low, high = sorted(side.mean.times[shared[0]] for side in (base, other))
    return 1 - low / high if high else 0


def explain(base: Side, other: Side) -> str:
    means = base.mean, other.mean
    if not (shared := _shared(*means)):
        return f"{capital(base.label)} and {other.label} have no layer in common that is counted alike."
    outer, per = shared[0], means[0].per
    before, after = (mean.times[outer] for mean in means)
    opening = f"Each {per} takes {_time(after)} in {other.label} and {_time(before)} in {base.label}"
    if gap(base, other) < _SAME:
        return f"{opening}, so there is no difference to explain."
    if _overlap(base, other, outer):
        return f"{opening}, but their trials overlap, so that may be noise."
    difference = after - before
    both = [{layer: mean.times[layer] for layer in shared} for mean in means]
    apart = {layer for times in both for layer in exceeded(times, beside=abs(difference))}
    nested = [layer for layer in shared if layer not in apart]
    asides = "".join(
        f"; time in {NOUNS[layer]}, which overlaps the rest, is "
        f"{_time(means[1].times[layer])} against {_time(means[0].times[layer])}"
        for layer in shared
        if layer in apart
    )
    if len(nested) < 2:
        return f"{opening}{asides or ', but they have no layer within it in common'}."
    old, new = (parts_of(nested, times) for times in both)
    moves = sorted((((b.time - a.time) / difference, a.place) for a, b in zip(old, new, strict=True)))
    (share, place), (next_share, next_place) = moves[-1], moves[-2]
    amount = _time(abs(share * difference))
    of_all = f"the {_time(abs(difference))} difference"
    if share > 1:
        cause = f"all of {of_all} is spent {place} ({amount}, which other layers partly offset)"
    elif share >= _MOST:
        cause = f"{amount} ({share:.0%}) of {of_all} is spent {place}"
    else:
        cause = f"{share:.0%} of {of_all} is spent {place}, and {next_share:.0%} {next_place}"
    return f"{opening}: {cause}{asides}."


def _shared(base: Breakdown, other: Breakdown) -> list[LayerId]:
    return [layer for layer in base.times if layer in other.times and base.per == other.per]


def _overlap(base: Side, other: Side, layer: LayerId) -> bool:
    first, second = ([trial.times[layer] for trial in side.trials] for side in (base, other))
    return min(first) <= max(second) and min(second) <= max(first)


def _time(seconds: float) -> str:
    return format_value(seconds, "s")
