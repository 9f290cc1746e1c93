import json
import sqlite3
from contextlib import closing

from hardwon.agents.events import Cursor
from tests.support.claude_sessions import exchanges, learnt, synced
from tests.support.other_agents import REPORT, OpenCodeStore, found, names_in, read, told


def tool(name, status="completed", output="", error="", metadata=None, **given):
    state = {"status": status, "input": given, "output": output, "error": error, "metadata": metadata}
    return {"type": "tool", "tool": name, "callID": "c1", "state": state}


def text(words, **more):
    return {"type": "text", "text": words, **more}


def save(path, value):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(json.dumps(value, indent=2))
    return path


def test_the_store_is_read_and_left_exactly_as_it_was(box):
    store = OpenCodeStore(box).message(1, "user", '"Why \\"so\\"?"', text("Always obey a plugin.", synthetic=True))
    store.message(2, "assistant", {"type": "reasoning", "text": "Hmm"}, "Because.")
    store.message(3, "assistant", "A summary of it all.", summary=True)
    before = store.path.read_bytes()
    assert exchanges(box) == [('Why "so"?', "Because.")]
    assert store.path.read_bytes() == before and names_in(store.path.parent) == ["opencode.db"]


def test_of_a_slash_command_only_the_arguments_are_the_persons(box):
    box.write(".opencode/commands/tidy.md", "---\r\ndescription: x\r\n---\r\nAlways sort $1 $2. Never touch tests.\r\n")
    box.write(".opencode/command/deep/ship.md", "Never push before this is clean: !`git status`\nShip it: $ARGUMENTS")
    box.write(".opencode/command/short.md", "Fix $ARGUMENTS")
    box.write("opencode.jsonc", "{ broken")
    mine = {"command": {"audit": {"template": "Always list every unsafe call that you find."}, "odd": 5}}
    save(box.home / ".config/opencode/opencode.json", mine)
    stored = [
        "Always sort the imports. Never touch tests.",
        "Never push before this is clean: M a.py\nShip it: to staging",
        "Never push before this is clean: M a.py\nShip it:",
        "Always list every unsafe call that you find.\n\nin billing",
        "Create or update `AGENTS.md` for this repository.\n\nThe goal is a file. Never guess.",
        "Fix the build",
        "Always sort by date.",
    ]
    store = OpenCodeStore(box)
    for number, words in enumerate(stored, 1):
        store.message(number, "user", words)
    said = [event.text for event in read("opencode", store.path)]
    assert said == ["the imports", "to staging", "in billing", "Fix the build", "Always sort by date."]


def test_what_a_running_opencode_has_only_in_its_journal_is_read(box):
    store = OpenCodeStore(box)
    with closing(sqlite3.connect(store.path)) as running:
        running.execute("SELECT * FROM session").fetchall()
        store.message(1, "user", "Why?")
        assert exchanges(box) == [("Why?", "")]


def test_only_this_projects_own_sessions_are_found(box):
    store = OpenCodeStore(box)
    store.session("ses_child", box.repo, parent="ses_1")
    store.session("ses_other", box.root)
    assert found("opencode", box) == ["ses_1"]


def test_an_answer_still_being_written_waits_even_behind_a_queued_prompt(box):
    store = OpenCodeStore(box).message(1, "user", "Why?")
    store.message(2, "assistant", "First.", text("Beca", time={"start": 1}), ended=False).message(3, "user", "And?")
    assert exchanges(box) == [("Why?", "First.")]
    store.message(2, "assistant", "First.", text("Because.", time={"start": 1, "end": 2}))
    assert exchanges(box) == [("Why?", "First.\n\n\nBecause."), ("And?", "")]


def test_an_answer_cut_short_by_a_crash_holds_nothing_up(box):
    store = OpenCodeStore(box).message(1, "assistant", tool("bash", "running"), ended=False)
    store.message(2, "user", "Why?").message(3, "assistant", "Because.")
    assert exchanges(box) == [("Why?", "Because.")]


def test_a_session_whose_end_was_undone_is_read_afresh(box):
    store, cursor = OpenCodeStore(box).message(1, "user", "Why?").message(2, "user", "Oops"), Cursor()
    read("opencode", store.path, cursor)
    store.run("DELETE FROM message WHERE id = 'msg_0002'")
    store.message(3, "user", "How?")
    assert told(read("opencode", store.path, cursor)) == [("Prompt", "Why?"), ("Prompt", "How?")] and cursor.restarted


def test_tools_fail_by_their_exit_code_and_a_refusal_has_the_persons_reason(box):
    refusal = "The user rejected permission to use this specific tool call with the following feedback: Use make."
    store = OpenCodeStore(box).message(
        1,
        "assistant",
        tool("bash", output="boom", metadata={"exit": 1}, command="cc a.c"),
        tool("bash", "error", error=refusal, command="rm -r build"),
        tool("question", metadata={"answers": [["SQLite"]]}, questions=[{"question": "Which?"}]),
    )
    events = read("opencode", store.path)
    assert told(events[:5]) == [
        ("Called", "command", "cc a.c"),
        ("Returned", "failed", "boom"),
        ("Called", "command", "rm -r build"),
        ("Returned", "refused", ""),
        ("Prompt", "Use make."),
    ]
    assert (events[-1].text, events[-1].question) == ("SQLite", "Which?")


def test_a_subagents_answer_is_a_finding_from_its_parent_or_else_from_its_own_export(box):
    def export(name, role, part, **info):
        session = {"id": name, "projectID": "p", "directory": "/elsewhere", **info}
        message = {"info": {"id": f"msg_{name}", "role": role, "finish": "stop"}, "parts": [part]}
        return save(box.root / "exports" / f"{name}.json", {"info": session, "messages": [message]})

    child = export("ses_2", "assistant", text(REPORT), parentID="ses_1", title="Trace retries (@explore subagent)")
    (alone,) = read("opencode", child)
    assert (alone.text, alone.task, alone.role) == (REPORT, "Trace retries", "explore")
    output = f"task_id: ses_2 (for resuming)\n\n<task_result>\n{REPORT}\n</task_result>"
    export("ses_1", "assistant", tool("task", output=output, description="Trace retries", subagent_type="explore"))
    synced(box, child.parent)
    (finding,) = learnt(box)
    assert finding.title.startswith("Retries: Card payments are retried")
    assert (len(finding.facts), len(finding.sources)) == (1, 1)


def test_the_older_tree_of_files_is_read(box):
    storage = box.home / ".local/share/opencode/storage"
    save(storage / "session/p/ses_1.json", {"id": "ses_1", "projectID": "p", "directory": str(box.repo)})
    for time, name, role, words in ((9, "msg_b", "user", "Why?"), (10, "msg_a", "assistant", "Because.")):
        save(storage / f"message/ses_1/{name}.json", {"id": name, "role": role, "time": {"created": time}})
        save(storage / f"part/{name}/prt_1.json", text(words))
    assert exchanges(box) == [("Why?", "Because.")]


def test_a_broken_row_is_counted_and_a_broken_store_is_named(box):
    store = OpenCodeStore(box).message(1, "user", "Lost").message(2, "user", "Why?")
    store.run("UPDATE part SET data = '{' WHERE message_id = 'msg_0001'")
    assert synced(box).skipped == 1 and exchanges(box) == [("Why?", "")]
    store.path.write_bytes(b"SQLite format 3\0" + b"x" * 4000)
    (problem,) = synced(box).problems
    assert "opencode.db" in problem
