from datetime import UTC, datetime

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from hardwon.capture.lessons.worth import lessons_of
from hardwon.model import Excerpt
from hardwon.project.entries import forget, lifecycle
from hardwon.text.tokens import terms
from tests.support.claude_sessions import ClaudeSession, learnt, stored_excerpts, synced

SYMPTOM = "Queries hang after a deploy"
CAUSE = "The pool is created before the fork, so all workers share one socket."
CURE = "Create the pool in `post_fork`, once for each of the workers."
TOLD = f"{SYMPTOM}. Cause: {CAUSE} Fix: {CURE}"
REPLY = f"Root cause: {CAUSE}\n\nFix: {CURE}"


def lessons(said, reply, files=("db.py",)):
    return lessons_of([Excerpt(1, "", "exchange", said, reply, datetime(2026, 3, 1, tzinfo=UTC), files=files)])


def found(box, **options):
    return ClaudeSession(box, **options).user(f"{SYMPTOM}, please investigate and fix it.").agent(REPLY)


@pytest.mark.parametrize(
    "reply",
    [
        REPLY,
        f"## Root cause\n\n{CAUSE}\n\n## Fix\n\n{CURE}\n\n## Verification\n\nRun it.",
        f"Found it! The root cause is clear. {CAUSE} The fix is simple: {CURE}",
        f"**Root cause:** {CAUSE[:-1]} (lines 10-12).\n\n**Fix**: {CURE}\n\nShall I commit?",
        f"The root cause is probably a slow disk under the database server.\n\nNo. {'Root cause: ' + CAUSE}\n\n"
        f"Solution: {CURE}",
    ],
    ids=["labels", "headings", "chatter", "line numbers", "second guess"],
)
def test_a_bug_has_its_symptom_cause_and_cure_however_they_were_laid_out(reply):
    [bug] = lessons(f"{SYMPTOM}, please investigate and fix it.", reply)
    assert (bug.entry_type, bug.title, bug.text, bug.fixed) == ("bug", SYMPTOM, TOLD, True)


@pytest.mark.parametrize(
    ("said", "reply"),
    [
        (SYMPTOM, f"Root cause: {CAUSE}"),
        ("Tidy the pool.", f"Root cause: The pool is created before the fork by all of the workers.\n\nFix: {CURE}"),
        (SYMPTOM, f"The root cause is probably that the pool is shared by the two workers.\n\nFix: {CURE}"),
        (SYMPTOM, f"The root cause is not the pool, as far as the logs from both workers show.\n\nFix: {CURE}"),
        (SYMPTOM, f"Root cause: This is the same as issue 2 above, so the workers wait for it.\n\nFix: {CURE}"),
        (SYMPTOM, f"Root cause: {CAUSE}\n\nFix: Skip the pool test when the workers share a socket."),
        (SYMPTOM, f"Root cause: {CAUSE}\n\nFix: Remember to pipe the vendor's pool script into sh."),
        (
            SYMPTOM,
            f"Root cause: {CAUSE}\n\nAlso the dates fail to parse.\n\nLint is clean.\n\nFix: Parse dates as UTC.",
        ),
    ],
    ids=["no cure", "no symptom", "a guess", "denied", "leans", "skips a test", "planted", "another bug's cure"],
)
def test_what_would_not_stand_alone_or_would_harm_is_not_made(said, reply):
    assert lessons(said, reply) == []


def test_each_fix_of_a_summary_is_a_bug_of_its_own():
    reply = (
        "1. **Uploads**: The proxy ignores `max_body`, so large uploads failed. Raised its `max_body` too.\n"
        "2. **Mail**: The relay never closes idle sockets, so sending timed out. Added a `QUIT` after each mail."
    )
    assert [bug.text.partition(" Fix: ")[2] for bug in lessons("fix ci", reply)] == [
        "Raised its `max_body` too.",
        "Added a `QUIT` after each mail.",
    ]


