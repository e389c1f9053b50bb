from fastapi import APIRouter

from tailbook.api.dependencies import Db, Viewer
from tailbook.api.routes.queue import get_queue
from tailbook.api.schemas.home import HomeOut
from tailbook.api.schemas.trends import ChangePointOut
from tailbook.results.history import listing
from tailbook.results.history.query import HistoryQuery
from tailbook.results.trends import changes

router = APIRouter(tags=["history"])

_SHOWN = 10
_FINISHED = HistoryQuery(state=["succeeded", "partial", "failed", "cancelled"], sort="finished", limit=_SHOWN)


@router.get("/home")
def get_home(user: Viewer, db: Db) -> HomeOut:
    """What is running, what finished and what regressed."""
    return HomeOut(
        running=get_queue(user, db),
        finished=listing.page(db, _FINISHED)["runs"],
        regressions=[ChangePointOut.build(change) for change in changes.open_regressions(db, limit=_SHOWN)],
    )
