"""Telling the lines of a command's output that say what went wrong from those that any run prints."""

import re

from hardwon.text.sentences import clip

_NOT_FOUND = re.compile(r"not found|not recognized|no such file|permission denied", re.IGNORECASE)
_EXCEPTION = re.compile(r"\w(?:Error|Exception)\b:")
# These two are for lower-case text, which is searched several times faster than text in any case.
_STRONG = re.compile(
    r"error:(?<=\werror:)|exception:(?<=\wexception:)|\.(?<=\w\.)\w+:\d+:\d+: |not found|no such|denied|refused"
    r"|cannot|can't|could not|couldn't|unable to|undefined|missing|is not set|must be|no (?:module|rule)\b"
)
_WEAK = re.compile(
    r"(?<!\b0 )fail|error(?<!\b0 error)|exception\b|invalid|unknown|unexpected|requires?\b|timed? ?out|panic"
)
_OPENS_AS_ERROR = re.compile(r"(?:\W{0,4}|\S+ )(?:error|fatal|panic|ERR!|E  )", re.IGNORECASE)
_FRAME = re.compile(
    r"(?:Error: )?Exit code:? \d+$|Traceback \(|File \"|at \S+ \(|raise |\W*$|Process exited|Wall time"
    r"|\W*\d+ (?:characters|lines) (?:cut|truncated|omitted)"
)
# A log's line of a lower level than error. It is printed whether or not the run fails.
_ROUTINE = re.compile(
    r"(?:\S+ ){0,3}\W*(?:warn(?:ing)?|\w+warning|info|debug|notice|note|hint|deprecated|pass|ok)\b", re.IGNORECASE
)
# It says that something failed, in the same words whatever the cause.
_VERDICT = re.compile(
    r"exit(?:ed)? (?:with )?(?:non-zero )?(?:code|status)"
    r"|(?:script|command|hook|task|build|run|job|tests?|suites?) failed"
    r"|failed with exit|\(code \d+\)|ELIFECYCLE|\*\*\* .* Error \d+|^\W*(?:FAIL(?:ED|URES?)?|ERRORS?)\W*$"
    r"|\b\d+ (?:failed|errors?)\b"
    r"|complete log of this run|expect\(received\)|aborting due to|exited \(\d+\)|hook \S+ denied",
    re.IGNORECASE,
)
_ENDS = 40
_MOST_LINES = 5


def _is_strong(line: str) -> bool:
    return bool(_OPENS_AS_ERROR.match(line) or _STRONG.search(line.lower()))


def _is_weak(line: str) -> bool:
    return bool(_WEAK.search(line.lower()))


def complains(line: str) -> bool:
    """Whether a line reports an error of any kind."""
    return (_is_strong(line) or _is_weak(line)) and not _ROUTINE.match(line)


def identifies(line: str) -> bool:
    """Whether a line can tell one failure from another, unlike a warning or "the script failed"."""
    if _EXCEPTION.search(line) or _NOT_FOUND.search(line):
        return not _ROUTINE.match(line)
    return not (_ROUTINE.match(line) or _VERDICT.search(line))


def near_ends(output: str) -> list[str]:
    """The lines at the start and the end, where a cause is told."""
    lines = [line.strip() for line in output.splitlines() if line.strip()]
    return lines if len(lines) <= 2 * _ENDS else lines[:_ENDS] + lines[-_ENDS:]


def telling_lines(output: str) -> list[str]:
    """The few lines of a failure that say what went wrong, in their order. Empty if none does."""
    said = list(dict.fromkeys(clip(line, 240) for line in near_ends(output) if not _FRAME.match(line)))
    said = list(filter(identifies, said))
    if len(said) <= 3:
        return said
    telling = list(filter(_is_strong, said)) or list(filter(_is_weak, said))
    return telling[:_MOST_LINES] or said[-2:]


def gist(error: list[str]) -> str:
    """The one line of these that says most."""
    for tells in (_EXCEPTION.search, _is_strong, _is_weak):
        for line in error:
            if tells(line):
                return line
    return error[0]


def names_a_cause(error: list[str]) -> bool:
    return bool(_EXCEPTION.search(gist(error))) or says_not_found(error)


def says_not_found(error: list[str]) -> bool:
    return bool(_NOT_FOUND.search(gist(error)))
