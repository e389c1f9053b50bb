from collections.abc import Mapping, Sequence

from sqlalchemy import func, select
from sqlalchemy.dialects.postgresql import distinct_on, insert
from sqlalchemy.orm import Session

from tailbook.auth import audit
from tailbook.auth.models import User
from tailbook.core import blobs
from tailbook.core.errors import BadInput, Conflict, NotFound
from tailbook.experiments.models import Experiment, SpecVersion
from tailbook.spec.loading import load
from tailbook.spec.problems import choose_from
from tailbook.spec.schema import Spec


def newest_versions(db: Session) -> Sequence[SpecVersion]:
    query = (
        select(SpecVersion)
        .where(SpecVersion.experiment.has(~Experiment.archived), ~SpecVersion.from_archive)
        .ext(distinct_on(SpecVersion.experiment_id))
        .order_by(SpecVersion.experiment_id, SpecVersion.number.desc())
    )
    return sorted(db.scalars(query), key=lambda version: version.experiment.name)


def versions(db: Session, name: str) -> Sequence[SpecVersion]:
    query = select(SpecVersion).where(SpecVersion.experiment.has(Experiment.name == name))
    return db.scalars(query.order_by(SpecVersion.number.desc())).all()


def find_version(db: Session, name: str, number: int | None = None) -> SpecVersion | None:
    query = select(SpecVersion).where(SpecVersion.experiment.has(Experiment.name == name))
    query = query.where(~SpecVersion.from_archive if number is None else SpecVersion.number == number)
    return db.scalar(query.order_by(SpecVersion.number.desc()).limit(1))


def get_version(db: Session, name: str, number: int | None = None) -> SpecVersion:
    if version := find_version(db, name, number):
        return version
    if number is not None and find_version(db, name):
        raise NotFound(f"{name} has no version {number}.")
    known = (version.experiment.name for version in newest_versions(db))
    raise NotFound(f"There is no experiment {name}; {choose_from(name, known)}")


def named(db: Session, name: str) -> Experiment:
    """The experiment, made if it is new, and locked until the transaction ends."""
    db.execute(insert(Experiment).values(name=name).on_conflict_do_nothing())
    return db.scalars(select(Experiment).where(Experiment.name == name).with_for_update(key_share=True)).one()


def next_number(db: Session, experiment: Experiment) -> int:
    """For one that is locked."""
    return (db.scalar(select(func.max(SpecVersion.number)).filter_by(experiment_id=experiment.id)) or 0) + 1


def push(
    db: Session, source: str, files: Mapping[str, str], author: User | None, *, based_on: int | None = None
) -> SpecVersion:
    """A new version, unless the newest is the same. With no author it is a built-in.

    A listed file that is not given keeps its content from the version before.
    """
    return push_loaded(db, load(source), source, files, author, based_on)


def push_loaded(
    db: Session,
    spec: Spec,
    source: str,
    files: Mapping[str, str],
    author: User | None,
    based_on: int | None = None,
) -> SpecVersion:
    experiment = named(db, spec.name)
    newest = find_version(db, spec.name)
    known = {**(newest.files if newest else {}), **files}
    if missing := [name for name in spec.files if name not in known]:
        raise BadInput("files", f"the spec lists {', '.join(missing)}; send its content too")
    listed = {name: known[name] for name in spec.files}
    check_uploaded(db, listed)
    experiment.archived = False
    audit.add_details(experiment=spec.name)
    if newest and (newest.source, newest.files) == (source, listed):
        return newest
    if experiment.builtin and author:
        raise BadInput("name", f"{spec.name} is built in and cannot change; give your copy another name")
    if newest and based_on is not None and based_on != newest.number:
        raise Conflict(
            f"{spec.name} has a version {newest.number} that you have not seen. Open it, and edit that."
        )
    version = SpecVersion(
        experiment=experiment,
        number=next_number(db, experiment),
        source=source,
        document=spec.model_dump(mode="json", exclude_unset=True),
        files=listed,
        author_id=author.id if author else None,
    )
    db.add(version)
    db.flush()
    audit.add_details(version=version.number)
    return version


def archive(db: Session, name: str) -> None:
    experiment = get_version(db, name).experiment
    if experiment.builtin:
        raise Conflict(f"{name} is built in, and cannot be archived.")
    experiment.archived = True


def file_of(db: Session, version: SpecVersion, name: str) -> blobs.Blob:
    if not (blob := blobs.find_upload(db, version.files.get(name, ""))):
        raise NotFound(f"{version.experiment.name} has no such file; {choose_from(name, version.files)}")
    return blob


def check_uploaded(db: Session, files: Mapping[str, str]) -> None:
    for name, sha256 in files.items():
        if not blobs.find_upload(db, sha256):
            raise BadInput(f"files.{name}", "no upload has this SHA-256; POST the content to /files first")
