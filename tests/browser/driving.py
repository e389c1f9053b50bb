"""Driving the pages in Chromium, as a user does."""

import re
import shutil
from contextlib import contextmanager

from playwright.sync_api import expect, sync_playwright

from tests.harness.installation import PATIENCE_SECONDS
from tests.harness.people import PASSWORD
from tests.harness.runs import ok, unique

_FLAGS = [
    "--disable-gpu",
    "--disable-quic",
    "--no-first-run",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
]
_REPORT_VIOLATIONS = """
    addEventListener("securitypolicyviolation", (event) => console.error(`CSP refused ${event.blockedURI}`))
"""
_NEXT_FRAME = "() => new Promise((resolve) => requestAnimationFrame(() => setTimeout(resolve)))"
# Chromium logs every refusal by the API as an error, though the pages expect these and show them.
_REFUSAL = re.compile(r"Failed to load resource: .* status of (401|403|404|409|422)")


@contextmanager
def chromium():
    with sync_playwright() as playwright:
        # The same engine without the browser's own windows, which cost as much as the pages do.
        program = shutil.which("chromium-headless-shell") or shutil.which("chromium")
        browser = playwright.chromium.launch(executable_path=program, args=_FLAGS)
        yield browser
        browser.close()


@contextmanager
def watched_page(browser, url):
    """A page that must log no error, break no security policy and contact no other origin."""
    faults = []

    def on_console(message):
        is_refusal = _REFUSAL.match(message.text) and "/api/v1/" in message.location["url"]
        if message.type == "error" and not is_refusal:
            faults.append(f"{message.text} at {message.location['url']}")

    def on_request(request):
        if not request.url.startswith((f"{url}/", f"blob:{url}/", "data:")):
            faults.append(f"A request went to {request.url}")

    expect.set_options(timeout=PATIENCE_SECONDS * 1000)
    size = {"width": 1024, "height": 768}
    # Without a GPU, a spinner costs more than the run that it waits for.
    with browser.new_context(base_url=url, viewport=size, reduced_motion="reduce") as context:
        context.set_default_timeout(PATIENCE_SECONDS * 1000)
        context.add_init_script(_REPORT_VIOLATIONS)
        context.on("console", on_console)
        context.on("request", on_request)
        context.on("weberror", lambda error: faults.append(str(error.error)))
        yield context.new_page()
    assert faults == [], faults


def join(context, tailbook, role):
    """Signs the browser in as a new user."""
    name = unique(role)
    invitation = ok(tailbook.api.post("/invitations", json={"email": f"{name}@example.com", "role": role}))
    account = {"secret": invitation["link"].partition("#")[2], "name": name, "password": PASSWORD}
    reply = context.request.post("/api/v1/join", data=account)
    assert reply.ok, reply.text()


def press(scope, name):
    scope.get_by_role("button", name=name, exact=True).click()


def follow(scope, name):
    scope.get_by_role("link", name=name, exact=True).click()


def field(scope, label):
    return scope.get_by_label(label, exact=True)


def fill(scope, values):
    # A dialog moves the focus just after it is first drawn, and text goes wherever the focus is.
    field(scope, next(iter(values))).evaluate(_NEXT_FRAME)
    for label, value in values.items():
        field(scope, label).fill(str(value))


def download(page, chart, kind):
    """The bytes of a chart as PNG, SVG or CSV."""
    press(chart, "Download")
    with page.expect_download() as saved:
        page.get_by_role("menuitem", name=kind).click()
    expect(page.get_by_role("menu")).to_have_count(0)
    return saved.value.path().read_bytes()


def start_run(page):
    """Submits the form, and returns the new run's id."""
    field(page, "Host").select_option("local")
    press(page, "Start run")
    page.wait_for_url(re.compile(r"/runs/\d+$"))
    return int(page.url.rpartition("/")[2])


def expect_end(page, state="Succeeded"):
    shown = page.get_by_role("status", name="State of the run")
    expect(shown).not_to_have_text(re.compile("Queued|Running"))
    assert shown.inner_text() == state, page.get_by_role("main").inner_text()


def plotted(page, title):
    """The traces of a chart, once Plotly has drawn their lines."""
    chart = page.get_by_role("img", name=f"Chart of {title}", exact=True)
    expect(chart.locator("path.js-line").first).to_be_attached()
    return chart.evaluate("chart => chart.data.filter(trace => trace.name)")
