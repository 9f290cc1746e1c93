"""Links in Markdown: `[[slug]]`, `[[node id]]` and K numbers."""

import re
from collections.abc import Collection
from dataclasses import dataclass

from hardwon.checkout.page_files import normalised
from hardwon.model import Ref
from hardwon.store.engine.database import Tx
from hardwon.store.wiki import claims
from hardwon.text.markdown_prose import prose_only

# A bare K number counts only as we print it: `K8`, `k256` and `K0042` are words.
_LINK = re.compile(
    r"\[\[(?P<target>[^\[\]\n|#]{1,200})(?:#[^\[\]\n|]{0,200})?(?:\|(?P<label>[^\[\]\n]{0,200}))?\]\]"
    r"|(?<![A-Za-z0-9_/\\=#.@$-])(?P<number>K(?:[0-9]{3}|[1-9][0-9]{3,8}))(?P<fact>\.[0-9]{1,6})?"
    r"(?![A-Za-z0-9_/=(]|[-.][A-Za-z]|-[0-9]|::)"
)
_WORD_BEFORE = re.compile(r"([A-Za-z]+) $")
# After any other word it is the name of a thing: "the K256 curve", "uses curve K256", "a Logitech K380".
_BEFORE_A_REFERENCE = re.compile(
    r"about|after|against|also|and|as|because|before|but|by|cf|for|from|if|in|like|of|on|or|per|see|since|than|that|to"
    r"|under|unlike|versus|vs|when|while|with|entry|entries|(?:claim|convention|decision|fact|finding|note|rule)s?"
    r"|(?:amend|check|cit|compar|confirm|contradict|correct|dismiss|explain|extend|follow|overrid|read|refin|repeat"
    r"|replac|supersed)(?:e|e?s|ed|ing)?",
    re.IGNORECASE,
)


@dataclass(frozen=True)
class Link:
    """Where a link stands, the text to show for it, and what it leads to; neither, if that does not exist."""

    start: int
    end: int
    text: str
    entry_id: int | None = None
    slug: str | None = None


def _matches(text: str) -> list[re.Match[str]]:
    """The links in a text's prose, in order."""
    found = [match for match in _LINK.finditer(text) if not _is_a_name(match)]
    prose = prose_only(text) if found else text
    return [match for match in found if prose[match.start()] == text[match.start()]]


def _is_a_name(match: re.Match[str]) -> bool:
    """Whether a K number is used as the name of something else. One with a leading zero never is."""
    if not match["number"] or match["number"].startswith("K0"):
        return False
    word = _WORD_BEFORE.search(match.string[max(0, match.start() - 40) : match.start()])
    return word is not None and not _BEFORE_A_REFERENCE.fullmatch(word[1])


def _number(match: re.Match[str]) -> int | None:
    name = (match["number"] or match["target"]).strip()
    ref = Ref.parse(name) if name[:1] in "Kk" else None
    return ref.id if ref else None


def targets(text: str) -> set[str]:
    """What the double brackets of a text name, as slugs."""
    return {normalised(match["target"]) for match in _matches(text) if match["target"]} if "[[" in text else set()


def resolve(tx: Tx, text: str, slugs: Collection[str]) -> list[Link]:
    """The links in a text, each with the page or entry that it leads to. `slugs` are the pages that exist."""
    found = _matches(text)
    numbers = claims.lasting_names(tx, {number for match in found if (number := _number(match))})
    names = claims.ids_by_name(tx, {match["target"].strip() for match in found if match["target"]})
    links = []
    for match in found:
        target, number = (match["target"] or "").strip(), _number(match)
        shown = match["label"] or target or match[0]
        if normalised(target) in slugs:
            links.append(Link(*match.span(), shown, slug=normalised(target)))
        elif number in numbers or target:
            links.append(Link(*match.span(), shown, entry_id=number if number in numbers else names.get(target)))
    return links


def without_numbers(tx: Tx, text: str) -> str:
    """The text without the K numbers that `portable` would turn into links."""
    found = _matches(text)
    names = claims.lasting_names(tx, {number for match in found if (number := _number(match))})
    for match in reversed(found):
        if _number(match) in names:
            text = text[: match.start()] + (match["label"] or "") + text[match.end() :]
    return text


def portable(tx: Tx, text: str) -> str:
    """The text with its K numbers, which belong to one store, written as links that hold on every machine.

    A link is `[[node id]]`, or `[[uid]]` for an entry that has no node yet.
    """
    found = _matches(text)
    names = claims.lasting_names(tx, {number for match in found if (number := _number(match))})
    parts, position = [], 0
    for match in found:
        name = names.get(_number(match) or 0)
        if name:
            link = f"[[{name}|{match['label']}]]" if match["label"] else f"[[{name}]]"
            parts += [text[position : match.start()], link, match["fact"] or ""]
            position = match.end()
    return "".join(parts) + text[position:]
