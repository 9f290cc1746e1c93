"""One entry, fact, excerpt or page in full, or one section of it."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import Any, TypeVar

from hardwon.checkout.anchors.check import anchoring
from hardwon.checkout.nodes.view import as_seen
from hardwon.choices import check_page, one_of
from hardwon.errors import BadInput, NotFound
from hardwon.knowledge import lookup
from hardwon.knowledge.conflicts import said_at
from hardwon.knowledge.facts import restorable
from hardwon.model import Entry, Excerpt, Ref, Source
from hardwon.project.entries.review import ConflictPair, with_entries
from hardwon.project.wiki.pages import Page, get_page
from hardwon.project.workspace import Workspace
from hardwon.public import as_json
from hardwon.store import conflicts, entry_history, excerpts, feedback
from hardwon.store.engine.database import Tx
from hardwon.store.entry_history import Change
from hardwon.store.feedback import Feedback
from hardwon.text.dates import local_day, local_minute
from hardwon.text.sentences import clip

SECTIONS = ("facts", "files", "content", "conversation", "history")

T = TypeVar("T")


@dataclass(frozen=True)
class Detail:
    """One of `entry`, `excerpt` and `page` is set. Lists are whole; `limit` and `offset` say what to show of them."""

    entry: Entry | None = None
    excerpt: Excerpt | None = None
    page: Page | None = None
    fact: int | None = None
    section: str | None = None
    limit: int = 10
    offset: int = 0
    files: tuple[str, ...] = ()
    conversation: tuple[Excerpt, ...] = ()
    feedback: tuple[Feedback, ...] = ()
    history: tuple[Change, ...] = ()
    conflicts: tuple[ConflictPair, ...] = ()
    warnings: tuple[str, ...] = ()

    def window(self, items: Sequence[T]) -> Sequence[T]:
        return items[self.offset : self.offset + self.limit]

    @property
    def dropped_facts(self) -> list[Change]:
        return list(restorable(self.history).values())


def state_of(entry: Entry) -> str:
    """Its class, and whatever else sets it apart."""
    if entry.dismissed:
        return "dismissed"
    if entry.superseded_by:
        return f"superseded by {entry.label_of(entry.superseded_by)}"
    words: list[str] = [entry.claim_class]
    if entry.freshness_class != "current":
        words.append(entry.freshness_class)
    if entry.pinned:
        words.append("pinned")
    if entry.claim_class == "claim" and not entry.reviewed:
        words.append("unreviewed")
    if entry.compiled_at:
        words.append("compiled")
    return ", ".join(words)


def states_of(ws: Workspace, listed: Sequence[Entry]) -> list[str]:
    """`state_of` each, with what only the project can tell."""
    with ws.db.read() as tx:
        here = {entry.id for entry in as_seen(tx, ws.checkout, listed)}
        in_conflict = conflicts.open_of(tx, (entry.id for entry in listed))
    states = []
    for entry in listed:
        state = state_of(entry)
        if entry.id in in_conflict:
            state += ", disputed"
        if entry.live and entry.id not in here:
            state += ", not in this checkout"
        states.append(state)
    return states


def last_said(entry: Entry) -> str:
    return f"said {local_day(said_at(entry))}"


def _conversation(tx: Tx, session_id: str | None, source: Source | None = None) -> tuple[Excerpt, ...]:
    """A session's exchanges; given a source, from the one in which it was said."""
    passages = excerpts.of_session(tx, session_id) if session_id else []
    earlier = [place for place, passage in enumerate(passages) if source and passage.time <= source.time]
    return tuple(passages[max(earlier, default=0) :])


