"""Changes that could not reach a node when they were made, and nodes that git has lost."""

import shutil
import subprocess

import pytest
from hypothesis import given
from hypothesis import strategies as st

from hardwon.checkout.lint import inspect
from hardwon.checkout.nodes import format as node_format
from hardwon.checkout.nodes import watch
from hardwon.checkout.nodes.folder import NODES
from hardwon.project.entries import add
from hardwon.project.entries.lifecycle import dismiss, refresh, supersede
from hardwon.project.wiki.compile import compile_
from hardwon.text.plain import title_of
from tests.support.nodes import OTHER_RULE, RULE, edit, leave_nodes_behind, publish, served, status
from tests.support.sandbox import Sandbox

QUOTED_MERGE = "Run pnpm install when the lock file holds:\n```\n<<<<<<< HEAD\na\n=======\nb\n>>>>>>> main\n```"


def files(box):
    return sorted(box.repo.glob(f"{NODES}/*/*.md"))


def start_conflicting_merge(box, file):
    box.commit()
    for switch, word in ((("-c", "other"), "millicents"), (("main",), "pence")):
        box.git("switch", "-q", *switch)
        edit(file, "\n\nMoney is stored as whole cents", f"\n\nMoney is stored as whole {word}")
        box.commit()
    assert subprocess.run(["git", "merge", "other"], cwd=box.repo, env=box.env, capture_output=True).returncode


@pytest.mark.both_engines
@pytest.mark.parametrize("ending", [("checkout", "--theirs", "."), ("merge", "--abort")])
def test_a_dismissal_made_during_a_merge_waits_for_its_end(box, ending):
    entry, file = publish(box)
    start_conflicting_merge(box, file)
    dismiss(box.open(), entry.id)
    assert "<<<<<<<" in file.read_text() and f"A change to {entry.label}" in box.open().problems[0].message
    box.git(*ending)
    assert served(box) == [] and not file.exists()


def test_a_supersession_made_during_a_merge_reaches_the_side_that_was_kept(box):
    entry, file = publish(box)
    start_conflicting_merge(box, file)
    supersede(box.open(), entry.id, add.add(box.open(), OTHER_RULE, "convention").entry.id, "No longer so.")
    box.git("checkout", "--theirs", ".")
    assert served(box) == [OTHER_RULE]
    assert "superseded_by" in file.read_text() and "millicents" in file.read_text()


def test_a_waiting_change_costs_later_uses_no_write(box):
    entry, file = publish(box)
    start_conflicting_merge(box, file)
    dismiss(box.open(), entry.id)
    revisions = set()
    for _ in range(3):
        with box.open().db.read() as tx:
            revisions.add(tx.revision)
    assert len(revisions) == 1


def test_a_dismissal_reaches_a_node_whose_edit_had_gone_unnoticed(box, monkeypatch):
    entry, file = publish(box)
    ws = box.open()
    edit(file, "a float.\n", "a double.\n")
    box.clock.advance(minutes=1)
    monkeypatch.setattr(watch.WatchedNodes, "read_in", lambda self, db: None)
    dismiss(ws, entry.id)
    assert not file.exists()
    dismiss(box.open(), entry.id, undo=True)
    assert "a double." in file.read_text()


def test_compile_repeats_a_dismissal_that_git_threw_away_unless_a_branch_has_it(box):
    entry, file = publish(box)
    box.commit()
    dismiss(box.open(), entry.id)
    box.git("reset", "-q", "--hard")
    assert entry.label in compile_(box.open()).notices[0] and not file.exists()
    box.git("switch", "-qc", "tidy")
    box.commit()
    box.git("switch", "-q", "main")
    assert compile_(box.open()).notices == () and file.exists()


@pytest.mark.parametrize("committed", [False, True])
@pytest.mark.parametrize("step", [lambda ws, entry: compile_(ws), lambda ws, entry: refresh(ws, entry.id)])
def test_a_node_lost_with_its_worktree_is_written_again(box, committed, step):
    box.commit()
    tree = box.root / "tree"
    box.git("worktree", "add", "-q", str(tree))
    entry, _ = publish(box, directory=tree)
    if committed:
        box.git("add", "-A", cwd=tree)
        box.git("commit", "-qm", "Add a node", cwd=tree)
    step(box.open(), entry)
    assert files(box) == []
    box.git("worktree", "remove", "--force", str(tree))
    if committed:
        step(box.open(), entry)
        assert files(box) == []
    box.git("branch", "-qD", "tree")
    step(box.open(), entry)
    assert [RULE in file.read_text() for file in files(box)] == [True]


def test_a_node_lost_with_its_clone_is_written_again(box):
    box.commit()
    clone = shutil.copytree(box.repo, box.root / "clone")
    publish(box, directory=clone)
    shutil.rmtree(clone)
    assert "K001" in compile_(box.open()).notices[0] and len(files(box)) == 1


@pytest.mark.parametrize("way", ["thrown away", "stashed", "deleted in a commit"])
def test_compile_brings_back_no_node_that_a_person_put_away(box, way):
    box.commit()
    _, file = publish(box)
    if way == "stashed":
        box.git("stash", "-u")
        box.git("switch", "-qc", "other")
    else:
        if way == "deleted in a commit":
            box.commit()
        file.unlink()
        box.commit()
    assert compile_(box.open()).notices == () and status(box) == ""


def test_a_claim_that_quotes_a_merge_passes_check_and_reaches_a_clone_whole(box, tmp_path):
    _, file = publish(box, QUOTED_MERGE)
    box.commit()
    assert inspect(box.open().checkout).errors == 0
    assert served(Sandbox(tmp_path / "teammate", clone_of=box)) == [QUOTED_MERGE]
    edit(file, "Run pnpm install when the lock file holds:\n", "<<<<<<< HEAD\nA\n=======\nB\n>>>>>>> other\n")
    assert inspect(box.open().checkout).errors == 1


LINES = [
    "<<<<<<< a",
    " <<<<<<< a",
    "=======",
    ">>>>>>> b",
    "---",
    "...",
    "# Use pnpm only",
    "Use pnpm only.",
    "",
    "a: 'b",
    "~",
]


@given(st.lists(st.sampled_from(LINES), min_size=1, max_size=6).map("\n".join).map(str.strip).filter(bool))
def test_any_content_is_read_back_as_it_was_written(content):
    title = title_of(content)
    node = node_format.Node("practice-x", title, "convention", content, summary=title, uid="u1")
    text = node_format.render(node)
    assert node_format.parse(text, "practice-x.md").content == content
    plain = node_format.render(node_format.Node("practice-x", "Other", "convention", "Other words.", uid="u1"))
    assert node_format.parse(node_format.rewritten(plain, "practice-x.md", node), "practice-x.md").content == content


def test_the_preview_names_the_nodes_that_compile_will_catch_up_and_touches_none(box):
    retired, file, lost = leave_nodes_behind(box)
    coming = box.json("compile", "--dry-run")
    assert [[entry["id"] for entry in coming[key]] for key in ("nodes_lost", "nodes_retired")] == [
        [lost.id],
        [retired.id],
    ]
    printed = box.must("compile", "--dry-run")
    written, _, removed = printed.partition("removes or rewrites")
    assert lost.label in written and retired.label in removed and "Nothing to compile" not in printed
    assert files(box) == [file]
