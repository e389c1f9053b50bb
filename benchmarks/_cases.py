"""What `benchmarks.everything` times, in order.

Names in braces are the fields of a `Notebook`, `round`, and the replies that earlier steps keep. A write is
followed by one that undoes it, or adds too little to change what the next round reads.
"""

from typing import Any, NamedTuple


class Step(NamedTuple):
    text: str
    given: Any = None  # a request's body, or a command's standard input
    keep: str = ""  # the name under which later steps have its reply
    after: str = ""  # SQL that brings about a state which would otherwise take a fault
    settles: bool = True  # the next step waits until no run is active


UNTIMED = {
    **dict.fromkeys(("GET /oidc/start", "GET /oidc/callback"), "it waits for the identity provider"),
    **dict.fromkeys(
        (f"service {name}" for name in ("api", "run-worker", "parse-worker", "scheduler")),
        "it runs until it is stopped, and `serve` times its start",
    ),
    "service first-admin": "it works only until there is an admin, and `serve` does the same",
}

_SIDES = "base={sweep}:build=old&candidate={sweep}:build=new"
_PAIR = "{sweep}:build=old {sweep}:build=new"
_REQUEST = {"experiment": "fio", "hosts": {"main": ["local"]}, "sweep": {"depth": [1, 2, 4, 8]}, "repeat": 5}
_QUICK = {"experiment": "quick", "hosts": {"main": ["local"]}}
_PIN = "```pin\nshow: sweep\nselect: {sweep}\n```\n"
_RESULT = "tailbook: throughput=1115 ops/s\n"
_PASSWORD = "a long enough password"
_NEVER = "0 0 29 2 *"
_APPROVAL = "/experiments/quick/versions/1/approval"
_QUARANTINE = "UPDATE executions SET stage = 'quarantine' WHERE run_id = {slow[id]}"
_OTHER_KEY = "UPDATE hosts SET offered_host_key = host_key WHERE name = 'spare'"
_UNDELIVERED = "UPDATE deliveries SET state = 'failed', due_at = NULL"

