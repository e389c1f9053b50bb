"""Marks the Pareto front and the choice on a panel's points, and says so in sentences."""

from collections.abc import Sequence

from tailbook.analysis import sweeps
from tailbook.analysis.wording import format_change
from tailbook.results.sweeps.shapes import Measured, Panel, Sweep


def read(sweep: Sweep, panel: Panel) -> None:
    if not (measured := panel.measured):
        return
    goal, bound = sweep.metrics
    goal_sign, bound_sign = (-1 if one.better == "higher" else 1 for one in sweep.metrics)
    costs = [(goal_sign * first.value, bound_sign * second.value) for _, first, second in measured]
    front = sweeps.pareto_front(costs)
    choice, limit = sweeps.least_within(costs, sweep.within)
    for index in front:
        measured[index][0].marks.append("front")
    measured[choice][0].marks.append("choice")
    panel.limit = bound_sign * limit
    best = measured[front[0]][2].value

    def described(index: int) -> str:
        point, first, second = measured[index]
        behind = f" ({format_change((second.value - best) / abs(best))})" if best else ""
        distance = " (the best)" if second.value == best else behind
        return f"{point.label}: {goal.shown(first)} at {bound.shown(second)}{distance}"

    panel.sentences = [
        f"The {'most' if goal_sign < 0 else 'least'} {goal.name} within {sweep.within * 100:g}% "
        f"of the best {bound.name} is with {described(choice)}."
    ]
    chosen = measured[choice][2]
    worst = chosen.high if bound_sign > 0 else chosen.low
    if worst is not None and bound_sign * worst > limit and chosen.value != best:
        panel.sentences.append("Its interval reaches past that limit, so more trials could change this.")
    elif rival := _rival(measured, costs, choice, bound_sign, sweep.within):
        panel.sentences.append(
            f"Noise in {bound.name} leaves room for {rival}, so more trials could change this."
        )
    if beyond := [index for index in front if costs[index][0] < costs[choice][0]]:
        panel.sentences.append(f"Next on the front, past that limit, is {described(beyond[0])}.")


def _rival(
    measured: Sequence[Measured], costs: Sequence[tuple[float, float]], choice: int, sign: int, within: float
) -> str | None:
    """A point that would be chosen, with it at the good end of its interval and the choice at the bad end."""
    spans = [
        sorted(sign * (one.value if end is None else end) for end in (one.low, one.high))
        for _, _, one in measured
    ]
    unlucky = (costs[choice][0], spans[choice][1])
    others = sorted(set(range(len(costs))) - {choice}, key=lambda index: costs[index])
    best_other = sorted((costs[index] for index in others), key=lambda cost: cost[1])[:1]
    for index in others:
        lucky = (costs[index][0], spans[index][0])
        if lucky != unlucky and sweeps.least_within([lucky, unlucky, *best_other], within)[0] == 0:
            return measured[index][0].label
    return None
