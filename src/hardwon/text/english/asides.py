"""The ways in which a person tells an agent, in passing, what it should have done or must not do."""

import re
from dataclasses import dataclass
from enum import IntEnum

# It follows a rule that was made from asides.
SAID_OFTEN = "This has had to be said in several sessions."


class Force(IntEnum):
    """How surely the words are meant for more than the task in hand."""

    REQUEST = 0
    INSISTENCE = 1
    COMPLAINT = 2


@dataclass(frozen=True)
class AsideForm:
    """The pattern's group is what the aside is about, and `as_rule` words that as a rule. Empty if it cannot be.

    `wants_verb`: a file's bare name would read badly in the rule.
    """

    pattern: re.Pattern[str]
    force: Force
    as_rule: str
    example: str
    forbids: bool = False
    wants_verb: bool = False


def _form(pattern: str, force: Force, as_rule: str, example: str, *, forbids: bool = False) -> AsideForm:
    return AsideForm(re.compile(pattern, re.IGNORECASE), force, as_rule, example, forbids)


def _forgotten(pattern: str, force: Force, example: str) -> AsideForm:
    """A form whose group names a thing that was left undone."""
    return AsideForm(re.compile(pattern, re.IGNORECASE), force, "Do not forget {}", example, wants_verb=True)


_YOU = r"(?:.{0,30}\b)?you(?:'ve| have)? (?:still |also |again |once again |just |always )?"
_TOLD_YOU = r"(?:i(?:'ve| have)? (?:already )?(?:told|asked)|how (?:many times|often) .{0,20}\b(?:tell|told|ask)) you"
_DO = (
    r"(?:add|update|run|write|use|create|include|bump|regenerate|rebuild|delete|remove|put|keep|format|sign|squash"
    r"|rebase|document|mention|link|check|generate|lint|test)"
)

# The first that matches a clause counts.
FORMS = (
    _form(rf"{_TOLD_YOU} not to (.+)", Force.COMPLAINT, "Do not {}", "I told you not to push.", forbids=True),
    _form(rf"{_TOLD_YOU} to (.+)", Force.COMPLAINT, "Always {}", "How often do I have to tell you to squash?"),
    _form(r"you keep (?!forgetting)(\w+ing .+)", Force.COMPLAINT, "Stop {}", "You keep adding comments.", forbids=True),
    _form(rf"{_YOU}(?:forgot(?:ten)?|keep forgetting) to (.+)", Force.COMPLAINT, "Always {}", "You forgot to sign it."),
    _forgotten(
        rf"(?:{_YOU}(?:forgot(?:ten)?(?: about)?|keep forgetting|missed|skipped|left out)|forgot) (.+)",
        Force.COMPLAINT,
        "you forgot the changelog again",
    ),
    _form(
        rf"(?:{_YOU}(?:did ?n'?t|did not)|why (?:did ?n'?t you|did you not)) (.+)",
        Force.COMPLAINT,
        "Always {}",
        "You didn't run the formatter.",
    ),
    _form(rf"{_YOU}(?:have ?n'?t|have not|never) (\w+ed .+)", Force.COMPLAINT, "", "You haven't updated the docs."),
    _forgotten(
        r"(?:where(?:'s| is| are)|what about) (the .+ again|the (?:\S+ ){0,2}(?:entry|update|bump|notes?))$",
        Force.COMPLAINT,
        "Where is the changelog entry?",
    ),
    _forgotten(
        r"((?:\S+ ){1,4}?)(?:is |are |was )?(?:still |again )?(?:missing|not updated|(?:was|is) ?n'?t updated)"
        r"(?: again)?$",
        Force.COMPLAINT,
        "The changelog entry is missing again.",
    ),
    _form(r"(?:still no|no(?= .+ again$)) (.+)", Force.COMPLAINT, "", "No changelog again."),
    _form(r"missing ((?:\S+ ?){1,3})$", Force.COMPLAINT, "Do not forget the {}", "Missing changeset."),
    _form(
        r"(?:did ?n'?t|does ?n'?t|have ?n'?t) (?:i|we|your?|the) .{0,50}?\b(?:you|to) (.+)",
        Force.COMPLAINT,
        "Always {}",
        "Didn't I tell you to squash the commits?",
    ),
    _form(r"(?:don'?t forget|do not forget|remember) to (.+)", Force.INSISTENCE, "Always {}", "Remember to tag it."),
    _forgotten(r"(?:don'?t|do not) forget (.+)", Force.INSISTENCE, "Don't forget the docs."),
    _form(
        r"(?:(?:make sure|ensure) (?:that )?(?:you|we) )?"
        r"(?:don'?t|do not|never|(?:you|we) (?:should|must)(?: not|n'?t)) (.+)",
        Force.INSISTENCE,
        "Do not {}",
        "Don't commit to main directly.",
        forbids=True,
    ),
    _form(
        r"no (?!need|problem|issue|error|change|luck|idea)((?:\w+ ){1,2}in .+)",
        Force.INSISTENCE,
        "No {}",
        "No emojis in commit messages.",
        forbids=True,
    ),
    _form(r"stop (\w+ing .+)", Force.COMPLAINT, "Stop {}", "Stop adding docstrings to tests.", forbids=True),
    _form(r"(?:make sure|ensure|be sure) (.+)", Force.INSISTENCE, "Make sure {}", "Make sure the docs build."),
    _form(
        rf"(?:always|(?:you|we) (?:\w+ )?(?:need to|have to|must|should)) ({_DO} .+)",
        Force.INSISTENCE,
        "Always {}",
        "You need to add a changeset.",
    ),
    _form(
        rf"({_DO} .+ (?:when|before|after|whenever|first|too|as well)\b.*)",
        Force.INSISTENCE,
        "{}",
        "Delete the plan when it is done.",
    ),
    _form(rf"did you (?:also |remember to )?({_DO} .+)", Force.REQUEST, "Always {}", "Did you update the docs?"),
    _form(
        r"(?:where(?:'s| is| are)|what about|(?:we|it|this) (?:also |still )?needs?) ((?:the|an?) .+)",
        Force.REQUEST,
        "",
        "We need a changeset.",
    ),
    _form(rf"(?:(?:can|could) you (?:\w+ )??)?({_DO} .+)", Force.REQUEST, "Always {}", "Add a changelog entry."),
)

CLAUSE_END = re.compile(
    r"\.{2,} *|[;!\\] *|(?<=[a-z]{2})[.?] +|, (?!when|before|after|because)(?:and |but )?| but "
    r"| and (?=then|also|don|do not|make sure)"
)
OPENING = re.compile(
    r"(?:(?:no+(?=,)|yes|ok(?:ay)?|also|and|then|but|oh|hey|again|please|pls|btw|great|wait|just|now)\b[\s,:—-]*)+",
    re.I,
)
AGAIN = re.compile(r"\b(?:again|keep \w+ing|every time|as usual|told you|tell you)\b", re.IGNORECASE)
CLOSING = re.compile(
    r"(?:[\s,]+(?:again|please|too|as well|this time|either|for (?:this|that|it)))*[\s.?!]*$", re.IGNORECASE
)
# It is about this conversation, or about something that only this conversation knows.
OF_THE_MOMENT = re.compile(
    r"\b(?:yet|for now|today|me|my|that one|this one|here|above|anything|any changes|worry|know|think|care|see"
    r"|understand)\b"
    r"|^(?:\w+ ){0,2}(?:it|that|this|them|these|those)$|#\d|https?:",
    re.IGNORECASE,
)
