"""Numbers, times and entries as the pages put them."""

import re
from collections.abc import Sequence
from datetime import UTC, datetime

from markupsafe import Markup

from hardwon.model import Entry
from hardwon.text.plain import counted
from hardwon.text.sentences import clip

_HEADLINE = 200
_SNIPPET = 400
_LEAD_IN = 60
_MOST_NAMED = 8
_HEADING_MARK = re.compile(r"^#{1,6} ", re.MULTILINE)
_SPANS = (("year", 365 * 86400), ("month", 30 * 86400), ("day", 86400), ("hour", 3600), ("minute", 60))


def _in_words(seconds_ago: float) -> str:
    for unit, size in _SPANS:
        if seconds_ago >= size:
            return f"{counted(int(seconds_ago // size), unit)} ago"
    return "just now"


def ago(time: datetime, now: datetime) -> Markup:
    """A `<time>` element that says how long ago it was, with the exact time as its tooltip."""
    text = _in_words((now - time).total_seconds())
    time = time.astimezone(UTC)
    return Markup('<time datetime="{}" title="{}">{}</time>').format(
        time.isoformat(timespec="seconds"), f"{time:%Y-%m-%d %H:%M} UTC", text
    )


def named(entries: Sequence[Entry]) -> str:
    """A few by their ids, and many by their number."""
    if len(entries) > _MOST_NAMED:
        return counted(len(entries), "entry", "entries")
    return ", ".join(entry.label for entry in entries)


def headline(entry: Entry) -> str:
    """A short entry is its own headline, unless somebody gave it a title."""
    short = len(entry.content) <= _HEADLINE and "\n" not in entry.content and not entry.facts
    return entry.content if short and entry.content.startswith(entry.title.rstrip("…")) else entry.title


def gist(text: str) -> str:
    """The start of a message on one line, without the marks of its Markdown headings."""
    return clip(" ".join(_HEADING_MARK.sub("", text[: 4 * _SNIPPET]).split()), _SNIPPET)


def _first_match(text: str, query: str) -> int:
    """Where the first of the query's longer words stands in the text, or 0 if none does."""
    lowered = text.lower()
    places = [lowered.find(word) for word in query.lower().split()[:20] if len(word) > 2]
    return min((place for place in places if place >= 0), default=0)


def rest_of(entry: Entry, query: str = "") -> str:
    """A little of what the headline leaves out: from where a word of the query first stands, if one does."""
    text = " ".join(fact.text for fact in entry.facts) or entry.content.removeprefix(headline(entry)).lstrip(".:;, \n")
    start = text.rfind(" ", 0, max(0, _first_match(text, query) - _LEAD_IN)) + 1
    is_in_code = text.count("`", 0, start) % 2 == 1
    if is_in_code:
        start = text.rfind("`", 0, start)
    return ("…" if start else "") + text[start : start + _SNIPPET]
