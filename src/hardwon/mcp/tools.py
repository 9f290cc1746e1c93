"""The tools. Their names, parameters and docstrings are what the model sees, and it pays for every word."""

import os
from pathlib import Path
from typing import Annotated, Literal

from pydantic import Field

from hardwon.mcp import replies
from hardwon.mcp.caller import Call, workspace
from hardwon.model import EntryType, FeedbackType
from hardwon.worker import client

Limit = Annotated[int, Field(ge=1, le=20)]
Offset = Annotated[int, Field(ge=0)]
Id = str | int


def search(
    query: str,
    scope: Literal["24h", "3d", "7d", "30d", "all"] | None = None,
    project: Annotated[str | None, Field(description="A path, or `all`. Default: this one.")] = None,
    type: Literal["knowledge", "all"] = "all",
    limit: Limit = 5,
    offset: Offset = 0,
    since: Annotated[str | None, Field(description="Like 2026-03-09, 3d or yesterday.")] = None,
    until: str | None = None,
) -> str:
    """Search what earlier sessions, commits and teammates learnt, by plain language, keywords, path or id. Use it
    before researching. Without `scope`, recent results come first but any age is found. `knowledge` leaves out
    conversation excerpts."""
    options = {"query": query, "scope": scope, "project": project, "type": type, "limit": limit, "offset": offset}
    return replies.found(client.search(options | {"since": since, "until": until}), offset)


def detail(
    call: Call,
    id: Id,
    section: Literal["facts", "files", "content", "conversation"] | None = None,
    limit: Annotated[int, Field(ge=1)] = 10,
    offset: Offset = 0,
) -> str:
    """Open an entry (K042), a fact (K042.3), an excerpt (X017) or a wiki page (its slug) in full."""
    from hardwon.project.entries import detail as entries_detail

    return entries_detail.as_text(
        entries_detail.detail(workspace(call), id, section=section, limit=limit, offset=offset)
    )


def feedback(call: Call, id: Id, type: FeedbackType, content: str) -> str:
    """Say how an entry, fact or excerpt served, and why. `outdated` and `wrong` stop it from being injected."""
    from hardwon.project.entries import lifecycle

    return lifecycle.give_feedback(workspace(call), id, type, content).summary


def add_knowledge(
    call: Call,
    content: Annotated[str, Field(description="One concrete, self-contained statement, with its reason.")],
    entry_type: EntryType,
    session_id: str | None = None,
    confidence: Annotated[float, Field(ge=0, le=1)] | None = None,
    supersedes: Annotated[Id | None, Field(description="The entry that this replaces.")] = None,
) -> str:
    """Record something durable that later sessions should know and the code does not show. Not task progress, and
    not what hardwon told you."""
    from hardwon.project.entries import add

    ws = workspace(call)
    return add.add(ws, content, entry_type, confidence=confidence, session_id=session_id, supersedes=supersedes).summary


def search_project_knowledge(query: str, entry_type: EntryType | None = None, limit: Limit = 5) -> str:
    """Search only this project's current entries, of any age."""
    options = {"scope": "all", "type": "knowledge", "current_only": True}
    return replies.found(client.search(options | {"query": query, "entry_type": entry_type, "limit": limit}), 0)


def ask_project(call: Call, question: str) -> str:
    """Gather cited material on a question from the context, wiki pages, entries and past sessions."""
    answer: str | None = client.if_running("ask", {"question": question}, os.environ, Path.cwd())
    if answer is None:
        from hardwon.project.sessions import ask

        answer = ask.as_text(ask.ask(workspace(call), question))
    return answer


def get_project_context(call: Call) -> str:
    """The project's whole briefing, its wiki pages, and the claims that are not yet compiled."""
    from hardwon.project.entries import lifecycle
    from hardwon.project.wiki import pages

    ws = workspace(call)
    pending = lifecycle.entry_filter(pending=True, claim_class="claim")
    claims = lifecycle.list_entries(ws, pending, limit=replies.MOST_PENDING)
    return replies.context(pages.get_context(ws), pages.list_pages(ws), claims, lifecycle.count_entries(ws, pending))


def list_wiki_pages(call: Call) -> str:
    """The wiki's pages. `detail` opens a slug."""
    from hardwon.project.wiki import pages

    return replies.page_list(pages.list_pages(workspace(call)))


def update_wiki_page(call: Call, slug: str, content: str, title: str | None = None) -> str:
    """Create a Markdown page, or replace the whole of one: read it with `detail` first. [[slug]] and K042 are links."""
    from hardwon.project.wiki import pages

    return replies.saved(pages.save_page(workspace(call), slug, content, title))


def get_knowledge_health(call: Call) -> str:
    """The knowledge base's score, and what is pending or needs review. Call it after writing, and tell the user."""
    from hardwon.project.wiki import health

    return replies.health(health.health(workspace(call)))


def compile_knowledge_base(call: Call) -> str:
    """Publish pending knowledge to the wiki and to files in the repository. Only with the user's explicit consent."""
    from hardwon.project.wiki.compile import compile_

    return replies.compiled(compile_(workspace(call)))
