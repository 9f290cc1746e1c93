"""Sentences that are surely worth an entry: a standing rule, a settled decision, a root cause.

Whatever is tentative, temporary or leans on the conversation is left to the excerpts.
"""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from hardwon.model import EntryType
from hardwon.text.english.cues import AGENT_DECISION, PERSON_CUES, ROOT_CAUSE, Cue
from hardwon.text.sentences import Piece, pieces


@dataclass(frozen=True)
class Statement:
    text: str
    entry_type: EntryType
    confidence: float


_FORMS = {cue: re.compile(cue.form, re.IGNORECASE) for cue in (*PERSON_CUES, ROOT_CAUSE, AGENT_DECISION)}
# Every form holds one of these, and looking for them is far cheaper than splitting sentences.
_PERSON_HINTS = (
    *("always", "never", " ever", "now on", "forward", "future", "rule", "remember", "convention", "policy", "we "),
    *("we'", "use", "prefer", "deci", "agreed", "settled", "standardi", "must", "with ", "root cause", "this ", "our "),
    *("here on", "whenever", "time", "exceptions", "have to", "has to", ", not", "chose", "picked", " out"),
)
_CAUSE_HINTS = ("oot cause", "oot Cause", "urns out", "urned out")
_DECISION_HINTS = ("Settled", "Decided", "Agreed", "ecision", " rule", " policy")
_OPENING = re.compile(
    r"(?:(?:no+|nope|yes|ok(?:ay)?|also|and|but|oh|actually|again|please|btw|by the way|fyi|note|important|wrong"
    r"|stop(?! \w+ing)|wait|thanks|one more thing|that's wrong|that is wrong|just|correction"
    r"|keep in mind(?: that)?|i(?:'ve)? (?:already )?told you(?: before| already)?|(?:like|as) i said"
    r"|(?:make sure(?: that)? (?:you|to|we)|remember to|be sure to|i (?:want|need) you to"
    r"|(?:can|could) you(?: please)?)(?= always| never))\b[\s,.:;!—-]+){1,6}",
    re.IGNORECASE,
)
_PASSING = re.compile(
    r"\b(?:yet|for now|right now|for the moment|this time|today|temporar\w+|maybe|perhaps|might|probably|likely|seems?"
    r"|is failing|i (?:think|guess|wonder|suspect)|not sure"
    r"|(?:this|that) (?:pr|task|session|change|commit|one|case|branch|plan)"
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


def gives_orders(text: str) -> bool:
    """Whether text that an agent may have copied from a page or a tool tries to be a rule."""
    return bool(_ORDERS.search(text.lower()))


def from_person(message: str) -> Iterator[Statement]:
    if len(message) > _LONGEST_MESSAGE:
        message = _first_and_last_lines(message)
    lowered = message.lower()
    if any(hint in lowered for hint in _PERSON_HINTS):
        yield from _statements(pieces(_own_words(message)), (*PERSON_CUES, ROOT_CAUSE), least_words=3)


def from_agent(message: str, *, may_decide: bool) -> Iterator[Statement]:
    if any(hint in message for hint in (_CAUSE_HINTS + _DECISION_HINTS if may_decide else _CAUSE_HINTS)):
        cues = (ROOT_CAUSE, AGENT_DECISION) if may_decide else (ROOT_CAUSE,)
        for statement in _statements(_under_headings(pieces(message)), cues, least_words=9):
            if statement.entry_type == "decision" or not gives_orders(statement.text):
                yield statement


def _first_and_last_lines(message: str) -> str:
    """Where a person writes around what they paste."""
    lines = (message.partition("\n")[0], message.rpartition("\n")[2])
    return "\n\n".join(line for line in lines if len(line) < _LONGEST_STATEMENT)


def _own_words(message: str) -> str:
    """Without quotations, and without what follows a line that announces a paste."""
    message = _PASTED.sub("", _QUOTED_LINE.sub("", message))
    paste = _ANNOUNCES_PASTE.search(message)
    return message[: paste.start()] if paste else message


def _under_headings(parts: list[Piece]) -> list[Piece]:
    """A heading "Root cause" says of the sentence under it what that sentence could have said itself."""
    joined: list[Piece] = []
    for part in parts:
        if joined and joined[-1].kind == "heading" and joined[-1].text.lower().strip(": ") == "root cause":
            joined[-1] = Piece(f"Root cause: {part.text}", part.kind, part.block)
        else:
            joined.append(part)
    return joined


def _statements(parts: list[Piece], cues: Sequence[Cue], least_words: int) -> Iterator[Statement]:
    used = -1
    for place, part in enumerate(parts):
        if place <= used or part.kind in ("code", "heading"):
            continue
        sentence = part.text.replace("**", "").replace("’", "'").replace("\xa0", " ")
        if opening := _OPENING.match(sentence):
            sentence = sentence[opening.end() :]
        cue = next((cue for cue in cues if _FORMS[cue].match(sentence)), None)
        if not cue or not _stands_alone(sentence, least_words):
            continue
        following = parts[place + 1] if place + 1 < len(parts) else None
        if following and _continues(part, following, cue):
            sentence, used = f"{sentence} {following.text.replace('**', '')}", place + 1
        if len(sentence) <= _LONGEST_STATEMENT:
            yield Statement(_capitalised(sentence), cue.entry_type, cue.confidence)


def _stands_alone(sentence: str, least_words: int) -> bool:
    whole = len(sentence.split()) >= least_words and not sentence.endswith((":", "?"))
    return whole and not _PASSING.search(sentence) and not _LEANS.match(sentence)


def _continues(part: Piece, following: Piece, cue: Cue) -> bool:
    if following.block != part.block or following.kind != "prose" or following.text.endswith((":", "?")):
        return False
    explains = cue is ROOT_CAUSE or bool(_GIVES_REASON.match(following.text))
    return explains and len(part.text) + len(following.text) < 500 and not _PASSING.search(following.text)


def _capitalised(sentence: str) -> str:
    """Unless it opens with a name, such as pnpm, whose case matters."""
    opens = sentence.partition(" ")[0].strip(",:")
    ordinary = ("always", "never", "we", "use", "don't", "do", "from", "in", "the", "our", "remember", "you", "prefer")
    return sentence[0].upper() + sentence[1:] if opens in ordinary else sentence
