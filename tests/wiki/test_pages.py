from dataclasses import replace

import pytest
from hypothesis import given
from hypothesis import strategies as st

from hardwon.checkout.page_files import checked_slug
from hardwon.errors import BadInput, NotFound, Refused, TooLarge
from hardwon.model import MAX_PAGE_BYTES
from hardwon.project.entries import lifecycle
from hardwon.project.wiki import pages
from hardwon.project.wiki.compile import compile_, preview, rebuild
from hardwon.project.wiki.health import health
from hardwon.project.wiki.publish import export_wiki
from hardwon.store import preferences
from hardwon.wiki.context import MARKER
from tests.support.keys import github_token
from tests.support.wiki import BASE, MONEY, STRIPE, TIMES, files_in, learn, node, shown, slugs


@pytest.fixture(params=["checkout", "server"])
def opened(request, box):
    return lambda: box.open() if request.param == "checkout" else replace(box.open(), checkout=None)


@pytest.mark.both_engines
def test_a_page_is_saved_replaced_and_deleted_and_a_stale_save_is_refused(opened):
    first = pages.save_page(opened(), "Guides/Release Steps", "Tag it.", "Releasing: 1.10", pages.ABSENT)
    assert first.created and (first.page.slug, first.page.page_type) == ("guides/release-steps", "manual")
    second = pages.save_page(opened(), "guides/release-steps", "Tag, then push.", expected_version=first.page.version)
    assert not second.created and (second.page.title, second.page.word_count) == ("Releasing: 1.10", 3)
    for stale, cause in ((first.page.version, "changed since"), (pages.ABSENT, "already")):
        with pytest.raises(Refused, match=cause):
            pages.save_page(opened(), "guides/release-steps", "Lost update.", expected_version=stale)
    assert pages.get_page(opened(), "guides/release-steps") == second.page
    pages.delete_page(opened(), "guides/release-steps")
    with pytest.raises(NotFound):
        pages.get_page(opened(), "guides/release-steps")


def test_saving_the_context_changes_only_what_is_above_the_marker(box, opened):
    learn(box, MONEY)
    compile_(opened())
    read = pages.get_context(opened())
    assert pages.save_context(opened(), f"Intro.\n{read.context_document}", read.version).notices == ()
    saved = pages.save_context(opened(), f"Better intro.\n\n{MARKER}\n")
    assert saved.context.context_document == f"Better intro.\n\n{read.context_document}"
    with pytest.raises(Refused):
        pages.save_context(opened(), "Lost update.", read.version)


def test_words_saved_below_the_marker_move_above_it(box, opened):
    learn(box, MONEY)
    compile_(opened())
    read = pages.get_context(opened())
    added = "## On call\n\n```sh\npage ana\n\n  --now\n```"
    edited = f"Intro.\n\n{read.context_document.replace('floats. (K001)', 'doubles. (K001)')}\n{added}\n"
    for _ in range(2):
        saved = pages.save_context(opened(), edited.replace("\n", "\r\n"))
        intro, changed, rest = saved.context.hand_written.split("\n\n", 2)
        assert (intro, rest, saved.context.generated) == ("Intro.", added, read.generated)
        assert changed.startswith("- Store money as integer cents, never as doubles.") and "moved" in saved.notices[0]


def test_a_document_read_before_the_claims_changed_leaves_no_old_claim_in_the_hand_written_part(box):
    first = learn(box, MONEY)
    compile_(box.open())
    pulled = node(box, "times", TIMES)
    read = shown(box)
    pulled.unlink()
    lifecycle.dismiss(box.open(), first.id)
    learn(box, STRIPE[0], "bug")
    compile_(box.open())
    saved = pages.save_context(box.open(), f"Intro.\n\n{read}")
    assert (saved.context.hand_written, saved.notices) == ("Intro.", ())


def test_words_below_a_marker_in_the_file_are_shown_once_and_nothing_pasted_is_lost(box):
    pasted = "## Key Decisions\n\n- Long since dropped. (K912) (unverified)"
    file = box.write(f"{BASE}/context.md", f"Intro.\n\n{MARKER}\n\n{pasted}\n\nAsk Zoë first.\n")
    assert shown(box) == "Intro.\n\nAsk Zoë first.\n"
    pages.save_context(box.open(), f"{shown(box)}\nMore.")
    assert shown(box) == "Intro.\n\nAsk Zoë first.\n\nMore.\n" and pasted in file.read_text(encoding="utf-8")


