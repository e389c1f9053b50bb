"""A small client of the REST API. Requests and replies are plain JSON, as OpenAPI describes it."""

import hashlib
import json
import os
import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any
from urllib.parse import quote

import httpx

from tailbook.client.home import SERVER_FILE, data_folder

Json = dict[str, Any]


class Refused(Exception):
    """The server understood the request and will not do it."""

    def __init__(self, status: int, message: str) -> None:
        super().__init__(message)
        self.status = status


class Unavailable(Exception):
    """No server answers, or it cannot work just now."""


def segment(name: str) -> str:
    """A name as one part of a path. Dots are escaped too, since `..` would lead to another route."""
    return quote(name, safe="").replace(".", "%2E") or "%20"


def idempotent(key: str | None) -> dict[str, str]:
    if key and not (key.isascii() and key.isprintable() and key == key.strip()):
        raise Refused(422, "idempotency_key: use printable ASCII, with no space at either end")
    return {"Idempotency-Key": key} if key else {}


def save(pieces: Iterable[bytes], path: Path) -> int:
    """Returns the size. A download that breaks off leaves no file that looks whole, and spoils none."""
    if path.exists() and not path.is_file():  # such as /dev/stdout
        with path.open("wb") as file:
            return sum(map(file.write, pieces))
    path = path.resolve()
    path.parent.stat()  # so that the error names a missing folder, and not the hidden file
    partial = path.with_name(f".{path.name}.part")
    try:
        with partial.open("wb") as file:
            size = sum(map(file.write, pieces))
        partial.replace(path)
    finally:
        partial.unlink(missing_ok=True)
    return size


def _given(query: Json) -> Json:
    return {name: value for name, value in query.items() if value is not None}


class Client:
    """`patience` is for how many seconds a GET is tried again while the server is unavailable."""

    def __init__(self, url: str, token: str | Callable[[], str], *, use_proxy: bool = True) -> None:
        self.url = url.rstrip("/")
        self.patience = 0.0
        self._token = token if callable(token) else lambda: token
        try:
            self._http = httpx.Client(
                base_url=f"{self.url}/api/v1",
                timeout=httpx.Timeout(120, connect=10),
                trust_env=use_proxy,
                # Loading the certificates takes longer than most requests, and plain HTTP needs none.
                verify=not self.url.startswith("http://"),
            )
        except httpx.InvalidURL as error:
            raise Unavailable(f"{url} is not a server's address: {error}.") from None

    @classmethod
    def from_environment(cls, url: str | None = None, token: str | None = None) -> "Client":
        """The arguments, else `TAILBOOK_URL` and `TAILBOOK_TOKEN`, else the data folder's server."""
        token = (token or os.environ.get("TAILBOOK_TOKEN", "")).strip()
        if not (token.isascii() and token.isprintable()):
            raise Refused(401, "TAILBOOK_TOKEN is not a token; make one with `tailbook token create`.")
        if url := url or os.environ.get("TAILBOOK_URL"):
            return cls(url, token)
        file = data_folder() / SERVER_FILE

        def server() -> dict[str, str]:
            try:
                return dict(json.loads(file.read_text()))
            except (OSError, ValueError):
                raise Unavailable(
                    f"No server of yours is running on {file.parent}; "
                    "start one with `tailbook serve`, or set TAILBOOK_URL and TAILBOOK_TOKEN."
                ) from None

        # The owner's token is read for each request, because a restart replaces it.
        return cls(server()["url"], token or (lambda: server()["token"]), use_proxy=False)

    def close(self) -> None:
        self._http.close()

    def get(self, path: str, /, **query: Any) -> Any:
        return self._get_patiently(self.patience, path, **query)

    def post(self, path: str, body: Json | None = None) -> Any:
        return self.send("POST", path, json=body)

    def send(self, method: str, path: str, **options: Any) -> Any:
        """Returns the reply's JSON, its text if it is plain text, or None if it has no body."""
        with self._exchange(method, path, **options) as response:
            if not response.read():
                return None
            if response.headers.get("content-type", "").startswith(("text/plain", "text/markdown")):
                return response.text
            try:
                return response.json()
            except ValueError:
                raise Unavailable(f"What answers at {self.url} is not Tailbook.") from None

    def upload(self, path: Path) -> str:
        """Sends the file unless the server has its content already, and returns its SHA-256."""
        with path.open("rb") as file:
            sha256 = hashlib.file_digest(file, "sha256").hexdigest()
            try:
                stored = self.get(f"/files/{sha256}")
            except Refused as refusal:
                if refusal.status != httpx.codes.NOT_FOUND:
                    raise
                file.seek(0)
                stored = self.send("POST", "/files", content=file)
        return str(stored["sha256"])

    @contextmanager
    def download(self, path: str, /, **query: Any) -> Iterator[Iterator[bytes]]:
        """Yields the reply's bytes in pieces, however long they take. A refusal is raised before that."""
        with self._exchange(
            "GET", path, params=_given(query), timeout=httpx.Timeout(None, connect=10)
        ) as response:
            yield response.iter_bytes()

    def progress(self, run_id: int, patience: float | None = None) -> Json:
        """The run without its results, which is cheap enough to ask for again and again."""
        patience = self.patience if patience is None else patience
        return dict(self._get_patiently(patience, f"/runs/{run_id}", measurements="none", findings=False))

    def jobs(self, run_id: int, *, after: int = 0, trial_id: int | None = None) -> Iterator[Json]:
        limit = 1000
        while True:
            page = self.get(f"/runs/{run_id}/jobs", after=after, trial_id=trial_id, limit=limit)
            yield from page
            if len(page) < limit:
                return
            after = page[-1]["id"]

    def _get_patiently(self, patience: float, path: str, /, **query: Any) -> Any:
        deadline = time.monotonic() + patience
        while True:
            try:
                return self.send("GET", path, params=_given(query))
            except Unavailable:
                if time.monotonic() >= deadline:
                    raise
                time.sleep(1)

    @contextmanager
    def _exchange(
        self, method: str, path: str, *, headers: dict[str, str] | None = None, **options: Any
    ) -> Iterator[httpx.Response]:
        token = self._token()
        headers = {**(headers or {}), **({"Authorization": f"Bearer {token}"} if token else {})}
        try:
            with self._http.stream(method, path, headers=headers, **options) as response:
                if not response.is_success:
                    raise self._failure(response)
                yield response
        except httpx.RequestError as error:
            raise Unavailable(f"No server answers at {self.url} ({error or type(error).__name__}).") from None

    def _failure(self, response: httpx.Response) -> Exception:
        response.read()
        try:
            message = str(response.json()["message"])
        except (ValueError, KeyError, TypeError):
            message = f"{self.url} answered {response.status_code} {response.reason_phrase}."
        if response.status_code == httpx.codes.UNAUTHORIZED:
            message = f"{self.url} did not accept TAILBOOK_TOKEN. {message}"
        return Refused(response.status_code, message) if response.is_client_error else Unavailable(message)
