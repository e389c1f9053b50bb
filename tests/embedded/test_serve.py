"""Starting, stopping and recovering the real server."""

import os
import shutil
import signal
import socket
import stat
from collections.abc import Iterator
from pathlib import Path

import httpx
import psutil
import psycopg
import pytest
import redis

from tailbook.embedded.leftovers import end_leftovers, is_alive
from tests.harness.installation import Installation, free_port, run_cli, stores, wait_until

PROCESSES = ("postgres", "redis", "sshd", "api", "run-worker", "parse-worker", "scheduler")


@pytest.fixture(scope="module")
def own() -> Iterator[Installation]:
    """A server that these tests may kill. Its folder's name needs quoting, and is too long for a socket."""
    with Installation(home_name="100% my data " + "x" * 110) as installation:
        yield installation


def descendants(installation: Installation) -> list[psutil.Process]:
    return psutil.Process(installation.process.pid).children(recursive=True)


def query(url: str, sql: str) -> list[tuple[object, ...]]:
    with psycopg.connect(url) as connection:
        return connection.execute(sql).fetchall()


def healthy(installation: Installation) -> bool:
    try:
        return installation.api.get(f"{installation.url}/healthz").status_code == 200
    except httpx.TransportError:
        return False


def refusal(*args: object, **env: str) -> str:
    result = run_cli("serve", *args, env=env)
    assert result.returncode == 1
    assert len(result.stderr.splitlines()) == 1, result.stderr
    return result.stderr


def test_first_start_prints_the_admin_link(own: Installation) -> None:
    assert healthy(own)
    assert str(own.first_admin_link).startswith(f"{own.url}/")


def test_only_the_api_and_sshd_listen_and_only_on_loopback(own: Installation) -> None:
    listeners = {
        (process.pid, connection.laddr.ip)
        for process in descendants(own)
        if process.uids().real == os.getuid()
        for connection in process.net_connections("tcp")
        if connection.status == psutil.CONN_LISTEN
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
    assert healthy(own)


@pytest.mark.parametrize("name", PROCESSES)
def test_a_killed_process_is_restarted(own: Installation, name: str) -> None:
    killed = own.pid(name)
    os.kill(killed, signal.SIGKILL)
    wait_until(lambda: own.pid(name) not in (0, killed) and healthy(own), f"{name} to return")
    wait_until(lambda: f"{name} died" in own.output, "the report")
    assert psutil.pid_exists(own.pid(name))


def test_a_process_can_be_held_stopped(own: Installation) -> None:
    own.stop_process("postgres")
    assert own.pid("postgres") == 0
    assert not healthy(own)
    own.start_process("postgres")
    assert healthy(own)


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
def test_a_signal_stops_everything_and_the_data_stays(own: Installation, number: signal.Signals) -> None:
    settings = own.env
    query(settings["TAILBOOK_DATABASE_URL"], f"SELECT lo_create({number:d})")
    started = descendants(own)

    own.process.send_signal(number)

    assert own.process.wait() == 0
    assert [process for process in started if is_alive(process)] == []
    assert not own.folder.sockets.exists()
    assert own.log("postgres").endswith("database system is shut down\n")
    own.restart()
    assert own.env == settings
    assert (number,) in query(settings["TAILBOOK_DATABASE_URL"], "SELECT oid FROM pg_largeobject_metadata")
    assert "Installing" not in own.output
    assert "Creating" not in own.output


@pytest.mark.parametrize("supervisor_too", [False, True])
def test_the_next_start_recovers_from_sigkill(own: Installation, supervisor_too: bool) -> None:
    started = descendants(own)
    supervisor = psutil.Process(own.pid("api")).parent()
    assert supervisor
    own.process.kill()
    if supervisor_too:
        supervisor.kill()

    own.restart()

    assert healthy(own)
    assert [process for process in started if is_alive(process)] == []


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


def test_a_first_start_can_be_interrupted_at_each_stage_and_the_next_goes_on() -> None:
    installation, endings = Installation(), {}
    for stage in ("Creating the database", "Applying migrations", "Starting the API"):
        installation.launch()
        try:
            wait_until(lambda stage=stage: stage in installation.output, stage)
        finally:
            status = installation.stop()
        endings[stage] = (status, end_leftovers(installation.folder), "Traceback" in installation.output)

    with installation:
        assert endings == dict.fromkeys(endings, (0, 0, False))
        assert healthy(installation)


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
def test_a_bad_setting_is_named(tmp_path: Path, name: str, value: str) -> None:
    env = {"TAILBOOK_HOME": str(tmp_path), name: value.format(home=tmp_path)}
    assert name in refusal("--port", free_port(), **env)


def test_services_named_in_a_dotenv_file_are_used() -> None:
    with stores() as settings:
        installation = Installation()
        dotenv = "".join(f"{name}={value}\n" for name, value in settings.items())
        (installation.scratch / ".env").write_text(dotenv)
        with installation:
            assert healthy(installation)
            assert query(settings["TAILBOOK_DATABASE_URL"], "SELECT name FROM hosts") == [("local",)]
            with redis.Redis.from_url(settings["TAILBOOK_REDIS_URL"]) as client:
                wait_until(lambda: len(client.client_list()) > 1, "a worker to connect")
            assert {"postgres", "secret-key"}.isdisjoint(path.name for path in installation.home.iterdir())
