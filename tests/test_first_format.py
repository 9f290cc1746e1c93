"""What was stored in the first format opens whole. These fixtures never change: a new format gets a new folder."""

import gzip
import shutil
from pathlib import Path

import pytest

from hardwon.project import settings
from hardwon.project.entries import import_export, lifecycle, review
from hardwon.project.sessions import embed, search
from hardwon.project.wiki import pages
from hardwon.project.wiki.compile import compile_, history

FIXTURES = Path(__file__).parent / "fixtures/format-1"

CENTS = "Prices are stored in cents by `to_cents` in shop/money.py, because floats lose pennies."
OLD_QUEUE = "Receipts are sent from the request handler, right after the payment succeeds."
NEW_QUEUE = "A nightly job in jobs/receipts.py mails the day's receipts in one batch."


@pytest.fixture
def shop(box):
    box.commit("Start", {"shop/money.py": "def to_cents(price):\n    return round(price * 100)\n"})
    return box


def assert_shared_knowledge_is_whole(box):
    entries = {entry.content: entry for entry in lifecycle.list_entries(box.open())}
    cents = entries[CENTS]
    assert (cents.entry_type, cents.pinned, cents.tags, cents.paths) == ("decision", True, ("money",), ("shop/**",))
    assert ("shop/money.py", "to_cents") in [(anchor.path, anchor.symbol) for anchor in cents.anchors]
    assert entries[OLD_QUEUE].superseded_by == entries[NEW_QUEUE].id
    assert entries[OLD_QUEUE].supersession_reason == "Sending made checkout slow."
    assert search.search(box.open(), "floats pennies").results[0].text == CENTS
    assert pages.get_page(box.open(), "guides/releasing").content.startswith("Tag, then push.")
    context = pages.get_context(box.open())
    assert context.hand_written == "We sell tea to Zoë, in 上海."
    assert "floats lose pennies" in context.generated
    return entries


def assert_private_knowledge_is_whole(box):
    entries, ws = assert_shared_knowledge_is_whole(box), box.open()
    assert len(entries) == 7
    [finding] = [entry for entry in entries.values() if entry.facts]
    assert [fact.number for fact in finding.facts] == [1, 2] and finding.research_tokens == 1234
    assert [entry.claim_class for entry in entries.values() if entry.dismissed] == ["note"]
    assert entries[CENTS].confidence == 1.0
    assert len(review.list_conflicts(ws)) == 1
    assert [compilation.entries_compiled for compilation in history(ws)] == [3]
    assert "X001" in [result.id for result in search.search(ws, "rounding happen").results]


def test_the_node_folder(shop):
    shutil.copytree(FIXTURES / "knowledge-base", shop.repo / ".ai/knowledge-base")
    shop.commit("Knowledge")
    assert_shared_knowledge_is_whole(shop)
    assert (shop.open().problems, shop.open().settings.search_scope) == ((), "30d")
    compile_(shop.open())
    assert shop.git("status", "--porcelain") == ""


def test_the_export(shop):
    import_export.import_file(shop.open(), FIXTURES / "export.jsonl")
    assert_private_knowledge_is_whole(shop)


def test_the_store(shop):
    shutil.copytree(FIXTURES / "knowledge-base", shop.repo / ".ai/knowledge-base")
    shop.commit("Knowledge")
    shop.data.mkdir()
    (shop.data / "hardwon.db").write_bytes(gzip.decompress((FIXTURES / "hardwon.db.gz").read_bytes()))
    assert embed.unindexed(shop.open()) == 0
    assert_private_knowledge_is_whole(shop)
    assert settings.current(shop.open())["max_injected_entries"] == 3
