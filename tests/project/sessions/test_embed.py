import time
from pathlib import Path

import pytest

from hardwon.project.entries import add
from hardwon.project.entries.forget import forget
from hardwon.project.sessions import embed
from hardwon.project.sessions.search import search
from hardwon.recall.match import calibration
from hardwon.store import project_state
from tests.support.hooks import eventually
from tests.support.recall import CENTS, chat, configured, prompt, teach, without_model


def test_without_the_model_sync_says_why_and_keywords_still_answer(ws):
    ws = without_model(ws)
    teach(ws, CENTS)
    assert "keywords alone" in embed.embed_all(ws)
    assert (embed.embedder_name(ws), embed.embed_some(ws), embed.unindexed(ws)) == (None, 0, 1)
    found = search(ws, "cents")
    assert ([result.id for result in found.results], found.embedder) == (["K001"], None)
    assert "keywords only" in found.notes[0]


def test_another_model_embeds_everything_again(box, ws):
    teach(ws, CENTS)
    [folder] = Path(box.env["HF_HOME"]).glob("hub/models--Xenova--all-MiniLM-L6-v2/snapshots/*")
    local = configured(ws, embedding_model=str(folder))
    assert (embed.unindexed(ws), embed.unindexed(local)) == (0, 1)
    assert embed.embed_all(local) is None
    assert embed.unindexed(local) == 0
    assert search(local, "currency representation").results[0].id == "K001"


def test_what_is_stored_is_embedded_while_the_storing_goes_on(ws):
    with embed.alongside(ws):
        add.add(ws, CENTS, "convention")
        eventually(lambda: not embed.unindexed(ws))
    assert search(ws, "currency representation").results[0].id == "K001"


def test_embedding_alongside_neither_fails_the_work_nor_hides_its_failure(ws):
    add.add(ws, CENTS, "convention")
    with embed.alongside(without_model(ws)):
        time.sleep(0.3)
    with pytest.raises(KeyboardInterrupt), embed.alongside(ws):
        raise KeyboardInterrupt


def test_chance_matches_are_measured_once_there_is_enough_and_lower_every_cosine(ws):
    chat(ws, *(f"Note {number} on the parser" for number in range(64)))
    with ws.db.write() as tx:
        measured = project_state.get(tx, "recall.chance_cosine")
        assert measured["size"] == 32
        assert calibration.excess(tx) == 0
        calibration.keep(tx, measured | {"chance": 0.7})
        assert calibration.corrected(0.7, calibration.excess(tx)) < 0.35


def test_forgotten_text_leaves_no_trace_in_the_index_or_the_log(box, ws):
    teach(ws, "The zanzibarquux gateway needs its handshake retried twice before payments start.")
    teach(ws, CENTS)
    assert "zanzibarquux" in prompt(ws, "Why is the gateway handshake retried before payments start?")
    forget(ws, "K001")
    assert not any(b"zanzibarquux" in path.read_bytes() for path in box.data.glob("hardwon.db*"))
    assert search(ws, "cents").results[0].id == "K002"
