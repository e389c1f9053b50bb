"""Reports and their versions."""

import re
from collections.abc import Sequence
from urllib.parse import parse_qs

from sqlalchemy import delete, select
from sqlalchemy.orm import Session

from tailbook.auth.models import User
from tailbook.core.database import now
from tailbook.core.errors import BadInput, Conflict, NotFound
from tailbook.core.settings import settings
from tailbook.reports import limits, pins, prose
from tailbook.reports.models import Report, ReportVersion, Share

_RUN_PAGE = re.compile(r"/runs/([0-9]{1,18})\b")


def read(text: str) -> list[prose.Node]:
    """A report's text as a tree, if it is within the limits."""
    if len(text) > limits.REPORT_CHARACTERS:
        raise BadInput("text", f"a report may have {limits.REPORT_CHARACTERS:,} characters")
    content = prose.parse(text)
    if len(prose.pin_texts(content)) > limits.PINS_PER_REPORT:
        raise BadInput("text", f"a report may have {limits.PINS_PER_REPORT} pins")
    return content


def create(db: Session, title: str, text: str, author: User) -> ReportVersion:
    return _add_version(db, Report(newest=0), title, text, author)


def save(db: Session, report_id: int, title: str, text: str, author: User, based_on: int) -> ReportVersion:
    newest = lock(db, report_id)
    if (title, _with_line_feeds(text)) == (newest.title, newest.text):
        return newest
    if based_on != newest.number:
        raise Conflict(
            f"{newest.author.name} saved version {newest.number}, and this text is based on "
            f"version {based_on}. Nothing was saved."
        )
    return _add_version(db, newest.report, title, text, author)


def append(db: Session, report_id: int, addition: str, author: User) -> ReportVersion:
    """Cannot conflict, since it takes nothing away."""
    newest = lock(db, report_id)
    text = "\n\n".join(filter(None, (newest.text.rstrip("\n"), addition.rstrip("\n")))) + "\n"
    expected = prose.pin_texts(read(newest.text)) + prose.pin_texts(read(addition))
    if prose.pin_texts(read(text)) != expected:
        raise Conflict("The report ends in a code block that is not closed, which would swallow this.")
    return _add_version(db, newest.report, newest.title, text, author)


def get(db: Session, report_id: int, number: int | None = None) -> ReportVersion:
    query = select(ReportVersion).join(Report).where(Report.id == report_id)
    if version := db.scalar(query.where(ReportVersion.number == (number or Report.newest))):
        return version
    raise NotFound(f"There is no {f'version {number} of ' if number else ''}report {report_id}.")


def lock(db: Session, report_id: int) -> ReportVersion:
    """The newest version, which stays the newest until the transaction ends."""
    report = db.get(Report, report_id, with_for_update=True)
    if report and report.trashed_at:
        raise Conflict(f"Report {report_id} is in the trash. Restore it first.")
    return get(db, report_id)


def versions(db: Session, report_id: int) -> Sequence[ReportVersion]:
    get(db, report_id)
    query = select(ReportVersion).where(ReportVersion.report_id == report_id)
    return db.scalars(query.order_by(ReportVersion.number.desc())).all()


def listing(
    db: Session, *, words: str, run_id: int | None, trashed: bool, before: int | None, limit: int
) -> Sequence[ReportVersion]:
    """The newest version of each report, the last saved first. `before` is a version's id."""
    query = (
        select(ReportVersion)
        .join(Report)
        .where(ReportVersion.number == Report.newest, Report.trashed_at.is_not(None) == trashed)
    )
    for word in words.split():
        query = query.where(
            ReportVersion.title.icontains(word, autoescape=True)
            | ReportVersion.text.icontains(word, autoescape=True)
        )
    if run_id is not None:
        query = query.where(ReportVersion.run_ids.contains([run_id]))
    if before is not None:
        query = query.where(ReportVersion.id < before)
    return db.scalars(query.order_by(ReportVersion.id.desc()).limit(limit)).all()


def trash(db: Session, report_id: int) -> None:
    """Its links are revoked for good, so that restoring it publishes nothing."""
    lock(db, report_id).report.trashed_at = now()
    its_versions = select(ReportVersion.id).where(ReportVersion.report_id == report_id)
    db.execute(delete(Share).where(Share.version_id.in_(its_versions)))


def restore(db: Session, report_id: int) -> ReportVersion:
    version = get(db, report_id)
    version.report.trashed_at = None
    return version


def _add_version(db: Session, report: Report, title: str, text: str, author: User) -> ReportVersion:
    text = _with_line_feeds(text)
    cited = _cited_runs(read(text))
    report.newest += 1
    version = ReportVersion(
        report=report, number=report.newest, title=title, text=text, run_ids=cited, author_id=author.id
    )
    db.add(version)
    db.flush()
    return version


def _with_line_feeds(text: str) -> str:
    return text.removeprefix("\ufeff").replace("\r\n", "\n")


def _cited_runs(content: Sequence[prose.Node]) -> list[int]:
    linked = (text for node in prose.walk(content) if node.href for text in _linked_selectors(node.href))
    selectors = pins.selectors_in(prose.pin_texts(content)) + pins.readable(linked)
    return sorted({run_id for selector in selectors for run_id in selector.run_ids})


def _linked_selectors(address: str) -> list[str]:
    page = address.removeprefix(settings().public_url).partition("#")[0]
    if run := _RUN_PAGE.match(page):
        return [run[1]]
    path, _, query = page.partition("?")
    return parse_qs(query).get("run", []) if path == "/compare" else []
