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
_COOKIE = re.compile(r"""[ ;]([\w.-]{1,60})=([^\s;"']{16,4000})""")
_USER_AND_PASSWORD = re.compile(r"""(?<![^\s"'`=(])[\w.-]{1,60}:([^\s"'`]{3,200})$""")


def _by_rule(rule: Rule, text: str, cue: int) -> Iterable[Found]:
    found = rule.compiled.match(text, cue)
    if found and found.lastindex and rule.accepts(found[found.lastindex]):
        return [(rule.name, *found.span(found.lastindex))]
    return ()


def _assigned(text: str, cue: int) -> Iterable[Found]:
    found = assignments.secret_at(text, cue)
    return [found] if found else ()


def _near_sign_in(text: str, cue: int) -> Iterable[Found]:
    return [("password", *span) for span in prose.passwords_near(text, cue)]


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
    checks: list[tuple[tuple[str, ...], Check]] = [(rule.cues, partial(_by_rule, rule)) for rule in ALL_RULES]
    checks += [
        (key_names.CUES, _assigned),
        (prose.SIGN_IN_CUES, _near_sign_in),
        (("cookie: ",), _in_cookies),
        (("@tcp(", "@unix("), _before_address),
    ]
    table: dict[str, list[Check]] = {}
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
