"""docker-compose.yml, as Compose reads it and as its services run."""

import json
import re
import stat

import psutil
import pytest
from dotenv import dotenv_values
from prometheus_client.parser import text_string_to_metric_families

from tailbook.core.settings import Settings
from tailbook.embedded.tools import POSTGRES_MAJOR
from tests.harness.compose import CHECKOUT, Deployment, compose_config, write_secrets
from tests.harness.hosts import Machine
from tests.harness.installation import wait_until
from tests.harness.people import anonymous
from tests.harness.runs import ok, scalars, succeed

SECRETS = {"POSTGRES_PASSWORD", "REDIS_PASSWORD", "TAILBOOK_SECRET_KEY"}


@pytest.fixture(scope="module")
def deployed():
    with Deployment() as deployment:
        yield deployment


def test_the_example_explains_every_setting():
    named = re.findall(r"^#(\w+)=", (CHECKOUT / ".env.example").read_text(), re.MULTILINE)
    of_compose = re.findall(r"\$\{(\w+)", (CHECKOUT / "docker-compose.yml").read_text())
    assert {*of_compose, *(f"TAILBOOK_{name.upper()}" for name in Settings.model_fields)} <= set(named)


def test_secrets_are_written_once_and_privately(tmp_path):
    file = tmp_path / ".env"
    file.write_bytes(b"\xef\xbb\xbfREDIS_PASSWORD=mine\r\n#POSTGRES_PASSWORD=old\r\nTAILBOOK_SECRET_KEY=")
    printed = write_secrets(tmp_path).stdout
    written = dotenv_values(file, encoding="utf-8-sig")
    assert written.keys() == SECRETS
    assert sorted(map(len, written.values())) == [len("mine"), 64, 64]
    assert written["TAILBOOK_SECRET_KEY"] not in printed
    assert stat.S_IMODE(file.stat().st_mode) == 0o600

    before = file.read_bytes()
    write_secrets(tmp_path)
    assert file.read_bytes() == before


def test_the_key_of_an_embedded_server_is_kept(tmp_path):
    (home := tmp_path / ".local/share/tailbook").mkdir(parents=True)
    (home / "secret-key").write_text("the key in use\n")
    write_secrets(tmp_path)
    assert dotenv_values(tmp_path / ".env")["TAILBOOK_SECRET_KEY"] == "the key in use"


@pytest.mark.parametrize("missing", sorted(SECRETS))
def test_compose_refuses_to_start_without_a_secret(tmp_path, missing):
    (tmp_path / ".env").write_text("".join(f"{name}=set\n" for name in SECRETS - {missing}))
    config = compose_config(tmp_path)
    assert config.returncode != 0
    assert re.search(f"{missing}.*write_secrets.py", config.stderr)


def test_the_override_in_the_docs_publishes_the_stores_on_one_address(tmp_path):
    docs = (CHECKOUT / "docs/deploy.md").read_text()
    (override,) = re.findall(r"```yaml\n(# docker-compose.override.yml\n.*?)```", docs, re.DOTALL)
    (tmp_path / "docker-compose.override.yml").write_text(override)
    write_secrets(tmp_path)
    services = json.loads(compose_config(tmp_path).stdout)["services"]
    assert [services[name]["ports"][0]["host_ip"] for name in ("postgres", "redis")] == ["10.0.0.2"] * 2


def test_only_the_api_is_published_and_nothing_runs_as_root(deployed):
    services = deployed.services
    published = [(name, port["host_ip"]) for name in services for port in services[name].get("ports", ())]
    assert published == [("api", "127.0.0.1")]
    image_user = re.findall(r"^USER (\S+)", (CHECKOUT / "Dockerfile").read_text(), re.MULTILINE)[-1]
    users = {image_user if "build" in service else service["user"] for service in services.values()}
    assert users.isdisjoint({"root", "0"})
    assert [name for name in services if "healthcheck" not in services[name]] == ["migrate"]
    assert services["postgres"]["image"] == f"postgres:{POSTGRES_MAJOR}"
    assert [volume["target"] for volume in services["postgres"]["volumes"]] == ["/var/lib/postgresql"]


@pytest.mark.parametrize("name", ["api", "run-worker", "parse-worker", "scheduler"])
def test_a_service_that_works_passes_its_health_check(deployed, name):
    assert deployed.is_healthy(name)


def test_a_run_finishes(deployed):
    with Machine(deployed) as machine:
        machine.add()
        run = succeed(deployed, "measure: [{run: \"echo 'tailbook: throughput=7 ops/s'\"}]", machine.name)
    assert scalars(run["trials"][0])["custom.throughput"] == 7
    assert ok(deployed.api.get("/status"))["faults"] == []
    assert {"fio", "pgbench"} <= {one["name"] for one in ok(deployed.api.get("/experiments"))}


def test_requests_are_counted_over_both_api_processes(deployed):
    def answered():
        lines = [json.loads(line) for line in deployed.log("api").split("\n")[:-1]]
        return [line["process"] for line in lines if line.get("path") == "/api/v1/hosts/x"]

    both = [child for child in psutil.Process(deployed.processes["api"][0].pid).children() if listens(child)]
    assert len(both) == 2
    for resting in both:
        resting.suspend()
        try:
            # A client of its own, since a connection that is kept open belongs to one process.
            with anonymous(deployed) as client:
                for _ in range(3):
                    client.get("/hosts/x", headers=deployed.api.headers)
        finally:
            resting.resume()
    # A request is counted after its reply is sent, and then logged.
    wait_until(lambda: len(answered()) >= 6, "the log")
    assert set(answered()) == {process.pid for process in both}
    labels = {"method": "GET", "route": "/hosts/{name}", "status": "404"}
    counts = [
        sample.value
        for family in text_string_to_metric_families(deployed.api.get("/metrics").text)
        for sample in family.samples
        if sample.name.endswith("_count") and sample.labels == labels
    ]
    assert counts == [6]


def listens(process):
    return any(connection.status == psutil.CONN_LISTEN for connection in process.net_connections())


def test_a_placeholder_key_is_refused(deployed):
    placeholder = "change-me-" * 4
    refused = deployed.run("api", *deployed.services["api"]["command"], TAILBOOK_SECRET_KEY=placeholder)
    assert refused.returncode == 2
    assert refused.stderr.startswith("TAILBOOK_SECRET_KEY is not valid")
    assert placeholder not in refused.stderr


def test_stopped_services_are_reported_with_their_mends(deployed):
    """Last, since they stay stopped."""
    assert deployed.stop("run-worker", "parse-worker", "scheduler") == [0, 0, 0]
    assert not deployed.is_healthy("run-worker")
    deployed.stop("redis")
    assert not deployed.is_healthy("api")

    faults = ok(deployed.api.get("/status"))["faults"]
    assert [fault["code"] for fault in faults] == ["no-redis", "no-scheduler", "no-worker", "no-worker"]
    assert "run-worker --queues default" in faults[2]["mend"]

    other_key = "7c1f0a9be4d35862" * 4
    doctor = deployed.run("api", "tailbook", "doctor", "--json", TAILBOOK_SECRET_KEY=other_key)
    found = {check["code"]: check["mend"] for check in json.loads(doctor.stdout)["checks"] if check["code"]}
    assert doctor.returncode == 1
    assert found.keys() == {"no-redis", "other-key", "no-scheduler", "no-worker", "no-api"}
    assert all(found.values())
