"""What must hold for every reader of JSON Lines, whatever its agent writes."""

import json
from copy import deepcopy

import pytest
from hypothesis import given
from hypothesis import strategies as st

from hardwon.agents.events import Cursor, Transcript
from hardwon.agents.records import head_of
from hardwon.agents.table import AGENTS
from hardwon.project.sessions import missed
from tests.support.claude_sessions import synced
from tests.support.other_agents import (
    append,
    codex_event,
    codex_item,
    codex_meta,
    codex_rollout,
    copilot_event,
    cursor_says,
    read,
)

WHEN = {"timestamp": "2026-03-01T00:00:00Z"}
GEMINI_TOOL = {"id": "c", "name": "run_shell_command", "args": {"command": "make"}, "status": "success"}
OPENCODE_TOOL = {"type": "tool", "tool": "bash", "state": {"input": {"command": "make"}, "metadata": {"exit": 1}}}
SESSIONS = {
    "codex": [
        codex_meta("/shop"),
        codex_event("task_started", turn_id="t1"),
        codex_event("user_message", message="Why?"),
        codex_item("function_call", name="shell", call_id="c", arguments='{"command": ["make"]}'),
        codex_item("function_call_output", call_id="c", output="Exit code: 1\nOutput:\nboom"),
        codex_event("agent_message", message="Because."),
        codex_event("thread_rolled_back", num_turns=1),
    ],
    "gemini": [
        {"sessionId": "s1", "projectHash": "0"},
        {"id": "1", "type": "user", "content": [{"text": "Why?"}]},
        {"id": "2", "type": "gemini", "content": "Because."},
        {"id": "2", "type": "gemini", "content": "Because.", "toolCalls": [GEMINI_TOOL]},
    ],
    "copilot": [
        copilot_event("session.start", sessionId="s1", context={"cwd": "/shop"}),
        copilot_event("user.message", content="Why?"),
        copilot_event("tool.execution_start", toolCallId="c", toolName="bash", arguments={"command": "make"}),
        copilot_event("tool.execution_complete", toolCallId="c", result={"content": "boom"}),
        copilot_event("assistant.message", content="Because."),
    ],
    "vscode": [
        copilot_event("session.start", sessionId="s1", vscodeVersion="1.119.0"),
        copilot_event("user.message", content="Why?"),
        copilot_event("tool.execution_start", toolCallId="c", toolName="read_file", arguments={"filePath": "/a.py"}),
        copilot_event("tool.execution_complete", toolCallId="c", success=True),
        copilot_event("assistant.message", content="Because."),
    ],
    "cursor": [
        cursor_says("user", "<timestamp>Sunday, Mar 1, 2026, 1:06 PM (UTC+3)</timestamp><user_query>Why?</user_query>"),
        cursor_says("assistant", {"type": "tool_use", "name": "Write", "input": {"path": "/a.py", "contents": "1"}}),
        cursor_says("assistant", "Because."),
        {"type": "turn_ended"},
    ],
    "opencode": [
        {
            "info": {"id": "ses_1", "projectID": "p"},
            "messages": [
                {
                    "info": {"id": "m1", "role": "user", "time": {"created": 1}},
                    "parts": [{"type": "text", "text": "Why?"}],
                },
                {"info": {"id": "m2", "role": "assistant"}, "parts": [OPENCODE_TOOL]},
            ],
        }
    ],
}
IN_LINES = ("codex", "gemini", "copilot", "vscode", "cursor")


def as_bytes(records, sort_keys=False):
    return "".join(json.dumps(WHEN | record, sort_keys=sort_keys) + "\n" for record in records).encode()


@pytest.mark.parametrize("agent", SESSIONS)
@pytest.mark.parametrize("sort_keys", [False, True])
def test_a_file_is_recognised_by_its_own_agent_alone(tmp_path, agent, sort_keys):
    (path := tmp_path / "some.json").write_bytes(as_bytes(SESSIONS[agent], sort_keys=sort_keys))
    readers = {name: one.reader for name, one in AGENTS.items() if one.reader}
    assert [name for name, reader in readers.items() if list(reader.recognise(path, head_of(path)))] == [agent]


@pytest.mark.parametrize("agent", IN_LINES)
@given(data=st.data())
def test_reading_as_the_file_grows_gives_the_same_events_once(tmp_path, agent, data):
    whole, path, cursor, events = as_bytes(SESSIONS[agent]), tmp_path / "t.jsonl", Cursor(), []
    cuts = data.draw(st.lists(st.integers(whole.index(b"\n"), len(whole)), max_size=4))
    for cut in (*sorted(cuts), len(whole), len(whole)):
        path.write_bytes(whole[:cut])
        events += read(agent, path, cursor)
    assert events == read(agent, path) and len(events) >= 4
    assert "Why?" not in json.dumps(cursor.state), "the cursor is stored unredacted"


def places(value):
    for key in value if isinstance(value, dict) else range(len(value)) if isinstance(value, list) else ():
        yield value, key
        yield from places(value[key])


@pytest.mark.parametrize("agent", SESSIONS)
def test_no_field_of_the_wrong_shape_stops_a_reading(tmp_path, agent):
    path = tmp_path / "t.jsonl"
    for number in range(len(list(places(SESSIONS[agent])))):
        for odd in (None, -(10**30), "\ud800\0", [[]], {"": {}}, "{" + '"a":[' * 5000):
            records = deepcopy(SESSIONS[agent])
            container, key = list(places(records))[number]
            container[key] = odd
            path.write_text("".join(json.dumps(record) + "\n" for record in records))
            if agent != "opencode" or container is not records:
                cursor = Cursor()
                for batch in AGENTS[agent].reader.read(Transcript(agent, path, ""), cursor):
                    assert all(isinstance(event.at.session, str) for event in batch)
                assert json.dumps(cursor.state)


def test_a_new_format_that_yields_no_messages_is_reported(box):
    path = codex_rollout(box, *({"type": "hologram", "said": "Why?"} for _ in range(4)))
    synced(box)
    assert [problem.partition(": ")[0] for problem in missed.unreadable(box.open())] == [str(path)]
    append(path, codex_event("user_message", message="Why?"))
    synced(box)
    assert missed.unreadable(box.open()) == []
