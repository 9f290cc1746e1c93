import pytest
from hypothesis import given
from hypothesis import strategies as st
from markdown_it import MarkdownIt

from hardwon.wiki.share.inert import inert

PIECES = [
    "<script>",
    "`",
    "``",
    "\n",
    "\n\n",
    "```\n",
    "    ",
    "- ",
    "\\",
    " | ",
    "\n-|-\n",
    "![a](b)",
    "\x1b[31m",
    "\u202e",
    "x",
]


@given(st.lists(st.sampled_from(PIECES), max_size=14).map("".join))
def test_no_text_renders_as_live_html(text):
    safe = inert(text)
    page = MarkdownIt("commonmark").enable("table").render(safe)
    assert [live for live in ("<script", "<img", "\x1b", "\u202e") if live in page] == []


@pytest.mark.parametrize("link", ["[a](javascript:x)", "[a]( JaVaScRiPt&#58;x)", "[a]\n\n[a]: data:text/html,x"])
def test_a_script_link_is_no_link(link):
    parser = MarkdownIt("commonmark")
    parser.validateLink = lambda address: True
    assert "<a " in parser.render(link)
    assert "<a " not in parser.render(inert(link))


@pytest.mark.parametrize(
    "text", ["Use `Vec<T>` if a < b.", "```html\n<b>bold</b>\n```", "See <https://example.com> or [it](../a.md#b)."]
)
def test_code_and_ordinary_links_stay(text):
    assert inert(text) == text


def test_a_hand_written_page_keeps_its_layout_and_nothing_that_runs():
    page = "<details><summary>More</summary>\n\n![plan](plan.png) <b onclick=x>\n\n</details>"
    assert inert(page, keep_layout=True) == page.replace("<b ", "&lt;b ")
