"""Keeps the library's experiments in the database, so that a changed one becomes a new version."""

from importlib.resources import files

from sqlalchemy.orm import Session

from tailbook.core import blobs
from tailbook.experiments import service
from tailbook.spec.loading import load


def install(db: Session) -> None:
    folder = files("tailbook.library") / "experiments"
    for path in sorted(folder.iterdir(), key=lambda path: path.name):
        if not path.name.endswith(".yaml"):
            continue
        source = path.read_text(encoding="utf-8")
        spec = load(source)
        experiment = service.named(db, spec.name)
        # A team's own experiment keeps its name when a later release has a built-in of that name.
        if experiment.builtin or not service.find_version(db, spec.name):
            experiment.builtin = True
            stored = {name: blobs.upload_whole(db, (folder / name).read_bytes()) for name in spec.files}
            service.push_loaded(
                db, spec, source, {name: str(blob.sha256) for name, blob in stored.items()}, None
            )
