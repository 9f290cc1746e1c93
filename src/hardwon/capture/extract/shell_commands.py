"""Reading shell commands: which are the same, which only look, and which change something."""

import re

from hardwon.text.error_lines import says_not_found

_GOES_TO = re.compile(r"""\Acd +(?:"[^"]*"|'[^']*'|\S+) *(?:&&|;|\n) *""")
_SUBSHELL = re.compile(r"\(([^()]*)\)")
_TRIMS_OUTPUT = re.compile(r" 2>&1| ?\| ?(?:tail|head|cat)\b[^|;&]*")
_SEPARATOR = re.compile(r"&&|\|\||[;|\n]")
_HIDES_STATUS = re.compile(r"[|;\n]")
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


def core(command: str) -> str:
    """A command without the change of folder before it and the trimming of its output after it."""
    command = command.strip()
    subshell = _SUBSHELL.fullmatch(command)
    if subshell:
        command = subshell[1]
    return _TRIMS_OUTPUT.sub("", re.sub(r"[ \t]+", " ", _GOES_TO.sub("", command))).strip()


def only_looks(command: str) -> bool:
    """Such a command fails by finding nothing, and mends nothing."""
    bare = _QUOTED.sub("''", command)
    parts = [_VARIABLES.sub("", part.strip()) for part in _SEPARATOR.split(bare) if part.strip()]
    return not _WRITES.search(bare) and all(_LOOKS.match(part) for part in parts)


def hides_status(command: str) -> bool:
    """Whether it exits with 0 even if it fails, as it does behind a pipe."""
    return bool(_HIDES_STATUS.search(_QUOTED.sub("''", command)))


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
    return renamed and says_not_found(error)
