import pytest

from tests.support.claude_sessions import ClaudeSession, learnt, stored_entries, stored_excerpts, synced

CAUSE = "The root cause is that the connection pool is created before the fork, so the workers share one socket."
RESTATED = "The root cause is that workers share one socket, because the connection pool gets created before forking."
CURE = "The fix is to open it lazily in each child."
NEWS = "Moving the cron schedule to midnight avoids the backup window."

SHOWINGS = {
    "injection": lambda session: session.injected(f"[K001] {CAUSE}"),
    "tool": lambda session: session.call("mcp__hardwon__search", query="pool").result(f"K001 {CAUSE}"),
    "command": lambda session: session.passes("cd docs && hardwon search pool", f"K001 {CAUSE}"),
    "node": lambda session: session.call("Read", file_path=".ai/knowledge-base/nodes/map/pool.md").result(CAUSE),
}


@pytest.mark.parametrize("show", SHOWINGS.values(), ids=SHOWINGS)
def test_what_the_agent_was_shown_does_not_move_an_entry_or_come_back_as_an_excerpt(box, show):
    ClaudeSession(box, days_ago=9).user("Why do queries hang?").agent(f"{CAUSE} {CURE}")
    before = learnt(box)
    session = show(ClaudeSession(box).user("The workers hang again."))
    synced(box)
    session.agent(f"{RESTATED} {NEWS}").user(f"Summary: {CAUSE}", isCompactSummary=True).agent(CAUSE)
    for _ in range(10):
        synced(box)
    assert len(before) == 1
    assert stored_entries(box) == before
    assert stored_excerpts(box)[-1].reply == NEWS


def test_a_change_to_what_was_shown_is_news(box):
    change = "The upload timeout in the gateway is now 60 seconds."
    ClaudeSession(box).user("Raise it.").injected("[K001] The upload timeout in the gateway is 30 seconds.").agent(
        change
    )
    synced(box)
    assert stored_excerpts(box)[0].reply == change


def test_our_notes_pasted_into_a_prompt_are_not_the_persons_rule(box):
    ClaudeSession(box).user("What is this?\n<hardwon-notes>\nNever mock the database in tests.\n</hardwon-notes>")
    assert learnt(box) == []


def test_following_a_fix_that_was_shown_does_not_confirm_it(box):
    ClaudeSession(box, days_ago=5).user("Go").fails("make", "error: no deps").passes("make deps").passes("make")
    before = learnt(box)
    session = ClaudeSession(box).user("Build").fails("make", "error: no deps").injected(f"[K001] {before[0].content}")
    session.passes("make deps").passes("make")
    assert learnt(box) == before


def test_a_model_run_of_ours_is_not_learnt_from(box):
    ClaudeSession(box).user("<!-- Version: 3 -->\n\nNever invent a reason for a rule.").agent(CAUSE)
    assert (synced(box).sessions, stored_entries(box), stored_excerpts(box)) == (0, [], [])
