import json
from pathlib import Path

import pytest

from hardwon.agents.hooks import HookCall
from hardwon.capture.lessons.moments import LONG_HUNT, Kind
from hardwon.capture.sessions import live
from hardwon.model import Author
from hardwon.project import stats
from hardwon.project.entries import add, lifecycle
from hardwon.project.sessions import hook
from hardwon.project.sessions.inject import injection_log
from hardwon.project.sessions.remind import reminder_text
from tests.support.claude_sessions import REJECTED, ClaudeSession, exchanges, learnt
from tests.support.recall import configured

CORRECTION = "No, that's wrong. Refunds go through the ledger, never straight to the gateway."
CAUSE = "The root cause is that the pool is made before the fork, so both workers share one socket."
PLAN = "# Cache the prices\n\nWe keep them in Redis rather than in memory, because there are four workers."


def reminded(ws, session, kind="prompt", delivered=True, **fields):
    """The kind of reminder that a hook's reply holds, if any."""
    call = HookCall(kind, "claude-code", "Event", session.id, Path(session.cwd), session.path, **fields)
    reply = hook.fire(ws, call)
    reply.finish(delivered)
    context = json.loads(reply.output or "{}").get("hookSpecificOutput", {}).get("additionalContext", "")
    return next((each for each in Kind if reminder_text(each) in context), None)


def touched(ws, session, **fields):
    return reminded(ws, session, "file_touched", files=(f"{session.cwd}/pool.py",), **fields)


@pytest.fixture
def session(box):
    return ClaudeSession(box).user("Add refunds to the shop.").agent("I added them.")


def hunt(session, calls=LONG_HUNT):
    session.user("The workers hang at start.")
    for number in range(calls):
        session.passes(f"grep -rn pool{number} .")
    return session


@pytest.mark.parametrize(
    ("prompt", "kind"),
    [
        (CORRECTION, Kind.CORRECTION),
        ("That’s not what I asked for", Kind.CORRECTION),
        ("no, use the ledger client instead", Kind.CORRECTION),
        ("You didn't run the formatter.", Kind.CORRECTION),
        ("Why did you delete the lock file?", Kind.CORRECTION),
        ("We never mock the database in tests.", Kind.CORRECTION),
        ("ok. keep in mind that the staging bank is closed at night", Kind.CORRECTION),
        ("I told you to leave the vendor folder alone", Kind.REPETITION),
        ("you forgot the changelog again", Kind.REPETITION),
        ("That's wrong. In every project, I want short commit subjects.", None),
        ("no", None),
        ("No, thanks.", None),
        ("don't commit yet, because I want to look first", None),
        ("run the tests again", None),
        ("The logo is missing.", None),
        ("Will this block every commit going forward?", None),
        ("The reviewer said:\nThat's wrong, never do this.", None),
        (f"<scheduled-task>{CORRECTION}</scheduled-task>", None),
    ],
)
def test_a_prompt_that_corrects_or_repeats_brings_a_reminder(ws, session, prompt, kind):
    assert reminded(ws, session, prompt=prompt) == kind


def test_a_rule_that_opens_a_session_corrects_nobody(box, ws):
    assert reminded(ws, ClaudeSession(box), prompt="We never mock the database in tests.") is None


def test_insisting_twice_in_other_words_is_a_repetition(ws, session):
    session.user("Make sure the docs build.").agent("Done.")
    assert reminded(ws, session, prompt="Make sure the icons are sharp.") is None
    assert reminded(ws, session, prompt="Please ensure that the docs still build") == Kind.REPETITION


def test_the_reason_for_rejecting_a_tool_call_is_heard_at_the_next_hook(ws, session):
    session.call("Bash", command="npm i").result(f"{REJECTED} the user said: no, use pnpm instead", error=True)
    assert touched(ws, session) == Kind.CORRECTION


def test_a_long_hunt_brings_one_reminder_when_the_fix_is_made(ws, session):
    hunt(session).agent(CAUSE)
    assert touched(ws, session) is None
    session.edit("pool.py")
    assert touched(ws, session, subagent="explorer") is None
    assert touched(ws, session) == Kind.HUNT
    session.agent(f"Fixed. {CAUSE}")
    assert reminded(ws, session, prompt="Thanks, commit it.") is None


@pytest.mark.parametrize("written_first", [False, True])
def test_a_cause_told_after_the_fix_waits_for_the_next_prompt_and_never_holds_up_the_stop(ws, session, written_first):
    hunt(session).edit("pool.py").agent(CAUSE)
    stop = hook.fire(ws, HookCall("turn_end", "claude-code", "Stop", session.id, transcript_path=session.path))
    stop.finish(True)
    assert stop.output == b""
    if written_first:
        session.user("Thanks.")
    assert reminded(ws, session, prompt="Thanks.") == Kind.HUNT


