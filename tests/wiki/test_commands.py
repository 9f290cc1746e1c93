import os
import subprocess
from pathlib import Path

import pytest

from hardwon.project.entries import lifecycle
from hardwon.project.wiki import pages
from tests.support.sandbox import PROGRAM, editor
from tests.support.wiki import BASE, MONEY, SAFARI, TIMES, evidence, learn, shown


def test_from_a_dry_run_to_the_history_and_a_failing_health_check(box):
    learn(box, MONEY)
    assert f"+- {MONEY} (K001)" in box.must("compile", "--dry-run")
    assert box.run("health", "--fail-under", "61").returncode == 1
    assert box.json("compile")["entries_compiled"] == 1
    assert f"+- {MONEY} (K001)" in box.must("history", "1")
    assert box.json("health", "--fail-under", "100")["score"] == 100


@pytest.mark.skipif(os.name == "nt", reason="needs a pseudo-terminal")
def test_at_a_terminal_captured_text_is_accepted_struck_or_left(box):
    evidence(box, MONEY)
    evidence(box, TIMES)
    evidence(box, SAFARI)
    keyboard, terminal = os.openpty()
    os.write(keyboard, b"y\nn\ns\n")
    done = subprocess.run([PROGRAM, "compile"], cwd=box.repo, env=box.env, stdin=terminal, stdout=terminal, timeout=200)
    screen = os.read(keyboard, 65536).decode()
    os.close(keyboard)
    os.close(terminal)
    assert done.returncode == 0 and TIMES in screen
    assert [lifecycle.get_entry(box.open(), n).claim_class for n in (1, 2, 3)] == ["claim", "note", "evidence"]
    assert MONEY in shown(box) and SAFARI not in shown(box)


def test_edit_saves_and_keeps_the_draft_when_somebody_else_saved_first(box):
    box.must("edit", "notes", env=editor(box, "draft.write_text('Mine.')"))
    assert pages.get_page(box.open(), "notes").content == "Mine."
    race = f"draft.write_text('Mine again.')\npathlib.Path('{BASE}/pages/notes.md').write_text('Theirs.')"
    done = box.run("edit", "notes", env=editor(box, race))
    assert done.returncode == 1 and pages.get_page(box.open(), "notes").content == "Theirs."
    assert Path(done.stderr.rpartition("Your text is in ")[2].strip()[:-1]).read_text() == "Mine again."


def test_an_unreadable_node_is_named_once(box):
    learn(box, MONEY)
    box.write(f"{BASE}/nodes/map/map-later.md", "---\nschema_version: 2\n---\nText.\n")
    assert [box.run(name).stderr.count("map-later.md") for name in ("compile", "show", "pages")] == [1, 1, 1]
