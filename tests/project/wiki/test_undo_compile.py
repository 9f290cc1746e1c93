import pytest

from hardwon.errors import Refused
from hardwon.project.entries import lifecycle
from hardwon.project.wiki.compile import compile_, fingerprint, history, preview, rebuild
from hardwon.project.wiki.undo_compile import undo_compile
from hardwon.store.team import agreements
from tests.support.nodes import status
from tests.support.wiki import MONEY, SAFARI, TIMES, evidence, learn, shown


@pytest.mark.both_engines
@pytest.mark.parametrize("publish", [compile_, rebuild])
def test_undoing_leaves_the_wiki_the_files_and_what_is_pending_as_they_were(box, publish):
    learn(box, MONEY)
    compile_(box.open())
    box.commit()
    learn(box, TIMES)
    evidence(box, SAFARI)
    context = shown(box)
    first = publish(box.open())
    undone = undo_compile(box.open(), first.id)
    assert [(entry.id, entry.claim_class) for entry in undone] == [(2, "claim"), (3, "evidence")]
    assert (shown(box), status(box), len(history(box.open()))) == (context, "", 1)
    again = compile_(box.open())
    assert [entry.node_id for entry in again.published] == [entry.node_id for entry in first.published]
    assert len(status(box).splitlines()) == 2


def test_only_the_latest_can_be_undone_and_not_once_the_team_has_it(box, ws):
    with pytest.raises(Refused, match="Nothing has been compiled"):
        undo_compile(ws)
    for text in (MONEY, TIMES):
        entry = learn(box, text)
        compile_(ws)
    with pytest.raises(Refused, match="Only the latest"):
        undo_compile(ws, 1)
    with ws.db.write() as tx:
        agreements.save(tx, "claim", {entry.uid: agreements.Agreement()})
    with pytest.raises(Refused, match="reached the team server"):
        undo_compile(ws)


@pytest.mark.parametrize("afresh", [False, True])
def test_what_arrives_or_is_reworded_after_the_preview_is_not_published(box, ws, afresh):
    evidence(box, MONEY)
    evidence(box, TIMES)
    seen = [fingerprint(entry) for entry in preview(ws, afresh=afresh).entries]
    lifecycle.edit_entry(ws, 2, content="The office is closed on Fridays in August.")
    evidence(box, SAFARI)
    done = compile_(ws, shown=seen, afresh=afresh)
    assert [entry.id for entry in done.published] == [1]
    assert done.notices == ("Left out: 1 entry that changed, or got published, meanwhile.",)
