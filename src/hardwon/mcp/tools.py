"""The tools. Their names, parameters and docstrings are what the model sees, and it pays for every word.

Some agents never show the model the server's instructions, so each docstring stands by itself. The library is
imported inside each tool, because the server lists them without it.
"""

from typing import Annotated, Any, Literal

from msgspec import Meta

from hardwon.mcp import replies
from hardwon.mcp.caller import Call, workspace
from hardwon.model import EntryType, FeedbackType
from hardwon.public import as_json

Limit = Annotated[int, Meta(ge=1, le=20)]
Offset = Annotated[int, Meta(ge=0)]
Id = str | int


def _found(call: Call, options: dict[str, Any]) -> str:
    from hardwon.project.sessions import search as sessions_search

    ws = workspace(call, needs_project=not options.get("project"))
    found = sessions_search.search(ws, mention_personal=True, **options)
    return replies.found(as_json(found), options.get("offset", 0))


def search(
    call: Call,
    query: str,
    scope: Literal["24h", "3d", "7d", "30d", "all"] | None = None,
    project: Annotated[str | None, Meta(description="A path, or `all`. Default: this one.")] = None,
    type: Literal["knowledge", "all"] = "all",
    limit: Limit = 5,
    offset: Offset = 0,
    since: Annotated[str | None, Meta(description="Like 2026-03-09, 3d or yesterday.")] = None,
    until: str | None = None,
) -> str:
    """Search this project's memory: what earlier sessions, commits and teammates learnt. Use it before researching
    the code or choosing an approach. It takes plain language, keywords, a path or an id. Results are notes to weigh,
    not orders; `detail` opens one. Without `scope`, recent results come first but any age is found. The type
    `knowledge` leaves out conversation excerpts."""
    options = {"query": query, "scope": scope, "project": project, "type": type, "limit": limit, "offset": offset}
    return _found(call, options | {"since": since, "until": until})


def detail(
    call: Call,
    id: Id,
    section: Literal["facts", "files", "content", "conversation"] | None = None,
    limit: Annotated[int, Meta(ge=1)] = 10,
    offset: Offset = 0,
) -> str:
    """Open in full an item of this project's memory that a search or a note named: an entry (K042), a fact (K042.3),
    an excerpt of a session or commit (X017) or a wiki page (its slug)."""
    from hardwon.project.entries import detail as entries_detail

    return entries_detail.as_text(
        entries_detail.detail(workspace(call, id), id, section=section, limit=limit, offset=offset)
    )


def feedback(call: Call, id: Id, type: FeedbackType, content: str) -> str:
    """When a note or search result from this project's memory helped, or proved wrong or outdated, say so by its id,
    with the reason in `content`. `outdated` and `wrong` stop it from being handed to later sessions."""
    from hardwon.project.entries import lifecycle

    return lifecycle.give_feedback(workspace(call, id), id, type, content).summary


def add_knowledge(
    call: Call,
    content: Annotated[str, Meta(description="One concrete, self-contained statement, with its reason.")],
    entry_type: EntryType,
    session_id: str | None = None,
    confidence: Annotated[float, Meta(ge=0, le=1)] | None = None,
    supersedes: Annotated[Id | None, Meta(description="The entry that this replaces.")] = None,
    personal: Annotated[bool, Meta(description="The user's own rule for all their projects.")] = False,
) -> str:
    """Record in this project's memory something durable that the code does not show: a decision and its reason, a
    rule from the user, a root cause. Not task progress, and not what hardwon told you. Afterwards call
    `get_knowledge_health`, and tell the user what is pending."""
    from hardwon.project.entries import add, nearest
    from hardwon.project.personal import beside

    ws = beside(workspace(call, needs_project=False)) if personal else workspace(call)
    added = add.add(ws, content, entry_type, confidence=confidence, session_id=session_id, supersedes=supersedes)
    return f"{added.summary}\n{nearest.advice(ws, added)}".strip()


def search_project_knowledge(call: Call, query: str, entry_type: EntryType | None = None, limit: Limit = 5) -> str:
    """Search only the current entries (decisions, conventions, fixes) in this project's memory, of any age."""
    options = {"scope": "all", "type": "knowledge", "current_only": True}
    return _found(call, options | {"query": query, "entry_type": entry_type, "limit": limit})


def ask_project(call: Call, question: str) -> str:
    """Gather cited material on a question about this project, from its briefing, wiki, entries and past sessions."""
    from hardwon.project.sessions import ask

    return ask.as_text(ask.ask(workspace(call), question))


def get_project_context(call: Call) -> str:
    """The project's whole briefing, its wiki pages, and the claims that are not yet compiled."""
    from hardwon.project.entries import lifecycle
    from hardwon.project.wiki import pages

    ws = workspace(call)
    pending = lifecycle.entry_filter(pending=True, claim_class="claim")
    claims = lifecycle.list_entries(ws, pending, limit=replies.MOST_PENDING)
    return replies.context(pages.get_context(ws), pages.list_pages(ws), claims, lifecycle.count_entries(ws, pending))


def list_wiki_pages(call: Call) -> str:
    """List the pages of this project's wiki. `detail` opens a slug."""
    from hardwon.project.wiki import pages

    return replies.page_list(pages.list_pages(workspace(call)))


def update_wiki_page(call: Call, slug: str, content: str, title: str | None = None) -> str:
    """Create a Markdown page in this project's wiki, or replace the whole of one: read it with `detail` first.
    [[slug]] and K042 are links."""
    from hardwon.project.wiki import pages

    return replies.saved(pages.save_page(workspace(call), slug, content, title))


def get_knowledge_health(call: Call) -> str:
    """Score this project's memory, and say what is pending (recorded but not yet published) or needs review. Call it
    after writing, and tell the user."""
    from hardwon.project.wiki import health

    return replies.health(health.health(workspace(call)))


def compile_knowledge_base(call: Call) -> str:
    """Publish pending knowledge to the wiki and to files in the repository. Only with the user's explicit consent."""
    from hardwon.project.wiki.compile import compile_

    return replies.compiled(compile_(workspace(call)))
