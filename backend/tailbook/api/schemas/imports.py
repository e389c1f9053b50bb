from datetime import UTC, datetime
from typing import Annotated, Self

from pydantic import AfterValidator, Field, model_validator

from tailbook.api.schemas.base import Request, Schema, StrictQuery
from tailbook.api.schemas.results import FindingOut
from tailbook.api.schemas.runs import ArtifactOut, ParseWarning, RunSummary
from tailbook.ingest.archives import MAX_FILES
from tailbook.ingest.mapping import ImportMapping
from tailbook.ingest.views import BlockView
from tailbook.runs.request import Labels, Sha256
from tailbook.spec.schema import Name

FileName = Annotated[str, Field(min_length=1, max_length=1000)]
MeasuredAt = Annotated[
    datetime,
    AfterValidator(lambda moment: moment if moment.tzinfo else moment.replace(tzinfo=UTC)),
    Field(description="A date or a time; UTC unless it says otherwise"),
]


class ImportRequest(Request):
    """Give `text`, `files` or both."""

    experiment: Name = Field(description="Made if it is new")
    text: str | None = None
    name: FileName = Field("pasted.txt", description="Of the text. fio's logs are known by their names")
    files: Annotated[dict[FileName, Sha256], Field(max_length=MAX_FILES)] = Field(
        {}, description="SHA-256 of an upload, by its name or path"
    )
    title: str = Field("", max_length=200)
    labels: Labels = Field({})
    measured_at: MeasuredAt | None = None
    mapping: ImportMapping = ImportMapping()

    @model_validator(mode="after")
    def _has_content(self) -> Self:
        if self.text is None and not self.files:
            raise ValueError("give text or files")
        return self


class FileImportQuery(StrictQuery):
    experiment: str
    name: str = "pasted.txt"
    title: str = ""
    measured_at: str | None = None
    label: list[str] = Field([], description="NAME=VALUE")
    set: list[str] = Field([], description="A parameter, as NAME=VALUE")
    unit: list[str] = Field([], description="METRIC=UNIT")
    trial_per: str = "import"
    wait: float = Field(60, ge=0, le=600)


class ImportChange(Request):
    """Only the fields that are sent change, in all of the import's runs."""

    mapping: ImportMapping | None = None
    experiment: Name | None = None
    measured_at: MeasuredAt | None = None


class ImportOut(Schema):
    id: int = Field(description="That of the run which was made first")
    parsing: bool = Field(description="The rest does not answer `mapping` yet")
    mapping: ImportMapping
    runs: list[RunSummary]
    artifacts: list[ArtifactOut]
    blocks: list[BlockView]
    warnings: list[ParseWarning]
    findings: list[FindingOut]


class LinesOut(Schema):
    artifact: ArtifactOut
    run_id: int
    first: int
    lines: list[str] = Field(description="One of more than 2,000 bytes is cut")
    total: int = Field(description="Lines in the artifact")
