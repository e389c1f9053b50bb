from collections import defaultdict
from typing import Annotated, Literal, get_args

import orjson
from fastapi import APIRouter, Header, Query, Response
from sqlalchemy import select
from sqlalchemy.orm import selectinload

from tailbook.api.dependencies import Admin, Db, Member, Viewer
from tailbook.api.replies import json_reply
from tailbook.api.schemas.base import RowId
from tailbook.api.schemas.runs import JobOut, NodeOut, Preview, RunChange, RunOut, TrialOut
from tailbook.core import limits
from tailbook.ingest import imports
from tailbook.measure.kinds import Kind
from tailbook.results import documents
from tailbook.results.findings import gathering
from tailbook.runs import again, forecast, lifecycle, needs, reservations, submission
from tailbook.runs.models import Job, Run
from tailbook.runs.request import RunRequest
from tailbook.spec.collectors import catalogue
from tailbook.upkeep.archives import provenance

router = APIRouter(tags=["runs"])

Detail = Literal["all", "scalars", "none"]
_KINDS: dict[Detail, tuple[Kind, ...]] = {"all": get_args(Kind), "scalars": ("scalar",), "none": ()}
_FINDINGS = (provenance.findings, imports.findings, gathering.of_run)


def run_out(db: Db, run: Run, detail: Detail = "none", *, findings: bool = True) -> RunOut:
    execution = run.execution
    measurements = defaultdict(list)
    for trial_id, document in documents.of_run(db, run.id, _KINDS[detail]):
        measurements[trial_id].append(document)
    declared = run.version.document.get("params", ()) if run.version else ()
    waiting = execution and execution.stage == "waiting"
    return RunOut.build(
        run,
        experiment=run.experiment.name,
        # In the spec's order, which JSONB does not keep.
        params={name: run.params[name] for name in declared if name in run.params} | run.params,
        user=run.user.name,
        version=run.version and run.version.number,
        seed=execution and execution.seed,
        files=execution.files if execution else {},
        stage=execution.stage if execution else "done",
        cancel_requested=bool(execution and execution.cancel_requested),
        seconds_left=forecast.seconds_left(db, [run]).get(run.id),
        waiting_for=list(reservations.ahead_of(reservations.claims(db), run.id)) if waiting else [],
        nodes=[NodeOut.of(node) for node in run.nodes],
        trials=[TrialOut.build(trial, measurements=measurements[trial.id]) for trial in run.trials],
        findings=[one for of in _FINDINGS for one in of(db, run)] if findings else [],
        parsing=any(trial.parse_due_at for trial in run.trials) or (not execution and run.state == "queued"),
    )


@router.post("/runs", status_code=202)
def submit_run(
    body: RunRequest,
    user: Member,
    db: Db,
    response: Response,
    idempotency_key: Annotated[str | None, Header(min_length=1, max_length=200)] = None,
) -> RunOut:
    """Queues a run. A repeated request with the same `Idempotency-Key` returns the first one's run."""
    run = submission.submit(db, user, body, idempotency_key)
    response.headers["Location"] = f"/api/v1/runs/{run.id}"
    return run_out(db, run)


@router.post("/runs/preview")
def preview_run(body: RunRequest, user: Member, db: Db) -> Preview:
    """Checks a request as submitting would, and saves nothing."""
    with db.begin_nested() as savepoint:
        resolved = submission.resolve(db, user, body)
        spec, plan = resolved.spec, resolved.plan
        placed = [(role, host) for role, hosts in resolved.hosts.items() for host in hosts]
        machines = {reservations.machine_of(host) for _, host in placed}
        estimates = forecast.trial_seconds(db, resolved.version.experiment_id, spec, plan.cells)
        preview = Preview.build(
            plan,
            experiment=spec.name,
            params=plan.fixed,
            cells=len(plan.cells),
            trials=len(plan.cells) * plan.rounds,
            estimated_seconds=sum(estimates) * plan.rounds if estimates else None,
            warnings=list(
                dict.fromkeys(
                    text
                    for role, host in placed
                    for text in needs.Needs(spec, catalogue(), role).warnings(host)
                )
            ),
            waiting_for=list(reservations.in_the_way(reservations.claims(db), machines, spec.exclusive)),
        )
        savepoint.rollback()
    return preview


