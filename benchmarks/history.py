"""Time GET /runs on seeded histories, each run with 20 metrics and 8 parameters, and check the answers.

python -m benchmarks.history            20,000 runs, in turns with MLflow's search of the same; then 200,000
python -m benchmarks.history --alone    without MLflow
"""

from collections.abc import Callable
from functools import partial
from typing import Any

import httpx
import numpy as np

from benchmarks import _mlflow
from benchmarks._seeding import EXPERIMENTS, PARAMS, hashed, seed_history, seed_mlflow
from benchmarks._timing import arguments, check, get, medians, report, report_ratio, report_time, server

PAGE = 50
GOAL = {"metric": "seed.m0 > 500", "param": "p0=1", "sort": "seed.m1"}


def cases(count: int) -> dict[str, tuple[dict[str, Any], list[int]]]:
    """Queries by name, each with the ids that it must give."""
    ids = np.arange(1, count + 1)
    m0, m1, m2 = (hashed(ids, k) / 1000 for k in range(3))
    params = [hashed(ids, k) % 4 for k in range(PARAMS)]

    def top(meets: Any, key: Any = ids) -> list[int]:
        order = np.lexsort((ids, key))[::-1]
        found: list[int] = ids[order][np.broadcast_to(meets, count)[order]][:PAGE].tolist()
        return found

    rare = {"param": [f"p{k}=1" for k in range(5)], "sort": "seed.m1"}
    return {
        "default page": ({}, top(True)),
        "a metric and a parameter, sorted by a metric": (GOAL, top((m0 > 500) & (params[0] == 1), m1)),
        "five parameters, sorted by a metric": (rare, top(np.all(np.equal(params[:5], 1), axis=0), m1)),
        "a rare metric value, sorted by another": (
            GOAL | {"metric": "seed.m2 > 999"},
            top((m2 > 999) & (params[0] == 1), m1),
        ),
        "a filter against the sort order": (
            {"metric": "seed.m1 < 100", "sort": "seed.m1"},
            top(m1 < 100, m1),
        ),
        "two conditions that no run meets": ({"metric": ["seed.m0 > 500", "seed.m0 < 500"]}, []),
        "an experiment and a label, by duration": (
            {"experiment": "seeded-3", "label": "branch=b13", "sort": "duration"},
            top(ids % 50 == 13, ids * 37 % 500),
        ),
        "sorted by experiment": ({"sort": "experiment"}, top(True, ids % EXPERIMENTS)),
        "a word that no run has": ({"q": "absent"}, []),
    }


def time_cases(api: httpx.Client, count: int, repeats: int) -> dict[str, float]:
    times = {}
    for name, (query, expected) in cases(count).items():
        request = partial(get, api, "/runs", **query)
        check([row["id"] for row in request().json()["runs"]] == expected, name)
        (times[name],) = medians(repeats, request)
        report_time(f"{count:,} runs: {name}", times[name])
    return times


def beside_mlflow(ours: Callable[[], httpx.Response], count: int, repeats: int) -> None:
    with _mlflow.mlflow() as peer:
        seed_mlflow(_mlflow.DATABASE, count)
        search = {
            "experiment_ids": ["0"],
            "filter": "metrics.m0 > 500 and params.p0 = '1'",
            "order_by": ["metrics.m1 DESC"],
            "max_results": PAGE,
        }
        theirs = partial(peer.post, "/api/2.0/mlflow/runs/search", json=search)
        found = [int(run["info"]["run_id"]) for run in theirs().raise_for_status().json()["runs"]]
        check(found == [row["id"] for row in ours().json()["runs"]], "MLflow found other runs")
        our_time, their_time = medians(repeats, ours, theirs)
        (our_own,), (their_own,) = medians(repeats, ours), medians(repeats, theirs)
    # Taking turns leaves each one's code out of the CPU's caches, which costs the shorter request more.
    report("each by itself: Tailbook, MLflow", f"{our_own * 1000:.1f}, {their_own * 1000:.1f} ms")
    report_time("in turns with MLflow: Tailbook", our_time)
    report_time(f"in turns with Tailbook: MLflow {_mlflow.VERSION}", their_time)
    report_ratio("filtered history, faster than MLflow", their_time / our_time, least=10)


def main() -> None:
    parser = arguments(__doc__, repeats=21)
    parser.add_argument("--runs", type=int, default=20_000)
    options = parser.parse_args()
    with server() as tailbook:
        seed_history(1, options.runs)
        small = time_cases(tailbook.api, options.runs, options.repeats)
        if options.alone:
            print(_mlflow.NOT_RUN)
        else:
            beside_mlflow(partial(get, tailbook.api, "/runs", **GOAL), options.runs, options.repeats)
        seed_history(options.runs + 1, options.runs * 10)
        large = time_cases(tailbook.api, options.runs * 10, options.repeats)
        report_ratio(
            "default page at ten times the runs", large["default page"] / small["default page"], most=2
        )


if __name__ == "__main__":
    main()
