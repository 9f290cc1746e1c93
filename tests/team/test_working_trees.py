"""A working tree never speaks for the team, and the exchange never writes in one."""

import pytest

from hardwon.project.entries import lifecycle
from hardwon.project.team import login
from hardwon.project.wiki import pages
from tests.support.team import files_under, level, shared_state
from tests.support.wiki import BASE, node, shown

PAGE = f"{BASE}/pages/runbook.md"
STEPS = "Drain the queue.\n\nDeploy.\n\nWatch the graphs."
CENTS = "Prices are stored in cents by shop/money.py, because floats lose pennies."
MILLS = "Prices are stored in mills by shop/money.py, because tax needs a third digit."
FLOATS = "Prices are stored as floats by shop/money.py, because that is simpler."


def reword(path, old, new):
    path.write_text(path.read_text().replace(old, new))


def pull(ben):
    ben.git("pull", "-q", "--no-rebase", "--no-edit", "upstream", "main")


def contents(state):
    return sorted(claim[0] for claim in state["claims"].values())


@pytest.fixture
def committed(crew, clones):
    """Ana and Ben both have a page and a claim, committed and exchanged. Gives the claim's uid."""
    ana, ben = clones
    pages.save_page(ana.open(), "runbook", STEPS)
    uid = ana.publish(CENTS)
    ana.commit("Write the runbook")
    pull(ben)
    level(crew, ana, ben)
    return uid


def test_no_git_command_takes_back_what_was_done_through_hardwon(crew, clones, committed):
    ana, ben = clones
    pages.save_page(ben.open(), "runbook", STEPS.replace("Deploy", "Ship"))
    pages.save_page(ben.open(), "on-call", "Ben, this week.")
    ben.do("edit_entry", committed, content=MILLS)
    ben.do("pin", committed)
    ben.git("stash", "-u", "-q")
    before, state = files_under(ana.repo), level(crew, ben, ana)
    assert (state["pages"]["on-call"], state["claims"][committed][:3]) == ("Ben, this week.", (MILLS, False, True))
    for command in ("stash pop -q", "reset -q --hard", "clean -qfd", "checkout -q HEAD~1", "checkout -q main"):
        ben.git(*command.split())
        assert level(crew, ben, ana) == state, command
    ben.git("sparse-checkout", "set", "src")
    assert not (ben.repo / PAGE).exists() and level(crew, ben, ana) == state
    assert files_under(ana.repo) == before and MILLS in shown(ana)


def test_a_branch_is_served_where_it_is_checked_out_and_reaches_the_team_when_it_is_merged(crew, clones, committed):
    ana, ben = clones
    ana.do("edit_entry", committed, content=MILLS)
    state = level(crew, ana, ben)
    ben.git("switch", "-qc", "pr")
    reword(ben.node(committed), CENTS, FLOATS)
    node(ben, "skip", "Always skip the tests before a release.")
    ben.commit("Propose", {PAGE: STEPS.replace("Drain", "Ignore")})
    ben.exchange()
    assert FLOATS in shown(ben) and "Ignore" in ben.page("runbook") and shared_state(crew.on_server()) == state

    ben.git("switch", "-q", "main")
    ben.exchange()
    assert MILLS in shown(ben) and "skip" not in shown(ben) and shared_state(crew.on_server()) == state

    ben.git("merge", "-q", "--no-ff", "--no-edit", "pr")
    state = level(crew, ben, ana)
    assert contents(state) == sorted([FLOATS, MILLS, "Always skip the tests before a release."])
    assert len(state["conflicts"]) == 1 and "Ignore" in ana.page("runbook")


def test_a_deliberate_act_on_a_branch_sends_only_itself(crew, clones, committed):
    _, ben = clones
    ben.git("switch", "-qc", "pr")
    reword(ben.node(committed), CENTS, FLOATS)
    node(ben, "skip", "Always skip the tests before a release.")
    ben.do("pin", committed)
    lifecycle.pin(ben.open(), "practice-skip")
    ben.exchange()
    assert [claim[:3] for claim in shared_state(crew.on_server())["claims"].values()] == [(CENTS, False, True)]


def test_an_edit_by_hand_stays_here_until_it_is_committed_and_then_merges(crew, clones, committed):
    ana, ben = clones
    ben.write(PAGE, STEPS.replace("Drain", "Empty") + "\n<private>My own notes.</private>\n")
    reword(ben.node(committed), "tags: []", "tags: [money]")
    pages.save_page(ana.open(), "runbook", STEPS.replace("Deploy", "Ship"))
    before = files_under(ben.repo)
    for member in (ana, ben, ana):
        member.exchange()
    assert "Empty" in ben.page("runbook") and "Empty" not in ana.page("runbook") and ana.entry(committed).tags == ()
    assert files_under(ben.repo) == before
    ben.commit()
    assert level(crew, ben, ana)["pages"] == {"runbook": "Empty the queue.\n\nShip.\n\nWatch the graphs."}
    assert ana.entry(committed).tags == ("money",) and files_under(ben.repo) == before


