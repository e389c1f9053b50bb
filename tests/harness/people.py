from contextlib import contextmanager

from tests.harness.installation import api_client
from tests.harness.runs import ok, unique

PASSWORD = "a long enough password"


def anonymous(tailbook):
    return api_client(tailbook.url)


@contextmanager
def signed_in(tailbook, role):
    """A new user's browser: its cookie, and the CSRF header."""
    link = ok(tailbook.api.post("/invitations", json={"email": f"{unique(role)}@example.com", "role": role}))[
        "link"
    ]
    with anonymous(tailbook) as browser:
        browser.base_url = tailbook.api.base_url
        joined = ok(
            browser.post("/join", json={"secret": link.partition("#")[2], "name": role, "password": PASSWORD})
        )
        browser.headers["X-CSRF-Token"] = joined["csrf_token"]
        browser.user = joined["user"]
        yield browser


def token_of(client, **settings):
    """The header of a new API token."""
    token = ok(client.post("/tokens", json={"name": unique("token"), **settings}))["token"]
    return {"Authorization": f"Bearer {token}"}
