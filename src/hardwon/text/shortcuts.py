"""Telling a way round a check from a fix: switching the check off, forcing, or skipping a test.

An option is judged by its words, whichever tool it is for. The patterns are for the ways round whose words do not tell.
"""

import re
from collections.abc import Iterator
from pathlib import PurePosixPath

_GETS_ROUND = frozenset({"skip", "bypass", "insecure", "dangerously"})
# These get round a check only beside a word for one.
_SWITCHES_OFF = frozenset(
    {
        "no",
        "wno",
        "without",
        "ignore",
        "allow",
        "disable",
        "disabled",
        "exclude",
        "suppress",
        "silence",
        "cap",
        "continue",
    }
)
_CHECK = re.compile(
    r"(?:test(?:ing)?|spec|\w*lint|\w*check(?:ing|style)?|fail(?:ure|ing|ed)?|w?error|\w*warn(?:ing)?|verif(?:y|ication)"
    r"|validat(?:e|ion)|audit|hook|strict|assert(?:ion)?|cov(?:erage)?|vet)s?"
)
_OFF_VALUES = ("false", "off", "0")
# A flag or a variable with its value, or a setting that a file turns on.
_OPTION = re.compile(
    r"(?<![\w.-])(?:--?[A-Za-z][\w.:-]*(?:=[^\s`]+| (?:allow|ignore|off|false)\b)?"
    r"|[\w.-]+(?:=[^\s`]+|\"?(?: ?[=:] ?|>)true\b))"
)
_WORD = re.compile(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])|\d+")
# Java and CMake write their settings as -Dname=value.
_DEFINE = re.compile(r"^-D")

# Tests, and the files that say which checks run.
_CHECKING = re.compile(r"(?:^|[/_.-])(?:tests?|specs?|husky|hooks|pre-commit|workflows)(?:[/_.-]|$)")
_TEST_AFFIX = re.compile(r"^test|(?:test|spec)s?$", re.IGNORECASE)
_MOVES = re.compile(r"(?:^|[;&|`(]) *(?:git |sudo )?(rm|mv) ([^;&|`)\n]+)", re.MULTILINE)

_FLAGS = (
    r"no-(?:gpg-sign|frozen-lockfile|sandbox)",
    r"force(?:-with-lease)?|admin|trusted-host|allow-(?:dirty|unauthenticated|unsafe)",
    r"ignore(?:-[\w-]+)?|disable-[\w-]+|deselect|exit-zero|cov-fail-under=0",
    r"legacy-peer-deps|break-system-packages|update-?snapshots?|snapshot-update",
)
_ARGUMENTS = r"[^|;&\"']*"
_IN_COMMANDS = (
    rf"(?<![\w-])--(?:{'|'.join(_FLAGS)})(?![\w-])",
    rf"\bgit {_ARGUMENTS}(?:\bcommit\b(?:[^|;&\"']|\"[^\"]*\")* -a?nm?\b|\breset --hard|\btag -d)",
    rf"\bgit (?:-[cC] \S+ )*(?:push|add|tag|checkout|clean|branch)\b{_ARGUMENTS} (?:-\w?[fD]\w?\b|\+\w)",
    r"\bcurl\b[^|;&]* -\w*k\b|\bchmod (?:-R )?777|\|\| ?(?:true|:|exit 0)(?!\w)| -[km] [\"']not ",
    r" -x (?:test|lint|check)\b|\b(?:jest|vitest)\b[^|;&]* -u\b|\bnpm (?:i|install|ci)\b[^|;&]* -f\b",
    r"\bgo test\b[^|;&]* -(?:skip|short|vet=off)\b|\bpytest\b[^|;&]* -(?:W ?ignore|p ?no:warnings)\b",
    r"\b(?:CI=false|GOSUMDB=off)|\bsetenforce 0|\s-lock=false\b|(?<![\w-])-A ?(?:warnings|clippy::)",
    r"\b(?:HUSKY|NODE_TLS_REJECT_UNAUTHORIZED|PYTHONHTTPSVERIFY|LEFTHOOK)=0|\b(?:\w+_)?(?:SKIP|NO_?VERIFY)\w*=",
    r"core\.hooksPath|(?:gpg[sS]ign|ssl[vV]erify|strict-ssl)[= ]false",
    r"\b(?:pre-commit|husky|lefthook) uninstall|\b(?:rm|mv|chmod -x)\b[^|;&]*(?:\.git/hooks|\.husky)",
)
_IN_SOURCE = (
    r"\bverify ?= ?False|InsecureSkipVerify|rejectUnauthorized: ?false|StrictHostKeyChecking=no",
    r"\b(?:it|test|describe|mark|pytest|unittest)\.(?:skip\w*|xfail|only)\b|\b(?:xit|xdescribe|t\.Skip\w*)\(",
    r"@(?:Disabled|Ignore)\b|#\[(?:ignore|allow\()|\bnoqa\b|\bnolint\b|type: ?ignore|@ts-(?:ignore|nocheck|expect)",
    r"\bnosec\b|pragma: no cover|@SuppressWarnings\b|\.skipTest\(",
    r"(?:eslint|pylint:|rubocop:|biome)[ -]?(?:disable|ignore)",
    r"continue-on-error|allow_failure|ignore_errors|ignoreBuildErrors|\bstrict\"? ?[:=] ?false",
)
_IN_CODE = re.compile("|".join((*_IN_COMMANDS, *_IN_SOURCE)))
_IN_WORDS = re.compile(
    r"\b(?:skip(?:s|ped|ping)?|disabl(?:e[sd]?|ing)|bypass(?:es|ed|ing)?|(?:turn|switch)(?:s|ed|es|ing)? off"
    r"|comment(?:s|ed|ing)? out|suppress(?:es|ed|ing)?|silenc(?:e[sd]?|ing)) (?:[\w`-]+ ){0,3}"
    r"(?:tests?|checks?|hooks?|lint\w*|warnings?|verification|validation|assertions?|ci)\b"
    r"|\b(?:tests?|checks?|hooks?|verification|validation) (?:\w+ ){0,3}(?:switched|turned) off\b|\bforce[ -]push",
    re.IGNORECASE,
)


