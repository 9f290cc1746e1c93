import pytest

from hardwon.project.entries import lifecycle
from hardwon.project.wiki.compile import compile_, rebuild
from tests.support.nodes import OTHER_RULE, RULE, edit, publish, seen, served, status, stored, write_node
from tests.support.sandbox import Sandbox

PENCE = RULE.replace("cents", "pence")
NEW_RULE = "Invoices are numbered per legal entity, without gaps, by the ledger service."


@pytest.fixture(autouse=True)
def first_commit(box):
    box.commit("Start")


@pytest.mark.both_engines
def test_each_worktree_has_its_own_text(box):
    entry, file = publish(box)
    box.commit()
    box.git("worktree", "add", "-q", "../feature")
    feature = box.root / "feature"
    assert served(box, feature) == [RULE]
    edit(feature / file.relative_to(box.repo), "cents in", "pence in")
    assert (served(box, feature), served(box)) == ([PENCE], [RULE])
    lifecycle.pin(box.open(), entry.id)
    assert "pinned: true" in file.read_text() and "pence" not in file.read_text()
    assert (served(box, feature), served(box)) == ([PENCE], [RULE])
    box.git("worktree", "remove", "--force", "../feature")
    assert [found.content for found in seen(box.open())] == [RULE]


def test_the_store_lets_go_of_a_removed_worktrees_text(box):
    _, file = publish(box)
    box.commit()
    box.git("worktree", "add", "-q", "../feature")
    served(box, box.root / "feature")
    edit(box.root / "feature" / file.relative_to(box.repo), "cents in", "pence in")
    served(box, box.root / "feature")
    box.git("worktree", "remove", "--force", "../feature")
    box.git("checkout", "-qb", "next")
    assert stored(box)[0].content == RULE


def test_the_text_follows_the_branch(box):
    _, file = publish(box)
    box.commit()
    box.git("checkout", "-qb", "feature")
    edit(file, "cents in", "pence in")
    box.commit()
    for branch, text in [("feature", PENCE), ("main", RULE)] * 2:
        box.git("checkout", "-q", branch)
        assert served(box) == [text] == [entry.content for entry in stored(box)]


@pytest.mark.parametrize("used_between", [True, False])
def test_switching_branches_deletes_nothing_but_a_node_only_claim_stays_on_its_branch(box, used_between):
    entry, _ = publish(box)
    box.git("checkout", "-qb", "feature")
    write_node(box, "practice-hooks", OTHER_RULE)
    box.commit()
    if used_between:
        assert served(box) == [RULE, OTHER_RULE]
    box.git("checkout", "-q", "main")
    assert served(box) == [RULE]
    lifecycle.pin(box.open(), entry.id)
    assert status(box) == ""


@pytest.mark.both_engines
@pytest.mark.parametrize("way", ["from the tree", "in history", "before any commit", "on a new branch"])
def test_a_deleted_node_is_withheld_until_it_returns(box, way):
    _, file = publish(box)
    text = file.read_text()
    if way in ("from the tree", "in history"):
        box.commit()
    if way == "on a new branch":
        box.git("checkout", "-qb", "feature")
        box.open()
    file.unlink()
    if way == "in history":
        box.commit()
    assert served(box) == []
    rebuild(box.open())
    box.commit("Something else") if way != "from the tree" else None
    assert served(box) == [] and not file.exists()
    file.write_text(text)
    assert served(box) == [RULE]


@pytest.mark.parametrize("branch", [False, True])
def test_a_node_left_out_of_the_commit_in_review_is_deleted(box, branch):
    _, file = publish(box)
    publish(box, OTHER_RULE)
    if branch:
        box.git("checkout", "-qb", "review")
    file.unlink()
    box.commit()
    assert served(box) == [OTHER_RULE]


