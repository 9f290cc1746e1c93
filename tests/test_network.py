"""What hardwon connects to, and how it gets there."""

import hashlib
import subprocess
import sys
import threading
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

from hardwon.settings import Settings
from hardwon.text.embeddings import is_present, vector_label
from tests.support.hooks import injected, set_up
from tests.support.proxies import refusing_proxy, socks_proxy

MODEL = Settings().embedding_model
RULE = "Prices are stored in cents, because floats lose pennies."


def through(port):
    return dict.fromkeys(("HTTP_PROXY", "HTTPS_PROXY", "http_proxy", "https_proxy"), f"http://127.0.0.1:{port}")


def test_with_the_model_in_place_nothing_connects_and_no_device_id_is_kept(box):
    with refusing_proxy() as (port, asked):
        box.env |= through(port)
        set_up(box)
        box.must("add", RULE, "--type", "decision")
        box.must("sync")
        box.must("start")
        assert "lose pennies" in injected(box, "How are prices stored?")
        assert box.json("status")["embedder"] == MODEL
        box.must("stop")
    assert asked == []
    # onnxruntime writes its id as it loads, long before it first tries to upload.
    assert [path for path in box.home.rglob("*") if "onnxruntime" in str(path).lower()] == []


def test_without_the_model_only_the_hub_is_asked_and_a_refusal_is_explained(box):
    with refusing_proxy() as (port, asked):
        hub = {"HF_HOME": str(box.root / "empty"), "HF_ENDPOINT": "https://hub.test"}
        done = box.run("sync", env=through(port) | hub)
    assert set(asked) == {"CONNECT hub.test:443 HTTP/1.1"}
    assert (done.returncode, "could not be downloaded" in done.stderr) == (0, True)


@contextmanager
def hub():
    """Answers for any file of any model, at whichever revision is asked for. Gives its port and the paths."""
    paths = []

    class Hub(BaseHTTPRequestHandler):
        def do_HEAD(self):
            paths.append(self.path)
            self.send_response(200)
            self.send_header("X-Repo-Commit", self.path.partition("/resolve/")[2].partition("/")[0])
            self.send_header("ETag", hashlib.sha256(self.path.encode()).hexdigest())
            self.send_header("Content-Length", "2")
            self.end_headers()

        def do_GET(self):
            self.do_HEAD()
            self.wfile.write(b"{}")

        def log_message(self, *_):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Hub) as server:
        threading.Thread(target=server.serve_forever, args=(0.05,)).start()
        yield server.server_address[1], paths
        server.shutdown()


@pytest.mark.parametrize("scheme", ["socks5", "socks"])
def test_the_pinned_revision_is_downloaded_through_a_socks_proxy(box, scheme):
    script = f"from hardwon.text.embeddings import load_embedder; load_embedder({MODEL!r}, download=True)"
    with hub() as (hub_port, paths), socks_proxy() as (port, asked):
        env = box.env | {"ALL_PROXY": f"{scheme}://127.0.0.1:{port}", "HF_HOME": str(box.root / "cache")}
        subprocess.run([sys.executable, "-c", script], env=env | {"HF_ENDPOINT": f"http://hub.test:{hub_port}"})
    assert is_present(MODEL, env) and set(asked) == {"hub.test"}
    revision = vector_label(MODEL).partition("@")[2]
    files = [path for path in paths if "/resolve/" in path]
    assert len(revision) == 12 and files and all(f"/resolve/{revision}" in path for path in files)
