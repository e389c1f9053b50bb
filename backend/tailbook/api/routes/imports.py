import asyncio
import time
from collections.abc import Callable, Sequence
from typing import Annotated, TypeVar

from fastapi import APIRouter, Header, Path, Query, Request, Response
from fastapi.concurrency import run_in_threadpool
from fastapi.exceptions import RequestValidationError
from fastapi.responses import JSONResponse
from pydantic import ValidationError
from sqlalchemy.orm import Session

from tailbook.api.dependencies import Db, Member, Viewer
from tailbook.api.routes.files import RAW_BODY, receive_file
from tailbook.api.routes.runs import Detail, run_out
from tailbook.api.schemas.base import RowId
from tailbook.api.schemas.imports import FileImportQuery, ImportChange, ImportOut, ImportRequest
from tailbook.api.schemas.results import Chart
from tailbook.api.schemas.runs import ArtifactOut, RunOut, RunSummary
from tailbook.auth import audit
from tailbook.auth.models import User
from tailbook.core import blobs, limits
from tailbook.core.database import autocommitting, transaction
from tailbook.core.errors import BadInput
from tailbook.ingest import imports, own_numbers, previews
from tailbook.ingest.imports import Filing, Upload
from tailbook.runs import idempotency, lifecycle

router = APIRouter(tags=["imports"])

T = TypeVar("T")
Wait = Annotated[float, Query(ge=0, le=600, description="Seconds to wait for the parse; after that, 202")]
IdempotencyKey = Annotated[
    str | None,
    Header(min_length=1, max_length=200, description="The same request with it again makes no new run"),
]
_WAIT_SECONDS = 60


@router.post("/imports", status_code=201, response_model=RunOut)
async def create_import(
    body: ImportRequest,
    user: Member,
    response: Response,
    wait: Wait = _WAIT_SECONDS,
    measurements: Detail = "all",
    prefer: Annotated[
        str, Header(description='With `return=minimal`, the reply is `{"id": …}` at once')
    ] = "",
    idempotency_key: IdempotencyKey = None,
) -> RunOut | Response:
    """Makes a run of pasted text or of uploads. If it is not parsed in time, follow `GET /runs/{id}`."""
    run_id, is_parsed = await _in_transaction(lambda db: _create(db, user, body, idempotency_key))
    location = {"Location": f"/api/v1/runs/{run_id}"}
    if "return=minimal" in prefer:
        return JSONResponse({"id": run_id}, 201 if is_parsed else 202, location)
    response.headers.update(location)
    return await once_parsed(
        run_id, 0 if is_parsed else wait, response, lambda db: _run(db, run_id, measurements)
    )


@router.post("/imports/file", status_code=201, max_body_size=limits.UPLOAD_BYTES, openapi_extra=RAW_BODY)
async def import_file(
    request: Request,
    user: Member,
    response: Response,
    query: Annotated[FileImportQuery, Query()],
    idempotency_key: IdempotencyKey = None,
) -> RunOut:
    """The body is the file or archive itself. The reply has only the run's scalars."""
    mapping = {"params": _pairs("set", query.set), "units": _pairs("unit", query.unit)}
    try:
        body = ImportRequest.model_validate(
            query.model_dump(include={"experiment", "title", "measured_at"})
            | {"labels": _pairs("label", query.label), "mapping": mapping | {"trial_per": query.trial_per}}
            | {"files": {query.name: "0" * 64}}  # checked before a large body is waited for
        )
    except ValidationError as error:
        raise RequestValidationError(
            [one | {"loc": ("query", *one["loc"])} for one in error.errors()]
        ) from None
    body.files[query.name] = str((await receive_file(request)).sha256)
    run_id, _ = await _in_transaction(lambda db: _create(db, user, body, idempotency_key))
    return await once_parsed(run_id, query.wait, response, lambda db: _run(db, run_id, "scalars"))


@router.get("/imports/{run_id}")
def get_import(run_id: RowId, _: Viewer, db: Db) -> ImportOut:
    """The blocks, the mapping and the runs, by the id of any of those runs."""
    return _import(db, run_id)


