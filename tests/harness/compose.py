"""docker-compose.yml without Docker: each service's own command, environment and health check, as a process.

Only addresses and paths are changed, to ports on loopback and a scratch folder. No Docker engine is contacted.
"""

import json
import os
import re
import shlex
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

from tailbook.embedded.postgres import ACCOUNT
from tailbook.embedded.system import is_root, system_account
from tailbook.embedded.tools import cache_folder, ensure, server_tools
from tests.harness.installation import PATIENCE_SECONDS, api_client, free_port, health_status, wait_until
from tests.harness.people import PASSWORD
from tests.harness.runs import ok

CHECKOUT = Path(__file__).parents[2]
COMPOSE = "docker-compose==5.5.1"


def write_secrets(folder):
    command = [sys.executable, CHECKOUT / "scripts/write_secrets.py"]
    return subprocess.run(
        command, cwd=folder, env={"HOME": folder}, capture_output=True, text=True, check=True
    )


def compose_config(folder):
    """`docker-compose config`, with the `.env` and any override that the folder has."""
    shutil.copy(CHECKOUT / "docker-compose.yml", folder)
    command = [ensure([COMPOSE], print) / "docker-compose", "config", "--format=json"]
    env = {"HOME": folder, "DOCKER_HOST": f"unix://{folder}/no-engine"}
    return subprocess.run(command, cwd=folder, env=env, capture_output=True, text=True)


class Deployment:
    """Has `api`, `url` and `tools` as an `Installation` does. `scale` is as for `docker compose up`."""

    def __init__(self, scale=None, dotenv=""):
        self.scratch = Path(tempfile.mkdtemp(prefix="tailbook-test-"))
        self.tools = server_tools(print)
        self.processes = {}
        self._scale = scale or {}
        self._ports = {inner: str(free_port()) for inner in ("5432", "6379", "8420")}
        self.url = f"http://127.0.0.1:{self._ports['8420']}"
        (self.scratch / ".env").write_text((CHECKOUT / ".env.example").read_text() + dotenv)
        write_secrets(self.scratch)
        config = compose_config(self.scratch)
        assert config.returncode == 0, config.stderr
        self.services = json.loads(config.stdout)["services"]

    def __enter__(self):
        try:
            for name in self.services:
                self._start(name)
            self.api = api_client(self.url)
            self._wait_until(lambda: health_status(self.api), "the API")
            self.api.headers["Authorization"] = f"Bearer {self._token()}"
            self._wait_until(lambda: not ok(self.api.get("/status"))["faults"], "the workers")
        except BaseException:
            self.__exit__()
            raise
        return self

    def __exit__(self, *_):
        if hasattr(self, "api"):
            self.api.close()
        stores = [name for name in self.processes if name in ("postgres", "redis")]
        self.stop(*self.processes.keys() - stores)
        self.stop(*stores)
        shutil.rmtree(self.scratch, ignore_errors=True)

    def stop(self, *names):
        """Returns the exit statuses."""
        stopping = [process for name in names for process in self.processes[name]]
        for process in stopping:
            process.terminate()
        return [process.wait(PATIENCE_SECONDS) for process in stopping]

    def run(self, name, *command, **env):
        """As `docker compose exec` would."""
        options = self._options(name)
        options["env"] |= env
        return subprocess.run(self._local(command), **options, capture_output=True, text=True)

    def is_healthy(self, name):
        form, *command = self.services[name]["healthcheck"]["test"]
        assert form == "CMD"
        return self.run(name, *command).returncode == 0

    def log(self, name):
        return (self.scratch / f"{name}.log").read_text()

    def _start(self, name):
        if name in self.processes:
            return
        service = self.services[name]
        for needed in service.get("depends_on", {}):
            self._start(needed)
            self._wait_for(needed)
        command = self._local(service["command"])
        if name == "postgres":
            self._create_database()
        if name == "redis":
            command += ["--bind", "127.0.0.1"]
        with (self.scratch / f"{name}.log").open("ab") as log:
            self.processes[name] = [
                subprocess.Popen(command, **self._options(name), stdout=log, stderr=log)
                for _ in range(self._scale.get(name, 1))
            ]

    def _wait_for(self, name):
        if "healthcheck" in self.services[name]:
            self._wait_until(lambda: self.is_healthy(name), f"{name} to be healthy")
        else:
            assert self.processes[name][0].wait(PATIENCE_SECONDS) == 0, self.log(name)

    def _wait_until(self, probe, what):
        def unless_one_died():
            for name, processes in self.processes.items():
                assert not any(process.poll() for process in processes), self.log(name)
            return probe()

        wait_until(unless_one_died, what)

    def _local(self, texts):
        moved = {
            "@postgres:": "@127.0.0.1:",
            "@redis:": "@127.0.0.1:",
            "0.0.0.0": "127.0.0.1",
            "/opt/tailbook/cache": str(cache_folder()),
            "/home/tailbook": str(self.scratch / "home"),
        }
        # A whole word, since a password may begin with the same digits.
        port = re.compile(rf"(?<![^:=])({'|'.join(self._ports)})\b")
        local = [port.sub(lambda inner: self._ports[inner[0]], text) for text in texts]
        for old, new in moved.items():
            local = [text.replace(old, new) for text in local]
        return local

    def _options(self, name):
        given = self.services[name].get("environment", {})
        env = dict(zip(given, self._local(given.values()), strict=True))
        env["PATH"] = os.pathsep.join([str(Path(sys.executable).parent), str(self.tools), os.defpath])
        # Not the folder of .env, which a container does not have.
        (folder := self.scratch / name).mkdir(mode=0o700, exist_ok=True)
        options = {"cwd": folder, "env": env, "stdin": subprocess.DEVNULL}
        if name == "postgres":
            env |= {"PGDATA": str(folder / "data"), "PGPORT": self._ports["5432"]}
            if is_root():
                account = system_account(ACCOUNT, "PostgreSQL", print)
                self.scratch.chmod(0o711)
                os.chown(folder, account.pw_uid, account.pw_gid)
                options |= {"user": account.pw_uid, "group": account.pw_gid, "extra_groups": []}
        return options

    def _create_database(self):
        """What the image of PostgreSQL does with the variables POSTGRES_* at its first start."""
        options = self._options("postgres")
        env = options["env"]
        (password := options["cwd"] / "password").write_text(env["POSTGRES_PASSWORD"])
        password.chmod(0o644)
        initdb = ["initdb", f"--username={env['POSTGRES_USER']}", f"--pwfile={password}", "--no-sync"]
        initdb += ["--auth=scram-sha-256", "--set=unix_socket_directories="]
        subprocess.run(
            [*initdb, *shlex.split(env["POSTGRES_INITDB_ARGS"])],
            **options,
            stdout=subprocess.DEVNULL,
            check=True,
        )
        create = f"CREATE DATABASE {env['POSTGRES_DB']}\n".encode()
        del options["stdin"]
        single = subprocess.run(
            ["postgres", "--single", "postgres"], **options, input=create, capture_output=True
        )
        assert single.returncode == 0, single.stderr

    def _token(self):
        link = self.run("api", "tailbook", "service", "first-admin").stdout.strip()
        assert link.startswith(f"{self.url}/join#"), link
        account = {"email": "admin@example.com", "name": "Admin", "password": PASSWORD}
        with api_client(self.url) as browser:
            joined = ok(browser.post("/join", json=account | {"secret": link.partition("#")[2]}))
            browser.headers["X-CSRF-Token"] = joined["csrf_token"]
            return ok(browser.post("/tokens", json={"name": "tests"}))["token"]
