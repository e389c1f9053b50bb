from playwright.sync_api import expect

from tests.analysis.readings import traced
from tests.browser.driving import expect_end, field, follow, press
from tests.harness.layers import PROFILE, WAITS, traced_trial
from tests.harness.runs import ok, spec_text
from tests.harness.seeding import seed_run


def test_layers_profile_and_tables_of_a_traced_run(page, tailbook):
    reference = seed_run(traced_trial({"fio.total_latency.mean{op=read}": 1e-3}))
    page.goto(f"/runs/{seed_run(traced_trial(traced(block=30e-3), PROFILE, WAITS))}")
    layers = page.get_by_role("region", name="Where the time went")
    expect(layers.get_by_role("row", name="Block I/O")).to_contain_text("30.0 msoverlaps")
    expect(layers).to_contain_text("I/O is asynchronous")
    field(layers, "fio reference").select_option(str(reference))
    expect(layers).to_contain_text("30×")

    profile = page.get_by_role("region", name="CPU profile")
    profile.get_by_role("button", name="main: 90 samples").click()
    expect(profile.get_by_role("status")).to_have_text("90 samples of 100.")
    expect(profile.get_by_role("button", name="all › postgres › main")).to_be_focused()
    for key in ("ArrowDown", "ArrowRight", "Enter"):
        page.keyboard.press(key)
    expect(profile.get_by_role("status")).to_have_text("30 samples of 100.")
    press(profile, "Show all stacks")
    field(profile, "Search frames").fill("READ<t")
    expect(profile.get_by_role("status")).to_have_text("100 samples, 60.0% matched.")

    page.get_by_role("tab", name="Tables").click()
    press(page, "2")
    expect(page.get_by_role("table", name="postgres.wait_events")).to_contain_text("<b>wait 19</b>")


def test_ticked_collectors_watch_their_roles_and_are_kept_for_the_next_run(page, tailbook):
    source = spec_text("roles: {load: {}, db: {}}\nmeasure: [{role: load, run: sleep 1}]")
    page.goto(
        f"/runs/new?experiment={ok(tailbook.api.post('/experiments', json={'source': source}))['name']}"
    )
    for role in ("load", "db"):
        field(page, f"Host for {role}").select_option("local")
    for kind in ("Tracers", "Samplers"):
        page.locator("summary", has_text=kind).click()
    process, host = (page.get_by_role("group", name=name, exact=True) for name in ("process", "host"))
    expect(page.get_by_role("group", name="strace", exact=True)).to_contain_text("Throughput ")
    expect(page.get_by_text("No cost seen; under ").first).to_be_visible()
    process.get_by_role("checkbox").check()
    expect(process.get_by_role("alert")).to_contain_text("needs a target")
    process.get_by_role("checkbox").uncheck()

    host.get_by_role("checkbox").check()
    host.get_by_label("interval").fill("0")
    expect(host.get_by_role("alert")).to_contain_text("at least")
    page.locator("summary", has_text="Samplers").click()
    press(page, "Start run")
    expect(host.get_by_role("alert")).to_be_visible()  # a folded group opens to show its problem
    host.get_by_label("interval").fill("0.2")
    press(host, "Watch load too")
    press(page, "Start run")
    expect_end(page)
    page.get_by_role("tab", name="All metrics").click()
    for role in ("load", "db"):
        expect(page.get_by_role("cell", name=f"host.cpu_busy{{role={role}}}")).to_be_visible()

    follow(page, "Run again")
    expect(field(host, "Role").first).to_have_value("db")
    expect(field(host, "Role").last).to_have_value("load")
    expect(host.get_by_label("interval").last).to_have_value("0.2")
