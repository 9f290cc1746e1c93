"""A quote's sentences as plain text."""

import re
from collections.abc import Sequence
from itertools import pairwise

from hardwon.recall.inject.quote_sentences import MARKUP, Sentence, sentences_of
from hardwon.recall.inject.quotes import lead_of
from hardwon.recall.items import Item
from hardwon.text.english import sentence_kinds

_NUMBERED = re.compile(r"^(?:(?:Step|Phase|Part|Task|Fix|Change|Section) )?(?:\d{1,2}[a-z]?|[A-Z])[.):] +")
_ENDED = tuple(".!?:;,…。！？")


def as_prose(sentence: Sentence, following: Sentence | None) -> str:
    """Headings and items of a list get the punctuation that their layout stood for."""
    piece = sentence.piece
    if piece.kind == "code":
        goes_on_as_code = following is not None and following.piece.kind == "code"
        return f"`{piece.text}`" if goes_on_as_code else f"`{piece.text}`."
    text = MARKUP.sub("", piece.text).strip()
    if piece.kind == "heading":
        text = _NUMBERED.sub("", text)
    if sentence.part == "said" and piece.text.startswith(">") and text.endswith("?"):
        return f'(asked "{text}")'
    if piece.runs_on or text.rstrip("\"')”").endswith(_ENDED):
        return text
    announces = piece.kind == "heading" and ": " not in text and not (following and following.leads_in)
    return f"{text}:" if announces else f"{text}."


def _is_empty_lead(sentence: Sentence) -> bool:
    return sentence.leads_in and bool(sentence_kinds.SAYS_NOTHING.match(MARKUP.sub("", sentence.piece.text)))


def _between(before: Sentence, after: Sentence, is_announced: bool) -> str:
    """A list keeps its lines. Run together, its items would read as one garbled sentence.

    Items that nothing announced get no marks, or they would pass for more of whatever is shown before them.
    """
    if after.piece.kind == "item" and after.piece.opens_line:
        if not is_announced:
            return "\n- " if after.piece.is_indented else "\n"
        return "\n  - " if after.piece.is_indented else "\n- "
    if before.piece.kind in ("heading", "code") or after.piece.kind in ("heading", "code"):
        return "\n"
    ends_list = before.piece.kind == "item" and after.piece.kind == "prose" and not after.piece.is_indented
    return "\n" if ends_list else " "


def _items_after(sentences: Sequence[Sentence], end: int) -> int:
    """How many items a list still has after the sentence before `end`."""
    last, count = sentences[end - 1], 0
    if last.piece.kind != "item" or last.part == "fact":
        return 0
    for each in sentences[end:]:
        if each.piece.kind != "item" or (each.part, each.piece.message) != (last.part, last.piece.message):
            break
        count += each.piece.opens_line and each.quotable and not each.piece.is_indented
    return count


def wording(item: Item, span: range) -> str:
    """These sentences of the item, after what announced their list. Such a list says how much of it is missing."""
    sentences = sentences_of(item)
    shown = list(sentences[span.start : span.stop])
    if lead := lead_of(sentences, span.start):
        shown.insert(0, lead)
    shown = [each for each in shown if not _is_empty_lead(each)] or shown
    text, is_announced = "", False
    for each, following in pairwise(shown):
        is_announced |= each.piece.kind != "item"
        text += as_prose(each, following) + _between(each, following, is_announced)
    text += as_prose(shown[-1], None)
    if is_announced and (more := _items_after(sentences, span.stop)):
        text += f"\n- (and {more} more)"
    return sentence_kinds.without_interjection(text) if shown[0].part == "reply" else text
