"""Checking and redacting text on its way into an entry."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import cache
from typing import TypeVar

from hardwon.errors import BadInput, TooLarge
from hardwon.model import MAX_ENTRY_BYTES, Draft, Entry, Source, entry_type_of
from hardwon.text.plain import storable
from hardwon.text.redaction.redactor import Redactor

MAX_LABEL = 300

Record = TypeVar("Record", Draft, Entry)


def size_of(*texts: str | None) -> int:
    return sum(len(text.encode(errors="replace")) for text in texts if text)


def check_size(what: str, *texts: str | None) -> None:
    if size_of(*texts) > MAX_ENTRY_BYTES:
        raise TooLarge(
            f"{what} may hold at most {MAX_ENTRY_BYTES // 1024} KB.", "Split it, or make it a page.", field="content"
        )


def check(draft: Draft) -> None:
    """Refuse what can be no entry, before any work is spent on it."""
    entry_type_of(draft.entry_type)
    check_size("An entry", draft.content, draft.title, *draft.facts, *draft.tags, *draft.paths)
    if not storable(draft.content).strip() and not draft.facts:
        raise BadInput("An entry needs some text.", field="content")
    if draft.confidence is not None and not 0 <= draft.confidence <= 1:
        raise BadInput(f"Confidence runs from 0 to 1, not {draft.confidence}.", field="confidence")


def remark(redactor: Redactor, text: str) -> str:
    """A reason or a comment, fit to store."""
    check_size("A comment", text)
    return redactor(text).strip()


def label(text: str | None) -> str | None:
    """A name that came from outside, such as a session's id, made fit for an indexed column."""
    return storable(text or "")[:MAX_LABEL] or None


def _rewritten_source(source: Source, safe: Callable[[str], str]) -> Source:
    return replace(
        source,
        agent=label(source.agent),
        session=label(source.session),
        commit=label(source.commit),
        file=source.file and safe(source.file),
        branch=source.branch and safe(source.branch),
        quote=source.quote and safe(source.quote),
    )


def _rewritten(record: Record, safe: Callable[[str], str]) -> Record:
    record = replace(
        record,
        content=safe(record.content),
        title=record.title and safe(record.title),
        tags=tuple(dict.fromkeys(filter(None, map(safe, record.tags)))),
        paths=tuple(filter(None, map(safe, record.paths))),
        failure=record.failure and safe(record.failure),
        # An anchor whose name had to change would point at nothing.
        anchors=tuple(a for a in record.anchors if (safe(a.path), a.symbol and safe(a.symbol)) == (a.path, a.symbol)),
    )
    if isinstance(record, Draft):
        source = record.source and _rewritten_source(record.source, safe)
        return replace(record, facts=tuple(map(safe, record.facts)), source=source)
    return replace(
        record,
        facts=tuple(replace(fact, text=safe(fact.text)) for fact in record.facts),
        sources=tuple(_rewritten_source(source, safe) for source in record.sources),
        session_id=label(record.session_id),
        supersession_reason=record.supersession_reason and safe(record.supersession_reason),
    )


def redacted(redactor: Redactor, records: Sequence[Record]) -> list[tuple[Record, tuple[str, ...]]]:
    """Each record with all its text redacted, and the rules that changed it. No text is scanned twice."""
    redact = cache(redactor.redact)
    rules: list[str] = []

    def safe(text: str) -> str:
        result = redact(text)
        rules.extend(result.rules)
        return result.text.strip()

    done = []
    for record in records:
        rules.clear()
        done.append((_rewritten(record, safe), tuple(dict.fromkeys(rules))))
    return done
