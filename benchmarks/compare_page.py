"""Time the compare page of 10 runs in Chromium, and weigh the first page's JavaScript.

python -m benchmarks.compare_page

Each load has an empty cache, and ends with the first frame in which every chart has its lines.
The peer is a static page that gives the same traces and layouts to Plotly's smallest published bundle that
has heatmaps. It is timed a second time on the pages' own build, which has fewer kinds of trace.
Two wide comparisons are timed until their forest plot is drawn.
"""

import gzip
import json
import shutil
import statistics
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from typing import Any

import numpy as np
from playwright.sync_api import Browser, Page, StorageState

from benchmarks._timing import arguments, check, report, report_ratio, report_time, server
from tests.browser.driving import chromium, join
from tests.harness.seeding import SeededTrial, histogram, scalar, seed_run, series, trial

RUNS, SECONDS, CHARTS = 10, 600, 4
WIDE, ROUNDS = ((120, 20), (1, 200)), 6  # cells and metrics
MOST_KILOBYTES = 250
FRONTEND = Path(__file__).parents[1] / "frontend"

_NOTE_WHEN_DRAWN = f"""
    window.drawnAt = new Promise(function look(resolve) {{
      if (document.querySelectorAll(".js-plotly-plot:has(path.js-line)").length < {CHARTS}) {{
        requestAnimationFrame(() => look(resolve));
      }} else {{
        setTimeout(() => resolve(performance.now()));
      }}
    }});
"""
_FIGURES = "plots => plots.map(({data, layout}) => ({data, layout}))"
_STATIC_PAGE = """<!doctype html><meta charset="utf-8"><body style="display: flex; flex-wrap: wrap">
OPENING
  for (const {data, layout} of FIGURES) {
    const plot = document.body.appendChild(document.createElement("div"));
    Plotly.newPlot(plot, data, layout, {displayModeBar: false});
  }
</script>"""


def seed_runs() -> list[int]:
    random = np.random.default_rng(1)

    def one(depth: int) -> int:
        iops = random.normal(5000 * depth, 300, SECONDS)
        latencies = random.lognormal(np.log(1e-4 * depth), 0.6, 200 * SECONDS)
        measurements = [
            scalar("fio.iops", iops.mean()),
            scalar("fio.latency.p99", np.quantile(latencies, 0.99)),
            series("fio.iops", iops),
            histogram("fio.latency", latencies, SECONDS),
        ]
        return seed_run(SeededTrial(measurements, {"depth": depth}), experiment="storage")

    return [one(depth) for depth in range(1, RUNS + 1)]


def seed_sweep(cells: int, metrics: int) -> str:
    """Returns the path that compares its two builds."""
    random = np.random.default_rng(1)
    names = ["fio.iops", "fio.latency.p99", *(f"custom.m{number}" for number in range(metrics - 2))]
    trials = [
        trial({name: random.normal(100, 2) for name in names}, build=build, cell=cell)
        for _ in range(ROUNDS)
        for cell in range(cells)
        for build in ("old", "new")
    ]
    run_id = seed_run(*trials, spec="")
    return f"/compare?run={run_id}:build=old&run={run_id}:build=new"


def draw_forest(page: Page, url: str) -> float:
    page.goto(url)
    page.get_by_role("img", name="Forest plot of changes").locator(".point").first.wait_for(state="attached")
    return float(page.evaluate("performance.now()")) / 1000


class _QuietFiles(SimpleHTTPRequestHandler):
    def log_message(self, *_: Any) -> None:
        pass


@contextmanager
def static_page(folder: Path, figures: list[Any]) -> Iterator[str]:
    """Serves the page as `published.html` and as `trimmed.html`."""
    shutil.copytree(FRONTEND / "dist/assets", folder)
    shutil.copy(FRONTEND / "node_modules/plotly.js/dist/plotly-cartesian.min.js", folder / "plotly.js")
    (own_build,) = folder.glob("plotlyBuild-*.js")
    for name, opening in {
        "published": '<script src="plotly.js"></script><script>',
        "trimmed": f'<script type="module">import Plotly from "./{own_build.name}";',
    }.items():
        page = _STATIC_PAGE.replace("OPENING", opening).replace("FIGURES", json.dumps(figures))
        (folder / f"{name}.html").write_text(page)
    with ThreadingHTTPServer(("127.0.0.1", 0), partial(_QuietFiles, directory=folder)) as files:
        threading.Thread(target=files.serve_forever, daemon=True).start()
        yield f"http://127.0.0.1:{files.server_port}/"
        files.shutdown()


@contextmanager
def cold_page(browser: Browser, signed_in: StorageState) -> Iterator[Page]:
    with browser.new_context(storage_state=signed_in, viewport={"width": 1400, "height": 900}) as context:
        yield context.new_page()


def draw(page: Page, url: str) -> float:
    page.add_init_script(_NOTE_WHEN_DRAWN)
    page.goto(url)
    return float(page.evaluate("window.drawnAt")) / 1000


def gzipped_scripts(page: Page, url: str) -> int:
    scripts = []
    page.on("response", lambda response: scripts.append(response) if response.url.endswith(".js") else None)
    page.goto(url, wait_until="networkidle")
    page.get_by_role("table", name="Finished").wait_for()
    return sum(len(gzip.compress(script.body(), 6)) for script in scripts)


def main() -> None:
    options = arguments(__doc__, repeats=15).parse_args()
    with server() as tailbook, chromium() as browser:
        ours = f"{tailbook.url}/compare?{'&'.join(f'run={run_id}' for run_id in seed_runs())}"
        with browser.new_context(base_url=tailbook.url) as context:
            join(context, tailbook, "viewer")
            cold = partial(cold_page, browser, context.storage_state())

        with cold() as page:
            kilobytes = gzipped_scripts(page, tailbook.url) / 1000
        verdict = "met" if kilobytes < MOST_KILOBYTES else "MISSED"
        report(
            f"first page's JavaScript, gzipped (goal: under {MOST_KILOBYTES} kB)",
            f"{kilobytes:.0f} kB {verdict}",
        )

        with cold() as page:
            draw(page, ours)
            figures = page.locator(".js-plotly-plot").evaluate_all(_FIGURES)
        check(all(len(figure["data"]) >= RUNS for figure in figures), "a chart lacks a run")
        points = sum(len(trace["x"]) for figure in figures for trace in figure["data"])
        report(f"points in {len(figures)} charts", f"{points:,}")

        def timed(url: str, until: Callable[[Page, str], float] = draw) -> float:
            with cold() as page:
                return until(page, url)

        for cells, metrics in WIDE:
            wide = tailbook.url + seed_sweep(cells, metrics)
            times = [timed(wide, draw_forest) for _ in range(5)]
            report_time(f"{cells} × {metrics} cells and metrics, cold", statistics.median(times))

        with static_page(tailbook.scratch / "static", figures) as theirs:
            urls = ours, f"{theirs}published.html", f"{theirs}trimmed.html"
            rounds = [list(map(timed, urls)) for _ in range(options.repeats)]
    our_time, published, trimmed = map(statistics.median, zip(*rounds, strict=True))
    report_time("compare page, cold", our_time)
    report_time("static page with the same charts", published)
    report_ratio("compare page against the static page", our_time / published, most=2)
    report_time("static page on Tailbook's own build of Plotly", trimmed)
    report("  the compare page against that", f"{our_time / trimmed:.1f}×")


if __name__ == "__main__":
    main()
