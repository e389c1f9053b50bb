from fastapi import APIRouter
from sqlalchemy import select
from sqlalchemy.orm import joinedload

from tailbook.api.dependencies import Db, Viewer
from tailbook.api.schemas.runs import QueueEntry, RunSummary
from tailbook.runs import forecast, reservations
from tailbook.runs.models import Execution, Run

router = APIRouter(tags=["runs"])


@router.get("/queue")
def get_queue(_: Viewer, db: Db) -> list[QueueEntry]:
    """The runs that hold hosts or wait for them, oldest first."""
    claims = reservations.claims(db)
    run = joinedload(Execution.run)
    executions = db.scalars(
        select(Execution)
        .where(Execution.due_at.is_not(None), Execution.stage != "done")
        .options(run.selectinload(Run.trials), run.selectinload(Run.nodes))
        .order_by(Execution.run_id)
    ).all()
    seconds_left = forecast.seconds_left(db, [execution.run for execution in executions])
    return [
        QueueEntry.build(
            execution,
            run=RunSummary.of(execution.run),
            hosts=list(dict.fromkeys(node.host.name for node in execution.run.nodes)),
            trials=len(execution.run.trials),
            finished_trials=sum(trial.state not in ("pending", "running") for trial in execution.run.trials),
            seconds_left=seconds_left.get(execution.run_id),
            # Of those ahead, only the last for each host: that one says in turn what it waits for.
            waiting_for=list(
                {claim.machine: claim for claim in reservations.ahead_of(claims, execution.run_id)}.values()
            ),
        )
        for execution in executions
    ]