def _of_entry(ws: Workspace, tx: Tx, entry: Entry, asked: Detail) -> Detail:
    here = as_seen(tx, ws.checkout, [entry])
    warnings = []
    if here:
        entry = here[0]
    elif entry.live:
        warnings.append("This checkout does not hold its node, so it is not served here.")
    anchors = anchoring(ws.checkout, entry)
    if anchors.gone:
        warnings.append("The code that it is about is gone from this checkout.")
    elif anchors.gone_facts:
        warnings.append(f"The code behind fact {', '.join(map(str, sorted(anchors.gone_facts)))} is gone.")
    if anchors.changed:
        warnings.append(f"Changed since it was learnt: {', '.join(anchors.changed)}.")
    relevant = (anchor for anchor in entry.anchors if asked.fact in (None, anchor.fact))
    source = next((source for source in entry.sources if source.session), None)
    return replace(
        asked,
        entry=entry,
        files=tuple(dict.fromkeys(f"{a.path} ({a.symbol})" if a.symbol else a.path for a in relevant)),
        conversation=_conversation(tx, source.session, source) if source and asked.section == "conversation" else (),
        history=tuple(entry_history.of_entries(tx, [entry.id]).get(entry.id, ())),
        conflicts=tuple(with_entries(tx, conflicts.open_of(tx, [entry.id]).get(entry.id, []))),
        warnings=tuple(warnings),
    )


def detail(
    ws: Workspace, item_id: str | int, *, section: str | None = None, limit: int = 10, offset: int = 0
) -> Detail:
    """`item_id` is `K042`, `K042.3`, `X017`, a node id or a page's slug."""
    check_page(limit, offset)
    section = one_of(section, SECTIONS, "a section", "section") if section and section.strip() else None
    asked = Detail(section=section, limit=limit, offset=offset)
    with ws.db.read() as tx:
        if lookup.find(tx, item_id):
            ref, item = lookup.item(tx, item_id)
            given = tuple(one for one in feedback.about(tx, [ref]) if ref.fact is None or one.about == ref)
            asked = replace(asked, fact=ref.fact, feedback=given)
            if isinstance(item, Entry):
                return _of_entry(ws, tx, item, asked)
            around = _conversation(tx, item.session_id) if section == "conversation" else ()
            return replace(asked, excerpt=item, files=item.files, conversation=around)
    try:
        return replace(asked, page=get_page(ws, lookup.bare(item_id)))
    except (NotFound, BadInput):
        raise NotFound(
            f"There is no entry, excerpt or page {lookup.bare(item_id)[:80]!r} in this project.",
            "`hardwon search` gives ids, and `hardwon pages` gives slugs.",
        ) from None


def means_an_entry(ws: Workspace, name: str) -> bool:
    """Whether a name is meant as an entry's, and not as a new page's slug. A page that exists comes first."""
    with suppress(NotFound, BadInput):
        get_page(ws, name)
        return False
    if Ref.parse(name) and not name.strip().isdigit():
        return True
    with ws.db.read() as tx:
        return lookup.find(tx, name) is not None


def as_fields(found: Detail) -> dict[str, Any]:
    """The item's own fields, then what is known about it."""
    fields: dict[str, Any] = as_json(found.entry or found.excerpt or found.page)
    if found.page:
        return fields
    fields |= {"files": found.files, "feedback": found.feedback}
    if found.entry:
        facts = [fact for fact in found.entry.facts if found.fact in (None, fact.number)]
        fields |= {"facts": found.window(facts) if found.section == "facts" else facts, "history": found.history}
        fields |= {"conflicts": [conflict.id for conflict in found.conflicts], "warnings": found.warnings}
    if found.section == "conversation":
        fields["conversation"] = found.window(found.conversation)
    return dict(as_json(fields))


def source_line(source: Source) -> str:
    where = [f"{local_day(source.time)} {source.speaker}"]
    if source.agent:
        where.append(source.agent)
    if source.session:
        where.append(f"session {source.session}")
    if source.commit:
        where.append(f"commit {source.commit[:10]}")
    if source.file:
        where.append(source.file)
    if source.branch:
        where.append(f"on {source.branch}")
    line = ", ".join(where)
    return f'{line}: "{clip(" ".join(source.quote.split()), 300)}"' if source.quote else line


def old_texts(change: Change) -> list[str]:
    """The facts that a change replaced or dropped, or else the text that it replaced."""
    if "facts" in change.before:
        return [fact["text"] for fact in change.before["facts"]]
    return [change.before["content"]] if "content" in change.before else []


