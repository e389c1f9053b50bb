"""A private sshd that lets in one user, by key, with the pinned tools first on the PATH."""

import os
import pwd
import socket
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path

from tailbook.embedded.system import Progress, StartError, is_root, run, system_account, write_private

# Compiled into sshd, which confines itself to this account and folder when root starts it.
_PRIVSEP_ACCOUNT = "sshd"
_PRIVSEP_FOLDER = Path("/var/empty")

# Set for every command, to the sshd's folder: it tells which jobs came through this sshd.
JOB_MARK = "TAILBOOK_SSHD"


def _quoted(value: object) -> str:
    return '"' + str(value).replace("\\", "\\\\").replace('"', '\\"') + '"'


def current_username() -> str:
    try:
        return pwd.getpwuid(os.geteuid()).pw_name
    except KeyError:
        raise StartError(
            f"User id {os.geteuid()} has no account, which PostgreSQL and sshd need; start as a named user."
        ) from None


@dataclass(frozen=True)
class Sshd:
    """Keys are kept in `directory`; delete `host_key` there to get a new one from `configure`."""

    directory: Path
    tools: Path
    port: int
    address: str = "127.0.0.1"
    environment: Mapping[str, str] = field(default_factory=dict)

    @property
    def config(self) -> Path:
        return self.directory / "sshd_config"

    @property
    def authorized_keys(self) -> Path:
        """Starts with the public half of `client_key`. Lines may be added at any time."""
        return self.directory / "authorized_keys"

    @property
    def client_key(self) -> str:
        return (self.directory / "client_key").read_text()

    @property
    def host_key(self) -> str:
        return (self.directory / "host_key.pub").read_text().strip()

    @property
    def command(self) -> list[str]:
        return [str(self.tools / "sshd"), "-D", "-e", "-f", str(self.config)]

    def is_listening(self) -> bool:
        try:
            socket.create_connection((self.address, self.port), timeout=1).close()
        except OSError:
            return False
        return True

    def configure(self, progress: Progress = lambda _: None) -> None:
        """Makes all that `command` needs."""
        self.directory.mkdir(mode=0o700, parents=True, exist_ok=True)
        if is_root():
            system_account(_PRIVSEP_ACCOUNT, "sshd", progress)
            _PRIVSEP_FOLDER.mkdir(mode=0o755, exist_ok=True)
        for name in ("host_key", "client_key"):
            self._ensure_key(self.directory / name)
        if not self.authorized_keys.exists():
            write_private(self.authorized_keys, (self.directory / "client_key.pub").read_text())
        write_private(self.config, "".join(f"{key} {value}\n" for key, value in self._options().items()))

    def _ensure_key(self, key: Path) -> None:
        if not (key.exists() and key.with_suffix(".pub").exists()):
            key.unlink(missing_ok=True)
            no_passphrase_or_comment = ["-N", "", "-C", ""]
            run(
                "make an SSH key",
                [self.tools / "ssh-keygen", "-t", "ed25519", *no_passphrase_or_comment, "-f", key],
            )

    def _options(self) -> dict[str, object]:
        environment = {
            "PATH": os.pathsep.join([str(self.tools), *os.get_exec_path()]),
            # Started by sshd, bash reads ~/.bashrc unless it is a subshell, and zsh reads $ZDOTDIR/.zshenv.
            # Either may change the PATH, print text, or take its time at every command.
            "SHLVL": "1",
            "ZDOTDIR": self.directory,
            JOB_MARK: self.directory,
            **self.environment,
        }
        return {
            "Port": self.port,
            "ListenAddress": self.address,
            "HostKey": _quoted(self.directory / "host_key"),
            "PidFile": "none",
            # What follows the last @ is a host, and a directory's user may be named like ann@example.com.
            "AllowUsers": _quoted(f"{current_username()}@*"),
            "AuthenticationMethods": "publickey",
            "AuthorizedKeysFile": _quoted(self.authorized_keys).replace("%", "%%"),
            # The folder is private, but StrictModes refuses any beneath a shared one such as /tmp.
            "StrictModes": "no",
            "PermitUserRC": "no",
            # Every client has the same address, so one with a wrong key would lock out the rest.
            "PerSourcePenalties": "no",
            "MaxStartups": 200,
            "Subsystem": "sftp internal-sftp",
            "SetEnv": " ".join(_quoted(f"{name}={value}") for name, value in environment.items()),
        }
