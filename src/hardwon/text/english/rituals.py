"""The steps of a team's routine that have rules of their own: a commit, a pull request and a release."""

import re
from enum import StrEnum


class Ritual(StrEnum):
    """The value is the tag of a rule that belongs to it."""

    COMMIT = "commit"
    PULL_REQUEST = "pull-request"
    RELEASE = "release"


_REQUEST = r"(?:prs?|mrs?|pull[ -]requests?|merge[ -]requests?)"
# Where an order can begin.
_ASKS = (
    r"(?:^|[.,;!?\n]\s*"
    r"|\b(?:and|then|now|please|pls|just|ok(?:ay)?|yes|you|let'?s|ahead|time to|(?:want|need|ready) to)\s+)"
)
_STARTS = {
    Ritual.COMMIT: re.compile(
        rf"{_ASKS}(?:(?:git )?commit\b(?! [0-9a-f]{{7}}| message| is| was)"
        rf"|(?:make|do|create) (?:\w+ ){{0,2}}commits?\b)"
    ),
    Ritual.PULL_REQUEST: re.compile(
        rf"{_ASKS}(?:create|open|raise|make|submit|send|file|put up|prepare) "
        rf"(?:(?:an?|the|new|draft) ){{0,3}}{_REQUEST}\b"
    ),
    Ritual.RELEASE: re.compile(
        rf"{_ASKS}(?:(?:cut|do|make|create|prepare|tag|publish|ship) (?:(?:an?|the|new|next|minor|major|patch) ){{0,3}}"
        r"(?:release(?! notes| script)|version)\b|(?:release|publish|ship|tag) (?:it\b|this\b|version|v?\d)"
        r"|bump (?:the )?version)"
    ),
}
_WHEN = r"\b(?:before|after|when(?:ever)?|with|in|for|on|at|every|each|per)\b (?:\w+ ){0,3}"
_BELONGS = {
    Ritual.COMMIT: re.compile(
        rf"{_WHEN}commit(?:s|ting)?\b(?! `?[0-9a-f]{{7}})|\b(?:never|not|don'?t|always|only) (?:\w+ )?(?:commit|push)\b"
        r"|\bcommit (?:messages?|subjects?)\b"
    ),
    Ritual.PULL_REQUEST: re.compile(
        rf"{_WHEN}{_REQUEST}\b(?! ?#?\d)|\b{_REQUEST} (?:titles?|descriptions?|must|needs?)\b"
    ),
    Ritual.RELEASE: re.compile(rf"{_WHEN}(?:releas(?:es?|ing)|publish(?:ing)?)\b|\bonly (?:\w+ ){{0,2}}releases?\b"),
}
# Words of which every rule of a ritual holds at least one, to look such rules up by.
KEYWORDS = "commit push pr prs mr pull merge request release publish"


def started_by(prompt: str) -> list[Ritual]:
    """The rituals that a prompt asks for."""
    lowered = prompt.lower().replace("’", "'")
    return [ritual for ritual, pattern in _STARTS.items() if pattern.search(lowered)]


def named_in(rule: str) -> list[Ritual]:
    """The rituals that a rule says it is for."""
    lowered = rule.lower().replace("’", "'")
    return [ritual for ritual, pattern in _BELONGS.items() if pattern.search(lowered)]
