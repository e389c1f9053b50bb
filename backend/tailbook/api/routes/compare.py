from typing import Annotated

from fastapi import APIRouter, Query, Response
from fastapi.responses import PlainTextResponse

from tailbook.api.dependencies import Db, Member, Viewer
from tailbook.api.schemas.base import RowId
from tailbook.api.schemas.compare import (
    CandidateComparison,
    CompareQuery,
    ComparisonOut,
    ExclusionIn,
    ExclusionOut,
    SensitivityOut,
    SideOut,
)
from tailbook.results import exclusions, selections
from tailbook.results.comparing import comparisons, gate, markdown, sensitivity, spreadsheet
from tailbook.runs import lifecycle, submission
from tailbook.runs.request import RunRequest

router = APIRouter(tags=["compare"])


def _compare(db: Db, query: CompareQuery) -> list[comparisons.Comparison]:
    return comparisons.compare(
        db, query.base, query.candidate, primary=query.primary, ignore=query.ignore, threshold=query.threshold
    )


@router.get("/compare")
def compare(db: Db, _: Viewer, query: Annotated[CompareQuery, Query()]) -> ComparisonOut:
    """Whether each candidate is better than the base, and how sure that is."""
    found = _compare(db, query)
    each = [CandidateComparison.of(comparison) for comparison in found]
    return ComparisonOut.build(each[0], gate=gate.of(found), base=SideOut.of(found[0].base), comparisons=each)


@router.get("/compare/markdown", response_class=PlainTextResponse)
def compare_markdown(db: Db, _: Viewer, query: Annotated[CompareQuery, Query()]) -> str:
    """The same comparison as GitHub Markdown."""
    return markdown.render(_compare(db, query))


@router.get("/compare/comment", response_class=PlainTextResponse)
def compare_comment(db: Db, _: Viewer, query: Annotated[CompareQuery, Query()]) -> str:
    """That Markdown under the gate's outcome and a link, short enough for a pull request's comment."""
    return markdown.comment(_compare(db, query))


@router.get("/compare/side")
def get_side(db: Db, _: Viewer, selector: str) -> SideOut:
    """What a selector stands for just now, as a gate asks before it submits a run."""
    return SideOut.of(*selections.resolve(db, [("selector", selector)]))


@router.get("/compare/csv", response_class=Response, responses={200: {"content": {"text/csv": {}}}})
def compare_csv(db: Db, _: Viewer, query: Annotated[CompareQuery, Query()]) -> Response:
    """The rows of the same comparison, in base units."""
    found = _compare(db, query)
    headers = {"Content-Disposition": 'attachment; filename="comparison.csv"'}
    return Response(spreadsheet.render(found), media_type="text/csv", headers=headers)


@router.post("/compare/detectable")
def detectable_change(db: Db, user: Member, body: RunRequest) -> SensitivityOut:
    """How small a change the request's rounds can detect, by the experiment's history. Saves nothing."""
    with db.begin_nested() as savepoint:
        found = SensitivityOut.build(sensitivity.of(db, submission.resolve(db, user, body)))
        savepoint.rollback()
    return found


@router.get("/runs/{run_id}/exclusions")
def list_exclusions(db: Db, _: Viewer, run_id: RowId) -> list[ExclusionOut]:
    return [ExclusionOut.build(one) for one in exclusions.of_runs(db, [lifecycle.get(db, run_id).id])]


@router.put("/runs/{run_id}/exclusions/{position}")
def exclude_trial(db: Db, user: Member, run_id: RowId, position: RowId, body: ExclusionIn) -> ExclusionOut:
    """Leaves the trial at this position in its run out of summaries, history, charts and comparisons."""
    return ExclusionOut.build(exclusions.exclude(db, user, run_id, position, body.reason))


@router.delete("/runs/{run_id}/exclusions/{position}", status_code=204)
def include_trial(db: Db, _: Member, run_id: RowId, position: RowId) -> None:
    """Lets the trial count again."""
    exclusions.include(db, run_id, position)
