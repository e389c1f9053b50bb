import hashlib
import os
import shutil
import signal
import subprocess
from contextlib import contextmanager, suppress

from tests.harness.hosts import needs_root
from tests.harness.installation import Installation, wait_until
from tests.harness.runs import fetch, finish, ok, printed, submit, unique, wait_for_lines
from tests.upkeep.samples import imported, seen

MIB = 2**20


@contextmanager
def on_a_small_disk():
    tailbook = Installation()
    tailbook.home.mkdir()
    subprocess.run(["mount", "-t", "tmpfs", "-o", "size=160m,mode=700", "scratch", tailbook.home], check=True)
    try:
        with tailbook:
            yield tailbook
    finally:
        subprocess.run(["umount", "--lazy", tailbook.home], check=True)
        shutil.rmtree(tailbook.scratch, ignore_errors=True)


@needs_root
def test_a_full_disk_loses_nothing_that_was_acknowledged(tmp_path):
    with on_a_small_disk() as tailbook:
        ok(tailbook.api.patch("/hosts/local", json={"variables": {"TB_WORK_DIR": str(tmp_path)}}))
        script = f"echo began >>{tmp_path}/began; until [ -e {tmp_path}/go ]; do sleep 0.1; done; seq 50000"
        under_way = submit(tailbook, f"measure: [{{name: step, run: '{script}'}}]")
        early = imported(tailbook)
        before = seen(tailbook, early)
        wait_for_lines(tmp_path / "began")
        with (filler := tailbook.home / "filler").open("wb") as file:
            os.posix_fallocate(file.fileno(), 0, shutil.disk_usage(tailbook.home).free - 5 * MIB)

        acknowledged = {}
        for _ in range(20):
            data = os.urandom(MIB)
            query = {"experiment": unique("full"), "name": "noise", "wait": 0}
            reply = tailbook.api.post("/imports/file", content=data, params=query)
            if not reply.is_success:
                break
            acknowledged[reply.json()["id"]] = [hashlib.sha256(data).hexdigest()]
        assert acknowledged
        assert (reply.status_code, "disk is full" in reply.text) == (507, True), reply.text
        with filler.open("ab") as file:  # what the refused request gave back
            subprocess.run(["head", "-c", str(32 * MIB), "/dev/zero"], stdout=file, stderr=subprocess.DEVNULL)
        (tmp_path / "go").touch()
        # A crash on top, so that only what had reached the disk counts.
        crashed = wait_until(lambda: tailbook.pid("postgres"), "PostgreSQL")
        with suppress(ProcessLookupError):
            os.kill(crashed, signal.SIGQUIT)
        wait_until(lambda: tailbook.pid("postgres") not in (0, crashed), "a start on the full disk")

        filler.unlink()
        wait_until(tailbook.is_healthy, "the server to come back by itself")
        assert finish(tailbook, under_way)["state"] == "succeeded"
        assert printed(tailbook, under_way, "step")[0].split() == [str(n) for n in range(1, 50001)]
        assert wait_for_lines(tmp_path / "began") == ["began"]
        assert seen(tailbook, early) == before
        for run_id, hashes in acknowledged.items():
            wait_until(lambda run_id=run_id: not fetch(tailbook, run_id)["parsing"], "the parse")
            assert seen(tailbook, run_id)["downloads"] == hashes
