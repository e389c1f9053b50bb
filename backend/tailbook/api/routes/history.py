from typing import Annotated

from fastapi import APIRouter, Query, Response

from tailbook.api.dependencies import Db, Viewer
from tailbook.api.replies import json_reply
from tailbook.api.schemas.base import RowId
from tailbook.api.schemas.history import HistoryFacets, HistoryNames, HistoryPage, HistoryRow
from tailbook.api.schemas.results import MetricOut
from tailbook.core.database import autocommitting
from tailbook.results.history import facets, listing
from tailbook.results.history.query import HistoryQuery, Term
from tailbook.runs import lifecycle

router = APIRouter(tags=["history"])


@router.get("/runs", response_model=HistoryPage)
def list_runs(_: Viewer, query: Annotated[HistoryQuery, Query()]) -> Response:
    """Runs that lack what is sorted by come last. For the next page, add `next_cursor` as `cursor`."""
    # `Db` and checking the reply would each cost more changes of thread, on the most frequent request.
    with autocommitting() as db:
        page = listing.page(db, query)
    return json_reply(page)


@router.get("/history/runs/{run_id}")
def get_history_row(run_id: RowId, db: Db, _: Viewer) -> HistoryRow:
    """One run as history lists it, with its star and its headline numbers."""
    (row,) = listing.rows(db, [lifecycle.get(db, run_id).id])
    return HistoryRow(**row)


@router.get("/history/facets")
def history_facets(db: Db, _: Viewer, experiment: Term | None = None) -> HistoryFacets:
    found = facets.of_recent_runs(db, experiment)
    return HistoryFacets.build(found, metrics=[MetricOut.build(m, metric=m.key) for m in found.metrics])


@router.get("/history/names")
def history_names(db: Db, _: Viewer) -> HistoryNames:
    """Unlike `/experiments`, this has those that were imported without a spec."""
    return HistoryNames.build(facets.names(db))
