"""Every page passes axe in light and dark, works by keyboard, and fits 1024 pixels."""

import re

import numpy as np
import pytest

from tests.analysis.readings import traced
from tests.browser.auditing import FRONTEND, Auditor
from tests.browser.driving import watched_page
from tests.harness.layers import PROFILE, WAITS, traced_trial
from tests.harness.people import signed_in
from tests.harness.runs import jobs, ok, run, unique
from tests.harness.seeding import SeededTrial, histogram, new_name, scalar, seed_run, series, trial
from tests.harness.trends import change_points

# By route. What stands in braces is made by the fixture `names`.
SIGNED_IN = {
    "/": ["/"],
    "/history": ["/history?experiment={trend}"],
    "/trends": ["/trends", "/trends?experiment={trend}&change={change}"],
    "/schedules": ["/schedules?name={schedule}"],
    "/status": ["/status"],
    "/runs/new": ["/runs/new?experiment=pgbench"],
    "/runs/$id": [
        "/runs/{sweep}",
        "/runs/{traced}?tab=results",
        "/runs/{traced}?tab=tables",
        "/runs/{failed}?tab=steps",
    ],
    "/compare": ["/compare?run={sweep}:build=old&run={sweep}:build=new"],
    "/import": ["/import"],
    "/imports/$id": ["/imports/{imported}"],
    "/artifacts/$id": ["/artifacts/{artifact}?line=1"],
    "/reports": ["/reports"],
    "/reports/new": ["/reports/new"],
    "/reports/$id": ["/reports/{report}"],
    "/queue": ["/queue"],
    "/experiments": ["/experiments"],
    "/experiments/$name": ["/experiments/fio"],
    "/new-experiment": ["/new-experiment"],
    "/hosts": ["/hosts"],
    "/hosts/$name": ["/hosts/local"],
    "/settings": ["/settings"],
    "/docs": ["/docs"],
}
SIGNED_OUT = {
    "/": ["/"],
    "/join": ["/join#{invitation}"],
    "/reset": ["/reset#{reset}"],
    "/shared": ["/shared#{share}"],
}
PLANTED = """
<style>@media (prefers-color-scheme: dark) { h1 { color: #eee } }</style>
<div id="first">
  <h1 style="width: 1100px">Pale</h1><button></button><button tabindex="-1">Skipped</button>
  <button style="outline: none">Ringless</button><p style="cursor: pointer">Click</p>
  <div style="overflow: clip; width: 50px"><button style="margin-left: 99px">Hidden</button></div>
</div>
<div id="second"><input aria-label="Trap" onkeydown="event.preventDefault()"></div>
"""


def measured(build, clients, turn):
    rate = 100 * clients * (0.8 if build == "new" else 1) + turn
    numbers = [scalar("tool.throughput", rate), series("tool.throughput", [rate, rate + 1, rate])]
    latencies = histogram("tool.latency", np.linspace(1e-3, 2e-3, 9))
    return SeededTrial([*numbers, latencies], {"build": build, "clients": clients})


@pytest.fixture(scope="module")
def names(tailbook):
    """Something for each page to show."""

    def post(path, **body):
        return ok(tailbook.api.post(path, json=body))

    def secret(reply):
        return reply["link"].partition("#")[2]

    trend = new_name()
    for number in range(12):
        rate = (100 if number < 6 else 70) + number % 3
        seed_run(trial({"tool.throughput": rate}), experiment=trend, labels={"commit": f"c{number}"})
    cells = [(build, clients) for build in ("old", "new") for clients in (1, 2)]
    sweep = seed_run(
        *(measured(*cell, turn) for turn in range(3) for cell in cells), spec="answer: [table, load]"
    )
    post(f"/runs/{sweep}/notes", text="The *new* build is [slower](https://example.com).")
    failed = run(tailbook, "measure: [{run: 'echo half; exit 3'}]")["id"]
    report = post("/reports", title="Slower", text=f"## Why\n\n```pin\nshow: charts\nselect: {sweep}\n```\n")
    with signed_in(tailbook, "viewer") as viewer:
        reset = secret(post(f"/users/{viewer.user['id']}/reset"))
    (change,) = change_points(tailbook, trend)
    name = unique("shown")
    post("/invitations", email=f"{name}@{'wide.' * 30}example.com", role="viewer")
    request = {"experiment": "fio", "hosts": {"": "local"}}
    post("/schedules", name=name, cron="0 0 29 2 *", request=request)
    mail = {"kind": "email", "host": "localhost", "sender": "a@example.com", "recipients": ["b@example.com"]}
    # Nothing is ever sent, since no run of that experiment fails.
    post("/notifications/channels", name=name, destination=mail, topics=["failure"], experiments=[trend])
    yield {
        "trend": trend,
        "change": change["id"],
        "schedule": name,
        "sweep": sweep,
        "traced": seed_run(traced_trial(traced(), PROFILE, WAITS)),
        "failed": failed,
        "artifact": jobs(tailbook, failed)[0]["artifacts"][0]["id"],
        "imported": post("/imports", experiment=unique("import"), text="@wait:\n[64, 128) 3 |@@@|\n")["id"],
        "report": report["id"],
        "share": secret(post(f"/reports/{report['id']}/shares", version=1)),
        "invitation": secret(post("/invitations", email=f"{name}@example.com", role="viewer")),
        "reset": reset,
    }
    for path in ("schedules", "notifications/channels"):
        ok(tailbook.api.delete(f"/{path}/{name}"))


def expect_no_fault(page, routes, names):
    auditor = Auditor(page)
    for addresses in routes.values():
        for address in addresses:
            auditor.visit(address.format(**names), tabs="tab=" not in address)
    assert not auditor.faults, "\n".join(auditor.faults)


def test_no_route_is_left_out():
    routes = re.findall(r'(?:page\(|path:)\s*"([^"]+)"', (FRONTEND / "src/app/router.tsx").read_text())
    assert set(routes) == {*SIGNED_IN, *SIGNED_OUT}


def test_the_audits_find_what_is_planted(browser):
    with browser.new_page(viewport={"width": 1024, "height": 768}) as page:
        page.set_content(PLANTED)
        auditor = Auditor(page)
        auditor.load_scripts()
        auditor.audit("first", "#first")
        auditor.audit("second", "#second")
    for fault in (
        "first, light: button-name",
        "first, dark: color-contrast",
        "first: the page is 11.. pixels wide",
        "first: cut off: <button>Hidden",
        "first: Tab does not reach <button.*Skipped",
        "first: the focus does not show on <button>Ringless",
        "first: only a mouse can use <p>Click",
        "second: Tab does not get past <input",
    ):
        assert re.search(f"^{fault}", "\n".join(auditor.faults), re.MULTILINE), auditor.faults


def test_the_pages_of_an_admin(page, names):
    expect_no_fault(page, SIGNED_IN, names)


def test_the_pages_of_a_stranger(browser, tailbook, names):
    with watched_page(browser, tailbook.url) as page:
        expect_no_fault(page, SIGNED_OUT, names)
