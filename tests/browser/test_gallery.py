"""From the gallery to a run's answer, and to a copy of one's own."""

import re

from playwright.sync_api import expect

from tests.browser.driving import expect_end, field, fill, follow, press, start_run
from tests.harness.runs import ok, unique


def test_a_card_leads_to_its_form_and_the_run_opens_on_its_answer(page):
    page.goto("/experiments")
    expect(page.get_by_role("article", name="concurrency-sweep-spanner")).to_contain_text(
        "has not met a real Spanner"
    )
    card = page.get_by_role("article", name="concurrency-sweep", exact=True)
    expect(card).to_contain_text(re.compile(r"does throughput collapse\?.*Needs.*pgbench.*Takes.*minutes"))
    follow(card, "Run concurrency-sweep")
    press(page, "Remove value 2 of Variant")
    client = 'echo "tailbook: throughput=$((clients > 16 ? 50 : clients * 10)) ops/s latency.p99=$clients ms"'
    fill(page, {"Client command": client, "Rounds": 1})
    start_run(page)
    expect_end(page)
    expect(page.get_by_role("region", name="Answer")).to_contain_text(
        "Throughput collapses between clients=16 and 64"
    )
    expect(page.get_by_role("row", name=re.compile("^16 "))).to_contain_text("160 ops/s")
    follow(page, "Explore: Table")
    expect(page.get_by_role("tab", name="Sweep")).to_have_attribute("aria-selected", "true")


def test_a_copy_runs_its_edited_file_and_ends_in_a_comment_for_a_pull_request(page):
    name = unique("mine")
    page.goto("/experiments")
    follow(page, "Copy and edit before-after")
    page.get_by_text("name: before-after-copy").click()
    page.keyboard.press("End")
    page.keyboard.insert_text(f"-{name}")
    press(page.get_by_role("group", name="before-after/builds.sh"), "Edit")
    content = field(page, "Content")
    expect(content).to_have_value(re.compile("prepare_builds"))
    content.fill(content.input_value() + "export before_rate=100 after_rate=200\n")
    press(page, "Use this text")
    expect(page.get_by_role("dialog")).to_have_count(0)
    page.get_by_role("button", name=re.compile("^Save")).click()
    page.wait_for_url(re.compile(f"/experiments/before-after-copy-{name}"))
    follow(page, "Run")
    command = 'echo "tailbook: throughput=$((${variant}_rate + TB_ROUND)) ops/s"'
    fill(page, {"Prepare": "", "Command": command, "Rounds": 3})
    start_run(page)
    expect_end(page)
    expect(page.get_by_role("region", name="Verdict")).to_contain_text("is better than")
    press(page, "Pull request comment")
    expect(page.get_by_role("dialog")).to_contain_text(re.compile(r"throughput \+98%.*md5sum", re.DOTALL))


def test_home_shows_the_way_to_the_gallery_while_it_has_only_the_demo(page, tailbook):
    for labels, signposts in (({}, 0), ({"demo": "true"}, 1)):
        body = {"experiment": unique("first"), "text": "tailbook: throughput=1 ops/s", "labels": labels}
        ok(tailbook.api.post("/imports", json=body))
        only = ok(tailbook.api.get("/runs", params={"experiment": body["experiment"]}))["runs"]
        home = {"running": [], "finished": only, "regressions": []}  # without other tests' runs
        page.route("**/api/v1/home", lambda route, _, home=home: route.fulfill(json=home))
        page.goto("/")
        expect(page.get_by_role("table", name="Finished")).to_be_visible()
        expect(page.get_by_role("region", name="Start here")).to_have_count(signposts)
    follow(page, "Choose an experiment")
    page.wait_for_url("/experiments")
