"""A correction brings a reminder, the model records the lesson, and the next session gets it."""

import pytest

from tests.clients.test_real_clients import CLAUDE_CONNECTS, CODEX_CONNECTS
from tests.support.claude_sessions import stored_entries, stored_excerpts
from tests.support.clients import claude, codex, gained, set_up, wait_for
from tests.support.scripted_model import Use

CORRECTION = "No, that's wrong. Go through the ledger for that."
LESSON = "Refunds are made with `ledger.refund`, because a direct call to the payment gateway skips the books."
OLDER = "The payment gateway takes up to a day to settle refunds with the ledger."
RECORD = {"content": LESSON, "entry_type": "convention"}
RECORDS = {
    "claude-code": (claude, CLAUDE_CONNECTS, Use("mcp__hardwon__add_knowledge", RECORD)),
    "codex": (codex, CODEX_CONNECTS, Use("add_knowledge", RECORD, namespace="mcp__hardwon")),
}


@pytest.mark.parametrize("agent", RECORDS)
def test_a_correction_becomes_a_lesson_for_the_next_session(box, model, agent):
    run, connects, records = RECORDS[agent]
    set_up(box, agent, needing=[run.__name__])
    box.must("add", OLDER, "--type", "discovery")
    requests = run(box, model, CORRECTION, connects, records, "Changed.")
    assert [request.text.count("<hardwon-reminder>") for request in (requests[0], requests[-1])] == [1, 1]
    assert gained(requests, "Nearest existing entry: [K001]")
    wait_for(box, "skips the books")

    (asked,) = run(box, model, "Add refunds for gift cards. Can they call the payment gateway directly?", "No.")
    assert "skips the books" in asked.text and "<hardwon-reminder>" not in asked.text
    box.must("sync")
    assert [entry.content for entry in stored_entries(box)] == [OLDER, LESSON]
    assert not any("add_knowledge" in excerpt.said + excerpt.reply for excerpt in stored_excerpts(box))
    assert box.json("stats")["reminders"] == 1
