"""Putting knowledge into a project, and firing injection at it in-process."""

import uuid
from dataclasses import replace
from datetime import timedelta

from hardwon.agents.hooks import HookCall
from hardwon.checkout.anchors.record import with_anchors
from hardwon.knowledge import add
from hardwon.model import Draft, Excerpt, Source
from hardwon.project.sessions import embed, inject
from hardwon.store import excerpts

CENTS = "Always store money amounts as integer cents, never as floats."
ABOUT_CENTS = "Add a discount field to orders. How should the money amounts be stored?"


def configured(ws, **settings):
    return replace(ws, settings=replace(ws.settings, **settings))


def without_model(ws):
    return configured(ws, embedding_model=str(ws.home / "no model here"))


def embedded(ws):
    if ws.settings.embedding_model.startswith("Xenova"):
        assert embed.embed_all(ws) is None


def teach(ws, content, entry_type="convention", *, days_ago=0, origin="person", session=None, branch=None, **fields):
    source = Source(ws.db.clock() - timedelta(days=days_ago), "person", session=session, branch=branch)
    drafts = with_anchors(ws.checkout, [Draft(content, entry_type, origin, source=source, **fields)])
    with ws.db.write() as tx:
        entry = add.add(tx, drafts[0]).entry
    embedded(ws)
    return entry


def chat(ws, *turns, days_ago=3, session=None, branch=None):
    """`turns` alternate between the person and the agent."""
    session, start = session or uuid.uuid4().hex, ws.db.clock() - timedelta(days=days_ago)
    pairs = zip(turns[::2], [*turns[1::2], ""], strict=False)
    made = {
        f"{session}:{at}": Excerpt(
            0, "", "exchange", said, reply, start + timedelta(minutes=at), "claude-code", session, at, branch=branch
        )
        for at, (said, reply) in enumerate(pairs)
    }
    with ws.db.write() as tx:
        saved = excerpts.save(tx, made)
    embedded(ws)
    return saved


def fire(ws, kind, session=None, **fields):
    fields.setdefault("cwd", ws.checkout.root)
    injection = inject.inject(ws, HookCall(kind, "claude-code", session_id=session or uuid.uuid4().hex, **fields))
    injection.finish()
    return injection


def fire_with(ws, weights, text, session=None):
    """A prompt, decided with other weights than the fitted ones."""
    call = HookCall("prompt", "claude-code", session_id=session or uuid.uuid4().hex, prompt=text, cwd=ws.checkout.root)
    injection = inject.inject(ws, call, lambda occasion: replace(occasion, weights=weights))
    injection.finish()
    return injection


def prompt(ws, text, session=None, **fields):
    return fire(ws, "prompt", session, prompt=text, **fields).text


def last_firing(ws):
    return inject.injection_log(ws, limit=1)[0]


def verdicts(ws):
    return {candidate.id: candidate.verdict for candidate in last_firing(ws).candidates}