def _change_line(change: Change) -> str:
    line = f"{local_minute(change.time)} {change.action} by {change.author}"
    line += f" ({change.detail})" if change.detail else ""
    old = old_texts(change)
    return line + (f"; it said: {' '.join(old)}" if old else "")


def _feedback_line(given: Feedback) -> str:
    settled = " (settled)" if given.settled else ""
    return f"{local_day(given.time)} {given.about} {given.type}{settled}, by {given.author}: {given.content}"


def _passage(excerpt: Excerpt) -> str:
    if excerpt.kind == "commit":
        return f"{excerpt.said}\n\n{excerpt.reply}"
    return "\n".join(f"{who}: {text}" for who, text in (("Person", excerpt.said), ("Agent", excerpt.reply)) if text)


def _sections(found: Detail) -> dict[str, list[str]]:
    entry = found.entry
    facts = [fact for fact in entry.facts if found.fact in (None, fact.number)] if entry else []
    return {
        "facts": [f"{Ref('entry', entry.id, fact.number)} {fact.text}" for fact in facts] if entry else [],
        "files": list(found.files),
        "sources": [source_line(source) for source in entry.sources] if entry else [],
        "feedback": [_feedback_line(one) for one in reversed(found.feedback)],
        "history": [_change_line(change) for change in reversed(found.history)],
        "conversation": [f"{one.label} {local_minute(one.time)}\n{_passage(one)}\n" for one in found.conversation],
    }


def _heading(found: Detail) -> Iterator[str]:
    if excerpt := found.excerpt:
        where = f"commit {excerpt.commit[:10]}" if excerpt.commit else f"{excerpt.agent} session {excerpt.session_id}"
        yield f"{excerpt.label} excerpt (unreviewed), {local_day(excerpt.time)}, {where}"
    if entry := found.entry:
        yield f"{entry.label} {entry.title}"
        yield f"{entry.entry_type}; {state_of(entry)}; confidence {entry.confidence:g}; {last_said(entry)}"
        named = {"Node": entry.node_id, "Tags": ", ".join(entry.tags), "Only in": ", ".join(entry.paths)}
        yield from (f"{name}: {value}" for name, value in named.items() if value)
        if entry.supersession_reason:
            yield f"Superseded because: {entry.supersession_reason}"
        for conflict in found.conflicts:
            side, other = ("older", conflict.older) if conflict.newer.id == entry.id else ("newer", conflict.newer)
            yield f"Disputed ({conflict.label}) by the {side} {other.label}: {clip(other.content, 300)}"
    yield from found.warnings


def _content(found: Detail) -> str:
    if found.entry:
        return found.entry.content
    return _passage(found.excerpt) if found.excerpt else ""


def _section_lines(found: Detail, name: str, items: Sequence[str]) -> list[str]:
    """One section's heading and items. The offset counts for the section that was asked for, and else for the facts."""
    start = found.offset if found.section or name == "facts" else 0
    shown = items[start : start + found.limit]
    heading = f"{name.capitalize()}:"
    if not shown:
        heading += " none further" if items else " none"
    lines = ["", heading, *shown]
    done = start + len(shown)
    if done < len(items):
        how = f": ask for section {name} with offset {done}" if name in SECTIONS else ""
        lines.append(f"({len(items) - done} more{how})")
    return lines


def as_text(found: Detail) -> str:
    """The item as compact text, for a terminal or an agent."""
    if page := found.page:
        return page.content if page.content.lstrip().startswith("#") else f"# {page.title}\n\n{page.content}"
    lines = list(_heading(found))
    # A finding's content is its first fact.
    shown_below = found.entry and not found.offset and found.entry.content in (f.text for f in found.entry.facts[:1])
    if found.section == "content" or not (found.section or found.fact or shown_below):
        lines += ["", _content(found)]
    for name, items in _sections(found).items():
        is_shown_unasked = not found.section and items and name != "history"
        if found.section == name or is_shown_unasked:
            lines += _section_lines(found, name, items)
    return "\n".join(lines).strip()
