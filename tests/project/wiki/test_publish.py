import re

import pytest

from hardwon.errors import BadInput, Refused
from hardwon.project.entries import lifecycle
from hardwon.project.models.bootstrap import Bootstrap
from hardwon.project.wiki import pages
from hardwon.project.wiki.compile import compile_
from hardwon.project.wiki.publish import export_wiki, publish
from tests.support.wiki import SAFARI, STRIPE, learn, node, without_vectors


@pytest.fixture
def copy(box):
    without_vectors(box)
    for text in STRIPE:
        learn(box, text)
    learn(box, SAFARI, "bug")
    compile_(box.open())
    return box.repo / "docs/wiki"


def test_the_copy_has_an_index_links_that_lead_somewhere_and_nothing_of_one_store(box, copy):
    pages.save_page(box.open(), "readme", "# Paying\n\nMind K001 and [[known-issues]].")
    publish(box.open())
    files = list(copy.rglob("*.md"))
    targets = [file.parent / target for file in files for target in re.findall(r"\]\(([^)]*)\)", file.read_text())]
    assert all(target.is_file() for target in targets)
    assert {target.resolve() for target in targets} >= set(files) - {copy / "README.md"}
    assert not re.search(r"K00\d|\[\[|Recent Changes", "".join(file.read_text() for file in files))
    assert publish(box.open()).changed == ()
    assert Bootstrap(box.open(), box.repo).estimate().files == ()


def test_a_page_that_is_gone_leaves_the_copy_and_a_persons_words_are_never_replaced(box, copy):
    publish(box.open())
    box.write("docs/wiki/mine.md", "Mine.")
    lifecycle.dismiss(box.open(), 4)
    assert publish(box.open()).removed == ("known-issues.md",)
    page = copy / "key-decisions.md"
    page.write_bytes(page.read_bytes().replace(b"\n- ", b"\r\n* "))
    publish(box.open())
    page.write_text(page.read_text().replace("version 9", "version 11"))
    with pytest.raises(Refused, match="edited"):
        publish(box.open())
    assert ("version 11" in page.read_text(), (copy / "mine.md").exists()) == (True, True)


def test_html_and_terminal_codes_in_a_claim_are_not_live_in_either_copy(box, copy):
    node(box, "escape", "Escape <script>alert(1)</script> and \x1b]0;title\x07 in templates.", title="Templates")
    publish(box.open())
    for file in (*export_wiki(box.open(), box.root / "site"), *copy.rglob("*.md")):
        assert not re.search("<script|\x1b", file.read_text())
    assert "&lt;script>alert(1)" in (copy / "README.md").read_text()


def test_the_copy_stays_within_the_repository(box, copy):
    with pytest.raises(BadInput, match="outside"):
        publish(box.open(), box.repo / "../elsewhere")
    (box.repo / "docs").symlink_to(box.home)
    with pytest.raises(BadInput, match="link"):
        publish(box.open())
