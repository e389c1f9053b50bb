import pytest

from tests.harness.people import anonymous, signed_in
from tests.harness.runs import ok, unique


@pytest.mark.parametrize("change", [{"archived": True}, {"role": "member"}])
def test_an_admins_links_end_when_they_stop_being_one(tailbook, change):
    with signed_in(tailbook, "admin") as staying, signed_in(tailbook, "admin") as leaving:

        def invite(admin):
            invitation = {"email": f"{unique('new')}@example.com", "role": "admin"}
            return "/join/look-up", ok(admin.post("/invitations", json=invitation))["link"]

        reset = ok(leaving.post(f"/users/{staying.user['id']}/reset"))["link"]
        links = [invite(staying), invite(leaving), ("/reset/look-up", reset)]

        def statuses_after(change):
            ok(staying.patch(f"/users/{leaving.user['id']}", json=change))
            with anonymous(tailbook) as stranger:
                return [
                    stranger.post(path, json={"secret": link.partition("#")[2]}).status_code
                    for path, link in links
                ]

        assert statuses_after({"role": "admin"}) == [200, 200, 200]
        assert statuses_after(change) == [200, 404, 404]
        assert statuses_after({"role": "admin", "archived": False}) == [200, 404, 404]
