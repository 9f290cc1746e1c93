"""Systems that lack a part: onnxruntime, the secret scanner, PyStemmer, or a usable SQLite."""

import json
import re
import sqlite3
import subprocess
import sys
from pathlib import Path

import pytest
import Stemmer
from snowballstemmer.english_stemmer import EnglishStemmer

from hardwon.errors import Unavailable
from hardwon.project.install import doctor
from hardwon.store.engine import sqlite_support
from hardwon.store.engine.database import Store

RULE = "Prices are stored in cents, because floats lose pennies."


def run_without(box, modules, *args):
    hidden = f"import sys; sys.modules.update(dict.fromkeys({modules!r}))"
    command = [sys.executable, "-c", f"{hidden}; from hardwon.cli import main; main()", *args]
    return subprocess.run(command, cwd=box.repo, env=box.env, capture_output=True, text=True)


def test_with_the_packages_of_the_newest_python_search_runs_on_keywords_and_says_why(box):
    absent = ["onnxruntime", "Stemmer"]
    box.env["HF_HOME"] = str(box.root / "cache")
    assert run_without(box, absent, "add", RULE, "--type", "decision").returncode == 0
    synced = run_without(box, absent, "sync")
    assert (synced.returncode, "onnxruntime is not installed" in synced.stderr) == (0, True)
    assert not (box.root / "cache").exists()
    found = json.loads(run_without(box, absent, "search", "storing a penny", "--json").stdout)
    assert RULE in json.dumps(found)


def test_doctor_says_that_onnxruntime_is_missing_and_which_sqlite_is_in_use(box, monkeypatch):
    monkeypatch.setitem(sys.modules, "onnxruntime", None)
    checks = {check.name: check for check in doctor.examine(box.repo, box.env, lambda: "Not tried.")}
    assert (checks["embedder"].state, checks["write and search"].state) == ("warning", "ok")
    assert "onnxruntime is not installed" in checks["embedder"].message
    assert checks["sqlite"].message == f"SQLite {sqlite3.sqlite_version} with FTS5."


def test_without_the_scanner_nothing_is_stored(box):
    done = run_without(box, ["kingfisher_sdk"], "add", RULE, "--type", "decision")
    assert (done.returncode, "secret scanner failed" in done.stderr) == (1, True)
    assert box.json("entries") == []


def test_both_stemmers_give_the_same_stems_so_that_an_index_outlives_a_change_of_python():
    manual = " ".join(page.read_text(encoding="utf-8") for page in (Path(__file__).parents[1] / "docs").glob("*.md"))
    words = sorted(set(re.findall("[a-z]+", manual)))
    assert len(words) > 1000
    assert EnglishStemmer().stemWords(words) == Stemmer.Stemmer("english").stemWords(words)


@pytest.mark.parametrize("lack", ["needs 3.35 or newer", "without its FTS5 extension"])
def test_an_unusable_sqlite_is_named_and_the_store_is_not_taken_for_damaged(box, ws, monkeypatch, lack):
    if "FTS5" in lack:
        monkeypatch.setitem(sqlite_support._PROBES, "FTS5", "CREATE VIRTUAL TABLE probe USING absent(words)")
    else:
        monkeypatch.setattr(sqlite3, "sqlite_version_info", (3, 31, 1))
    with pytest.raises(Unavailable, match=lack):
        Store.in_folder(box.root / "new")
    [check] = doctor.examine(box.repo, box.env, lambda: "Not tried.")
    assert (check.name, check.state, lack in check.message) == ("sqlite", "failed", True)
    assert not (box.data / "damaged").exists() and not (box.root / "new").exists()
