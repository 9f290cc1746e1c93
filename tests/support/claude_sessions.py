"""Writes sessions where and how Claude Code does."""

import json
import re
import uuid
from datetime import timedelta

from hardwon.project.sessions import sync
from hardwon.store import entries, excerpts

REJECTED = "The user doesn't want to proceed with this tool use. The tool use was rejected."


class ClaudeSession:
    """Each call appends to the file at once, and returns the session so that calls can be chained."""

    def __init__(self, box, *, cwd=None, days_ago=1.0, branch="main", folder=None):
        self.id, self.cwd, self.branch = str(uuid.uuid4()), str(cwd or box.repo), branch
        self.time = box.clock.now - timedelta(days=days_ago)
        self.folder = folder or box.home / ".claude/projects" / re.sub(r"[^A-Za-z0-9]", "-", self.cwd)
        self.folder.mkdir(parents=True, exist_ok=True)
        self.path = self.folder / f"{self.id}.jsonl"
        self.last = None

    def raw(self, data):
        with self.path.open("ab") as file:
            file.write(data.encode() if isinstance(data, str) else data)
        return self

    def line(self, type, **fields):
        self.time += timedelta(seconds=5)
        parent, self.last = self.last, str(uuid.uuid4())
        common = {"parentUuid": parent, "isSidechain": False, "cwd": self.cwd, "sessionId": self.id}
        stamp = {"gitBranch": self.branch, "uuid": self.last, "timestamp": self.time.isoformat()}
        return json.dumps(common | stamp | {"type": type} | fields) + "\n"

    def record(self, type, **fields):
        return self.raw(self.line(type, **fields))

    def user(self, content, **fields):
        return self.record("user", message={"role": "user", "content": content}, **fields)

    def agent(self, text, **fields):
        return self.record("assistant", message={"content": [{"type": "text", "text": text}]}, **fields)

    def call(self, name, **arguments):
        self.call_id = f"toolu_{uuid.uuid4().hex}"
        use = {"type": "tool_use", "id": self.call_id, "name": name, "input": arguments}
        return self.record("assistant", message={"content": [use]})

    def result(self, output="", *, error=False, details=None):
        block = {"type": "tool_result", "tool_use_id": self.call_id, "content": output, "is_error": error}
        return self.user([block], toolUseResult=details)

    def passes(self, command, output="ok"):
        return self.call("Bash", command=command).result(output)

    def fails(self, command, output):
        return self.call("Bash", command=command).result(f"Exit code 1\n{output}", error=True)

    def edit(self, file, old="a", new="b"):
        return self.call("Edit", file_path=f"{self.cwd}/{file}", old_string=old, new_string=new).result("Updated.")

    def explores(self, task, report, role="Explore", tokens=1234):
        details = {"status": "completed", "content": [{"type": "text", "text": report}], "totalTokens": tokens}
        return self.call("Agent", description=task, subagent_type=role).result(report, details=details)

    def injected(self, notes):
        block = f"<hardwon-notes>\n{notes}\n</hardwon-notes>"
        return self.record("attachment", attachment={"type": "hook_additional_context", "content": [block]})


def stored_entries(box):
    with box.open().db.read() as tx:
        return entries.where(tx)


def stored_excerpts(box):
    with box.open().db.read() as tx:
        return excerpts.where(tx)


def synced(box, *paths):
    return sync.sync(box.open(), paths)


def exchanges(box, *paths):
    """Sync, and give what was said and replied."""
    synced(box, *paths)
    return [(excerpt.said, excerpt.reply) for excerpt in stored_excerpts(box)]


def learnt(box):
    synced(box)
    return stored_entries(box)
