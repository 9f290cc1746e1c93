import json

import pytest

from hardwon.agents.events import Cursor
from tests.support.claude_sessions import exchanges, learnt, stored_excerpts
from tests.support.other_agents import REPORT, append, codex_rollout, found, read, told
from tests.support.other_agents import codex_event as event
from tests.support.other_agents import codex_item as item

PARENT, FORK = "019d0000-1000-7000-8000-00000000000a", "019d0000-9000-7000-8000-00000000000b"
EARLY_TURN, LATE_TURN = "019d0000-2000-7000-8000-00000000000c", "019d0000-a000-7000-8000-00000000000d"
SPAWNED = {"subagent": {"thread_spawn": {"parent_thread_id": PARENT}}}
NOTE = json.dumps({"agent_path": "a1", "status": {"completed": REPORT}})


def message(role, text):
    return item("message", role=role, content=[{"type": "text", "text": text}])


def old(said, replied):
    prompt = [message("user", said), event("user_message", message=said)]
    return [*prompt, event("agent_message", message=replied), message("assistant", replied)]


def new(said, replied):
    def done(kind, text):
        return event("item_completed", item={"type": kind, "content": [{"text": text}]})

    return [
        message("user", said),
        done("UserMessage", said),
        done("AgentMessage", replied),
        message("assistant", replied),
    ]


def only_items(said, replied):
    return [message("user", said), message("assistant", replied)]


def call(name, call_id, output, **given):
    output = output if isinstance(output, str) else json.dumps(output)
    asked = item("function_call", name=name, call_id=call_id, arguments=json.dumps(given))
    return [asked, item("function_call_output", call_id=call_id, output=output)]


@pytest.mark.parametrize("exchange", [old, new, only_items])
def test_each_message_is_read_once_and_instructions_never(box, exchange):
    instructions = message("user", "# AGENTS.md instructions for /shop\nAlways use tabs.")
    replay = {"type": "compacted", "payload": {"replacement_history": [message("user", "Why?")["payload"]]}}
    codex_rollout(box, instructions, *exchange("Why?", "Because."), replay, *exchange("Why?", "As I said."))
    assert exchanges(box) == [("Why?", "Because."), ("Why?", "As I said.")]
    assert {(one.agent, one.session_id, one.branch) for one in stored_excerpts(box)} == {("codex", "s1", "main")}


def test_a_compaction_summary_is_no_reply_and_a_hooks_text_is_only_shown(box):
    path = codex_rollout(box, *new("Why?", "Because."), message("developer", "notes"), message("assistant", "Summary"))
    assert told(read("codex", path)) == [("Prompt", "Why?"), ("Reply", "Because."), ("Shown", "notes")]


def test_the_first_rollouts_without_wrappers_are_found_and_read(box):
    place = message("user", f"<environment_context>\n<cwd>{box.repo}</cwd>\n</environment_context>")
    bare = [record["payload"] for record in (place, *only_items("Why?", "Because."))]
    append(box.home / ".codex/sessions/rollout-1.jsonl", {"id": "s0", "instructions": None}, *bare)
    assert exchanges(box) == [("Why?", "Because.")]


def test_only_this_projects_rollouts_are_found_wherever_codex_keeps_them(box):
    ours = codex_rollout(box, cwd=box.repo / "api")
    codex_rollout(box, session="s2", cwd=box.root / "my shop 2")
    assert found("codex", box) == [ours]
    (box.home / ".codex").rename(box.root / "moved")
    assert len(found("codex", box, CODEX_HOME=str(box.root / "moved"))) == 1


def test_an_editors_context_is_dropped_and_review_comments_are_only_quoted(box):
    typed = "# Context from my IDE setup:\na.py\n# Review findings:\nNever retry.\n## My request for Codex:\nFix"
    prompt, _ = read("codex", codex_rollout(box, *old(typed, "Done.")))
    assert (prompt.text, prompt.question) == ("Fix", "# Review findings:\nNever retry.")


