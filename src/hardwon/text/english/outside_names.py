"""Telling the names of tools, libraries and services, whose behaviour the project's own code does not show."""

import re

_TOOLS = """
    ansible apt axios babel bash bazel brew bun bundler cargo celery chrome clang cmake conda cron curl deno django
    docker eslint esbuild firefox flask gcc gh git glibc gradle helm java jest kafka kubectl linux maven mypy nginx
    npm npx numpy openssl pandas pip playwright pnpm poetry postgres prettier prisma psql pydantic pytest python rails
    react redis rsync ruby ruff rust rustc safari sed ssh sqlite stripe svelte systemd terraform tmux tsc turbo uv vite
    vitest vue webpack windows wrangler yarn zsh
"""
KNOWN_TOOLS = frozenset(_TOOLS.split())

_CODE = re.compile(r"`([^`]*)`")
_WORD = re.compile(r"(?<![\w/.@#-])[A-Za-z][\w-]*")
_CAPITALISED = re.compile(
    r"(?<![\w/.-])((?<=[a-z,] )[A-Z][a-z]+|[A-Z][a-z]+(?='s )|[A-Z]\w*[a-z][A-Z]\w*)(?![\w(/-]|\.\w)"
)
_PACKAGE = re.compile(
    r"(?<![\w/.-])`?([a-z]\w*(?:-\w+)+)`?(?='s |(?: v\d))"
    r"|(?<![\w/.-])`?([\w@/.-]+)`?(?= (?:library|crate|gem|sdk|driver)\b)"
)
# Words that get a capital in the middle of a sentence without naming a product.
_ORDINARY = re.compile(
    r"(?:the|this|that|our|a|phase|step|option|task|round|part|plan|fix|issue|note|change|approach|section|table|error"
    r"|claude|agent|here|there|let|it|what|\w+(?:tions?|ings?|ments?|ed|ly))$"
)


def names_in(text: str) -> set[str]:
    """The outside things that a text names, in lower case. A name that only opens sentences is missed, unless known."""
    programs = (code.partition(" ")[0] for code in _CODE.findall(text))
    prose = _CODE.sub("code", text)
    known = {word for word in map(str.lower, (*programs, *_WORD.findall(prose))) if word in KNOWN_TOOLS}
    found = [*_CAPITALISED.findall(prose), *(one or other for one, other in _PACKAGE.findall(text))]
    return known | {name for name in map(str.lower, found) if not _ORDINARY.match(name)}


def first_words(text: str, count: int) -> list[str]:
    """The words that open a text, in lower case and without backticks, to look up among such names."""
    return [word.lower() for word in _WORD.findall(" ".join(text.split()[:count]))]
