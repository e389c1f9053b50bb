"""Starting, stopping and recovering the real server."""

import os
import shutil
import signal
import socket
import stat
from collections.abc import Iterator
from pathlib import Path

import psutil
import psycopg
import pytest
import redis

from tailbook.embedded.leftovers import end_leftovers, is_alive
from tailbook.embedded.services import private_stores
from tests.harness.faults import kill
from tests.harness.installation import Installation, free_port, run_cli, stores, wait_until

PROCESSES = ("postgres", "redis", "sshd", "api", "run-worker", "parse-worker", "scheduler")


@pytest.fixture(scope="module")
def interrupted() -> tuple[Installation, dict[str, object]]:
    """A folder whose first start was stopped at each stage in turn, and how each of those starts ended.

    Its name needs quoting, and is too long for a socket.
    """
    installation, endings = Installation(home_name="100% my data " + "x" * 110), {}
    for stage in ("Creating the database", "Applying migrations", "Starting the API"):
        try:
            launch_up_to(installation, stage)
        finally:
            status = installation.stop()
        endings[stage] = (status, end_leftovers(installation.folder), "Traceback" in installation.output)
    return installation, endings


@pytest.fixture(scope="module")
def server(interrupted: tuple[Installation, object]) -> Iterator[Installation]:
    with interrupted[0] as installation:
        yield installation


@pytest.fixture
def own(server: Installation) -> Installation:
    """A running server that a test may kill, or leave stopped."""
    if server.process.poll() is not None:
        server.restart()
    return server


def launch_up_to(installation: Installation, stage: str) -> None:
    installation.launch()
    wait_until(lambda: stage in installation.output, stage)


def descendants(installation: Installation) -> list[psutil.Process]:
    return psutil.Process(installation.process.pid).children(recursive=True)


def query(url: str, sql: str) -> list[tuple[object, ...]]:
    with psycopg.connect(url) as connection:
        return connection.execute(sql).fetchall()


def refusal(*args: object, **env: str) -> str:
    result = run_cli("serve", *args, env=env)
    assert result.returncode == 1
    assert len(result.stderr.splitlines()) == 1, result.stderr
    return result.stderr


def test_a_first_start_can_be_interrupted_at_each_stage_and_the_next_goes_on(
    interrupted: tuple[Installation, dict[str, object]], own: Installation
) -> None:
    _, endings = interrupted
    assert endings == dict.fromkeys(endings, (0, 0, False))
    assert own.is_healthy()
    assert str(own.first_admin_link).startswith(f"{own.url}/")


def test_only_the_api_and_sshd_listen_and_only_on_loopback(own: Installation) -> None:
    pids = {process.pid for process in descendants(own)}
    listeners = {
        (connection.pid, connection.laddr.ip)
        for connection in psutil.net_connections("tcp")
        if connection.status == psutil.CONN_LISTEN and connection.pid in pids
    }
    assert listeners == {(own.pid("api"), "127.0.0.1"), (own.pid("sshd"), "127.0.0.1")}
    assert query(own.env["TAILBOOK_DATABASE_URL"], "SHOW listen_addresses") == [("",)]


def test_nothing_is_open_to_other_users(own: Installation) -> None:
    for path in [own.home, own.folder.sockets, *own.home.iterdir()]:
        assert path.stat().st_mode & (stat.S_IRWXO | stat.S_IRGRP | stat.S_IWGRP) == 0, path


def test_the_cluster_is_utf8_in_the_c_locale(own: Installation) -> None:
    sql = "SELECT pg_encoding_to_char(encoding), datcollate FROM pg_database WHERE datname = 'tailbook'"
    assert query(own.env["TAILBOOK_DATABASE_URL"], sql) == [("UTF8", "C")]


def test_a_second_server_on_the_folder_is_refused(own: Installation) -> None:
    message = refusal(TAILBOOK_HOME=str(own.home))
    assert f"already running on {own.home} (process {own.process.pid})" in message
    assert own.is_healthy()


@pytest.mark.parametrize("name", PROCESSES)
def test_a_killed_process_is_restarted(own: Installation, name: str) -> None:
    kill(own, name)
    wait_until(own.is_healthy, f"{name} to return")
    wait_until(lambda: f"{name} died" in own.output, "the report")


def test_a_process_can_be_held_stopped(own: Installation) -> None:
    own.stop_process("postgres")
    assert own.pid("postgres") == 0
    assert not own.is_healthy()
    own.start_process("postgres")
    assert own.is_healthy()