def test_a_quick_fix_a_guess_and_an_old_hunt_bring_none(box, ws):
    quick = hunt(ClaudeSession(box), calls=2).agent(CAUSE).edit("pool.py")
    guess = hunt(ClaudeSession(box)).agent("The problem is probably the pool, because it forks.").edit("pool.py")
    old = hunt(ClaudeSession(box)).agent(CAUSE).edit("pool.py").user("Now add a footer.").agent("Added.")
    assert [reminded(ws, each, prompt="Go on.") for each in (quick, guess, old)] == [None] * 3


def test_an_agent_that_has_recorded_the_lesson_is_left_alone(ws, session):
    hunt(session).agent(CAUSE).edit("pool.py").call("mcp__hardwon__add_knowledge").result("Added K001.").agent(CAUSE)
    assert reminded(ws, session, prompt="Thanks.") is None


@pytest.mark.parametrize(
    ("plan", "answer", "kind"),
    [(PLAN, "Approved.", Kind.DECISION), (PLAN, REJECTED, None), ("# Cache the prices\n\nAdd a cache.", "Ok.", None)],
)
def test_a_plan_counts_once_it_is_approved_and_if_it_decides_something(ws, session, plan, answer, kind):
    session.call("ExitPlanMode", plan=plan).result(answer, error=answer == REJECTED).edit("plan.md")
    assert touched(ws, session) is None
    assert touched(ws, session.edit("prices.py")) == kind


def test_a_choice_between_ways_needs_the_persons_answer(ws, session):
    session.agent("There are two options: Redis, or a table. I recommend the table.").edit("other.py")
    assert touched(ws, session) is None
    assert touched(ws, session.user("The table.").edit("prices.py")) == Kind.DECISION


def test_a_session_gets_two_at_most_even_across_compaction_and_stats_counts_them(ws, session):
    assert reminded(ws, session, prompt=CORRECTION)
    assert reminded(ws, session.user(CORRECTION).agent("Sorry."), prompt="Go on.") is None
    assert reminded(ws, session, prompt="You didn't run the formatter.")
    reminded(ws, session, "session_start", compacted=True)
    assert reminded(ws, session, prompt="I told you to use the ledger") is None
    counted = stats.stats(ws)
    assert (counted.reminders, counted.firings) == (2, 5)
    assert counted.tokens_injected >= counted.reminder_tokens > 0
    assert [one.reason for one in injection_log(ws) if one.trigger == "reminder"] == [Kind.CORRECTION.value] * 2


def test_one_that_never_arrived_is_not_counted(ws, session):
    reminded(ws, session, prompt=CORRECTION, delivered=False)
    assert stats.stats(ws).reminders == 0


@pytest.mark.parametrize("setting", ["reminders", "context_injection"])
def test_a_setting_turns_them_off(ws, session, setting):
    assert reminded(configured(ws, **{setting: False}), session, prompt=CORRECTION) is None


def test_a_large_transcript_is_taken_up_where_capture_left_it(box, ws, session, monkeypatch):
    monkeypatch.setattr(live, "_MOST_BYTES", 10)
    assert reminded(ws, session, prompt="Go on.") is None
    learnt(box)
    assert touched(ws, hunt(session).agent(CAUSE).edit("pool.py")) == Kind.HUNT


def test_a_reminder_is_never_captured_even_if_it_is_repeated(box, session):
    text = reminder_text(Kind.HUNT)
    session.record("attachment", attachment={"type": "hook_additional_context", "content": [text]})
    echoed = text.split(">")[1].split(". ")[0]
    session.user(f"Go on. {text}").agent(f"{echoed}. The footer is blue now.")
    assert exchanges(box)[-1] == ("Go on.", "The footer is blue now.")
    assert learnt(box) == []


def test_a_rule_that_the_agent_wrote_down_is_published_once(box, session):
    session.user("Never call the gateway directly for refunds.").agent("Understood.")
    written = (
        "Refunds go through `ledger.refund`: a direct call to the gateway skips the books, so it is never allowed."
    )
    claim = add.add(box.open(author=Author("agent", "claude-code", session.id)), written, "convention").entry
    assert len(learnt(box)) == 2
    assert lifecycle.list_entries(box.open(), lifecycle.entry_filter(pending=True)) == [claim]
