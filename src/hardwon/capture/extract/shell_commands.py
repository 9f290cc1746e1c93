"""Reading shell commands and their errors: what is the same command, what only looks, which lines tell the cause."""

import re

from hardwon.text.sentences import clip

_GOES_TO = re.compile(r"""\Acd +(?:"[^"]*"|'[^']*'|\S+) *(?:&&|;|\n) *""")
_SUBSHELL = re.compile(r"\(([^()]*)\)")
_TRIMS_OUTPUT = re.compile(r" 2>&1| ?\| ?(?:tail|head|cat)\b[^|;&]*")
_SEPARATOR = re.compile(r"&&|\|\||[;|\n]")
_VARIABLES = re.compile(r"\A(?:env )?(?:\w+=\S* )+")
_QUOTED = re.compile(r"""'[^']*'|"[^"]*\"""")
_WRITES = re.compile(r"(?<![0-9&>])>>? *(?!/dev/null|/tmp/|&)\S|\bsed +-i|\s-delete\b")
_LOOKS = re.compile(
    r"(?:ls|cat|head|tail|[ef]?grep|rg|find|fd|which|type|file|stat|wc|pwd|echo|printf|diff|cmp|test|\[|tree|sed|awk|jq"
    r"|sort|uniq|cut|tr|nl|ps|lsof|du|df|env$|printenv|sleep|true|false|cd|date|command -v|xargs|for|do|done|if|then|fi"
    r"|git(?: -C \S+)? (?:status|diff|log|show|branch|grep|ls-files|rev-parse|remote|blame)|gh (?:api|\w+ (?:view|list"
    r"|checks|diff))|go (?:doc|list|env)|(?:npm|pip3?|pnpm) (?:ls|list|show|view)|hardwon|#)(?![\w.-])"
    r"|.*\s(?:--version|--help|-h)$"
)
_CHECKS = re.compile(r"\b(?:pytest|test|tests|lint|check|vet|mypy|tsc|jest|vitest|typecheck)\b(?![./_-])")
_FORMATS = re.compile(r"\b(?:gofmt|goimports|rustfmt|prettier|black|isort|clang-format|\w+ (?:fmt|format))\b")
_REPAIRS = re.compile(r"--fix|--write|\b(?:install|add|sync|create|mkdir|rm|cp|up|start|migrate|createdb|export)\b")
_NARROWS = re.compile(
    r"-(?:k|m|t|v+|q|x|s|h|run|-help|-version|-verbose|-dry-run|-ignore|-deselect|-filter|-collect)\b"
)
_NOT_FOUND = re.compile(r"not found|not recognized|no such file|permission denied", re.IGNORECASE)
_EXCEPTION = re.compile(r"\w(?:Error|Exception)\b:")
# These two are for lower-case text, which is searched several times faster than text in any case.
_STRONG = re.compile(
    r"error:(?<=\werror:)|exception:(?<=\wexception:)|\.(?<=\w\.)\w+:\d+:\d+: |not found|no such|denied|refused"
    r"|cannot|can't|could not|couldn't|unable to|undefined|missing|is not set|must be"
)
_WEAK = re.compile(r"fail|error|invalid|unknown|unexpected|requires?\b|timed? ?out")
_OPENS_AS_ERROR = re.compile(r"(?:\W{0,4}|\S+ )(?:error|fatal|panic|ERR!|E  )", re.IGNORECASE)
_FRAME = re.compile(r"(?:Error: )?Exit code:? \d+$|Traceback \(|File \"|at \S+ \(|raise |\W*$|Process exited|Wall time")
_ENDS = 40
_MOST_LINES = 5


def core(command: str) -> str:
    """A command without the change of folder before it and the trimming of its output after it."""
    if subshell := _SUBSHELL.fullmatch(command := command.strip()):
        command = subshell[1]
    return _TRIMS_OUTPUT.sub("", re.sub(r"[ \t]+", " ", _GOES_TO.sub("", command))).strip()


def only_looks(command: str) -> bool:
    """Such a command fails by finding nothing, and mends nothing."""
    bare = _QUOTED.sub("''", command)
    parts = [_VARIABLES.sub("", part.strip()) for part in _SEPARATOR.split(bare) if part.strip()]
    return not _WRITES.search(bare) and all(_LOOKS.match(part) for part in parts)


def formats(command: str) -> bool:
    return bool(_FORMATS.search(command))


def changes_something(command: str) -> bool:
    return not only_looks(command) and (bool(_REPAIRS.search(command)) or not _CHECKS.search(command))


def is_variant(failed: str, passed: str, error: list[str]) -> bool:
    """Whether `passed` does the same job in another way: with something put before it, a flag, or another program."""
    before, after = failed.split(), passed.split()
    if not before or only_looks(passed):
        return False
    if len(after) > len(before) and after[-len(before) :] == before:
        # "pip install pytest" ends as "pytest" does, but does not run it.
        return after[-len(before) - 1] not in ("install", "add", "i", "get", "+x", "which", "show", "-U", "-D", "--dev")
    added = [word for word in after if word not in before]
    if [word for word in after if word in before] == before:
        return bool(added) and added[0].startswith("-") and not any(map(_NARROWS.match, added)) and len(added) <= 3
    renamed = before[1:] == after[1:] and (len(before) > 1 or before[0] in after[0])
    return renamed and bool(_NOT_FOUND.search(gist(error)))


def _is_strong(line: str) -> bool:
    return bool(_OPENS_AS_ERROR.match(line) or _STRONG.search(line.lower()))


def _is_weak(line: str) -> bool:
    return bool(_WEAK.search(line.lower()))


def telling_lines(output: str) -> list[str]:
    """The few lines of an error that say what went wrong, in their order. It is told near the start or the end."""
    lines = output.splitlines()
    near = lines if len(lines) <= 2 * _ENDS else lines[:_ENDS] + lines[-_ENDS:]
    said = list(dict.fromkeys(clip(line, 240) for line in near if not _FRAME.match(line.strip())))
    if len(said) <= 3:
        return said
    telling = list(filter(_is_strong, said)) or list(filter(_is_weak, said))
    return telling[:_MOST_LINES] or said[-2:]


def names_a_cause(error: list[str]) -> bool:
    """Unlike "task failed", which a run prints whatever went wrong."""
    return bool(_EXCEPTION.search(gist(error)) or _NOT_FOUND.search(gist(error)))


def gist(error: list[str]) -> str:
    return next(
        (line for tells in (_EXCEPTION.search, _is_strong, _is_weak) for line in error if tells(line)), error[0]
    )
