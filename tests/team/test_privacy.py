"""What leaves a machine."""

from typing import get_args

from pydantic import BaseModel

from hardwon.project.entries import add, lifecycle
from hardwon.project.team import login
from hardwon.project.wiki.compile import compile_
from hardwon.team.connection import Connection
from hardwon.team.wire import Push
from tests.support.claude_sessions import ClaudeSession, synced

LEAVES = {
    "Push": "protocol client batch claims feedback conflicts texts",
    "ClaimChange": "claim base",
    "SharedClaim": "uid node_id entry_type title content facts tags paths anchors confidence pinned compiled "
    "created_at last_relevant_at dismissed superseded_by supersession_reason earlier",
    "SharedFact": "number text",
    "SharedAnchor": "path symbol digest fact",
    "SharedFeedback": "uid claim fact type content time voice settled author",
    "SharedConflict": "one other resolution",
    "SharedText": "slug title content deleted base",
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
    ana, sent, push = crew.member("ana"), [], Connection.push
    monkeypatch.setattr(
        Connection, "push", lambda self, batch: sent.append(batch.model_dump_json()) or push(self, batch)
    )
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
