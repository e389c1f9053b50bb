"""Experiments, hosts, access and the API's documentation."""

import re

import httpx
from playwright.sync_api import expect

from tailbook.embedded.sshd import current_username
from tests.browser.driving import field, fill, follow, press, start_run, watched_page
from tests.harness.hosts import Machine
from tests.harness.people import PASSWORD, signed_in
from tests.harness.runs import finish, ok, printed, spec_text, succeed, unique


def test_the_editor_locates_a_problem_and_saves_versions(page, tailbook):
    name = unique("edited")
    spec = f"name: {name}\nmeasure:\n  - run: 'true'\n"
    page.goto("/new-experiment")
    check = page.get_by_role("complementary", name="Check")
    expect(check).to_contain_text("The spec is valid")
    editor = page.get_by_role("textbox", name="Spec")
    editor.fill(f"{spec}    role: nobody\n")
    expect(check).to_contain_text("line 4, measure[0].role")
    expect(editor.locator(".cm-lintRange-error").last).to_contain_text("nobody")
    expect(page.get_by_role("button", name="Save experiment")).to_be_disabled()

    editor.fill(spec)
    press(page, "Save experiment")
    expect(field(page, "Version")).to_have_value("1")
    editor.fill(f"{spec}files: [init.sh]\n")
    field(page, "Upload init.sh").set_input_files(
        {"name": "a.sh", "mimeType": "text/plain", "buffer": b"true"}
    )
    expect(check).to_contain_text("SHA-256")
    press(page, "Save as a new version")
    expect(field(page, "Version")).to_have_value("2")
    assert list(ok(tailbook.api.get(f"/experiments/{name}"))["files"]) == ["init.sh"]

    page.goto("/experiments/fio")
    follow(page, "Copy and edit")
    expect(editor).to_contain_text("name: fio-copy")


def test_a_host_is_added_checked_and_trusted_again(page, tailbook):
    with Machine(tailbook) as machine:
        page.goto("/hosts")
        press(page, "Add a host")
        fill(page, {"Name": machine.name, "SSH address": "no address"})
        press(page, "Add host")
        expect(field(page, "SSH address")).to_have_accessible_description(re.compile("is not USER@ADDRESS"))
        fill(page, {"SSH address": f"{current_username()}@127.0.0.1:{machine.sshd.port}"})
        page.get_by_text("Keys, jump host").click()
        fill(page, {"Host key": "no key"})
        page.get_by_text("Keys, jump host").click()
        press(page, "Add host")
        expect(field(page, "Host key")).to_be_visible()  # a folded field comes out to show its problem
        fill(page, {"Host key": ""})
        press(page, "Add host")

        machine.authorize(page.get_by_role("figure", name="Line for authorized_keys").inner_text())
        press(page, "Check")
        expect(page.get_by_text("Reachable")).to_be_visible()
        pinned = ok(tailbook.api.get(f"/hosts/{machine.name}"))["host_key_fingerprint"]
        expect(page.get_by_role("region", name="Connection")).to_contain_text(pinned)

        machine.power_off()
        (machine.sshd.directory / "host_key").unlink()
        machine.boot()
        press(page, "Check")
        press(page, "Trust the new key")
        press(page.get_by_role("dialog"), "Trust the new key")
        expect(page.get_by_role("region", name="Connection")).not_to_contain_text(pinned)

        press(page, "Edit")
        fill(page, {"Variables": "DATA=/mnt/data"})
        press(page, "Save")
        expect(page.get_by_role("region", name="Connection")).to_contain_text("DATA=/mnt/data")
        assert machine.check()["check_error"] is None

        press(page, "Remove")
        press(page.get_by_role("dialog"), "Remove")
        page.wait_for_url("/hosts")
        assert tailbook.api.get(f"/hosts/{machine.name}").status_code == 404


def test_a_token_works_until_it_is_revoked(page, tailbook):
    name = unique("token")
    page.goto("/settings?tab=tokens")
    press(page, "New token")
    fill(page, {"Name": name})
    field(page, "Scope").select_option("read")
    press(page, "Create token")
    headers = {"Authorization": f"Bearer {page.get_by_role('figure', name='Token').inner_text()}"}
    assert tailbook.api.get("/runs", headers=headers).status_code == httpx.codes.OK
    assert tailbook.api.post("/files", headers=headers).status_code == httpx.codes.FORBIDDEN

    press(page, "Close")
    row = page.locator("tr", has_text=name)
    press(row, "Revoke")
    press(page.get_by_role("dialog"), "Revoke")
    expect(row).to_have_count(0)
    assert tailbook.api.get("/runs", headers=headers).status_code == httpx.codes.UNAUTHORIZED


