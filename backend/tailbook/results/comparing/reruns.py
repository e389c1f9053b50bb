"""The fresh, interleaved run that would settle an inconclusive comparison."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

from tailbook.analysis.samples import cell_key
from tailbook.analysis.settling import Settling
from tailbook.analysis.verdicts import Unmatched
from tailbook.results.selections import Selection
from tailbook.runs.again import can_run_again, request_like
from tailbook.runs.models import ACTIVE_STATES
from tailbook.runs.request import RunRequest
from tailbook.spec.plan import Params, make_plan
from tailbook.spec.problems import Invalid
from tailbook.spec.schema import VARIANT, Spec


@dataclass(frozen=True)
class Rerun:
    rounds: int
    request: RunRequest | None
    trials: int
    message: str  # what the run is, or why there is none


class _CannotInterleave(Exception):
    pass


def offer(
    base: Selection, candidate: Selection, need: Settling, unmatched: Sequence[Unmatched]
) -> Rerun | None:
    if need.is_hopeless or any(run.state in ACTIVE_STATES for run in base.runs + candidate.runs):
        return None
    try:
        request, cells = _request(base, candidate, need.rounds, unmatched)
    except _CannotInterleave as reason:
        return Rerun(need.rounds, None, 0, str(reason))
    message = (
        f"A new run of {cells:,} cells × {need.rounds} rounds takes both sides in turns. "
        "It starts afresh, because adding rounds until a result appears would raise false alarms."
    )
    return Rerun(need.rounds, request, cells * need.rounds, message)


def _request(
    base: Selection, candidate: Selection, rounds: int, unmatched: Sequence[Unmatched]
) -> tuple[RunRequest, int]:
    runs = list({run.id: run for run in base.runs + candidate.runs}.values())
    if not (version := runs[0].version) or not all(map(can_run_again, runs)):
        raise _CannotInterleave(
            "An import cannot be run again. Import more runs a side, or write a spec that sweeps both."
        )
    like, *others = map(request_like, runs)
    for field, what in (
        ("experiment", "experiments"),
        ("version", "versions of the spec"),
        ("hosts", "hosts"),
        ("files", "files"),
    ):
        if any(getattr(other, field) != getattr(like, field) for other in others):
            raise _CannotInterleave(f"One run cannot take turns between different {what}. Repeat each run.")
    before, after = (_cells(side, version.spec, unmatched) for side in (base, candidate))
    if before.keys() & after.keys():
        raise _CannotInterleave(
            "No parameter tells the sides apart. Sweep what differs as a parameter, or repeat each run."
        )
    cells = list((before | after).values())
    names = dict.fromkeys(name for cell in cells for name in cell)
    values = {name: list(dict.fromkeys(cell[name] for cell in cells if name in cell)) for name in names}
    sweep = {name: some for name, some in values.items() if len(some) > 1}
    params = {name: some[0] for name, some in values.items() if len(some) == 1}
    is_whole = len(cells) == math.prod(map(len, sweep.values()))
    only = None if is_whole else [{name: cell[name] for name in sweep if name in cell} for cell in cells]
    try:
        plan = make_plan(version.spec, params, sweep, rounds, only)
    except Invalid as error:
        raise _CannotInterleave(f"The sides cannot share a run: {error.problems[0]}") from None
    changed = {
        "params": params,
        "sweep": sweep,
        "cells": only,
        "repeat": rounds,
        "copied_from": [run.id for run in runs],
        "observe": [one for one in like.observe if all(one in other.observe for other in others)],
        "title": f"Rerun of {base.label} against {candidate.label}"[:200],
        "labels": {k: v for k, v in like.labels.items() if all(o.labels.get(k) == v for o in others)},
    }
    return like.model_copy(update=changed), len(plan.cells)


def _cells(side: Selection, spec: Spec, unmatched: Sequence[Unmatched]) -> dict[object, Params]:
    """Those that have a partner, with the parameters that a request may give: not what a variant sets."""
    lone = [cell_key(cell.params) for cell in unmatched if cell.params]
    return {
        key: {name: value for name, value in params.items() if name not in set_by_variant}
        for key, params in {cell_key(trial.params): trial.params for trial in side.trials}.items()
        if not any(cell <= key for cell in lone)
        for set_by_variant in [spec.variants.get(params.get(VARIANT, ""), {})]
    }