def test_a_secret_typed_into_a_file_is_not_shown_and_the_next_save_says_that_it_went(box):
    key = github_token()
    text = f"# Key {key}\n\nDeploy with {key} today.<private>Ana is leaving.</private>\n"
    files = [box.write(f"{BASE}/{name}.md", text) for name in ("context", "pages/deploy")]
    ws = box.open()
    context, page = pages.get_context(ws), pages.get_page(ws, "deploy")
    everything = repr((context, page, pages.list_pages(ws), preview(ws), compile_(ws)))
    assert key not in everything and "leaving" not in everything and "Deploy with [REDACTED:" in page.content
    assert all(file.read_text() == text for file in files)
    assert "private" in pages.save_page(ws, "deploy", f"{page.content} More.", None, page.version).notices[0]
    assert "private" in pages.save_context(ws, f"{context.hand_written} More.", context.version).notices[0]


def test_an_edited_generated_page_is_manual_until_it_is_deleted(box, opened):
    learn(box, MONEY)
    compile_(opened())
    page = pages.get_page(opened(), "key-decisions")
    edited = pages.save_page(opened(), page.slug, f"{page.content}\n\nMine.", expected_version=page.version).page
    learn(box, TIMES)
    rebuild(opened())
    assert pages.get_page(opened(), page.slug) == edited and not edited.auto_generated
    with pytest.raises(BadInput, match="manual"):
        pages.regenerate(opened(), page.slug)
    pages.delete_page(opened(), page.slug)
    assert TIMES in pages.get_page(opened(), page.slug).content
    pages.delete_page(opened(), page.slug)
    assert pages.list_pages(opened()) == []
    assert pages.regenerate(opened(), page.slug).entry_count == 2


def test_k_numbers_are_saved_as_names_that_every_machine_knows(box):
    learn(box, MONEY)
    compile_(box.open())
    pending = learn(box, TIMES)
    [node] = (box.repo / BASE / "nodes").rglob("*.md")
    untouched = "K8s, K999, `K001`, https://example.com/K001\n\n```\nK001\n```"
    page = pages.save_page(box.open(), "notes", f"K001, [[k1|cents]], K001.2 and K002. {untouched}").page
    wanted = f"[[{node.stem}]], [[{node.stem}|cents]], [[{node.stem}]].2 and [[{pending.uid}]]. {untouched}\n"
    assert (box.repo / BASE / "pages/notes.md").read_text() == wanted
    assert [link.entry_id for link in pages.resolve_links(box.open(), page.content)] == [1, 1, 1, 2]


def test_backlinks_come_from_entries_and_pages(box):
    entry = learn(box, "Before tagging a version, follow every step in [[releasing]].")
    pages.save_page(box.open(), "onboarding", "Read [[Releasing|this]], not `[[other]]`.")
    assert pages.save_page(box.open(), "other", "Text.").page.backlinks == ()
    saved = pages.save_page(box.open(), "releasing", "Steps, as in [[releasing]].")
    assert saved.page.backlinks == (f"entry:{entry.id} (references)", "page:onboarding (references)")


def test_a_link_from_the_context_is_a_backlink(box):
    pages.save_context(box.open(), "We sell shoes. Start at [[releasing]].")
    assert pages.save_page(box.open(), "releasing", "Steps.").page.backlinks == ("context:overview (references)",)


@pytest.mark.parametrize("slug", ["../x", "/etc/x", "a/../../b", "a\\b", "", ".git/x", "a//b", "nul", "c:x", "x" * 200])
def test_a_slug_that_is_no_plain_path_is_refused(box, slug):
    with pytest.raises(BadInput, match="slug"):
        pages.save_page(box.open(), slug, "Text.")
    assert files_in(box) == {}


@given(st.text(st.sampled_from("ab./\\ -:\0ÉmdK部\n")) | st.text())
def test_an_accepted_slug_stays_inside_the_folder_and_names_itself(name):
    try:
        slug = checked_slug(name)
    except BadInput:
        return
    assert checked_slug(slug) == checked_slug(f"{slug}.md") == slug
    assert all(part and not part.startswith(".") for part in slug.split("/")) and not set(slug) & set("\\:\0\n")


