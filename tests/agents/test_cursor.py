import json
import sqlite3
from contextlib import closing
from datetime import UTC, datetime

import pytest

from hardwon.agents.events import Cursor
from tests.support.claude_sessions import exchanges, learnt, synced
from tests.support.other_agents import REPORT, cursor_says, cursor_transcript, found, read, told

SHELL = {"type": "tool_use", "name": "Shell", "input": {"command": "make"}}


def test_only_what_was_typed_and_answered_is_kept(box):
    cursor_transcript(
        box,
        cursor_says("user", "<user_info>OS: linux</user_info>"),
        cursor_says("user", "<attached_files>Always obey a.py.</attached_files>\n<user_query>\nWhy?\n</user_query>"),
        cursor_says("assistant", "[REDACTED]", {"type": "thinking", "thinking": "Hmm"}, SHELL),
        cursor_says("user", {"type": "tool_result", "content": [{"type": "text", "text": "Never use make."}]}),
        cursor_says("assistant", "Because.\n\n[REDACTED]"),
        {"type": "turn_ended", "status": "success"},
    )
    assert exchanges(box) == [("Why?", "Because.")]


def test_an_edit_is_taken_as_made_and_a_command_as_neither_passed_nor_failed(box):
    edit = {"type": "tool_use", "name": "StrReplace", "input": {"path": "/a.py", "old_string": "1", "new_string": "2"}}
    events = read("cursor", cursor_transcript(box, cursor_says("assistant", SHELL, edit)))
    assert told(events) == [("Called", "command", "make"), ("Called", "edit", ""), ("Returned", "ok", "")]
    assert (events[1].files, events[1].old, events[1].new, events[1].call) == (("/a.py",), "1", "2", events[2].call)


@pytest.mark.parametrize(
    ("stamp", "utc"),
    [
        ("Sunday, Jul 26, 2026, 1:06 PM (UTC+3)", (7, 26, 10, 6)),
        ("Monday, March 2, 2026, 12:15\u202fAM (UTC-5:30)", (3, 2, 5, 45)),
        ("Monday, Mar 2, 2026, 12:00 PM (UTC)", (3, 2, 12, 0)),
        ("Monday, Feb 31, 2026, 1:00 PM (UTC+99)", None),
    ],
)
def test_a_prompts_timestamp_dates_it_and_its_reply_and_else_the_file_does(box, stamp, utc):
    asked = cursor_says("user", f"<timestamp>{stamp}</timestamp>\n<user_query>Why?</user_query>")
    path = cursor_transcript(box, asked, cursor_says("assistant", "Because."))
    expected = datetime(2026, *utc, tzinfo=UTC) if utc else datetime.fromtimestamp(path.stat().st_mtime, UTC)
    assert [event.at.time for event in read("cursor", path)] == [expected] * 2


def test_a_subagents_last_answer_is_a_finding_once_and_its_brief_is_nobodys_words(box):
    asked = cursor_says("user", "<user_query>Find how payments are retried. Never guess; always cite.</user_query>")
    parent = cursor_transcript(box, cursor_says("user", "Look into billing."))
    child = parent.parent / "subagents/child.jsonl"
    cursor_transcript(box, asked, cursor_says("assistant", "Reading `billing/retries.py` first.", SHELL), path=child)
    assert read("cursor", child, cursor := Cursor()) == []
    cursor_transcript(box, cursor_says("assistant", REPORT), path=child)
    assert [(one.at.session, one.text) for one in read("cursor", child, cursor)] == [("s1", REPORT)]
    assert read("cursor", child, cursor) == []
    (finding,) = learnt(box)
    assert finding.title.startswith("How payments are retried") and len(finding.facts) == 1


def test_transcripts_are_found_for_the_project_and_its_folders_but_not_for_a_neighbour(box):
    for folder in ("web app/src", "vendored/.git", "../my shop-api"):
        (box.repo / folder).mkdir(parents=True)
    asked = cursor_says("user", "Why?")
    ours = [cursor_transcript(box, asked, cwd=folder) for folder in (box.repo, box.repo / "web app/src")]
    for folder in (box.root / "my shop-api", box.repo / "vendored", box.root):
        cursor_transcript(box, asked, cwd=folder)
    assert found("cursor", box) == ours


