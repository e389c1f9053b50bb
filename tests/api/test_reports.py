import json
import re
from concurrent.futures import ThreadPoolExecutor

import pytest

from tests.harness.dump import everything_stored, holds
from tests.harness.people import anonymous, signed_in
from tests.harness.runs import ok, unique
from tests.harness.seeding import SeededTrial, new_name, scalar, seed_run, series, trial

MARKUP = "</script><img src=x onerror=go()><!--"


def seeded(rate, **columns):
    measured = [scalar("tool.throughput", rate), series("tool.throughput", [rate] * 5)]
    return seed_run(SeededTrial(measured), **columns)


@pytest.fixture(scope="module")
def runs(tailbook):
    return seeded(100, labels={"who": MARKUP}), seeded(150)


def pin(view, **query):
    return "\n".join(["```pin", f"show: {view}", *(f"{k}: {v}" for k, v in query.items()), "```\n"])


def create(tailbook, text, title="Findings"):
    return ok(tailbook.api.post("/reports", json={"title": title, "text": text}))


def resolved(tailbook, report):
    texts = [node["text"] for node in report["content"] if node["tag"] == "pin"]
    return [ok(tailbook.api.get("/pin", params={"text": text})) for text in texts]


def share(client, report):
    made = ok(client.post(f"/reports/{report['id']}/shares", json={"version": report["version"]}))
    return made["id"], made["link"].partition("#")[2]


def opened(tailbook, secret):
    with anonymous(tailbook) as nobody:
        return nobody.post("/shared", json={"secret": secret})


def test_a_note_has_an_author_who_alone_may_edit_it(tailbook, runs, member):
    path = f"/runs/{runs[0]}/notes"
    mine = ok(member.post(path, json={"text": "**cold** cache"}))
    theirs = ok(tailbook.api.post(path, json={"text": "seen"}))
    assert (mine["author"], mine["content"][0]["children"][0]["tag"]) == ("member", "strong")
    assert tailbook.api.put(f"/notes/{mine['id']}", json={"text": "warm"}).status_code == 403
    assert member.delete(f"/notes/{theirs['id']}").status_code == 403
    assert ok(member.put(f"/notes/{mine['id']}", json={"text": "warm"}))["edited_at"]
    assert [note["text"] for note in ok(member.get(path))] == ["warm", "seen"]
    ok(tailbook.api.delete(f"/notes/{mine['id']}"))
    for bad in (" \n", "x" * 20_001, "a\0b", pin("charts", select=1)):
        assert member.post(path, json={"text": bad}).status_code == 422
    assert [note["text"] for note in ok(member.get(path))] == ["seen"]


def test_of_editors_who_save_at_once_only_one_succeeds(tailbook):
    path = f"/reports/{create(tailbook, 'first')['id']}"

    def save(editor):
        return tailbook.api.put(path, json={"title": "T", "text": f"by {editor}", "based_on": 1})

    with ThreadPoolExecutor(6) as pool:
        statuses = [reply.status_code for reply in pool.map(save, range(6))]
    assert sorted(statuses) == [200] + [409] * 5
    winner = statuses.index(200)
    assert ok(save(winner))["version"] == 2  # as after a lost reply
    assert ok(tailbook.api.get(path))["text"] == f"by {winner}"
    assert ok(tailbook.api.get(path, params={"version": 1}))["text"] == "first"
    assert [version["version"] for version in ok(tailbook.api.get(f"{path}/versions"))] == [2, 1]


def test_additions_at_once_are_all_kept_and_none_is_swallowed(tailbook):
    path = f"/reports/{create(tailbook, '')['id']}"
    with ThreadPoolExecutor(4) as pool:
        list(pool.map(lambda word: ok(tailbook.api.post(f"{path}/append", json={"text": word})), "abcd"))
    assert sorted(ok(tailbook.api.get(path))["text"].split()) == list("abcd")
    ok(tailbook.api.post(f"{path}/append", json={"text": "```sh\nnever closed"}))
    assert tailbook.api.post(f"{path}/append", json={"text": pin("charts", select=1)}).status_code == 409


