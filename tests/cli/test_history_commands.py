"""History's commands, and what the command line does on a terminal and in a shell."""

import json
import os
import pty
import subprocess
import termios
from contextlib import suppress

import polars as pl
import pytest

from tests.cli.calling import call
from tests.harness.installation import (
    PATIENCE_SECONDS,
    TAILBOOK,
    clean_environment,
    free_port,
    run_cli,
    wait_until,
)
from tests.harness.seeding import new_name, seed_run, trial


@pytest.fixture
def ids(tailbook, name):
    return [seed_run(trial({"listed.iops": 1500 * n}, depth=n), experiment=name) for n in (1, 2)]


def on_a_terminal(tailbook, *args, columns=80):
    """Yields all that the command has written to it, each time that it writes more."""
    ours, theirs = pty.openpty()
    termios.tcsetwinsize(theirs, (24, columns))
    env = clean_environment() | {"TAILBOOK_HOME": str(tailbook.home), "TERM": "xterm"}
    env.pop("COLUMNS", None)
    written = b""
    with subprocess.Popen([TAILBOOK, *map(str, args)], env=env, stdin=theirs, stdout=theirs, stderr=theirs):
        os.close(theirs)
        # An error is how Linux says that the other end has closed.
        with os.fdopen(ours, "rb", buffering=0) as terminal, suppress(OSError):
            while piece := terminal.read(4096):
                written += piece
                yield written.decode(errors="replace")


def test_runs_are_curated_and_listed_through_a_view(tailbook, document, name, ids):
    document("star", *ids)
    document("label", *ids, "--set", "disk=nvme")
    document("baseline", "pin", ids[0])
    columns = ["--column", "param:depth", "--column", "listed.iops"]
    document("view", "save", name, "--experiment", name, "--starred", "--label", "disk=nvme", *columns)

    heading, *rows = call(tailbook, "runs", "--view", name, "--order", "asc").stdout.splitlines()
    assert heading.split()[-2:] == ["param:depth", "listed.iops"]
    assert rows[0].startswith(f"{ids[0]} ★ baseline")
    assert [row.split()[-3:] for row in rows] == [["1", "1.50k", "ops/s"], ["2", "3.00k", "ops/s"]]
    document("view", "delete", name)
    assert call(tailbook, "runs", "--view", name).returncode == 2


def test_an_export_takes_its_format_from_the_file(tailbook, document, name, ids, tmp_path):
    document("export", "scalars", "--experiment", name, "-o", tmp_path / "out.parquet")
    assert pl.read_parquet(tmp_path / "out.parquet")["value"].to_list() == [3000, 1500]
    assert [row["value"] for row in document("export", "scalars", ids[0])] == [1500]

    refused = call(tailbook, "export", "runs", "--since", "soon", "-o", tmp_path / "none.csv")
    assert (refused.returncode, refused.stderr[:6]) == (2, "since:")
    assert not (tmp_path / "none.csv").exists()


def test_home_shows_what_finished(tailbook, name, ids):
    assert name in call(tailbook, "home").stdout.partition("\nFinished\n")[2]


def test_a_wait_draws_a_bar_below_the_output_and_erases_it(tailbook, spec, tmp_path):
    script = f"until test -e {tmp_path}/seen; do sleep 0.1; done; echo from the step"
    path = spec(f"measure: [{{run: {script}, timeout: {PATIENCE_SECONDS}s}}]")
    for written in on_a_terminal(tailbook, "run", path, "--host", "local", "--wait"):
        if "░ Run " in written:
            (tmp_path / "seen").touch()
    assert "░ Run " in written
    # What stays on the screen of each line follows its last erasure.
    screen = [line.rpartition("\r\x1b[K")[2] for line in written.split("\r\n")]
    assert "from the step" in screen
    assert "░" not in "".join(screen)


def test_a_shell_completes_commands_and_the_servers_names(tailbook):
    name = new_name()
    seed_run(trial({"listed.iops": 1}), experiment=name)

    def completed(line, **env):
        words = {"COMP_WORDS": f"tailbook {line}", "COMP_CWORD": str(len(line.split()))}
        result = tailbook.cli(env={"_TAILBOOK_COMPLETE": "complete_bash", **words, **env})
        assert result.stderr == ""
        return result.stdout.split()

    assert (
        "_TAILBOOK_COMPLETE=complete_bash" in tailbook.cli(env={"_TAILBOOK_COMPLETE": "source_bash"}).stdout
    )
    assert completed("unt") == ["untrash"]
    # It offers nothing rather than keep the shell waiting for a server that is slow.
    assert wait_until(lambda: completed(f"runs --experiment {name[:-1]}"), "a name") == [name]
    assert "db=local" in wait_until(lambda: completed("run fio --host db=loc"), "a host")
    assert completed("runs --experiment f", TAILBOOK_URL=f"http://127.0.0.1:{free_port()}") == []


@pytest.mark.parametrize("command", ["show {run}", "export scalars {run}", "compare {run} {other}"])
def test_a_command_that_only_calls_the_server_loads_nothing_heavy(tailbook, command):
    run, other = (seed_run(trial({"listed.iops": iops})) for iops in (1, 2))
    env = {"TAILBOOK_HOME": str(tailbook.home), "PYTHONPROFILEIMPORTTIME": "1"}
    result = run_cli(*command.format(run=run, other=other).split(), "--json", env=env)
    imported = {line.rpartition("|")[2].strip() for line in result.stderr.splitlines()}

    assert json.loads(result.stdout)
    assert "httpx" in imported
    assert imported.isdisjoint({"numpy", "scipy", "polars", "sqlalchemy", "rich"})
