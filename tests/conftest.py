import os
import sys

import pytest
from hypothesis import settings

from tailbook.core import database, memory, queue
from tailbook.core.settings import settings as server_settings
from tests.harness.installation import Installation

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=60, database=None)
settings.register_profile("thorough", deadline=None, max_examples=5000)
settings.load_profile(os.environ.get("HYPOTHESIS_PROFILE", "seeded"))

pytest.register_assert_rewrite("tests.harness.runs", "tests.harness.hosts")

_SLOWEST_FIRST = ["deploy", "engine", "recipes", "upkeep", "embedded", "collectors", "browser", "automation"]


def pytest_configure():
    memory.expect_imports()
    # Even under PYTHONDONTWRITEBYTECODE, or each worker would rewrite every assertion at every start.
    sys.dont_write_bytecode = False


def pytest_collection_finish():
    memory.settle()


def pytest_collection_modifyitems(items):
    """Files go to the workers in this order, so that the suite does not end on one long file."""
    places = {folder: place for place, folder in enumerate(_SLOWEST_FIRST)}
    items.sort(key=lambda item: places.get(item.path.parent.name, len(places)))
    # It audits every row of every list, so it goes first, while its worker's server is nearly empty.
    items.sort(key=lambda item: item.path.name != "test_every_page.py")


@pytest.fixture(scope="session")
def tailbook():
    """A real server that tests share. `transaction()` in the test's own process reaches its database."""
    with Installation() as installation, pytest.MonkeyPatch.context() as patch:
        for name, value in installation.env.items():
            patch.setenv(name, value)
        for cached in (server_settings, database.engine, queue.celery_app):
            cached.cache_clear()
        yield installation
        database.engine().dispose()


@pytest.fixture(scope="module")
def without_the_parse_worker(tailbook):
    tailbook.stop_process("parse-worker")
    yield
    tailbook.start_process("parse-worker")
