"""From an empty installation to a comparison, through the pages alone."""

import pytest
from playwright.sync_api import expect

from tailbook.analysis.sentence import format_change
from tailbook.measure.units import format_value
from tests.browser.driving import expect_end, field, fill, follow, plotted, press, start_run, watched_page
from tests.harness.installation import Installation
from tests.harness.people import PASSWORD, anonymous
from tests.harness.runs import fetch, ok

ACCOUNT = {"Email": "admin@example.com", "Password": PASSWORD}
LATENCY_CHARTS = ["Latency over time", "Latency histogram", "Latency by percentile"]


def test_a_new_admin_runs_fio_and_pgbench_and_compares(browser):
    with Installation() as tailbook, watched_page(browser, tailbook.url) as page:
        create_admin_and_sign_in_again(page, tailbook.first_admin_link)
        check_the_link_is_used_up_and_the_last_admin_stays(page, tailbook)

        small, large = (
            run_to_its_end(page, "fio", {"Block size": size, "File size": "8m", "Time (s)": 3})
            for size in ("4k", "64k")
        )
        check_results(page, tailbook, large, "IOPS over time")
        assert [fetch(tailbook, run)["params"]["block_size"] for run in (small, large)] == ["4k", "64k"]

        pgbench = run_to_its_end(page, "pgbench", {"Scale": 1, "Clients": 1, "Time (s)": 3})
        check_results(page, tailbook, pgbench, "Throughput over time")

        follow(page, "History")
        for run_id in (large, small):
            field(page, f"Select run {run_id}").check()
        follow(page, "Compare")
        check_table(page, tailbook, small, large)
        colours = check_charts(page, tailbook, small, large)

        field(page, "Baseline").select_option(str(large))
        check_table(page, tailbook, large, small)
        assert check_charts(page, tailbook, small, large) == colours

        press(page, "Copy as Markdown")
        markdown = tailbook.api.get("/compare/markdown", params={"base": large, "candidate": small}).text
        expect(page.get_by_role("figure", name="Markdown")).to_have_text(markdown)


def create_admin_and_sign_in_again(page, link):
    page.goto(link)
    short = {
        "secret": link.partition("#")[2],
        "name": "Admin",
        "email": ACCOUNT["Email"],
        "password": "short",
    }
    assert page.request.post("/api/v1/join", data=short).json()["problems"][0]["field"] == "password"
    fill(page, {"Name": "Admin", **ACCOUNT})
    press(page, "Create account")
    expect(page.get_by_text("No runs yet")).to_be_visible()
    press(page, "Account of Admin")
    page.get_by_role("menuitem", name="Sign out").click()

    fill(page, ACCOUNT | {"Password": "not the password"})
    press(page, "Sign in")
    expect(page.get_by_role("alert")).to_contain_text("password")
    fill(page, ACCOUNT)
    press(page, "Sign in")
    expect(page.get_by_text("No runs yet")).to_be_visible()


def check_the_link_is_used_up_and_the_last_admin_stays(page, tailbook):
    admin = page.request.get("/api/v1/session").json()["user"]
    assert admin["role"] == "admin"
    other = {"name": "Other", "email": "other@example.com", "password": PASSWORD}
    with anonymous(tailbook) as stranger:
        again = stranger.post("/join", json=other | {"secret": tailbook.first_admin_link.partition("#")[2]})
    assert again.status_code == 404
    assert tailbook.api.patch(f"/users/{admin['id']}", json={"role": "member"}).status_code == 409


def run_to_its_end(page, experiment, values):
    follow(page, "New run")
    field(page, "Experiment").select_option(experiment)
    fill(page, values)
    run_id = start_run(page)
    expect_end(page)
    return run_id


def check_results(page, tailbook, run_id, rate_chart):
    headline = ok(tailbook.api.get(f"/runs/{run_id}/summary"))["headline"]
    assert len(headline) == 2
    for one in headline:
        shown = one["metric"] + format_value(one["low"], one["unit"])
        expect(page.get_by_role("region", name="Headline numbers")).to_contain_text(shown)
    for title in (rate_chart, *LATENCY_CHARTS):
        assert all(max(trace["y"]) > 0 for trace in plotted(page, title))


def check_table(page, tailbook, base, candidate):
    comparison = ok(tailbook.api.get("/compare", params={"base": base, "candidate": candidate}))
    expect(page.get_by_role("region", name="Verdict")).to_contain_text(comparison["sentence"])
    expect(page.get_by_role("table", name="What differed")).to_contain_text("block_size")
    primary = [row for row in comparison["rows"] if row["primary"]]
    assert len(primary) == 2
    for row in primary:
        cells = page.get_by_role("table", name="Changes").locator("tr", has_text=row["metric"]).locator("td")
        values = [format_value(row[side], row["unit"]) for side in ("base", "candidate")]
        expect(cells).to_contain_text([row["metric"], *values, format_change(row["change"])])


def check_charts(page, tailbook, *run_ids):
    """Returns each run's colour, which is the same in every chart."""
    served = {
        chart["title"]: chart
        for chart in ok(tailbook.api.get("/charts", params={"select": run_ids}))["charts"]
    }
    colours = set()
    for title in ("IOPS over time", *LATENCY_CHARTS):
        chart = served[title]
        for drawn, trace in zip(plotted(page, title), chart["traces"], strict=True):
            # Plotted in a multiple of the base unit, so in proportion to the server's values.
            scale = max(trace["y"]) / max(drawn["y"])
            assert [y * scale for y in drawn["y"][: len(trace["y"])]] == pytest.approx(trace["y"])
            assert drawn["text"][-1].endswith(format_value(trace["y"][-1], chart["y"]["unit"]))
            colours.add((trace["group"], drawn["line"]["color"]))
    assert len(colours) == len({colour for _, colour in colours}) == len(run_ids)
    return colours
