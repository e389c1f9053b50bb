import gzip
import re

from playwright.sync_api import expect

from tests.browser.driving import field, follow, plotted, press
from tests.harness.runs import unique

NOTE = """\
## On <b>local-path</b>
@wait:
[64, 128)   300 |@@@@@@@@|
[128, 256)   10 |@       |

The same again, on other storage.

## On Longhorn
@wait:
[256, 512)  200 |@@@@@@@@|
[512, 1K)    40 |@@      |
"""


def block(page, number):
    return page.get_by_role("region", name=f"Block {number}", exact=True)


def find_results(page):
    page.get_by_role("combobox", name="Experiment").fill(unique("import"))
    press(page, "Find results")


def test_a_pasted_note_gets_a_unit_and_reaches_a_comparison(page):
    page.goto("/")
    follow(page, "Import")
    field(page, "Text").fill(NOTE)
    namesake = {"name": "pasted.txt", "mimeType": "text/plain", "buffer": b"This must not replace the text."}
    page.locator("input[type=file]").set_input_files(namesake)
    find_results(page)
    expect(block(page, 2).get_by_role("heading")).to_have_text("On Longhorn")
    expect(block(page, 2).locator("mark").first).to_have_text("@wait:")
    expect(block(page, 1).get_by_text("## On <b>local-path</b>")).to_be_visible()

    for number, name in ((1, "local-path"), (2, "Longhorn")):
        field(block(page, number), "Unit of bpftrace.wait").select_option("µs")
        field(block(page, number), "Run").fill(name)
        page.keyboard.press("Enter")
    expect(page.get_by_role("link", name=re.compile(r"#\d+ Longhorn"))).to_be_visible()
    page.reload()
    expect(field(block(page, 1), "Unit of bpftrace.wait")).to_have_value("µs")

    follow(page, "Compare the runs")
    page.wait_for_url(re.compile("/compare"))
    expect(page.get_by_role("region", name="Block 1")).to_have_count(0)
    assert len(plotted(page, "bpftrace wait histogram")) == 2
    expect(page.get_by_role("img", name="Chart of bpftrace wait histogram")).to_contain_text("µs")


def test_a_number_in_an_uploaded_file_leads_to_its_line(page):
    data = gzip.compress(b"warming up\n" * 5000 + b"tailbook: throughput=973 ops/s\n" + b"done\n" * 500)
    page.goto("/import")
    page.locator("input[type=file]").set_input_files(
        {"name": "out.txt.gz", "mimeType": "application/gzip", "buffer": data}
    )
    find_results(page)
    expect(block(page, 1)).to_contain_text("973 ops/s")
    follow(page, "Open the run")
    page.get_by_role("tab", name="Artifacts").click()
    with page.expect_download() as download:
        follow(page, "out.txt.gz")
    assert download.value.path().read_bytes() == data

    page.get_by_role("tab", name="All metrics").click()
    follow(page, "Output, line 5001")
    expect(page.locator("mark")).to_have_text("tailbook: throughput=973 ops/s")
    expect(page.locator("mark")).to_be_in_viewport()
