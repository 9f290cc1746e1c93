from dataclasses import replace

import numpy as np
import pytest

from hardwon.model import Ref
from hardwon.project.sessions import embed
from hardwon.project.workspace import open_project
from hardwon.store import entries, index, projects
from hardwon.store.index import backlog, matrix, vectors
from hardwon.store.reindex import reindex
from hardwon.text.tokens import terms
from tests.support.recall import CENTS, chat, teach, without_model

pytestmark = pytest.mark.both_engines


def found(ws, query, only=index.Filter(), limit=10):  # noqa: B008
    with ws.db.read() as tx:
        return [str(hit.ref) for hit in index.matching(tx, terms(query), only, limit)]


def test_changed_text_is_indexed_anew_and_other_changes_keep_the_vectors(ws):
    entry = teach(ws, CENTS)
    with ws.db.write() as tx:
        entries.save(tx, replace(entry, dismissed=True))
    assert (found(ws, "cents"), embed.unindexed(ws)) == ([], 0)
    with ws.db.write() as tx:
        entries.save(tx, replace(entry, title="Decimals", content="Prices are Decimal objects."))
    assert (found(ws, "cents"), found(ws, "decimal"), embed.unindexed(ws)) == ([], ["K001"], 1)


def test_a_project_sees_neither_the_items_nor_the_term_counts_of_another(box, ws):
    other_id = projects.find_or_create(box.store, ["remote:example.com/other"], "other", None, box.clock())
    teach(without_model(open_project(box.store, other_id, author=ws.db.author, env=box.env)), CENTS)
    assert found(ws, "cents") == []
    with ws.db.read() as tx:
        assert index.frequencies(tx, terms("cents")) == {"cent": 0}


def test_a_filter_applies_before_the_cut(ws):
    ws = without_model(ws)
    chat(ws, *["cache cache cache", "cache"] * 12)
    teach(ws, "The report builder keeps a cache of every rendered invoice on disk.")
    assert found(ws, "cache", index.Filter(standings=("claim",)), limit=1) == ["K001"]


def test_a_filter_that_allows_nothing_finds_nothing(ws):
    teach(without_model(ws), CENTS)
    assert found(ws, "cents", index.Filter(standings=())) == []


def test_the_size_follows_a_deletion_within_its_transaction(ws):
    teach(without_model(ws), CENTS)
    with ws.db.write() as tx:
        assert index.size(tx) == 1
        index.drop(tx, [Ref("entry", 1)])
        assert index.size(tx) == 0


def test_one_item_of_many_passages_does_not_crowd_the_others_out(ws, monkeypatch):
    monkeypatch.setattr(matrix, "_EXACT_UP_TO", 10)
    monkeypatch.setattr(matrix, "_SHORTLIST", 10)
    chat(without_model(ws), "A long plan.", "Yes.", "A short note.", "Yes.")
    near = np.ones(8, dtype=np.float32)
    with ws.db.write() as tx:
        long, short = backlog.next_items(tx, "model", 2)
        vectors.put(tx, "model", {long: np.tile(near, (400, 1)), short: -near[None]})
    with ws.db.read() as tx:
        assert len(vectors.nearest(tx, "model", near / np.sqrt(8), index.Filter(), 2, least=-2)) == 2
        # More than either engine takes as the parameters of one statement.
        assert len(vectors.of_items(tx, "model", (Ref("excerpt", number) for number in range(70_000)))) == 2


def test_a_lost_index_is_noticed_and_made_again(box, ws):
    ws = without_model(ws)
    teach(ws, CENTS)
    with ws.db.write() as tx:
        assert index.damage(tx) is None
        index.drop(tx, [Ref("entry", 1)])
        assert "holds 0 items" in index.damage(tx)
    with box.store.writing() as connection:
        index.reset(connection)
    with ws.db.write() as tx:
        reindex(tx)
        assert index.damage(tx) is None
    assert found(ws, "cents") == ["K001"]


def test_the_backlog_is_left_to_whoever_has_the_turn(ws):
    teach(without_model(ws), CENTS)
    embed.require_embedder(ws.settings.embedding_model, download=True, env=ws.env)
    with backlog.turn(ws.db, wait=False) as mine:
        assert mine
        assert embed.embed_some(ws) == 0
    assert [embed.embed_some(ws), embed.embed_some(ws)] == [1, 0]


def test_the_shortlist_of_a_large_matrix_still_holds_the_nearest_rows():
    random = np.random.default_rng(1)
    rows = random.normal(size=(9000, 384)).astype(np.float32)
    packed, blocks = matrix.unpacked([matrix.quantised(row) for row in rows]), ()
    for start in range(0, 9000, 3000):
        blocks = matrix.extended(blocks, matrix.Block.of(np.arange(start, start + 3000), packed[start : start + 3000]))
    for wanted in (5, 4321, 8999):
        asked = rows[wanted] + 2 * random.normal(size=384).astype(np.float32)
        nearest = list(matrix.closest(blocks, asked / np.linalg.norm(asked), 5))
        assert (nearest[0], len(nearest)) == (wanted, 5)
    assert [len(block.documents) for block in blocks] == [6000, 3000]
