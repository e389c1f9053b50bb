"""A notebook with much of everything in it, at a given scale."""

from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np

from benchmarks import trends
from benchmarks._logs import write_pgbench_log
from benchmarks._seeding import seed_history
from benchmarks._timing import check, connect, get, import_file
from benchmarks.ingest import pieces
from tailbook.measure.histograms import sum_by_key
from tailbook.measure.kinds import Floats, Histogram
from tests.analysis.readings import traced
from tests.harness.installation import Installation
from tests.harness.layers import PROFILE, traced_trial
from tests.harness.people import signed_in
from tests.harness.seeding import SeededTrial, histogram, scalar, seed_run, series
from tests.harness.trends import catch_up

# At scale 1. Ten times this is over 200,000 runs, 500 trials, 24 hours and 1 GB.
RUNS, NIGHTS, CLIENT_COUNTS, SECONDS, LOG_LINES, PINS = 20_000, 2000, 5, 8640, 2_950_000, 2
STACKS, COMMITS = 2000, 10
_ROUNDS = 5

# Commits from the fourth on are slower.
_QUICK = """
name: quick
params: {commit: {type: integer, default: 1}, pause: {type: integer, default: 0}}
files: [step.sh]
measure: [{run: sh "$TB_RUN_DIR/step.sh"}]
"""
FIRST_BAD = 4  # commit
_STEP = f'sleep "$pause"; echo "tailbook: throughput=$((commit < {FIRST_BAD} ? 1000 : 800)) ops/s"'

# Every seeded run gets a trial with its headline numbers. Those of seeded-3, a tenth, get all of their
# numbers and go into trends, where nearly each is a line of its own: the opposite of `nightly`.
_SEED_TRIALS = """
    SET session_replication_role = replica;
    INSERT INTO trials (run_id, position, round, cell, params, state, measured, warnings)
    SELECT id, 1, 1, 1, params, 'succeeded', true, '[]' FROM runs ORDER BY id;
    INSERT INTO scalars (trial_id, position, metric_id, value)
    SELECT trials.id, metric_id, metric_id, low FROM trials JOIN run_metrics USING (run_id)
    WHERE headline IS NOT NULL OR run_id % 10 = 3;
    INSERT INTO stale_runs (run_id) SELECT id FROM runs WHERE id % 10 = 3;
    INSERT INTO stars (run_id, user_id) SELECT id, user_id FROM runs WHERE id % 100 = 0;
    ANALYZE trials, scalars, stars
"""
_SEED_JOBS = """
    WITH execution AS (
        INSERT INTO executions (run_id, token, seed, files, observe, collectors, queue, exclusive, stage,
            cancel_requested, lease)
        VALUES (%(run)s, 'seeded', 0, '{}', '[]', '{}', 'default', false, 'done', false, 1)
    ), job AS (
        INSERT INTO jobs (run_id, trial_id, node_id, key, phase, step_index, kind, name, boot_id, state,
            exit_code, host_started, seconds)
        SELECT run_id, trials.id, nodes.id, position || phase, phase, 0, 'step', phase, '', 'succeeded',
            0, 1.7e9 + position * 60, 20
        FROM trials JOIN nodes USING (run_id), unnest(ARRAY['before_each', 'measure', 'after_each']) phase
        WHERE run_id = %(run)s ORDER BY position RETURNING id, run_id, trial_id
    )
    INSERT INTO artifacts (run_id, trial_id, job_id, kind, name, blob_id)
    SELECT job.run_id, trial_id, job.id, 'stream', stream, blob_id
    FROM job JOIN artifacts USING (trial_id), unnest(ARRAY['stdout', 'stderr']) stream
"""


@dataclass(frozen=True)
class Notebook:
    """What the cases need to know of it."""

    sweep: int
    traced: int
    trial: int  # of the traced run
    day: int
    log: int
    artifact: int
    last_line: int
    sha256: str
    report: int
    change: int
    commits: str
    user: int
    email: str
    destination: str  # of the host `local`, like the next two
    host_key: str
    fingerprint: str
    scratch: Path