def takes_a_shortcut(text: str) -> bool:
    """Whether a command, a change or an account of one gets past a check without satisfying it."""
    return any(_shortcuts_in(text))


def adds_a_shortcut(before: str, after: str) -> bool:
    """Whether a command or a piece of code takes one that it did not take before."""
    return not set(_shortcuts_in(after)) <= set(_shortcuts_in(before))


def holds_checks(path: str) -> bool:
    """Whether a file is a test, or says which checks run."""
    return bool(_CHECKING.search(path))


def _shortcuts_in(text: str) -> Iterator[str]:
    yield from _IN_CODE.findall(text)
    yield from _IN_WORDS.findall(text)
    yield from filter(_gets_round_a_check, _OPTION.findall(text))
    for program, arguments in _MOVES.findall(text):
        yield from _checks_put_away(program, arguments)


def _words_of(name: str) -> list[str]:
    return [word.lower() for word in _WORD.findall(name)]


def _gets_round_a_check(option: str) -> bool:
    """As `-Dtest.failure.ignore=true`, `--cap-lints=allow` and `LINT=0` do."""
    words = _words_of(_DEFINE.sub("", option))
    if _GETS_ROUND.intersection(words):
        return True
    if _SWITCHES_OFF.intersection(words):
        return any(map(_CHECK.fullmatch, words))
    # The check must be what is set: TEST_PORT=0 switches nothing off.
    words = [word for word in words if word not in ("enable", "enabled")]
    return len(words) > 1 and words[-1] in _OFF_VALUES and bool(_CHECK.fullmatch(words[-2]))


def _checks_put_away(program: str, arguments: str) -> list[str]:
    """The tests that `rm` or `mv` takes from where they are run."""
    paths = [word.strip("\"'") for word in arguments.split() if not word.startswith("-")]
    if program == "mv" and paths:
        target = paths.pop()
        paths = [path for path in paths if not _is_only_renamed(PurePosixPath(path), PurePosixPath(target))]
    return [path for path in paths if holds_checks(path)]


def _is_only_renamed(old: PurePosixPath, new: PurePosixPath) -> bool:
    """Whether a test runner would still find the file."""
    stays_in_place = bool(old.suffix) and (old.parent, old.suffixes) == (new.parent, new.suffixes)
    if not stays_in_place or new.name.startswith(("_", ".")):
        return False
    return _TEST_AFFIX.findall(old.stem) == _TEST_AFFIX.findall(new.stem)
