"""A request just past each limit. The tests check that it is refused, and a benchmark how soon."""

import gzip
import http.client
import io
import zipfile
from contextlib import closing
from functools import partial

import httpx

from tailbook.analysis import selectors
from tailbook.core import limits
from tailbook.ingest import archives
from tailbook.reports import limits as report_limits
from tailbook.spec import limits as spec_limits
from tailbook.upkeep.archives import limits as archive_limits
from tests.harness.runs import spec_text, unique

_STEP = "measure: [{run: 'true'}]\n"


def refusals(api, host):
    """By name: a function that sends the request and returns the refusal's message, and a part of that."""

    def refused(method, path, **request):
        reply = api.request(method, path, **request)
        assert reply.is_client_error, reply.text[:300]
        return reply.json()["message"]

    def post(path, **body):
        return partial(refused, "POST", path, json=body)

    def run(spec, **request):
        return post("/runs", spec=spec_text(spec), hosts={"": host}, **request)

    def failed_import(content):
        query = {"experiment": unique("excess"), "name": "packed", "wait": 600}
        return api.post("/imports/file", content=content, params=query).json()["error"]

    def announce(path, size):
        return partial(_announced, api, path, size + 1)

    whole = "params: {a: {type: integer, default: 1}, b: {type: integer, default: 1}}\n" + _STEP
    aliases = "".join(f"a{n}: &a{n} [{', '.join([f'*a{n - 1}' if n else 'x'] * 9)}]\n" for n in range(9))
    deep = spec_limits.SPEC_DEPTH + 1
    runs = ",".join(map(str, range(1, selectors.MAX_RUNS + 2)))
    return {
        "a JSON body": (post("/imports", text="x" * limits.JSON_BODY_BYTES), "2 MiB"),
        "an upload": (announce("files", limits.UPLOAD_BYTES), "8 GiB"),
        "an imported file": (announce("imports/file?experiment=x&name=x", limits.UPLOAD_BYTES), "8 GiB"),
        "a run's archive": (announce("archives", archive_limits.ARCHIVE_BYTES), "8 GiB"),
        "files in a zip": (partial(failed_import, _zip_of(archives.MAX_FILES + 1)), "2,000 files"),
        "an archive's ratio": (
            partial(failed_import, gzip.compress(bytes(2**20)) * (archives.FREE_BYTES // 2**20 + 1)),
            "250 times",
        ),
        "a spec's size": (run(_STEP + "#" * spec_limits.SPEC_BYTES), "256 KiB"),
        "a spec's values": (run(f"primary: [{'1,' * (spec_limits.SPEC_BYTES // 2 - 99)}]"), "20,000"),
        "a spec's aliases": (run(aliases), "20,000"),
        "a spec's depth": (run(f"primary: {'[' * deep}{']' * deep}"), "20 deep"),
        "a matrix": (run(whole, sweep={name: [*range(45)] for name in "ab"}), "2,000"),
        "a huge matrix": (run(whole, sweep={name: [*range(50_000)] for name in "ab"}), "2,000"),
        "trials": (run(whole, sweep={"a": [1, 2]}, repeat=spec_limits.TRIALS // 2 + 1), "10,000"),
        "hosts in a role": (
            run(f"roles: {{db: {{count: {spec_limits.HOSTS_PER_ROLE + 1}}}}}\n{_STEP}"),
            "100",
        ),
        "a parameter's value": (
            run(
                "params: {a: {type: string}}\n" + _STEP,
                params={"a": "x" * (spec_limits.VALUE_CHARACTERS + 1)},
            ),
            "30,000",
        ),
        "a step's time": (
            run(f"measure: [{{run: 'true', timeout: {spec_limits.STEP_SECONDS + 1}s}}]"),
            "30 days",
        ),
        "a page": (partial(refused, "GET", "/runs", params={"limit": limits.PAGE_SIZE + 1}), "500"),
        "runs in a selector": (partial(refused, "GET", "/charts", params={"select": runs}), "200"),
        "a report": (
            post("/reports", title="x", text="x" * (report_limits.REPORT_CHARACTERS + 1)),
            "100,000",
        ),
    }


def _announced(api, path, size):
    """Only the headers are sent, so a reply proves that the body was not waited for."""
    url = api.base_url
    with closing(http.client.HTTPConnection(url.host, url.port, timeout=api.timeout.read)) as connection:
        headers = {"Authorization": api.headers["Authorization"], "Content-Length": str(size)}
        connection.request("POST", url.path + path, headers=headers)
        reply = connection.getresponse()
        assert reply.status == httpx.codes.REQUEST_ENTITY_TOO_LARGE, reply.read()
        return httpx.Response(reply.status, content=reply.read()).json()["message"]


def _zip_of(count):
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w") as archive:
        for number in range(count):
            archive.writestr(str(number), "")
    return packed.getvalue()
