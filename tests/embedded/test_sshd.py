import asyncio
from collections.abc import Iterator

import asyncssh
import pytest

from tailbook.embedded.sshd import Sshd, current_username
from tailbook.embedded.tools import server_tools
from tailbook.hosts.models import LOCAL, Host
from tailbook_workers.remote import ssh
from tests.harness.installation import free_port, running


@pytest.fixture(scope="module")
def sshd(tmp_path_factory: pytest.TempPathFactory) -> Iterator[Sshd]:
    with running(Sshd(tmp_path_factory.mktemp("ssh"), server_tools(print), free_port())) as server:
        yield server


def output(sshd: Sshd, key: asyncssh.SSHKey, command: str) -> object:
    async def run() -> object:
        async with asyncssh.connect(
            sshd.address,
            sshd.port,
            username=current_username(),
            client_keys=[key],
            known_hosts=([asyncssh.import_public_key(sshd.host_key)], [], []),
            agent_path=None,
            config=None,
        ) as connection:
            return (await connection.run(command, check=True)).stdout

    return asyncio.run(run())


def test_the_pinned_tools_come_first(sshd: Sshd) -> None:
    key = asyncssh.import_private_key(sshd.client_key)
    assert output(sshd, key, "command -v pgbench") == f"{sshd.tools}/pgbench\n"


def test_another_key_is_refused_with_the_advice_that_fits_local(
    sshd: Sshd, monkeypatch: pytest.MonkeyPatch
) -> None:
    key = asyncssh.generate_private_key("ssh-ed25519").export_private_key()
    monkeypatch.setattr(ssh.hosts, "private_key", lambda _: key)
    place = {"address": sshd.address, "port": sshd.port, "username": current_username()}
    with pytest.raises(ssh.Refused, match="locked account"):
        asyncio.run(ssh._connect_one(Host(name=LOCAL, host_key=sshd.host_key, **place), None))
