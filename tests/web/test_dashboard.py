import html
import json
import re

import pytest

from hardwon.project import settings
from hardwon.project.entries import add, lifecycle
from hardwon.project.team import members
from hardwon.project.wiki import pages
from hardwon.store import preferences
from tests.support.web import Visitor, Web

pytestmark = pytest.mark.both_engines


@pytest.fixture
def ws(fill):
    return fill()


@pytest.fixture
def ana(box, ws):
    return Visitor(Web(box), ws.db.project_id, admin=True)


def listed(reply):
    return [int(number) for number in re.findall(r'id="entry-(\d+)"', reply.text)]


def undo(visitor, reply):
    form = reply.text.partition('id="toast"')[2]
    fields = dict(re.findall(r'name="(\w+)" value="(.*?)"', form))
    return visitor.client.post(re.search(r'action="(.*?)"', form)[1], data=fields)


@pytest.mark.parametrize("role", ["reader", "admin"])
def test_every_link_leads_to_a_page_that_opens(box, ws, role):
    members.put_member(ws, "bo", role)
    visitor = Visitor(Web(box), ws.db.project_id, "bo")
    waiting, seen = [visitor.base], {visitor.base}
    while waiting:
        reply = visitor.client.get(waiting.pop())
        assert reply.status_code == 200, reply.url
        assert role == "admin" or not re.search(
            r'action="/projects/\w+/(?!(settings|settings/logs|entries|sessions|compile)")', reply.text
        )
        links = {html.unescape(link) for link in re.findall(r'(?:href|src)="(/[^"#]*)', reply.text)} - seen
        waiting += links
        seen |= links
    assert len(seen) > 30


def test_an_empty_project_says_what_to_do_on_every_page(box):
    web = Web(box)
    visitor = Visitor(web, web.project())
    for path in (
        "",
        "/entries",
        "/sessions",
        "/compile",
        "/context",
        "/context/history",
        "/wiki",
        "/review",
        "/settings/logs",
    ):
        assert 'class="card empty"' in visitor.get(path).text, path
    assert 'id="pending"' not in visitor.get().text


def test_entries_are_filtered_searched_and_found_by_id(ana):
    assert listed(ana.get("/entries")) == [5, 4, 3, 2, 1]
    assert listed(ana.get("/entries?type=convention&q=60")) == [4]
    assert listed(ana.get("/entries?show=stale")) == [2]
    assert listed(ana.get("/entries?q=K002")) == [2]
    assert "X001" in ana.get("/entries?q=basket").text


def test_a_long_list_goes_on_over_the_page_with_its_filter(ana, ws):
    for number in range(31):
        add.add(ws, f"Scribble {number}", "pattern", claim_class="note")
    first = ana.get("/entries?show=notes")
    following = html.unescape(re.search(r'href="([^"]*)">Next', first.text)[1])
    assert listed(first) + listed(ana.client.get(following)) == list(range(36, 5, -1))


def test_each_action_on_an_entry_takes_effect(ana, ws):
    def entry(number):
        return lifecycle.get_entry(ws, number)

    pinned = ana.post("/entries/2/pin")
    assert entry(2).pinned
    undo(ana, pinned)
    assert entry(2).freshness_class == "stale"
    ana.post("/entries/2/refresh")
    assert entry(2).active
    ana.post("/entries/new", content="be careful", entry_type="bug", confidence="0.3", tags="a, b")
    assert (entry(6).claim_class, entry(6).tags) == ("evidence", ("a", "b"))
    ana.post("/entries/6/promote")
    edited = ana.post("/entries/6/edit", content="One\r\nTwo", entry_type="pattern", confidence="1")
    assert (entry(6).claim_class, entry(6).content, entry(6).entry_type) == ("claim", "One\nTwo", "pattern")
    assert "It said: be careful" in edited.text
    ana.post("/entries/6/supersede", successor="K001", reason="Vague")
    assert entry(6).superseded_by == 1
    assert ana.post("/entries/6/forget").status_code == 200
    assert ana.get("/entries/6").status_code == 404


