"""What else changed at a change point."""

from sqlalchemy.orm import Session

from tailbook.analysis.differences import Difference
from tailbook.core.errors import BadInput, NotFound
from tailbook.results import selections
from tailbook.results.comparing import circumstances
from tailbook.results.trends.changes import Change, selector


def differences(db: Session, change: Change) -> list[Difference] | None:
    """Between the two runs next to the step. None where one has been deleted, or no longer has the cell."""
    texts = [("run", selector([side.run_id], change.params)) for side in (change.base, change.candidate)]
    try:
        before, after = circumstances.of(db, selections.resolve(db, texts))
    except (NotFound, BadInput):
        return None
    return before.against(after)
