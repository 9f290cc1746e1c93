from dataclasses import replace

import pytest

from hardwon.project.wiki import pages
from hardwon.project.wiki.handwritten import ABSENT, Text, apply_text, changed_texts
from tests.support.sandbox import Sandbox
from tests.support.wiki import BASE, MONEY, learn, slugs


@pytest.mark.both_engines
def test_saves_hand_edits_and_deletions_are_listed_once(box):
    pages.save_page(box.open(), "a", "First.")
    path = box.write(f"{BASE}/context.md", "By hand. <private>Not for others.</private>")
    changed, revision = changed_texts(box.open(), 0)
    assert changed == [Text("a", "A", "First."), Text("", "", "By hand.")]
    assert changed_texts(box.open(), revision) == ([], revision)
    pages.delete_page(box.open(), "a")
    path.unlink()
    assert changed_texts(box.open(), revision)[0] == [Text("a", deleted=True), Text("", deleted=True)]


def test_switching_branch_is_no_edit_but_a_committed_deletion_is_one(box):
    pages.save_page(box.open(), "a", "Old.")
    box.commit()
    box.git("branch", "old")
    pages.save_page(box.open(), "a", "New.")
    pages.save_page(box.open(), "b", "Only on main.")
    box.commit()
    _, revision = changed_texts(box.open(), 0)
    for branch in ("old", "main"):
        box.git("checkout", "-q", branch)
        assert changed_texts(box.open(), revision)[0] == []
    box.git("rm", "-q", f"{BASE}/pages/b.md")
    box.commit()
    assert changed_texts(box.open(), revision)[0] == [Text("b", deleted=True)]


def test_edits_made_at_once_are_both_kept_and_the_two_sides_agree(box, tmp_path):
    server = replace(Sandbox(tmp_path / "server").open(), checkout=None)
    base = pages.save_page(box.open(), "a", "Base.").page.version
    assert apply_text(server, "a", "A", "Base.", ABSENT).outcome == "applied"
    pages.save_page(server, "a", "Theirs.")
    box.write(f"{BASE}/pages/a.md", "Mine.")
    for _ in range(2):
        apply_text(server, "a", "A", "Mine.", base)
        apply_text(box.open(), "a", "A", "Theirs.", base, theirs_wins=True)
    here, there = (
        [(page.slug, pages.get_page(ws, page.slug).content) for page in pages.list_pages(ws)]
        for ws in (box.open(), server)
    )
    assert here == there and [content for _, content in here] == ["Theirs.", "Mine."]


def test_a_deletion_loses_to_an_edit_and_a_deleted_text_does_not_return(box):
    base = pages.save_page(box.open(), "a", "Base.").page.version
    edited = pages.save_page(box.open(), "a", "Edited.").page.version
    assert apply_text(box.open(), "a", "", "", base, deleted=True).outcome == "unchanged"
    assert apply_text(box.open(), "a", "", "", edited, deleted=True).outcome == "applied"
    assert apply_text(box.open(), "a", "A", "Edited.").outcome == "unchanged" and slugs(box) == []


def test_a_k_number_from_another_store_is_not_taken_for_one_of_ours(box):
    learn(box, MONEY)
    apply_text(box.open(), "a", "A", "The K001 form is due in May.")
    assert changed_texts(box.open(), 0)[0] == [Text("a", "A", "The K001 form is due in May.")]
