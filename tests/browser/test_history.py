"""History, the home page and the command palette."""

import csv
import gzip
import re

import pytest
from playwright.sync_api import expect

from tests.browser.driving import field, fill, follow, join, press, watched_page
from tests.cli.calling import call
from tests.harness.runs import finish, ok, submit, unique
from tests.harness.seeding import new_name, seed_run, trial
from tests.harness.trends import catch_up, change_points, levels


@pytest.fixture
def name():
    return new_name()


@pytest.fixture
def ids(tailbook, name):
    return [
        seed_run(trial({"shown.iops": iops}, depth=depth), experiment=name, title=f"<b>depth {depth}</b>")
        for depth, iops in ((1, 500), (8, 900), (32, 100))
    ]


def expect_runs(page, ids):
    links = page.get_by_role("table", name="Runs").get_by_role("link")
    expect(links).to_have_text([re.compile(f"^#{run_id} <b>depth") for run_id in ids])


def test_a_view_is_built_saved_and_opened_by_a_colleague(page, browser, tailbook, name, ids):
    page.goto(f"/history?experiment={name}")
    press(page, "Metric")
    page.get_by_role("combobox", name="Condition").fill("shown.iops > 200")
    press(page, "Add filter")
    expect_runs(page, [ids[1], ids[0]])
    press(page, "Columns")
    for column in ("param:depth", "shown.iops"):
        field(page, column).click()
        expect(field(page, column)).to_be_checked()
    page.keyboard.press("Escape")
    for arrow in ("descending", "ascending"):
        page.get_by_title("Sort by shown.iops").click()
        expect(page.get_by_role("img", name=arrow)).to_be_visible()
    expect_runs(page, ids[:2])

    press(page, "Views")
    page.get_by_role("menuitem", name="Save this view").click()
    fill(page, {"Name": (view := unique("quick"))})
    field(page, "Share with the team").check()
    press(page, "Save")
    expect(page.get_by_role("heading", level=1)).to_have_text(f"History: {view}")

    with watched_page(browser, tailbook.url) as other:
        join(other.context, tailbook, "viewer")
        other.goto("/")
        press(other, "Jump to")
        other.get_by_role("combobox", name="Jump to").fill(view)
        other.get_by_role("option", name=f"{view} View").click()
        expect_runs(other, ids[:2])
        expect(other.get_by_role("row").nth(1)).to_contain_text("1500 ops/s")
        expect(other.get_by_role("button", name=re.compile("Delete view|Star run"))).to_have_count(0)


def test_ticked_runs_are_labelled_exported_trashed_and_restored(page, name, ids):
    page.goto(f"/history?experiment={name}")
    field(page, "Select every run on this page").check()
    field(page, f"Select run {ids[2]}").uncheck()
    press(page, "Set labels")
    fill(page, {"Add or change": f"disk={name}"})
    press(page, "Label 2 runs")
    expect(page.get_by_role("dialog")).to_have_count(0)
    page.goto(f"/history?label=disk%3D{name}")
    expect_runs(page, [ids[1], ids[0]])

    press(page, "Export")
    with page.expect_download() as saved:
        follow(page, "CSV")
    assert [float(row["value"]) for row in csv.DictReader(saved.value.path().read_text().splitlines())] == [
        900,
        500,
    ]
    page.keyboard.press("Escape")

    field(page, f"Select run {ids[0]}").check()
    press(page, "Move to trash")
    expect_runs(page, [ids[1]])
    follow(page, "Trash")
    field(page, f"Select run {ids[0]}").check()
    press(page, "Restore")
    expect(field(page, f"Select run {ids[0]}")).to_have_count(0)
    page.go_back()
    expect_runs(page, [ids[1], ids[0]])


def test_a_run_is_starred_and_compared_with_the_baseline(page, name, ids):
    page.goto(f"/history?experiment={name}")
    press(page, f"Star run {ids[1]}")
    field(page, f"Select run {ids[0]}").check()
    press(page, "Pin as baseline")
    expect(page.get_by_role("row", name=f"#{ids[0]} ")).to_contain_text("baseline")
    press(page, "Only starred runs")
    expect_runs(page, [ids[1]])

    page.get_by_role("link", name=f"#{ids[1]} ").click()
    follow(page, f"Compare with the baseline, #{ids[0]}")
    expect(field(page, "Baseline")).to_have_value(str(ids[0]))


def test_home_shows_what_regressed_and_follows_a_run_to_its_end(page, tailbook, name):
    catch_up()  # or other tests' regressions could be found later, and crowd this one out
    for iops in levels((1000, 8), (800, 4)):
        seed_run(trial({"shown.iops": iops}), experiment=name)
    (change,) = change_points(tailbook, name)
    run_id = submit(tailbook, "measure: [{run: sleep 600}]")
    try:
        page.goto("/")
        expect(page.get_by_role("table", name="Regressions")).to_contain_text(change["sentence"])
        expect(page.get_by_role("table", name="Running")).to_contain_text(f"#{run_id} ")
    finally:
        tailbook.api.post(f"/runs/{run_id}/cancel")
        finish(tailbook, run_id)
    expect(page.get_by_role("table", name="Finished")).to_contain_text(f"#{run_id} ")
    assert change["sentence"] in call(tailbook, "home").stdout


def test_the_palette_finds_a_run_by_its_note_from_the_home_page(page, tailbook, ids):
    word = unique("rebuilding")
    ok(tailbook.api.post(f"/runs/{ids[0]}/notes", json={"text": f"The array was {word}."}))
    page.goto("/")
    expect(page.get_by_role("table", name="Finished")).to_contain_text(f"#{ids[2]} ")
    page.keyboard.press("Control+k")
    page.get_by_role("combobox", name="Jump to").fill(word)
    expect(page.locator("[data-combobox-selected]")).to_contain_text(f"#{ids[0]} ")
    page.keyboard.press("Enter")
    page.wait_for_url(f"**/runs/{ids[0]}")


def test_a_bad_filter_says_what_is_wrong_and_can_be_removed(page, name, ids):
    page.goto(f"/history?experiment={name}&since=soon")
    expect(page.get_by_role("alert")).to_contain_text("since: 'soon' is not a time")
    press(page, "Remove the filter since: soon")
    expect_runs(page, ids[::-1])


def test_the_first_page_loads_under_250_kb_of_gzipped_scripts(page, ids):
    scripts = []
    page.on("response", lambda response: scripts.append(response) if response.url.endswith(".js") else None)
    page.goto("/")
    expect(page.get_by_role("table", name="Finished")).to_be_visible()
    assert 0 < sum(len(gzip.compress(script.body(), 6)) for script in scripts) < 250_000
    assert {script.headers["content-encoding"] for script in scripts} == {"gzip"}
    plain = page.request.get(scripts[0].url, headers={"Accept-Encoding": "identity"})
    assert "content-encoding" not in plain.headers
    assert plain.body() == scripts[0].body()
