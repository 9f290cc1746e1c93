"""Turning Copilot CLI's events into ours. Those of its subagents are in the same log.

VS Code writes the same records, with tools of its own.
"""

import re
from collections.abc import Iterator
from datetime import datetime
from typing import Any

from hardwon.agents.copilot.words import human_words, machine_blocks, shell_result, without_hook_context
from hardwon.agents.events import At, Called, Event, Prompt, Reply, Report, Returned, Shown, ToolKind
from hardwon.agents.json_fields import Record, number_at, record_at, text_at
from hardwon.agents.patches import patch_call
from hardwon.agents.records import time_of

_KINDS: dict[str, ToolKind] = {
    **dict.fromkeys(("bash", "shell", "powershell", "run_in_terminal"), "command"),
    **dict.fromkeys(("edit", "create", "str_replace_editor"), "edit"),
    **dict.fromkeys(("create_file", "replace_string_in_file", "insert_edit_into_file"), "edit"),
    **dict.fromkeys(("web_fetch", "web_search", "fetch_webpage"), "web"),
    **dict.fromkeys(("view", "read_file"), "read"),
}
_FAMILIES = ("session", "user", "assistant", "tool", "subagent", "system", "hook", "permission", "skill", "abort")
_STILL_RUNNING = re.compile(r"<[^<>\n]{0,200}(?:still running|started in background)[^<>\n]{0,400}>\s*\Z")
_ANSWER = re.compile(r"User (?:responded|selected): ")
_MOST_WAITING = 50


class Reading:
    """One pass over a log. `name`, `time` and `cwd` stand in where it does not record its session, time or folder."""

    def __init__(self, name: str, time: datetime, state: dict[str, Any], cwd: str | None = None) -> None:
        self._name, self._time, self._state, self._cwd = name, time, state, cwd
        self._questions: dict[str, str] = {}
        self._last_words: dict[str, str] = {}

    def events_of(self, record: Record) -> list[Event] | None:
        kind, data, state = text_at(record, "type"), record_at(record, "data"), self._state
        if kind.partition(".")[0] not in _FAMILIES:
            return None
        self._time = time_of(record.get("timestamp"), self._time)
        if kind.startswith("session."):
            state.setdefault("session", text_at(data, "sessionId") or self._name)
            context = record_at(data, "context") or data
            if text_at(context, "cwd"):
                state.update(cwd=text_at(context, "cwd"), branch=text_at(context, "branch") or None)
        session, cwd = state.get("session", self._name), state.get("cwd", self._cwd)
        at = At(session, text_at(record, "id"), self._time, cwd, state.get("branch"))
        subagent = text_at(data, "parentToolCallId") or text_at(record, "agentId") or text_at(data, "agentId")
        if kind == "subagent.completed":
            return list(self._reported(at, subagent, data))
        if subagent and kind == "assistant.message" and text_at(data, "content"):
            self._last_words[subagent] = text_at(data, "content")
        return [] if subagent else list(self._main(at, kind, data))

    def _main(self, at: At, kind: str, data: Record) -> Iterator[Event]:
        if kind == "user.message" and text_at(data, "source") in ("", "user"):
            if words := human_words(text_at(data, "content")):
                yield Prompt(at, words)
            blocks = machine_blocks(text_at(data, "transformedContent"))
            yield from (Shown(at, block) for block in blocks if "<hardwon" in block)
        elif kind == "hook.end" and text_at(data, "hookType") == "sessionStart":
            # What the other hooks add is in the message or result that it went with.
            if context := text_at(data, "output", "additionalContext"):
                yield Shown(at, context)
        elif kind == "assistant.message":
            if text := text_at(data, "content").strip():
                yield Reply(at, text)
        elif kind == "permission.completed":
            if reason := text_at(data, "result", "feedback"):
                yield Prompt(at, reason)
        elif kind == "tool.execution_start":
            yield from self._called(at, data)
        elif kind == "tool.execution_complete":
            yield from self._returned(at, data)

    def _called(self, at: At, data: Record) -> Iterator[Event]:
        call, name, given = text_at(data, "toolCallId"), text_at(data, "toolName"), record_at(data, "arguments")
        if name == "task":
            if given.get("mode") != "background":
                self._state["tasks"] = [*self._state.get("tasks", [])[-_MOST_WAITING:], call]
            yield Called(at, call, "delegate", text_at(given, "agent_type"), text_at(given, "description"))
        elif name == "apply_patch":
            yield patch_call(at, call, text_at(data, "arguments") or text_at(given, "input"))
        elif name == "task_complete" and text_at(given, "summary"):
            yield Reply(at, text_at(given, "summary"))
        elif name == "ask_user":
            self._state["asking"] = call
            self._questions[call] = text_at(given, "question")
        else:
            kind = "read" if given.get("command") == "view" else _KINDS.get(name, "other")
            command = text_at(given, "command") if kind == "command" else ""
            files = tuple(filter(None, [text_at(given, "path") or text_at(given, "filePath")]))
            old = text_at(given, "old_str") or text_at(given, "oldString")
            new = text_at(given, "new_str") or text_at(given, "newString") or text_at(given, "file_text")
            yield Called(at, call, kind, name, command, files, old, new)

    def _returned(self, at: At, data: Record) -> Iterator[Event]:
        call, succeeded = text_at(data, "toolCallId"), data.get("success") is not False
        output, context = without_hook_context(text_at(data, "result", "content") or text_at(data, "error", "message"))
        if call in self._state.get("tasks", ()):
            if succeeded and output:
                yield Report(at, output, call=call)
        elif call == self._state.get("asking"):
            if answer := _ANSWER.match(output):
                yield Prompt(at, output[answer.end() :], self._questions.pop(call, ""))
        elif text_at(data, "error", "code") in ("rejected", "denied") or _STILL_RUNNING.search(output[-700:]):
            yield Returned(at, call, "refused")
        else:
            went_wrong, printed = shell_result(output)
            yield Returned(at, call, "failed" if went_wrong or not succeeded else "ok", printed)
        if context:
            yield Shown(at, context)

    def _reported(self, at: At, subagent: str, data: Record) -> Iterator[Event]:
        """The report of a background task, which is only in the subagent's own last message."""
        call = text_at(data, "toolCallId")
        if text := self._last_words.pop(call, "") or self._last_words.pop(subagent, ""):
            yield Report(
                at, text, role=text_at(data, "agentName"), tokens=number_at(data, "totalTokens") or 0, call=call
            )
