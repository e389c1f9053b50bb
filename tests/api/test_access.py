import secrets
from concurrent.futures import ThreadPoolExecutor
from datetime import datetime, timedelta

import pytest
from sqlalchemy import update

from tailbook.auth import attempts
from tailbook.auth.models import PasswordReset, SignInAttempt, Token
from tailbook.core.database import now, transaction
from tests.cli.calling import call
from tests.harness.dump import everything_stored, holds
from tests.harness.people import PASSWORD, anonymous, signed_in, token_of
from tests.harness.runs import ok, spec_text, unique

NEW_PASSWORD = "another long password"


def new_network():
    """For documentation, and only ever claimed in a header, as a proxy on this machine would."""
    return f"2001:db8:{secrets.token_hex(2)}:{secrets.token_hex(2)}::"


def sign_in(tailbook, email, password, address):
    with anonymous(tailbook) as browser:
        body = {"email": email, "password": password}
        return browser.post("/session", json=body, headers={"X-Forwarded-For": address})


def reset_link(tailbook, user):
    return {"secret": ok(tailbook.api.post(f"/users/{user['id']}/reset"))["link"].partition("/reset#")[2]}


def test_a_browser_needs_its_csrf_token_and_loses_its_cookie_on_signing_out(tailbook):
    with signed_in(tailbook, "member") as browser, anonymous(tailbook) as second:
        wrong = second.post("/session", json={"email": browser.user["email"], "password": "wrong"})
        unknown = second.post("/session", json={"email": "nobody@example.com", "password": PASSWORD})
        assert (wrong.status_code, wrong.json()) == (401, unknown.json())
        reply = second.post(
            "/session", json={"email": f" {browser.user['email'].upper()} ", "password": PASSWORD}
        )
        assert "httponly" in reply.headers["set-cookie"].lower()
        assert second.post("/tokens", json={"name": "x"}).status_code == 403
        assert second.post("/tokens", json={"name": "x"}, headers=browser.headers).status_code == 403
        cookies = dict(browser.cookies)
        ok(browser.delete("/session"))
        browser.cookies.update(cookies)
        assert (browser.get("/session").status_code, second.get("/session").status_code) == (401, 200)


def test_a_form_on_another_site_cannot_sign_a_browser_in(tailbook):
    with signed_in(tailbook, "viewer") as browser, anonymous(tailbook) as victim:
        body = f'{{"email": "{browser.user["email"]}", "password": "{PASSWORD}"}}'
        assert (
            victim.post("/session", content=body, headers={"Content-Type": "text/plain"}).status_code == 422
        )


def test_tokens_and_passwords_are_stored_hashed_and_tokens_can_be_revoked(tailbook):
    with (
        signed_in(tailbook, "member") as browser,
        signed_in(tailbook, "member") as other,
        anonymous(tailbook) as script,
    ):
        token = ok(browser.post("/tokens", json={"name": "ci"}))
        script.headers["Authorization"] = f"Bearer {token['token']}"
        assert ok(script.get("/session"))["user"] == browser.user
        stored = everything_stored(tailbook)
        assert holds(stored, "$argon2id$")
        assert not any(holds(stored, text) for text in (token["token"], PASSWORD, *browser.cookies.values()))
        assert token["token"] not in browser.get("/tokens").text
        assert other.delete(f"/tokens/{token['id']}").status_code == 404
        ok(browser.delete(f"/tokens/{token['id']}"))
        assert script.get("/session").status_code == 401


def test_changing_a_password_signs_other_browsers_out(tailbook):
    with signed_in(tailbook, "viewer") as browser, anonymous(tailbook) as second:
        credentials = {"email": browser.user["email"], "password": PASSWORD}
        ok(second.post("/session", json=credentials))
        change = {"current_password": "wrong", "new_password": NEW_PASSWORD}
        assert browser.put("/session/password", json=change).status_code == 422
        ok(browser.put("/session/password", json=change | {"current_password": PASSWORD}))
        assert (browser.get("/session").status_code, second.get("/session").status_code) == (200, 401)
        assert second.post("/session", json=credentials).status_code == 401


def test_a_token_expires_and_makes_none_that_outlives_it(tailbook):
    with signed_in(tailbook, "viewer") as browser:
        name = unique("token")
        header = token_of(browser, name=name, expires_in_days=2)
        token_of(browser)
        token_of(browser, expires_in_days=None)
        ok(browser.post("/tokens", json={"name": "heir", "expires_in_days": None}, headers=header))
        heir, lasting, usual, maker = (token["expires_at"] for token in ok(browser.get("/tokens")))
        assert (heir, lasting) == (maker, None)
        assert (datetime.fromisoformat(usual) - datetime.fromisoformat(maker)).days == 363
        with transaction() as db:
            db.execute(update(Token).filter_by(name=name).values(expires_at=now() - timedelta(seconds=1)))
        reply = browser.get("/runs", headers=header)
    assert (reply.status_code, "expired on" in reply.json()["message"]) == (401, True)


def test_a_token_follows_its_owners_role(tailbook):
    with signed_in(tailbook, "member") as browser:
        header = token_of(browser)
        ok(browser.get("/secrets", headers=header))
        ok(tailbook.api.patch(f"/users/{browser.user['id']}", json={"role": "viewer"}))
        assert browser.get("/secrets", headers=header).status_code == 403


