"""How two statements stand to each other.

A wrong merge loses what somebody said, and a wrong conflict wastes their time, whereas two entries that both stand
cost little. So wherever the words leave room for doubt, the statements are distinct.
"""

import re
from collections.abc import Sequence
from typing import Literal

from hardwon.text.english import vocabulary
from hardwon.text.plain import folded
from hardwon.text.statements import LONGEST, Statement, Word, alternatives, is_count, is_label, statement, stem_of

Relation = Literal["same", "repeat", "conflict", "distinct"]

_MOST_PURPOSE_WORDS = 2
# The share of a statement's words that one which contradicts it may lack.
_CONFLICT_SLACK = 0.34
_LEAST_CONCRETE = 2
_COMMAND = re.compile(r"`([^`\s]+(?: [^`\s]+)+)`")


def _stems(words: Sequence[Word]) -> set[str]:
    return {word.stem for word in words}


def _denied(words: Sequence[Word]) -> set[str]:
    return {word.stem for word in words if word.denied}


def _only_in(words: Sequence[Word], others: Sequence[Word]) -> list[Word]:
    known = _stems(others)
    return list({word.stem: word for word in words if word.stem not in known}.values())


def _implied(word: Word, words: Sequence[Word]) -> bool:
    """Whether a denied word follows from the others: to choose pnpm is to reject npm, so "not npm" adds nothing."""
    group = alternatives().get(word.stem)
    return (
        word.denied and group is not None and any(not w.denied and alternatives().get(w.stem) == group for w in words)
    )


def _essential(words: Sequence[Word]) -> list[Word]:
    return [word for word in words if not _implied(word, words)]


def _is_plain(word: Word) -> bool:
    return (
        word.kind == "word"
        and word.slot != "scope"
        and not (word.denied or word.in_reason or word.stem in alternatives())
    )


def _narrows(extra: Word, words: Sequence[Word]) -> bool:
    """Whether a word that the other statement lacks changes what this one applies to."""
    if not _is_plain(extra):
        return True
    following = words[words.index(extra) + 1 :][:1]
    return words.index(extra) == 0 or any(word.joined for word in following) or extra.text.lower() in vocabulary.HEDGING


def _scope_of(words: Sequence[Word]) -> list[str]:
    return [word.stem for word in words if word.slot == "scope"]


def _rearranged(one: Sequence[Word], other: Sequence[Word]) -> bool:
    """Whether the same words play other parts: "A calls B" and "B calls A", or "from A to B" and "from B to A"."""
    shared = _stems(one) & _stems(other)
    parts = [
        {(word.after, word.stem) for word in words if word.after and word.stem in shared} for words in (one, other)
    ]
    if parts[0] - parts[1] and parts[1] - parts[0]:
        return True
    first, second = ([word for word in words if word.stem in shared] for words in (one, other))
    if [w.stem for w in first if w.kind == "number"] != [w.stem for w in second if w.kind == "number"]:
        return True
    moved = [at for at, (a, b) in enumerate(zip(first, second, strict=False)) if a.stem != b.stem]
    if len(first) != len(second) or len(moved) != 2:
        return False
    # "Use tabs for indentation" is "indent with tabs".
    slots = [[words[at].slot for at in moved] for words in (first, second)]
    if ["choice", "scope"] in slots and ["subject", "subject"] in slots and moved[1] - moved[0] == 1:
        return False
    # A scope reads the same at either end of a sentence.
    if any(first[at].slot == "scope" and _scope_of(first) == _scope_of(second) for at in moved):
        return False
    return moved[1] - moved[0] > 1 or not (first[moved[1]].joined or second[moved[1]].joined)


def _repeats(one: Statement, other: Statement) -> bool:
    """Whether two statements say the same, in the same or other words."""
    longer, shorter = sorted((_essential(one.words), _essential(other.words)), key=lambda words: -len(_stems(words)))
    if not shorter or _only_in(shorter, longer) or (one.forbids, one.permits) != (other.forbids, other.permits):
        return False
    counts = [sum(word.denied for word in words) for words in (longer, shorter)]
    if counts[0] != counts[1] or (_denied(longer) != _denied(shorter) and not (one.forbids and counts[0] == 1)):
        return False
    # Any further word may be the point ("with jitter"), unless it only says what the same choice is for.
    extra = _only_in(longer, shorter)
    same_choice = one.contrasts and other.contrasts and len(extra) <= _MOST_PURPOSE_WORDS
    if extra and not (same_choice and extra[0].after == "to" and all(_is_plain(word) for word in extra)):
        return False
    return not _rearranged(longer, shorter)


def _labels(words: tuple[Word, ...]) -> set[str]:
    return {word.stem for at, word in enumerate(words) if is_label(words, at)}


def _is_proper(word: Word) -> bool:
    return word.kind == "name" or not word.text.islower()


