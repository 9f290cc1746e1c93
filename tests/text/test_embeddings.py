import numpy as np
import pytest

from hardwon.errors import Unavailable
from hardwon.settings import Settings
from hardwon.text.embeddings import is_present, load_embedder, require_embedder

MODEL = Settings().embedding_model


def test_a_paraphrase_lies_closer_than_another_subject():
    texts = [
        "The login page is slow",
        "Signing in takes too long",
        "Bake the bread for an hour",
        "\ud800" + "x " * 9000,
    ]
    rows = require_embedder(MODEL, download=True).embed(texts)
    assert np.allclose(np.linalg.norm(rows, axis=1), 1, atol=1e-4)
    assert rows[0] @ rows[1] > rows[0] @ rows[2] + 0.3


def test_nothing_is_downloaded_unless_asked(tmp_path):
    assert load_embedder(MODEL, env={"HF_HOME": str(tmp_path / "hub")}) is None
    assert not (tmp_path / "hub").exists()


def test_another_revision_in_the_cache_is_not_used(tmp_path):
    snapshot = tmp_path / f"hub/models--{MODEL.replace('/', '--')}/snapshots/{'0' * 40}"
    snapshot.mkdir(parents=True)
    for name in ("model.onnx", "tokenizer.json"):
        (snapshot / name).touch()
    assert not is_present(MODEL, {"HF_HOME": str(tmp_path)})


def test_offline_is_said_plainly(tmp_path):
    with pytest.raises(Unavailable, match=r"offline.*keywords"):
        require_embedder(MODEL, download=True, env={"HF_HOME": str(tmp_path), "HF_HUB_OFFLINE": "1"})


def test_a_damaged_model_is_named(tmp_path):
    for name in ("model.onnx", "tokenizer.json"):
        (tmp_path / name).write_text("half a downlo")
    with pytest.raises(Unavailable, match="cannot be loaded") as caught:
        require_embedder(str(tmp_path))
    assert str(tmp_path) in str(caught.value)
