"""Hosts of a test's own: each is a real sshd, with a working directory in a scratch folder."""

import os
import shutil
import subprocess
import sys
import tempfile
import uuid
from contextlib import contextmanager
from pathlib import Path

import psutil
import pytest

from tailbook.embedded.leftovers import end_steps
from tailbook.embedded.sshd import JOB_MARK, Sshd, current_username
from tests.harness.installation import clean_environment, free_port, wait_until
from tests.harness.link import Link
from tests.harness.runs import ok, unique

needs_root = pytest.mark.skipif(os.geteuid() != 0, reason="needs root, to make namespaces, mounts or users")


class Machine:
    """With `own_boot_id` (root only) it counts as a machine of its own, and can reboot.

    `prefix` is a command that sshd is started through.
    """

    def __init__(self, tailbook, *, own_boot_id=False, namespace=None, address="127.0.0.1", username=None):
        self.tailbook, self.name = tailbook, unique("host")
        self.folder = Path(tempfile.mkdtemp(prefix="tb-"))
        self.folder.chmod(0o711)
        self.work = self.folder / "work"
        self.work.mkdir()
        self.sshd = Sshd(self.folder / "ssh", tailbook.tools, free_port(), address)
        self.link, self.prefix = None, []
        self._username = username or current_username()
        self._own_boot_id, self._namespace = own_boot_id, namespace

    def __enter__(self):
        self.boot()
        return self

    def __exit__(self, *_):
        self.power_off()
        if self.link:
            self.link.close()
        shutil.rmtree(self.folder, ignore_errors=True)

    def boot(self):
        self.sshd.configure()
        # sshd reads the authorized keys as the user who logs in.
        self.sshd.directory.chmod(0o711)
        self.sshd.authorized_keys.chmod(0o644)
        command = [*self.prefix, *self.sshd.command, "-o", f"AllowUsers={self._username}"]
        if self._own_boot_id:
            (boot_id := self.folder / unique("boot-id")).write_text(f"{uuid.uuid4()}\n")
            script = 'mount --bind "$0" /proc/sys/kernel/random/boot_id && exec "$@"'
            command = ["unshare", "--mount", "--propagation=slave", "sh", "-c", script, boot_id, *command]
        if self._namespace:
            command = ["ip", "netns", "exec", self._namespace, *command]
        log = self.folder / "sshd.log"
        with log.open("wb") as output:
            self._process = subprocess.Popen(command, stderr=output)
        wait_until(lambda: "listening" in log.read_text() or self._process.poll() is not None, "sshd")
        assert self._process.poll() is None, log.read_text()

    def power_off(self):
        """Ends sshd, its connections and all that was started through it, with no chance to clean up."""
        if self._process.poll() is None:
            listener = psutil.Process(self._process.pid)
            listener.suspend()  # or a worker could log in again, and find the machine half dead
            for process in [*listener.children(recursive=True), *self.processes()]:
                _kill(process)
            self._process.kill()
            self._process.wait()
        end_steps(self.sshd.directory)

    def processes(self):
        """Those that were started through this sshd."""
        mark = str(self.sshd.directory)
        found = psutil.process_iter(["environ", "cmdline"])
        return [process for process in found if (process.info["environ"] or {}).get(JOB_MARK) == mark]

    def add(self, *, authorize=True, cuttable=False, variables=None, **settings):
        """Adds the machine to Tailbook, as an admin would."""
        self.link = Link(self.sshd.port, self._namespace) if cuttable else None
        port = self.link.port if self.link else self.sshd.port
        host = {
            "name": self.name,
            "destination": f"{self._username}@{self.sshd.address}:{port}",
            "variables": {"TB_WORK_DIR": str(self.work), **(variables or {})},
        }
        added = ok(self.tailbook.api.post("/hosts", json=host | settings))
        if authorize:
            self.authorize(added["authorized_keys_line"])
        return added

    def authorize(self, line):
        with self.sshd.authorized_keys.open("a") as keys:
            keys.write(f"{line}\n")

    def check(self):
        return ok(self.tailbook.api.post(f"/hosts/{self.name}/check"))

    def assert_clean(self):
        assert list(self.work.iterdir()) == []
        wait_until(lambda: not self.processes(), f"the processes on {self.name} to end")


@contextmanager
def worker(tailbook, *arguments, **settings):
    """One more run worker, with `settings` as its TAILBOOK_* variables."""
    overrides = {f"TAILBOOK_{name.upper()}": str(value) for name, value in settings.items()}
    command = [sys.executable, "-m", "tailbook_workers", "run", *arguments]
    with subprocess.Popen(command, env=clean_environment() | tailbook.env | overrides) as process:
        try:
            yield process
        finally:
            process.kill()


def _kill(process):
    try:
        process.kill()
    except psutil.NoSuchProcess:
        return
