"""Runs with a bit of everything, and all that a user can read of one."""

import hashlib

from tests.harness.runs import fetch, jobs, ok, run, unique

SPEC = """
    params: {n: {type: integer, default: 1}}
    matrix: {n: [1, 2]}
    files: [work.sh]
    setup: [{run: echo preparing}]
    measure:
      - name: load
        run: sh "$TB_RUN_DIR/work.sh"
        collect: [out.*]
        observe: [{use: host}]
"""
SCRIPT = b"""
echo "tailbook: throughput=$((n * 100)) ops/s"
echo 'progress: 1.0 s, 100.0 tps, lat 1.000 ms stddev 0.100, 0 failed'
echo 'progress: 2.0 s, 120.0 tps, lat 1.200 ms stddev 0.100, 0 failed'
: >out.empty
[ "$n" = 1 ] || head -c 2200000 /dev/urandom >out.bin
"""
TEXT = "".join(f"tailbook: throughput={value} ops/s\n" for value in (10, 20, 30))


def upload(tailbook, data):
    return ok(tailbook.api.post("/files", content=data))["sha256"]


def executed(tailbook, hosts="local"):
    files = {"work.sh": upload(tailbook, SCRIPT)}
    made = run(tailbook, SPEC, hosts, files=files, title="Naïve <b>", labels={"commit": "abc"})
    assert made["state"] == "succeeded", made["error"]
    return made["id"]


def imported(tailbook, text=TEXT, **request):
    body = {"experiment": unique("upkeep"), "text": text} | request
    return ok(tailbook.api.post("/imports", json=body, params={"wait": 600}))["id"]


def seen(tailbook, run_id):
    steps = jobs(tailbook, run_id)
    artifacts = ok(tailbook.api.get(f"/runs/{run_id}/artifacts"))
    return {
        "run": fetch(tailbook, run_id, "all"),
        "jobs": steps,
        "artifacts": artifacts,
        "downloads": [
            hashlib.sha256(tailbook.api.get(f"/artifacts/{one['id']}").content).hexdigest()
            for one in artifacts
        ],
    }


def portable(value):
    """Without what belongs to one installation."""
    local = {"id", "trial_id", "artifact_id", "user", "host", "experiment", "version", "findings"}
    if isinstance(value, dict):
        return {name: portable(one) for name, one in value.items() if name not in local}
    return [portable(one) for one in value] if isinstance(value, list) else value
