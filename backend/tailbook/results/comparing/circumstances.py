"""Gathers all that is recorded about how two selections ran, to say what differed."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

from sqlalchemy import select
from sqlalchemy.orm import Session

from tailbook.analysis import differences
from tailbook.analysis.differences import Difference, Kind
from tailbook.analysis.parameters import as_text
from tailbook.core.queries import among
from tailbook.measure.kinds import Table
from tailbook.results import readings
from tailbook.results.selections import SelectedTrial, Selection
from tailbook.runs.models import Node
from tailbook.spec.plan import observers

# These say where a server was or who asked, which changes with each scratch server and not its speed.
_UNTELLING_SETTINGS = {
    *("application_name", "config_file", "data_directory", "external_pid_file", "hba_file", "ident_file"),
    *("port", "unix_socket_directories"),
}
# Where a side has no record of these, as an import has none of its hosts, that does not make them different.
_MAY_BE_UNKNOWN = ("host", "setting", "collector")


@dataclass(frozen=True)
class Circumstances:
    """By kind, a mapping for each trial, run or host."""

    recorded: dict[Kind, list[dict[str, object]]]

    def against(self, candidate: "Circumstances") -> list[Difference]:
        return [
            difference
            for kind, own in self.recorded.items()
            if kind not in _MAY_BE_UNKNOWN or (own and candidate.recorded[kind])
            for difference in differences.between(kind, own, candidate.recorded[kind])
        ]


def of(db: Session, sides: Sequence[Selection]) -> list[Circumstances]:
    hosts = _host_facts(db, sides)
    typical = [_one_a_cell(side) for side in sides]
    settings = _settings(db, [trial.id for trials in typical for trial in trials])
    return [
        Circumstances(
            {
                "parameter": [dict(trial.params) for trial in trials],
                "label": [dict(run.labels) for run in side.runs],
                "spec": [
                    {"experiment": run.experiment.name}
                    | ({"version": run.version.number} if run.version else {})
                    for run in side.runs
                ],
                "host": [node for run in side.runs for node in hosts.get(run.id, [])],
                "setting": [table for trial in trials for table in settings.get(trial.id, [])],
                "collector": _collectors(side, trials),
            }
        )
        for side, trials in zip(sides, typical, strict=True)
    ]


def _one_a_cell(side: Selection) -> list[SelectedTrial]:
    """One that succeeded, if any did."""
    chosen: dict[tuple[int, int], SelectedTrial] = {}
    for trial in side.trials:
        if trial.state == "succeeded" or (trial.run_id, trial.cell) not in chosen:
            chosen[trial.run_id, trial.cell] = trial
    return list(chosen.values())


def _collectors(side: Selection, trials: Sequence[SelectedTrial]) -> list[dict[str, object]]:
    specs = {run.id: run.execution.spec for run in side.runs if run.execution}
    return [
        {observe.use: "on" for _, observe in observers(specs[trial.run_id], trial.params)}
        for trial in trials
        if trial.run_id in specs
    ]


def _settings(db: Session, trial_ids: Sequence[int]) -> dict[int, list[dict[str, object]]]:
    """A mapping for each server. Names begin with the role where a trial has several servers."""
    return {
        trial_id: [_named_settings(table, with_role=len(tables) > 1) for table in tables]
        for trial_id, tables in readings.tables(db, trial_ids, "postgres.settings").items()
    }


def _named_settings(table: Table, *, with_role: bool) -> dict[str, object]:
    role = table.metric.labels.get("role")
    prefix = f"{role}:" if with_role and role else ""
    settings: dict[str, object] = {}
    for name, value, unit, *_ in table.rows:
        if name not in _UNTELLING_SETTINGS:
            times = "× " if str(unit)[:1].isdigit() else ""  # pg_settings counts memory in pages, as "8kB"
            settings[f"{prefix}{name}"] = f"{as_text(value)} {times}{unit}" if unit else value
    return settings


def _host_facts(db: Session, sides: Sequence[Selection]) -> dict[int, list[dict[str, object]]]:
    """By run, a mapping for each node. Names begin with the role where a run has several."""
    nodes: dict[int, list[Node]] = defaultdict(list)
    for node in db.scalars(
        select(Node).where(among(Node.run_id, {run.id for side in sides for run in side.runs}))
    ):
        nodes[node.run_id].append(node)
    several_roles = any(len({node.role for node in some}) > 1 for some in nodes.values())
    return {
        run_id: [
            dict(
                differences.stable_facts(
                    {"host": node.host.name, **(node.facts or {})}, f"{node.role}." * several_roles
                )
            )
            for node in some
        ]
        for run_id, some in nodes.items()
    }
