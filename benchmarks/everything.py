"""Time every route, command and page, at a usual size and at ten times that.

python -m benchmarks.everything [--only routes|commands|pages|upkeep] [--repeats N]

The larger notebook has over 200,000 runs, a trend of 20,000, a sweep of 500 trials, a run of 24 hours, a 1 GB
log and a report with 20 pins. `_cases.py` lists what is timed, and nothing starts while it lacks something.
One round times first calls, and more give the median. A page is loaded with an empty cache, and counts as
done at its last change. `benchmarks.parsers` does the like for the formats.
"""

import itertools
import json
import re
import shlex
import statistics
import sys
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import asdict
from functools import partial
from string import Formatter
from typing import Any

from playwright.sync_api import Response

from benchmarks import _coverage, _notebook
from benchmarks._cases import COMMANDS, LINKS, PAGES, ROUTES, UNTIMED, UPKEEP, Step, steps
from benchmarks._notebook import FIRST_BAD, Notebook
from benchmarks._timing import arguments, check, connect, get, seconds, server, wait_until_parsed
from benchmarks.compare_page import cold_page
from tailbook.core.database import engine
from tests.browser.driving import chromium, join
from tests.harness.installation import Installation, wait_until
from tests.harness.people import anonymous
from tests.harness.receivers import MailReceiver, WebReceiver

KINDS = ("routes", "commands", "pages", "upkeep")

_NOTE_CHANGES = """
    new MutationObserver(() => { window.changedAt = performance.now(); })
      .observe(document, {childList: true, subtree: true});
"""
_UNSENT = "SELECT 1 FROM deliveries WHERE state = 'pending'"
_OF_A_BROWSER = re.compile(r"(POST|PUT|DELETE) /(session|join|reset)")

Times = Iterator[tuple[str, float]]  # each a name and its seconds


