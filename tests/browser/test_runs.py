"""The form, a run's page and the queue."""

import re

from playwright.sync_api import expect

from tests.browser.driving import expect_end, field, fill, follow, press, start_run
from tests.harness.hosts import Machine, worker
from tests.harness.runs import fetch, finish, ok, printed, run, spec_text, submit, unique

SWEEP = """
    params:
      clients: {type: integer, default: 1, min: 1, label: Clients}
      build: {type: string, default: old}
    variants: {after: {build: new}, before: {build: old}}
    compare: {by: variant, baseline: before}
    measure:
      - name: report
        run: |
          [ "$clients" != 13 ] || exit 1
          [ "$build" = new ] && rate=200 || rate=100
          echo "tailbook: throughput=$((rate * clients + TB_ROUND)) ops/s"
          cat "$TB_RUN_DIR/notes.txt" 2>/dev/null || true
    primary: [custom.throughput]
"""


def test_a_sweep_from_the_form_gets_a_grid_and_a_comparison(page, tailbook):
    name = ok(tailbook.api.post("/experiments", json={"source": spec_text(SWEEP)}))["name"]
    page.goto(f"/runs/new?experiment={name}")
    field(page, "Host").select_option("local")
    press(page, "Add a value of Clients")
    fill(page, {"Clients, value 2": 3, "Rounds": 2})
    field(page, "Add a file").set_input_files(
        {"name": "notes.txt", "mimeType": "text/plain", "buffer": b"uploaded"}
    )
    expect(page.get_by_role("button", name="Remove notes.txt")).to_be_visible()
    expect(page.get_by_role("complementary", name="Plan")).to_contain_text("8 trials4 cells × 2 rounds")
    run_id = start_run(page)
    expect_end(page)

    grid = page.get_by_role("table", name="Trials by cell and round")
    expect(grid.get_by_role("button", name=re.compile(": succeeded$"))).to_have_count(8)
    row = grid.locator("tr", has_text="clients=3").filter(has_text="variant=after")
    expect(row).to_contain_text("602 ops/s")
    row.get_by_role("button", name="round 1").click()
    page.get_by_role("tab", name="Steps").click()
    expect(page.get_by_role("log")).to_have_text("tailbook: throughput=601 ops/s uploaded")
    assert len(printed(tailbook, run_id, "report")) == 8

    follow(page, "Compare by variant")
    expect(field(page, "Baseline")).to_have_value(f"{run_id}:variant=before")
    expect(page.get_by_role("region", name="Verdict")).to_contain_text("is better than")


def test_run_again_fills_the_form_and_failed_cells_can_be_retried(page, tailbook):
    request = {"sweep": {"clients": [2, 13]}, "title": "Unlucky", "labels": {"commit": "662E41"}}
    first = run(tailbook, SWEEP, params={"variant": "after"}, **request)
    page.goto(f"/runs/{first['id']}")
    expect_end(page, "Partial")
    follow(page, "Run again")
    expect(field(page, "Clients, value 2")).to_have_value("13")
    again = start_run(page)
    expect_end(page, "Partial")
    repeated = fetch(tailbook, again)
    assert all(repeated[key] == first[key] for key in ("params", "matrix", "title", "labels"))

    press(page, "Retry failed cells")
    expect(page.get_by_text(f"retry_of={again}")).to_be_visible()
    expect_end(page, "Failed")


def test_run_again_keeps_a_choice_of_cells_until_it_is_lifted(page, tailbook):
    cells = [{"clients": 2, "variant": "before"}, {"clients": 3, "variant": "after"}]
    first = run(tailbook, SWEEP, sweep={"clients": [2, 3]}, cells=cells)
    page.goto(f"/runs/new?from={first['id']}")
    plan = page.get_by_role("complementary", name="Plan")
    expect(plan).to_contain_text("2 cells")
    press(page, "Run every cell")
    expect(plan).to_contain_text("4 cells")


def test_bad_values_are_refused_at_their_fields(page):
    page.goto("/runs/new?experiment=fio")
    fill(page, {"Queue depth": 0, "Block size": "huge"})
    press(page, "Start run")
    for label, message in {
        "Queue depth": "must be at least 1",
        "Block size": "'huge' is not allowed",
    }.items():
        expect(field(page, label)).to_have_attribute("aria-invalid", "true")
        row = page.get_by_role("group").filter(has=field(page, label))
        expect(row.get_by_role("alert")).to_contain_text(message)
    assert "/runs/new" in page.url


def test_a_failed_run_shows_its_cause_and_only_the_end_of_a_flood(page, tailbook):
    script = "head -c 3000000 /dev/urandom; echo; echo last words; echo the disk is on fire >&2; exit 3"
    run_id = submit(tailbook, f"measure: [{{name: burn, run: {script}}}]")
    page.goto(f"/runs/{run_id}")
    expect_end(page, "Failed")
    expect(page.get_by_role("alert")).to_contain_text(
        re.compile("burn.*status 3.*the disk is on fire", re.DOTALL)
    )
    output = page.get_by_role("log", name="stdout")
    expect(output).to_contain_text("last words")
    assert len(output.text_content()) <= 2**16

    page.get_by_role("tab", name="Artifacts").click()
    with page.expect_download() as download:
        follow(page, "stderr")
    assert download.value.path().read_text() == "the disk is on fire\n"


def test_output_is_live_and_the_queue_says_what_waits(page, tailbook, tmp_path):
    gate = tmp_path / "gate"
    script = f"echo one; until test -e {gate}; do sleep 0.1; done; echo two; sleep 600"
    holder = submit(tailbook, f"measure: [{{run: {script}}}]")
    waiter = submit(tailbook, "measure: [{run: 'true'}]")
    try:
        page.goto("/queue")
        waiting = page.get_by_role("table", name="Waiting").locator("tr", has_text=f"#{waiter} ")
        expect(waiting).to_contain_text(f"local is held by run {holder}")
        follow(waiting, f"run {holder}")
        expect(page.get_by_role("log")).to_have_text("one")
        gate.touch()
        expect(page.get_by_role("log")).to_have_text("one two")

        press(page, "Cancel run")
        press(page.get_by_role("dialog"), "Cancel run")
        expect_end(page, "Cancelled")
    finally:
        tailbook.api.post(f"/runs/{holder}/cancel")
    assert finish(tailbook, waiter)["state"] == "succeeded"


def test_the_queue_lifts_the_quarantine_of_a_host_that_is_gone(page, tailbook):
    queue = unique("far")
    with Machine(tailbook) as machine, worker(tailbook, f"--queues={queue}", host_patience_seconds=1):
        machine.add(queue=queue)
        run_id = submit(tailbook, "measure: [{run: echo started; sleep 600}]", machine.name)
        page.goto(f"/runs/{run_id}")
        expect(page.get_by_role("log")).to_have_text("started")
        machine.power_off()
        follow(page, "queue")
        press(page.locator("tr", has_text=machine.name), "Lift quarantine")
        press(page.get_by_role("dialog"), "Lift quarantine")
        expect(page.locator("tr", has_text=machine.name)).to_have_count(0)
        assert fetch(tailbook, run_id)["stage"] == "done"
