from collections import defaultdict
from typing import Annotated

from fastapi import APIRouter, Query, Response
from sqlalchemy.orm import Session

from tailbook.api.dependencies import Db, Viewer
from tailbook.api.replies import json_reply
from tailbook.api.schemas.base import RowId
from tailbook.api.schemas.results import (
    CellMetricOut,
    CellSummaryOut,
    ChartGroup,
    ChartInfo,
    ChartQuery,
    Charts,
    ResultSummary,
    RunMetricOut,
)
from tailbook.core.database import Json, autocommitting
from tailbook.results import exclusions, summaries
from tailbook.results.charts import building
from tailbook.results.charts.shapes import View
from tailbook.runs import lifecycle
from tailbook.runs.models import Trial

router = APIRouter(tags=["results"])


@router.get("/runs/{run_id}/summary")
def get_run_summary(db: Db, _: Viewer, run_id: RowId) -> ResultSummary:
    """Every scalar of every cell, over the trials that have succeeded so far."""
    run = lifecycle.get(db, run_id)
    measured = summaries.by_cell(db, run_id)
    metrics: dict[int, list[CellMetricOut]] = defaultdict(list)
    for one in measured:
        metrics[one.cell].append(CellMetricOut.of(one))
    trials: dict[int, list[Trial]] = defaultdict(list)
    for trial in run.trials:
        trials[trial.cell].append(trial)
    excluded = {one.trial_id for one in exclusions.of_runs(db, [run_id])}
    cells = [
        CellSummaryOut(
            cell=cell,
            selector=f"{run_id}:@cell={cell}" if len(trials) > 1 else str(run_id),
            params={name: some[0].params[name] for name in run.matrix if name in some[0].params},
            trials=len(some),
            succeeded=sum(trial.state == "succeeded" and trial.id not in excluded for trial in some),
            metrics=metrics[cell],
        )
        for cell, some in sorted(trials.items())
    ]
    headline = summaries.headline(summaries.ranges(run, measured))
    return ResultSummary(headline=[RunMetricOut.of(one) for one in headline], cells=cells)


@router.get("/charts", response_model=Charts)
def get_charts(_: Viewer, query: Annotated[ChartQuery, Query()]) -> Response:
    """Which charts the selections have, and the data of some of them."""
    with autocommitting() as db:
        return json_reply(charts_of(db, query))


def charts_of(db: Session, query: ChartQuery) -> Json:
    """In the shape of `Charts`, with the traces left as they are."""
    built = building.build(
        db, query.select, query.chart, View(query.pixels, query.start, query.end, query.band)
    )
    return {
        "groups": [ChartGroup.build(group, trials=len(group.trials)).model_dump() for group in built.groups],
        "available": [ChartInfo.build(entry).model_dump() for entry in built.available],
        "charts": built.charts,
        "notes": built.notes,
    }
