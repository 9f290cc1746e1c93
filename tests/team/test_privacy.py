"""What leaves a machine."""

from typing import get_args

from pydantic import BaseModel

from hardwon.project import personal
from hardwon.project.entries import add, lifecycle
from hardwon.project.team import login
from hardwon.project.wiki import pages
from hardwon.project.wiki.compile import compile_
from hardwon.team.wire import Push
from tests.support import recall
from tests.support.claude_sessions import ClaudeSession, synced
from tests.support.team import recorded_pushes

LEAVES = {
    "Push": "protocol client batch seen claims feedback conflicts texts versions commits forgotten",
    "ClaimChange": "claim base",
    "SharedClaim": "uid node_id entry_type title content facts tags paths anchors confidence pinned compiled "
    "created_at last_relevant_at dismissed superseded_by supersession_reason earlier stamps",
    "SharedFact": "number text",
    "SharedAnchor": "path symbol digest fact",
    "SharedFeedback": "uid claim fact type content time voice settled author",
    "SharedConflict": "one other resolution",
    "SharedText": "slug title content deleted base earlier",
    "SharedVersion": "uid slug version title content base base_text action aside author time resent",
}


def fields_under(shape):
    if not (isinstance(shape, type) and issubclass(shape, BaseModel)):
        return {name: fields for inner in get_args(shape) for name, fields in fields_under(inner).items()}
    found = {shape.__name__: " ".join(shape.model_fields)}
    for field in shape.model_fields.values():
        found |= fields_under(field.annotation)
    return found


def test_these_fields_and_no_others_can_leave():
    assert fields_under(Push) == LEAVES


def test_nothing_leaves_before_login_or_after_logout(crew):
    ana = crew.machine("ana")
    ana.publish("The ledger table in db/ledger.sql is append only; a correction is a new row.")
    assert ana.exchange() is None
    ana.join(crew.url, crew.web.token("ana"))
    assert login.logout(ana.open())
    assert ana.exchange() is None
    assert lifecycle.list_entries(crew.on_server()) == []


def test_excerpts_evidence_quotes_and_uncompiled_claims_stay(crew, monkeypatch):
    ana, sent = crew.member("ana"), recorded_pushes(monkeypatch)
    session = ClaudeSession(ana, branch="secret-branch")
    session.user("Good grief, my zucchini. From now on, always run migrations through scripts/migrate.sh in this repo.")
    session.agent("Understood. My private musing about the artichoke stays here, with the rest of this conversation.")
    session.explores("Find the tax code", "- The rutabaga tax is computed in tax/rates.py by the function rate_for.")
    synced(ana)
    compile_(ana.open())
    pending = add.add(ana.open(), "The kohlrabi importer in tools/load.py needs a VPN.", "bug").entry
    for item in (pending.id, "X1"):
        lifecycle.give_feedback(ana.open(), item, "useful", "Parsnip remark.")
    ana.exchange()
    everything = "".join(sent)
    assert "scripts/migrate.sh" in everything
    private = ["zucchini", "artichoke", "rutabaga", "kohlrabi", "Parsnip", "secret-branch", session.id, str(ana.root)]
    assert [word for word in private if word in everything] == []


def test_personal_rules_stay_however_they_were_recorded_and_used(crew, monkeypatch):
    ana, sent = crew.member("ana"), recorded_pushes(monkeypatch)
    ClaudeSession(ana).user("In every project, always name the fixtures after a zucchini variety.")
    synced(ana)
    own = personal.beside(ana.open())
    add.add(own, "Always write Python docstrings in the artichoke style.", "convention")
    lifecycle.give_feedback(own, "P002", "useful", "Parsnip remark.")
    assert "artichoke" in recall.prompt(ana.open(), "Add docstrings to the Python functions")
    ana.publish("The ledger table in db/ledger.sql is append only; a correction is a new row.")
    compile_(ana.open())
    ana.exchange()
    assert "ledger" in "".join(sent) and lifecycle.count_entries(own) == 2
    assert [word for word in ("zucchini", "artichoke", "Parsnip") if word in "".join(sent)] == []


def test_no_home_path_leaves_by_any_way(crew, monkeypatch):
    ana, sent = crew.member("ana"), recorded_pushes(monkeypatch)
    places = f"/home/ana.lopez/clients, C:\\Users\\ana.lopez\\clients and {ana.repo}/tests"
    old = ana.publish(f"The fixtures are generated into {places} before the suite runs, as they are too large for git.")
    new = ana.publish("The fixtures are downloaded by tests/fetch.py, because generating them took an hour.")
    ana.do("edit_entry", old, title="In /home/ana.lopez/clients", tags=["/Users/ana.lopez/x"])
    ana.do("give_feedback", old, "outdated", f"Not in {places} any more.")
    ana.do("supersede", old, ana.entry(new).id, f"Gone from {places}.")
    pages.save_page(ana.open(), "fixtures", f"Look in {places}.", "In /home/ana.lopez/clients")
    pages.save_context(ana.open(), f"Mind {places}.")
    ana.commit(files={".ai/knowledge-base/pages/by-hand.md": f"By hand: {places}."})
    ana.exchange()
    everything = "".join(sent)
    assert all(words in everything for words in ("generated into ~/clients", "Gone from ~", "Not in ~", "By hand: ~"))
    assert "lopez" not in everything and str(ana.root) not in everything
