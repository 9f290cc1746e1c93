"""A language model's part in the wiki: what it may be asked, which answers are kept, and for how long."""

import hashlib
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Protocol

from hardwon.model import MAX_PAGE_BYTES, Entry
from hardwon.store.wiki.renderings import Passage, Prose
from hardwon.text import fences
from hardwon.wiki.claim_lines import one_line
from hardwon.wiki.sections import SECTIONS

RECENT_CHANGES = "Recent Changes"
_CITATION = re.compile(r"\bK(\d{3,9})\b")
_OUR_HEADINGS = {section.heading.casefold() for section in SECTIONS}
_ITEM = re.compile(r"(?:[-*+]|\d{1,3}[.)]) ")
_HEADING = re.compile(r"(#{1,6}) +(.*)")


class Writer(Protocol):
    """Answers in Markdown, citing each claim that it was given by its label (K042), and no other. It may raise."""

    def context(self, current: str, groups: Mapping[str, Sequence[Entry]], max_words: int) -> str:
        """The generated context, deduplicated and reorganised: list items under the headings that key `groups`."""
        ...

    def article(self, title: str, claims: Sequence[Entry]) -> str:
        """A concept article in prose."""
        ...


def cited_in(text: str) -> tuple[int, ...]:
    return tuple(dict.fromkeys(int(number) for number in _CITATION.findall(text)))


def digests(claims: Iterable[Entry]) -> dict[int, str]:
    """A digest of what a model is shown of each claim, so that a refresh or a new source does not count as a change."""
    found = {}
    for claim in claims:
        shown = repr((claim.entry_type, claim.title, claim.content, claim.facts, claim.paths))
        found[claim.id] = hashlib.sha256(f"{shown}{' fixed' if claim.fixed else ''}".encode()).hexdigest()[:12]
    return found


def _unwrapped(answer: str) -> str:
    """Without a fence round the whole of it."""
    block = fences.outermost(answer)
    if block and block[0] == answer and block["language"] in ("", "markdown", "md"):
        return block["code"]
    return answer


def _blocks(answer: str) -> Iterator[str]:
    """Headings, paragraphs and top-level list items. Code stays with the text that introduces it."""
    block: list[str] = []
    fenced = ended = False
    for row in answer.splitlines():
        fence = fences.is_fence(row)
        if not fenced and not row.strip():
            ended = True
            continue
        continues = fenced or fence or row.startswith((" ", "\t"))
        if block and not continues and (ended or _ITEM.match(row) or _HEADING.match(row) or _HEADING.match(block[0])):
            yield "\n".join(block)
            block = []
        if block and ended:
            block.append("")
        block.append(row.rstrip())
        ended = False
        if fence:
            fenced = not fenced
    if block:
        yield fences.closed("\n".join(block))


def _passages(answer: str, known: Mapping[int, object]) -> Iterator[Passage]:
    heading, skipping = "", False
    for block in _blocks(_unwrapped(answer.strip()).replace("<!--", "<!\u200b--")):
        if found := _HEADING.fullmatch(block):
            name = one_line(found[2])
            skipping = name.casefold() == RECENT_CHANGES.casefold()
            heading = "" if found[1] == "#" or name.casefold() in _OUR_HEADINGS else name
        elif not skipping:
            yield Passage(block, tuple(number for number in cited_in(block) if number in known), heading)


def accepted(answer: str, claims: Sequence[Entry]) -> Prose:
    """The answer as prose; with no passages if it loses a claim or cites one that it was not given."""
    given = digests(claims)
    if len(answer) > MAX_PAGE_BYTES // 4:
        return Prose(given)
    passages = tuple(_passages(answer, given))
    mentioned = {number for claim in claims for number in cited_in(claim.content)}
    lost = given.keys() - {number for passage in passages for number in passage.cites}
    unknown = set(cited_in(answer)) - given.keys() - mentioned
    return Prose(given, () if lost or unknown else passages)


def surviving(prose: Prose | None, claims: Sequence[Entry]) -> list[Passage]:
    """The passages whose claims are all still here and unchanged. One that cites none might rest on any."""
    if prose is None or not prose.passages:
        return []
    now = digests(claim for claim in claims if claim.id in prose.claims)
    doubtful = {claim.id for claim in claims if claim.confidence < 0.5}
    kept = []
    for passage in prose.passages:
        if any(now.get(number) != prose.claims[number] for number in passage.cites or prose.claims):
            continue
        if doubtful.intersection(passage.cites) and "(unverified)" not in passage.text:
            passage = Passage(f"{passage.text} (unverified)", passage.cites, passage.heading)
        kept.append(passage)
    return kept


def joined(passages: Iterable[Passage], level: int) -> str:
    text, heading, in_list = "", "", False
    for passage in passages:
        item = bool(_ITEM.match(passage.text))
        if passage.heading and passage.heading != heading:
            text, in_list = f"{text}\n\n{'#' * level} {passage.heading}", False
        text += ("\n" if item and in_list else "\n\n") + passage.text
        heading, in_list = passage.heading, item
    return text.strip()
