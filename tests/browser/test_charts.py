import csv
import json
import re

import numpy as np
import pytest
from playwright.sync_api import expect

from tests.browser.driving import download, field, plotted, press
from tests.cli.calling import call
from tests.harness.installation import wait_until
from tests.harness.runs import succeed, unique
from tests.harness.seeding import SeededTrial, histogram, seed_run, series
from tests.imports.importing import investigation

PROGRESS = """
    params: {note: {type: string, default: ""}}
    measure:
      - warmup: 2s
        run: |
          awk 'BEGIN { for (s = 1; s <= 5000; s++)
            printf "progress: %d.0 s, %d.0 tps, lat 1.000 ms stddev 0.100, 0 failed\\n", s, 500 + s % 7 }'
"""
_SPANS = "plots => plots.map(plot => plot.layout.xaxis.range)"


def drag(page, chart, left, right):
    chart.hover(position={"x": left, "y": 100})
    page.mouse.down()
    chart.hover(position={"x": right, "y": 100}, force=True)
    page.mouse.up()
    page.wait_for_url(re.compile("start="))


def test_markup_stays_text_in_the_page_and_in_charts(page, tailbook):
    markup = "<b>x</b><a href='/x'>y</a>"
    done = succeed(
        tailbook, PROGRESS, sweep={"note": [markup, "plain"]}, title=markup, labels={"who": markup}
    )
    page.goto(f"/runs/{done['id']}")
    expect(page.get_by_role("heading", level=1)).to_have_text(f"#{done['id']} {markup}")
    expect(page.get_by_text(f"who={markup}")).to_be_visible()

    plotted(page, "Throughput over time")
    chart = page.get_by_role("img", name="Chart of Throughput over time")
    chart.hover()
    expect(chart.locator(".hoverlayer")).to_contain_text(markup)
    expect(page.locator("main b, main svg a")).to_have_count(0)


def test_zooming_fetches_the_points_that_were_thinned(page, tailbook):
    page.goto(f"/runs/{succeed(tailbook, PROGRESS)['id']}")
    (whole,) = plotted(page, "Throughput over time")
    assert len(whole["x"]) < 5000
    chart = page.get_by_role("img", name="Chart of Throughput over time")
    expect(chart).to_contain_text("warm-up")

    drag(page, chart, 150, 175)
    every_second = "({data: [{x}]}) => x.length > 100 && x.at(-1) - x[0] === x.length - 1"
    wait_until(lambda: chart.evaluate(every_second), "the finer points")

    press(page, "Reset zoom")
    wait_until(lambda: chart.evaluate("chart => chart.data[0].x") == whole["x"], "the whole run")


def test_a_heatmap_shares_the_timelines_cursor_and_zoom_and_downloads(page):
    latencies = np.full(600, 0.001)
    latencies[300] = 1
    measured = [histogram("fio.latency", latencies, 600), series("host.cpu_busy", [0.5] * 300, unit="ratio")]
    run_id = seed_run(*(SeededTrial(measured, {"note": note}) for note in ("=1+1", "plain")))
    page.goto(f"/runs/{run_id}?tab=results")
    timeline = page.get_by_role("region", name="Timeline")
    heatmap = timeline.get_by_role("region", name=re.compile("heatmap.*=1"))
    expect(timeline.locator(".hm image")).to_have_count(2)
    plotted(page, "Host CPU busy over time")

    def spans():
        return set(map(tuple, timeline.locator(".js-plotly-plot").evaluate_all(_SPANS)))

    assert spans() == {(0, 600)}
    plot = heatmap.get_by_role("img", name="Chart of")
    plot.hover(position={"x": 200, "y": 60})
    expect(timeline.locator("[data-cursor]:visible")).to_have_count(4)
    places = {round(line.bounding_box()["x"]) for line in timeline.locator("[data-cursor]").all()}
    assert places == {round(plot.bounding_box()["x"] + 200)}

    saved = {kind: download(page, heatmap, kind) for kind in ("PNG", "SVG", "CSV")}
    assert saved["PNG"].startswith(b"\x89PNG")
    assert b"Latency heatmap" in saved["SVG"]
    rows = csv.DictReader(saved["CSV"].decode("utf-8-sig").splitlines())
    assert sum(float(row["Count"]) for row in rows) == pytest.approx(600)

    drag(page, plot, 200, 240)
    wait_until(lambda: plot.evaluate("({data: [{x}]}) => x[1] - x[0] === 1"), "a column a second")
    wait_until(lambda: len(spans()) == 1 and spans() != {(0, 600)}, "one zoom on every chart")


def imported(tailbook, number, *options):
    done = call(tailbook, "import", investigation(number), "--experiment", unique("note"), "--json", *options)
    assert done.returncode == 0, done.stderr
    return json.loads(done.stdout)["id"]


def test_investigation_002_opens_on_its_collapse_and_pivots_to_its_table(page, tailbook):
    units = ("--unit", "p50=ms", "--unit", "p99=ms")
    run_id = imported(tailbook, "002", "--column", "concurrency", "--missing", "dynamic channel pool", *units)
    page.goto(f"/runs/{run_id}?tab=sweep")
    expect(page.get_by_text("throughput collapses between concurrency=200 and 400")).to_contain_text("static")
    expect(page.get_by_role("img", name="p99 against throughput")).to_contain_text("collapse: 400")

    page.get_by_role("radiogroup", name="View").get_by_text("Table").click()
    page.wait_for_url(re.compile("view=table"))
    page.reload()
    row = page.get_by_role("row").filter(has=page.get_by_role("rowheader", name="100", exact=True))
    expect(row.get_by_role("cell")).to_have_text(
        ["1.20k ops/s", "82.1 ms", "138 ms", "–", "–", "–", "1.26k ops/s", "68.1 ms", "310 ms"]
    )


def test_investigation_003_overlays_local_path_and_longhorn(page, tailbook):
    scripts = []
    page.on("request", lambda request: scripts.append(request.url))
    local, longhorn = (imported(tailbook, "003", "--lines", lines) for lines in ("473-490", "503-517"))
    with page.expect_response(re.compile("/sweep")):
        page.goto(f"/compare?run={local}&run={longhorn}")
    traces = plotted(page, "bpftrace usecs histogram")
    modes = [trace["x"][np.argmax(trace["y"])] for trace in traces]
    assert [trace["name"] for trace in traces] == [f"run {local}", f"run {longhorn}"]
    assert modes[0] < 256e-6 <= modes[1]
    assert not [url for url in scripts if "/assets/Explorer" in url]


def test_investigation_004_names_the_least_memory_near_the_best_time(page, tailbook):
    units = ("--unit", "Peak mem usage=MiB", "--unit", "Latency of create db=s")
    run_id = imported(tailbook, "004", "--lines", "14-19", "--column", "Batch size for copy tables", *units)
    page.goto(f"/runs/{run_id}?tab=sweep")
    answer = page.get_by_text("The least peak_mem_usage within")
    expect(answer).to_have_text(re.compile(r"10% of the best .*=7000: 192 MiB at 16.4 s"))
    field(page, "Within").select_option("0.05")
    expect(answer).to_have_text(re.compile(r"5% of the best .*=10000: 269 MiB at 15.7 s"))
    assert "Pareto front" in [
        trace["name"] for trace in plotted(page, "peak_mem_usage against latency_of_create_db")
    ]
