"""Making, finding and correcting imports. What takes time is left to `import_parsing`, in the worker."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime

from sqlalchemy import bindparam, exists, select, update
from sqlalchemy.orm import Session, aliased

from tailbook.analysis.findings import Finding
from tailbook.core import blobs, queue
from tailbook.core.blobs import Blob
from tailbook.core.database import now
from tailbook.core.errors import NotFound
from tailbook.experiments import service as experiments
from tailbook.experiments.models import Experiment
from tailbook.ingest import archives
from tailbook.ingest.mapping import ImportMapping
from tailbook.ingest.models import Import
from tailbook.results.history import baselines
from tailbook.runs import lifecycle
from tailbook.runs.models import Artifact, Run, Trial

NOTHING_FOUND = "Nothing was found in any format that Tailbook reads. The text is kept as an artifact."

_IS_WAITING = select(
    exists().where(Run.id == bindparam("run_id"), Run.version_id.is_(None), Run.state == "queued")
    | exists().where(Trial.run_id == bindparam("run_id"), Trial.parse_due_at.is_not(None))
)


@dataclass(frozen=True)
class Upload:
    name: str
    blob: Blob
    head: bytes | None = None  # its first bytes, where they are at hand

    def is_archive(self, db: Session) -> bool:
        head = self.head or blobs.read_batch(db, self.blob.id, 0, archives.HEAD_BYTES)
        return archives.kind_of(head) is not None


@dataclass(frozen=True)
class Filing:
    """All that comes with an import but its files."""

    user_id: int
    experiment: str
    title: str
    labels: dict[str, str]
    measured_at: datetime | None
    mapping: ImportMapping
    idempotency_key: str | None = None
    request_digest: bytes | None = None


def create(db: Session, uploads: Sequence[Upload], filing: Filing) -> Import:
    run = Run(
        experiment=_experiment(db, filing.experiment),
        user_id=filing.user_id,
        title=filing.title,
        labels=filing.labels,
        started_at=filing.measured_at,
        interleaved=False,
        idempotency_key=filing.idempotency_key,
        request_digest=filing.request_digest,
    )
    made = Import(run=run, title=filing.title, mapping=filing.mapping.model_dump(exclude_defaults=True))
    made.parse_due_at = now() + lifecycle.RESEND
    db.add(made)
    db.flush()
    db.add_all(
        Artifact(
            run_id=run.id, kind="archive" if one.is_archive(db) else "file", name=one.name, blob=one.blob
        )
        for one in uploads
    )
    queue.send_after_commit(db, queue.PARSE_IMPORT, made.id, queue.PARSE_QUEUE)
    return made


def _experiment(db: Session, name: str) -> Experiment:
    # `named` locks the experiment, which would make its imports wait for each other.
    return db.scalar(select(Experiment).where(Experiment.name == name)) or experiments.named(db, name)


def find(db: Session, run: Run) -> Import | None:
    return None if run.version_id else db.get(Import, run.import_id or run.id)


def get(db: Session, run_id: int) -> Import:
    """By the id of any of its runs."""
    if found := find(db, lifecycle.get(db, run_id)):
        return found
    raise NotFound(f"Run {run_id} was not imported.")


def runs_of(db: Session, imported: Import) -> Sequence[Run]:
    return db.scalars(select(Run).where(Run.id.in_(_run_ids(imported))).order_by(Run.id)).all()


def _run_ids(imported: Import) -> list[int]:
    return list(imported.run_ids.values()) or [imported.id]


def artifacts_of(db: Session, run: Run) -> Sequence[Artifact]:
    of_run = select(Artifact).where(Artifact.run_id == (run.import_id or run.id))
    return db.scalars(of_run.order_by(Artifact.id)).all()


def correct(db: Session, imported: Import, mapping: ImportMapping) -> None:
    imported.mapping = mapping.model_dump(exclude_defaults=True)
    _parse_again(db, imported)


def refile(db: Session, imported: Import, experiment: str) -> None:
    for run in runs_of(db, imported):
        if run.experiment.name != experiment:
            baselines.release(db, run)
            run.experiment = _experiment(db, experiment)


def parse_again(db: Session, run: Run) -> None:
    """With today's formats, from the artifacts."""
    if imported := find(db, run):
        _parse_again(db, imported)
    else:
        ended = Trial.state.not_in(("pending", "running")) & (Trial.run_id == run.id)
        lifecycle.request_parsing_where(db, Trial, ended, queue.PARSE_TRIAL)


def _parse_again(db: Session, imported: Import) -> None:
    lifecycle.request_parsing_where(db, Import, Import.id == imported.id, queue.PARSE_IMPORT)
    db.refresh(imported)  # a parse that held the row until now may have made runs
    db.execute(update(Run).where(Run.id.in_(_run_ids(imported))).values(state="queued"))


def is_waiting(db: Session, run_id: int) -> bool:
    """Whether the run's measurements are about to be replaced."""
    return bool(db.connection().scalar(_IS_WAITING, {"run_id": run_id}))


def findings(db: Session, run: Run) -> list[Finding]:
    if not (imported := find(db, run)):
        return []
    found = []
    if run.error == NOTHING_FOUND:
        found.append(Finding("nothing-found", NOTHING_FOUND, []))
        if imported.warnings:
            first = imported.warnings[0]
            place = f" at line {first['line']}" if first["line"] else ""
            found.append(Finding("parse-warnings", f"The first warning{place}: {first['message']}", []))
    if twice := sum(block["dropped"] and block["duplicate_of"] is not None for block in imported.blocks):
        subject = (
            "A block repeats an earlier one, and is"
            if twice == 1
            else f"{twice} blocks repeat earlier ones, and are"
        )
        found.append(Finding("duplicate-blocks", f"{subject} not counted again.", []))
    return found + repeats(db, imported)


def repeats(db: Session, imported: Import) -> list[Finding]:
    ours, theirs = aliased(Artifact), aliased(Artifact)
    earlier = db.execute(
        select(ours.name, theirs.run_id)
        .join(theirs, theirs.blob_id == ours.blob_id)
        .join(Run, Run.id == theirs.run_id)
        .join(Blob, Blob.id == ours.blob_id)
        .where(
            ours.run_id == imported.id, theirs.run_id < imported.id, Run.trashed_at.is_(None), Blob.size > 0
        )
        .order_by(theirs.run_id, ours.id)
        .limit(1)
    ).first()
    if not earlier:
        return []
    return [Finding("already-imported", f"{earlier.name} was imported before, as run {earlier.run_id}.", [])]