@router.patch("/imports/{run_id}")
async def change_import(
    run_id: RowId, body: ImportChange, _: Member, response: Response, wait: Wait = _WAIT_SECONDS
) -> ImportOut:
    """A new mapping replaces the old one whole, and the import is parsed again."""

    def change(db: Session) -> int:
        imported = imports.get(db, run_id)
        if body.mapping:
            imports.correct(db, imported, body.mapping)
        if body.experiment:
            imports.refile(db, imported, body.experiment)
        runs = imports.runs_of(db, imported)
        if "measured_at" in body.model_fields_set:
            for run in runs:
                run.started_at = body.measured_at
        return runs[0].id

    return await once_parsed(await _in_transaction(change), wait, response, lambda db: _import(db, run_id))


@router.get("/imports/{run_id}/blocks/{index}/chart")
def get_block_chart(run_id: RowId, index: Annotated[int, Path(ge=0)], _: Viewer, db: Db) -> Chart:
    return Chart.model_validate(previews.chart_of(db, imports.get(db, run_id), index))


@router.post("/runs/{run_id}/parse")
async def parse_run(
    run_id: RowId, _: Member, response: Response, wait: Wait = _WAIT_SECONDS, measurements: Detail = "none"
) -> RunOut:
    """Reads any run's artifacts again with today's formats. An import keeps its mapping."""
    await _in_transaction(lambda db: imports.parse_again(db, lifecycle.get(db, run_id)))
    return await once_parsed(run_id, wait, response, lambda db: _run(db, run_id, measurements))


def _create(db: Session, user: User, body: ImportRequest, key: str | None) -> tuple[int, bool]:
    """The run's id, and whether it is parsed already."""
    digest = idempotency.digest_of(body) if key else None
    if key and digest and (earlier := idempotency.earlier(db, user.id, key, digest)):
        return earlier.id, not imports.is_waiting(db, earlier.id)
    filing = Filing(
        user.id, body.experiment, body.title, body.labels, body.measured_at, body.mapping, key, digest
    )
    uploads = []
    if body.text is not None:
        data = body.text.encode()
        if not body.files and (run_id := own_numbers.try_to_import(db, body.name, data, filing)):
            audit.add_details(run=run_id)
            return run_id, True
        uploads.append(Upload(body.name, blobs.upload_whole(db, data), data))
    for name, sha256 in body.files.items():
        if not (blob := blobs.find_upload(db, sha256)):
            raise BadInput(f"files.{name}", "no upload has this SHA-256; POST the content to /files first")
        uploads.append(Upload(name, blob))
    return imports.create(db, uploads, filing).id, False


def _run(db: Session, run_id: int, detail: Detail) -> RunOut:
    return run_out(db, lifecycle.get(db, run_id), detail)


def _import(db: Session, run_id: int) -> ImportOut:
    imported = imports.get(db, run_id)
    return ImportOut.build(
        imported,
        parsing=imported.parse_due_at is not None,
        runs=[RunSummary.of(run) for run in imports.runs_of(db, imported)],
        artifacts=[ArtifactOut.of(artifact) for artifact in imports.artifacts_of(db, imported.run)],
        findings=imports.repeats(db, imported),
    )


def _pairs(field: str, texts: Sequence[str]) -> dict[str, str]:
    # A metric's labels hold `=`, and so may a value, but a unit never does.
    pairs = [text.rpartition("=") if field == "unit" else text.partition("=") for text in texts]
    if not all(name and equals for name, equals, _ in pairs):
        raise BadInput(field, "write NAME=VALUE")
    return {name: value for name, _, value in pairs}


async def _in_transaction(work: Callable[[Session], T]) -> T:
    def in_thread() -> T:
        with transaction() as db:
            result = work(db)
            audit.record_in(db)  # in a request's first transaction, which is the one that changes something
            return result

    return await run_in_threadpool(in_thread)


def _is_waiting(run_id: int) -> bool:
    with autocommitting() as db:
        return imports.is_waiting(db, run_id)


async def once_parsed(run_id: int, wait: float, response: Response, reply: Callable[[Session], T]) -> T:
    """Holds no connection or thread while it waits, and asks the less often the longer that takes."""
    start = time.monotonic()
    while True:
        waited = time.monotonic() - start
        await asyncio.sleep(min(0.008 + waited / 20, 1, max(0, wait - waited)))
        is_waiting = await run_in_threadpool(_is_waiting, run_id)
        if not is_waiting or waited >= wait:
            response.status_code = 202 if is_waiting else response.status_code
            return await _in_transaction(reply)
