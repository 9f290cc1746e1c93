"""Telling a way round a check from a fix: switching the check off, forcing, or skipping a test."""

import re

_FLAGS = (
    r"no-(?:verify|gpg-sign|check[\w-]*|tests?|lint|audit|hooks?|strict[\w-]*|cov|frozen-lockfile|sandbox)",
    r"force(?:-with-lease)?|admin|insecure|trusted-host|dangerously[\w-]*|allow-(?:dirty|unauthenticated|unsafe)",
    r"skip-[\w-]+|ignore(?:-[\w-]+)?|disable-[\w-]+|deselect|passWithNoTests|exit-zero|cov-fail-under=0",
    r"legacy-peer-deps|break-system-packages|update-?snapshots?|snapshot-update",
    r"skip|skipLibCheck|testPathIgnorePatterns",
)
_ARGUMENTS = r"[^|;&\"']*"
_IN_COMMANDS = (
    rf"(?<![\w-])--(?:{'|'.join(_FLAGS)})(?![\w-])",
    rf"\bgit {_ARGUMENTS}(?:\bcommit\b(?:[^|;&\"']|\"[^\"]*\")* -a?nm?\b|\breset --hard|\btag -d)",
    rf"\bgit (?:-[cC] \S+ )*(?:push|add|tag|checkout|clean|branch)\b{_ARGUMENTS} (?:-\w?[fD]\w?\b|\+\w)",
    r"\bcurl\b[^|;&]* -\w*k\b|\bchmod (?:-R )?777|\|\| ?(?:true|:|exit 0)(?!\w)| -[km] [\"']not ",
    r" -x (?:test|lint|check)\b|\b(?:jest|vitest)\b[^|;&]* -u\b|\bnpm (?:i|install|ci)\b[^|;&]* -f\b",
    r"\bgo test\b[^|;&]* -(?:skip|short|vet=off)\b|\bpytest\b[^|;&]* -(?:W ?ignore|p ?no:warnings)\b",
    r"\b(?:CI=false|GOSUMDB=off|DISABLE_ESLINT\w*=)|\bsetenforce 0|\s-lock=false\b",
    r"\b(?:HUSKY|NODE_TLS_REJECT_UNAUTHORIZED|PYTHONHTTPSVERIFY|LEFTHOOK)=0|\b(?:\w+_)?(?:SKIP|NO_?VERIFY)\w*=",
    r"-D(?:maven\.test\.skip|skip\w+)|core\.hooksPath|(?:gpg[sS]ign|ssl[vV]erify|strict-ssl)[= ]false",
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
    return bool(_IN_CODE.search(text) or _IN_WORDS.search(text))