def test_a_page_may_have_one_megabyte_and_no_more(box):
    assert pages.save_page(box.open(), "big", "[[ `" * (MAX_PAGE_BYTES // 4)).page.word_count > 1000
    with pytest.raises(TooLarge):
        pages.save_page(box.open(), "bigger", "é" * (MAX_PAGE_BYTES // 2 + 1))


def test_saved_text_is_redacted_and_the_writer_is_told(box):
    preferences.save(box.store, box.open().db.project_id, {"redact.terms": ["Nightjar"]})
    saved = pages.save_page(box.open(), "plan", "Nightjar ships soon. <private>Not in May.</private>", "On Nightjar")
    context = pages.save_context(box.open(), "About Nightjar.")
    assert "Redacted" in saved.notices[0] and "Redacted" in context.notices[0]
    assert not any(b"Nightjar" in data or b"May" in data for data, _ in files_in(box).values())


CLEAN = "---\ntitle: Café rules\nowner: zoë\n---\n\nFirst line.\nSecond line.\n"


@pytest.mark.parametrize(
    "data",
    [
        CLEAN.encode("utf-8-sig"),
        CLEAN.replace("\n", "\r\n").encode("utf-16"),
        CLEAN.replace("\n", "\r").encode(),
        f"\n\n{CLEAN}\n\n".replace("title:", "Title:").encode(),
    ],
)
def test_files_as_people_save_them_read_as_the_clean_one(box, data):
    box.write(f"{BASE}/pages/House Rules.MD", data)
    box.write(f"{BASE}/context.md", data)
    page = pages.get_page(box.open(), "house-rules")
    assert (page.title, page.content, shown(box)) == ("Café rules", "First line.\nSecond line.", f"{page.content}\n")
    pages.save_page(box.open(), "house-rules", "New text.")
    [path] = (box.repo / BASE / "pages").iterdir()
    assert "owner: zoë" in path.read_text(encoding="utf-8") and "New text." in path.read_text(encoding="utf-8")


@pytest.mark.parametrize(
    "content", ["---\nnot: front matter\n---\nText.", "---\n\nA rule.\n\n---", "    code\n\nText."]
)
def test_text_that_looks_like_front_matter_comes_back_as_it_was(box, content):
    assert pages.save_page(box.open(), "odd", content).page.content == content
    assert pages.save_context(box.open(), content).context.hand_written == content


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (b"a\n<<<<<<< HEAD\nb\n=======\nc\n>>>>>>> x\n", ":2: holds an unresolved merge"),
        ("café".encode("cp1252"), ":1: not valid UTF-8"),
        (b"---\ntitle: " + b"[" * 5000 + b"\n---\n", ":2: "),
    ],
    ids=["merge", "code page", "nesting"],
)
def test_an_unreadable_file_is_named_skipped_and_never_overwritten(box, data, cause):
    box.write(f"{BASE}/pages/bad.md", data)
    box.write(f"{BASE}/context.md", data)
    learn(box, MONEY)
    assert f"context.md{cause}" in compile_(box.open()).notices[0]
    assert MONEY in shown(box) and slugs(box) == ["key-decisions"]
    assert any(f"pages/bad.md{cause}" in advice for advice in health(box.open()).recommendations)
    before = files_in(box)
    with pytest.raises(BadInput, match=cause):
        pages.save_page(box.open(), "bad", "New.")
    with pytest.raises(BadInput, match=cause):
        pages.save_context(box.open(), "New.")
    assert files_in(box) == before


def test_a_link_out_of_the_repository_is_neither_read_nor_written(box):
    (box.home / "diary.md").write_text("Dear diary.")
    box.write(f"{BASE}/pages/a.md", "A.").with_name("b.md").symlink_to(box.home / "diary.md")
    assert slugs(box) == ["a"]
    with pytest.raises(BadInput, match="link"):
        pages.save_page(box.open(), "b", "New.")
    assert (box.home / "diary.md").read_text() == "Dear diary."


def test_the_exported_wiki_links_its_files_and_replaces_only_its_own(box, tmp_path):
    for text in STRIPE:
        learn(box, text)
    compile_(box.open())
    export_wiki(box.open(), tmp_path / "site")
    export_wiki(box.open(), tmp_path / "site")
    assert "[Stripe](concept/stripe.md)" in (tmp_path / "site/index.md").read_text()
    assert "[Key Decisions](../key-decisions.md)" in (tmp_path / "site/concept/stripe.md").read_text()
    (tmp_path / "site/index.md").write_text("Mine.")
    with pytest.raises(Refused):
        export_wiki(box.open(), tmp_path / "site")
