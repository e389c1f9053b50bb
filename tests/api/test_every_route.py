"""Checks that go by the OpenAPI document, so that a new route is in them at once."""

import io
import json
import os
import re
import select
import socket
import subprocess
import sys
import tarfile
from dataclasses import dataclass
from itertools import product
from typing import get_args

import polars
import pytest
import zstandard

from tailbook.auth.models import Role, Scope
from tailbook.results.export.scope import Format, TableName
from tests.harness.dump import everything_stored, holds
from tests.harness.extra_api import STOPPED, extra_api
from tests.harness.installation import clean_environment
from tests.harness.people import anonymous, signed_in, token_of
from tests.harness.runs import jobs, ok
from tests.harness.specimens import specimens

# A route needs a viewer to read and a member to change, unless it is named here.
OPEN = {
    *("get_sign_in_options", "sign_in", "start_oidc", "finish_oidc", "open_share"),
    *("look_up_invitation", "join", "look_up_reset", "reset_password"),
}
OWN_ACCOUNT = {"sign_out", "change_password", "create_token", "revoke_token"}
VIEWER_CHANGES = {*OWN_ACCOUNT, "check_spec", "save_view", "delete_view"}
MEMBER_READS = {"list_secrets", "get_file", "download_experiment_file", "review_version", "download_archive"}
ADMIN_TAGS = {"audit", "notifications", "storage"}
ADMIN_ONLY = {
    *("add_host", "change_host", "remove_host", "trust_host_key", "lift_quarantine"),
    *("change_user", "create_reset_link", "invite", "list_invitations", "withdraw_invitation"),
}
# A token needs `read` to read, `write` to change and `full` for an admin's route, unless it is named here.
QUESTIONS = {"preview_run", "preview_report", "check_spec", "detectable_change", "write_pin"}
IMPORTING = {"create_import", "import_file", "change_import", "parse_run", "upload_file"}
# It keeps millions of objects, which the collector would walk again and again at its usual threshold.
SCHEMATHESIS = "import gc; gc.set_threshold(100_000); import schemathesis.cli as cli; cli.schemathesis()"


@dataclass(frozen=True)
class Route:
    name: str
    method: str
    path: str
    tags: list[str]
    required: list[str]  # of its query

    @property
    def role(self):
        if self.name in ADMIN_ONLY or ADMIN_TAGS.intersection(self.tags):
            return "admin"
        reads = self.method == "GET" and self.name not in MEMBER_READS
        return "viewer" if reads or self.name in VIEWER_CHANGES else "member"

    @property
    def scope(self):
        if self.role == "admin" or self.name in OWN_ACCOUNT:
            return "full"
        if self.method == "GET" or self.name in QUESTIONS:
            return "read"
        return "import" if self.name in IMPORTING else "write"

    def status(self, client, **options):
        return client.request(self.method, re.sub(r"\{.*?\}", "999999", self.path), **options).status_code


@pytest.fixture(scope="module")
def filled():
    with specimens() as filled:
        yield filled


@pytest.fixture(scope="module")
def routes(filled):
    return [
        Route(
            operation["operationId"],
            method.upper(),
            path.removeprefix("/api/v1"),
            operation["tags"],
            [
                one["name"]
                for one in operation.get("parameters", ())
                if one["required"] and one["in"] == "query"
            ],
        )
        for path, methods in ok(filled.tailbook.api.get("/openapi.json"))["paths"].items()
        for method, operation in methods.items()
    ]


def unpacked(reply):
    if reply.content.startswith(b"PAR1"):
        return polars.read_parquet(reply.content).write_json().encode()
    if not reply.url.path.endswith("/archive") or not reply.is_success:
        return reply.content
    with tarfile.open(fileobj=io.BytesIO(reply.content)) as archive:
        files = {member.name: archive.extractfile(member).read() for member in archive}
    reader = zstandard.ZstdDecompressor().stream_reader
    return b"".join(
        reader(data, read_across_frames=True).read() if name.endswith(".zst") else data
        for name, data in files.items()
    )