def test_a_pin_gives_what_its_view_gives_and_cites_its_runs(tailbook, runs):
    swept = seed_run(*(trial({"tool.throughput": 10 * clients}, clients=clients) for clients in (1, 2)))
    views = {
        "charts": {"select": list(runs), "start": 0, "end": 2.5, "band": True},
        "compare": {"base": runs[0], "candidate": [runs[1]]},
        "sweep": {"select": [swept], "view": "table", "colour": ""},
        "layers": {"select": [runs[0]]},
    }
    texts = [ok(tailbook.api.post("/pin", json={"view": v, "query": q}))["text"] for v, q in views.items()]
    linked, compared = seeded(1), seeded(1)
    links = f"[also](/runs/{linked}), {tailbook.url}/compare?run={linked}&run={compared}%3A%40cell%3D1"
    report = create(tailbook, "\n".join([*texts, links]))
    for (view, query), found in zip(views.items(), resolved(tailbook, report), strict=True):
        assert found[view] == ok(tailbook.api.get(f"/{view}", params=query))
    assert report["run_ids"] == [*runs, swept, linked, compared]
    citing = ok(tailbook.api.get("/reports", params={"run": linked}))["items"]
    assert [one["id"] for one in citing] == [report["id"]]


def test_a_pin_survives_parsing_again(tailbook):
    text = "".join(f"progress: {s}.0 s, 50{s}.0 tps, lat 1.000 ms stddev 0.100\n" for s in (1, 2, 3))
    run = ok(tailbook.api.post("/imports", json={"experiment": new_name(), "text": text}))
    selector = f"{run['id']}:@trial={run['trials'][0]['id']}"
    chart = ok(tailbook.api.get("/charts", params={"select": selector}))["charts"][0]
    report = create(tailbook, pin("charts", select=selector, chart=chart["id"]))
    ok(tailbook.api.post(f"/runs/{run['id']}/parse"))
    (found,) = resolved(tailbook, report)
    assert found["charts"]["charts"][0]["traces"][0]["y"] == [501, 502, 503]


def test_a_pin_that_does_not_resolve_says_why(tailbook, runs):
    trashed = seeded(1)
    ok(tailbook.api.delete(f"/runs/{trashed}"))
    causes = {
        pin("charts", select=10**15): "there is no run",
        pin("charts", select=trashed): "is in the trash",
        pin("charts", select=runs[0], chart="gone"): "'gone'",
        pin("charts", select=runs[0], colour="red"): "colour: a charts pin has only select",
        pin("charts", select=runs[0], pixels="many"): "pixels: ",
        pin("compare", base=runs[0]): "candidate: ",
        pin("users"): "needs one line `show:`",
        "```pin\nwords\n```\n": "is not a line like",
    }
    report = create(tailbook, "".join(causes))
    for cause, one in zip(causes.values(), resolved(tailbook, report), strict=True):
        assert cause in one["problem"]
    assert tailbook.api.get(f"/reports/{report['id']}/markdown").text.count("cannot be shown") == len(causes)


def test_a_report_past_a_limit_is_refused(tailbook):
    for text, limit in (("x" * 100_001, "100,000 characters"), (pin("charts", select=1) * 31, "30 pins")):
        reply = tailbook.api.post("/reports", json={"title": "T", "text": text})
        assert (reply.status_code, reply.json()["message"]) == (422, f"text: a report may have {limit}")


def test_reports_are_found_by_their_words_a_page_at_a_time(tailbook):
    word = unique("word")
    ids = [create(tailbook, f"{word} 100%")["id"], create(tailbook, "", title=word.upper())["id"]]
    first = ok(tailbook.api.get("/reports", params={"q": word, "limit": 1}))
    rest = ok(tailbook.api.get("/reports", params={"q": word, "cursor": first["next_cursor"]}))
    assert [one["id"] for one in first["items"] + rest["items"]] == ids[::-1]
    assert len(ok(tailbook.api.get("/reports", params={"q": f"{word} %"}))["items"]) == 1