def fill(tailbook: Installation, scale: int) -> Notebook:
    api, scratch = tailbook.api, tailbook.scratch
    _fill_history(scale)
    sweep, day = _fill_runs(scale)

    write_pgbench_log(path := scratch / "pgbench_log.1", LOG_LINES * scale, scale)
    log = import_file(api, path.name, pieces(path))["id"]
    path.unlink()
    (artifact,) = get(api, f"/runs/{log}/artifacts").json()

    # Each pin is another window, so that none can be answered from the one before.
    text = "".join(
        f"Part {n}.\n\n```pin\nshow: charts\nselect: {day}\nstart: {n}\n```\n\n" for n in range(PINS * scale)
    )
    report = api.post("/reports", json={"title": "A long report", "text": text}).raise_for_status().json()
    with connect() as connection:
        connection.execute("ANALYZE")
    catch_up()
    with connect() as connection:
        connection.execute("VACUUM ANALYZE")
    changes = get(api, "/change-points", experiment="nightly").json()["change_points"]
    check(len(changes) == NIGHTS * scale // trends.RUNS_A_LEVEL - 1, "other steps than the planted ones")
    return Notebook(
        sweep=sweep,
        day=day,
        log=log,
        artifact=artifact["id"],
        last_line=LOG_LINES * scale - 10,
        sha256=artifact["sha256"],
        report=report["id"],
        change=changes[0]["id"],
        scratch=scratch,
        **_fill_the_rest(tailbook, scale),
    )


def _fill_the_rest(tailbook: Installation, scale: int) -> dict[str, Any]:
    """A run with a profile, an experiment that is quick to run, and a person."""
    api = tailbook.api
    stacks = tuple((";".join(["main", *f"{n:06}"]), 1.0 + n % 7) for n in range(STACKS * scale))
    run = seed_run(*(traced_trial(traced(), replace(PROFILE, rows=stacks)) for _ in range(_ROUNDS)))
    files = {"step.sh": api.post("/files", content=_STEP).raise_for_status().json()["sha256"]}
    api.post("/experiments", json={"source": _QUICK, "files": files}).raise_for_status()
    with signed_in(tailbook, "viewer") as person:
        user = person.user
    local = get(api, "/hosts/local").json()
    with connect() as connection:
        ((host_key,),) = connection.execute("SELECT host_key FROM hosts WHERE name = 'local'")
    return {
        "traced": run,
        "trial": get(api, f"/runs/{run}", measurements="none").json()["trials"][0]["id"],
        "commits": " ".join(map(str, range(1, COMMITS * scale + 1))),
        "user": user["id"],
        "email": user["email"],
        "destination": local["destination"],
        "host_key": host_key,
        "fingerprint": local["host_key_fingerprint"],
    }


def _fill_history(scale: int) -> None:
    seed_history(1, RUNS * scale)
    with connect() as connection:
        connection.execute(_SEED_TRIALS)
    trends.seed("nightly", NIGHTS * scale)


def _fill_runs(scale: int) -> tuple[int, int]:
    """The sweep and the long run."""
    random = np.random.default_rng(scale)

    def measured(clients: int, seconds: int, **params: Any) -> SeededTrial:
        rate = random.normal(9000 * clients / (clients + 8), 60, seconds)
        latencies = random.lognormal(np.log(1e-4 * (clients + 8)), 0.6, 200 * seconds)
        measurements = [
            scalar("pgbench.throughput", rate.mean()),
            *(scalar(f"pgbench.latency.p{p}", np.quantile(latencies, p / 100)) for p in (50, 90, 99)),
            *(scalar(f"custom.m{number}", random.normal(100, 2)) for number in range(16)),
            series("pgbench.throughput", rate),
            _heatmap(latencies, seconds),
        ]
        return SeededTrial(measurements, {"clients": clients, **params})

    trials = [
        measured(clients, 60, build=build)
        for _ in range(_ROUNDS)
        for clients in range(1, CLIENT_COUNTS * scale + 1)
        for build in ("old", "new")
    ]
    sweep = seed_run(*trials, experiment="sweep", spec="", facts={})
    with connect() as connection:
        connection.execute(_SEED_JOBS, {"run": sweep})
    return sweep, seed_run(measured(16, SECONDS * scale), experiment="day", spec="")


def _heatmap(latencies: Floats, seconds: int) -> Histogram:
    """With one cell for each second and bucket, in order, as a log's parser makes them."""
    whole: Histogram = histogram("pgbench.latency", latencies, seconds)
    assert whole.intervals
    width = len(whole.counts)
    keys, counts = sum_by_key(whole.intervals.rows * width + whole.intervals.columns, whole.intervals.counts)
    rows, columns = np.divmod(keys, width)
    return replace(whole, intervals=replace(whole.intervals, rows=rows, columns=columns, counts=counts))
