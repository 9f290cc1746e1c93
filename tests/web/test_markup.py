import re

import pytest
from hypothesis import given
from hypothesis import strategies as st
from markupsafe import escape

from hardwon.project.team import accounts
from hardwon.web.dashboard.differences import changed_lines, with_own_words_marked
from hardwon.web.dashboard.markup import inline, rendered

PIECES = [
    "<script>",
    "<b ",
    "onclick=",
    '"',
    "`",
    "**",
    "[",
    "](",
    "javascript:",
    ")",
    "![",
    "[[",
    "]]",
    "K001",
    "\n",
    " ",
]
TEXTS = st.lists(st.sampled_from(PIECES) | st.text(max_size=3), max_size=25).map("".join)


@pytest.fixture
def visit(box, fill):
    server = accounts.Server(box.store, box.env, box.clock)
    return accounts.enter(server, accounts.Caller("ana", True), fill().db.project_id, "reader")


def test_references_are_links_except_in_code_or_when_they_lead_nowhere(visit):
    html = rendered(visit, "K001, [[guides/releasing|how]], `K002`, K999 and [[nowhere]]")
    assert re.findall(r'href="/projects/\w+(.*?)".*?>(.*?)<', html) == [
        ("/entries/1", "K001"),
        ("/wiki/guides/releasing", "how"),
    ]


def test_no_markdown_gives_a_script_an_image_or_a_handler(visit):
    @given(TEXTS)
    def check(text):
        for tag in re.findall(r"<(\w[^>]*)>", rendered(visit, text)):
            assert re.fullmatch(r'(?!script|img)\w+( (href|title|class|rel|start)="(?!javascript:)[^"]*")*', tag)

    check()


@pytest.mark.parametrize("unit", [">", "[", "* ", "*a **", "[[a]]", "![]("])
def test_absurd_nesting_is_rendered(visit, unit):
    assert "end" in rendered(visit, unit * 2000 + "\n\nend")


@given(TEXTS, TEXTS)
def test_marking_up_adds_only_its_own_tags_and_loses_no_words(text, other):
    assert set(re.findall(r"</?(\w+)", inline(text))) <= {"code", "strong"}
    assert re.sub("</?mark>", "", with_own_words_marked(text, other)) == escape(text)


def test_bold_text_may_hold_code_and_code_holds_no_bold_text():
    assert inline("**on `main`**, `**a**`") == "<strong>on <code>main</code></strong>, <code>**a**</code>"


def test_a_diff_tells_a_removed_list_item_from_an_unchanged_one():
    lines = changed_lines("- kept\n- gone\n", "- kept\n++ new\n")
    assert [(line.tone, line.text) for line in lines] == [("", "- kept"), ("bad", "- gone"), ("good", "++ new")]
