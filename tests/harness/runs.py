"""Submitting runs and reading them back, as a user of the REST API does."""

import secrets
import textwrap
from pathlib import Path

import psutil

from tests.harness.installation import wait_until


def unique(prefix):
    return f"{prefix}-{secrets.token_hex(3)}"


def ok(reply):
    assert reply.is_success, reply.text
    return reply.json() if reply.content else None


def spec_text(body):
    """A spec under a name of its own."""
    return f"name: {unique('test')}\n{textwrap.dedent(body)}"


def submit(tailbook, body, hosts="local", **request):
    hosts = {"": hosts} if isinstance(hosts, str) else hosts
    return ok(tailbook.api.post("/runs", json={"spec": spec_text(body), "hosts": hosts, **request}))["id"]


def fetch(tailbook, run_id, measurements="none"):
    return ok(tailbook.api.get(f"/runs/{run_id}", params={"measurements": measurements}))


def finish(tailbook, run_id):
    def has_ended():
        reply = tailbook.api.get(f"/runs/{run_id}", params={"measurements": "none", "findings": False})
        return ok(reply)["state"] not in ("queued", "running")

    wait_until(has_ended, f"run {run_id}", first_pause=0.2)
    return fetch(tailbook, run_id, "all")


def run(tailbook, body, hosts="local", **request):
    return finish(tailbook, submit(tailbook, body, hosts, **request))


def succeed(tailbook, body, hosts="local", **request):
    finished = run(tailbook, body, hosts, **request)
    assert finished["state"] == "succeeded", finished["error"]
    return finished


def jobs(tailbook, run_id, step=None):
    found = ok(tailbook.api.get(f"/runs/{run_id}/jobs", params={"limit": 5000}))
    return [job for job in found if step in (None, job["name"])]


def artifact(tailbook, job, name="stdout"):
    found = next((artifact for artifact in job["artifacts"] if artifact["name"] == name), None)
    return tailbook.api.get(f"/artifacts/{found['id']}").content if found else b""


def printed(tailbook, run_id, step):
    """The standard output of each of the step's jobs, in the order that they started."""
    return [artifact(tailbook, job).decode().strip() for job in jobs(tailbook, run_id, step)]


def scalars(trial):
    return {item["metric"]: item["value"] for item in trial["measurements"] if item["kind"] == "scalar"}


def lines(path):
    return Path(path).read_text().split() if Path(path).exists() else []


def wait_for_lines(path, count=1):
    return wait_until(lambda: len(found := lines(path)) >= count and found, f"{count} lines in {path}")


def is_running(pid):
    try:
        return psutil.Process(int(pid)).status() != psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return False