@router.get("/runs/{run_id}", response_model=RunOut)
def get_run(
    run_id: RowId, _: Viewer, db: Db, measurements: Detail = "all", findings: bool = True
) -> Response:
    """To follow a run, ask with `measurements=none&findings=false`, which reads none of its results."""
    body = run_out(db, lifecycle.get(db, run_id), findings=findings).model_dump(mode="json")
    # A sweep has tens of thousands. Each is encoded at once: as models, or kept as objects for the
    # garbage collector to walk, they would take twice as long.
    by_trial = {trial["id"]: trial["measurements"] for trial in body["trials"]}
    for trial_id, document in documents.of_run(db, run_id, _KINDS[measurements]):
        by_trial.get(trial_id, []).append(orjson.Fragment(orjson.dumps(document)))
    return json_reply(body)


@router.patch("/runs/{run_id}")
def change_run(run_id: RowId, body: RunChange, _: Member, db: Db) -> RunOut:
    run = lifecycle.get(db, run_id)
    for field, value in body.model_dump(exclude_unset=True).items():
        setattr(run, field, value)
    return run_out(db, run)


@router.delete("/runs/{run_id}", status_code=204)
def trash_run(run_id: RowId, _: Member, db: Db) -> None:
    """Puts the run in the trash, from which it can be restored."""
    lifecycle.trash(lifecycle.get(db, run_id))


@router.post("/runs/{run_id}/restore")
def restore_run(run_id: RowId, _: Member, db: Db) -> RunOut:
    run = lifecycle.get(db, run_id)
    run.trashed_at = None
    return run_out(db, run)


@router.post("/runs/{run_id}/cancel", status_code=202)
def cancel_run(run_id: RowId, _: Member, db: Db) -> RunOut:
    """Stops the current step, keeps what was collected, and runs teardown."""
    run = lifecycle.get(db, run_id)
    lifecycle.cancel(db, run)
    return run_out(db, run)


@router.get("/runs/{run_id}/request")
def get_run_request(run_id: RowId, _: Viewer, db: Db) -> RunRequest:
    """The body for `POST /runs` that runs the same again."""
    return again.request_like(lifecycle.get(db, run_id))


@router.post("/runs/{run_id}/retry", status_code=202)
def retry_failed_cells(run_id: RowId, user: Member, db: Db) -> RunOut:
    """Queues a new run of the cells that had a failed, invalid or cancelled trial."""
    return run_out(db, again.retry_failed_cells(db, user, lifecycle.get(db, run_id)))


@router.post("/runs/{run_id}/lift-quarantine")
def lift_quarantine(run_id: RowId, _: Admin, db: Db) -> RunOut:
    """Gives up on the run's teardown, and frees its hosts."""
    run = lifecycle.get(db, run_id)
    lifecycle.lift_quarantine(db, run)
    return run_out(db, run)


@router.get("/runs/{run_id}/jobs")
def list_jobs(
    run_id: RowId,
    _: Viewer,
    db: Db,
    trial_id: Annotated[int | None, Query(ge=0, lt=2**63, description="0 gives setup and teardown")] = None,
    after: Annotated[int, Query(ge=0, lt=2**63, description="Only jobs with a higher id")] = 0,
    limit: Annotated[int, Query(ge=1, le=limits.DETAIL_PAGE_SIZE)] = 1000,
) -> list[JobOut]:
    """The run's steps in the order that they started, each with its artifacts."""
    lifecycle.get(db, run_id)
    query = select(Job).where(Job.run_id == run_id, Job.id > after).order_by(Job.id).limit(limit)
    if trial_id is not None:
        query = query.where(Job.trial_id.is_not_distinct_from(trial_id or None))
    return [
        JobOut.of(job)
        for job in db.scalars(query.options(selectinload(Job.artifacts), selectinload(Job.node)))
    ]
