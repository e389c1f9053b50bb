"""Tailbook as users install it: from a git address or a wheel, and run far from any checkout."""

import re
import shutil
import subprocess
import sys
import sysconfig
from pathlib import Path

import pytest
from playwright.sync_api import expect

from tests.browser.driving import chromium, join, watched_page
from tests.harness import installation
from tests.harness.compose import CHECKOUT
from tests.harness.installation import Installation
from tests.harness.runs import finish, ok

UV = Path(sys.executable).with_name("uv")


def run(*command, cwd):
    done = subprocess.run(command, cwd=cwd, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


@pytest.fixture
def environment(tmp_path_factory, monkeypatch):
    """A folder with a new virtual environment, whose `tailbook` an `Installation` starts."""
    folder = tmp_path_factory.mktemp("install")
    run(UV, "venv", "--python", sys.executable, cwd=folder)
    monkeypatch.setattr(installation, "TAILBOOK", folder / ".venv/bin/tailbook")
    for name in ("PYTHONPATH", "PYTHONDONTWRITEBYTECODE"):
        monkeypatch.delenv(name, raising=False)
    yield folder
    shutil.rmtree(folder)


@pytest.fixture
def clone(tmp_path):
    """A repository of the checkout's files as they are now, committed or not."""
    for name in run(
        "git", "ls-files", "-z", "--cached", "--others", "--exclude-standard", cwd=CHECKOUT
    ).split("\0"):
        if (CHECKOUT / name).is_file():
            (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(CHECKOUT / name, tmp_path / name)
    git = ["git", "-c", "user.name=Test", "-c", "user.email=test@example.com", "-c", "commit.gpgsign=false"]
    for arguments in (["init"], ["add", "--all"], ["commit", "--no-verify", "--message=All"]):
        run(*git, *arguments, cwd=tmp_path)
    return tmp_path


def borrow_bytecode(environment):
    """Spares compiling the libraries again. Python uses such a file only if it fits its source."""
    own = Path(sysconfig.get_path("purelib"))
    (libraries,) = environment.glob(".venv/lib/*/site-packages")
    for package in {source.parent for source in libraries.rglob("*.py")}:
        if (compiled := own / package.relative_to(libraries) / "__pycache__").is_dir():
            shutil.copytree(
                compiled, package / "__pycache__", copy_function=shutil.copyfile, dirs_exist_ok=True
            )


def assert_the_demo_finishes_and_is_charted(browser):
    with Installation(args=["--demo"]) as tailbook:
        runs = [finish(tailbook, run_id) for run_id in re.findall(r"\brun (\d+)", tailbook.output)]
        assert [(one["state"], one["error"]) for one in runs] == [("succeeded", None)] * 2
        assert ok(tailbook.api.get("/status"))["faults"] == []
        with watched_page(browser, tailbook.url) as page:
            join(page.context, tailbook, "viewer")
            page.goto(f"/runs/{runs[0]['id']}")
            expect(page.locator("path.js-line").first).to_be_attached()


def test_the_demo_works_when_installed_from_git_and_from_a_wheel(clone, environment):
    install = [UV, "--system-certs", "pip", "install", "--python=.venv"]
    run(*install, "--constraint", clone / "requirements/run.txt", f"git+{clone.as_uri()}", cwd=environment)
    # To install a commit, uv builds its wheel, which is the slow part, and keeps that.
    commit = run("git", "rev-parse", "HEAD", cwd=clone)
    cache = Path(run(UV, "--color=never", "cache", "dir", cwd=environment).strip())
    (built,) = cache.glob(f"sdists-*/git/*/{commit[:16]}/tailbook-*.whl")
    wheel = shutil.copy(built, environment)
    shutil.rmtree(clone)
    borrow_bytecode(environment)

    with chromium() as browser:
        assert_the_demo_finishes_and_is_charted(browser)
        run(UV, "pip", "uninstall", "--python=.venv", "tailbook", cwd=environment)
        run(*install, wheel, cwd=environment)
        assert_the_demo_finishes_and_is_charted(browser)
