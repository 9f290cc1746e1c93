from hardwon.checkout.repository import KNOWLEDGE_BASE
from hardwon.project.entries import add, detail, lifecycle
from hardwon.project.wiki.compile import compile_
from tests.support.claude_sessions import ClaudeSession, learnt


def test_a_listing_marks_what_is_disputed_and_what_this_checkout_lacks(box):
    add.add(box.open(), "Invoices are rounded per line and never per total.", "convention")
    compile_(box.open())
    box.commit()
    next((box.repo / KNOWLEDGE_BASE / "nodes").rglob("*.md")).unlink()
    for seconds in (30, 60):
        add.add(box.open(), f"The timeout for outbound calls is {seconds}s.", "decision")
    ws = box.open()
    assert detail.states_of(ws, lifecycle.list_entries(ws)) == [
        "evidence, disputed",
        "claim, disputed",
        "claim, compiled, not in this checkout",
    ]


def test_a_findings_first_fact_is_shown_once(box):
    ClaudeSession(box).user("Look around.").explores("Map the queue", "Jobs wait in Redis for an hour.")
    [entry] = learnt(box)
    assert detail.as_text(detail.detail(box.open(), entry.id)).count("Jobs wait in Redis for an hour.") == 1
