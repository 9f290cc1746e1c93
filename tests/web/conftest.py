from datetime import timedelta

import pytest

from hardwon.model import Excerpt
from hardwon.project.entries import add, lifecycle
from hardwon.project.wiki import pages
from hardwon.project.wiki.compile import compile_
from hardwon.store import excerpts
from hardwon.store.sessions import injections, transcripts
from hardwon.store.sessions.bookmarks import Session
from hardwon.store.sessions.injections import Candidate, InjectionRecord


@pytest.fixture
def fill(box):
    """Puts one of everything into the sandbox's project, with `text` wherever a user's words can go.

    K001 is compiled, K002 is compiled and stale, K003 and K004 conflict, and K005 is flagged.
    """

    def fill(text="plain words"):
        box.commit("Begin", {"src/orders.py": "def total(): ...\n"})
        ws = box.open()
        add.add(ws, f"Prices in src/orders.py are integer cents, because floats lose pennies. {text}", "decision")
        add.add(ws, f"{text}: the payment webhook fires twice when `STRIPE_RETRY` is set.", "bug", tags=(text,))
        pages.save_context(ws, f"We sell shoes. {text}")
        pages.save_page(ws, "guides/releasing", f"Tag the commit; see K001 and [[key-decisions]].\n\n{text}", text)
        compile_(ws)
        box.clock.advance(days=31)
        add.add(ws, f"The checkout request timeout is 30 seconds in production. {text}", "convention")
        add.add(ws, f"The checkout request timeout is 60 seconds in production. {text}", "convention")
        add.add(ws, "Invoices are rendered by `weasyprint` in the billing worker.", "dependency", title=text)
        lifecycle.give_feedback(ws, 5, "needs_update", text)
        with ws.db.write() as tx:
            said = Excerpt(
                0, "", "exchange", f"Why is the basket slow? {text}", text, tx.now, text, "s1", files=(text,)
            )
            excerpts.save(tx, {"one": said})
            transcripts.save_sessions(tx, [Session("s1", text, text, tx.now)])
            weighed = (Candidate("K001", text, 0.83, "injected", 0.61, ("cents", text)),)
            firing = InjectionRecord(
                *(tx.now - timedelta(minutes=1), "claude-code", "s1", "prompt", f"How are prices kept? {text}"),
                *(text, 0.4, weighed, ("K001",), f"Prices are integer cents. {text}", 52, 0, 17.0),
            )
            injections.record(tx, firing)
        return ws

    return fill


@pytest.fixture
def every_page():
    """The dashboard's pages for what `fill` makes."""
    return [
        *("", "/entries", "/entries?q=basket", "/entries/new", "/entries/1/edit", "/entries/5/edit", "/entries/X001"),
        *(f"/entries/{number}" for number in range(1, 6)),
        *("/context", "/context/edit", "/context/history", "/wiki", "/wiki/key-decisions", "/wiki/guides/releasing"),
        *("/wiki-editor", "/wiki-editor?slug=guides/releasing", "/review"),
        *("/settings", "/settings/logs", "/settings/members", "/compile", "/compile?afresh=true", "/review/dismiss"),
        *(
            "/versions",
            "/versions?slug=guides/releasing",
            "/review/gaps",
            "/sessions",
            "/sessions/s1",
            "/settings/forget",
        ),
    ]