def test_a_saved_secret_can_be_chosen_for_a_run(page):
    name = unique("secret")
    page.goto("/settings?tab=secrets")
    press(page, "Save a secret")
    fill(page, {"Name": name, "Value": "hidden value"})
    press(page, "Save")
    expect(page.get_by_role("table", name="Secrets")).to_contain_text(name)

    page.goto("/runs/new?experiment=pgbench")
    page.get_by_text("Advanced").click()
    field(page, "Password").select_option(name)
    field(page, "Host").select_option("local")
    expect(page.get_by_role("complementary", name="Plan")).to_contain_text("1 trial")


def test_an_invited_viewer_reads_and_changes_nothing(page, browser, tailbook):
    run_id = succeed(tailbook, "measure: [{run: 'true'}]")["id"]
    page.goto("/settings")
    press(page, "Invite someone")
    fill(page, {"Email": f"{unique('viewer')}@example.com"})
    field(page, "Role").select_option("viewer")
    press(page, "Create invitation")
    link = page.get_by_role("figure", name="Invitation link").inner_text()

    with watched_page(browser, tailbook.url) as viewer:
        viewer.goto(link)
        fill(viewer, {"Name": "Viewer", "Password": PASSWORD})
        press(viewer, "Create account")
        viewer.get_by_role("link", name=f"#{run_id} ").click()
        expect(viewer.get_by_role("status", name="State of the run")).to_have_text("Succeeded")
        expect(viewer.get_by_text(re.compile("^(New run|Run again|Move to trash|Edit)$"))).to_have_count(0)
        viewer.goto("/hosts")
        expect(viewer.get_by_role("table", name="Hosts")).to_contain_text("local")
        expect(viewer.get_by_role("button", name="Add a host")).to_have_count(0)
        viewer.goto("/runs/new")
        expect(viewer.get_by_text("Viewers cannot start runs")).to_be_visible()


def test_a_password_is_reset_by_a_link_and_the_audit_log_says_so(page, browser, tailbook):
    with signed_in(tailbook, "member") as member:
        email = member.user["email"]
    page.goto("/settings")
    press(page.locator("tr", has_text=email), "Reset password")
    press(page, "Create link")
    link = page.get_by_role("figure", name="Reset link").inner_text()

    with watched_page(browser, tailbook.url) as forgetful:
        forgetful.goto("/?refused=uninvited")
        expect(forgetful.get_by_text("Ask an admin to invite it")).to_be_visible()
        forgetful.goto(link)
        fill(forgetful, {"New password": "another long password"})
        press(forgetful, "Set password")
        expect(forgetful.get_by_role("link", name="Hosts", exact=True)).to_be_visible()

    page.goto("/settings?tab=audit")
    field(page, "Person").select_option(email)
    rows = page.get_by_role("table", name="Audit entries").locator("tbody tr")
    expect(rows).to_have_text([re.compile("Reset password"), re.compile("Join")])


def test_a_members_spec_and_values_are_read_before_they_run_on_another_host(page, tailbook):
    source = spec_text("""
        params: {word: {type: string, default: plain}}
        files: [a.sh]
        measure: [{name: echo, run: 'echo "$word"'}]
    """)
    with Machine(tailbook) as machine, signed_in(tailbook, "member") as member:
        machine.add(admin_only=True)
        page.goto(f"/hosts/{machine.name}")
        press(page, "Edit")
        page.get_by_label(member.user["email"]).check()
        press(page, "Save")
        expect(page.get_by_role("region", name="Connection")).to_contain_text("Admins, member")

        files = {"a.sh": ok(member.post("/files", content="true \u202e"))["sha256"]}
        request = {"spec": source, "files": files, "hosts": {"": machine.name}, "params": {"word": "chosen"}}
        first = finish(tailbook, ok(member.post("/runs", json=request))["id"])

    page.goto(f"/runs/new?from={first['id']}")
    field(page, "Host").select_option("local")
    press(page, "Review the spec")
    expect(page.get_by_role("dialog")).to_contain_text("true \\u{202e}")
    press(page, "Approve version 1")
    expect(page.get_by_role("complementary", name="Plan")).to_contain_text("chose the value of word")
    press(page, "I have read the values")
    assert printed(tailbook, finish(tailbook, start_run(page))["id"], "echo") == ["chosen"]


def test_the_api_docs_can_make_a_change(page):
    page.goto("/docs")
    page.get_by_placeholder("Filter by tag").fill("tokens")
    operation = page.locator("#operations-tokens-create_token")
    operation.get_by_role("button").first.click()
    with page.expect_response("**/api/v1/tokens") as reply:
        press(operation, "Execute")
    assert reply.value.status == httpx.codes.CREATED
