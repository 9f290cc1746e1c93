"""Clones that lack some of git's objects: partial ones, and damaged ones."""

import pytest

from hardwon.project.entries import check
from hardwon.project.sessions import sync
from tests.support.claude_sessions import ClaudeSession, stored_entries, stored_excerpts

REASON = "Round each line\n\nRounding the total made invoices differ from the ledger by a cent."


def write_history(box):
    box.commit(REASON, {"src/tax.py": "def round_tax(x):\n    return x\n"})
    box.commit("Change it", {"src/tax.py": "def round_tax(x):\n    return round(x)\n"})


def assert_all_is_captured(box, repo):
    ClaudeSession(box, cwd=repo, days_ago=-0.01).user("Never call `round_tax` in src/tax.py on a total.").agent(
        "Noted."
    )
    (repo / "src/tax.py").unlink()
    ws = box.open(repo)
    assert sync.sync(ws).problems == ()
    check.queue_gone_anchors(ws)
    assert {excerpt.kind for excerpt in stored_excerpts(box)} == {"exchange", "commit"}
    assert len(stored_entries(box)) == 1


@pytest.mark.parametrize("missing", ["HEAD:src/tax.py", "HEAD:src", "HEAD~:src"])
def test_a_missing_object_stops_no_capture(box, missing):
    write_history(box)
    name = box.git("rev-parse", missing).strip()
    (box.repo / ".git/objects" / name[:2] / name[2:]).unlink()
    assert_all_is_captured(box, box.repo)


@pytest.mark.parametrize("left_out", ["blob:none", "tree:0"])
def test_a_partial_clone_is_captured_without_fetching(box, left_out):
    write_history(box)
    box.git("config", "uploadpack.allowFilter", "true")
    clone = box.root / "partial"
    box.git("clone", "-q", f"--filter={left_out}", box.repo.as_uri(), str(clone))
    packs = sorted(clone.glob(".git/objects/pack/*"))
    box.repo = clone
    assert_all_is_captured(box, clone)
    assert sorted(clone.glob(".git/objects/pack/*")) == packs
