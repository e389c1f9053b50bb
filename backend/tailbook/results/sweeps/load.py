"""Marks the knee and the collapse on a panel's points, and says so in sentences."""

from collections import defaultdict
from collections.abc import Sequence

from tailbook.analysis import sweeps
from tailbook.analysis.wording import capital, format_change
from tailbook.results.sweeps.shapes import Dimension, Measure, Measured, Panel, Sweep

_STEPS_FOR_A_KNEE = 3


def read(sweep: Sweep, panel: Panel, x: Dimension) -> None:
    """Collapses come first, being the news."""
    lines: dict[int, list[Measured]] = defaultdict(list)
    for point, throughput, latency in panel.measured:
        lines[point.colour].append((point, throughput, latency))
    said = []
    for colour, steps in sorted(lines.items()):
        subject = f"With {sweep.colour.label(colour)}, " if sweep.colour else ""
        collapse = _collapse(steps, x, sweep.metrics)
        fall = collapse or _unsure_fall(steps, x)
        panel.has_fall |= bool(fall)
        if parts := [part for part in (fall, _knee(steps, x, sweep.metrics)) if part]:
            said.append(
                ((not collapse, not fall), " ".join(map(_sentence, [subject + parts[0], *parts[1:]])))
            )
    panel.sentences = [sentence for _, sentence in sorted(said, key=lambda one: one[0])]


def _collapse(steps: Sequence[Measured], x: Dimension, metrics: Sequence[Measure]) -> str:
    if not (found := sweeps.collapse([throughput for _, throughput, _ in steps])):
        return ""
    rate, time = metrics
    (top, peak, before), (point, fallen, after) = (steps[step] for step in found)
    point.marks.append("collapse")
    change = format_change(fallen.value / peak.value - 1)
    return (
        f"throughput collapses between {x.label(top.x)} and {x.values[point.x]}: "
        f"from {rate.shown(peak)} to {rate.shown(fallen)} ({change}), "
        f"while {time.name} goes from {time.shown(before)} to {time.shown(after)}"
    )


def _unsure_fall(steps: Sequence[Measured], x: Dimension) -> str:
    if not (found := sweeps.fall([throughput for _, throughput, _ in steps])):
        return ""
    (top, peak, _), (point, fallen, _) = (steps[step] for step in found)
    change = format_change(fallen.value / peak.value - 1)
    doubt = "the trials overlap" if min(peak.n, fallen.n) > 1 else "that may be one sample's noise"
    return (
        f"throughput seems to fall between {x.label(top.x)} and {x.values[point.x]} ({change}), "
        f"but {doubt}; more rounds would tell"
    )


def _knee(steps: Sequence[Measured], x: Dimension, metrics: Sequence[Measure]) -> str:
    steps = [step for step in steps if step[2].value > 0]
    if len(steps) < _STEPS_FOR_A_KNEE:
        return ""
    at = sweeps.knee([step[1].value for step in steps], [step[2].value for step in steps])
    point, throughput, latency = steps[at]
    values = f"{x.label(point.x)} ({metrics[0].shown(throughput)} at {metrics[1].shown(latency)})"
    if at == len(steps) - 1:
        return f"there is no knee up to {values}"
    if at == 0:
        return f"latency grows faster than throughput from the first step, {values}"
    point.marks.append("knee")
    return f"the knee is at {values}"


def _sentence(text: str) -> str:
    return f"{capital(text)}."