def test_what_was_planted_is_in_no_reply_log_export_or_dump(filled, routes):
    tailbook, values, planted = filled.tailbook, filled.values, filled.planted
    api, replies, unanswered = tailbook.api, [], set()
    runs = [run["id"] for run in ok(api.get("/runs"))["runs"]]
    artifacts = [one["id"] for run in runs for job in jobs(tailbook, run) for one in job["artifacts"]]
    others = {"run_id": runs, "artifact_id": artifacts}
    for route in (route for route in routes if route.method == "GET"):
        varied = [{name: one} for name, every in others.items() if name in route.path for one in every]
        found = [
            api.get(route.path.format_map(given), params={name: given[name] for name in route.required})
            for given in ({"change_id": 1} | values | change for change in varied or [{}])
        ]
        replies += found
        unanswered |= set() if any(reply.is_success for reply in found) else {route.name}
    for table, kind in product(get_args(TableName), get_args(Format)):
        replies.append(api.get(f"/export/{table}", params={"format": kind}).raise_for_status())
    # There is no provider, no change point and no profile.
    assert unanswered == {"start_oidc", "finish_oidc", "get_change_point", "get_table", "get_flame"}

    places = {
        "replies": filled.replies + b"".join(f"{one.headers}".encode() + unpacked(one) for one in replies),
        "archive": unpacked(api.get(f"/runs/{values['run_id']}/archive")),
        "database and logs": everything_stored(tailbook),
        "output": filled.api.log.read_bytes() + tailbook.output.encode(),
    }
    leaks = [(what, place) for what, place in product(planted, places) if holds(places[place], planted[what])]
    assert leaks == []
    # They were used, and what repeated them was searched.
    assert all(planted[kind] in "".join(filled.heard) for kind in ("source key", "webhook path"))
    assert all(holds(places[place], "\npassword=") for place in ("replies", "archive", "database and logs"))


def test_nobody_gets_only_the_ways_in(filled, routes):
    with anonymous(filled.api) as nobody:
        assert {route.name for route in routes if route.status(nobody) != 401} == OPEN
        assert nobody.get("/openapi.json").status_code == 401


def assert_refuses_exactly(client, routes, is_beyond, **options):
    guarded = sorted((one for one in routes if one.name not in OPEN), key=lambda one: one.name == "sign_out")
    statuses = {route.name: route.status(client, **options) for route in guarded}
    refused = {name for name, status in statuses.items() if status == 403}
    assert refused == {route.name for route in guarded if is_beyond(route)}
    assert not [name for name, status in statuses.items() if status == 401 or status >= 500]


@pytest.mark.parametrize("role", get_args(Role))
def test_each_role_gets_exactly_its_routes(filled, routes, role):
    rank = get_args(Role).index
    with signed_in(filled.tailbook, role) as browser:
        assert_refuses_exactly(browser, routes, lambda route: rank(route.role) > rank(role))


@pytest.mark.parametrize("scope", get_args(Scope))
def test_each_scope_gets_exactly_its_routes(filled, routes, scope):
    rank, admin = get_args(Scope).index, filled.tailbook.api
    headers = token_of(admin, scope=scope)
    assert_refuses_exactly(admin, routes, lambda route: rank(route.scope) > rank(scope), headers=headers)


def test_a_cookie_alone_changes_nothing(filled, routes):
    with signed_in(filled.tailbook, "admin") as browser:
        del browser.headers["X-CSRF-Token"]
        assert_refuses_exactly(browser, routes, lambda route: route.method != "GET")


def test_the_fence_stops_a_connection_before_it_is_made(filled):
    with socket.create_server(("127.0.0.1", 0)) as listener:
        issuer = f"http://127.0.0.1:{listener.getsockname()[1]}"
        provider = {"oidc_issuer": issuer, "oidc_client_id": "id", "oidc_client_secret": "secret"}
        with extra_api(filled.tailbook, fenced=True, **provider) as api, anonymous(api) as browser:
            assert browser.get("/oidc/start").headers["location"] == "/?refused=provider"
        assert STOPPED in api.log.read_text()
        assert select.select([listener], [], [], 0)[0] == []


