"""Collectors' scripts on their own, at moments that a run meets only by chance."""

import os
import subprocess
from contextlib import contextmanager, suppress
from signal import SIGKILL

import psutil

from tailbook.spec.collectors import catalogue
from tests.collectors.observing import needs
from tests.harness.installation import PATIENCE_SECONDS, wait_until


@contextmanager
def running(name, folder, **settings):
    """Yields its shell, once it is ready or has ended."""
    collector = catalogue()[name]
    defaults = {key: param.default for key, param in collector.params.items()}
    variables = os.environ | {"TB_COLLECTOR": "own"} | {k: str(v) for k, v in (defaults | settings).items()}
    command = ["sh", "-ec", collector.script(collector.run)]
    with subprocess.Popen(
        command, cwd=folder, env=variables, stdout=subprocess.PIPE, text=True, start_new_session=True
    ) as shell:
        try:
            wait_until(lambda: (folder / "own.ready").exists() or shell.poll() is not None, name)
            yield shell
        finally:
            with suppress(ProcessLookupError):
                os.killpg(shell.pid, SIGKILL)


def test_the_last_reading_is_taken_though_the_stop_misses_the_sleep(tmp_path):
    def is_sleeping():
        with suppress(psutil.NoSuchProcess):
            return any(child.name() == "sleep" for child in psutil.Process(shell.pid).children())

    with running("host", tmp_path, interval=3600) as shell:
        wait_until(is_sleeping, "the sleep")
        shell.terminate()
        printed, _ = shell.communicate(timeout=PATIENCE_SECONDS)
    assert printed.count("\nat ") == 2


@needs("perf")
def test_perf_attaches_though_one_of_the_targets_processes_has_just_ended(tmp_path):
    script = "sleep 600 & echo $! >child; echo; wait; exec sleep 600"
    with subprocess.Popen(["sh", "-c", script], cwd=tmp_path, stdout=subprocess.PIPE) as target:
        target.stdout.readline()
        (perf := tmp_path / "perf").write_text(f"""#!/bin/sh
            [ ! -e child ] || {{ read pid <child; rm child; kill $pid; while [ -d /proc/$pid ]; do sleep 0.02; done; }}
            PATH='{os.environ["PATH"]}' exec perf "$@"
        """)
        perf.chmod(0o755)
        settings = {"pid_command": f"echo {target.pid}", "PATH": f"{tmp_path}:{os.environ['PATH']}"}
        try:
            with running("perf-profile", tmp_path, **settings) as shell:
                assert shell.poll() is None
                assert not (tmp_path / "child").exists()
        finally:
            target.kill()
