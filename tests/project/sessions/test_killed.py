"""A real SIGKILL at seeded points of `sync` and `import`. The next run must end where an undisturbed one does."""

import json
import multiprocessing
import os
import random
import signal
import sys

import pytest

from hardwon.project.entries import import_export
from hardwon.project.sessions import sync
from hardwon.store import entries, excerpts, index
from hardwon.text.redaction.redactor import warm
from tests.support.claude_sessions import ClaudeSession
from tests.support.sandbox import Sandbox

pytestmark = [
    pytest.mark.skipif(sys.platform != "linux", reason="needs a safe fork"),
    pytest.mark.filterwarnings("ignore:.*fork.*:DeprecationWarning"),
]
THINGS = ("invoice", "refund", "coupon", "parcel", "ledger", "basket")


def counting_calls(work, ws, fatal=None):
    """Counts calls into the store, and is killed at the `fatal` one."""
    calls = 0

    def count(frame, event, _):
        nonlocal calls
        if event == "call" and frame.f_globals.get("__name__", "").startswith("hardwon.store"):
            calls += 1
            if calls == fatal:
                os.kill(os.getpid(), signal.SIGKILL)

    sys.setprofile(count)
    try:
        work(ws)
    finally:
        sys.setprofile(None)
    return calls


def contents(box):
    with box.open().db.read() as tx:
        assert not index.damage(tx)
        return (
            [(e.id, e.content, e.facts, len(e.sources), e.claim_class, e.superseded_by) for e in entries.where(tx)],
            [(one.id, one.said, one.reply) for one in excerpts.where(tx)],
        )


def assert_recovers(tmp_path, work):
    warm()
    calm = Sandbox(tmp_path / "calm")
    calls, whole = counting_calls(work, calm.open()), contents(calm)
    partly_done = 0
    for fatal in random.Random(3).sample(range(1, calls * 9 // 10), 5):
        box = Sandbox(tmp_path / f"killed at {fatal}")
        ws = box.open()
        box.store.engine.dispose()
        process = multiprocessing.get_context("fork").Process(target=counting_calls, args=(work, ws, fatal))
        process.start()
        process.join()
        assert process.exitcode == -signal.SIGKILL
        partly_done += contents(box) not in (([], []), whole)
        work(box.open())
        assert contents(box) == whole
    assert partly_done


def sessions(box):
    for age, thing in enumerate(THINGS):
        session = ClaudeSession(box, days_ago=9 - age).user(f"Never delete a {thing} by hand.").agent("Understood.")
        session.user("Always run the linter before pushing.").agent(f"The {thing} code is clean.")
        session.explores(f"Find the {thing}", f"Each {thing} is kept in `src/{thing}.py`.")
    return session.path.parent


def test_a_killed_sync_loses_and_doubles_nothing(box, tmp_path, monkeypatch):
    monkeypatch.setattr(sync, "_TRANSACTION_WEIGHT", 0)
    folder = sessions(box)
    assert_recovers(tmp_path, lambda ws: sync.sync(ws, [folder]))


def test_a_killed_import_of_an_export_is_finished_by_running_it_again(box, tmp_path, monkeypatch):
    monkeypatch.setattr(import_export, "_BATCH", 3)
    sync.sync(box.open(), [sessions(box)])
    import_export.export_file(box.open(), tmp_path / "export.jsonl")
    assert_recovers(tmp_path, lambda ws: import_export.import_file(ws, tmp_path / "export.jsonl"))


def test_a_killed_import_of_plain_lines_is_finished_by_running_it_again(tmp_path, monkeypatch):
    monkeypatch.setattr(import_export, "_BATCH", 2)
    lines = [{"content": f"The {thing} service must stay idempotent.", "entry_type": "pattern"} for thing in THINGS]
    (tmp_path / "lines.jsonl").write_text("\n".join(map(json.dumps, lines)), encoding="utf-8")
    assert_recovers(tmp_path, lambda ws: import_export.import_file(ws, tmp_path / "lines.jsonl"))
