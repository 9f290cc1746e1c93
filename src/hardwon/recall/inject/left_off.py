"""Where the work left off: what the latest session on this branch did, what it left open, and its commits."""

import re
from collections.abc import Sequence
from dataclasses import replace
from datetime import timedelta
from itertools import takewhile

from hardwon.model import Excerpt
from hardwon.recall.eligibility import Vetted
from hardwon.recall.inject import block, quotes
from hardwon.recall.inject.block import Note
from hardwon.recall.inject.quote_sentences import goes_on, request_of, sentences_of
from hardwon.recall.inject.quote_wording import wording
from hardwon.recall.inject.quotes import Quote
from hardwon.recall.inject.request import Choice, Occasion, labels_of, objection_to
from hardwon.recall.items import Item, load, ref_of, said_at
from hardwon.store import index
from hardwon.store.sessions import neighbours, timeline
from hardwon.store.sessions.timeline import Span
from hardwon.text.dates import Period
from hardwon.text.english import sentence_kinds
from hardwon.text.sentences import clip

MOST_CHARACTERS = 900
_MOST_SESSIONS = 3
_LAST_EXCHANGES = 12
# A reply with less prose than this only confirms a step.
_REPORT = 150
_DONE = 600
# What the markers and indents of a list add to a quote.
_LAYOUT = 40
_OPEN = 160
_LAST_SENTENCES = 5
# A request more exchanges than this before a report was about something else.
_REQUEST_WITHIN = 2
_MOST_COMMITS = 3
_COMMITS_FOLLOW_FOR = timedelta(hours=1)
_HASH = re.compile(
    r"(?:\b[Cc]ommitted|\b[Pp]ushed|\bCommit)\b[^.\n]{0,40}?\b((?=[0-9a-f]*[0-9])(?=[0-9]*[a-f])[0-9a-f]{7,12})\b"
)
_PULL_REQUEST = re.compile(r"(?:/pull/|/merge_requests/|\bPR #)(\d{1,6})\b")
_OPENED = re.compile(r"(?:/pull/|/merge_requests/|\b(?:[Cc]reated|[Oo]pened) PR #)(\d{1,6})\b")
# What `gh`, `glab` and the forges' own instructions call a pull request's local branch.
_PULL_REQUEST_BRANCH = re.compile(r"(?:pr|pull|mr)[/-]?(\d{1,6})(?:/head)?", re.IGNORECASE)


def _closing_quote(exchange: Item, room: int) -> Quote | None:
    """The start of the reply's last message that reports something, or else of its first that can be quoted."""
    by_message: dict[int, list[Quote]] = {}
    for quote in quotes.quotes_of(exchange):
        if quote.first.part == "reply":
            by_message.setdefault(quote.first.piece.message, []).append(quote)
    if not by_message:
        return None
    reports = [each for each in by_message.values() if sum(quote.length for quote in each) >= _REPORT]
    message = reports[-1] if reports else by_message[min(by_message)]
    # A line or two by itself, before narration or a table, only leads up to the report.
    first = next((quote for quote in message if quote.length >= _REPORT), message[0])
    sentences, start = sentences_of(exchange), first.span.start
    end, length = start + 1, len(sentences[start].piece.text)
    while end < len(sentences) and goes_on(sentences[end - 1], sentences[end]):
        length += len(sentences[end].piece.text) + 1
        if length > room:
            break
        end += 1
    span = quotes.without_last_lead(sentences, range(start, end))
    return quotes.quote_of(sentences, span) if span else None


def _left_open(exchanges: Sequence[Excerpt], told: str) -> str | None:
    last = exchanges[-1]
    if not last.reply:
        return f'the request "{clip(last.said, _OPEN)}" got no answer.' if len(last.said.split()) > 3 else None
    sentences = sentences_of(last)
    for at in reversed(range(len(sentences))[-_LAST_SENTENCES:]):
        sentence = sentences[at]
        if (
            sentence.part != "reply"
            or sentence.piece.kind == "code"
            or not sentence_kinds.LEAVES_OPEN.search(sentence.piece.text)
        ):
            continue
        end = at + 2 if sentence.leads_in and at + 1 < len(sentences) and sentences[at + 1].quotable else at + 1
        text = wording(last, range(at, end))
        is_whole = not sentences[end - 1].leads_in and (sentence.quotable or text.endswith("?"))
        if is_whole and len(text) <= _OPEN and text not in told:
            return text
    return None


def _commits(occasion: Occasion, span: Span, exchanges: Sequence[Excerpt]) -> str | None:
    """Those made on the branch while the session ran, and those that its replies name."""
    during = index.Filter(("excerpt",), origin="commit", since=span.began, until=span.ended + _COMMITS_FOLLOW_FOR)
    stored = load(occasion.tx, index.latest(occasion.tx, during, 2 * _MOST_COMMITS)).values()
    commits = {
        each.commit[:7]: f" ({clip(each.said, 50)})"
        for each in stored
        if isinstance(each, Excerpt) and each.commit and each.branch in (None, *span.branches)
    }
    replies = "\n".join(exchange.reply for exchange in exchanges)
    for named in _HASH.findall(replies):
        commits.setdefault(named[:7], "")
    listed = [f"{name}{subject}" for name, subject in commits.items()][-_MOST_COMMITS:]
    parts = [f"Commits: {', '.join(listed)}."] if listed else []
    parts += [f"Pull request: #{number}." for number in _OPENED.findall(replies)[-1:]]
    return " ".join(parts) or None


