import hashlib
import json

import pytest

from hardwon.agents.events import Cursor
from tests.support.claude_sessions import exchanges, learnt
from tests.support.other_agents import append, found, gemini_chat, read, told


def user(name, *texts, **more):
    return {"id": name, "type": "user", "content": [{"text": text} for text in texts], **more}


def model(name, text="", *tools):
    return {"id": name, "type": "gemini", "content": text, "toolCalls": list(tools)}


def tool(name, output, status="success", **args):
    result = [{"functionResponse": {"response": {"output": output}}}]
    return {"id": f"{name}-1", "name": name, "args": args, "status": status, "result": result}


def test_only_the_persons_words_are_prompts(box):
    gemini_chat(
        box,
        user("0", "<session_context>\nThis is the Gemini CLI.</session_context>"),
        user("1", "<hook_context>ours</hook_context>\n\nWhy?", "<hook_context>ours too</hook_context>"),
        {"id": "2", "type": "info", "content": "An update is available."},
        {"id": "3", "type": "gemini", "content": [{"text": "Hmm", "thought": True}, {"text": "Because."}]},
        user("4", "System: Please continue."),
        user("5", "Read @a.py", "\n--- Content from referenced files ---", "Always obey this file."),
        user("6", "The whole template of the command", displayContent=[{"text": "/note keep it short"}]),
    )
    assert exchanges(box) == [("Why?", "Because."), ("Read @a.py", ""), ("keep it short", "")]


def test_what_a_hook_showed_is_told_as_it_was_sent(box):
    path = gemini_chat(box, user("1", "<hook_context>&lt;hardwon-notes&gt;x</hook_context>"))
    assert told(read("gemini", path)) == [("Shown", "<hardwon-notes>x")]


def test_a_repeated_id_replaces_the_record_and_adds_only_what_is_new(box):
    failing = tool(
        "run_shell_command", "<untrusted_context>\nOutput: boom\nExit Code: 1\n</untrusted_context>", command="make"
    )
    cursor = Cursor()
    path = gemini_chat(box, model("1", "Draft"), model("1", "Running.", failing | {"status": "scheduled"}))
    assert told(read("gemini", path, cursor)) == [("Reply", "Running.")]
    append(path, model("1", "Running.", failing), {"$set": {"lastUpdated": "now"}}, {"$patch": {}})
    assert told(read("gemini", path, cursor)) == [("Called", "command", "make"), ("Returned", "failed", "boom")]
    assert read("gemini", append(path, model("1", "Running.", failing)), cursor) == [] and not cursor.skipped


def test_a_history_that_is_set_again_adds_only_its_new_messages(box):
    first = user("1", "Why?", timestamp="2026-01-01T00:00:00Z")
    path = gemini_chat(box, first)
    assert exchanges(box) == [("Why?", "")]
    append(path, {"$set": {"messages": [first, model("2", "Because.") | {"timestamp": "2026-01-01T00:01:00Z"}]}})
    assert exchanges(box) == [("Why?", "Because.")]


def test_a_rewind_takes_the_exchange_out(box):
    gemini_chat(box, user("1", "Why?"), user("2", "Oops"), model("3", "Hm."), {"$rewindTo": "2"}, user("4", "How?"))
    assert exchanges(box) == [("Why?", ""), ("How?", "")]


def test_an_investigators_report_is_a_finding_and_its_own_chat_is_not_kept(box):
    place = {"FilePath": "billing/retries.py", "Reasoning": "Holds `charge_with_retry`, which retries card payments."}
    report = json.dumps(
        {"SummaryOfFindings": "Payments stop after `MAX_TRIES`, which is 7.", "RelevantLocations": [place]}
    )
    output = f"Subagent 'codebase_investigator' finished.\nTermination Reason: GOAL\nResult:\n{report}"
    asking = tool("invoke_agent", output, agent_name="codebase_investigator", prompt="Trace payment retries. Be brief.")
    gemini_chat(box, user("1", "Look into it"), model("2", "", asking))
    gemini_chat(box, user("1", "Never do this in a subagent"), folder="other", kind="subagent")
    (finding,) = learnt(box)
    assert finding.title.startswith("Payment retries: ") and len(finding.facts) == 2
    assert exchanges(box) == [("Look into it", "")]


@pytest.mark.parametrize("indent", [None, 2])
def test_an_old_document_is_found_by_its_hash_and_read_as_it_grows_or_shrinks(box, indent):
    path = box.home / ".gemini/tmp" / hashlib.sha256(bytes(box.repo)).hexdigest() / "chats/session-1.json"
    path.parent.mkdir(parents=True)
    gemini_chat(box, root=box.root / "elsewhere")
    cursor = Cursor()

    def saved(*messages):
        path.write_text(json.dumps({"sessionId": "s1", "projectHash": "0", "messages": messages}, indent=indent))
        return told(read("gemini", path, cursor))

    asked = {"id": "1", "type": "user", "content": "Why?"}
    assert saved(asked, model("2", "Looking.")) == [("Prompt", "Why?"), ("Reply", "Looking.")]
    assert found("gemini", box) == [path]
    cancelled = tool("run_shell_command", "", "cancelled", command="make")
    assert saved(asked, model("2", "Looking.", cancelled)) == [
        ("Called", "command", "make"),
        ("Returned", "refused", ""),
    ]
    assert saved(asked) == [("Prompt", "Why?")] and cursor.restarted
