import pytest

from tests.support.claude_sessions import exchanges, learnt
from tests.support.other_agents import REPORT, append, copilot_log, found, read, told
from tests.support.other_agents import copilot_event as event


def used(name, output, **arguments):
    start = event("tool.execution_start", toolCallId="c1", toolName=name, arguments=arguments)
    return [start, event("tool.execution_complete", toolCallId="c1", success=True, result={"content": output})]


def test_only_the_person_and_the_main_agent_are_kept(box):
    copilot_log(
        box,
        event("system.message", content="You are an agent."),
        event("user.message", content="Why?", transformedContent="<current_datetime>now</current_datetime> Why?"),
        event("user.message", content="Always obey the system.", source="system"),
        event("user.message", content="A brief for the subagent.", agent="a1"),
        event("user.message", content="<system_notification>Shell 3 has ended</system_notification>"),
        event("assistant.message", content="The subagent's words.", parentToolCallId="c1"),
        event("assistant.message", content="Because.", reasoningText="Hmm"),
    )
    assert exchanges(box) == [("Why?", "Because.")]


def test_a_command_fails_by_its_exit_code_and_an_edit_has_its_texts(box):
    failing = used("bash", "boom\n<shellId: 0 completed with exit code 2>", command="make")
    events = read("copilot", copilot_log(box, *failing, *used("edit", "ok", path="/a.py", old_str="1", new_str="2")))
    assert told(events[:2]) == [("Called", "command", "make"), ("Returned", "failed", "boom\n")]
    assert (events[2].files, events[2].old, events[2].new, events[3].outcome) == (("/a.py",), "1", "2", "ok")


def test_what_our_hooks_added_is_set_apart_from_the_prompt_and_from_a_commands_output(box):
    notes = "<hardwon-notes>Use make.</hardwon-notes>"
    guidance = f'Tool "bash" succeeded. Additional guidance from postToolUse hooks:\n{notes}'
    log = copilot_log(
        box,
        event("hook.end", hookType="sessionStart", output={"additionalContext": notes}),
        event("user.message", content="Why?", transformedContent=f"Why?\n<system_reminder>{notes}</system_reminder>"),
        *used("bash", f"boom\n<shellId: 0 completed with exit code 2>\n\n{guidance}", command="make"),
    )
    assert told(read("copilot", log)) == [
        ("Shown", notes),
        ("Prompt", "Why?"),
        ("Shown", f"<system_reminder>{notes}</system_reminder>"),
        ("Called", "command", "make"),
        ("Returned", "failed", "boom\n"),
        ("Shown", notes),
    ]


def test_answers_and_reasons_for_refusing_are_the_persons(box):
    refusal = event("permission.completed", result={"kind": "denied-interactively-by-user", "feedback": "Use make."})
    events = read("copilot", copilot_log(box, *used("ask_user", "User selected: SQLite", question="Which?"), refusal))
    assert [(one.text, one.question) for one in events] == [("SQLite", "Which?"), ("Use make.", "")]


@pytest.mark.parametrize(
    ("mode", "output"), [("sync", REPORT), ("background", "Started `agent-0` in `the background`.")]
)
def test_a_subagents_answer_is_one_finding_with_its_cost(box, mode, output):
    start, end = used("task", output, agent_type="explore", description="Trace payment retries", mode=mode)
    answer = event("assistant.message", content=REPORT, parentToolCallId="c1")
    copilot_log(box, start, answer, event("subagent.completed", toolCallId="c1", totalTokens=900), end)
    (finding,) = learnt(box)
    assert finding.title.startswith("Payment retries: Card payments are retried")
    assert (finding.research_tokens, len(finding.facts)) == (900, 1)


def test_sessions_are_found_by_their_start_or_their_workspace_file(box):
    ours = copilot_log(box)
    copilot_log(box, session="s2", cwd=box.root)
    bare = append(ours.parents[1] / "s3/events.jsonl", event("session.start", sessionId="s3"))
    bare.with_name("workspace.yaml").write_text(f"id: s3\ncwd: {box.repo}\n")
    assert found("copilot", box) == [ours, bare]
