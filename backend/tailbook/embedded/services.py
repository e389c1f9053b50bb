"""Claims a data folder, and supplies the private PostgreSQL and Redis where the settings name no others."""

import os
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path

from tailbook.core import disk
from tailbook.embedded import postgres, redis
from tailbook.embedded.folder import DataFolder
from tailbook.embedded.leftovers import MARK, end_leftovers
from tailbook.embedded.supervisor import Program, supervised
from tailbook.embedded.system import Progress
from tailbook.embedded.tools import server_tools


def complete_settings(folder: DataFolder, given: Mapping[str, str]) -> dict[str, str]:
    """The `TAILBOOK_*` variables of `given`, with the folder's own services and key for those it lacks."""
    chosen = {name: value for name, value in given.items() if name.startswith("TAILBOOK_") and value}
    settings = {
        "TAILBOOK_DATABASE_URL": postgres.url(folder),
        "TAILBOOK_REDIS_URL": redis.url(folder),
        "TAILBOOK_SECRET_KEY": chosen.get("TAILBOOK_SECRET_KEY") or folder.secret(folder.key_file.name),
        **chosen,
        "TAILBOOK_HOME": str(folder.path),
    }
    if settings["TAILBOOK_DATABASE_URL"] == postgres.url(folder):
        settings[disk.FOLDER_VARIABLE] = str(folder.path)
    return settings


def child_environment(folder: DataFolder, settings: Mapping[str, str]) -> dict[str, str]:
    # NumPy would start a thread for each core, which spins for a while and which nothing here uses.
    return {"OPENBLAS_NUM_THREADS": "1", **os.environ, **settings, MARK: str(folder.sockets)}


@contextmanager
def claimed(folder: DataFolder, progress: Progress) -> Iterator[None]:
    with folder.locked():
        if end_leftovers(folder):
            progress("Stopped what the last server left running")
        with folder.fresh_sockets():
            try:
                yield
            finally:
                end_leftovers(folder)


def store_programs(
    folder: DataFolder, settings: Mapping[str, str], tools: Path, progress: Progress
) -> list[Program]:
    programs = []
    if settings["TAILBOOK_DATABASE_URL"] == postgres.url(folder):
        programs.append(postgres.program(folder, tools, progress))
    if settings["TAILBOOK_REDIS_URL"] == redis.url(folder):
        programs.append(redis.program(folder, tools))
    return programs


@contextmanager
def private_stores(path: Path, progress: Progress = lambda _: None) -> Iterator[dict[str, str]]:
    """Runs only a folder's PostgreSQL and Redis, unmigrated, and yields their settings."""
    folder = DataFolder(path.resolve())
    with claimed(folder, progress):
        settings = complete_settings(folder, {})
        programs = store_programs(folder, settings, server_tools(progress), progress)
        with supervised(folder, programs, child_environment(folder, settings)) as supervisor:
            supervisor.wait_until(lambda: postgres.is_ready(folder) and redis.socket_path(folder).exists())
            yield settings
