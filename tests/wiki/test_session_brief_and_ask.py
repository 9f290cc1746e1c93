import pytest

from hardwon.errors import BadInput
from hardwon.model import Excerpt
from hardwon.project.entries import lifecycle
from hardwon.project.sessions import ask
from hardwon.project.wiki import pages
from hardwon.project.wiki.compile import compile_
from hardwon.store import excerpts
from hardwon.wiki.session_brief import briefing
from tests.support.wiki import BASE, MONEY, SAFARI, STRIPE, TIMES, evidence, learn, learn_many


def briefed(box, **options):
    ws = box.open()
    with ws.db.read() as tx:
        return briefing(tx, ws.checkout, ws.settings, **options)


def test_an_empty_wiki_costs_no_tokens(box):
    evidence(box, MONEY)
    assert briefed(box).text == ""


def test_the_briefing_has_the_gist_the_pages_and_the_tools_and_follows_every_change(box):
    learn(box, MONEY)
    learn(box, TIMES)
    learn(box, SAFARI)
    compile_(box.open())
    assert set(briefed(box).entry_ids) == {1, 2, 3}
    box.write(f"{BASE}/context.md", "We sell socks. <private>At a loss.</private>")
    lifecycle.dismiss(box.open(), 2)
    text = briefed(box, servable=lambda claims: [claim for claim in claims if claim.id != 3]).text
    assert all(part in text for part in ("We sell socks.", f"{MONEY} (K001)", "key-decisions", "`search`"))
    assert not any(part in text for part in ("loss", TIMES, SAFARI))


def test_a_large_wiki_is_cut_to_the_limit_with_every_part_present(box):
    learn_many(box, 60)
    compile_(box.open())
    box.write(f"{BASE}/context.md", "A long introduction. " * 500)
    for number in range(100):
        box.write(f"{BASE}/pages/page-number-{number}.md", "Text.")
    text = briefed(box).text
    assert 1700 < len(text) <= 2000 and text.endswith("`feedback`.")
    assert all(part in text for part in ("A long introduction.", "of 60", "page-number-0", "key-decisions"))


def test_ask_cites_the_context_pages_entries_and_sessions(box):
    for text in (*STRIPE, SAFARI):
        learn(box, text)
    compile_(box.open())
    pages.save_context(box.open(), "## Office\n\nLunch is at noon.\n\n## Payments\n\nStripe webhooks go to billing.")
    pages.save_page(box.open(), "runbook", "# Runbook\n\nReplay Stripe webhooks from the dashboard.")
    with box.open().db.write() as tx:
        said = Excerpt(
            0, "", "exchange", "Why do Stripe webhooks time out?", "The proxy buffers.", tx.now, "codex", "s"
        )
        excerpts.save(tx, {"s:1": said})
    answer = ask.ask(box.open(), "How do we handle Stripe webhooks?")
    assert {each.id for each in answer.material} >= {"context", "runbook", "K001", "X001"}
    assert answer.pages[0] == "concept/stripe"
    assert "[K001]" in ask.as_text(answer) and "Lunch" not in ask.as_text(answer)


def test_ask_says_so_when_it_has_nothing_and_refuses_no_question(box):
    assert ask.as_text(ask.ask(box.open(), "Who wrote it?")).startswith("Nothing")
    with pytest.raises(BadInput):
        ask.ask(box.open(), " ? ")