def test_feedback_puts_an_excerpt_under_review_until_it_is_overruled(ana):
    ana.post("/entries/X001/feedback", kind="wrong", content="It was the cache")
    assert "It was the cache" in ana.get("/review").text
    ana.post("/entries/X001/overrule")
    assert "It was the cache" not in ana.get("/review").text


def test_dismissing_stale_entries_can_be_undone_at_once(ana, ws, box):
    add.add(ws, "The `basket` cache may be what makes checkout slow.", "discovery", confidence=0.3)
    box.clock.advance(days=91)
    ana = Visitor(Web(box), ws.db.project_id, admin=True)
    assert listed(ana.get("/review/dismiss?which=doubtful")) == [6]
    reply = ana.post("/review/dismiss", which="doubtful", ids=["6", "5"])
    assert not lifecycle.get_entry(ws, 5).dismissed
    assert lifecycle.get_entry(ws, 6).dismissed
    assert "Restored K006." in undo(ana, reply).text
    assert lifecycle.get_entry(ws, 6).claim_class == "evidence"


def test_a_new_page_does_not_replace_one_of_the_same_slug(ana, ws):
    reply = ana.post("/wiki-editor", slug="guides/releasing", content="Mine.", version=pages.ABSENT)
    assert reply.status_code == 409
    assert "Mine.</textarea>" in reply.text
    assert "Tag the commit" in pages.get_page(ws, "guides/releasing").content


def test_an_edit_of_a_page_deleted_meanwhile_is_kept_in_the_editor(ana, ws):
    version = pages.get_page(ws, "guides/releasing").version
    ana.post("/wiki-delete", slug="guides/releasing", version=version)
    reply = ana.post("/wiki-editor", slug="guides/releasing", content="Mine.", version=version)
    assert (reply.status_code, "Mine.</textarea>" in reply.text) == (409, True)


def test_only_changed_settings_become_personal(ana, ws):
    form = {"context_injection": "on", "show_injections": "on", "search_scope": "7d", "knowledge_types": ["bug"]}
    form["reminders"] = "on"
    form |= {"max_injected_entries": "5", "kb_max_context_words": "2000", "redact.terms": "A, Inc\r\nB"}
    ana.post("/settings", shown=json.dumps(settings.editable(ws)), **form)
    assert preferences.load(ws.db.store, ws.db.project_id) == {
        "knowledge_types": ["bug"],
        "redact.terms": ["A, Inc", "B"],
    }


def test_removing_a_member_can_be_undone(ana, ws):
    ana.post("/settings/members", user="bo", role="reader")
    removed = ana.post("/settings/members/remove", user="bo")
    assert members.list_members(ws) == []
    undo(ana, removed)
    assert members.list_members(ws) == [members.Member("bo", "reader")]


def test_bad_input_to_any_page_is_a_client_error(ana):
    for path in ("/entries?show=x", "/entries?type=x", "/entries?offset=-1", "/entries/99", "/entries/key-decisions"):
        assert 400 <= ana.get(path).status_code < 500, path
    assert ana.get("/context/history?number=99").status_code == 404
    assert ana.post("/entries/new", content="x", entry_type="bug", confidence="nan").status_code == 400
    assert ana.post("/entries/1/feedback", kind="wrong", content="\0").status_code == 422
    assert ana.post("/review/1", resolution="toss").status_code == 400
    assert ana.post("/settings", shown='{"max_injected_entries": 5}', max_injected_entries="many").status_code == 400
    for shown in ("[", "[]", '{"redact.terms": {}}'):
        assert ana.post("/settings", shown=shown).status_code == 400
    assert ana.post("/review/restore", time="soon").status_code == 422
    assert ana.post("/compile/undo", number=str(10**30)).status_code == 409
    assert ana.get("/sessions/unknown").status_code == 404
