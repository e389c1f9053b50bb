"""Scraping an endpoint of the test's own, and querying a real Prometheus that scrapes only that."""

import json
import subprocess
from contextlib import suppress

import httpx
import pytest
from hypothesis import given
from hypothesis import strategies as st

from tailbook.embedded.tools import ensure
from tailbook.formats.reading import Input, parse
from tests.collectors.servers import of_kind, refusal, refusing, save_key, serving, warnings
from tests.harness.installation import free_port, wait_until
from tests.harness.runs import artifact, jobs, run, scalars, succeed

PROMETHEUS = "prometheus==2.34.0"
# Prometheus wants bcrypt. This is of PASSWORD, at the lowest cost.
PASSWORD, PASSWORD_HASH = "test-password", "$2b$04$vwwbpOke4Q44IZke.kfwpe1P4aq129hYzG9dDwwSj3VnN6JKpiVxu"


class Application:
    """Counts the requests to /work, and forgets them at /restart. /metrics?noise=N has N more series."""

    def __init__(self):
        self.done, self.failing = 1000, 0

    def __call__(self, asked):
        if asked.path != "/metrics":
            self.done = {"/work": self.done + 1, "/restart": 0}.get(asked.path, self.done)
            self.failing = 1 if asked.path == "/hiccup" else self.failing
            return 200, {}, ""
        if self.failing:
            self.failing -= 1
            return 503, {}, "busy"
        lines = [
            f"# TYPE app_requests_total counter\napp_requests_total {self.done}",
            "# TYPE app_heap_bytes gauge\napp_heap_bytes 4096",
            '# TYPE app_wait_seconds histogram\napp_wait_seconds_bucket{le="0.1"} 0',
            *(f'app_wait_seconds_bucket{{le="{edge}"}} {self.done}' for edge in ("1", "+Inf")),
            f"app_wait_seconds_sum {self.done / 2}\napp_wait_seconds_count {self.done}",
            *(f'other_noise{{number="{number}"}} 1' for number in range(int(asked.params.get("noise", 0)))),
        ]
        return 200, {"Content-Type": "text/plain; version=0.0.4"}, "\n".join(lines) + "\n"


@pytest.fixture
def application():
    with serving(Application()) as server:
        yield server.url


def real_server(application, folder, web):
    target = {"job_name": "app", "static_configs": [{"targets": [application.removeprefix("http://")]}]}
    (folder / "main.yml").write_text(
        json.dumps({"global": {"scrape_interval": "250ms"}, "scrape_configs": [target]})
    )
    (folder / "web.yml").write_text(json.dumps(web))
    address = f"127.0.0.1:{free_port()}"
    options = ["--config.file=main.yml", "--web.config.file=web.yml", f"--web.listen-address={address}"]
    return f"http://{address}", subprocess.Popen(
        [ensure([PROMETHEUS], print) / "prometheus", *options], cwd=folder
    )


@pytest.fixture(scope="module")
def servers(tmp_path_factory):
    """The address of an open Prometheus, and of one that wants a password."""

    def has_history(url):
        with suppress(httpx.TransportError):
            query = {"query": "count_over_time(app_heap_bytes[1m]) > 4"}
            reply = httpx.get(f"{url}/api/v1/query", params=query, auth=("me", PASSWORD), trust_env=False)
            return reply.is_success and reply.json()["data"]["result"]

    webs = ({}, {"basic_auth_users": {"me": PASSWORD_HASH}})
    with serving(Application()) as scraped:
        started = [real_server(scraped.url, tmp_path_factory.mktemp("prometheus"), web) for web in webs]
        try:
            wait_until(lambda: all(has_history(url) for url, _ in started), "Prometheus")
            yield [url for url, _ in started]
        finally:
            for _, process in started:
                process.kill()
                process.wait()


def test_scrapes_give_what_counters_and_histograms_gained_across_a_restart(tailbook, application):
    spec = f"""
        measure:
          - run: |
              ask() {{ curl -sS "{application}/$1"; }}
              scrapes() {{ grep -c '^# [1F]' "$TB_RUN_DIR"/../control/*collector*.stdout; }}
              settle() {{ wanted=$(($(scrapes) + 3)); until [ "$(scrapes)" -ge $wanted ]; do sleep 0.05; done; }}
              ask 'work?[1-30]'; ask hiccup; settle; ask restart; ask 'work?[1-12]'
            observe: [{{use: prometheus, with: {{url: "{application}/metrics?noise=2500", match: app_, interval: 0.2}}}}]
    """
    (trial,) = succeed(tailbook, spec)["trials"]
    figures = scalars(trial)
    assert figures["prometheus.app_requests_total"] == 42
    assert figures["prometheus.app_wait_seconds.mean"] == 0.5
    assert figures["prometheus.app_heap_bytes"] == pytest.approx(4096)
    assert not [name for name in figures if "noise" in name]
    assert "prometheus.app_requests_rate" in of_kind(trial["measurements"], "series")
    buckets = of_kind(trial["measurements"], "histogram")["prometheus.app_wait_seconds"]["buckets"]
    assert [bucket for bucket in buckets if bucket[2]] == [[0.1, 1, 42]]
    assert warnings(trial).startswith("1 of the scrapes failed")


