"""Drafts as capture makes them, and putting them in."""

from datetime import timedelta

from hardwon.knowledge import add
from hardwon.model import Draft, Excerpt, Source
from hardwon.store import excerpts


def overheard(ws, content, session="s1", days_ago=0, **fields):
    source = Source(ws.db.clock() - timedelta(days=days_ago), "person", "claude-code", session, quote=content)
    return Draft(content, "convention", "capture", source=source, **fields)


def finding(ws, title, *facts, session="s1", days_ago=0, **fields):
    source = Source(ws.db.clock() - timedelta(days=days_ago), "subagent", "claude-code", session)
    return Draft(title, "discovery", "finding", title=title, facts=facts, source=source, **fields)


def take(ws, draft, **terms):
    with ws.db.write() as tx:
        return add.add(tx, draft, add.AddOptions(**terms))


def exchange(ws, said, reply, session="s1", position=0):
    with ws.db.write() as tx:
        passage = Excerpt(0, "", "exchange", said, reply, tx.now, "claude-code", session, position)
        return excerpts.save(tx, {f"{session}:{position}": passage})[0]
