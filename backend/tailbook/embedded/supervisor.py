"""Runs the server's programs under Supervisor, which restarts any that dies."""

import configparser
import io
import itertools
import re
import shlex
import subprocess
import time
import xmlrpc.client
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal

from supervisor.xmlrpc import SupervisorTransport

from tailbook.embedded.folder import DataFolder
from tailbook.embedded.system import PYTHON_MODULE, StartError, write_private

# Services start at once. The application starts when asked to, and stops before them.
Group = Literal["services", "application"]

_UNEXPECTED_EXIT = re.compile(r"exited: (\S+) \((.*); not expected\)")


@dataclass(frozen=True)
class Program:
    name: str
    command: Sequence[str | Path]
    group: Group = "services"
    directory: Path | None = None
    stop_signal: str = "TERM"
    stop_seconds: int = 10


class Control:
    """Talks to the Supervisor of a data folder, from any process of its owner."""

    def __init__(self, folder: DataFolder) -> None:
        self.folder = folder
        self.socket = folder.sockets / "supervisor.sock"

    @property
    def _rpc(self) -> Any:
        transport = SupervisorTransport(serverurl=f"unix://{self.socket}")
        return xmlrpc.client.ServerProxy("http://localhost", transport=transport).supervisor

    def _programs(self) -> dict[str, dict[str, Any]]:
        return {info["name"]: info for info in self._rpc.getAllProcessInfo()}

    def _full_name(self, name: str) -> str:
        return f"{self._programs()[name]['group']}:{name}"

    def answers(self) -> bool:
        try:
            self._rpc.getState()
        except OSError:
            return False
        return True

    def pid(self, name: str) -> int:
        """0 while the program is not running."""
        return int(self._programs()[name]["pid"])

    def start(self, name: str) -> None:
        """Returns once the program has stayed up for a second."""
        self._rpc.startProcess(self._full_name(name))

    def stop(self, name: str) -> None:
        self._rpc.stopProcess(self._full_name(name))

    def start_application(self) -> None:
        self._rpc.startProcessGroup("application", False)

    def stop_application(self) -> None:
        self._rpc.stopProcessGroup("application")

    def raise_if_any_died(self) -> None:
        for name, info in self._programs().items():
            if info["stop"]:
                log = self.folder.log(name)
                lines = log.read_text(errors="replace").strip().splitlines() if log.exists() else []
                cause = lines[-1].strip() if lines else info["spawnerr"]
                raise StartError(f"{name} did not start: {cause} (its log is {log})")

    def wait_until(self, ready: Callable[[], bool]) -> None:
        for turn in itertools.count(1):
            if ready():
                return
            # Seldom, since asking Supervisor takes CPU from what is starting.
            if turn % 20 == 0:
                self.raise_if_any_died()
            time.sleep(0.05)


class Supervisor(Control):
    def __init__(self, folder: DataFolder, process: subprocess.Popen[str]) -> None:
        super().__init__(folder)
        self._process = process

    def deaths(self) -> Iterator[tuple[str, str]]:
        """Yields each program that dies, and how, for as long as Supervisor runs."""
        assert self._process.stdout
        for line in self._process.stdout:
            if death := _UNEXPECTED_EXIT.search(line):
                yield death[1], death[2]


def _config(folder: DataFolder, programs: Sequence[Program], echo: bool) -> str:
    socket = Control(folder).socket
    sections: dict[str, dict[str, object]] = {
        "supervisord": {
            "nodaemon": True,
            "logfile": folder.log("supervisor"),
            "pidfile": socket.with_suffix(".pid"),
            "childlogdir": folder.private("logs"),
        },
        "unix_http_server": {"file": socket, "chmod": "0700"},
        "rpcinterface:supervisor": {
            "supervisor.rpcinterface_factory": "supervisor.rpcinterface:make_main_rpcinterface"
        },
    }
    for priority, group in enumerate(("services", "application")):
        if names := [program.name for program in programs if program.group == group]:
            sections[f"group:{group}"] = {"programs": ",".join(names), "priority": priority}
    for program in programs:
        echoed = echo and program.group == "application"
        sections[f"program:{program.name}"] = {
            "command": shlex.join(map(str, program.command)),
            "directory": program.directory or folder.path,
            "autostart": program.group == "services",
            "autorestart": True,
            # No exit is expected, and Supervisor has no way to say so but to name a status that never occurs.
            "exitcodes": 254,
            "startretries": 1_000_000,
            "stopsignal": program.stop_signal,
            "stopwaitsecs": program.stop_seconds,
            "killasgroup": True,
            "redirect_stderr": True,
            "stdout_logfile": "/dev/stderr" if echoed else folder.log(program.name),
            "stdout_logfile_maxbytes": 0 if echoed else "10MB",
            "stdout_logfile_backups": 2,
        }
    parser = configparser.ConfigParser(interpolation=None)
    for name, options in sections.items():
        parser[name] = {key: _escape(key, str(value)) for key, value in options.items()}
    text = io.StringIO()
    parser.write(text)
    return text.getvalue()


def _escape(option: str, value: str) -> str:
    # Supervisor expands %(name)s in every value, and twice in a program's log file.
    return value.replace("%", "%%%%" if option == "stdout_logfile" else "%%")


@contextmanager
def supervised(
    folder: DataFolder, programs: Sequence[Program], env: Mapping[str, str], *, echo: bool = False
) -> Iterator[Supervisor]:
    """Starts the services, and stops everything on leaving. `echo` sends the application's logs to stderr."""
    config = folder.sockets / "supervisor.conf"
    write_private(config, _config(folder, programs, echo))
    # In a session of its own, so that Ctrl-C reaches only us and the programs stop in order.
    process = subprocess.Popen(
        [*PYTHON_MODULE, "supervisor.supervisord", "--configuration", config],
        cwd=folder.path,
        env=env,
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        text=True,
        errors="replace",
        start_new_session=True,
    )
    try:
        supervisor = Supervisor(folder, process)
        while not supervisor.answers():
            if process.poll() is not None:
                raise StartError("Supervisor did not start, for the reason printed above.")
            time.sleep(0.02)
        yield supervisor
    finally:
        process.terminate()
        process.communicate()