@pytest.mark.parametrize(
    ("settings", "cause"),
    [
        ({"match": "other"}, "keeps 2500 series, more than max_series (2000)"),
        ({"match": "absent"}, "starts with absent"),
        ({"match": "app_("}, "not a regular expression"),
        ({"match": "app_", "url": "closed"}, "No scrape of"),
    ],
)
def test_a_scrape_that_cannot_work_fails_with_the_cause(tailbook, application, settings, cause):
    with refusing() as closed:
        url = closed if "url" in settings else f"{application}/metrics?noise=2500"
        observe = [{"use": "prometheus", "with": settings | {"url": url}}]
        assert cause in run(tailbook, "measure: [{run: 'true'}]", observe=observe)["error"]


def test_a_real_server_is_queried_from_the_host_and_with_a_key_from_a_worker(tailbook, servers):
    query = {
        "query": 'last_over_time(app_heap_bytes[5m]) or sum(last_over_time(app_heap_bytes{job="app"}[5m])) / 2',
        "metric": "half_bytes",
        "interval": 0.25,
    }
    key = save_key(tailbook.api, f"me:{PASSWORD}", servers[1])
    wrong = save_key(tailbook.api, "me:another-password", servers[1])
    observe = [
        {"use": "prometheus-query", "name": name, "with": query | own}
        for name, own in {"open": {"url": servers[0]}, "keyed": {"key": key}, "wrong": {"key": wrong}}.items()
    ]
    finished = succeed(tailbook, "measure: [{name: load, run: sleep 1.2}]", observe=observe)
    (trial,) = finished["trials"]
    series = of_kind(trial["measurements"], "series")
    for name in ("open", "keyed"):
        assert scalars(trial)[f"prometheus.app_heap_bytes{{collector={name},job=app}}"] == pytest.approx(4096)
        half = series[f"prometheus.half_bytes{{collector={name}}}"]
        assert (set(half["values"]), half["unit"]) == ({2048}, "B")
        assert len(half["times"]) >= 3
        assert 0 < half["times"][0] < half["times"][-1] < scalars(trial)["step.wall_time{step=load}"] + 0.25
    (keyed,) = jobs(tailbook, finished["id"], "keyed")
    assert keyed["kind"] == "query"
    assert json.loads(artifact(tailbook, keyed, "keyed.half_bytes.reply"))["status"] == "success"
    assert warnings(trial) == f"wrong: {servers[1]} answered with status 401: Unauthorized"


def test_a_faulty_query_fails_with_the_servers_reason(tailbook, servers):
    observe = [{"use": "prometheus-query", "with": {"url": servers[0], "query": "rate(up["}}]
    assert "parse error" in run(tailbook, "measure: [{run: 'true'}]", observe=observe)["error"]


def test_a_token_goes_under_its_own_address_only(tailbook):
    empty = '{"status":"success","data":{"resultType":"matrix","result":[]}}'
    with serving(lambda _: (200, {}, empty)) as own, serving(lambda _: (200, {}, empty)) as other:
        key = save_key(tailbook.api, "a-token\n", f"{own.url}/prom/")

        def observing(**settings):
            return [{"use": "prometheus-query", "with": {"query": "up", **settings}}]

        for url in (other.url, own.url):
            assert f"goes only to {own.url}/prom," in refusal(
                tailbook.api, observe=observing(key=key, url=url)
            )
        assert "url: is required" in refusal(tailbook.api, observe=observing())
        finished = succeed(tailbook, "measure: [{run: 'true'}]", observe=observing(key=key))
    assert "matched nothing" in warnings(finished["trials"][0])
    assert [(asked.path, asked.headers["Authorization"]) for asked in own.asked + other.asked] == [
        ("/prom/api/v1/query_range", "Bearer a-token")
    ]


def test_a_query_that_cannot_be_sent_does_not_keep_its_run_from_ending(tailbook):
    with serving(lambda _: (200, {}, "{}")) as server:
        settings = {"key": save_key(tailbook.api, "a-token", server.url), "query": "{" * 25_000}
        observe = [{"use": "prometheus-query", "with": settings}]
        finished = succeed(tailbook, "measure: [{run: 'true'}]", observe=observe)
    assert "could not be sent" in warnings(finished["trials"][0])


@given(st.lists(st.floats(-1e9, 1e9), min_size=3, max_size=30), st.sampled_from([None, 1]))
def test_computed_results_keep_their_values_even_with_a_bucket_label(values, indent):
    points = [[1700000000 + 5 * number, repr(value)] for number, value in enumerate(values)]
    data = {"resultType": "matrix", "result": [{"metric": {"le": "0.5"}, "values": points}]}
    text = json.dumps({"status": "success", "data": data}, indent=indent).encode()
    (block,) = parse(Input("query.sent_total.reply", lambda: [text])).to_document()["blocks"]
    assert (
        of_kind(block["measurements"], "series")["prometheus.sent_total{up_to=0.5}"]["values"] == values[1:]
    )
