"""Markdown in which nothing is live: a terminal or a browser shows its text, and does nothing that the text says."""

import re
from collections.abc import Iterator
from functools import cache
from typing import TYPE_CHECKING

from hardwon.text.plain import without_terminal_codes

if TYPE_CHECKING:
    from markdown_it import MarkdownIt
    from markdown_it.token import Token

_MAY_BE_LIVE = re.compile(r"<|!\[|\][(:]")
_CODE_OR_ADDRESS = r"\\.|(?<!`)(?P<ticks>`+)(?!`)(?:(?!\n\s*\n).){1,2000}?(?<!`)(?P=ticks)(?!`)|<https?://[^\s<>]*>"
_IN_PROSE = re.compile(rf"{_CODE_OR_ADDRESS}|(?P<live><(?=[A-Za-z/!?])|!\[)", re.DOTALL)
# What people use to lay out a page. It has no attributes, so it runs nothing and fetches nothing.
_LAYOUT = re.compile(r"</?(?:details|summary|br|kbd|sub|sup) ?/?>|<!--[^<>]*-->", re.IGNORECASE)
_DESTINATION = re.compile(r"(?<=\])[(:](?=\s*<?(?P<target>[^\s/)]*))")
_MAY_HAVE_SCHEME = re.compile(r"[^#?]*?(?::|&#?\w+;)")
_SAFE_SCHEME = re.compile(r"(?:https?|mailto):", re.IGNORECASE)


@cache
def _parsers() -> tuple["MarkdownIt", ...]:
    """Loaded late, since `show` must start quickly and seldom needs them."""
    from markdown_it import MarkdownIt

    # Hosts differ on tables, and a table's cell ends even within a code span.
    return MarkdownIt("commonmark"), MarkdownIt("commonmark").enable("table")


def _tokens(parser: "MarkdownIt", text: str) -> Iterator["Token"]:
    for token in parser.parse(text):
        yield token
        yield from token.children or ()


def _is_live(token: "Token", keep_layout: bool) -> bool:
    if token.type in ("html_block", "html_inline"):
        return "<" in (_LAYOUT.sub("", token.content) if keep_layout else token.content)
    return token.type == "image" and not keep_layout


def _defused(destination: re.Match[str]) -> str:
    """A link whose scheme is not the web's, such as `javascript:`, stays text."""
    target = destination["target"]
    if _MAY_HAVE_SCHEME.match(target) and not _SAFE_SCHEME.match(target):
        return f"\\{destination[0]}"
    return destination[0]


def _escaped_prose(prose: str, keep_layout: bool) -> str:
    parts, position = [], 0
    for found in _IN_PROSE.finditer(prose):
        parts.append(_DESTINATION.sub(_defused, prose[position : found.start()]))
        is_layout = keep_layout and (found[0] == "![" or _LAYOUT.match(prose, found.start()))
        if found["live"] and not is_layout:
            parts.append("&lt;" if found[0] == "<" else "!\\[")
        else:
            parts.append(found[0])
        position = found.end()
    return "".join(parts) + _DESTINATION.sub(_defused, prose[position:])


def inert(markdown: str, *, keep_layout: bool = False) -> str:
    """With terminal codes taken out, and HTML, images and script links shown as text. Code stays as it is.

    `keep_layout` is for a hand-written page, which keeps its images, comments and a few harmless tags.
    """
    markdown = without_terminal_codes(markdown)
    if not _MAY_BE_LIVE.search(markdown):
        return markdown
    lines = [f"{line}\n" for line in markdown.split("\n")]
    parts, position = [], 0
    for token in _parsers()[0].parse("".join(lines)):
        if token.type in ("fence", "code_block") and token.map:
            start, end = token.map
            parts += [_escaped_prose("".join(lines[position:start]), keep_layout), *lines[start:end]]
            position = end
    text = "".join([*parts, _escaped_prose("".join(lines[position:]), keep_layout)]).removesuffix("\n")
    # Markup can be made so that what looks like code is none. Then code is escaped too.
    if any(_is_live(token, keep_layout) for parser in _parsers() for token in _tokens(parser, text)):
        return text.replace("<", "&lt;").replace("![", "!\\[")
    return text
