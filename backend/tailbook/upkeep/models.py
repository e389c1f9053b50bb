from datetime import datetime
from typing import Literal

from sqlalchemy import ForeignKey, Index, Text
from sqlalchemy.dialects.postgresql import ARRAY
from sqlalchemy.orm import Mapped, mapped_column

from tailbook.core.database import Base, CreatedAt
from tailbook.runs.models import Run

Kind = Literal["run-worker", "parse-worker", "scheduler"]


class Process(Base):
    __tablename__ = "processes"
    # Beats then never flush a disk, which may be the one that a run on `local` is measuring.
    __table_args__ = ({"prefixes": ["UNLOGGED"]},)

    id: Mapped[str] = mapped_column(primary_key=True)
    kind: Mapped[Kind] = mapped_column(Text)
    machine: Mapped[str]
    pid: Mapped[int]
    version: Mapped[str]
    queues: Mapped[list[str]] = mapped_column(ARRAY(Text))
    slots: Mapped[int]  # tasks that it can work on at once
    busy: Mapped[int]
    started_at: Mapped[CreatedAt]
    seen_at: Mapped[datetime]


class Retention(Base):
    """What is to be removed. There is one row, once an admin has first asked for anything."""

    __tablename__ = "retention"

    id: Mapped[int] = mapped_column(primary_key=True, autoincrement=False)
    run_days: Mapped[int | None]  # after which a run moves to the trash
    trash_days: Mapped[int | None]  # after which a run in the trash is deleted
    empty_before: Mapped[datetime | None]  # set from when the trash is to be emptied until it has been
    working: Mapped[bool] = mapped_column(server_default="false")
    due_at: Mapped[datetime | None]  # when the scheduler next wakes a worker
    applied_at: Mapped[datetime | None]


class RunOrigin(Base):
    """Where a run that came in an archive was made, as the archive says."""

    __tablename__ = "run_origins"

    run_id: Mapped[int] = mapped_column(ForeignKey("runs.id", ondelete="CASCADE"), primary_key=True)
    address: Mapped[str]
    number: Mapped[int]  # its id there
    person: Mapped[str]
    release: Mapped[str]  # of the Tailbook that wrote the archive
    measurements: Mapped[str]  # their fingerprint there
    digest: Mapped[bytes] = mapped_column(index=True)  # of the archive's document
    imported_at: Mapped[CreatedAt]


# Without it, deleting a run reads every other to see whether it refers to this one.
Index("runs_import_id_idx", Run.import_id, postgresql_where=Run.import_id.is_not(None))
