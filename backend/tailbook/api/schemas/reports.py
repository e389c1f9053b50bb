from datetime import datetime
from typing import Annotated, Self

from pydantic import Field, StringConstraints

from tailbook.api.schemas.base import Request, Schema, StrictQuery
from tailbook.api.schemas.compare import ComparisonOut
from tailbook.api.schemas.layers import LayersOut
from tailbook.api.schemas.results import Charts
from tailbook.api.schemas.sweeps import SweepOut
from tailbook.core.limits import PAGE_SIZE
from tailbook.reports import limits, pins, prose
from tailbook.reports.models import Note, ReportVersion, Share

Number = Annotated[int, Field(ge=1, lt=2**63)]
Title = Annotated[
    str, StringConstraints(strip_whitespace=True, min_length=1, max_length=limits.TITLE_CHARACTERS)
]
QueryValue = bool | int | float | str


class ProseNode(Schema):
    """Markdown, as read by the server. It has no HTML or images, and `href` is safe to follow."""

    tag: prose.Tag
    text: str
    children: list["ProseNode"]
    href: str | None
    start: int | None
    align: prose.Align | None


class NoteIn(Request):
    text: str = Field(max_length=limits.NOTE_CHARACTERS, description="Markdown")


class NoteOut(Schema):
    id: int
    run_id: int
    text: str
    content: list[ProseNode]
    author: str
    author_id: int
    created_at: datetime
    edited_at: datetime | None

    @classmethod
    def of(cls, note: Note) -> Self:
        return cls.build(note, author=note.author.name, content=prose.parse(note.text))


class ReportText(Request):
    text: str = Field(description=f"Markdown, of up to {limits.REPORT_CHARACTERS:,} characters")


class ReportIn(ReportText):
    title: Title


class ReportEdit(ReportIn):
    based_on: Number = Field(description="The version that was edited. If there is a newer one, 409.")


class ReportQuery(StrictQuery):
    q: str = Field("", max_length=200, description="Each word is in the title or the text.")
    run: Number | None = Field(None, description="Only those that pin or link to this run.")
    trashed: bool = False
    limit: int = Field(50, ge=1, le=PAGE_SIZE)
    cursor: Number | None = None


class ReportSummary(Schema):
    id: int
    version: int
    title: str
    author: str = Field(description="Of this version.")
    saved_at: datetime
    run_ids: list[int] = Field(description="The runs that it pins or links to by id.")

    @classmethod
    def of(cls, saved: ReportVersion, **derived: object) -> Self:
        own = {"id": saved.report_id, "version": saved.number, "saved_at": saved.created_at}
        return cls.build(saved, author=saved.author.name, **own, **derived)


class ReportPage(Schema):
    items: list[ReportSummary]
    next_cursor: int | None


class ReportOut(ReportSummary):
    text: str
    content: list[ProseNode]
    newest: int
    trashed: bool

    @classmethod
    def whole(cls, saved: ReportVersion) -> Self:
        report = saved.report
        content = prose.parse(saved.text)
        return cls.of(saved, content=content, newest=report.newest, trashed=report.trashed_at is not None)


class PinIn(Request):
    view: pins.View
    title: str = Field("", max_length=limits.PIN_CHARACTERS)
    query: dict[str, list[QueryValue] | QueryValue | None] = Field(description="That of the view's own GET.")


class PinMarkdown(Schema):
    text: str


class PinOut(Schema):
    """Has the reply of the pin's view, or else a `problem`."""

    title: str
    problem: str | None = None
    page: str | None = Field(None, description="The path of the page that has this view.")
    charts: Charts | None = None
    compare: ComparisonOut | None = None
    sweep: SweepOut | None = None
    layers: LayersOut | None = None


class Document(Schema):
    """All that is needed to draw a report, and nothing about its authors or other versions."""

    title: str
    saved_at: datetime | None
    drawn_at: datetime
    content: list[ProseNode]
    pins: dict[str, PinOut] = Field(description="By the `text` of their nodes.")


class ShareIn(Request):
    version: Number = Field(description="The link shows this version, whatever is saved later.")
    name: str = Field("", max_length=limits.TITLE_CHARACTERS, description="Whom it is for.")


class ShareOut(Schema):
    id: int
    name: str
    version: int
    creator: str
    created_at: datetime

    @classmethod
    def of(cls, share: Share, **derived: object) -> Self:
        return cls.build(share, version=share.version.number, creator=share.creator.name, **derived)


class NewShare(ShareOut):
    link: str = Field(description="Given only this once.")


class ShareSecret(Request):
    secret: str = Field(max_length=200, description="What follows the `#` of the link.")
