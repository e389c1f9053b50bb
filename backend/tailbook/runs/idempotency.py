"""A request that is sent again with the same `Idempotency-Key` gets the run that it made the first time."""

import hashlib
import json

from pydantic import BaseModel
from sqlalchemy import select
from sqlalchemy.orm import Session

from tailbook.core.errors import Conflict
from tailbook.core.locks import take_turn
from tailbook.runs.models import Run


def digest_of(request: BaseModel) -> bytes:
    return hashlib.sha256(json.dumps(request.model_dump(mode="json"), sort_keys=True).encode()).digest()


def earlier(db: Session, user_id: int, key: str, digest: bytes) -> Run | None:
    take_turn(db, f"idempotency key {user_id} {key}")  # a second request waits for the first to commit
    run = db.scalar(select(Run).where(Run.user_id == user_id, Run.idempotency_key == key))
    if run and run.request_digest != digest:
        raise Conflict(f"That Idempotency-Key was used for run {run.id}, with a different request.")
    return run
