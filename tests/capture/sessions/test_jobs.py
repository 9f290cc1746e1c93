import pytest

from hardwon.project.sessions.digest import digest
from tests.support.claude_sessions import ClaudeSession, learnt

RULE = "Never run the test suite against the shared database."
JOB = f"Summarise the open pull requests for the morning. {RULE}"


@pytest.mark.parametrize(
    ("prompt", "fields"),
    [(f'<scheduled-task name="watch">\n{RULE}\n</scheduled-task>', {}), (JOB, {"entrypoint": "sdk-cli"})],
    ids=["scheduled", "headless"],
)
def test_even_one_run_of_a_job_makes_no_rule(box, prompt, fields):
    ClaudeSession(box).user(prompt, **fields).agent("Three are open.")
    assert learnt(box) == []


def test_a_rule_alone_on_a_command_line_is_a_persons(box):
    ClaudeSession(box).user(f"No, that's wrong. {RULE}", entrypoint="sdk-cli")
    assert [entry.content for entry in learnt(box)] == [RULE]


def test_a_prompt_that_keeps_coming_turns_out_to_be_a_job_and_its_rules_go(box):
    ClaudeSession(box, days_ago=3).user(JOB).agent("Three are open.")
    assert len(learnt(box)) == 1
    for days_ago in (2, 1):
        ClaudeSession(box, days_ago=days_ago).user(JOB).agent("Two are open.")
    assert learnt(box) == []
    assert digest(box.open()).text == ""


def test_a_person_may_open_many_sessions_with_the_same_rule(box):
    for days_ago in (3, 2, 1):
        ClaudeSession(box, days_ago=days_ago).user(RULE).agent("Understood.")
    assert [len(entry.sources) for entry in learnt(box)] == [3]


def test_scripts_that_each_forbid_the_same_thing_make_no_repeated_rule(box):
    for page in ("cart", "checkout", "search"):
        ClaudeSession(box).user(f"Review the {page} page for typos. Don't modify templates.", entrypoint="sdk-cli")
    assert learnt(box) == []
