from tests.cli.calling import call
from tests.harness.receivers import MailReceiver, WebReceiver
from tests.harness.runs import finish, ok, unique
from tests.harness.scheduling import daily, push

SPEC = """
    params: {rate: {type: integer, default: 1000}}
    measure: [{run: 'test $rate != 0 && echo "tailbook: throughput=$rate ops/s"'}]
"""


def test_a_schedule_from_its_making_to_its_removal(tailbook, document):
    experiment, name, copy = push(tailbook.api, SPEC), unique("nightly"), unique("copy")
    options = ["--cron", daily(), "--host", "local", "--sweep", "rate=1,2", "--label", "a=1", "--version", 1]
    assert f"{experiment}, version 1" in call(tailbook, "schedule", "add", name, experiment, *options).stdout

    options = ["--set", "rate=7", "--label", "a=", "--host", "main=local", "--version", 0]
    request = document("schedule", "change", name, *options)["request"]
    assert (request["sweep"], request["labels"], request["version"]) == ({}, {}, None)
    run = document("schedule", "run", name, "--wait")
    assert (run["state"], run["params"], run["labels"]) == ("succeeded", {"rate": 7}, {"schedule": name})
    copied = document("schedule", "add", copy, "--from-run", run["id"], "--cron", daily())
    assert (copied["request"]["params"], copied["request"]["labels"]) == ({"rate": 7}, {})

    document("schedule", "pause", name)
    (row,) = (line for line in call(tailbook, "schedule", "list").stdout.splitlines() if name in line)
    assert "paused" in row
    assert f"run {run['id']} succeeded" in row
    assert not document("schedule", "resume", name)["paused"]
    document("schedule", "remove", name)
    assert tailbook.api.get(f"/schedules/{name}").status_code == 404


def test_channels_are_added_tried_and_replaced(tailbook, document):
    name = unique("alerts")
    with WebReceiver() as web, MailReceiver() as mail:
        options = ["--on", "failure,completion", "--experiment", push(tailbook.api)]
        key = call(tailbook, "notify", "webhook", name, *options, stdin=f"{web.url}\n").stdout.strip()
        web.answers = [(503, {"Retry-After": "3600"})]
        failed = document("notify", "test", name, status=1)
        assert failed["error"] == "It answered 503 Service Unavailable."
        assert web.posts[0].is_signed_with(key)

        server = ["--smtp", "127.0.0.1", "--port", mail.port, "--security", "none"]
        addresses = ["--to", "perf@example.com", "--from", "tailbook@example.com"]
        replaced = document("notify", "email", name, "--replace", *server, *addresses)
        assert (replaced["kind"], replaced["topics"]) == ("email", ["failure", "completion"])
        assert document("notify", "retry", failed["id"])["state"] == "delivered"
        assert name in mail.letters[0]["Subject"]

    assert "delivered" in call(tailbook, "notify", "deliveries", name).stdout
    assert document("notify", "change", name, "--pause")["paused"]
    assert "perf@example.com through 127.0.0.1" in call(tailbook, "notify", "list").stdout
    document("notify", "remove", name)


def test_a_gate_against_a_baseline_has_each_exit_status(tailbook, tmp_path):
    experiment, comment = push(tailbook.api, SPEC), tmp_path / "comment.md"
    run = ["run", experiment, "--host", "local", "--wait", "--markdown-file", comment]
    gate = [*run, "--gate", "--baseline", f"latest:{experiment}"]

    def outcome(*args):
        comment.write_text("An earlier verdict")
        return tailbook.cli(*args).returncode, comment.read_text().partition("\n")[0]

    for refused in (gate, [*run, "--gate"], [*run, "--threshold", "5"]):
        assert outcome(*refused) == (2, "")
    assert ok(tailbook.api.get("/runs", params={"experiment": experiment}))["runs"] == []

    finish(
        tailbook,
        ok(tailbook.api.post("/runs", json={"experiment": experiment, "hosts": {"": "local"}}))["id"],
    )
    assert outcome(*gate) == (4, "### Performance gate: inconclusive")
    assert outcome(*gate, "--set", "rate=0", "--allow-inconclusive") == (1, "### Performance gate: failed")
    assert "ended as failed" in comment.read_text()
