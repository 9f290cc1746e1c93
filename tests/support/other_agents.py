"""Sessions saved where and how the agents other than Claude Code save them."""

import json
import re
import sqlite3
from contextlib import closing
from itertools import count

from hardwon.agents.events import Cursor, Folders
from hardwon.agents.records import head_of
from hardwon.agents.table import AGENTS

REPORT = "- Card payments are retried by `charge_with_retry` in `billing/retries.py`, at most seven times."
_ticks = count()


def next_time():
    tick = next(_ticks) * 2
    return f"2026-03-01T{tick // 3600 % 24:02}:{tick // 60 % 60:02}:{tick % 60:02}Z"


def append(path, *records):
    path.parent.mkdir(parents=True, exist_ok=True)
    with path.open("a", encoding="utf-8") as file:
        file.writelines(json.dumps({"timestamp": next_time(), **record}) + "\n" for record in records)
    return path


def names_in(folder):
    return sorted(path.name for path in folder.iterdir())


def read(agent, path, cursor=None):
    """The new events, through a cursor that has been saved and loaded as capture would."""
    reader, cursor = AGENTS[agent].reader, cursor or Cursor()
    cursor.state = json.loads(json.dumps(cursor.state))
    (transcript,) = reader.recognise(path, head_of(path))
    return [event for batch in reader.read(transcript, cursor) for event in batch]


def told(events):
    """Each event as its kind and what matters most in it."""
    gist = {"Called": ("kind", "command"), "Returned": ("outcome", "output"), "Rewound": ("prompt",)}
    named = ((type(event).__name__, event) for event in events)
    return [(name, *(getattr(event, field) for field in gist.get(name, ("text",)))) for name, event in named]


def found(agent, box, **env):
    return [one.part or one.path for one in AGENTS[agent].reader.find(box.env | env, Folders((box.repo,)))]


def codex_meta(cwd, session="s1", **more):
    return {"type": "session_meta", "payload": {"id": session, "cwd": str(cwd), "git": {"branch": "main"}, **more}}


def codex_event(kind, **fields):
    return {"type": "event_msg", "payload": {"type": kind, **fields}}


def codex_item(kind, **fields):
    return {"type": "response_item", "payload": {"type": kind, **fields}}


def codex_rollout(box, *records, session="s1", day="01", cwd=None, **meta):
    path = box.home / f".codex/sessions/2026/03/{day}/rollout-2026-03-{day}T00-00-00-{session}.jsonl"
    return append(path, codex_meta(cwd or box.repo, session, **meta), *records)


def gemini_chat(box, *records, folder="shop", root=None, **header):
    path = append(
        box.home / f".gemini/tmp/{folder}/chats/session-1.jsonl",
        {"sessionId": "s1", "projectHash": "0", **header},
        *records,
    )
    (path.parents[1] / ".project_root").write_text(str(root or box.repo))
    return path


def copilot_event(kind, /, agent=None, **data):
    return {"type": kind, "data": data, "id": f"e{next(_ticks)}"} | ({"agentId": agent} if agent else {})


def copilot_log(box, *records, session="s1", cwd=None):
    start = copilot_event("session.start", sessionId=session, context={"cwd": str(cwd or box.repo), "branch": "main"})
    return append(box.home / f".copilot/session-state/{session}/events.jsonl", start, *records)


class OpenCodeStore:
    def __init__(self, box):
        self.path = box.home / ".local/share/opencode/opencode.db"
        self.path.parent.mkdir(parents=True)
        self.run("PRAGMA journal_mode = WAL")
        self.run("CREATE TABLE session (id PRIMARY KEY, parent_id, directory, time_created, time_updated)")
        self.run("CREATE TABLE message (id PRIMARY KEY, session_id, time_created, time_updated, data)")
        self.run("CREATE TABLE part (id PRIMARY KEY, message_id, data)")
        self.session("ses_1", box.repo)

    def run(self, sql, *values):
        with closing(sqlite3.connect(self.path)) as database, database:
            database.execute(sql, values)

    def session(self, name, directory, parent=None):
        self.run("INSERT INTO session VALUES (?, ?, ?, 0, 0)", name, parent, str(directory))

    def message(self, number, role, *parts, ended=True, **more):
        """Saving a number again replaces that message, as OpenCode does while it writes."""
        name, time = f"msg_{number:04}", {"created": 1772000000000 + number} | ({"completed": 1} if ended else {})
        data = json.dumps({"role": role, "time": time, **more})
        self.run("REPLACE INTO message VALUES (?, 'ses_1', ?, ?, ?)", name, number, next(_ticks), data)
        for place, part in enumerate(parts):
            part = {"type": "text", "text": part} if isinstance(part, str) else part
            self.run("REPLACE INTO part VALUES (?, ?, ?)", f"prt_{number:04}_{place}", name, json.dumps(part))
        return self


def cursor_says(role, *blocks):
    content = [{"type": "text", "text": block} if isinstance(block, str) else block for block in blocks]
    return {"role": role, "message": {"content": content}}


def cursor_transcript(box, *records, session="s1", cwd=None, path=None):
    project = re.sub(r"[^A-Za-z0-9]+", "-", str(cwd or box.repo)).strip("-")
    path = path or box.home / f".cursor/projects/{project}/agent-transcripts/{session}/{session}.jsonl"
    path.parent.mkdir(parents=True, exist_ok=True)
    with path.open("a", encoding="utf-8") as file:
        file.writelines(json.dumps(record) + "\n" for record in records)
    return path


def vscode_transcript(box, *records, session="s1", storage="1f", described=None, user=".config/Code/User"):
    folder = box.home / user / "workspaceStorage" / storage
    start = copilot_event("session.start", sessionId=session, producer="copilot-agent", vscodeVersion="1.119.0")
    path = append(folder / f"GitHub.copilot-chat/transcripts/{session}.jsonl", start, *records)
    (folder / "workspace.json").write_text(json.dumps(described or {"folder": box.repo.as_uri()}))
    return path