def _exclude_each_other(a: Word, b: Word, words: Sequence[Word]) -> bool:
    """Whether one thing cannot be both, given the words around them."""
    before = words[: words.index(a)]
    if a.denied or b.denied:
        return False
    # One tool can support both Python 3.11 and 3.12, but not both two agents and five.
    if any(word.text.lower() in vocabulary.LISTING for word in before) and not is_count(words, len(before)):
        return False
    if a.kind == b.kind == "number":
        return True
    if a.stem in alternatives() and alternatives()[a.stem] == alternatives().get(b.stem):
        # "The main branch is protected" and "the develop branch is protected" are about two things.
        stated_later = a.slot == "subject" and any(word.slot != "subject" for word in words if word.slot != "scope")
        return "scope" not in (a.slot, b.slot) and not stated_later
    if a.slot != b.slot or not (_is_proper(a) and _is_proper(b) and a.text.isascii()):
        return False
    if a.slot == "choice":
        return any(word.slot == "scope" and word.kind == "word" for word in words)
    return a.slot in ("value", "place") and bool(before) and all(word.slot in ("subject", "scope") for word in before)


def _same_ground(one: Sequence[Word], other: Sequence[Word], at_issue: set[str]) -> bool:
    """Whether, leaving aside the words at issue, both speak of the same thing in the same scope."""
    rest = [[word for word in words if word.stem not in at_issue] for words in (one, other)]
    extras = [_only_in(rest[0], other), _only_in(rest[1], one)]
    if all(extras) or _rearranged(*rest):
        return False
    words, extra = (one, extras[0]) if extras[0] else (other, extras[1])
    return len(extra) <= _CONFLICT_SLACK * len(_stems(words)) and not any(_narrows(word, words) for word in extra)


def _opposite_values(one: Sequence[Word], other: Sequence[Word]) -> str | None:
    """The two values that exclude each other, as a reason, if the statements differ in just those."""
    one, other = _essential(one), _essential(other)
    pairs = [(a, b) for a in _only_in(one, other) for b in _only_in(other, one) if _exclude_each_other(a, b, one)]
    at_issue = {word.stem for pair in pairs for word in pair}
    # With several values changed at once, they are more likely two cases of one rule than two versions of it.
    if len(pairs) == 1 and _denied(one) == _denied(other) and _same_ground(one, other, at_issue):
        return f"{pairs[0][0].text} against {pairs[0][1].text}"
    return None


def _opposite_signs(one: Statement, other: Statement, words: Sequence[Word], others: Sequence[Word]) -> str | None:
    """The word that one statement affirms and the other denies, as a reason, if they agree in the rest."""
    if one.forbids and other.forbids:
        return None
    flipped = (_denied(words) ^ _denied(others)) & _stems(words) & _stems(others)
    # What a contrast sets against the disputed word need not appear in the other statement.
    contrasted = {
        word.stem
        for whole, some in ((one, words), (other, others))
        for word in some
        if whole.contrasts and (word.denied or word.slot == "choice" or word.stem in alternatives())
    }
    if flipped and _same_ground(words, others, flipped | contrasted):
        disputed = next(word.text for word in words if word.stem in flipped)
        return f"one affirms and one denies {disputed!r}"
    return None


def contradiction(one: str, other: str) -> str | None:
    """What makes them incompatible, if they have the same subject and scope. The reasons they give do not matter."""
    first, second = statement(one), statement(other)
    words, others = (tuple(word for word in whole.words if not word.in_reason) for whole in (first, second))
    if _stems(words) == _stems(others) and _denied(words) == _denied(others):
        words, others = first.words, second.words
    elif any(word.stem in ("only", stem_of("applies")) for word in first.words + second.words if word.in_reason):
        return None
    if _labels(words) - _stems(others) or _labels(others) - _stems(words):
        return None
    return _opposite_signs(first, second, words, others) or _opposite_values(words, others)


def _quoted_like(text: str, other: str) -> str:
    """The text with the commands that `other` has in backticks put in backticks too.

    A command is one word in backticks and several without, so both texts must write it alike.
    """
    commands = _COMMAND.findall(other)
    if "`" in text or not commands:
        return text
    return re.sub(rf"(?<!\S)(?:{'|'.join(map(re.escape, commands))})(?=[.,;!]?(?:\s|$))", r"`\g<0>`", text)


def says_the_same(one: str, other: str) -> bool:
    if max(len(one), len(other)) > LONGEST:
        return False
    return _repeats(statement(_quoted_like(one, other)), statement(_quoted_like(other, one)))


def relation(one: str, other: str) -> Relation:
    if folded(one) == folded(other):
        return "same"
    if says_the_same(one, other):
        return "repeat"
    return "conflict" if contradiction(one, other) else "distinct"


def is_concrete(text: str) -> bool:
    """Whether it names something: code, a number, or a few words that are not vague. A question states nothing."""
    words = statement(text).words
    if text.rstrip().endswith(("?", "？")) and not any(stop in text for stop in (". ", ": ", "\n")):
        return False

    solid = {word.stem for word in words if word.text.lower() not in vocabulary.VAGUE and word.kind != "order"}
    return any(word.kind in ("name", "number") for word in words) or len(solid) >= _LEAST_CONCRETE
