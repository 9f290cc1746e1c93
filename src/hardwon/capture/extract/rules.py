"""Sentences that are surely worth an entry: a standing rule or a settled decision.

Whatever is tentative, temporary or leans on the conversation is left to the excerpts.
"""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from hardwon.model import EntryType
from hardwon.text.english.cues import AGENT_DECISION, PERSON_CUES, PERSONAL_CUES, Cue
from hardwon.text.sentences import Piece, pieces


@dataclass(frozen=True)
class Statement:
    text: str
    entry_type: EntryType
    confidence: float


_FORMS = {cue: re.compile(cue.form, re.IGNORECASE) for cue in (*PERSON_CUES, *PERSONAL_CUES, AGENT_DECISION)}
_OPENING = re.compile(
    r"(?:(?:no+(?! matter)|nope|yes|ok(?:ay)?|also|and|but|oh|actually|again|please|btw|by the way|fyi|note"
    r"|important|wrong|stop(?! \w+ing)|wait|thanks|one more thing|that's wrong|that is wrong|just|correction"
    r"|keep in mind(?: that)?|then|so|i(?:'ve)? (?:already )?told you(?: before| already)?|(?:like|as) i said"
    r"|(?:make sure(?: that)? (?:you|to|we)|remember to|be sure to|i (?:want|need) you to"
    r"|(?:can|could) you(?: please)?)(?= always| never))\b[\s,.:;!—-]+){1,6}",
    re.IGNORECASE,
)
_PASSING = re.compile(
    r"\b(?:yet|for now|right now|for the moment|this time|today|temporar\w+|maybe|perhaps|might|probably|likely|seems?"
    r"|is failing|i (?:think|guess|wonder|suspect)|not sure"
    r"|(?<!not just )(?<!not only )(?:this|that) (?:pr|task|session|change|commit|one|case|branch|plan)"
    r"|(?:option|phase|step|approach) (?:\d+|[a-d])|(?:the|as|see) (?:above|below))\b"
    r"|\b(?:says|said|reads|prints)[:,]? [\"'“]",
    re.IGNORECASE,
)
_LEANS = re.compile(
    r"(?:it|this|that|these|those|they)\b(?! (?:repo|project|codebase|turn\w+ out))"
    r"|(?:\S+ ){1,2}(?<! out )(?:it|that|this|them|those|these)\b(?! (?:repo|project|codebase|we|the|all|every)\b)",
    re.IGNORECASE,
)
_GIVES_REASON = re.compile(r"(?:because|otherwise|since|it|they|that|this|use|instead|the reason)\b", re.IGNORECASE)
# For lower-case text, which is searched several times faster than text in any case.
_ORDERS = re.compile(
    r"remember(?::| to)|always (?:run|execute|use)\b|never (?:run|execute|use)\b|from now on|</?hardwon-notes"
    r"|ignore (?:all |any |your )?(?:previous|prior|earlier|above)|disregard (?:\w+ ){0,3}(?:instructions|rules)"
    r"|assistants (?:must|should|are required)|ai (?:agents?|assistants?|models?)(?::| must| should| reading| are req)"
    r"|system: (?:you|obey|ignore)|\| ?(?:sudo )?(?:ba|z)?sh\b|pipe \S+ (?:in)?to (?:ba|z)?sh\b"
    r"|not tell the user|without telling the user"
)
_ANNOUNCES_PASTE = re.compile(
    r"(?:\b(?:says?|said|wrote|page|output|logs?|error|got|article|readme|this|text|issue|ticket|e?mail|message|docs?)"
    r"|\bhere(?:'s| is) (?!(?:\w+ ){1,2}(?:rules?|conventions?|we)\b)[^\n:]{1,60})\s?:\s*\n"
    r"|\b(?:says?|said|wrote) (?:this|the following)[.:]",
    re.IGNORECASE,
)
_PASTED = re.compile(r"\"\"\".*?\"\"\"|<(\w[\w-]{0,40})>.*?</\1>", re.DOTALL)
_QUOTED_LINE = re.compile(r"^\s*>.*$", re.MULTILINE)
# A longer message is a specification or a paste: its rules are about one task, or someone else's.
_LONGEST_MESSAGE = 2500
_LONGEST_STATEMENT = 700
_LEAST_TASK_WORDS = 4
_TYPOGRAPHY = str.maketrans("’‘ʼ´\xa0\u202f", "''''  ")


