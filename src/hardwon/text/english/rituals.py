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
    r"|\b(?:and|also|so|then|now|please|pls|just|ok(?:ay)?|yes|you|let'?s|ahead|time to|(?:want|need|ready) to)\s+)"
)
_STARTS = {
    Ritual.COMMIT: re.compile(
        rf"{_ASKS}(?:(?:git )?commit\b(?! [0-9a-f]{{7}}| message| is| was)"
        rf"|(?:make|do|create) (?:\w+ ){{0,2}}commits?\b)"
    ),
    Ritual.PULL_REQUEST: re.compile(
        rf"(?:{_ASKS}|\bto )(?:create|open|raise|make|submit|send|file|put up|prepare) "
        rf"(?:(?:an?|the|new|draft) ){{0,3}}{_REQUEST}\b"
        rf"|\b(?:write|give me|draft) (?:\w+ ){{0,3}}{_REQUEST} description"
    ),
    Ritual.RELEASE: re.compile(
        rf"{_ASKS}(?:(?:cut|do|make|create|prepare|tag|publish|ship) (?:(?:an?|the|new|next|minor|major|patch) ){{0,3}}"
        r"(?:release(?! notes| script)|version)\b|(?:release|publish|ship|tag) (?:it\b|this\b|version|v?\d)"
        r"|publish to \w+|/release\b(?!-)|bump (?:the )?version)"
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
# Pieces of text of which a rule of a ritual, or its tags, holds at least one, to look such rules up by.
KEYWORDS = (
    *("commit", "push", "request", "releas", "publish"),
    *(f"{short}{after}" for short in ("pr", "mr") for after in "s .,:;"),
)
# What is done for a ritual, though neither the rule nor the talk around it names one.
_CHORES = (
    (re.compile(r"\b(?:change ?logs?|changesets?|release notes)\b"), tuple(Ritual)),
    (
        re.compile(r"\b(?:lint\w*|formatter|type ?check\w*|run (?:\w+ ){0,2}tests)\b"),
        (Ritual.COMMIT, Ritual.PULL_REQUEST),
    ),
    (re.compile(r"\b(?:bump|version number)\b"), (Ritual.RELEASE,)),
)
_IN_COMMAND_NAMES = {
    "commit": Ritual.COMMIT,
    "pr": Ritual.PULL_REQUEST,
    "mr": Ritual.PULL_REQUEST,
    "release": Ritual.RELEASE,
}
_ONLY_LOOKS = frozenset({"review", "comments", "notes", "status", "list", "view", "fix"})
# A request opens or closes a long prompt. What is between is pasted.
_ENDS = 500


def started_by(prompt: str) -> list[Ritual]:
    """The rituals that a prompt asks for."""
    if len(prompt) > 2 * _ENDS:
        prompt = f"{prompt[:_ENDS]} … {prompt[-_ENDS:]}"
    lowered = prompt.lower().replace("’", "'")
    return [ritual for ritual, pattern in _STARTS.items() if pattern.search(lowered)]


def started_by_command(name: str) -> list[Ritual]:
    """The rituals that a slash command is named for, as in `commit-push-pr`."""
    words = re.split(r"[-_]", name.lower().rpartition(":")[2])
    if not _ONLY_LOOKS.isdisjoint(words):
        return []
    return [_IN_COMMAND_NAMES[word] for word in words if word in _IN_COMMAND_NAMES]


def usual_for(rule: str) -> tuple[Ritual, ...]:
    """The rituals in which the chore that a rule asks for is usually done."""
    return next((usual for chore, usual in _CHORES if chore.search(rule.lower())), ())


def named_in(rule: str) -> list[Ritual]:
    """The rituals that a rule says it is for."""
    lowered = rule.lower().replace("’", "'")
    return [ritual for ritual, pattern in _BELONGS.items() if pattern.search(lowered)]