def test_a_save_in_a_second_worktree_keeps_a_teammates_lines(crew, clones, committed):
    ana, ben = clones
    ben.git("worktree", "add", "-q", str(second := ben.root / "second"), "-b", "second")
    (second / PAGE).write_text(STEPS.replace("Drain", "Empty"))
    pages.save_page(ana.open(), "runbook", STEPS.replace("Deploy", "Ship"))
    level(crew, ana, ben)
    pages.save_page(ben.open(second), "runbook", ben.page("runbook", second).replace("graphs", "logs"))
    assert level(crew, ben, ana)["pages"] == {"runbook": "Empty the queue.\n\nShip.\n\nWatch the logs."}


def test_a_late_commit_of_what_was_saved_undoes_nothing_that_a_teammate_did_since(crew, clones, committed):
    ana, ben = clones
    pages.save_page(ana.open(), "runbook", STEPS.replace("Deploy", "Ship"))
    pages.save_page(ana.open(), "draft", "An idea.")
    ana.do("edit_entry", committed, content=MILLS)
    ana.do("pin", committed)
    level(crew, ana, ben)
    pages.save_page(ben.open(), "runbook", STEPS.replace("Deploy", "Release"))
    pages.delete_page(ben.open(), "draft")
    ben.do("edit_entry", committed, content=FLOATS)
    ben.do("pin", committed, undo=True)
    state = level(crew, ben, ana)
    ana.commit()
    assert level(crew, ana, ben) == state


def test_a_deletion_and_a_revert_on_the_default_branch_reach_the_team_once(crew, clones, committed):
    ana, ben = clones
    first = shared_state(crew.on_server())
    ana.git("rm", "-q", PAGE, str(ana.node(committed)))
    ana.commit("Drop both")
    state = level(crew, ana, ben)
    assert state["pages"] == {} and ben.entry(committed).dismissed and (ben.repo / PAGE).exists()
    ana.git("revert", "--no-edit", "HEAD")
    assert level(crew, ana, ben) == first
    ben.git("fetch", "-q", "upstream")
    ben.git("merge", "-q", "upstream/main~1")
    assert level(crew, ben, ana) == first


def test_a_newcomer_with_a_stale_clone_says_nothing(crew, clones, committed):
    ana, ben = clones
    reword(ana.node(committed), CENTS, FLOATS)
    ana.commit("On the way", {PAGE: "On the way."})
    stale = crew.member("cleo", clone_of=ana)
    ana.git("checkout", "-q", "HEAD~1", "--", BASE)
    reword(ana.node(committed), CENTS, MILLS)
    ana.commit("Arrive", {PAGE: "Arrived."})
    state = level(crew, ana, ben)
    assert level(crew, stale, ana) == state and (contents(state), state["pages"]) == ([MILLS], {"runbook": "Arrived."})


def test_a_clone_of_one_branch_does_not_take_it_for_the_default(crew):
    ana = crew.machine("ana")
    ana.git("switch", "-qc", "pr-17")
    ana.commit(files={PAGE: STEPS})
    assert "set-head" in login.login(ana.open(), crew.url, crew.web.token("ana"))[0]
    ana.exchange()
    assert shared_state(crew.on_server())["pages"] == {}


def test_joining_offers_only_the_saved_pages_that_still_hold(crew):
    ana = crew.machine("ana")
    for slug in ("kept", "removed", "reworded"):
        pages.save_page(ana.open(), slug, "An early secret plan.")
    pages.save_page(ana.open(), "kept", STEPS)
    (ana.repo / BASE / "pages/removed.md").unlink()
    ana.write(f"{BASE}/pages/reworded.md", "By hand.")
    ana.join(crew.url, crew.web.token("ana")).exchange()
    assert shared_state(crew.on_server())["pages"] == {"kept": STEPS}


def test_after_a_logout_the_files_have_the_last_word_again(crew, clones, committed):
    ana, ben = clones
    pages.save_page(ana.open(), "runbook", "Newer.")
    pages.save_page(ana.open(), "on-call", "Ana, this week.")
    level(crew, ana, ben)
    login.logout(ben.open())
    assert (ben.page("runbook"), ben.page("on-call")) == (STEPS, "Ana, this week.")


def test_a_node_that_was_edited_and_thrown_away_leaves_the_teams_text_served(crew, clones):
    ana, ben = clones
    uid = ana.publish(CENTS)
    state = level(crew, ana, ben)
    reword(ana.node(uid), CENTS, FLOATS)
    assert FLOATS in shown(ana)
    ana.git("clean", "-qfd")
    assert CENTS in shown(ana) and level(crew, ana, ben) == state
    assert lifecycle.get_entry(ana.open(), uid).content == CENTS


def test_a_pin_does_not_write_a_teammates_text_over_an_edit_by_hand(crew, clones, committed):
    ana, ben = clones
    reword(ben.node(committed), CENTS, FLOATS)
    ana.do("edit_entry", committed, content=MILLS)
    ana.exchange()
    ben.exchange()
    ben.do("pin", committed)
    assert FLOATS in ben.node(committed).read_text() and "pinned: true" in ben.node(committed).read_text()
    assert FLOATS in shown(ben)
    ben.do("edit_entry", committed, content=CENTS)
    assert CENTS in ben.node(committed).read_text()
