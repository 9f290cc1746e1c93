"""Ways of using git that rewrite, copy or cut off the default branch's history."""

import pytest

from hardwon.project.wiki import pages, versions
from tests.support.team import level, shared_state
from tests.support.wiki import BASE

PAGE = f"{BASE}/pages/runbook.md"
STEPS = "Drain the queue.\n\nDeploy.\n\nWatch the graphs."
CENTS = "Prices are stored in cents by shop/money.py, because floats lose pennies."


@pytest.fixture
def pushed(crew):
    """Ana and Ben, each with a clone that has a page and a claim."""
    ana = crew.clone("ana")
    pages.save_page(ana.open(), "runbook", STEPS)
    ana.publish(CENTS)
    ana.commit("Write the runbook")
    ana.git("push", "-q")
    ben = crew.clone("ben")
    level(crew, ana, ben)
    return ana, ben


def reword(member, step="Deploy", unit="cents", **new):
    """Edit the page and the node by hand."""
    for path in (member.repo / PAGE, *member.repo.glob(f"{BASE}/nodes/*/*.md")):
        text = path.read_text().replace(step, new.get("to_step", step))
        path.write_text(text.replace(f"in {unit} by", f"in {new.get('to_unit', unit)} by"))


def says(step="Deploy", unit="cents"):
    return {"runbook": STEPS.replace("Deploy", step)}, [CENTS.replace("cents", unit)], set()


def agreed(crew, *members):
    state = level(crew, *members)
    return state["pages"], [claim[0] for claim in state["claims"].values()], state["conflicts"]


def test_an_amended_commit_replaces_its_first_form_also_after_a_forced_push(crew, pushed):
    ana, ben = pushed
    reword(ana, to_step="Shp", to_unit="mils")
    ana.commit()
    ana.git("push", "-q")
    ben.git("fetch", "-q")
    assert agreed(crew, ana, ben) == says("Shp", "mils")
    reword(ana, "Shp", "mils", to_step="Ship", to_unit="mills")
    ana.git("commit", "-qa", "--amend", "-m", "Spell it right")
    ana.git("push", "-qf")
    ben.git("fetch", "-q")
    assert agreed(crew, ben, ana) == says("Ship", "mills")


def test_a_rebased_commit_undoes_nothing_that_was_done_since(crew, pushed):
    ana, ben = pushed
    reword(ana, to_step="Ship", to_unit="mills")
    ana.commit()
    [uid] = level(crew, ana, ben)["claims"]
    pages.save_page(ben.open(), "runbook", STEPS.replace("Deploy", "Release"))
    ben.do("edit_entry", uid, content=CENTS.replace("cents", "pence"))
    ben.git("stash", "-q")
    ben.commit("Other work", {"shop.py": "pass\n"})
    ben.git("push", "-q")
    ben.exchange()
    ana.git("pull", "-q", "--rebase")
    assert agreed(crew, ana, ben) == says("Release", "pence")


@pytest.mark.parametrize("landing", ["merge --squash pr", "cherry-pick --no-commit main..pr"])
def test_a_branch_counts_when_it_is_squashed_or_picked(crew, pushed, landing):
    ana, ben = pushed
    ana.git("switch", "-qc", "pr")
    reword(ana, to_step="Ship")
    ana.commit()
    reword(ana, to_unit="mills")
    ana.commit()
    ana.exchange()
    ana.git("switch", "-q", "main")
    assert agreed(crew, ana, ben) == says()
    ana.git(*landing.split())
    ana.commit("Land it")
    assert agreed(crew, ana, ben) == says("Ship", "mills")


def test_a_reverted_commit_counts_again_when_it_is_picked_again(crew, pushed):
    ana, ben = pushed
    reword(ana, to_step="Ship", to_unit="mills")
    commit = ana.commit()
    ana.exchange()
    ana.git("revert", "--no-edit", "HEAD")
    assert agreed(crew, ana, ben) == says()
    ana.git("cherry-pick", commit)
    assert agreed(crew, ana, ben) == says("Ship", "mills")


def test_a_commit_on_a_detached_head_says_nothing_and_a_dropped_commit_takes_nothing_back(crew, pushed):
    ana, ben = pushed
    ana.git("switch", "-q", "--detach")
    reword(ana, to_step="Ship", to_unit="mills")
    commit = ana.commit()
    ana.exchange()
    assert agreed(crew, ben) == says()
    ana.git("switch", "-q", "main")
    ana.git("merge", "-q", commit)
    ana.exchange()
    ana.git("reset", "-q", "--hard", "origin/main")
    assert agreed(crew, ana, ben) == says("Ship", "mills")


@pytest.mark.parametrize("option", ["--depth=1", "--filter=blob:none"])
def test_a_stale_clone_without_history_says_nothing_but_its_own_commits_count(crew, pushed, option):
    ana, ben = pushed
    reword(ana, to_step="Shp", to_unit="mils")
    ana.commit()
    ana.commit("Other work", {"shop.py": "pass\n"})
    ana.git("push", "-q")
    cleo = crew.clone("cleo", option)
    reword(ana, "Shp", "mils", to_step="Ship", to_unit="mills")
    ana.commit()
    ana.git("push", "-q")
    ana.exchange()
    cleo.exchange()
    assert agreed(crew, ana, ben) == says("Ship", "mills")
    cleo.git("pull", "-q")
    reword(cleo, "Ship", "mills", to_step="Release", to_unit="pence")
    cleo.commit()
    assert agreed(crew, cleo, ana) == says("Release", "pence")


def test_a_team_can_start_from_a_shallow_clone(crew):
    founder = crew.clone("ana")
    founder.commit(files={PAGE: STEPS})
    founder.git("push", "-q")
    crew.clone("ben", "--depth=1").exchange()
    assert shared_state(crew.on_server())["pages"] == {"runbook": STEPS}


@pytest.mark.parametrize("renamed_here", [True, False])
def test_the_default_branch_is_followed_when_it_is_renamed(crew, pushed, renamed_here):
    ana, ben = pushed
    ana.git("branch", "-m", "main", "trunk", cwd=crew.root / "acme/team.git")
    ana.git("branch", "-m", "main", "trunk")
    reword(ana, to_step="Ship", to_unit="mills")
    ana.commit()
    ana.git("push", "-q", "origin", "trunk")
    ben.git("fetch", "-q", "--prune")
    if renamed_here:
        ben.git("branch", "-m", "main", "trunk")
    assert agreed(crew, ben) == says("Ship", "mills")


def test_two_machines_of_one_member_are_like_two_members(crew, pushed):
    desk, _ = pushed
    laptop = crew.clone("laptop", user="ana")
    laptop.exchange()
    pages.save_page(desk.open(), "runbook", STEPS.replace("Drain", "Empty"))
    pages.save_page(laptop.open(), "runbook", STEPS.replace("graphs", "logs"))
    both = {"runbook": "Empty the queue.\n\nDeploy.\n\nWatch the logs."}
    assert level(crew, desk, laptop)["pages"] == both
    for machine in (desk, laptop):
        machine.commit()
        machine.git("pull", "-q", "--rebase")
        machine.git("push", "-q")
    assert level(crew, laptop, desk)["pages"] == both
    assert [step.author for step in versions.list_versions(desk.open(), "runbook")] == ["ana"] * 4
