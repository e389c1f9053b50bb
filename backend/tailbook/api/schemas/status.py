from datetime import datetime

from tailbook.api.schemas.base import Schema
from tailbook.upkeep.models import Kind
from tailbook.upkeep.status import Fault, Queue


class ProcessOut(Schema):
    id: str
    kind: Kind
    machine: str
    pid: int
    version: str
    queues: list[str]
    slots: int
    busy: int
    started_at: datetime
    seen_at: datetime


class StatusOut(Schema):
    version: str
    faults: list[Fault]
    queues: list[Queue]
    processes: list[ProcessOut]
    postgres_version: str
    connections: int
    max_connections: int
    redis_answers: bool