def _reports(occasion: Occasion, exchanges: Sequence[Excerpt]) -> list[tuple[Vetted, Quote]]:
    """The exchanges that report on work, the latest first. Failing those, the last one that says anything."""
    closing = [(each, quote) for each in reversed(exchanges) if (quote := _closing_quote(each, _DONE))]
    closing = ([pair for pair in closing if pair[1].length >= _REPORT] or closing[:1])[:_MOST_SESSIONS]
    vetted = occasion.vet([exchange for exchange, _ in closing])
    found = [(vetted[ref_of(exchange)], quote) for exchange, quote in closing]
    return [(seen, quote) for seen, quote in found if not objection_to(occasion, seen)]


def _note(seen: Vetted, quote: Quote) -> Note:
    text = wording(seen.item, quote.span)
    return Note(seen.item, text, labels_of(seen), (), frozenset())


def _request(exchanges: Sequence[Excerpt], report: Item) -> str | None:
    """The start of the last request up to this report that names its subject. A report alone often does not."""
    earlier = takewhile(lambda exchange: exchange.time <= said_at(report), exchanges)
    for exchange in reversed(list(earlier)[-_REQUEST_WITHIN:]):
        if request := request_of(exchange):
            return request.piece.text
    return None


def _last_exchanges(occasion: Occasion, span: Span) -> list[Excerpt]:
    return neighbours.between(occasion.tx, span.session_id, span.last_position - _LAST_EXCHANGES, span.last_position)


def _of_people(occasion: Occasion) -> list[Span]:
    history = timeline.of(occasion.tx)
    return [span for name, span in history.spans.items() if name != occasion.session_id and name not in history.jobs]


def _on_pull_request(occasion: Occasion, number: str) -> set[str | None]:
    """The branches on which a session named this pull request."""
    hits = index.matching(occasion.tx, [number], index.Filter(("excerpt",), origin="exchange"), 2 * _LAST_EXCHANGES)
    found = (each for each in load(occasion.tx, (hit.ref for hit in hits)).values() if isinstance(each, Excerpt))
    return {each.branch for each in found if number in _PULL_REQUEST.findall(f"{each.said} {each.reply}")}


def _branches(occasion: Occasion) -> set[str | None]:
    """The names under which this work was recorded. None stands for agents that record no branch."""
    if occasion.own_branch is None:
        return {occasion.branch, None}
    if pull_request := _PULL_REQUEST_BRANCH.fullmatch(occasion.own_branch):
        return {occasion.branch, *_on_pull_request(occasion, pull_request[1])} - {None, occasion.default_branch}
    return {occasion.branch}


def _fitting(occasion: Occasion, notes: Sequence[Note]) -> list[Note]:
    return block.fitting(notes, occasion.tx.now, MOST_CHARACTERS, "left_off")


def _with_details(occasion: Occasion, seen: Vetted, quote: Quote, span: Span, exchanges: Sequence[Excerpt]) -> Note:
    """The latest report with its request, what was left open and its commits. The report makes room for those."""
    note, lines = _note(seen, quote), []
    if request := _request(exchanges, note.item):
        lines.append(f'The request was: "{request}"')
    if unfinished := _left_open(exchanges, note.title):
        lines.append(f"Left open: {unfinished}")
    if commits := _commits(occasion, span, exchanges):
        lines.append(commits)
    note = _cut_to_fit(occasion, replace(note, lines=tuple(lines)))
    while note.lines and not _fitting(occasion, [note]):
        note = replace(note, lines=note.lines[1:])
    return note


def _cut_to_fit(occasion: Occasion, note: Note) -> Note:
    """The note with as many sentences of its report as there is room for, if that still makes a report."""
    room = MOST_CHARACTERS - len(block.render([replace(note, title="")], occasion.tx.now, "left_off"))
    quote = _closing_quote(note.item, min(room - _LAYOUT, _DONE))
    if quote is None or quote.length < _REPORT:
        return note
    return replace(note, title=wording(note.item, quote.span))


def for_session(occasion: Occasion) -> list[Note]:
    """The last reports on the branch, by order and whatever their age. The second is given only if it fits too."""
    branches = _branches(occasion)

    def last_on_branch(span: Span) -> float:
        return max((time.timestamp() for branch, time in span.branches.items() if branch in branches), default=0)

    notes: list[Note] = []
    for span in sorted(filter(last_on_branch, _of_people(occasion)), key=last_on_branch, reverse=True)[:_MOST_SESSIONS]:
        exchanges = [each for each in _last_exchanges(occasion, span) if each.branch in branches]
        for seen, quote in _reports(occasion, exchanges):
            notes.append(_note(seen, quote) if notes else _with_details(occasion, seen, quote, span, exchanges))
        if len(notes) >= 2:
            break
    return _fitting(occasion, notes[:2])


def for_period(occasion: Occasion, period: Period) -> Choice:
    """The last report of each session in the period, for a prompt such as "what did we do yesterday?"."""
    during = index.Filter(("excerpt",), origin="exchange", since=period.since, until=period.until)
    only = replace(during, outside_sessions=(occasion.session_id, *timeline.of(occasion.tx).jobs))
    by_session: dict[str | None, list[Excerpt]] = {}
    for each in load(occasion.tx, index.latest(occasion.tx, only, 5 * _LAST_EXCHANGES)).values():
        if isinstance(each, Excerpt):
            by_session.setdefault(each.session_id, []).append(each)
    notes = []
    for exchanges in by_session.values():
        for seen, quote in _reports(occasion, sorted(exchanges, key=lambda each: each.position))[:1]:
            notes.append(replace(_note(seen, quote), covers=frozenset({seen.item.label})))
    notes = [note for note in notes if note.item.label not in occasion.shown]
    notes.sort(key=lambda note: said_at(note.item), reverse=True)
    return Choice(notes[: occasion.settings.max_injected_entries], reason="" if notes else f"no work is known {period}")