# Besides these, every route that reads and needs no argument.
_READS = [
    "/runs?q=Nightly+1234",
    "/runs?metric=seed.m0>500&sort=seed.m1&column=seed.m2",
    *(f"/runs?{query}" for query in ("starred=true", "trashed=true", "host=local&sort=duration")),
    *("/history/facets?experiment=seeded-3", "/history/runs/{sweep}"),
    "/export/runs?format=csv",
    "/export/trials?format=json&experiment=seeded-3",
    "/export/scalars?format=csv&experiment=seeded-3",
    "/export/scalars?format=parquet&select={sweep}",
    "/export/series?format=csv&select={day}",
    "/export/histograms?format=csv&select={sweep}",
    "/trends/seeded-3",
    *(f"/trends/nightly{query}" for query in ("", "?last=5000&by=commit", "?change={change}")),
    "/change-points/{change}",
    *(f"/experiments/sweep{rest}" for rest in ("", "/versions", "/versions/1/approval")),
    "/experiments/quick/file?path=step.sh",
    "/hosts/local",
    "/timetable?cron=0+2+*+*+*",
    "/storage/retention/preview?run_days=30&trash_days=30",
    "/audit?text=absent",
    "/reports?q=absent",
    *(f"/runs/{{sweep}}{rest}" for rest in ("", "?measurements=none", "/summary", "/jobs", "/artifacts")),
    *(f"/runs/{{sweep}}/{rest}" for rest in ("answer", "exclusions", "notes")),
    *(f"/runs/{{day}}{rest}" for rest in ("", "?measurements=none")),
    *(f"/runs/{{log}}{rest}" for rest in ("", "/archive")),
    *(f"/imports/{{log}}{rest}" for rest in ("", "/blocks/0/chart")),
    *(f"/charts?select={query}" for query in ("{sweep}", "{sweep}&band=true", "{log}")),
    *(f"/charts?select={query}" for query in ("{day}", "{day}&start=4000&end=4100")),
    "/sweep?select={sweep}",
    *(f"/layers?select={run}" for run in ("{sweep}", "{traced}")),
    "/trials/{trial}/tables",
    *(f"/trials/{{trial}}/{view}?metric=profile.stacks" for view in ("table", "flame")),
    *(f"/compare{form}?{_SIDES}" for form in ("", "/markdown", "/comment", "/csv", "/html")),
    "/compare?base={day}&candidate={log}",
    "/compare/side?selector={sweep}:build=old",
    "/pin?text=show:+sweep%0Aselect:+{sweep}",
    *(f"/reports/{{report}}{rest}" for rest in ("", "/versions", "/shares", "/markdown", "/html")),
    *(f"/artifacts/{{artifact}}{rest}" for rest in ("", "/text?start=50000000", "/lines?line={last_line}")),
    "/files/{sha256}",
]
_RUNNING: list[Step | str] = [
    Step("POST /runs/preview", _REQUEST),
    Step("POST /compare/detectable", _REQUEST),
    Step("POST /specs/check", {"source": "name: checked\nmeasure: [{{run: 'true'}}]"}),
    Step("POST /experiments", {"source": "name: pushed-{round}\nmeasure: [{{run: 'true'}}]"}),
    "DELETE /experiments/pushed-{round}",
    *(f"PUT {_APPROVAL}", f"DELETE {_APPROVAL}"),
    Step("POST /files", "Round {round}."),
    Step("POST /runs", _QUICK | {"params": {"pause": 60}}, keep="slow", settles=False),
    "POST /runs/{slow[id]}/cancel",
    Step("POST /runs/{slow[id]}/retry", keep="slow", settles=False),
    *("POST /runs/{slow[id]}/cancel", "GET /runs/{slow[id]}/request"),
    Step("POST /runs/{slow[id]}/lift-quarantine", after=_QUARANTINE),
    Step("POST /schedules", {"name": "rare", "cron": _NEVER, "request": _QUICK}),
    *("GET /schedules/rare", "POST /schedules/rare/run"),
    Step("PATCH /schedules/rare", {"paused": True}),
    "DELETE /schedules/rare",
    Step("POST /hosts", {"name": "spare", "destination": "{destination}", "host_key": "{host_key}"}),
    Step("PATCH /hosts/spare", {"queue": "default"}),
    Step("POST /hosts/spare/trust", {"fingerprint": "{fingerprint}"}, after=_OTHER_KEY),
    *("DELETE /hosts/spare", "POST /hosts/local/check"),
]
_CURATING: list[Step | str] = [
    Step("POST /imports", {"experiment": "nightly", "text": _RESULT}),
    Step("POST /imports/file?experiment=small", _RESULT, keep="small"),
    Step("PATCH /imports/{small[id]}", {"experiment": "moved"}),
    "POST /runs/{log}/parse",
    Step("GET /runs/{sweep}/archive", keep="archive"),
    Step("POST /archives?experiment=posted-{round}", "{archive}"),
    Step("PATCH /runs/{sweep}", {"title": "A sweep"}),
    Step("PATCH /runs", {"ids": list(range(1, 501)), "starred": True, "set_labels": {"seen": "yes"}}),
    Step("PUT /runs/{sweep}/exclusions/1", {"reason": "A noisy neighbour"}),
    *("DELETE /runs/{sweep}/exclusions/1", "DELETE /runs/{sweep}", "POST /runs/{sweep}/restore"),
    *(Step("POST /baselines", {"run_id": 3}), "DELETE /baselines/seeded-3"),
    Step("POST /views", {"name": "Starred", "query": {"starred": True}}, keep="view"),
    "DELETE /views/{view[id]}",
    Step("PATCH /change-points/{change}", {"state": "investigating"}),
    Step("PATCH /change-points", {"ids": ["{change}"], "note": "Seen."}),
]
_WRITING: list[Step | str] = [
    Step("POST /runs/{sweep}/notes", {"text": "As expected."}, keep="note"),
    *(Step("PUT /notes/{note[id]}", {"text": "Not as expected."}), "DELETE /notes/{note[id]}"),
    Step("POST /pin", {"view": "sweep", "query": {"select": ["{sweep}"]}}),
    Step("POST /reports/preview", {"text": _PIN}),
    Step("POST /reports", {"title": "A short report", "text": _PIN}, keep="short"),
    Step("PUT /reports/{short[id]}", {"title": "Renamed", "text": _PIN, "based_on": 1}),
    Step("POST /reports/{report}/append", {"text": "One more thing."}),
    Step("POST /reports/{report}/shares", {"version": 1}, keep="share"),
    Step("POST /shared", {"secret": "{share[secret]}"}),
    "DELETE /reports/{report}/shares/{share[id]}",
    *("DELETE /reports/{report}", "POST /reports/{report}/restore"),
]
_ADMINISTERING: list[Step | str] = [
    Step("POST /notifications/channels", {"name": "hook", "destination": "{webhook}"}),
    Step("PATCH /notifications/channels/hook", {"topics": ["failure"]}),
    Step("POST /notifications/channels/hook/test", keep="delivery"),
    "GET /notifications/deliveries/{delivery[id]}",
    Step("POST /notifications/deliveries/{delivery[id]}/retry", after=_UNDELIVERED),
    "DELETE /notifications/channels/hook",
    *(Step("PUT /secrets/password", {"value": _PASSWORD}), "DELETE /secrets/password"),
    *(Step("POST /tokens", {"name": "brief"}, keep="token"), "DELETE /tokens/{token[id]}"),
    Step("POST /invitations", {"email": "withdrawn@example.com"}, keep="invitation"),
    "DELETE /invitations/{invitation[id]}",
    Step("POST /invitations", {"email": "person-{round}@example.com"}, keep="invitation"),
    Step("POST /join/look-up", {"secret": "{invitation[secret]}"}),
    Step(
        "POST /join", {"secret": "{invitation[secret]}", "name": "A person", "password": _PASSWORD}, "joined"
    ),
    Step("PUT /session/password", {"current_password": _PASSWORD, "new_password": f"{_PASSWORD} too"}),
    Step("POST /users/{joined[user][id]}/reset", keep="reset"),
    Step("POST /reset/look-up", {"secret": "{reset[secret]}"}),
    Step("POST /reset", {"secret": "{reset[secret]}", "password": _PASSWORD}),
    Step("POST /session", {"email": "person-{round}@example.com", "password": _PASSWORD}),
    "DELETE /session",
    Step("PATCH /users/{joined[user][id]}", {"archived": True}),
    *(Step("PUT /storage/retention", {"trash_days": None}), "POST /storage/trash/empty"),
]
ROUTES = [*(f"GET {path}" for path in _READS), *_RUNNING, *_CURATING, *_WRITING, *_ADMINISTERING]