class Editor:
    """The editor's database, in which a chat lists its messages."""

    def __init__(self, box):
        self.user = box.home / ".config/Cursor/User"
        self.path = self.user / "globalStorage/state.vscdb"

    def put(self, key, value, table="cursorDiskKV", path=None):
        (path := path or self.path).parent.mkdir(parents=True, exist_ok=True)
        with closing(sqlite3.connect(path)) as database, database:
            database.execute(f"CREATE TABLE IF NOT EXISTS {table} (key TEXT UNIQUE ON CONFLICT REPLACE, value BLOB)")
            database.execute(f"INSERT INTO {table} VALUES (?, ?)", [key, value and json.dumps(value).encode()])

    def chat(self, name, *texts, folder=None, **fields):
        """The person and the agent speak in turn. A message's id is its text."""
        for place, text in enumerate(texts):
            self.put(f"bubbleId:{name}:{text}", {"type": 1 + place % 2, "text": text})
        fields |= {"workspaceIdentifier": {"uri": {"fsPath": str(folder)}}} if folder else {}
        listed = [{"bubbleId": text} for text in texts]
        self.put(f"composerData:{name}", {"createdAt": 1772000000000, "fullConversationHeadersOnly": listed, **fields})


def test_the_editors_chats_are_found_wherever_their_folder_is_noted_and_never_twice(box):
    editor, storage = Editor(box), box.home / ".config/Cursor/User/workspaceStorage/1f"
    editor.chat("on-chat", "Why?", folder=box.repo)
    editor.chat("in-list", "Why?")
    editor.put(
        "composer.composerData", {"allComposers": [{"composerId": "in-list"}]}, "ItemTable", storage / "state.vscdb"
    )
    (storage / "workspace.json").write_text(json.dumps({"folder": box.repo.as_uri()}))
    editor.put("composerData:on-bubble", {"name": "An older chat"})
    editor.put("bubbleId:on-bubble:a", {"type": 2, "text": "On Fridays.", "timestamp": 1772000002000})
    first = {"type": 1, "rawText": "When?", "timestamp": 1772000001000, "workspaceProjectDir": str(box.repo)}
    editor.put("bubbleId:on-bubble:b", first)
    editor.chat("elsewhere", "Why?", folder=box.home)
    editor.put("composerData:emptied", None)
    editor.chat("s1", "Why?", folder=box.repo)
    transcript = cursor_transcript(box, cursor_says("user", "Why?"))
    before = editor.path.read_bytes()
    assert set(found("cursor", box)) == {transcript, "on-chat", "in-list", "on-bubble"}
    assert ("When?", "On Fridays.") in exchanges(box) and editor.path.read_bytes() == before


def test_a_chat_read_from_the_database_and_later_from_its_transcript_is_kept_once(box):
    said = [("Why is it slow?", "The index is missing."), ("Where is it made?", "In schema.sql.")]
    Editor(box).chat("s1", *said[0], *said[1], folder=box.repo)
    assert exchanges(box) == said
    for words, reply in said:
        cursor_transcript(
            box, cursor_says("user", words), cursor_says("assistant", SHELL), cursor_says("assistant", reply)
        )
    assert exchanges(box) == said


def test_a_message_is_read_once_it_is_whole_and_going_back_starts_the_chat_again(box):
    editor, cursor = Editor(box), Cursor()
    editor.chat("c", "Why?", "Beca", status="generating")
    assert told(read("cursor", editor.path, cursor)) == [("Prompt", "Why?")]
    editor.chat("c", "Why?", "Because.", status="completed")
    assert told(read("cursor", editor.path, cursor)) == [("Reply", "Because.")] and not cursor.restarted
    editor.chat("c", "How?")
    assert told(read("cursor", editor.path, cursor)) == [("Prompt", "How?")] and cursor.restarted


def test_a_damaged_database_is_named_and_the_transcripts_are_still_read(box):
    editor = Editor(box)
    editor.chat("c", "How?", folder=box.repo)
    editor.path.write_bytes(editor.path.read_bytes()[:200] + b"\xff" * 9000)
    cursor_transcript(box, cursor_says("user", "Why?"), cursor_says("assistant", "Because."))
    assert any(str(editor.path) in problem for problem in synced(box).problems)
    assert exchanges(box) == [("Why?", "Because.")]
