"""Every error reply has the shape of `ErrorOut`."""

from collections.abc import Sequence

import psycopg
from fastapi import FastAPI, Request
from fastapi.exceptions import RequestValidationError
from fastapi.responses import Response
from sqlalchemy.exc import DataError, OperationalError
from starlette.exceptions import HTTPException
from starlette.requests import ClientDisconnect

from tailbook.api import wording
from tailbook.api.schemas.base import ErrorOut
from tailbook.core import disk
from tailbook.core.errors import Refusal
from tailbook.spec.problems import Invalid, Problem, field_path


def _reply(status: int, message: str, problems: Sequence[Problem] = ()) -> Response:
    body = ErrorOut(message=message, problems=list(problems)).model_dump_json()
    headers = {"WWW-Authenticate": "Bearer"} if status == 401 else None
    return Response(body, status, headers, media_type="application/json")


def add_handlers(app: FastAPI) -> None:
    @app.exception_handler(Refusal)
    async def refused(_: Request, error: Refusal) -> Response:
        return _reply(error.status, error.message, error.problems)

    @app.exception_handler(Invalid)
    async def invalid(_: Request, error: Invalid) -> Response:
        return _reply(422, str(error), error.problems)

    @app.exception_handler(RequestValidationError)
    async def malformed(request: Request, error: RequestValidationError) -> Response:
        # The first part of a location is `body`, `query` or `path`.
        problems = {
            path: Problem(path, wording.plain(detail))
            for detail in reversed(error.errors())
            for path in [field_path(detail["loc"][1:])]
        }
        return await invalid(request, Invalid(list(reversed(problems.values()))))

    @app.exception_handler(HTTPException)
    async def http_error(_: Request, error: HTTPException) -> Response:
        reply = _reply(error.status_code, error.detail)
        reply.headers.update(error.headers or {})
        return reply

    @app.exception_handler(DataError)
    async def unstorable(_: Request, error: DataError) -> Response:
        return _reply(422, f"A value cannot be stored: {str(error.orig).splitlines()[0]}.")

    @app.exception_handler(OperationalError)
    async def database_away(_: Request, error: OperationalError) -> Response:
        # With no room for its log, PostgreSQL stops and cannot say why.
        if isinstance(error.orig, psycopg.errors.DiskFull) or disk.is_full():
            return _reply(
                507,
                "The database's disk is full, so this request failed. What was stored before is safe. "
                "Free some space on the server, and try again.",
            )
        return _reply(503, "The database is not answering. Try again in a moment.")

    @app.exception_handler(ClientDisconnect)
    async def broken_off(_: Request, __: ClientDisconnect) -> Response:
        """Nobody reads this, but the log and the metrics would count a fault of the server's."""
        return _reply(400, "The request broke off before its body was whole.")

    @app.exception_handler(Exception)
    async def unexpected(_: Request, __: Exception) -> Response:
        """Starlette raises the error again after this reply, and so Uvicorn still logs it."""
        return _reply(500, "Tailbook failed at this request. The API's log has the cause.")
