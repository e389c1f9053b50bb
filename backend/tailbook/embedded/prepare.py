"""Readies the database at each start: `python -m tailbook.embedded.prepare`, with JSON in and out.

It is a process of its own so that its imports overlap PostgreSQL's start, and so that `serve` stays small.
"""

import gc
import json
import os
import sys
import time
from collections.abc import Callable, Collection
from pathlib import Path
from typing import Any

import redis
from sqlalchemy.exc import ArgumentError, OperationalError

from tailbook.auth import owner
from tailbook.core import migrate, rekeying
from tailbook.core.database import engine, transaction
from tailbook.core.errors import Conflict
from tailbook.core.settings import settings
from tailbook.embedded import rotation
from tailbook.embedded.folder import DataFolder
from tailbook.embedded.joining import wrong_settings
from tailbook.experiments import builtin
from tailbook.hosts.service import register_local
from tailbook.runs import demo

# A private service is waited for as long as it lives, since PostgreSQL may be replaying its log.
_EXTERNAL_PATIENCE_SECONDS = 5


def _wait_for(setting: str, connect: Callable[[], object], *, private: bool) -> None:
    deadline = time.monotonic() + _EXTERNAL_PATIENCE_SECONDS
    while True:
        try:
            connect()
            return
        except (ArgumentError, ValueError):
            sys.exit(f"{setting} is not a valid address.")
        except (OperationalError, redis.RedisError) as error:
            if not private and time.monotonic() > deadline:
                cause = str(error.orig if isinstance(error, OperationalError) else error).splitlines()[0]
                sys.exit(f"nothing usable answers at {setting} ({cause}).")
        time.sleep(0.05)


def ready_database(private: Collection[str] = (), folder: DataFolder | None = None) -> None:
    """Migrates it, finishes a change of key, and installs the built-ins. Or exits with the reason."""
    if wrong := list(wrong_settings()):
        sys.exit(" ".join(wrong))
    _wait_for("TAILBOOK_DATABASE_URL", lambda: engine().connect().close(), private="postgres" in private)
    _wait_for(
        "TAILBOOK_REDIS_URL",
        lambda: redis.Redis.from_url(settings().redis_url, socket_timeout=5, retry=None).ping(),
        private="redis" in private,
    )
    try:
        migrate.upgrade()
    except Conflict as refusal:
        sys.exit(refusal.message)
    rotation.finish(folder)
    with transaction() as db:
        builtin.install(db)
        for warning in rekeying.warnings(db.connection()):
            print(warning, file=sys.stderr)


def prepare(request: dict[str, Any]) -> dict[str, Any]:
    ready_database(request["private"], DataFolder(Path(os.environ["TAILBOOK_HOME"])))
    with transaction() as db:
        register_local(db, **request["local"])
        return {
            "token": owner.issue_token(db),
            "first_admin_link": owner.first_admin_link(db),
            "demo_runs": demo.submit_once(db) if request["demo"] else [],
            "warnings": rekeying.warnings(db.connection()),
        }


if __name__ == "__main__":
    gc.freeze()  # or every module is walked once more at the exit
    json.dump(prepare(json.load(sys.stdin)), sys.stdout)
