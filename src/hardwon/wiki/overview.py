"""The overview that opens the wiki: what the project is, how to build, test and release it, and where things live.

A person or their agent writes it. What they have not covered is read from the checkout's own files.
"""

import json
import re
import tomllib
from collections.abc import Iterator
from contextlib import suppress
from enum import Enum
from typing import Any

from hardwon.checkout.git.commands import git_paths
from hardwon.checkout.repository import Checkout
from hardwon.errors import BadInput
from hardwon.files import read_text
from hardwon.model import MAX_PAGE_BYTES
from hardwon.text import fences
from hardwon.wiki.claim_lines import one_line, shortened, word_count

HEADING = "Overview"


class Part(Enum):
    PURPOSE = "what the project is"
    BUILD = "how to build it"
    TEST = "how to test it"
    RELEASE = "how to release it"
    LAYOUT = "where things live"


_SIGNS = {
    Part.PURPOSE: re.compile(r"\w"),
    Part.BUILD: re.compile(r"\b(build|install|compil|set ?up)", re.IGNORECASE),
    Part.TEST: re.compile(r"test", re.IGNORECASE),
    Part.RELEASE: re.compile(r"releas|deploy|publish", re.IGNORECASE),
    Part.LAYOUT: re.compile(r"\b(layout|structure|where things|architecture|folders|directories)|/`", re.IGNORECASE),
}
_TASK_NAMES = {Part.BUILD: ("build",), Part.TEST: ("test",), Part.RELEASE: ("release", "publish", "deploy")}
_TASK_FILES = {"Makefile": "make", "justfile": "just", "Justfile": "just"}
_PACKAGE_MANAGERS = {"pnpm-lock.yaml": "pnpm", "yarn.lock": "yarn", "bun.lock": "bun", "bun.lockb": "bun"}
_TOOLCHAINS = {
    "Cargo.toml": {Part.BUILD: "cargo build", Part.TEST: "cargo test"},
    "go.mod": {Part.BUILD: "go build ./...", Part.TEST: "go test ./..."},
    "pom.xml": {Part.BUILD: "mvn package", Part.TEST: "mvn test"},
    "gradlew": {Part.BUILD: "./gradlew build", Part.TEST: "./gradlew test"},
}
_ABOUT_RELEASES = re.compile(
    r"(docs/)?releas(e|es|ing)\.md|\.goreleaser\.ya?ml|\.github/workflows/[^/]*(release|publish|deploy)[^/]*",
    re.IGNORECASE,
)
# Folders that say nothing themselves, so that those within them are listed.
_HOLDERS = ("src", "packages", "apps", "crates", "services", "libs", "cmd", "internal", "pkg")
_MOST_FOLDERS = 14
_NOT_PROSE = re.compile(r"<!--.*?-->|\[?!\[[^\]]*\]\([^)]*\)(?:\]\([^)]*\))?|<[^<>]*>", re.DOTALL)
_LINK = re.compile(r"\[([^\[\]]*)\](?:\([^()]*\)|\[[^\[\]]*\])")
_DOCSTRING = re.compile(r'\s*"""(.+?)(?:\n\n|""")', re.DOTALL)


def not_covered(hand_written: str) -> list[Part]:
    """The parts of an overview of which a text says nothing."""
    return [part for part, sign in _SIGNS.items() if not sign.search(hand_written)]


def _text(checkout: Checkout, name: str) -> str:
    """A file's text; none if it cannot be read, or if it is a link, which could lead to something private."""
    path = checkout.root / name
    with suppress(BadInput, OSError):
        if path.resolve() == checkout.root.resolve() / name and path.is_file():
            return read_text(path, MAX_PAGE_BYTES)
    return ""


def _package(checkout: Checkout, folder: str) -> dict[str, Any]:
    with suppress(ValueError, RecursionError):
        package = json.loads(_text(checkout, f"{folder}package.json"))
        if isinstance(package, dict):
            return package
    return {}


def _first_paragraph(markdown: str) -> str:
    """The first paragraph that is prose, without badges, markup or links."""
    text = _LINK.sub(r"\1", _NOT_PROSE.sub("", fences.BLOCK.sub("", markdown[:8000])))
    for paragraph in re.split(r"\n\s*\n", re.sub(r"(?m)^ *#.*$", "", text)):
        line = one_line(re.sub(r"(?m)^ *> ?", "", paragraph))
        if word_count(line) >= 4 and not line.startswith(("|", "- ", "* ", "[", "---")) and "===" not in line:
            return line
    return ""


