"""The host's own guards, which hold even against a worker that ignores the database."""

import asyncio
import subprocess
from importlib.resources import files
from shlex import quote
from types import SimpleNamespace

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tailbook_workers.engine.masking import Mask
from tailbook_workers.remote.shell import Shell
from tailbook_workers.remote.status import Status
from tests.harness.installation import PATIENCE_SECONDS, wait_until
from tests.harness.runs import lines

SCRIPTS = files("tailbook_workers.remote")
LIBRARY = f"tb_job_sh={quote((SCRIPTS / 'job.sh').read_text())}\n{(SCRIPTS / 'session.sh').read_text()}"


@pytest.fixture(params=["sh", "bash"])
def session(request, tmp_path):
    def start(lease, commands):
        script = f"{LIBRARY}\ntb_make {tmp_path}/node; tb_attach {tmp_path}/node {lease}\n{commands}"
        options = {"stdout": subprocess.PIPE, "stderr": subprocess.DEVNULL, "text": True}
        return subprocess.Popen([request.param, "-c", script], **options)

    return start


def launch(tmp_path, key):
    return f"tb_launch {key} mark:{tmp_path.name}:{key}: 60 sh '' '' '' {tmp_path} 'echo {key} >>{tmp_path}/ledger'"


def said(process):
    return process.communicate()[0].strip()


def test_of_many_launches_of_one_job_only_one_starts_it(session, tmp_path):
    said(session(1, ""))
    replies = [said(process) for process in [session(1, launch(tmp_path, "job")) for _ in range(6)]]
    assert sorted(replies) == ["started", *["taken"] * 5]
    wait_until(lambda: Status.parse(said(session(1, "tb_status job"))).exit_code == 0, "the job")
    assert said(session(2, launch(tmp_path, "job"))) == "taken"
    assert lines(tmp_path / "ledger") == ["job"]


def test_a_stale_lease_can_neither_launch_nor_stop_nor_remove(session, tmp_path):
    said(session(10, ""))
    commands = [launch(tmp_path, "job"), "tb_stop job mark: '' ''", f"tb_remove '' '' {tmp_path}/node"]
    assert said(session(9, "\n".join(commands))).split() == ["stale"] * 3
    assert not Status.parse(said(session(10, "tb_status job"))).claimed


def test_a_job_that_was_stopped_before_its_launch_never_starts(session, tmp_path):
    assert said(session(1, f"tb_stop job mark:{tmp_path.name}: '' ''; {launch(tmp_path, 'job')}")) == "taken"
    assert Status.parse(said(session(1, "tb_status job"))).stopped


@pytest.mark.parametrize("daemon", ["", "sleep 60 &"])
def test_output_is_whole_at_the_exit_though_a_step_opens_it_again(session, tmp_path, daemon):
    script = f"{daemon} echo a; echo b >&2; echo c >/dev/stderr; seq 50000 | tee /dev/stderr >/dev/stdout"
    job, mark = tmp_path / "node/control/job", f"mark:{tmp_path.name}:"
    at_exit = f"until grep -q exited {job}.state; do :; done; cat {job}.stdout {job}.stderr"
    commands = f"tb_launch job {mark} 60 sh '' '' '' {tmp_path} '{script}'; {at_exit}; tb_sweep '' '' {mark}"
    numbers = list(map(str, range(1, 50001)))
    assert said(session(1, commands)).split() == ["started", "a", *numbers, "b", "c", *numbers]


def test_a_step_whose_output_cannot_be_written_runs_to_its_end_and_fails(session, tmp_path):
    full = f"ln -s /dev/full {tmp_path}/node/control/job.stdout"
    said(session(1, f"{full}; tb_launch job mark:{tmp_path.name}: 60 sh '' '' '' {tmp_path} 'seq 99999'"))
    assert wait_until(
        lambda: Status.parse(said(session(1, "tb_status job"))).exit_code is not None, "the job"
    )
    assert Status.parse(said(session(1, "tb_status job"))).exit_code == 74


def test_a_read_starts_at_its_offset_and_stops_at_the_end(session, tmp_path):
    (tmp_path / "a file").write_text("0123456789")
    reads = (f"tb_read '' env '{tmp_path}/a file' {start} 2; echo ," for start in (0, 7, 10, 99))
    assert said(session(1, "\n".join(reads))).split() == ["0123456789,", "789,", ",", ","]


@given(st.lists(st.tuples(st.binary(), st.integers(0, 255)), max_size=4), st.integers(1, 200))
def test_queued_commands_get_their_own_replies_however_the_packets_are_cut(answers, packet):
    async def ask():
        shell, commands = Shell(None, asyncio.Event()), []
        shell._channel = SimpleNamespace(write=commands.append)
        replies = asyncio.gather(*(shell.run("true") for _ in answers))
        await asyncio.sleep(0)
        endings = (command.split(b"'")[1] for command in commands)  # the format that printf is given
        stream = b"".join(
            data + ending % status for (data, status), ending in zip(answers, endings, strict=True)
        )
        for start in range(0, len(stream), packet):
            shell.data_received(stream[start : start + packet], None)
        return await asyncio.wait_for(replies, PATIENCE_SECONDS)

    assert [(reply.data, reply.status) for reply in asyncio.run(ask())] == answers


@given(
    st.lists(st.text("ab", min_size=2, max_size=6), min_size=1, max_size=3), st.text("abc"), st.integers(1, 9)
)
def test_masking_in_pieces_equals_masking_the_whole(secrets, text, piece):
    mask, data = Mask(secrets), text.encode()
    pieces = []
    for start in range(0, len(data), piece):
        low = max(0, start - mask.reach)
        pieces.append(mask.apply(data[low : start + piece + mask.reach])[start - low :][:piece])
    masked = b"".join(pieces)
    assert masked == mask.apply(data)
    assert len(masked) == len(data)
    assert not any(secret.encode() in masked for secret in secrets)
    assert masked.count(b"c") == data.count(b"c")
