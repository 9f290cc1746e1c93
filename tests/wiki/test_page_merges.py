"""Two people who save one page, and page files that are links."""

from dataclasses import replace

import pytest

from hardwon.errors import BadInput
from hardwon.project.wiki import pages
from hardwon.project.wiki.compile import compile_
from tests.support.wiki import BASE, MONEY, learn, shown, slugs

STEPS = "Tag the commit.\n\nRun the workflow.\n\nTell the team."


@pytest.fixture(params=["checkout", "server"])
def opened(request, box):
    return lambda: box.open() if request.param == "checkout" else replace(box.open(), checkout=None)


def test_edits_to_different_parts_of_a_page_merge_and_so_does_a_new_title(opened):
    read = pages.save_page(opened(), "release", STEPS, "Releasing").page
    pages.save_page(opened(), "release", STEPS.replace("Tag", "Sign"), "How to release", read.version)
    saved = pages.save_page(opened(), "release", STEPS.replace("team", "users"), "Releasing", read.version)
    assert (saved.page.title, saved.merged) == ("How to release", True) and "both edits" in saved.notices[0]
    assert saved.page.content == "Sign the commit.\n\nRun the workflow.\n\nTell the users."


def test_edits_to_different_parts_of_the_context_merge(opened):
    read = pages.save_context(opened(), STEPS).context
    pages.save_context(opened(), STEPS.replace("Tag", "Sign"), read.version)
    saved = pages.save_context(opened(), f"{STEPS}\n\nRest.", read.version)
    assert saved.merged and saved.context.hand_written == f"{STEPS.replace('Tag', 'Sign')}\n\nRest."


@pytest.mark.parametrize("in_title", [False, True])
def test_a_real_conflict_is_refused_with_both_texts(opened, in_title):
    def edit(word):
        content, title = (STEPS, word) if in_title else (STEPS.replace("Tag", word), None)
        return pages.save_page(opened(), "release", content, title, read.version)

    read = pages.save_page(opened(), "release", STEPS, "Releasing").page
    first = edit("Sign").page
    with pytest.raises(pages.EditConflict) as refused:
        edit("Push")
    conflict = refused.value
    assert "Sign" in repr(conflict.details["theirs"]) and "Push" in repr(conflict.details["yours"])
    assert (conflict.title_conflict, conflict.version) == (in_title, first.version)
    assert ("<<<<<<< yours\nPush the commit.\n=======\nSign the commit." in conflict.marked) != in_title
    assert pages.get_page(opened(), "release") == first


def test_a_page_that_was_deleted_meanwhile_is_a_conflict(opened):
    read = pages.save_page(opened(), "release", STEPS).page
    pages.delete_page(opened(), "release")
    with pytest.raises(pages.EditConflict) as refused:
        pages.save_page(opened(), "release", f"{STEPS}\nMore.", None, read.version)
    assert refused.value.theirs.deleted


def test_no_title_keeps_the_title_and_an_empty_one_gives_it_back_to_the_heading(opened):
    pages.save_page(opened(), "release", STEPS, "Releasing")
    assert pages.save_page(opened(), "release", f"# Steps\n{STEPS}").page.title == "Releasing"
    assert pages.save_page(opened(), "release", f"# Steps\n{STEPS}", "").page.title == "Steps"


def test_two_edits_of_a_generated_page_merge(box):
    learn(box, MONEY)
    compile_(box.open())
    read = pages.get_page(box.open(), "key-decisions")
    pages.save_page(box.open(), read.slug, f"Read this first.\n\n{read.content}", None, read.version)
    saved = pages.save_page(box.open(), read.slug, f"{read.content}\n\nAnd this last.", None, read.version).page
    assert saved.content.startswith("Read this first.") and saved.content.endswith("And this last.")


def test_a_save_merges_with_what_a_pull_changed_while_the_editor_was_open(box):
    box.commit(files={f"{BASE}/pages/release.md": STEPS})
    read = pages.get_page(box.open(), "release")
    box.commit(files={f"{BASE}/pages/release.md": STEPS.replace("Tag", "Sign")})
    saved = pages.save_page(box.open(), "release", STEPS.replace("team", "users"), None, read.version)
    assert saved.page.content == "Sign the commit.\n\nRun the workflow.\n\nTell the users."


def test_a_save_leaves_in_the_file_the_private_lines_that_it_never_showed(box):
    file = box.write(f"{BASE}/pages/release.md", STEPS.replace("Run", "<private>Zoë is leaving.</private> Run"))
    read = pages.get_page(box.open(), "release")
    saved = pages.save_page(box.open(), "release", read.content.replace("team", "users"), None, read.version)
    assert saved.notices == () and "Zoë" not in saved.page.content
    assert "<private>Zoë is leaving.</private>" in file.read_text() and "users" in file.read_text()


@pytest.mark.parametrize("link", ["pages/setup.md", "pages", "context.md"])
def test_a_link_to_an_ignored_file_of_the_repository_is_neither_shown_nor_overwritten(box, link):
    secret = box.write("ignored/setup.md", "CUSTOMER=Contoso\n")
    (box.repo / BASE / link).parent.mkdir(parents=True)
    (box.repo / BASE / link).symlink_to(secret.parent if link == "pages" else secret)
    assert slugs(box) == [] and "Contoso" not in shown(box)
    assert "is a link" in pages.unreadable_files(box.open())[0]
    with pytest.raises(BadInput, match="is a link"):
        pages.save_context(box.open(), "New.") if link == "context.md" else pages.save_page(box.open(), "setup", "New.")
    assert secret.read_text() == "CUSTOMER=Contoso\n"
