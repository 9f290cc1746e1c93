"""Each signal, on two cases that differ in it. A test here fails if the signal is broken or its weight is lost."""

import pytest

from hardwon.agents.hooks import HookCall
from hardwon.project.sessions import embed, inject
from hardwon.recall.inject import on_prompt
from hardwon.recall.inject.quote_scores import scored_quotes
from hardwon.recall.inject.quote_wording import as_prose
from hardwon.recall.inject.sources import vetted_sources, widen
from hardwon.recall.weights import FITTED, MatchSignals, QuoteSignals
from tests.support.recall import chat, teach

CAUSE = "The gallery thumbnails were blurry because the resizer scaled each picture twice."
ASKED = "gallery thumbnails blurry resizer"
# Log odds. A signal that moves them by less decides nothing.
NOTICEABLE = 0.1


def read(ws, tx, text, session="new", with_vectors=True):
    occasion = inject.occasion_of(ws, tx, HookCall("prompt", "claude-code", session_id=session, prompt=text))
    return occasion, on_prompt.read(occasion, text, embed.embedder_of(ws) if with_vectors else None)


def lead(signal, weights, better, worse):
    """How far the signal by itself puts the better case ahead."""
    return getattr(weights, signal) * (getattr(better, signal) - getattr(worse, signal))


# The question, the signal, the prompt that it favours and the one that it does not. Some are put in a begun session.
MATCHES = [
    ("related", "meaning", "the small pictures are out of focus", "the invoice is overdue"),
    ("related", "terms", ASKED, "gallery opening hours"),
    ("related", "support", ASKED, "gallery opening hours"),
    ("related", "unknown", ASKED, f"{ASKED} zeppelin marzipan oboe"),
    ("needed", "meaning", "the small pictures are out of focus", "the invoice is overdue"),
    ("needed", "support", ASKED, "gallery opening hours"),
    ("needed", "brief", "blurry thumbnails", f"{ASKED} picture scaled twice"),
    ("needed", "follows", ASKED, ("on invoices", ASKED)),
    ("needed", "news", ("on invoices", ASKED), ("on thumbnails", ASKED)),
    ("needed", "supplies", ASKED, f"{ASKED} @docs/notes.md"),
    ("needed", "symptom", f"{ASKED} fails", ASKED),
    ("needed", "release", f"{ASKED}, then cut a release", ASKED),
]


@pytest.mark.parametrize("gate", ["gate", "by_terms"])
def test_every_signal_of_a_match_counts(ws, gate):
    chat(ws, "Look at the gallery", CAUSE)
    chat(ws, "Send the invoice", "The invoice went to the customer.", session="on invoices")
    chat(ws, "List the gallery thumbnails", "The resizer has made twelve blurry ones.", session="on thumbnails")

    def signals(case):
        session, text = case if isinstance(case, tuple) else ("new", case)
        with ws.db.read() as tx:
            # Without vectors, a begun session is not turned away before its signals are known.
            _, reading = read(ws, tx, text, session, with_vectors=gate == "gate" and session == "new")
        return next(each.signals for each in reading.weighed if each.match.item.label == "X001")

    silent = []
    for question, signal, better, worse in MATCHES:
        if gate == "by_terms" and signal in ("meaning", "support"):
            continue
        weights = getattr(getattr(FITTED, gate), question).weights
        if lead(signal, weights, signals(better), signals(worse)) < NOTICEABLE:
            silent.append((question, signal))
    assert silent == []
    assert {signal for _, signal, _, _ in MATCHES} == set(MatchSignals._fields)


FILLER = "The picture folder holds one file for each product in the catalogue, sorted by the date of its upload. " * 4
# The signal, and words from the quote that it favours and from the one that it does not.
QUOTES = [
    ("meaning", "were blurry", "tax office"),
    ("terms", "were blurry", "tax office"),
    ("echoes", "were blurry", "tax office"),
    ("session", "were blurry", "wider margin"),
    ("age", "wider margin", "were blurry"),
    ("last_word", "Posters too", "Customers print"),
    ("branch", "wider margin", "were blurry"),
    ("early", "were blurry", "tax office"),
    ("closes", "tax office", "were blurry"),
    ("concludes", "were blurry", "wider margin"),
    ("specific", "scale_once", "wider margin"),
    ("taught", "Customers print", "Posters too"),
    ("research", "were blurry", "nightly job"),
]


def test_every_signal_of_a_quote_counts(box):
    box.commit()
    box.git("switch", "-qc", "margins")
    ws = box.open()
    paragraphs = [
        f"{CAUSE} Sharpening costs little on a modern phone, and the gallery keeps its layout.",
        FILLER,
        "Call `scale_once` from `resize.py` with `LANCZOS`.",
        FILLER,
        "Receipts go to the tax office on paper.",
    ]
    chat(ws, "Look at the gallery pictures please", "\n\n".join(paragraphs), days_ago=9)
    remarks = [
        "Customers print the gallery thumbnails on mugs, so they must be sharp.",
        "Posters too come out blurry from the gallery.",
    ]
    chat(ws, "Hello", "Hello.", remarks[0], "Noted.", remarks[1], "Noted.", days_ago=8)
    facts = ("A nightly job feeds the gallery thumbnails to the resizer.", "Blurry uploads are kept for a week.")
    teach(ws, "How the gallery works.", "discovery", origin="finding", title="Gallery", facts=facts, days_ago=7)
    chat(ws, "Space them out", "The gallery thumbnails have a wider margin.", days_ago=1, branch="margins")
    with ws.db.read() as tx:
        occasion, reading = read(ws, tx, ASKED)
        sources = vetted_sources(occasion, reading.weighed[:1])
        for each in reading.weighed[1:]:
            sources.allowed |= vetted_sources(occasion, [each]).allowed
        widen(occasion, sources, reading.weighed)
        scored = scored_quotes(occasion, sources)

    def signals(words):
        return next(each.signals for each in scored if words in as_prose(each.quote.first, None))

    leads = {signal: lead(signal, FITTED.quotes, signals(better), signals(worse)) for signal, better, worse in QUOTES}
    assert {signal: each for signal, each in leads.items() if each < NOTICEABLE} == {}
    assert set(leads) == set(QuoteSignals._fields)
