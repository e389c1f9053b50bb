import csv
import re
from pathlib import Path

import pytest
from playwright.sync_api import expect

from tests.browser.driving import download, field, press
from tests.harness.runs import ok
from tests.harness.seeding import new_name, seed_run, trial

INVESTIGATIONS = Path(__file__).parents[3] / "shared/investigations"


def test_the_first_pair_of_investigation_001_shows_its_trade_off_and_no_certainty(page, tailbook):
    if not (source := next(INVESTIGATIONS.glob("001_*"), None)):
        pytest.skip("../shared/investigations is absent")
    request = {"experiment": new_name(), "text": source.read_text()}
    before, after = (
        ok(tailbook.api.post("/imports", json=request | {"mapping": {"lines": lines}}))["id"]
        for lines in ([195, 260], [264, 331])
    )
    page.goto(f"/compare?run={before}&run={after}")
    verdict = page.get_by_role("region", name="Verdict")
    expect(verdict).to_contain_text("is inconclusive: throughput +16%, p99 +34%. One run a side")
    rows = page.get_by_role("table", name="Changes").locator("tbody tr")
    expect(rows.nth(0)).to_contain_text(re.compile(r"throughput.*\+16\.3%1 \+ 1Inconclusive"))
    expect(rows.nth(1)).to_contain_text(re.compile(r"p99.*3\.50 ms4\.70 ms\+34\.3%1 \+ 1Inconclusive"))


def test_a_wide_sweep_is_filtered_to_its_regression_and_a_trial_is_excluded(page):
    run_id = seed_run(
        *(
            trial(
                {"fio.iops": (50 if (build, depth) == ("new", 7) else 100) + wobble}, build=build, depth=depth
            )
            for depth in range(30)
            for build, wobbles in (("old", (0, 0.2, 0.1, 0.3)), ("new", (0.2, 0, 0.3, 0.1)))
            for wobble in wobbles
        ),
        spec="",
    )
    page.goto(f"/compare?run={run_id}:build=old&run={run_id}:build=new")
    rows = page.get_by_role("table", name="Changes").locator("tbody tr")
    expect(rows).to_have_count(12)
    expect(rows.first).to_contain_text("Worse")
    forest = page.get_by_role("region", name="25 of 30 changes")
    expect(forest.locator(".ytick")).to_have_count(25)
    expect(forest.locator(".ytick").first).to_contain_text("depth=7")
    changes = list(csv.DictReader(download(page, forest, "CSV").decode("utf-8-sig").splitlines()))
    assert len(changes) == 30
    assert [row["Cell"] for row in changes if row["Verdict"] == "worse"] == ["depth=7"]
    assert b"depth=7" in download(page, page.get_by_role("region", name="Trials", exact=True), "SVG")

    field(page, "Rows to show").select_option("worse")
    expect(rows).to_have_text([re.compile(r"depth=7.*4 \+ 4Worse")])
    expect(page.get_by_role("img", name="Forest plot of changes").locator(".point")).to_have_count(1)
    dots_and_means = page.get_by_role("img", name="Every trial as a dot").locator(".point")
    expect(dots_and_means).to_have_count(8 + 2)

    press(page, "Exclude a trial")
    page.get_by_role("table", name="Trials").get_by_role("button", name="Exclude").first.click()
    field(page, "Reason").fill("<b>a backup</b> ran")
    field(page, "Reason").press("Enter")
    expect(page.get_by_role("region", name="Verdict")).to_contain_text("<b>a backup</b> ran")
    expect(rows).to_have_text([re.compile(r"3 \+ 3")])
    with page.context.new_page() as run_page:
        run_page.goto(f"/runs/{run_id}")
        expect(run_page.get_by_role("button", name=re.compile(": excluded$"))).to_have_count(1)
        expect(run_page.get_by_text("<b>a backup</b> ran")).to_be_visible()
    press(page, "Include again")
    expect(rows).to_have_text([re.compile(r"4 \+ 4")])


def test_runs_are_grouped_into_sides_and_judged_by_a_chosen_metric(page):
    runs = [
        seed_run(trial({"fio.iops": iops, "fio.latency.p99": 1 / iops}), labels={"branch": branch})
        for branch, values in (("main", (100, 101, 99)), ("fix", (150, 151, 149)))
        for iops in values
    ]
    page.goto("/compare?hide=1&" + "&".join(f"run={run_id}" for run_id in runs))
    press(page, "Edit sides")
    page.mouse.click(5, 5)
    expect(field(page, "Sides")).to_be_visible()  # a stray click loses nothing
    page.keyboard.press("Escape")
    expect(page.get_by_role("button", name="Edit sides")).to_be_focused()
    press(page, "Group by branch")
    verdict = page.get_by_role("region", name="Verdict")
    expect(verdict).to_contain_text(re.compile(r"is better than .*: IOPS \+50%, p99 -33%\."))
    assert "hide=" not in page.url  # it would now hide another side
    judge_by = page.get_by_role("combobox", name="Judge by")
    judge_by.fill("latency.p99")
    judge_by.press("Enter")
    expect(verdict).to_contain_text(": p99 -33%.")