@pytest.mark.parametrize("way", ["reset", "stash and switch", "branch deleted"])
def test_a_node_that_went_because_head_moved_is_not_deleted(box, way):
    box.git("branch", "older")
    _, file = publish(box)
    if way == "reset":
        box.commit()
        box.git("reset", "-q", "--hard", "older")
    elif way == "stash and switch":
        box.git("stash", "-u")
        box.git("checkout", "-q", "older")
    else:
        box.git("checkout", "-qb", "feature")
        box.commit()
        box.git("checkout", "-q", "main")
        box.git("branch", "-D", "feature")
    assert not file.exists() and served(box) == [RULE]


def test_a_deletion_on_one_branch_leaves_the_others(box):
    box.git("branch", "older")
    _, file = publish(box)
    box.commit()
    box.git("checkout", "-qb", "cleanup")
    file.unlink()
    box.commit()
    for branch, expected in (("cleanup", []), ("older", [RULE]), ("main", [RULE]), ("cleanup", [])):
        box.git("checkout", "-q", branch)
        assert served(box) == expected


def test_a_moved_clone_remembers_what_was_thrown_away(box):
    publish(box)[1].unlink()
    assert served(box) == []
    assert served(box, box.repo.rename(box.root / "moved")) == []


def test_a_supersession_that_came_by_git_goes_with_its_branch(box):
    old = write_node(box, "practice-cents", RULE)
    box.commit()
    box.git("checkout", "-qb", "feature")
    edit(old, "kind:", "superseded_by: practice-pence\nsupersession_reason: We moved.\nkind:")
    assert served(box) == []
    write_node(box, "practice-pence", PENCE)
    box.commit()
    assert served(box) == [PENCE]
    assert [(entry.superseded_by, entry.supersession_reason) for entry in stored(box)] == [
        (2, "We moved."),
        (None, None),
    ]
    box.git("checkout", "-q", "main")
    assert served(box) == [RULE]


def test_a_supersession_made_here_holds_on_every_branch(box):
    old, new = publish(box)[0], publish(box, OTHER_RULE)[0]
    box.commit()
    box.git("checkout", "-qb", "feature")
    lifecycle.supersede(box.open(), old.id, new.id, "No longer so.")
    box.commit()
    box.git("checkout", "-q", "main")
    assert served(box) == [OTHER_RULE] and status(box) == ""


def test_two_branches_may_give_one_id_to_different_claims(box):
    box.git("checkout", "-qb", "feature")
    write_node(box, "practice-rule", RULE, "uid: aaa\n")
    box.commit()
    assert served(box) == [RULE]
    box.git("checkout", "-q", "main")
    write_node(box, "practice-rule", OTHER_RULE, "uid: bbb\n")
    assert served(box) == [OTHER_RULE]


def test_two_clones_that_add_edit_and_dismiss_converge_through_git(box, tmp_path):
    (money, file), (hooks, _) = publish(box), publish(box, OTHER_RULE)
    doomed, _ = publish(box, "Release builds are cut from the staging branch every second Tuesday.", "decision")
    box.commit()
    mate = Sandbox(tmp_path / "mate", clone_of=box)
    assert {(e.uid, e.title, e.entry_type) for e in seen(mate.open())} == {
        (e.uid, e.title, e.entry_type) for e in seen(box.open())
    }

    edit(file, "cents in", "pence in")
    publish(box, NEW_RULE)
    box.commit()
    lifecycle.pin(mate.open(), hooks.node_id)
    lifecycle.dismiss(mate.open(), doomed.node_id)
    publish(mate, "The search index is rebuilt nightly by the indexer cron job.", "discovery")
    mate.commit()
    for _ in range(2):
        box.git("pull", "-q", "--no-rebase", "--no-edit", str(mate.repo), "main")
        mate.git("pull", "-q", "--no-rebase", "--no-edit", str(box.repo), "main")
        for clone in (box, mate):
            compile_(clone.open())
            assert status(clone) == ""
    views = [{(entry.uid, entry.content, entry.pinned) for entry in seen(clone.open())} for clone in (box, mate)]
    assert views[0] == views[1] and len(views[0]) == 4
    assert {(money.uid, PENCE, False), (hooks.uid, OTHER_RULE, True)} < views[0]
