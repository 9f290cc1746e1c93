"""Keys that texts about the same thing share, so that look-alikes can be looked up rather than searched for.

A statement's words are put in an arbitrary but fixed order, and keys are made from the first few. Two statements
that differ in a word or two then still share a key. What a statement is about goes into each of its keys, so that a
thousand notes on a thousand different files never meet.
"""

import zlib
from collections.abc import Iterable, Sequence
from functools import lru_cache
from itertools import combinations

from hardwon.text.plain import digest, folded
from hardwon.text.statements import alternatives, is_label, statement
from hardwon.text.tokens import terms

_MOST_FACTS = 8


def _key(*parts: str) -> int:
    return int(digest(*parts)[:15], 16)


def _first(stems: Iterable[str], count: int) -> list[str]:
    return sorted(set(stems), key=lambda stem: (zlib.crc32(stem.encode()), stem))[:count]


def _whole(text: str) -> int:
    return _key("whole", *sorted({word.stem for word in statement(text).words}) or [folded(text)])


@lru_cache(maxsize=8192)
def _of_fact(text: str) -> int:
    """The key of one fact.

    Findings are many and long, so it is not taken apart. Numbers, which change, are left out.
    """
    return _key("fact", *sorted(term for term in set(terms(text)) if not term[0].isdigit()))


@lru_cache(maxsize=2048)
def _of_statement(text: str) -> tuple[int, ...]:
    words = tuple(word for word in statement(text).words if not word.in_reason)
    labelled = [is_label(words, at) for at in range(len(words))]
    about = " ".join(sorted({word.stem for word, label in zip(words, labelled, strict=True) if label}))
    said = [word for word, label in zip(words, labelled, strict=True) if not label and word.kind != "number"]
    stems = {alternatives().get(word.stem, word.stem) for word in said}
    groups: list[tuple[str, ...]]
    if about:
        groups = list(combinations(_first(stems, 3), 1))
        if len(stems) <= 1:
            groups.append(())
    else:
        groups = list(combinations(_first(stems, 4), 2))
        if len(stems) <= 3:
            groups += [(stem,) for stem in stems]
    wholes = dict.fromkeys(map(_whole, (text, text.replace("`", ""))))
    return (_key("text", folded(text)), *wholes, *(_key(about, *group) for group in groups))


def signatures(content: str, title: str = "", facts: Sequence[str] = ()) -> tuple[int, ...]:
    """The keys of an entry. A finding's come from its title and a sample of its facts, the same for the same facts."""
    if not facts:
        return _of_statement(content)
    first = _first(terms(title), 4)
    keys = [_key("title", *pair) for pair in combinations(first, min(2, len(first)))]
    return (*keys, *sorted(set(map(_of_fact, facts)))[:_MOST_FACTS])
