"""Links in Markdown: `[[slug]]`, `[[node id]]` and K numbers."""

import re
from collections.abc import Collection, Iterator
from dataclasses import dataclass

from hardwon.checkout.page_files import normalised
from hardwon.model import Ref
from hardwon.store.engine.database import Tx
from hardwon.store.wiki import claims
from hardwon.text import fences

# Code is matched first so that it is passed over. A bare K number has three digits, as we print it: K8 is a word.
_LINK = re.compile(
    fences.BLOCK_PATTERN + r"|`[^`\n]{1,500}`"
    r"|\[\[(?P<target>[^\[\]\n|#]{1,200})(?:#[^\[\]\n|]{0,200})?(?:\|(?P<label>[^\[\]\n]{0,200}))?\]\]"
    r"|(?<![A-Za-z0-9_/=#.-])(?P<number>[Kk][0-9]{3,9})(?P<fact>\.[0-9]{1,6})?(?![A-Za-z0-9_/]|[-.][A-Za-z]|\]\()",
    re.MULTILINE,
)


@dataclass(frozen=True)
class Link:
    """Where a link stands, the text to show for it, and what it leads to; neither, if that does not exist."""

    start: int
    end: int
    text: str
    entry_id: int | None = None
    slug: str | None = None


def _matches(text: str) -> Iterator[re.Match[str]]:
    return (match for match in _LINK.finditer(text) if match["target"] or match["number"])


def _number(match: re.Match[str]) -> int | None:
    name = (match["number"] or match["target"]).strip()
    ref = Ref.parse(name) if name[:1] in "Kk" else None
    return ref.id if ref else None


def targets(text: str) -> set[str]:
    """What the double brackets of a text name, as slugs."""
    return {normalised(match["target"]) for match in _matches(text) if match["target"]} if "[[" in text else set()


def resolve(tx: Tx, text: str, slugs: Collection[str]) -> list[Link]:
    found = list(_matches(text))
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


def portable(tx: Tx, text: str) -> str:
    """K numbers, which belong to one store, as `[[node id]]`; or as `[[uid]]` for an entry that has no node yet."""
    names = claims.lasting_names(tx, {number for match in _matches(text) if (number := _number(match))})

    def converted(match: re.Match[str]) -> str:
        number = _number(match) if match["target"] or match["number"] else None
        if number not in names:
            return match[0]
        return f"[[{names[number]}{'|' + match['label'] if match['label'] else ''}]]{match['fact'] or ''}"

    return _LINK.sub(converted, text)
