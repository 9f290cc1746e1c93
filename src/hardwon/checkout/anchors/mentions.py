"""The paths and the names of code that a piece of prose mentions."""

import re

_SIGN_OF_CODE = re.compile(r"[/\\`(_]|\.[A-Za-z]|[a-z0-9][A-Z]|file|CODEOWNERS")
_URL = re.compile(r"\b[a-z]{2,10}://\S+")
_PATH = re.compile(
    r"(?<![\w./\\@+-])(?:[A-Za-z]:)?(?:[\w.@+/\\-]|(?<=/)\[[\w.]+\]|(?<=/)\(\w+\)(?=/)){3,300}+", re.ASCII
)
_WIDE_PATH = re.compile(r"(?<![\w./-])[\w.-]{1,100}+(?:/[\w.-]{1,100}+)+")
_BARE_FILES = ("Makefile", "Dockerfile", "Justfile", "Gemfile", "Rakefile", "Procfile", "Jenkinsfile", "CODEOWNERS")
_NAME = re.compile(
    r"(?<![\w$/.-])(?![A-Za-z][a-z]*+ )(`?)([A-Za-z_$][\w$]{0,80}+(?:(?:\.|::|#)[A-Za-z_$][\w$]{0,80}+){0,4})(\(|`)?",
    re.ASCII,
)
_CODE_LIKE = re.compile(r"[a-z0-9][A-Z]|[A-Za-z0-9]_[A-Za-z0-9]")
# A rule against something is not ended by that thing's removal.
_REJECTED = re.compile(
    r"\b(?:not|never|no longer|instead of|rather than|avoid|don['’]t|removed?|deleted?|replace[sd]?|deprecated|old)"
    r"(?: (?:use|using|call|calling|import|the))*\s*$",
    re.IGNORECASE,
)


def _with_code_only(text: str) -> str:
    """The text without its URLs, or nothing if it shows no sign of code, as most sentences do not."""
    if not _SIGN_OF_CODE.search(text):
        return ""
    return _URL.sub(" ", text) if "://" in text else text


def paths_in(text: str) -> list[str]:
    """The words of a text that could be a file's name. Only the repository can tell which are."""
    text = " ".join(word for word in _with_code_only(text).split() if not word.isalpha() or word in _BARE_FILES)
    found = _PATH.findall(text)
    if not text.isascii():
        found += _WIDE_PATH.findall(text)
    paths = []
    for word in found:
        path = word.rstrip(".-").replace("\\", "/").removeprefix("@").removeprefix("./")
        if "/" in path or re.search(r"\.[A-Za-z]", path) or path in _BARE_FILES:
            paths.append(path)
    return list(dict.fromkeys(paths))


def names_in(text: str) -> dict[str, bool]:
    """The words that look like code, each with whether it is written as code: in backticks, or as a call."""
    text = _with_code_only(text)
    names: dict[str, bool] = {}
    for found in _NAME.finditer(text):
        tick, name, after = found.groups()
        marked = after == "(" or bool(tick and after)
        if len(name) < 3 or not (marked or _CODE_LIKE.search(name)) or text.startswith("/", found.end()):
            continue
        if not _REJECTED.search(text, max(0, found.start() - 40), found.start()):
            names[name] = names.get(name, False) or marked
    return names


def is_distinctive(name: str) -> bool:
    """Whether a name is unusual enough to mean one thing wherever it is defined, unlike `run` or `Config`."""
    return bool(_CODE_LIKE.search(name))
