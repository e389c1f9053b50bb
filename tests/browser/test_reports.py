import re

import pytest
from playwright.sync_api import expect

from tests.browser.driving import field, fill, follow, plotted, press, watched_page
from tests.harness.runs import ok
from tests.harness.seeding import SeededTrial, scalar, seed_run, series

MARKUP = "<img src=x></script><b>x</b>"
CHART = "Throughput over time"


@pytest.fixture(scope="module")
def runs(tailbook):
    return [
        seed_run(
            SeededTrial([scalar("tool.throughput", rate), series("tool.throughput", [rate] * 5)]),
            labels={"who": f"{MARKUP}{rate}"},
        )
        for rate in (100, 150)
    ]


def downloaded(page, button, folder):
    with page.expect_download() as download:
        button.click()
    path = folder / download.value.suggested_filename
    download.value.save_as(path)
    return path


def expect_report(page):
    assert [trace["y"] for trace in plotted(page, CHART)] == [[100] * 5]
    expect(page.get_by_text(f"Mine {MARKUP}", exact=True)).to_be_visible()
    expect(page.get_by_role("link", name="plot")).to_be_visible()
    expect(page.locator("main img, main b, main a[href^=javascript]")).to_have_count(0)


def test_a_chart_is_pinned_written_up_shared_and_exported(page, browser, tailbook, runs, tmp_path):
    page.goto(f"/runs/{runs[0]}")
    press(page, f"Pin {CHART}")
    fill(page, {re.compile("Title of the report"): "Findings"})
    press(page, "Pin")
    follow(page, "Open the report")
    page.wait_for_url(re.compile(r"/reports/\d+$"))
    path = page.url.removeprefix(tailbook.url)

    press(page, "Edit")
    pinned = field(page, "Text").input_value()
    mine = f"Mine {MARKUP}\n\n![plot](https://a.example/p.png) [go](javascript:go())\n\n{pinned}"
    fill(page, {"Text": mine})
    expect_report(page)
    ok(tailbook.api.put(path, json={"title": "Findings", "text": f"{pinned}\nTheirs\n", "based_on": 1}))
    press(page, "Save")
    expect(page.get_by_role("figure", name="Their changes")).to_contain_text("Theirs")
    page.on("dialog", lambda leaving: leaving.accept())
    page.reload()
    expect(field(page, "Text")).to_have_value(mine)
    press(page, "Merge their changes into mine")
    press(page, "Save")
    expect(page.get_by_text("Version 3, saved by")).to_be_visible()
    assert ok(tailbook.api.get(path))["text"] == f"{mine}\nTheirs\n"

    press(page, "Share")
    press(page, "Create link")
    link = page.get_by_role("figure", name="Share link").inner_text()
    with watched_page(browser, tailbook.url) as outsider:
        requests = []
        outsider.on("request", lambda request: requests.append(request))
        outsider.goto(link)
        expect_report(outsider)
        assert [one.url for one in requests if "/api/" in one.url] == [f"{tailbook.url}/api/v1/shared"]
        assert link.partition("#")[2] not in str([one.all_headers() for one in requests])
        press(page, "Revoke")
        press(page.get_by_role("dialog", name="Revoke"), "Revoke")
        expect(page.get_by_role("table", name="Share links")).to_have_count(0)
        outsider.reload()
        expect(outsider.get_by_role("alert")).to_contain_text("was revoked")
    press(page, "Close")

    press(page, "Export")
    file = downloaded(page, page.get_by_role("button", name="Download HTML"), tmp_path)
    with watched_page(browser, tmp_path.as_uri()) as reader:
        reader.goto(file.as_uri())
        expect_report(reader)
    press(page, "Close")

    press(page, "History")
    follow(page, "Version 2")
    expect(page.get_by_text("This is version 2 of 3")).to_be_visible()
    expect(page.get_by_text("Mine")).to_have_count(0)


def test_a_comparison_opens_from_disk_with_its_charts(page, browser, runs, tmp_path):
    page.goto(f"/compare?run={runs[0]}&run={runs[1]}")
    press(page, "Write up")
    file = downloaded(page, page.get_by_role("menuitem", name="Download HTML"), tmp_path)
    with watched_page(browser, tmp_path.as_uri()) as reader:
        reader.goto(file.as_uri())
        assert [trace["y"][0] for trace in plotted(reader, CHART)] == [100, 150]
        expect(reader.get_by_role("region", name="Verdict")).to_contain_text("+50")
        expect(reader.get_by_text(f"{MARKUP}150").first).to_be_visible()


def test_a_note_is_added_and_edited(page, runs):
    page.goto(f"/runs/{runs[1]}?tab=notes")
    fill(page, {"New note": f"**cold** {MARKUP}"})
    press(page, "Add note")
    note = page.get_by_role("article")
    expect(note.locator("strong")).to_have_text("cold")
    expect(note).to_contain_text(MARKUP)
    expect(field(page, "New note")).to_have_value("")
    press(note, "Edit")
    fill(note, {"Note": "warm"})
    press(note, "Save note")
    expect(note).to_contain_text(re.compile("edited.*warm"))