def _description(checkout: Checkout, folder: str) -> str:
    """What a folder says of itself. `folder` is empty or ends with a slash."""
    if described := _first_paragraph(_text(checkout, f"{folder}README.md")):
        return described
    described = _package(checkout, folder).get("description", "")
    if described and isinstance(described, str):
        return one_line(described)
    docstring = _DOCSTRING.match(_text(checkout, f"{folder}__init__.py"))
    return one_line(docstring[1]) if docstring else ""


def _uses_pytest(checkout: Checkout) -> bool:
    with suppress(tomllib.TOMLDecodeError, TypeError):
        if "pytest" in tomllib.loads(_text(checkout, "pyproject.toml")).get("tool", {}):
            return True
    return (checkout.root / "pytest.ini").is_file()


def _commands(checkout: Checkout, part: Part) -> Iterator[str]:
    """The commands that do this part of the work. The project's own tasks come before what its toolchain offers."""

    def has(name: str) -> bool:
        return (checkout.root / name).is_file()

    scripts = _package(checkout, "").get("scripts")
    manager = next((name for lock, name in _PACKAGE_MANAGERS.items() if has(lock)), "npm")
    for task in _TASK_NAMES[part]:
        for file, program in _TASK_FILES.items():
            if re.search(rf"(?m)^{task} *:(?!=)", _text(checkout, file)):
                yield f"{program} {task}"
        if isinstance(scripts, dict) and task in scripts and "no test specified" not in str(scripts[task]):
            yield f"{manager} run {task}"
    yield from (commands[part] for file, commands in _TOOLCHAINS.items() if part in commands and has(file))
    if part is Part.TEST and _uses_pytest(checkout):
        yield "uv run pytest" if has("uv.lock") else "pytest"


def _release_files(checkout: Checkout) -> list[str]:
    listed = git_paths(checkout, "ls-tree", "--name-only", "HEAD", ".", "docs/", ".github/workflows/")
    return [name for name in listed if _ABOUT_RELEASES.fullmatch(name)][:2]


def _how_to(checkout: Checkout, part: Part) -> str:
    command = next(_commands(checkout, part), None)
    ways = [f"`{command}`"] if command else []
    files = _release_files(checkout) if part is Part.RELEASE else []
    if files:
        ways.append(f"see {' and '.join(f'`{name}`' for name in files)}")
    return f"- **{part.name.capitalize()}**: {'; '.join(ways)}" if ways else ""


def _folders(checkout: Checkout) -> list[str]:
    def within(folder: str) -> list[str]:
        listed = git_paths(checkout, "ls-tree", "-d", "--name-only", "HEAD", folder or ".")
        return [f"{name}/" for name in listed if not name.rpartition("/")[2].startswith(".")]

    found = within("")
    for holder in (f"{name}/" for name in _HOLDERS):
        inner = within(holder) if holder in found else []
        if inner and len(found) + len(inner) - 1 <= _MOST_FOLDERS:
            found = sorted({*found, *inner} - {holder})
    return found[:_MOST_FOLDERS]


def _layout(checkout: Checkout) -> str:
    described = {folder: shortened(_description(checkout, folder), 14) for folder in _folders(checkout)}
    if len(described) < 2:
        return ""
    plain = ", ".join(f"`{folder}`" for folder, words in described.items() if not words)
    rows = [f"  - `{folder}`: {words}" for folder, words in described.items() if words]
    if not rows:
        return f"- **Folders**: {plain}"
    if plain:
        rows.append(f"  - also {plain}")
    return "\n".join(["- **Folders**:", *rows])


def from_files(checkout: Checkout | None, hand_written: str, most_words: int) -> str:
    """A section with the parts that the hand-written text lacks, as far as the files tell and the words allow."""
    if checkout is None:
        return ""
    text = ""
    for part in not_covered(hand_written):
        if part is Part.PURPOSE:
            told = f"{shortened(_description(checkout, ''), 60)}\n"
        elif part is Part.LAYOUT:
            told = _layout(checkout)
        else:
            told = _how_to(checkout, part)
        if told.strip() and word_count(f"## {HEADING} {text} {told}") <= most_words:
            text += f"{told}\n"
    return f"## {HEADING}\n\n{text.strip()}" if text else ""
