import shutil
import subprocess

import pytest

from tests.harness.runs import artifact, jobs, scalars
from tests.recipes.answering import STAND_INS, answered, attempt, table_of

# Past four clients, only prepared statements stay quick. The waits are sleeps, which a busy machine hardly changes.
COLLAPSING = "SELECT pg_sleep(CASE WHEN :clients > 4 AND NOT EXISTS (TABLE pg_prepared_statements) THEN 0.9 ELSE 0.05 END);"


def test_a_planted_collapse_is_found_in_its_variant_alone(tailbook):
    params = {"script": COLLAPSING, "scale": 1, "warmup": 0, "seconds": 2, "settings": "fsync = off"}
    _, answer = answered(tailbook, "concurrency-sweep", params, {"clients": [4, 12]})
    assert answer["sentences"][0].startswith(
        "With variant=simple, throughput collapses between clients=4 and 12"
    )
    assert sum("collapses" in sentence for sentence in answer["sentences"]) == 1
    table = table_of(answer)
    assert list(table["clients=12, variant=simple"]) == ["throughput", "latency.p50", "latency.p99"]
    assert (
        table["clients=12, variant=simple"]["latency.p50"]
        >= 0.9
        > table["clients=12, variant=prepared"]["latency.p50"]
    )


def test_a_gentle_start_staggers_the_clients_within_the_warm_up(tailbook):
    params = {"clients": 4, "variant": "prepared", "start": "gentle", "warmup": 3, "seconds": 1, "scale": 1}
    params |= {"builtin": "simple-update", "settings": "fsync = off"}  # a flush could outlast the second
    run, answer = answered(tailbook, "concurrency-sweep", params)
    (job,) = jobs(tailbook, run["id"], "client")
    logs = [artifact(tailbook, job, item["name"]) for item in job["artifacts"] if item["kind"] == "file"]
    rows = [[int(cell) for cell in line.split()[:3]] for log in logs for line in log.splitlines()]
    first_microseconds = {client: time for client, _, time in reversed(rows)}
    assert all(first_microseconds[client] >= client * 375_000 for client in range(4))
    assert scalars(run["trials"][0])["pgbench.transactions"] < len(rows)
    assert answer["sentences"][0].startswith("In this run: throughput is ")


def test_any_client_runs_without_a_server_and_must_report(tailbook):
    client = 'echo "tailbook: throughput=$((clients * 100)) ops/s latency.p50=1 ms latency.p99=$variant ms"'
    params = {"client": client, "variant": "2"}
    run, answer = answered(tailbook, "concurrency-sweep", params, {"clients": [1, 8]})
    assert {job["name"] for job in jobs(tailbook, run["id"])} == {"client"}
    assert answer["sentences"][0] == "No collapse was seen up to clients=8."
    assert table_of(answer)["clients=8"] == {"throughput": 800, "latency.p50": 0.001, "latency.p99": 0.002}
    shown = tailbook.cli("show", run["id"]).stdout
    assert "800 ops/s / 1.00 ms / 2.00 ms" in shown
    assert shown.rstrip().endswith("\n".join(answer["sentences"]))

    silent = attempt(tailbook, "concurrency-sweep", {"client": "true", "variant": "a", "clients": 1})
    assert silent["trials"][0]["state"] == "invalid"


@pytest.mark.skipif(not shutil.which("javac"), reason="needs a JDK")
def test_the_spanner_client_shows_the_collapse_of_a_stand_in_library(tailbook, tmp_path):
    subprocess.run(["javac", "-d", tmp_path, *(STAND_INS / "spanner").glob("*.java")], check=True)
    params = {
        "project": "p",
        "instance": "i",
        "database": "d",
        "classpath": str(tmp_path),
        "warmup": 0,
        "seconds": 2,
    }
    sweep = {"clients": [4, 12], "variant": ["static-pool", "no-grpc-gcp"]}
    _, answer = answered(tailbook, "concurrency-sweep-spanner", params, sweep)
    assert answer["sentences"][0].startswith(
        "With variant=static-pool, throughput collapses between clients=4 and 12"
    )
    assert sum("collapses" in sentence for sentence in answer["sentences"]) == 1
    quick = table_of(answer)["clients=12, variant=no-grpc-gcp"]
    assert quick["latency.p99"] >= quick["latency.p50"] >= 0.05
    assert quick["throughput"] <= 12 / 0.05
