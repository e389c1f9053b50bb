"""The typed client, for scripts and notebooks."""

import os
import tempfile
import time
from collections.abc import Iterable, Iterator, Mapping, Sequence
from datetime import date
from pathlib import Path
from typing import TYPE_CHECKING, Literal, Self, Unpack

from tailbook.client.api import Client, Json, idempotent, save, segment
from tailbook.client.filters import Filters, Texts, as_query
from tailbook.client.models import Comparison, HistoryRow, Run, RunSummary, Value

if TYPE_CHECKING:
    import polars as pl

RunLike = int | RunSummary
Selector = str | RunLike
Table = Literal["runs", "trials", "scalars", "series", "histograms"]
FilePath = str | os.PathLike[str]

_PAGE_SIZE = 500
_POLL_SECONDS = 0.5
_RESTART_SECONDS = 300  # a run goes on while the server restarts, so a wait does too


class Tailbook:
    """Without an address, it finds the server as the command line does.

    A request that the server turns down raises `Refused`, and one that reaches no server `Unavailable`.
    """

    def __init__(self, url: str | None = None, token: str | None = None) -> None:
        self.api = Client.from_environment(url, token)  # for any other route, in plain JSON

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.api.close()

    def runs(self, *, limit: int | None = None, **filters: Unpack[Filters]) -> Iterator[HistoryRow]:
        """Newest first unless sorted otherwise. Pages are fetched as they are needed."""
        query = as_query(filters)
        while limit is None or limit > 0:
            page = self.api.get("/runs", **query, limit=min(limit or _PAGE_SIZE, _PAGE_SIZE))
            yield from map(HistoryRow.model_validate, page["runs"])
            if not page["next_cursor"]:
                return
            query["cursor"] = page["next_cursor"]
            limit = limit and limit - len(page["runs"])

    def run(self, run: RunLike) -> Run:
        """With its trials and their scalars. `frame` has the series and histograms."""
        return Run.model_validate(self.api.get(f"/runs/{_id(run)}", measurements="scalars"))

    def submit(
        self,
        experiment: str | None = None,
        *,
        spec: str | None = None,
        hosts: str | Mapping[str, Texts] | None = None,
        params: Mapping[str, Value] | None = None,
        sweep: Mapping[str, Iterable[Value]] | None = None,
        repeat: int | None = None,
        files: Mapping[str, FilePath] | None = None,
        observe: Sequence[Json] = (),
        title: str = "",
        labels: Mapping[str, str] | None = None,
        idempotency_key: str | None = None,
    ) -> Run:
        """Queues a run of a saved experiment, or of `spec`, which is YAML. One role needs only its host."""
        body = {
            "experiment": experiment,
            "spec": spec,
            "hosts": {"": hosts} if isinstance(hosts, str) else dict(hosts or {}),
            "params": dict(params or {}),
            "sweep": {name: list(values) for name, values in (sweep or {}).items()},
            "repeat": repeat,
            "observe": list(observe),
            "files": self._upload(files),
            "title": title,
            "labels": dict(labels or {}),
        }
        return Run.model_validate(
            self.api.send("POST", "/runs", json=body, headers=idempotent(idempotency_key))
        )

    def import_results(
        self,
        experiment: str,
        text: str | None = None,
        *,
        files: Mapping[str, FilePath] | None = None,
        params: Mapping[str, Value] | None = None,
        mapping: Json | None = None,
        title: str = "",
        labels: Mapping[str, str] | None = None,
        measured_at: date | None = None,
        idempotency_key: str | None = None,
    ) -> Run:
        """Makes a run of tools' output, and returns it once it is parsed."""
        body = {
            "experiment": experiment,
            "text": text,
            "files": self._upload(files),
            "mapping": (mapping or {}) | ({"params": dict(params)} if params else {}),
            "title": title,
            "labels": dict(labels or {}),
            "measured_at": measured_at and measured_at.isoformat(),
        }
        options = {"params": {"measurements": "scalars"}, "headers": idempotent(idempotency_key)}
        reply = self.api.send("POST", "/imports", json=body, **options)
        return self.wait(reply["id"]) if reply["parsing"] else Run.model_validate(reply)

    def wait(self, run: RunLike, timeout: float | None = None) -> Run:
        """Returns the run once it has ended, in any state. Raises TimeoutError after `timeout` seconds."""
        start = time.monotonic()
        patience = _RESTART_SECONDS if timeout is None else min(timeout, _RESTART_SECONDS)
        while True:
            found = self.api.progress(_id(run), patience)
            if found["state"] not in ("queued", "running") and not found["parsing"]:
                return self.run(run)
            if timeout is not None and time.monotonic() - start >= timeout:
                raise TimeoutError(f"Run {found['id']} is still {found['state']}, and goes on.")
            time.sleep(_POLL_SECONDS)

    def cancel(self, run: RunLike) -> None:
        self.api.post(f"/runs/{_id(run)}/cancel")

    def compare(
        self,
        base: Selector,
        candidate: Selector,
        *,
        primary: Texts = (),
        ignore: Texts = (),
        threshold: Texts = (),
    ) -> Comparison:
        sides = {"base": _selector(base), "candidate": _selector(candidate)}
        reply = self.api.get("/compare", **sides, primary=primary, ignore=ignore, threshold=threshold)
        return Comparison.model_validate(reply)

    def change(
        self,
        *runs: RunLike,
        starred: bool | None = None,
        trashed: bool | None = None,
        labels: Mapping[str, str | None] | None = None,
    ) -> list[HistoryRow]:
        """Changes all of the runs or none. A label of None is removed, and those not named stay."""
        body = {
            "ids": list(map(_id, runs)),
            "starred": starred,
            "trashed": trashed,
            "set_labels": {name: value for name, value in (labels or {}).items() if value is not None},
            "remove_labels": [name for name, value in (labels or {}).items() if value is None],
        }
        return list(map(HistoryRow.model_validate, self.api.send("PATCH", "/runs", json=body)))

    def pin_baseline(self, run: RunLike) -> None:
        self.api.post("/baselines", {"run_id": _id(run)})

    def unpin_baseline(self, experiment: str) -> None:
        self.api.send("DELETE", f"/baselines/{segment(experiment)}")

    def frame(
        self,
        table: Table,
        select: Selector | Sequence[Selector] | None = None,
        *,
        only: Texts = (),
        all_trials: bool = False,
        limit: int | None = None,
        **filters: Unpack[Filters],
    ) -> "pl.DataFrame":
        """An export as a Polars data frame: of the runs in `select`, or else of those that are filtered."""
        import polars as pl

        chosen = [select] if isinstance(select, str | int | RunSummary) else select
        if chosen is not None and not chosen:
            raise ValueError("select is empty; leave it out to get every run")
        query = as_query(filters) | {"only": only, "all_trials": all_trials, "limit": limit}
        query |= {"format": "parquet", "select": list(map(_selector, chosen or ()))}
        with (
            tempfile.TemporaryDirectory() as folder,
            self.api.download(f"/export/{table}", **query) as pieces,
        ):
            save(pieces, path := Path(folder, "frame"))
            return pl.read_parquet(path, glob=False)

    def _upload(self, files: Mapping[str, FilePath] | None) -> dict[str, str]:
        return {name: self.api.upload(Path(path)) for name, path in (files or {}).items()}


def _id(run: RunLike) -> int:
    return run.id if isinstance(run, RunSummary) else int(run)


def _selector(selector: Selector) -> str:
    return selector if isinstance(selector, str) else str(_id(selector))
