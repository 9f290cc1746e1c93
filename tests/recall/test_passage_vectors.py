import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from hardwon.project.sessions import embed
from hardwon.project.sessions.search import search
from hardwon.recall.passage_vectors import telling_words, vectors_for
from hardwon.recall.passages import passages_of
from hardwon.store import excerpts
from tests.support.recall import CENTS, chat, teach


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("**Cause:** `loadConfig()` does not read the config in 3f9a1c2.", "cause load config not read"),
        ("Der Zähler läuft über → 404 ✅", "der zähler läuft über"),
        (
            "支払いの再試行は同じ冪等キーを使うことです。",
            "支払いの再試行は同じ冪等キーを使うことです。",
        ),
        ("भुगतान, दोबारा", "भुगतान दोबारा"),
        ("Is it 42?", "Is it 42?"),
    ],
)
def test_telling_words_are_kept_in_any_script(text, words):
    assert telling_words(text) == words


@given(st.text(min_size=1))
def test_no_text_is_left_with_nothing_to_embed(text):
    assert telling_words(text)


def test_a_long_reply_has_a_row_for_each_passage_and_is_found_by_its_last_words(ws):
    filler = " The change was checked against the staging data, and the totals came out as they should." * 4
    topics = [f"Step {number} covers the {name}.{filler}" for number, name in enumerate("abcdefghijk")]
    chat(ws, "How do refunds work?", "\n\n".join([*topics, "Finally the zeppelin is moored."]))
    chat(ws, "Which colour is the logo?", "It is teal.")
    assert search(ws, "zeppelin").results[0].id == "X001"
    with ws.db.read() as tx:
        excerpt = excerpts.get_many(tx, {1})[1]
    rows = vectors_for(excerpt, embed.embedder_of(ws))
    assert len(rows) == len(passages_of(excerpt)) > 10
    assert np.allclose(np.linalg.norm(rows, axis=1), 1, atol=1e-4)
    assert np.array_equal(rows[3], rows[4]) and not np.array_equal(rows[-1], rows[-2])


def test_a_rule_is_embedded_word_for_word(ws):
    embedder = embed.embedder_of(ws)
    assert np.array_equal(vectors_for(teach(ws, CENTS), embedder), embedder.embed([CENTS]))