def test_a_burst_of_wrong_passwords_stops_its_own_network_until_a_reset(tailbook):
    with signed_in(tailbook, "viewer") as browser:
        email, network = browser.user["email"], new_network()
    with ThreadPoolExecutor(8) as pool:
        burst = pool.map(lambda n: sign_in(tailbook, email, "wrong", f"{network}{n}").status_code, range(14))
    assert sorted(burst) == [401] * 10 + [429] * 4
    stopped = sign_in(tailbook, email.upper(), PASSWORD, network)
    assert stopped.status_code == 429
    assert 0 < int(stopped.headers["Retry-After"]) <= 900
    ok(sign_in(tailbook, email, PASSWORD, new_network()))
    with anonymous(tailbook) as forgetful:
        ok(forgetful.post("/reset", json=reset_link(tailbook, browser.user) | {"password": NEW_PASSWORD}))
    ok(sign_in(tailbook, email, NEW_PASSWORD, network))


@pytest.mark.parametrize("varied", ["email", "address"])
def test_guesses_that_are_spread_out_are_limited_too_until_they_are_old(tailbook, varied):
    fixed = {"email": unique("guessed"), "address": new_network()}

    def is_allowed():
        return attempts.begin(db, **fixed | {varied: new_network()}) is None

    with transaction() as db:
        assert [is_allowed() for _ in range(101)] == [True] * 100 + [False]
        db.execute(update(SignInAttempt).values(created_at=SignInAttempt.created_at - attempts.WINDOW))
        assert is_allowed()


def test_a_reset_link_works_once_and_signs_other_browsers_out(tailbook):
    with signed_in(tailbook, "member") as browser, anonymous(tailbook) as second:
        replaced, link = reset_link(tailbook, browser.user), reset_link(tailbook, browser.user)
        assert second.post("/reset/look-up", json=replaced).status_code == 404
        assert ok(second.post("/reset/look-up", json=link)) == ok(browser.get("/session"))["user"]
        short = second.post("/reset", json=link | {"password": "short"})
        assert short.json()["message"] == "password: needs at least 10 characters"
        ok(second.post("/reset", json=link | {"password": NEW_PASSWORD}))
        assert (browser.get("/session").status_code, second.get("/session").status_code) == (401, 200)
        assert second.post("/reset", json=link | {"password": PASSWORD}).status_code == 404
        assert sign_in(tailbook, browser.user["email"], PASSWORD, new_network()).status_code == 401


def test_a_reset_link_ends_with_its_day_and_with_a_change_of_role(tailbook):
    with signed_in(tailbook, "viewer") as browser:
        printed = call(tailbook, "user", "reset", browser.user["email"]).stdout
        link = {"secret": printed.strip().partition("#")[2]}
        ok(browser.post("/reset/look-up", json=link))
        with transaction() as db:
            db.execute(update(PasswordReset).filter_by(user_id=browser.user["id"]).values(expires_at=now()))
        assert browser.post("/reset/look-up", json=link).status_code == 404
        link = reset_link(tailbook, browser.user)
        ok(tailbook.api.patch(f"/users/{browser.user['id']}", json={"role": "member"}))
        assert browser.post("/reset/look-up", json=link).status_code == 404


def test_a_page_may_load_and_reach_only_its_own_server(tailbook):
    header = tailbook.api.get(f"{tailbook.url}/runs/1", headers={"Accept": "text/html"}).headers
    policy = {name: rest for name, *rest in map(str.split, header["Content-Security-Policy"].split(";"))}
    assert policy["default-src"] == policy["frame-ancestors"] == policy["base-uri"] == ["'none'"]
    assert policy["script-src"] == policy["connect-src"] == policy["form-action"] == ["'self'"]
    assert set().union(*policy.values()) <= {"'none'", "'self'", "'unsafe-inline'", "data:", "blob:"}


def test_an_artifact_downloads_as_an_inert_file(tailbook):
    markup = b"<html><script>alert(1)</script></html>"
    query = {"experiment": unique("inert"), "name": 'a";\r\nb.html'}
    run = ok(tailbook.api.post("/imports/file", content=markup, params=query))
    (artifact,) = ok(tailbook.api.get(f"/runs/{run['id']}/artifacts"))
    reply = tailbook.api.get(f"/artifacts/{artifact['id']}")
    assert reply.content == markup
    assert reply.headers["Content-Disposition"] == "attachment; filename*=UTF-8''a%22%3B%0D%0Ab.html"
    assert reply.headers["Content-Type"] == "application/octet-stream"
    assert reply.headers["X-Content-Type-Options"] == "nosniff"
    assert "sandbox" in reply.headers["Content-Security-Policy"]


@pytest.mark.parametrize("media_type", ["application/json", "text/plain"])
def test_a_deeply_nested_body_is_refused(tailbook, media_type):
    reply = tailbook.api.post("/session", content="[" * 100_000, headers={"Content-Type": media_type})
    assert reply.is_client_error


def test_an_archived_user_is_out_at_once_and_restoring_them_revives_no_token(tailbook):
    with signed_in(tailbook, "member") as browser:
        token = token_of(browser)
        for archived in (True, False):
            ok(tailbook.api.patch(f"/users/{browser.user['id']}", json={"archived": archived}))
            assert [browser.get("/runs", headers=sent).status_code for sent in ({}, token)] == [401, 401]


def test_only_admins_may_run_on_the_server_itself(tailbook):
    with signed_in(tailbook, "member") as browser:
        request = {"spec": spec_text("measure: [{run: id}]"), "hosts": {"": "local"}}
        assert browser.post("/runs", json=request).json()["message"] == "Only admins may run on local."
