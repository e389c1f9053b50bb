"""One try at a collector's query: its reply is stored, or it is put off until later."""

import asyncio
import hashlib
import time
from collections.abc import Mapping
from dataclasses import dataclass

from sqlalchemy import delete, exists, select
from sqlalchemy.orm import Session

from tailbook.core import blobs
from tailbook.core.database import transaction
from tailbook.core.errors import Refusal
from tailbook.core.settings import settings as server_settings
from tailbook.runs import fetches, lifecycle
from tailbook.runs.models import Artifact, Execution, Fetch, Job, Trial
from tailbook.runs.source_keys import Access, access
from tailbook.spec.schema import Value
from tailbook_workers.sources import datadog, http, prometheus

_REQUESTS = {"datadog": datadog.request, "prometheus": prometheus.request}
_MAX_FAILURES = 6  # with pauses of 1, 2, 4, 8 and 16 seconds
_RATE_LIMIT_PATIENCE_SECONDS = 2 * 3600  # a limit's period can be an hour
_UNSTATED_RESET_SECONDS = 30


@dataclass(frozen=True)
class _Outcome:
    """What stands if this try is the last."""

    body: bytes = b""
    problem: str | None = None
    is_usable: bool = False
    again_in: float | None = None
    is_failure: bool = False


def fetch_metrics(fetch_id: int) -> None:
    """May be called twice, or twice at once."""
    with transaction() as db:
        if not (fetch := fetches.claim(db, fetch_id, server_settings().lease_seconds)):
            return
        execution = db.get_one(Execution, fetch.run_id)
        observe = execution.spec.measure[fetch.step_index].observe[fetch.observer]
        collector = execution.definitions[observe.use]
        settings = collector.settings(observe, db.get_one(Trial, fetch.trial_id).params)
        # So that a query can pick out machines that the run itself created and tagged.
        settings["query"] = str(settings["query"]).replace("$TB_RUN_TOKEN", execution.token)
        allowed: Access | Refusal
        try:
            allowed = access(db, execution.run.user, collector, settings)
        except Refusal as refusal:
            allowed = refusal
    if isinstance(allowed, Refusal):
        outcome = _Outcome(problem=allowed.message)
    else:
        outcome = _try(fetch, str(collector.source), settings, allowed)
    with transaction() as db:
        # A cancel either comes before this, or waits for it and then hurries the next try.
        is_cancelled = db.get_one(Execution, fetch.run_id, with_for_update={"read": True}).cancel_requested
        if outcome.again_in is not None and not is_cancelled:
            fetches.postpone(db, fetch, outcome.again_in, fetch.failures + 1 if outcome.is_failure else 0)
            return
    with transaction() as db:
        _finish(db, fetch, observe.name or observe.use, str(settings["metric"]), outcome)


def _try(fetch: Fetch, source: str, settings: Mapping[str, Value], allowed: Access) -> _Outcome:
    request = _REQUESTS[source](settings, allowed.keys, fetch.step_began, fetch.step_ended)
    backoff = 2.0**fetch.failures if fetch.failures + 1 < _MAX_FAILURES else None
    try:
        reply = asyncio.run(http.get(allowed, request))
    except http.Unanswered as error:
        problem = f"{allowed.address} did not answer ({error})."
        return _Outcome(problem=problem, again_in=backoff, is_failure=True)
    except http.Oversized:
        return _Outcome(problem=f"The reply is over {http.MAX_REPLY_BYTES // 2**20} MiB. Narrow the query.")
    except Exception as error:
        # Such as a query too long for a URL. Left to the scheduler, it would be tried for ever, and its run
        # would never end. The error's text may hold a key.
        return _Outcome(problem=f"The query could not be sent to {allowed.address} ({type(error).__name__}).")
    waited = time.time() - fetch.step_ended
    excerpt = " ".join(reply.body[:300].replace(b"\0", b" ").decode(errors="replace").split())
    problem = f"{allowed.address} answered with status {reply.status}: {excerpt}"
    if reply.status == 429:
        pause = _reset_seconds(reply)
        is_worth_it = waited + pause < _RATE_LIMIT_PATIENCE_SECONDS
        return _Outcome(reply.body, problem, again_in=pause if is_worth_it else None)
    if reply.status >= 500:
        return _Outcome(reply.body, problem, again_in=backoff, is_failure=True)
    if 300 <= reply.status < 400:
        return _Outcome(problem=f"{allowed.address} redirects elsewhere, and a key follows no redirect.")
    if reply.status != 200 or not reply.body.lstrip().startswith(b"{"):
        return _Outcome(reply.body, problem)
    if source == "datadog" and datadog.lacks_late_points(reply.body, fetch.step_ended):
        left = float(settings["patience"]) - waited
        problem = f"Some series had no points up to the step's end, {waited:.0f} seconds after it."
        # Each pause doubles the wait, which spares the rate limit.
        return _Outcome(reply.body, problem, True, min(max(waited, 1), left) if left > 0 else None)
    return _Outcome(reply.body, is_usable=True)


def _reset_seconds(reply: http.Reply) -> float:
    """Datadog's header and the standard one both give the seconds that remain."""
    stated = reply.headers.get("X-RateLimit-Reset") or reply.headers.get("Retry-After") or ""
    return max(int(stated[:12]), 1) if stated.isdecimal() else _UNSTATED_RESET_SECONDS


def _finish(db: Session, fetch: Fetch, name: str, metric: str, outcome: _Outcome) -> None:
    """The reply is stored in the transaction that removes the fetch, so it is stored once."""
    # With the trial locked, the last of its fetches sees that it is the last.
    db.get_one(Trial, fetch.trial_id, with_for_update={"key_share": True})
    if not db.scalar(delete(Fetch).filter_by(id=fetch.id).returning(Fetch.id)):
        return
    place = {"run_id": fetch.run_id, "trial_id": fetch.trial_id}
    in_step = {**place, "phase": "measure", "step_index": fetch.step_index}
    step = db.scalars(select(Job).filter_by(**in_step, kind="step").order_by(Job.id).limit(1)).one()
    job = Job(
        **in_step,
        node_id=step.node_id,
        boot_id=step.boot_id,
        key=f"query-{fetch.id}",
        kind="query",
        observer=fetch.observer,
        name=name,
        state="succeeded" if outcome.is_usable else "failed",
        error=outcome.problem,
    )
    db.add(job)
    if outcome.body:
        blob = _stored(db, outcome.body)
        db.add(Artifact(**place, job=job, kind="file", name=f"{name}.{metric}.reply", blob=blob))
    if not db.scalar(select(exists().where(Fetch.trial_id == fetch.trial_id))):
        lifecycle.request_parsing(db, fetch.trial_id)


def _stored(db: Session, data: bytes) -> blobs.Blob:
    blob = blobs.Blob(sha256=hashlib.sha256(data).hexdigest())
    db.add(blob)
    db.flush()
    for start in range(0, len(data), blobs.CHUNK_BYTES):
        blobs.append(db, blob.id, start, blobs.pack(data[start : start + blobs.CHUNK_BYTES]))
    return blob
