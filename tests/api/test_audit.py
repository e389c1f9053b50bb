import json

from tests.cli.calling import call
from tests.harness.people import anonymous, signed_in, token_of
from tests.harness.runs import ok, spec_text, succeed, unique
from tests.harness.seeding import seed_run, trial


def entries(tailbook, **query):
    """Oldest first."""
    return ok(tailbook.api.get("/audit", params=query))["entries"][::-1]


def test_changes_and_refusals_are_logged_with_no_value_and_questions_are_not(tailbook):
    secret = unique("secret")
    with signed_in(tailbook, "member") as browser, anonymous(tailbook) as stranger:
        email, token = browser.user["email"], token_of(browser, name="ci")
        ok(browser.put(f"/secrets/{secret}", json={"value": "not for the log"}, headers=token))
        ok(browser.post("/specs/check", json={"source": spec_text("")}))
        ok(browser.get("/runs"))
        assert browser.put(f"/secrets/{secret}", json={"value": ""}).status_code == 422
        assert browser.delete("/hosts/local").status_code == 403
        assert stranger.delete(f"/secrets/{secret}").status_code == 401
        assert stranger.post("/session", json={"email": email, "password": "mistyped"}).status_code == 401
    found = entries(tailbook, user=email)
    assert [(entry["action"], entry["token"], entry["refused"]) for entry in found] == [
        ("join", None, False),
        ("create_token", None, False),
        ("save_secret", "ci", False),
        ("remove_host", None, True),
        ("sign_in", None, True),
    ]
    assert {entry["address"] for entry in found} == {"127.0.0.1"}
    assert entries(tailbook, text=secret) == [found[2]]
    assert found[2]["details"] == {"fields": ["value"], "goes_to": "steps"}
    assert "mistyped" not in json.dumps(found)

    newest = ok(tailbook.api.get("/audit", params={"user": email, "limit": 3}))
    assert entries(tailbook, user=email, before=newest["next"]) == found[:2]
    listed = call(tailbook, "audit", "--user", email, "--action", "remove_host")
    assert "remove_host (refused)" in listed.stdout


def test_a_run_is_logged_with_its_version_and_hosts(tailbook):
    run = succeed(tailbook, "measure: [{run: 'true'}]")
    (entry,) = entries(tailbook, text=run["experiment"])
    assert (entry["action"], entry["user"]["email"]) == ("submit_run", "owner")
    assert {"run": run["id"], "version": 1, "hosts": ["local"]}.items() <= entry["details"].items()


def test_an_import_is_logged_with_its_run_whether_a_worker_or_the_request_reads_it(tailbook):
    body = {"experiment": unique("audited"), "text": "tailbook: throughput=1 ops/s\n"}
    ids = [ok(tailbook.api.post("/imports", json=body))["id"] for _ in range(2)]
    assert [entry["details"]["run"] for entry in entries(tailbook, text=body["experiment"])] == ids


def test_an_entry_says_which_spec_was_saved_and_which_runs_were_changed(tailbook):
    ids = [seed_run(trial({"audited.iops": 1})) for _ in range(2)]
    with signed_in(tailbook, "member") as browser:
        pushed = ok(browser.post("/experiments", json={"source": spec_text("measure: [{run: 'true'}]")}))
        ok(browser.post("/baselines", json={"run_id": ids[0]}))
        ok(browser.patch("/runs", json={"ids": ids * 150, "starred": True}))
        _, saved, pinned, starred = (one["details"] for one in entries(tailbook, user=browser.user["email"]))
    assert (saved["experiment"], saved["version"]) == (pushed["name"], 1)
    assert pinned["run_id"] == ids[0]
    assert starred == {"ids": ids * 150, "starred": True}
