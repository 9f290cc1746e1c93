"""Running our own rules over a text. Each is tried only where its cue stands, so ordinary text costs little."""

import re
from collections.abc import Callable, Iterable, Iterator
from functools import cache, partial

from hardwon.text.redaction import assignments, key_names, prose, shapes
from hardwon.text.redaction.cue_search import CueSearch
from hardwon.text.redaction.rules import RULES, Rule

# The rule's name, and the secret's start and end.
Found = tuple[str, int, int]
# Given a text and the place of a cue in it.
Check = Callable[[str, int], Iterable[Found]]

ALL_RULES = (*RULES, *prose.PROSE_RULES)

# A secret that begins this near the end of another may run on beyond it.
_RUNS_ON = 200
_COOKIE = re.compile(r"""[ ;"']([\w.-]{1,60})=([^\s;"']{16,4000})""")
_USER_AND_PASSWORD = re.compile(r"""(?<![^\s"'`=(])[\w.-]{1,60}:([^\s"'`]{3,200})$""")
_CALL_CUES = ("pass", "pw", "auth", "cred", "login", "connect", "crypt", "hmac", "pdo(", "wifi.")
_CALL = re.compile(r"(?!(?i:author|passe[ds]))(\w{2,30}+(?:\.\w{1,20}+)?)\(((?:[^()\n]|(?<=[(,])\n){8,300}+)")
_STRING = re.compile(r"""(["'])([^"'\n]{0,200})\1""")
_TAKES_A_SECRET_FIRST = re.compile(r"(?i:(?:password|pw)(?:_hash|_verify)?$|crypt\.(?:hash|compare)|hmac\.)")


def _by_rules(rules: list[Rule], text: str, cue: int) -> Iterable[Found]:
    secrets = []
    for rule in rules:
        found = rule.compiled.match(text, cue)
        if found and found.lastindex and rule.accepts(found[found.lastindex]):
            secrets.append((rule.name, *found.span(found.lastindex)))
    return secrets


def _in_call(text: str, cue: int) -> Iterable[Found]:
    """A password among the arguments of a call. The first is a user or a host, unless the call is about a password."""
    if not (call := _CALL.match(text, cue)):
        return ()
    strings = list(_STRING.finditer(text, *call.span(2)))
    is_a_lookup = re.search(r"(?:get|find|read|load|fetch)_?$", text[max(0, cue - 6) : cue], re.IGNORECASE)
    takes_a_secret_first = _TAKES_A_SECRET_FIRST.match(call[1]) and not is_a_lookup
    if strings and not takes_a_secret_first and "," not in text[call.start(2) : strings[0].start()]:
        del strings[0]
    # A named argument is judged by its name.
    unnamed = [string for string in strings if not text.endswith(("=", "= ", ": ", "["), 0, string.start())]
    return [("password", *string.span(2)) for string in unnamed if shapes.is_chosen(string[2])]


def _near_sign_in(text: str, cue: int) -> Iterable[Found]:
    return [("password", *span) for span in prose.passwords_near(text, cue)]


def _before_its_name(text: str, cue: int) -> Iterable[Found]:
    return [("credential", *span) for span in prose.key_before(text, cue)]


def _in_cookies(text: str, cue: int) -> Iterable[Found]:
    header = text[cue : cue + 4000].partition("\n")[0]
    cookies = _COOKIE.finditer(text, cue, cue + len(header))
    return [("credential", *cookie.span(2)) for cookie in cookies if shapes.is_random(cookie[2])]


def _before_address(text: str, cue: int) -> Iterable[Found]:
    """The password in a database address of Go's, which has no scheme: user:password@tcp(host)/name."""
    found = _USER_AND_PASSWORD.search(text, max(0, cue - 260), cue)
    return [("url-credentials", *found.span(1))] if found and shapes.is_literal(found[1]) else ()


@cache
def _checks_by_cue() -> dict[str, list[Check]]:
    rule_cues = dict.fromkeys(cue for rule in ALL_RULES for cue in rule.cues)
    table: dict[str, list[Check]] = {
        cue: [partial(_by_rules, [rule for rule in ALL_RULES if cue in rule.cues])] for cue in rule_cues
    }
    checks: list[tuple[tuple[str, ...], Check]] = [
        (key_names.CUES, assignments.secrets_at),
        (_CALL_CUES, _in_call),
        (prose.SIGN_IN_CUES, _near_sign_in),
        (prose.KEY_CUES, _before_its_name),
        (("cookie: ", "--cookie ", "curl -b "), _in_cookies),
        (("@tcp(", "@unix("), _before_address),
    ]
    for cues, check in checks:
        for cue in cues:
            table.setdefault(cue, []).append(check)
    return table


@cache
def _search() -> CueSearch:
    return CueSearch(_checks_by_cue())


def matches(text: str) -> Iterator[Found]:
    """Each secret that our own rules find. They may overlap."""
    checks = _checks_by_cue()
    last = range(0)
    for cue, at in _search().places(text):
        # Without this, a huge value that is full of cues would be read again from each of them.
        if at in last:
            continue
        for check in checks[cue]:
            for found in check(text, at):
                last = range(found[1], found[2] - _RUNS_ON)
                yield found
