from pathlib import Path

import pytest

from hardwon.cli.commands import compile as compile_command
from hardwon.errors import BadInput, NotFound
from hardwon.model import Anchor
from hardwon.project.entries import lifecycle
from hardwon.project.wiki import pages
from tests.support.drafts import finding, overheard, take
from tests.support.sandbox import editor
from tests.support.wiki import MONEY, SAFARI, TIMES, learn, shown

FACTS = ("A session lasts 30 minutes.", "Cookies are signed.\nThe key rotates.", "Tokens are opaque.")


@pytest.fixture
def editing(box, monkeypatch):
    def set_editor(script):
        for name, value in editor(box, script).items():
            monkeypatch.setenv(name, value)

    return set_editor


def facts(ws):
    return {fact.number: fact.text for fact in lifecycle.get_entry(ws, 1).facts}


def test_an_entry_is_corrected_by_flags_or_in_the_editor_and_its_node_follows(run, ws, box, editing):
    run("add", MONEY, "-t", "decision")
    node_id = run("compile", "--json")["published"][0]["node_id"]
    assert f"[[{node_id}]]" in run("entries")
    assert run("edit", "K001", "--text", "-", "--type", "convention", "--tag", "time", stdin=TIMES) == "Saved K001.\n"
    editing("draft.write_text(draft.read_text().replace('UTC', 'GMT'))")
    assert run("edit", node_id) == "Saved K001.\n"
    assert run("edit", "1") == "Nothing changed in K001.\n"
    entry = lifecycle.get_entry(ws, 1)
    assert (entry.content, entry.entry_type, entry.tags) == (TIMES.replace("UTC", "GMT"), "convention", ("time",))
    assert entry.content in next(box.repo.rglob(f"{node_id}.md")).read_text()


def test_a_name_is_a_page_if_there_is_one_or_if_it_can_be_no_entrys(run, ws):
    run("add", MONEY, "-t", "decision")
    pages.save_page(ws, "1", "Chapter one.")
    for slug in ("1", "2024"):
        assert "Saved the page" in run("edit", slug, "--text", "Plans.")
    with pytest.raises(NotFound, match="no entry K999"):
        run("edit", "K999", "--text", "A typo must not make a page.")
    assert lifecycle.get_entry(ws, 1).content == MONEY


def test_a_finding_opens_as_its_facts_and_each_can_be_named(run, ws, editing):
    take(ws, finding(ws, "How sessions work", *FACTS))
    editing("draft.write_text(draft.read_text().replace('30', '45').replace('K001.3 Tokens are opaque.', ''))")
    run("edit", "K1")
    assert facts(ws) == {1: "A session lasts 45 minutes.", 2: FACTS[1]}
    editing("draft.write_text(draft.read_text().upper())")
    assert run("edit", "K1.2") == "Saved K001.2.\n"
    assert "Restored K001.3" in run("dismiss", "K1.3", "--undo")
    assert "Dropped K001.1" in run("dismiss", "K1.1")
    assert facts(ws) == {2: FACTS[1].upper(), 3: FACTS[2]}
    assert "it said: A session lasts 30 minutes." in run("detail", "K1", "--section", "history")


@pytest.mark.parametrize("flag", ["--title", "--type", "--tag"])
def test_naming_one_fact_changes_nothing_of_the_whole_finding(run, ws, flag):
    take(ws, finding(ws, "How sessions work", *FACTS))
    before = lifecycle.get_entry(ws, 1)
    with pytest.raises(BadInput, match="is one fact"):
        run("edit", "K1.2", flag, "bug")
    assert lifecycle.get_entry(ws, 1) == before


@pytest.mark.parametrize("typed", ["Stray words.\\nK001.1 One.", "K001.1 One.\\nK001.1 Two.", "K001.9 New."])
def test_a_list_of_facts_that_cannot_be_read_saves_nothing_and_keeps_the_draft(run, ws, editing, typed):
    take(ws, finding(ws, "How sessions work", *FACTS))
    editing(f"draft.write_text('{typed}')")
    with pytest.raises((BadInput, NotFound)) as refusal:
        run("edit", "K1")
    assert Path(refusal.value.hint.rpartition("Your text is in ")[2][:-1]).read_text() == typed.replace("\\n", "\n")
    assert tuple(facts(ws).values()) == FACTS


def test_review_shows_each_fact_with_its_source_and_code_and_acts_on_it_alone(run, box):
    box.commit("Begin", {"auth.py": "SIGNED = True\n"})
    ws = box.open()
    take(ws, finding(ws, "How sessions work", *FACTS, anchors=(Anchor("auth.py", digest="old", fact=2),)))
    for number in (1, 2, 3):
        run("feedback", f"K1.{number}", "wrong", f"Complaint {number}.")
    screen = run("review", "--ask", stdin="e\nA session lasts an hour.\ns\nd\n")
    second = screen.split(" to go")[2]
    for part in ("The key rotates.", "subagent, claude-code, session s1", "has changed since: auth.py", "Complaint 2."):
        assert part in second
    assert FACTS[2] not in second and "1 left to review" in screen
    assert facts(ws) == {1: "A session lasts an hour.", 2: FACTS[1]}


def test_review_can_edit_a_side_of_a_conflict_and_asks_again_while_it_lasts(run):
    for seconds in (30, 60):
        run("add", f"The gateway timeout is {seconds}s for every request.", "-t", "decision")
    answers = f"e\nn\nThe gateway timeout is 90s for every request.\ne\nn\n{TIMES}\n"
    screen = run("review", "--ask", stdin=answers)
    assert "90s against 30s" in screen and "Nothing left to review." in screen


def test_compile_publishes_what_was_edited_on_the_way_and_can_be_undone(run, ws, box, monkeypatch):
    monkeypatch.setattr(compile_command, "at_terminal", lambda: True)
    take(ws, overheard(ws, MONEY))
    take(ws, overheard(ws, SAFARI))
    screen = run("compile", stdin=f"?\ne\n{TIMES}\ny\ns\n")
    assert "Source: " in screen and "K001 [[practice-all-timestamps" in screen
    assert TIMES in shown(box) and MONEY not in shown(box) and SAFARI not in shown(box)
    assert "1 entry unpublished" in run("compile", "--undo")
    assert [entry["id"] for entry in run("entries", "--pending", "--json")] == [2, 1]


def test_dismiss_stale_can_be_looked_at_first_and_undone(run, ws):
    take(ws, overheard(ws, MONEY, days_ago=100, confidence=0.3))
    assert "K001" in run("dismiss-stale", "--dry-run") and not lifecycle.get_entry(ws, 1).dismissed
    assert run("dismiss-stale", "--claims") == "Nothing to dismiss.\n"
    assert "Dismissed 1 entry." in run("dismiss-stale")
    assert run("dismiss-stale", "--undo", "--json") == {"restored": [1]}


def test_dismiss_stale_points_to_the_stale_claims_that_it_leaves(run, box):
    box.clock.advance(days=-31)
    learn(box, SAFARI, "bug")
    assert "`hardwon dismiss-stale --claims` takes the 1 stale claim" in run("dismiss-stale")
