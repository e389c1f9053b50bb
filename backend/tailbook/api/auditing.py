"""Puts every changing request into the audit log. The whole API depends on `audited`."""

import json
import re
from collections.abc import AsyncIterator
from contextlib import suppress
from typing import Any

from fastapi import Request
from fastapi.concurrency import run_in_threadpool
from sqlalchemy import event, inspect
from sqlalchemy.orm import Session

from tailbook.api import scopes
from tailbook.auth import audit
from tailbook.core.database import Base, Json, transaction
from tailbook.core.errors import Forbidden, NotSignedIn
from tailbook.results.history.curation import MAX_RUNS

# Of any other field only the name is kept, so a new route cannot leak a secret here by default.
_SHOWN_FIELDS = {
    *("name", "title", "email", "role", "scope", "expires_in_days", "experiment", "version", "state"),
    *("ids", "run_id", "destination", "jump", "queue", "people", "fingerprint", "cron", "zone", "topics"),
}
_VALUE_CHARACTERS = 500
_UNSTORABLE = re.compile("[\0\ud800-\udfff]")


def client_address(request: Request) -> str:
    """Uvicorn has replaced a trusted proxy's address by its client's."""
    return request.client.host if request.client else ""


async def audited(request: Request) -> AsyncIterator[None]:
    if not scopes.changes_something(request):
        yield
        return
    route = request.scope["route"]
    path = _UNSTORABLE.sub("\ufffd", request.scope["path"].removeprefix("/api/v1"))[:_VALUE_CHARACTERS]
    entry = audit.Draft(route.name, path, client_address(request))
    if route.body_field:  # else the body may be a stream of gigabytes
        with suppress(ValueError, RecursionError):
            entry.details = summary(await request.json())
    audit.draft.set(entry)
    try:
        yield
    except (Forbidden, NotSignedIn) as refusal:
        # Strangers must not be able to fill the disk; their attempts to sign in are limited.
        if entry.user_id or route.name == "sign_in":
            entry.details = {"reason": _UNSTORABLE.sub("\ufffd", refusal.message)[:_VALUE_CHARACTERS]}
            await run_in_threadpool(_record, entry, refused=True)
        raise
    else:
        if not entry.is_recorded:  # the route had transactions of its own
            await run_in_threadpool(_record, entry, refused=False)
    finally:
        audit.draft.set(None)


def summary(body: Any) -> Json:
    if not isinstance(body, dict):
        return {}
    shown = {name: value for name, value in body.items() if _may_show(name, value)}
    others = [name for name, value in body.items() if name not in shown and value not in (None, "", [], {})]
    names = [name for name in others if name.isascii() and name.isidentifier()][:50]
    return shown | ({"fields": names} if names else {})


def _may_show(name: str, value: object) -> bool:
    if isinstance(value, bool):
        return name.isascii() and name.isidentifier()
    if name not in _SHOWN_FIELDS:
        return False
    items = value if isinstance(value, list) else [value]
    if all(isinstance(item, int) and abs(item) < 2**53 for item in items):
        return len(items) <= MAX_RUNS  # as many as one request may change
    is_text = all(isinstance(item, str) and not _UNSTORABLE.search(item) for item in items)
    return is_text and len(json.dumps(items)) <= _VALUE_CHARACTERS


def _record(entry: audit.Draft, *, refused: bool) -> None:
    with transaction() as db:
        audit.record(db, entry, refused=refused)


@event.listens_for(Session, "pending_to_persistent")
def _note_new_row(_: Session, row: Base) -> None:
    """A request's path cannot name what it creates: a run, or a row of the table that the path ends in."""
    if (entry := audit.draft.get()) and (identity := inspect(row).identity):
        if row.__tablename__ == "runs":
            entry.details.setdefault("run", identity[0])
        elif row.__tablename__.endswith(entry.path.rpartition("/")[2]):
            entry.details.setdefault("id", identity[0])
