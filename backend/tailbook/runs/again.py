"""Running what an earlier run did."""

from sqlalchemy.orm import Session

from tailbook.auth.models import User
from tailbook.core.errors import Conflict
from tailbook.runs.models import Run
from tailbook.runs.request import RunRequest
from tailbook.runs.submission import submit
from tailbook.spec.plan import only_of


def can_run_again(run: Run) -> bool:
    return bool(run.execution) and not any(node.host.is_stand_in for node in run.nodes)


def request_like(run: Run) -> RunRequest:
    """What would run the same again, on the same version of the spec."""
    if not (run.version and run.execution and can_run_again(run)):
        raise Conflict(f"Run {run.id} was imported, so there is nothing to run again.")
    spec = run.version.spec
    by_role: dict[str, list[str]] = {}
    for node in run.nodes:
        if not node.provisioned:
            by_role.setdefault(node.role, []).append(node.host.name)
    # A parameter that only some variants set keeps, in the others, the value that it was given.
    given = {
        name: value
        for trial in run.trials
        for name, value in trial.params.items()
        if name not in run.matrix and name not in spec.variants.get(trial.params.get("variant", ""), {})
    }
    cells = {trial.cell: trial.params for trial in run.trials}
    return RunRequest.model_validate(
        {
            "experiment": spec.name,
            "version": run.version.number,
            "hosts": by_role,
            "params": given,
            "sweep": run.matrix,
            "cells": only_of(spec, given, run.matrix, [cells[number] for number in sorted(cells)]),
            "repeat": max(trial.round for trial in run.trials),
            "files": {
                name: sha for name, sha in run.execution.files.items() if run.version.files.get(name) != sha
            },
            "observe": run.execution.observe,
            "title": run.title,
            "labels": run.labels,
            "copied_from": [run.id],
        }
    )


def retry_failed_cells(db: Session, user: User, run: Run) -> Run:
    """A new run, since trials added to the old one would not be interleaved with its rounds."""
    request = request_like(run)
    failed = {
        trial.cell: trial.params for trial in run.trials if trial.state in ("failed", "invalid", "cancelled")
    }
    if not failed:
        raise Conflict(f"Run {run.id} has no failed cell.")
    request.cells = [{name: params[name] for name in run.matrix} for params in failed.values()]
    request.labels = run.labels | {"retry_of": str(run.id)}
    return submit(db, user, request)
