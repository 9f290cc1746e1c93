"""The history of a page and of the context, through the use case, the command line and REST."""

import pytest

from hardwon.errors import BadInput, NotFound, Refused
from hardwon.project.entries.forget import forget
from hardwon.project.wiki import pages, versions
from tests.support.web import Web
from tests.support.wiki import BASE


def contents(box, slug):
    steps = versions.list_versions(box.open(), slug)
    return [versions.get_version(box.open(), slug, step.version).content for step in steps if step.version != "none"]


def test_every_replaced_text_can_be_read_and_restored_even_one_edited_by_hand(box):
    first = pages.save_page(box.open(), "run", "First.", "How we run").page
    file = box.write(f"{BASE}/pages/run.md", "By hand.\n")
    assert not any(step.current for step in versions.list_versions(box.open(), "run"))
    restored = versions.restore_version(box.open(), "run", first.version[:4])
    assert (restored.version, restored.changed) == (first.version, True) and "How we run" in file.read_text()
    assert contents(box, "run") == ["First.", "By hand.", "First."]
    steps = [(step.action, step.current) for step in versions.list_versions(box.open(), "run")]
    assert steps == [("restored", True), ("found", False), ("saved", False)]
    assert not versions.restore_version(box.open(), "run", first.version).changed


def test_a_deleted_page_is_listed_and_comes_back(box):
    saved = pages.save_page(box.open(), "guides/run", "First.").page
    pages.delete_page(box.open(), "guides/run")
    assert versions.deleted_pages(box.open()) == ["guides/run"]
    with pytest.raises(BadInput, match="deleted the text"):
        versions.restore_version(box.open(), "guides/run", "none")
    versions.restore_version(box.open(), "guides/run", saved.version)
    assert pages.get_page(box.open(), "guides/run").content == "First." and versions.deleted_pages(box.open()) == []


def test_a_restore_is_refused_if_the_text_has_changed_since_it_was_read(box):
    read = [pages.save_context(box.open(), text).context.version for text in ("One.", "Two.", "Three.")]
    with pytest.raises(Refused):
        versions.restore_version(box.open(), None, read[0], expected_version=read[1])
    versions.restore_version(box.open(), None, read[0], expected_version=read[2])
    assert pages.get_context(box.open()).hand_written == "One."
    assert versions.get_version(box.open(), None, read[1]).diff.endswith("-One.\n+Two.")


@pytest.mark.parametrize(("slug", "version"), [("run", ""), ("run", "zzzz"), ("other", "abcd")])
def test_a_version_that_is_not_there_is_named(box, slug, version):
    pages.save_page(box.open(), "run", "First.")
    with pytest.raises(NotFound, match=f"{slug} has no version"):
        versions.get_version(box.open(), slug, version)


def test_forgotten_words_are_not_in_the_history(box):
    first = pages.save_page(box.open(), "run", "The door opens to blue walrus.").page
    pages.save_page(box.open(), "run", "The door is open.")
    forget(box.open(), matching="blue walrus")
    versions.restore_version(box.open(), "run", first.version)
    assert "walrus" not in str(contents(box, "run")) + pages.get_page(box.open(), "run").content


def test_forgetting_adds_no_step_to_the_history(box):
    pages.save_page(box.open(), "run", "The door opens to blue walrus.")
    forget(box.open(), matching="blue walrus")
    pages.save_page(box.open(), "run", "The door is open.")
    assert contents(box, "run") == ["The door is open.", "The door opens to [FORGOTTEN]."]


def test_the_command_lists_shows_and_restores(box):
    first = pages.save_page(box.open(), "run", "First.").page.version[:8]
    pages.save_page(box.open(), "run", "Second.")
    assert first in box.must("versions", "run")
    assert box.must("versions", "run", "--show", first).strip() == "First."
    assert box.json("versions", "run", "--restore", first)["changed"]
    assert pages.get_page(box.open(), "run").content == "First."


def test_rest_lists_shows_and_restores(box):
    web = Web(box)
    api, page = web.api(web.project("ana", "team")), {"slug": "api/versions"}
    first = api.put("/pages/api/versions", json={"content": "First."}).json()["version"]
    api.delete("/pages/api/versions")
    assert api.get("/deleted-pages").json() == ["api/versions"]
    assert [(s["action"], s["author"]) for s in api.get("/versions", params=page).json()] == [
        ("deleted", "ana"),
        ("saved", "ana"),
    ]
    assert api.get(f"/versions/{first}", params=page).json()["content"] == "First."
    assert api.post(f"/versions/{first}/restore", params=page | {"expected_version": first}).status_code == 409
    assert api.post(f"/versions/{first}/restore", params=page).json()["changed"]
    assert api.get("/pages/api/versions").json()["content"] == "First."
    assert api.get("/versions").json() == []