COMMANDS: list[Step | str] = [
    *("--help", "home", "runs", "runs --metric seed.m0>500 --sort seed.m1", "queue", "audit"),
    *("show {sweep}", "show {sweep} --json", "show {day}", "logs {sweep} --trial 1", "blocks {log}"),
    *(f"compare {_PAIR}", f"compare {_PAIR} --markdown"),
    *("trends seeded-3", "trends nightly", "change list", "change show {change}"),
    "change mark investigating {change}",
    *("export scalars {sweep}", "artifact list {sweep}", "artifact download {artifact} -o {scratch}/log"),
    *("parse {scratch}/log", "import {scratch}/log --experiment logs"),
    Step("import - --experiment small", _RESULT, keep="small"),
    *("correct {small[id]} --experiment moved", "reparse {small[id]}"),
    "archive export {sweep} -o {scratch}/sweep.archive --force",
    "archive import {scratch}/sweep.archive --experiment copies-{round}",
    *("label {sweep} --set seen=yes", "edit {sweep} --title Swept", "star {sweep}", "unstar {sweep}"),
    *("exclude {sweep} 2 --reason noise", "include {sweep} 2", "trash {sweep}", "untrash {sweep}"),
    *("baseline pin 3", "baseline list", "baseline unpin seeded-3"),
    *("view save starred --starred", "view list", "view delete starred"),
    *("experiment list", "experiment show fio", "experiment versions quick", "collectors"),
    "experiment copy quick {scratch}/copy-{round}",
    *(f"experiment {verb} {{scratch}}/copy-{{round}}/copy-{{round}}.yaml" for verb in ("check", "push")),
    *("experiment approve quick --version 1 --yes", "experiment archive copy-{round}"),
    "run fio --host local --sweep depth=1,2,4,8 --repeat 5 --dry-run",
    Step("run quick --host local --wait", keep="quick"),
    "rerun {quick[id]}",
    Step("run quick --host local --set pause=60", keep="slow", settles=False),
    *("cancel {slow[id]}", Step("retry {slow[id]}", keep="slow", settles=False)),
    *("cancel {slow[id]}", Step("lift-quarantine {slow[id]}", after=_QUARANTINE)),
    Step("bisect quick commit {commits} --host local --repeat 3", keep="search"),
    f"schedule add rare quick --cron '{_NEVER}' --host local",
    *("schedule change rare --zone UTC", "schedule list"),
    *(f"schedule {verb} rare" for verb in ("show", "pause", "resume", "run", "remove")),
    *("host add spare {destination} --host-key '{host_key}'", "host change spare --queue default"),
    Step("host trust spare {fingerprint}", after=_OTHER_KEY),
    *("host remove spare", "host list", "host show local", "host check local"),
    Step("note add {sweep} Fine.", keep="note"),
    *("note list {sweep}", "note delete {note[id]}"),
    Step("report create /dev/stdin --title Short", _PIN, keep="short"),
    Step("report save {short[id]} /dev/stdin --based-on 1", "Less."),
    "report pin {short[id]} sweep select={sweep}",
    *("report list", "report show {report}", "report history {report}", "report export {report}"),
    f"report export-comparison {_PAIR} --html {{scratch}}/comparison.html",
    Step("report share {report}", keep="share"),
    *("report links {report}", "report revoke {report} {share[id]}"),
    *("report trash {short[id]}", "report restore {short[id]}"),
    *(Step(f"notify {kind} {kind}", "{webhook[url]}") for kind in ("webhook", "slack")),
    "notify email email --to a@example.com --from b@example.com --smtp 127.0.0.1 --port {mail_port}",
    *("notify list", "notify change webhook --on failure", Step("notify test webhook", keep="delivery")),
    *("notify deliveries", Step("notify retry {delivery[id]}", after=_UNDELIVERED)),
    *(f"notify remove {kind}" for kind in ("webhook", "slack", "email")),
    *(Step("secret set password", _PASSWORD), "secret list", "secret remove password"),
    *(Step("token create brief", keep="token"), "token list", "token revoke {token[id]}"),
    Step("user invite withdrawn@example.com", keep="invitation"),
    *("user invitations", "user withdraw {invitation[id]}", "user list"),
    *("user change {email} --role member", "user reset {email}"),
    *("storage show", "storage retention", "storage empty-trash --yes", "doctor"),
    *("service migrate", "service health scheduler"),
]
# They start with the server stopped, and come last: they leave cold caches, and end the owner's token.
UPKEEP = [
    *("backup {scratch}/backup --force", "restore {scratch}/backup --replace", "key rotate"),
    *("serve", "service owner-token"),
]

