"""Where the time went, for the cells of some selections."""

from collections.abc import Sequence
from dataclasses import dataclass

from sqlalchemy import exists, select
from sqlalchemy.orm import Session

from tailbook.analysis import parameters
from tailbook.analysis.layers import breakdown, explanation, reference, syscalls
from tailbook.analysis.layers.explanation import Side
from tailbook.analysis.layers.readings import Readings
from tailbook.analysis.layers.reference import Reference
from tailbook.core.errors import BadInput
from tailbook.core.queries import among
from tailbook.formats.collected.syscall_names import FILE_IO
from tailbook.measure.metric import MetricPattern
from tailbook.results import metrics, selections
from tailbook.results.charts import groups as grouping
from tailbook.results.charts.groups import Group
from tailbook.results.layers import readings, spikes, tables
from tailbook.results.models import StoredMetric, StoredScalar
from tailbook.results.selections import Selection

_TRACERS = ("query", "syscall", "block", "iostat", "strace", "perf", "profile")
_FIO_MEAN = MetricPattern.parse(reference.FIO_MEAN)


@dataclass(frozen=True)
class Stack:
    group: int
    side: Side
    reference_label: str | None
    references: list[Reference]


@dataclass(frozen=True)
class View:
    groups: list[Group]
    sentence: str | None
    stacks: list[Stack]
    syscalls: syscalls.Table | None
    profiles: list[tuple[int, tables.Listed]]  # with the group of each
    spikes: list[spikes.Spikes]
    notes: list[str]
    has_fio_runs: bool = False


def build(db: Session, texts: Sequence[str], reference_text: str | None) -> View:
    selected = selections.resolve(db, [("select", text) for text in texts])
    chosen = _chosen_reference(db, reference_text) if reference_text else None
    if not _is_traced(db, selected):
        return View([], None, [], None, [], [], [])
    groups, notes = grouping.split(db, selected)
    ids = [[trial.id for trial in group.trials if trial.state == "succeeded"] for group in groups]
    steps = readings.by_trial(db, [trial_id for some in ids for trial_id in some], readings.PLAIN_OR_MEAN)
    stacks, calls = [], []
    for index, (group, trial_ids) in enumerate(zip(groups, ids, strict=True)):
        mains = [_main_step(steps[trial_id]) for trial_id in trial_ids if steps[trial_id]]
        calls.append([found for step in mains if (found := syscalls.counted(step))])
        fio = [
            s for trial_id in trial_ids for s in steps[trial_id] if s not in mains and reference.has_fio(s)
        ]
        label = group.label.removeprefix(f"{selected[0].label}, ") if len(selected) == 1 else group.label
        if stack := _stack(index, label, mains, chosen or ("the run's own fio step", fio)):
            stacks.append(stack)
    if stacks and (bare := [g.label for i, g in enumerate(groups) if i not in {s.group for s in stacks}]):
        notes.append(f"Fewer than two layers were traced in {'; '.join(bare)}.")
    if len(stacks) > 1 and any(len(stack.side.trials) == 1 for stack in stacks):
        notes.append("One trial cannot tell a difference from noise; repeat it before you rely on this.")
    sentence = _sentence(stacks, groups, selected) if stacks else None
    table = syscalls.line_up(calls, FILE_IO)
    profiles, has_fio_runs = _profiles(db, ids), bool(metrics.matching(db, _FIO_MEAN))
    return View(groups, sentence, stacks, table, profiles, spikes.of_groups(db, groups), notes, has_fio_runs)


def _is_traced(db: Session, selected: Sequence[Selection]) -> bool:
    trial_ids = [trial.id for selection in selected for trial in selection.trials]
    traced = exists().where(
        among(StoredScalar.trial_id, trial_ids),
        StoredScalar.metric_id == StoredMetric.id,
        StoredMetric.source.in_(_TRACERS),
    )
    return bool(db.scalar(select(traced)) or spikes.metric_ids(db, trial_ids))


def _main_step(steps: Sequence[Readings]) -> Readings:
    """The first of those with the most layers. fio is the reference, unless there is nothing else."""

    def rank(step: Readings) -> tuple[bool, int, bool]:
        found = breakdown.of_step(step)
        layers = len(found.layers) if found else 0
        return layers > 1 and not reference.has_fio(step), layers, syscalls.counted(step) is not None

    return max(steps, key=rank)


def _stack(
    index: int, label: str, steps: Sequence[Readings], fio: tuple[str, list[Readings]]
) -> Stack | None:
    traced = [(step, found) for step in steps if (found := breakdown.of_step(step)) and len(found.layers) > 1]
    if not traced:
        return None
    fullest = max((found for _, found in traced), key=lambda found: len(found.layers))
    alike = {
        step: found
        for step, found in traced
        if (found.per, list(found.times)) == (fullest.per, list(fullest.times))
    }
    references = reference.beside(fio[1], list(alike), fullest.role)
    return Stack(index, Side(label, list(alike.values())), fio[0] if references else None, references)


def _chosen_reference(db: Session, text: str) -> tuple[str, list[Readings]]:
    (selection,) = selections.resolve(db, [("reference", text)])
    if swept := parameters.varying(trial.params for trial in selection.trials):
        example = f"{selection.runs[0].id}:@cell=1"
        raise BadInput(
            "reference", f"{selection.label} sweeps {', '.join(swept)}; choose one cell: {example}"
        )
    succeeded = [trial.id for trial in selection.trials if trial.state == "succeeded"]
    steps = readings.by_trial(db, succeeded, readings.PLAIN_OR_MEAN & (StoredMetric.source == "fio"))
    if not (found := [step for some in steps.values() for step in some if reference.has_fio(step)]):
        raise BadInput("reference", f"{selection.label} has no fio latency from a trial that succeeded")
    return selection.label, found


def _sentence(stacks: Sequence[Stack], groups: Sequence[Group], selected: Sequence[Selection]) -> str:
    """About the pair that differs most: like cells of two selections, or else the first cell and another."""
    first, *others = stacks
    if not others:
        return explanation.describe(first.side)
    swept = [parameters.varying(trial.params for trial in selection.trials) for selection in selected]
    group_of = {stack.group: groups[stack.group] for stack in stacks}
    cells = {
        index: {name: group.trials[0].params.get(name) for name in swept[group.selection]}
        for index, group in group_of.items()
    }
    pairs = [
        (base, other)
        for base in stacks
        for other in stacks
        if group_of[first.group].selection
        == group_of[base.group].selection
        != group_of[other.group].selection
        and cells[base.group] == cells[other.group]
    ] or [(first, other) for other in others]
    base, other = max(pairs, key=lambda pair: explanation.gap(pair[0].side, pair[1].side))
    return explanation.explain(base.side, other.side)


def _profiles(db: Session, ids: Sequence[Sequence[int]]) -> list[tuple[int, tables.Listed]]:
    """Those of each group's most typical trial that has any."""
    found = [one for one in tables.listed(db, [i for some in ids for i in some]) if one.is_profile]
    profiled = {one.trial_id for one in found}
    typical = [next((trial_id for trial_id in some if trial_id in profiled), None) for some in ids]
    return [
        (group, one) for group, trial_id in enumerate(typical) for one in found if one.trial_id == trial_id
    ]
