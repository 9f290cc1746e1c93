"""Text to unit vectors, with a local ONNX model. Nothing here uses the network unless told to download."""

import logging
import os
import threading
from collections.abc import Mapping, Sequence
from importlib.util import find_spec
from pathlib import Path
from typing import TYPE_CHECKING

from hardwon.errors import Unavailable, first_line
from hardwon.proxies import prepare_proxies

if TYPE_CHECKING:
    import numpy as np
    from numpy.typing import NDArray

MAX_TOKENS = 160
_WEIGHTS = ("onnx/model_quantized.onnx", "onnx/model.onnx", "model_quantized.onnx", "model.onnx")
_TOKENIZER = "tokenizer.json"
_KEYWORDS_ONLY = "Search runs on keywords alone until `hardwon sync` can load it."
# The commit to use of each model that recall's thresholds were measured with. Others are taken as the hub has them.
_REVISIONS = {"Xenova/all-MiniLM-L6-v2": "751bff37182d3f1213fa05d7196b954e230abad9"}


class Embedder:
    """Safe to share between threads. Each call keeps to one core, so background work leaves the others free."""

    def __init__(self, name: str, weights: Path, tokenizer: Path) -> None:
        # onnxruntime reads this as it loads. Switching telemetry off afterwards leaves its device id and its uploader.
        os.environ["ORT_DISABLE_TELEMETRY"] = "1"
        import onnxruntime
        from tokenizers import Tokenizer

        self.name = name
        self._tokenizer = Tokenizer.from_file(str(tokenizer))
        self._tokenizer.no_padding()
        self._tokenizer.enable_truncation(MAX_TOKENS)
        onnxruntime.disable_telemetry_events()
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = options.inter_op_num_threads = 1
        options.enable_mem_pattern = options.enable_cpu_mem_arena = False
        options.log_severity_level = 4
        self._session = onnxruntime.InferenceSession(str(weights), options, providers=["CPUExecutionProvider"])
        self._inputs = [each.name for each in self._session.get_inputs()]
        self.size = len(self._one("size"))

    def _one(self, text: str) -> "NDArray[np.float32]":
        import numpy as np

        encodable = text[: MAX_TOKENS * 12].encode(errors="replace").decode()
        ids = np.array([self._tokenizer.encode(encodable).ids], dtype=np.int64)
        given = {"input_ids": ids, "attention_mask": np.ones_like(ids), "token_type_ids": np.zeros_like(ids)}
        output = self._session.run(None, {name: given[name] for name in self._inputs})[0][0]
        pooled = output.mean(axis=0) if output.ndim == 2 else output
        return np.asarray(pooled / max(float(np.linalg.norm(pooled)), 1e-9), dtype=np.float32)

    def embed(self, texts: Sequence[str]) -> "NDArray[np.float32]":
        """One unit row a text. They run singly: in a quantised model, a batch changes each member's vector."""
        import numpy as np

        return np.array([self._one(text) for text in texts], dtype=np.float32).reshape(len(texts), self.size)


def vector_label(model: str) -> str:
    """What a model's vectors are stored under. It names the revision, so that those of two are never compared."""
    if model in _REVISIONS:
        return f"{model}@{_REVISIONS[model][:12]}"
    return model


def missing_runtime() -> str | None:
    """Why no model can run here, or None if one can."""
    if find_spec("onnxruntime"):
        return None
    return "Search runs on keywords alone, because onnxruntime is not installed. Some systems have no build of it."


def _hub_cache(env: Mapping[str, str]) -> Path:
    if cache := env.get("HF_HUB_CACHE"):
        return Path(cache).expanduser()
    caches = Path(env.get("XDG_CACHE_HOME") or Path(env.get("HOME") or Path.home()) / ".cache")
    return Path(env.get("HF_HOME") or caches / "huggingface").expanduser() / "hub"


def _is_folder(model: str) -> bool:
    return model.startswith(("~", ".")) or Path(model).is_absolute()


def _files(model: str, env: Mapping[str, str]) -> tuple[Path, Path] | None:
    """Reads the hub's cache directly, because importing its client costs more than loading the model."""
    if _is_folder(model):
        folders = [Path(model).expanduser()]
    else:
        snapshots = _hub_cache(env) / f"models--{model.replace('/', '--')}" / "snapshots"
        folders = sorted(snapshots.glob(_REVISIONS.get(model, "*")))
    for folder in folders:
        weights = next((folder / name for name in _WEIGHTS if (folder / name).is_file()), None)
        if weights and (folder / _TOKENIZER).is_file():
            return weights, folder / _TOKENIZER
    return None


def _download(model: str, env: Mapping[str, str]) -> None:
    if env.get("HF_HUB_OFFLINE", "").lower() in ("1", "true", "yes", "on"):
        raise Unavailable(f"The embedding model {model} is not on this machine, which is offline.", _KEYWORDS_ONLY)
    os.environ["HF_HUB_DISABLE_TELEMETRY"] = "1"
    # Xet is a second way to download, with a client of its own that our care for proxies does not reach.
    os.environ["HF_HUB_DISABLE_XET"] = "1"
    from huggingface_hub import hf_hub_download
    from huggingface_hub.errors import EntryNotFoundError
    from huggingface_hub.utils import disable_progress_bars  # type: ignore[attr-defined]

    disable_progress_bars()
    logging.getLogger("huggingface_hub").setLevel(logging.ERROR)

    def fetch(name: str) -> None:
        revision, endpoint = _REVISIONS.get(model), env.get("HF_ENDPOINT")
        hf_hub_download(model, name, revision=revision, cache_dir=_hub_cache(env), endpoint=endpoint)

    try:
        prepare_proxies()
        fetch(_TOKENIZER)
        for name in _WEIGHTS:
            try:
                fetch(name)
                return
            except EntryNotFoundError:
                continue
    except Exception as error:
        cause = first_line(error)
        raise Unavailable(f"The embedding model {model} could not be downloaded ({cause}).", _KEYWORDS_ONLY) from None


_lock = threading.Lock()
_loaded: dict[tuple[str, str], Embedder] = {}


def is_present(model: str, env: Mapping[str, str] = os.environ) -> bool:
    """Whether the model is on this machine, and can run here."""
    return not missing_runtime() and _files(model, env) is not None


def require_embedder(model: str, download: bool = False, env: Mapping[str, str] = os.environ) -> Embedder:
    """The model, loaded once a process; or `Unavailable`, with the reason."""
    key = model, str(_hub_cache(env))
    if embedder := _loaded.get(key):
        return embedder
    if reason := missing_runtime():
        raise Unavailable(reason)
    if download and not _is_folder(model) and not is_present(model, env):
        _download(model, env)
    if not (files := _files(model, env)):
        lack = f"has no {_TOKENIZER} with an ONNX file" if download or _is_folder(model) else "is not downloaded yet"
        raise Unavailable(f"The embedding model {model} {lack}.", _KEYWORDS_ONLY)
    with _lock:
        if key not in _loaded:
            try:
                embedder = Embedder(model, *files)
            except Exception as error:
                raise Unavailable(
                    f"The embedding model in {files[1].parent} cannot be loaded ({str(error)[:160]}).",
                    f"Replace or delete that folder. {_KEYWORDS_ONLY}",
                ) from None
            _loaded.clear()
            _loaded[key] = embedder
        return _loaded[key]


def load_embedder(model: str, download: bool = False, env: Mapping[str, str] = os.environ) -> Embedder | None:
    """The model, or None if work must go on with keywords alone."""
    try:
        return require_embedder(model, download, env)
    except Unavailable:
        return None