LINKS = [
    Step("POST /invitations", {"email": "invited-{round}@example.com"}, keep="invitation"),
    Step("POST /users/{user}/reset", keep="reset"),
    Step("POST /reports/{report}/shares", {"version": 1}, keep="share"),
]
PAGES = [
    *("/", "/history", "/trends", "/trends?experiment=seeded-3", "/trends?experiment=nightly"),
    *("/experiments", "/experiments/sweep", "/new-experiment", "/runs/new?experiment=pgbench"),
    *(f"/runs/{{sweep}}{tab}" for tab in ("", "?tab=sweep", "?tab=metrics", "?tab=steps", "?tab=artifacts")),
    *("/runs/{day}", "/runs/{log}", "/runs/{traced}"),
    "/compare?run={sweep}:build=old&run={sweep}:build=new",
    *("/import", "/imports/{log}", "/artifacts/{artifact}?line={last_line}"),
    *("/reports", "/reports/new", "/reports/{report}", "/shared#{share[secret]}"),
    *("/hosts", "/hosts/local", "/queue", "/status", "/schedules", "/settings?tab=storage", "/docs"),
    *("/join#{invitation[secret]}", "/reset#{reset[secret]}"),
]


def steps(cases: list[Step | str] | list[str]) -> list[Step]:
    return [case if isinstance(case, Step) else Step(case) for case in cases]
