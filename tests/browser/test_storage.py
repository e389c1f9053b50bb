import re

from playwright.sync_api import expect

from tests.browser.driving import fill, press
from tests.harness.runs import ok, unique
from tests.upkeep.samples import imported


def test_an_archive_is_imported_and_the_trash_is_emptied(page, tailbook):
    run_id, name = imported(tailbook), unique("copy")
    page.goto(f"/runs/{run_id}")
    press(page, "More")
    with page.expect_download() as saved:
        page.get_by_role("menuitem", name="Download archive").click()
    page.goto("/import")
    press(page, "Import a run's archive")
    dialog = page.get_by_role("dialog")
    dialog.locator("input[type=file]").set_input_files(saved.value.path())
    fill(dialog, {"Experiment": name})
    press(dialog, "Import")
    expect(page.get_by_text(f"which says that it is run {run_id} of")).to_be_visible()

    ok(tailbook.api.delete(f"/runs/{run_id}"))
    page.goto("/settings?tab=storage")
    expect(page.get_by_role("row", name=re.compile(r"Artifacts and uploads .*iB"))).to_be_visible()
    press(page, "Change the rules")
    fill(dialog, {"Days until a run goes to the trash": 36500})
    expect(dialog.get_by_text("Moves to the trash now: 0 runs")).to_be_visible()
    press(dialog, "Save and apply")
    expect(page.get_by_text("After 36,500 days")).to_be_visible()
    ok(tailbook.api.put("/storage/retention", json={}))

    press(page, "Empty the trash")
    press(dialog, "Empty the trash")
    expect(page.get_by_text("Emptying it deletes 0 runs")).to_be_visible()
    assert tailbook.api.get(f"/runs/{run_id}").status_code == 404
