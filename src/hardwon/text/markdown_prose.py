"""Finding the parts of Markdown that mean just what they spell: code, links, addresses and HTML tags."""

import re
from functools import cache
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from markdown_it import MarkdownIt

_MAY_HOLD_A_BLOCK = re.compile(r"```|~~~|    |\t")
_BRACKETS = r"\[(?:[^\[\]]|\[[^\[\]]{0,200}\]){0,500}+\]"
_LITERAL = re.compile(
    # A code span closes with as many backticks as opened it, within its paragraph.
    r"(?<![`\\])(?P<ticks>`++)(?:(?!\n[ \t]*\n)(?s:.)){1,2000}?(?<!`)(?P=ticks)(?!`)"
    r"|<(?P<tag>pre|code|kbd|a)\b(?s:.){0,5000}?</(?P=tag)>|<!--(?s:.){0,5000}?-->|</?[A-Za-z][^<>\n]{0,500}>"
    r"|\\\[\[?"
    # Our own links come before Markdown's, so that `[[a]][[b]]` is not taken for a reference.
    r"|(?P<ours>\[\[[^\[\]\n]{1,600}\]\])"
    rf"|{_BRACKETS}(?:\((?:[^()\n]|\([^()\n]{{0,200}}\)){{0,1000}}+\)|\[[^\[\]\n]{{0,200}}\])"
    r"|^ {0,3}\[(?!\^)[^\[\]\n]{1,200}\]:[ \t]*\S+(?:[ \t]+[\"'(].*)?$|\[\^[^\[\]\s]{1,50}\]"
    r"|\b[a-z][a-z0-9+.-]{1,20}://[^\s<>]+",
    re.MULTILINE,
)
_DEFINITION = re.compile(r"^ {0,3}(\[[^\[\]\n]{1,200}\]):[ \t]*\S+(?:[ \t]+[\"'(].*)?$", re.MULTILINE)


def prose_only(text: str) -> str:
    """The text with all that is not prose blanked out, so that every other character keeps its position."""
    prose = _LITERAL.sub(_blanked, _without_code_blocks(text))
    # A link may be nothing but the name of a definition.
    for name in set(_DEFINITION.findall(text)[:200]):
        prose = re.sub(rf"(?<!\[){re.escape(name)}", _blanked, prose)
    return prose


def _blanked(found: re.Match[str]) -> str:
    return found[0] if found.lastgroup == "ours" else " " * len(found[0])


def _without_code_blocks(text: str) -> str:
    """Only a parser can tell an indented block from a nested list, or find a fence inside a list or a quotation."""
    if not _MAY_HOLD_A_BLOCK.search(text):
        return text
    lines = re.findall(r"[^\r\n]*(?:\r\n?|\n|\Z)", text)
    for token in _block_parser().parse(text):
        if token.type in ("fence", "code_block") and token.map:
            for number in range(*token.map):
                lines[number] = re.sub(r"[^\r\n]", " ", lines[number])
    return "".join(lines)


@cache
def _block_parser() -> "MarkdownIt":
    from markdown_it import MarkdownIt

    return MarkdownIt("commonmark", {"html": False}).disable("inline")