def test_exports_hold_the_pins_and_keep_markup_as_text(tailbook, runs):
    pins = pin("compare", base=runs[0], candidate=runs[1]) + pin("charts", title="Rate", select=runs[0])
    report = create(tailbook, f"{MARKUP}\n\n{pins}", title=MARKUP)
    path = f"/reports/{report['id']}"
    markdown = tailbook.api.get(f"{path}/markdown").text
    assert "+50" in markdown
    assert f"[Rate](<{tailbook.url}/runs/{runs[0]}>)" in markdown
    assert not re.search(r"(?<!\\)<(img|/script)", markdown)

    page = tailbook.api.get(f"{path}/html").text
    assert (page.count("<script"), page.count("</script"), page.count("<!--")) == (2, 2, 0)
    document = json.loads(re.search(r'id="report">(.*?)</script>', page)[1])
    assert document["title"] == MARKUP
    assert document["pins"]["1"]["charts"]["charts"][0]["traces"][0]["y"] == [100] * 5


def test_a_link_shows_what_was_shared_and_nothing_later(tailbook, runs, member):
    experiment = new_name()
    shown = seeded(7, experiment=experiment, labels={"customer": "confidential"})
    pins = [f"latest:{experiment}", f"latest:{experiment}:branch=later", f"{shown}:customer=other", shown + 1]
    report = create(tailbook, "".join(pin("charts", select=one) for one in pins))
    _, secret = share(member, report)
    assert seeded(8, experiment=experiment, labels={"branch": "later"}) == shown + 1
    edit = {"title": "Private", "text": pin("charts", select=runs[1]), "based_on": 1}
    ok(tailbook.api.put(f"/reports/{report['id']}", json=edit))

    reply = opened(tailbook, secret)
    latest, *failing = ok(reply)["pins"].values()
    assert reply.json()["title"] == "Findings"
    assert [group["run_ids"] for group in latest["charts"]["groups"]] == [[shown]]
    assert [(bool(one["problem"]), one["charts"]) for one in failing] == [(True, None)] * 3
    assert not [text for text in ("confidential", "member", report["author"]) if text in reply.text]
    assert reply.headers["Cache-Control"] == "no-store"


def test_a_link_tells_of_an_exclusion_but_not_who_made_it(tailbook, member):
    run = seed_run(*(trial({"tool.throughput": 100 + n}, build=b) for n in range(3) for b in "ab"))
    ok(member.put(f"/runs/{run}/exclusions/1", json={"reason": "a backup ran"}))
    report = create(tailbook, pin("compare", base=f"{run}:build=a", candidate=f"{run}:build=b"))
    assert "member excluded" in json.dumps(resolved(tailbook, report))
    shared = opened(tailbook, share(member, report)[1]).text
    assert "a backup ran" in shared
    assert "member" not in shared


def test_a_link_is_stored_hashed_opens_nothing_else_and_can_be_revoked(tailbook, member):
    report = create(tailbook, "words")
    path = f"/reports/{report['id']}"
    (first_id, first), (_, second) = share(member, report), share(member, report)
    assert not holds(everything_stored(tailbook), first)
    assert first not in member.get(f"{path}/shares").text
    with anonymous(tailbook) as nobody:
        assert nobody.get(path, headers={"Authorization": f"Bearer {first}"}).status_code == 401

    ok(member.delete(f"{path}/shares/{first_id}"))
    assert (opened(tailbook, first).status_code, opened(tailbook, second).status_code) == (404, 200)
    ok(member.delete(path))
    assert member.post(f"{path}/append", json={"text": "more"}).status_code == 409
    assert not ok(member.post(f"{path}/restore"))["trashed"]
    assert opened(tailbook, second).status_code == 404


def test_the_links_of_someone_who_has_left_stop_working(tailbook):
    with signed_in(tailbook, "member") as leaver:
        _, secret = share(leaver, create(tailbook, "words"))
    ok(tailbook.api.patch(f"/users/{leaver.user['id']}", json={"archived": True}))
    assert opened(tailbook, secret).status_code == 404