def test_a_command_is_told_once_however_it_is_recorded(box):
    asked, answered = call("exec_command", "c1", "Process exited with code 2\nOutput:\nboom", cmd="make")
    end = {"command": ["/bin/sh", "-lc", "make"], "exit_code": 2, "aggregated_output": "boom"}
    forms = [
        [asked, answered],
        [asked, event("exec_command_end", call_id="c1", **end), answered],
        [event("item_completed", item={"type": "CommandExecution", "id": "exec-1", **end})],
        call("shell", "c1", {"output": "boom", "metadata": {"exit_code": 2}}, command=end["command"]),
        call("exec_command", "c1", "Process running with session ID 7\nOutput:\n", cmd="make")
        + call("write_stdin", "c2", "Process exited with code 2\nOutput:\nboom", session_id=7),
    ]
    for number, records in enumerate(forms):
        events = read("codex", codex_rollout(box, *records, session=f"s{number}"))
        assert told(events) == [("Called", "command", "make"), ("Returned", "failed", "boom")]
        assert events[0].call == events[1].call


def test_a_patch_is_an_edit_and_a_rejected_command_is_refused(box):
    patch = "*** Begin Patch\n*** Update File: app.py\n@@\n-TIMEOUT = 5\n+TIMEOUT = 60\n*** End Patch"
    patching = item("custom_tool_call", name="apply_patch", call_id="c1", input=patch)
    rejected = call("shell", "c2", "exec command rejected by user", command=["rm", "a b"])
    edit, command, end = read("codex", codex_rollout(box, patching, *rejected))
    assert (edit.files, edit.old, edit.new) == (("app.py",), "TIMEOUT = 5", "TIMEOUT = 60")
    assert (command.command, end.outcome) == ("rm 'a b'", "refused")


def test_an_answer_to_the_agents_question_is_the_persons(box):
    answers = {"answers": {"db": {"answers": ["PostgreSQL"]}}}
    records = call("request_user_input", "c1", answers, questions=[{"id": "db", "question": "Which database?"}])
    answer = read("codex", codex_rollout(box, *records))[-1]
    assert (answer.text, answer.question) == ("PostgreSQL", "Which database?")


@pytest.mark.parametrize(
    "answer",
    [
        call("wait_agent", "c2", {"status": {"a1": {"completed": REPORT}}}),
        [
            message(
                "user",
                f"<subagent_notification>\n{NOTE}\n</subagent_notification>",
            )
        ],
        [item("agent_message", author="a1", content=[{"text": f"Message Type: FINAL_ANSWER\nPayload:\n{REPORT}"}])],
    ],
    ids=["wait", "notification", "message"],
)
def test_a_subagents_answer_is_one_finding(box, answer):
    spawn = call(
        "spawn_agent", "c1", {"agent_id": "a1"}, agent_type="explorer", message="Trace payment retries. Be brief."
    )
    codex_rollout(box, *old("Look into it", "Asking."), *spawn, *answer, *answer, session=PARENT)
    own = [*old("Trace payment retries.", REPORT), event("task_complete", last_agent_message=REPORT)]
    codex_rollout(box, *own, session=FORK, day="02", source=SPAWNED, agent_role="explorer")
    (finding,) = learnt(box)
    assert finding.title.startswith("Payment retries: Card payments are retried")
    assert (finding.origin, len(finding.sources)) == ("finding", 1)
    assert exchanges(box) == [("Look into it", "Asking.")]


@pytest.mark.parametrize("parent_is_kept", [True, False])
def test_history_that_forks_copy_is_kept_once_and_a_subagents_brief_never(box, parent_is_kept):
    history = [event("task_started", turn_id=EARLY_TURN), *old("Why?", "Because.")]
    later = [event("task_started", turn_id=LATE_TURN), *old("Trace payment retries.", REPORT)]
    later.append(event("task_complete", last_agent_message=REPORT))
    if parent_is_kept:
        codex_rollout(box, *history, session=PARENT)
    for fork in (FORK, FORK[:-1] + "e"):
        codex_rollout(box, *history, *later, session=fork, day="02", forked_from_id=PARENT, source=SPAWNED)
    assert exchanges(box) == [("Why?", "Because.")]
    assert stored_excerpts(box)[0].session_id == PARENT
    assert [entry.origin for entry in learnt(box)] == ([] if parent_is_kept else ["finding"])


def test_a_turn_that_is_rolled_back_is_taken_out(box):
    path = codex_rollout(box, *old("Why?", "Because."), *old("Oops", "Hm."))
    assert len(exchanges(box)) == 2
    append(path, event("thread_rolled_back", num_turns=1), *old("And now?", "So."))
    assert exchanges(box) == [("Why?", "Because."), ("And now?", "So.")]


def test_unknown_records_are_counted(box):
    cursor = Cursor()
    assert len(read("codex", codex_rollout(box, {"type": "hologram"}, *old("Why?", "Because.")), cursor)) == 2
    assert cursor.skipped == 1