def test_the_next_start_recovers_from_sigkill_of_serve_with_or_without_supervisor(own: Installation) -> None:
    started = descendants(own)
    supervisor = psutil.Process(own.pid("api")).parent()
    assert supervisor
    own.process.kill()
    supervisor.kill()
    own.process.wait()

    launch_up_to(own, "Starting the API")
    assert [process for process in started if is_alive(process)] == []
    wait_until(lambda: all(map(own.pid, PROCESSES)), "every process")
    started = descendants(own)
    own.process.kill()

    own.restart()
    assert own.is_healthy()
    assert [process for process in started if is_alive(process)] == []


def assert_all_stops_at(number: signal.Signals, own: Installation) -> None:
    started = descendants(own)
    own.process.send_signal(number)
    assert own.process.wait() == 0
    assert [process for process in started if is_alive(process)] == []
    assert not own.folder.sockets.exists()
    assert own.log("postgres").endswith("database system is shut down\n")


def test_sigint_and_sigterm_stop_everything_and_the_data_stays(own: Installation) -> None:
    settings = own.env
    url, objects = settings["TAILBOOK_DATABASE_URL"], "SELECT oid FROM pg_largeobject_metadata ORDER BY oid"
    query(url, "SELECT lo_create(1)")
    assert_all_stops_at(signal.SIGINT, own)

    own.restart()
    assert own.env == settings
    assert "Installing" not in own.output
    assert "Creating" not in own.output
    query(url, "SELECT lo_create(2)")
    assert_all_stops_at(signal.SIGTERM, own)

    with private_stores(own.home):
        assert query(url, objects) == [(1,), (2,)]


def test_a_port_in_use_is_refused(tmp_path: Path) -> None:
    with socket.create_server(("127.0.0.1", 0)) as taken:
        port = taken.getsockname()[1]
        assert f"Port {port} is in use" in refusal("--port", port, TAILBOOK_HOME=str(tmp_path))


def test_a_missing_tool_is_named(tmp_path: Path) -> None:
    port = free_port()
    assert "needs `nice`" in refusal("--port", port, TAILBOOK_HOME=str(tmp_path), PATH=str(tmp_path))


@pytest.mark.skipif(os.geteuid() != 0, reason="only root can write in another user's folder")
def test_root_leaves_another_users_folder_alone(tmp_path: Path) -> None:
    (tmp_path / "serve.lock").touch()
    shutil.chown(tmp_path / "serve.lock", "nobody")
    assert "another user's" in refusal("--port", free_port(), TAILBOOK_HOME=str(tmp_path))
    assert [path.name for path in tmp_path.iterdir()] == ["serve.lock"]


def test_another_major_version_is_left_untouched(tmp_path: Path) -> None:
    (tmp_path / "postgres").mkdir()
    (tmp_path / "postgres/PG_VERSION").write_text("12\n")
    assert "made by PostgreSQL 12" in refusal("--port", free_port(), TAILBOOK_HOME=str(tmp_path))
    assert [path.name for path in (tmp_path / "postgres").iterdir()] == ["PG_VERSION"]


@pytest.mark.parametrize(
    ("name", "value"),
    [
        ("TAILBOOK_SECRET_KEY", "short"),
        ("TAILBOOK_DATABASE_URL", "not an address"),
        ("TAILBOOK_REDIS_URL", "unix://{home}/absent.sock"),
    ],
)
def test_a_bad_setting_is_named(tmp_path_factory: pytest.TempPathFactory, name: str, value: str) -> None:
    home = tmp_path_factory.getbasetemp() / "bad-settings"  # one for all, so that its database is made once
    env = {"TAILBOOK_HOME": str(home), name: value.format(home=home)}
    assert name in refusal("--port", free_port(), **env)


def test_services_named_in_a_dotenv_file_are_used() -> None:
    with stores() as settings:
        installation = Installation()
        dotenv = "".join(f"{name}={value}\n" for name, value in settings.items())
        (installation.scratch / ".env").write_text(dotenv)
        with installation:
            assert installation.is_healthy()
            assert query(settings["TAILBOOK_DATABASE_URL"], "SELECT name FROM hosts") == [("local",)]
            with redis.Redis.from_url(settings["TAILBOOK_REDIS_URL"]) as client:
                wait_until(lambda: len(client.client_list()) > 1, "a worker to connect")
            assert {"postgres", "secret-key"}.isdisjoint(path.name for path in installation.home.iterdir())
