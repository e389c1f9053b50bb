"""The private PostgreSQL. It has no password: only its owner and root can enter the folder of its socket."""

import os
import shutil
from pathlib import Path

import psutil

from tailbook.embedded.folder import DataFolder
from tailbook.embedded.supervisor import Program
from tailbook.embedded.system import Progress, StartError, is_root, require, run, system_account
from tailbook.embedded.tools import POSTGRES_MAJOR

# PostgreSQL refuses to run as root. `nobody` would not do: whatever else runs as nobody could read the data.
ACCOUNT = "tailbook-db"

_SETTINGS = {
    "listen_addresses": "",
    "port": "5432",
    "max_connections": "200",
    "shared_buffers": "256MB",
    "max_wal_size": "2GB",
    "log_checkpoints": "off",
    # Values may be secrets, or megabytes of an artifact.
    "log_parameter_max_length": "0",
}


def _socket_folder(folder: DataFolder) -> Path:
    return folder.sockets / "postgres"


def url(folder: DataFolder) -> str:
    return f"postgresql://tailbook@/tailbook?host={_socket_folder(folder)}&port={_SETTINGS['port']}"


def socket_option(folder: DataFolder) -> str:
    """The argument by which this folder's server can be told from any other process."""
    return f"--unix_socket_directories={_socket_folder(folder)}"


def _lock_file(folder: DataFolder) -> Path:
    return folder.path / "postgres/postmaster.pid"


def _status(folder: DataFolder) -> str | None:
    """What the cluster's server says of itself, or None if no server holds the cluster."""
    try:
        pid, *_, status = _lock_file(folder).read_text().splitlines()
        server = psutil.Process(int(pid))
        if server.name() == "postgres" and server.status() != psutil.STATUS_ZOMBIE:
            return status.strip()
    except (FileNotFoundError, ValueError, psutil.NoSuchProcess):
        pass
    return None


def is_ready(folder: DataFolder) -> bool:
    return _status(folder) == "ready"


class _Owner:
    """The account that PostgreSQL runs as."""

    def __init__(self, progress: Progress) -> None:
        self.account = system_account(ACCOUNT, "PostgreSQL", progress) if is_root() else None

    def give(self, directory: Path) -> None:
        if self.account and directory.stat().st_uid != self.account.pw_uid:
            for path in [*directory.rglob("*"), directory]:
                os.chown(path, self.account.pw_uid, self.account.pw_gid, follow_symlinks=False)

    def command(self, program: Path, cluster: Path) -> list[str | Path]:
        """To be run with the cluster as the current directory."""
        if self.account is None:
            return ["env", "-i", "LC_ALL=C", program, "-D", cluster]
        setpriv = require("setpriv", "(from util-linux) to run PostgreSQL when it is started by root")
        ids = [f"--reuid={self.account.pw_uid}", f"--regid={self.account.pw_gid}", "--clear-groups"]
        # The folders above the cluster may be closed to the account; this path does not pass through them.
        return [setpriv, *ids, "env", "-i", "LC_ALL=C", program, "-D", "/proc/self/cwd"]


def _create_cluster(cluster: Path, tools: Path, owner: _Owner) -> None:
    staged = cluster.with_suffix(".new")
    shutil.rmtree(staged, ignore_errors=True)
    staged.mkdir(mode=0o700)
    owner.give(staged)
    options = ["--username=tailbook", "--auth-local=trust", "--auth-host=reject", "--encoding=UTF8"]
    initdb = [*owner.command(tools / "initdb", staged), *options, "--locale=C"]
    run("create the database", initdb, cwd=staged)
    # --single must be the first argument.
    *postgres, flag, directory = owner.command(tools / "postgres", staged)
    single = [*postgres, "--single", flag, directory, "--exit_on_error=on", "postgres"]
    run("create the database", single, cwd=staged, stdin="CREATE DATABASE tailbook\n")
    staged.rename(cluster)


def major_version(folder: DataFolder) -> str | None:
    """Of the PostgreSQL that made the folder's database, if it has one."""
    cluster = folder.path / "postgres"
    return (cluster / "PG_VERSION").read_text().strip() if cluster.exists() else None


def program(folder: DataFolder, tools: Path, progress: Progress, major: str = POSTGRES_MAJOR) -> Program:
    """`major` is the version of `tools`."""
    owner = _Owner(progress)
    cluster = folder.path / "postgres"
    if not cluster.exists():
        progress(f"Creating the database in {cluster}")
        _create_cluster(cluster, tools, owner)
    if (found := major_version(folder)) != major:
        raise StartError(
            f"{cluster} was made by PostgreSQL {found} and this Tailbook runs {major}, so it is left "
            "untouched. Start the Tailbook that made it; or run `tailbook backup FILE --with-key`, set "
            "TAILBOOK_HOME to a new folder, and run `tailbook restore FILE`."
        )
    owner.give(cluster)
    # After a reboot another process may have the recorded pid, and PostgreSQL would refuse to start.
    if _status(folder) is None:
        _lock_file(folder).unlink(missing_ok=True)

    _socket_folder(folder).mkdir(mode=0o700)
    owner.give(_socket_folder(folder))
    if owner.account:
        os.chown(folder.sockets, -1, owner.account.pw_gid)
        folder.sockets.chmod(0o710)

    settings = [f"--{name}={value}" for name, value in _SETTINGS.items()]
    command = [*owner.command(tools / "postgres", cluster), socket_option(folder), *settings]
    # SIGINT is the fast shutdown, which does not wait for clients to leave.
    return Program("postgres", command, directory=cluster, stop_signal="INT", stop_seconds=60)
