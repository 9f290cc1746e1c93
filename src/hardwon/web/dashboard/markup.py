"""People's Markdown as HTML. Their own HTML stays text, and nothing in it is fetched."""

import re
from collections.abc import Iterator, Mapping
from functools import cache
from urllib.parse import quote

import nh3
from markdown_it import MarkdownIt
from markdown_it.token import Token
from markupsafe import Markup, escape

from hardwon.model import Ref
from hardwon.project.team.accounts import Visit
from hardwon.project.wiki.pages import resolve_links

_TAGS = {
    *("a", "blockquote", "br", "code", "em", "hr", "li", "ol", "p", "pre", "s", "strong", "ul"),
    *("h1", "h2", "h3", "h4", "h5", "h6", "table", "tbody", "td", "th", "thead", "tr"),
}
_REFERENCE = re.compile(r"(\[\[[^\[\]\n]{1,600}\]\]|\b[Kk][0-9]{3,9}(?:\.[0-9]{1,6})?\b)")
_CODE = re.compile(r"`([^`\n]+)`")
_CODE_OR_BOLD = re.compile(r"`([^`\n]+)`|\*\*(?=\S)((?:[^*`\n]|`[^`\n]+`)+)\*\*")


@cache
def _parser() -> MarkdownIt:
    return MarkdownIt("commonmark", {"html": False}).enable(["table", "strikethrough"])


def _text(content: str) -> Token:
    return Token("text", "", 0, content=content)


def _link(text: str, href: str, kind: str = "") -> list[Token]:
    opening = Token("link_open", "a", 1, attrs={"href": href, "class": kind} if kind else {"href": href})
    return [opening, _text(text), Token("link_close", "a", -1)]


def _linked(tokens: list[Token], links: Mapping[str, list[Token]]) -> Iterator[Token]:
    """The tokens, with each reference that `links` knows as a link, and each image as a link to it."""
    in_link = False
    for token in tokens:
        if token.type in ("link_open", "link_close"):
            in_link = token.type == "link_open"
        if token.type == "image":
            # Showing it would tell its host who reads the page.
            name = token.content or "image"
            if in_link:
                yield _text(name)
            else:
                yield from _link(name, str(token.attrs["src"]))
        elif token.type == "text" and not in_link:
            for part in _REFERENCE.split(token.content):
                yield from links.get(part) or [_text(part)]
        else:
            yield token


def _links_in(visit: Visit, text: str) -> dict[str, list[Token]]:
    base, links = f"/projects/{visit.project.id}", {}
    for link in resolve_links(visit.ws, text):
        written = text[link.start : link.end]
        if link.entry_id is not None:
            ref = Ref.parse(written) or Ref("entry", link.entry_id)
            href = f"{base}/entries/{link.entry_id}" + (f"#fact-{ref.fact}" if ref.fact else "")
            links[written] = _link(link.text, href) if "|" in written else _link(str(ref), href, "cite")
        elif link.slug is not None:
            links[written] = _link(link.text, f"{base}/wiki/{quote(link.slug)}")
    return links


def rendered(visit: Visit, text: str) -> Markup:
    """Markdown as safe HTML, with `K042` and `[[slug]]` as links."""
    parser, links = _parser(), _links_in(visit, text)
    blocks = parser.parse(text)
    for block in blocks:
        if block.children:
            block.children = list(_linked(block.children, links))
    html = nh3.clean(
        parser.renderer.render(blocks, parser.options, {}),
        tags=_TAGS,
        attributes={"a": {"href", "title"}, "ol": {"start"}},
        allowed_classes={"a": {"cite"}},
        url_schemes={"http", "https", "mailto"},
    )
    return Markup(html)


def inline(text: str) -> Markup:
    """A title or a snippet, with only its code spans and bold text marked up. It may stand inside a link."""

    def marked(match: re.Match[str]) -> str:
        if match[1]:
            return f"<code>{match[1]}</code>"
        return f"<strong>{_CODE.sub(marked, match[2])}</strong>"

    return Markup(_CODE_OR_BOLD.sub(marked, str(escape(text))))