def schemathesis_settings(values):
    """Most parameters name something that exists, or few requests would get past looking it up."""
    name, run, imported = values["name"], values["run_id"], values["import_id"]
    known = {key: [value] for key, value in values.items()} | {"run_id": [run, imported]}
    known["words"] = [
        *(name, values["metric"], values["base"], f"{run},{imported}", "latency.p99"),
        *(f"latest:{name}", f"{run}:clients=", "clients", "clients=1", "throughput>1e400", "5%"),
        *("0001-01-01T00:00:00+23:59", "9999-12-31T23:59:59-23:59", "9" * 30, "nan", "%_\\", "²", "a\0"),
    ]
    drawn = [
        *values.keys() - {"token_id", "candidate", "select"},
        "body.experiment",
        "body.run_id",
        "body.cron",
    ]
    dictionaries = (f"{key} = {{values = {json.dumps(some)}}}" for key, some in known.items())
    bindings = (
        f'"{key}" = {{dictionary = "{key.split(".")[-1]}", probability = 0.8}}' for key in sorted(drawn)
    )
    hosts = f'{{"" = "{name}"}}'
    fixed = f"""
        token_id = {values["token_id"]}  # never the one in use
        wait = 0  # no worker would end the wait
        candidate = ["{values["candidate"]}"]
        select = ["{run}"]
        [generation.dictionaries]
        string = {{dictionary = "words", probability = 0.4}}
        [[operations]]
        include-operation-id = ["submit_run", "preview_run", "detectable_change"]
        parameters = {{"body.experiment" = "{name}", "body.hosts" = {hosts}}}
        [[operations]]
        include-operation-id = "create_schedule"
        parameters = {{"body.request.experiment" = "{name}", "body.request.hosts" = {hosts}}}
        [[operations]]
        include-operation-id = "create_import"
        parameters = {{"body.experiment" = "{name}", "body.text" = "tailbook: throughput=1 ops/s"}}
        [[operations]]
        include-operation-id = "parse_run"
        parameters = {{run_id = {imported}}}  # it stays unparsed, and the other must not
    """
    return "\n".join(["[dictionaries]", *dictionaries, "[parameters]", *bindings, fixed])


def test_schemathesis_finds_no_server_error(filled, tmp_path):
    """Last, since it changes and removes things. `HYPOTHESIS_PROFILE=thorough` goes deeper."""
    tailbook, thorough = filled.tailbook, os.environ.get("HYPOTHESIS_PROFILE") == "thorough"
    (tmp_path / "schemathesis.toml").write_text(schemathesis_settings(filled.values))
    command = [
        *(sys.executable, "-c", SCHEMATHESIS, "run", f"{filled.api.url}/api/v1/openapi.json"),
        *("--header", f"Authorization: Bearer {tailbook.token}", "--max-redirects=0"),
        *("--checks=not_a_server_error", "--continue-on-failure", "--no-shrink", "--warnings=off"),
        *("--suppress-health-check=all", "--request-timeout=180", "--generation-database=none"),
        "--generation-with-security-parameters=false",
        "--exclude-operation-id=check_host",  # it waits for a worker, and answers 503 without one
        *(["--phases=coverage,fuzzing", "-n100"] if thorough else ["--phases=fuzzing", "-n8", "--seed=1"]),
    ]
    environment = clean_environment() | {"NO_PROXY": "127.0.0.1", "no_proxy": "127.0.0.1"}
    earlier = len(filled.api.log.read_text())
    result = subprocess.run(command, cwd=tmp_path, env=environment, capture_output=True, text=True)
    log = filled.api.log.read_text()[earlier:]
    tracebacks = [json.loads(line)["traceback"] for line in log.split("\n") if '"traceback":' in line]
    print(result.stdout, result.stderr, *(text[-1500:] for text in tracebacks), sep="\n")
    assert STOPPED not in log
    assert (result.returncode, len(tracebacks)) == (0, 0)
    # It was signed in to the end, and many requests got past validation.
    ok(tailbook.api.get("/session"))
    assert log.count('"status": 2') > 100
