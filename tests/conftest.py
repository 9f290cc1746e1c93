import gc
import os

import pytest
from hypothesis import HealthCheck, settings
from sqlalchemy import Engine, event

from hardwon.settings import Settings
from hardwon.store.engine import schema
from hardwon.store.engine.database import Store
from hardwon.text.embeddings import require_embedder
from hardwon.worker import client
from tests.support import new_stores
from tests.support.postgres import scratch_database
from tests.support.sandbox import MODEL_CACHE, Sandbox, scratch_environment

settings.register_profile(
    "seeded", derandomize=True, database=None, deadline=None, max_examples=60, suppress_health_check=list(HealthCheck)
)
settings.load_profile("seeded")


def pytest_sessionstart(session):
    """The embedding model is downloaded once, before any test can find it missing."""
    if not hasattr(session.config, "workerinput"):
        require_embedder(Settings().embedding_model, download=True, env={**os.environ, "HF_HOME": MODEL_CACHE})


@pytest.fixture(autouse=True)
def scratch_home(tmp_path, monkeypatch):
    """No test sees the real home, an agent's login or a model's key."""
    env = scratch_environment(tmp_path)
    for name in list(os.environ):
        if not name.startswith("PYTEST_"):
            monkeypatch.delenv(name)
    for name, value in env.items():
        monkeypatch.setenv(name, value)
    monkeypatch.chdir(tmp_path)
    yield
    for lock in tmp_path.rglob("run/worker.lock"):
        client.stop({"HARDWON_HOME": str(lock.parent.parent)})


@pytest.fixture(autouse=True, scope="session")
def quick_new_stores():
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(schema, "upgrade", new_stores.upgrade)
        yield


@pytest.fixture(autouse=True)
def closed_stores():
    """A test opens stores as commands do, and leaves them open. A whole run would otherwise hold thousands of files."""
    used = set()

    def note(connection):
        used.add(connection.engine)

    event.listen(Engine, "engine_connect", note)
    yield
    event.remove(Engine, "engine_connect", note)
    for each in used:
        each.dispose()


def pytest_generate_tests(metafunc):
    if metafunc.definition.get_closest_marker("both_engines") and "engine" in metafunc.fixturenames:
        metafunc.parametrize("engine", ["sqlite", "postgresql"])


@pytest.fixture
def engine():
    return "sqlite"


@pytest.fixture
def postgres_url():
    with scratch_database() as url:
        yield url


@pytest.fixture
def box(tmp_path, engine, request):
    store = Store.at_url(request.getfixturevalue("postgres_url")) if engine == "postgresql" else None
    box = Sandbox(tmp_path, store=store)
    yield box
    if store:
        store.close()


@pytest.fixture
def ws(box):
    return box.open()


def pytest_collection_finish():
    """The collector would otherwise walk every imported module and collected test, again and again."""
    gc.freeze()
    gc.set_threshold(50_000)