class Round:
    """One pass over the cases. It has a method for each of `KINDS`."""

    def __init__(self, tailbook: Installation, notebook: Notebook, **names: object) -> None:
        self._tailbook, self._names = tailbook, asdict(notebook) | names
        self._person = anonymous(tailbook)

    def routes(self) -> Times:
        plain = _coverage.plain_reads(get(self._tailbook.api, "/openapi.json").json())
        for step in self._prepared(steps([*plain, *ROUTES])):
            yield step.text, seconds(partial(self._request, step))

    def commands(self) -> Times:
        for step in self._prepared(steps(COMMANDS)):
            yield f"tailbook {step.text}", seconds(partial(self._command, step))

    def pages(self) -> Times:
        for step in LINKS:
            self._request(step)
        with chromium() as browser:
            with browser.new_context(base_url=self._tailbook.url) as context:
                join(context, self._tailbook, "admin")
                signed_in = context.storage_state()
            for path in PAGES:
                with cold_page(browser, signed_in) as page:
                    page.add_init_script(_NOTE_CHANGES)
                    replies: list[Response] = []
                    page.on("response", lambda reply, replies=replies: replies.append(reply))
                    page.goto(
                        self._tailbook.url + self._filled(path), wait_until="networkidle", timeout=120_000
                    )
                    page.get_by_role("heading").first.wait_for()
                    while page.evaluate("performance.now() - window.changedAt < 500"):
                        page.wait_for_timeout(100)
                    failed = [one.url for one in replies if one.status >= 400]
                    check(not failed, f"the page {path} was refused {failed}")
                    yield f"page {path}", float(page.evaluate("window.changedAt")) / 1000

    def upkeep(self) -> Times:
        engine().dispose()
        self._tailbook.stop()
        for step in steps(UPKEEP):
            work = self._tailbook.start if step.text == "serve" else partial(self._command, step)
            yield f"tailbook {step.text}", seconds(work)

    def _prepared(self, cases: list[Step]) -> Iterator[Step]:
        for step in cases:
            if step.after:
                with connect() as connection:
                    wait_until(lambda: not connection.execute(_UNSENT).fetchone(), "notifications")
                    connection.execute(self._filled(step.after))
            yield step
            if step.settles:
                wait_until_parsed()

    def _request(self, step: Step) -> None:
        client = self._person if _OF_A_BROWSER.match(step.text) else self._tailbook.api
        method, path = self._filled(step.text).split()
        body = self._filled(step.given)
        sent: dict[str, Any] = {"content" if isinstance(body, str | bytes) else "json": body}
        with client.stream(method, path, **sent) as reply:
            if not reply.is_success:
                check(False, f"{step.text}: {reply.status_code} {reply.read().decode()}")
            if not step.keep and client is not self._person:
                for _ in reply.iter_raw(2**20):
                    pass
                return
            data = reply.read()
        kept = json.loads(data) if data.startswith(b"{") else data
        if isinstance(kept, dict) and "csrf_token" in kept:
            client.headers["X-CSRF-Token"] = kept["csrf_token"]
        self._keep(step, kept)

    def _command(self, step: Step) -> None:
        words = shlex.split(self._filled(step.text)) + ["--json"] * bool(step.keep)
        env = self._tailbook.env if words[0] == "service" else None
        done = self._tailbook.cli(*words, stdin=self._filled(step.given), env=env)
        check(done.returncode == 0, f"{step.text}: {done.stderr or done.stdout}")
        if step.keep:
            self._keep(step, json.loads(done.stdout))
        if words[0] == "bisect":
            check(str(self._names[step.keep]["first_bad"]) == str(FIRST_BAD), "bisect named another commit")

    def _keep(self, step: Step, reply: Any) -> None:
        if isinstance(reply, dict) and "link" in reply:
            reply["secret"] = reply["link"].partition("#")[2]
        self._names[step.keep] = reply

    def _filled(self, given: Any) -> Any:
        """A text that is only a name in braces becomes its value, of whatever type."""
        match given:
            case dict():
                return {name: self._filled(value) for name, value in given.items()}
            case list():
                return list(map(self._filled, given))
            case str() if name := re.fullmatch(r"\{([^{}]+)\}", given):
                return Formatter().get_field(name[1], (), self._names)[0]
            case str():
                return given.format(**self._names)
        return given


def measure(scale: int, kinds: list[str], repeats: int) -> dict[str, float]:
    times: dict[str, list[float]] = defaultdict(list)
    with server() as tailbook, WebReceiver() as web, MailReceiver() as mail:
        if missing := _coverage.missing(get(tailbook.api, "/openapi.json").json()):
            sys.exit(f"benchmarks/_cases.py has no case for: {', '.join(missing)}")
        notebook = _notebook.fill(tailbook, scale)
        for kind, number in itertools.product(kinds, range(repeats)):
            one = Round(tailbook, notebook, round=number, webhook=web.webhook, mail_port=mail.port)
            for name, duration in getattr(one, kind)():
                times[name].append(duration)
    return {name: statistics.median(some) for name, some in times.items()}


def main() -> None:
    parser = arguments(__doc__, repeats=1)
    parser.add_argument("--only", choices=KINDS, nargs="+", default=KINDS)
    options = parser.parse_args()
    kinds = [kind for kind in KINDS if kind in options.only]
    usual, large = (measure(scale, kinds, options.repeats) for scale in (1, 10))
    print(f"{f'{len(large)} cases, slowest first':80}{'usual':>10}{'ten times':>12}{'growth':>8}")
    for name in sorted(large, key=large.__getitem__, reverse=True):
        times = f"{usual[name] * 1000:>7,.0f} ms{large[name] * 1000:>9,.0f} ms"
        print(f"{name[:79]:80}{times}{large[name] / usual[name]:>7.1f}×")
    for name, reason in UNTIMED.items():
        print(f"Not timed: {name}, since {reason}.")


if __name__ == "__main__":
    main()