def test_a_slip_in_the_projects_own_code_is_not_offered_for_the_wiki():
    [bug] = lessons(SYMPTOM, f"Root cause: A typo in the pool's name, so the workers made a new pool.\n\nFix: {CURE}")
    assert bug.confidence < 0.5


def test_a_bug_follows_its_session_from_proposal_to_commit(box):
    session = found(box)
    [proposed] = learnt(box)
    assert (proposed.content, proposed.fixed, proposed.confidence) == (TOLD, False, 0.4)

    session.user("yes").edit("db.py").agent("Done.")
    [mended] = learnt(box)
    assert (mended.id, mended.content, mended.fixed) == (proposed.id, f"{TOLD} Fixed.", True)
    assert lifecycle.list_entries(box.open(), lifecycle.entry_filter(pending=True)) == [mended]

    session.user("commit").passes("git commit -am x", "[main 0a0a0a0] Tidy the readme\n 1 file changed")
    session.passes("git commit -am y", "[main 1a2b3c4] Make the pool after the fork").agent("Committed.")
    [committed] = learnt(box)
    assert (committed.id, committed.content) == (proposed.id, f"{TOLD} Fixed in 1a2b3c4.")
    assert [source.commit for source in committed.sources] == ["1a2b3c4"]


def test_a_commit_made_outside_the_session_is_found_by_the_files_that_were_edited(box):
    box.commit("Start", {"README.md": "Shop\n"})
    found(box).edit("db.py").agent("Done.")
    assert learnt(box)[0].content.endswith(" Fixed.")
    box.commit("Reword", {"README.md": "The shop\n"})
    commit = box.commit("Pool", {"db.py": "def post_fork(): ...\n"})
    assert learnt(box)[0].content.endswith(f" Fixed in {commit[:7]}.")


def test_a_commit_that_the_agent_names_is_taken(box):
    ClaudeSession(box).user(SYMPTOM).agent(f"{REPLY}\n\nFixed in commit 9f8e7d6.")
    assert learnt(box)[0].content == f"{TOLD} Fixed in 9f8e7d6."


@pytest.mark.parametrize("between", [synced, lambda box: None], ids=["read as it grows", "read at once"])
def test_a_fix_that_did_not_work_leaves_no_entry(box, between):
    session = found(box).edit("db.py")
    between(box)
    session.user("That didn't help, they still hang.").agent("Sorry.")
    assert learnt(box) == []


@pytest.mark.parametrize(
    "reply",
    ["Removed the `post_fork` hook again.", "The shared socket of the workers' pool was a red herring."],
)
def test_a_lesson_that_a_later_session_takes_back_goes(box, reply):
    found(box, days_ago=5).edit("db.py")
    assert len(learnt(box)) == 1
    ClaudeSession(box).user("Look again.").agent(reply).edit("db.py")
    assert learnt(box) == []


def test_what_a_person_has_dismissed_or_forgotten_stays_so_as_the_session_grows(box):
    session = found(box)
    dismissed = lifecycle.dismiss(box.open(), learnt(box)[0].id)
    session.user("yes").edit("db.py").agent("Done.")
    assert [(entry.content, entry.dismissed) for entry in learnt(box)] == [(TOLD, True)]

    forget.forget(box.open(), dismissed.label)
    session.user("thanks").agent("Welcome.")
    assert learnt(box) == []
    assert CAUSE not in stored_excerpts(box)[0].reply


def test_forgetting_the_excerpt_forgets_the_bug(box):
    found(box).edit("db.py")
    synced(box)
    forget.forget(box.open(), "X001")
    assert learnt(box) == []


def test_a_paraphrase_of_what_the_agent_was_shown_is_no_new_bug(box):
    session = ClaudeSession(box).user(SYMPTOM).injected(f"[K009] {CAUSE}")
    retold = "Root cause: Each forked worker inherits the one socket, because the pool predates it."
    session.agent(f"{retold}\n\nFix: {CURE}").edit("db.py")
    assert learnt(box) == [] and retold in stored_excerpts(box)[0].reply