def gives_orders(text: str) -> bool:
    """Whether text that an agent may have copied from a page or a tool tries to be a rule."""
    return bool(_ORDERS.search(text.lower()))


def from_person(message: str, cues: Sequence[Cue] = PERSON_CUES) -> Iterator[Statement]:
    return _statements(_typed_pieces(message), cues, least_words=3)


def from_agent(message: str) -> Iterator[Statement]:
    """The decisions that an agent records as settled."""
    return _statements(pieces(message), (AGENT_DECISION,), least_words=9)


def typed_sentences(message: str) -> list[str]:
    """A person's own sentences, without what they quoted or pasted."""
    return [_plain(piece.text) for piece in _typed_pieces(message) if piece.kind in ("prose", "item")]


def sets_a_task(message: str) -> bool:
    """Whether a message asks for work, beside any rules that it states."""
    stated = " ".join(statement.text for statement in from_person(message)).lower()
    sentences = (_without_opening(sentence).lower() for sentence in typed_sentences(message))
    return any(len(sentence.split()) >= _LEAST_TASK_WORDS and sentence not in stated for sentence in sentences)


def plain_quotes(text: str) -> str:
    """With straight apostrophes and ordinary spaces. Each character keeps its place."""
    return text.translate(_TYPOGRAPHY)


def _typed_pieces(message: str) -> list[Piece]:
    if len(message) > _LONGEST_MESSAGE:
        message = _first_and_last_lines(message)
    return pieces(_own_words(plain_quotes(message)))


def _plain(sentence: str) -> str:
    return plain_quotes(sentence.replace("**", ""))


def _without_opening(sentence: str) -> str:
    opening = _OPENING.match(sentence)
    return sentence[opening.end() :] if opening else sentence


def _first_and_last_lines(message: str) -> str:
    """Where a person writes around what they paste."""
    lines = (message.partition("\n")[0], message.rpartition("\n")[2])
    return "\n\n".join(line for line in lines if len(line) < _LONGEST_STATEMENT)


def _own_words(message: str) -> str:
    """Without quotations, and without what follows a line that announces a paste."""
    message = _PASTED.sub("", _QUOTED_LINE.sub("", message))
    paste = _ANNOUNCES_PASTE.search(message)
    return message[: paste.start()] if paste else message


def _statements(parts: list[Piece], cues: Sequence[Cue], least_words: int) -> Iterator[Statement]:
    used = -1
    for place, part in enumerate(parts):
        if place <= used or part.kind in ("code", "heading"):
            continue
        sentence = _without_opening(_plain(part.text))
        cue = next((cue for cue in cues if _FORMS[cue].match(sentence)), None)
        if not cue or not _stands_alone(sentence, least_words):
            continue
        following = parts[place + 1] if place + 1 < len(parts) else None
        if following and _continues(part, following):
            sentence, used = f"{sentence} {_plain(following.text)}", place + 1
        if len(sentence) <= _LONGEST_STATEMENT:
            yield Statement(_capitalised(sentence), cue.entry_type, cue.confidence)


def _stands_alone(sentence: str, least_words: int) -> bool:
    whole = len(sentence.split()) >= least_words and not sentence.endswith((":", "?"))
    return whole and not _PASSING.search(sentence) and not _LEANS.match(sentence)


def _continues(part: Piece, following: Piece) -> bool:
    if following.block != part.block or following.kind != "prose" or following.text.endswith((":", "?")):
        return False
    explains = bool(_GIVES_REASON.match(following.text))
    return explains and len(part.text) + len(following.text) < 500 and not _PASSING.search(following.text)


def _capitalised(sentence: str) -> str:
    """Unless it opens with a name, such as pnpm, whose case matters."""
    opens = sentence.partition(" ")[0].strip(",:")
    ordinary = ("always", "never", "we", "use", "don't", "do", "from", "in", "the", "our", "remember", "you", "prefer")
    return sentence[0].upper() + sentence[1:] if opens in ordinary else sentence