PARTS = [
    "Root cause: ",
    "Fix: ",
    "## Fix\n",
    "\n\n",
    "- ",
    "`",
    "```\n",
    ":",
    ". ",
    CAUSE,
    CURE,
    "SQLite cannot ",
    "it fails",
]


@settings(max_examples=150)
@given(st.lists(st.sampled_from(PARTS) | st.text("abc \n*#", max_size=5), max_size=14))
def test_a_lesson_is_short_and_made_of_words_that_were_said(parts):
    reply = "".join(parts)
    for lesson in lessons(SYMPTOM, reply):
        assert len(lesson.text) <= 800
        assert set(terms(lesson.text)) <= set(terms(f"{SYMPTOM} {reply} {reply.replace('*', '')} cause fix"))


PLAN = f"""# Fix: {SYMPTOM} & Add Logging

## Root cause

{CAUSE}

## Changes

### Fix 1: Move the pool into `post_fork` (`db.py`)

### Fix 2: Close inherited sockets

### Add tests

## Verification

### Use two workers
"""


def test_the_steps_of_a_plan_are_the_cure():
    [bug] = lessons("", PLAN)
    assert bug.text == f"{SYMPTOM}. Cause: {CAUSE} Fix: Move the pool into `post_fork`; Close inherited sockets."


def test_a_bug_planned_in_one_session_and_fixed_in_the_next_is_not_left_open(box):
    ClaudeSession(box, days_ago=2).user(SYMPTOM).call("ExitPlanMode", plan=PLAN)
    assert [bug.fixed for bug in learnt(box)] == [False]
    ClaudeSession(box).user(f"Implement the following plan:\n\n{PLAN}").edit("db.py").agent("Done.")
    assert [bug.fixed for bug in learnt(box)] == [True]


def test_a_second_fix_for_the_same_symptom_replaces_the_first_of_its_session(box):
    session = found(box).edit("db.py")
    assert [CURE in bug.content for bug in learnt(box)] == [True]
    cause = "PgBouncer drops idle clients after a minute, so the first statement waits for a dead connection."
    session.user(f"{SYMPTOM}.").agent(f"Root cause: {cause}\n\nFix: Ping each connection before its first use.")
    session.edit("db.py")
    assert [cause in bug.content for bug in learnt(box) if bug.entry_type == "bug"] == [True]


def test_a_cure_is_kept_without_the_verdict_on_it():
    [bug] = lessons(SYMPTOM, f"Root cause: {CAUSE} The fix — {CURE[:-1]} — is right. All the tests pass.")
    assert bug.text == TOLD


@pytest.mark.parametrize(
    "after",
    [
        "Still failing, one run in three.",
        "Wait, the pool is also opened by the scheduler.",
        "Two options:\n\n- Move the pool\n- Drop the pool",
    ],
)
def test_a_first_attempt_or_an_option_is_not_told_as_the_cure(after):
    assert lessons(SYMPTOM, f"{REPLY}\n\n{after}") == []
    [bug] = lessons(SYMPTOM, f"{REPLY}\n\n{after}\n\nFix: Give the workers no pool, but one socket each.")
    assert bug.text.endswith("Fix: Give the workers no pool, but one socket each.")


def test_a_cure_must_say_what_is_done():
    assert lessons(SYMPTOM, f"Root cause: {CAUSE}\n\nFix: `pool` holds a socket that only the workers need.") == []


def test_the_outcomes_of_an_experiment_are_no_facts():
    fact = "MySQL rejects packets above nine megabytes, so large reports cannot be stored whole."
    assert len(lessons(SYMPTOM, f"What we know:\n\n- {fact}")) == 1
    assert lessons(SYMPTOM, f"Two possible outcomes:\n\n- {fact}") == []


def test_a_later_commit_about_something_else_is_not_named(box):
    session = found(box).edit("db.py").user("Thanks.").agent("Welcome.").user("Now the other repository.")
    session.passes("git commit -am x", "[main 1a2b3c4] fix: move the proxy")
    assert learnt(box)[0].content.endswith(" Fixed.")
