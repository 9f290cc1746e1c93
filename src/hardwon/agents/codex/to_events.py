"""Turning a rollout's records into events.

Every message is there twice. The copy that went to the model mixes in instructions and summaries, so the other is read.
"""

import re
import zlib
from collections.abc import Callable, Iterable, Iterator
from datetime import datetime, timedelta
from typing import Any

from hardwon.agents.codex.tool_use import Tools
from hardwon.agents.codex.words import attached_comments, human_words
from hardwon.agents.events import At, Called, Event, Prompt, Reply, Report, Rewound, Shown
from hardwon.agents.json_fields import Record, first_sentence, number_at, record_at, text_at, texts_at, value_at
from hardwon.agents.records import time_of

_CALLS = ("function_call", "custom_tool_call", "local_shell_call")
_OUTPUTS = ("function_call_output", "custom_tool_call_output")
_ENDS = ("CommandExecution", "FileChange", "McpToolCall", "exec_command_end", "patch_apply_end", "mcp_tool_call_end")
_BOOKKEEPING = ("compacted", "world_state", "token_usage_record", "inter_agent_communication_metadata", "reasoning")
_TIMED_ID = re.compile(r"([0-9a-f]{8})-([0-9a-f]{4})-7[0-9a-f]{3}-")
CWD = re.compile(r"<cwd>([^<\n]{1,4096})</cwd>")
_COPYING = timedelta(seconds=1)
_MOST_PROMPTS = 10


def _made_at(name: str) -> timedelta | None:
    """The time since 1970 that a version 7 UUID holds, or None for any other name."""
    found = _TIMED_ID.match(name)
    return timedelta(milliseconds=int(found[1] + found[2], 16)) if found else None


class Reading:
    """One pass over a rollout.

    A fork begins with a copy of its parent's history, and a subagent's answer is also in its parent's rollout. Both are
    read here only when `is_kept` says that the parent's rollout is not there to be read.
    """

    def __init__(self, name: str, time: datetime, state: dict[str, Any], is_kept: Callable[[str], bool]) -> None:
        self._name, self._state, self._is_kept = name, state, is_kept
        self._time = time
        self._tools: Tools | None = None
        self._task = ""
        self._unechoed = ""

    def events_of(self, record: Record) -> list[Event] | None:
        self._time = time_of(record.get("timestamp") or record.get("created_at"), self._time)
        kind, payload = text_at(record, "type"), record_at(record, "payload")
        if kind == "session_meta" or (not kind and "instructions" in record):
            self._begin(payload or record)
            return []
        if kind == "turn_context":
            self._state["cwd"] = text_at(payload, "cwd") or self._state.get("cwd")
            return []
        if kind in ("event_msg", "response_item") and payload:
            return self._own(self._event(payload) if kind == "event_msg" else self._item(payload))
        if kind in _CALLS + _OUTPUTS or "role" in record:
            return self._own(self._bare(record))
        return [] if kind in _BOOKKEEPING or "record_type" in record else None

    def _begin(self, meta: Record) -> None:
        if "session" in self._state:
            return
        source = value_at(meta, "source", "subagent")
        forked = text_at(meta, "forked_from_id")
        parent = forked or text_at(meta, "parent_thread_id") or text_at(source, "thread_spawn", "parent_thread_id")
        role = text_at(meta, "agent_role") or text_at(source, "thread_spawn", "agent_path") or "subagent"
        self._state.update(
            session=text_at(meta, "id") or self._name,
            began=self._time.isoformat(),
            cwd=text_at(meta, "cwd"),
            branch=text_at(meta, "git", "branch"),
            subagent=bool(source),
            headless=text_at(meta, "source") == "exec",
            # Codex also starts subagents of its own, to review, compact and guard.
            role=role if record_at(source, "thread_spawn") else "",
            parent=parent,
            forked=bool(forked),
            orphan=bool(parent) and not self._is_kept(parent),
        )

    def _copied_ago(self) -> timedelta | None:
        """How long before the fork this record was first written; None for one of the session's own."""
        if not self._state.get("forked"):
            return None
        session, turn = _made_at(self._state["session"]), _made_at(self._state.get("turn", ""))
        if session and turn:
            return session - turn if turn < session else None
        return timedelta() if self._time - time_of(self._state["began"], self._time) < _COPYING else None

    def _at(self, name: str = "") -> At:
        state, ago = self._state, self._copied_ago()
        session = state.get("session", self._name) if ago is None else state["parent"]
        return At(
            session, name, self._time - (ago or timedelta()), state.get("cwd") or None, state.get("branch") or None
        )

    def _own(self, events: Iterable[Event]) -> list[Event]:
        events = list(events)
        if self._copied_ago() is not None:
            return events if self._state["orphan"] else []
        if self._state.get("subagent"):
            return [event for event in events if isinstance(event, Report) and self._state["orphan"]]
        return events

    @property
    def _used(self) -> Tools:
        # Made late, because the state is cleared when the file turns out to have been rewritten.
        self._tools = self._tools or Tools(self._state)
        return self._tools

    def _event(self, payload: Record) -> Iterator[Event]:
        item = record_at(payload, "item") if payload.get("type") == "item_completed" else payload
        kind, state = text_at(item, "type"), self._state
        if kind in ("user_message", "UserMessage"):
            yield from self._prompted(kind, text_at(item, "message") or "\n".join(texts_at(item, "content")))
        elif kind in ("agent_message", "AgentMessage", "Plan"):
            text = text_at(item, "message") or text_at(item, "text") or "\n".join(texts_at(item, "content"))
            state["replies_twice"] = True
            if text.strip() and not self._is_second_copy(kind, text):
                yield Reply(self._at(), text, is_plan=kind == "Plan")
        elif kind in _ENDS:
            yield from self._used.ended(self._at(), kind, item)
        elif kind == "task_started":
            state.update(turn=text_at(item, "turn_id"), said=0)
        elif kind == "token_count":
            state["tokens"] = number_at(item, "info", "last_token_usage", "total_tokens") or state.get("tokens", 0)
        elif kind == "task_complete" and state.get("role") and self._copied_ago() is None:
            answer = text_at(item, "last_agent_message")
            if answer and self._task:
                yield Report(self._at(), answer, self._task, state["role"], state.get("tokens", 0))
        elif kind == "thread_rolled_back":
            turns = number_at(item, "num_turns") or 0
            if turns > 0:
                yield from self._rolled_back(turns)

    def _rolled_back(self, turns: int) -> Iterator[Event]:
        prompts = self._state.get("prompts", [])
        if len(prompts) >= turns:
            yield Rewound(self._at(), prompts[-turns])
        del prompts[-turns:]

    def _is_second_copy(self, kind: str, text: str) -> bool:
        """Whether a message repeats the last one in another form. Some versions write both an event and an item."""
        last, checksum = self._state.get("last", ["", 0]), zlib.crc32(text.encode())
        self._state["last"] = [kind, checksum]
        return bool(last[0] != kind and last[1] == checksum)

    def _prompted(self, kind: str, text: str) -> Iterator[Event]:
        state, self._unechoed = self._state, ""
        words = human_words(text)
        if not words or self._is_second_copy(kind, text):
            return
        state["said"] = state.get("said", 0) + 1
        # A fork keeps its parent's turn ids, so one exchange has one id in every copy.
        name = f"{state.get('turn', '')}:{state['said']}"
        state["prompts"] = [*state.get("prompts", [])[-_MOST_PROMPTS:], name]
        self._task = first_sentence(words)
        yield Prompt(self._at(name), words, attached_comments(text), headless=state.get("headless", False))

    def _item(self, item: Record) -> Iterator[Event]:
        kind = text_at(item, "type")
        if kind in _CALLS:
            yield from self._used.called(self._at(), item)
        elif kind in _OUTPUTS:
            yield from self._used.answered(self._at(), item)
        elif kind == "web_search_call":
            yield Called(self._at(), text_at(item, "id"), "web", "web_search")
        elif kind == "agent_message":
            header, _, text = "".join(texts_at(item, "content")).partition("Payload:\n")
            if header.startswith("Message Type: FINAL_ANSWER"):
                yield from self._used.reported(self._at(), text_at(item, "author"), text)
            elif header.startswith("Message Type: NEW_TASK"):
                self._task = first_sentence(text) or text_at(item, "recipient").rpartition("/")[2]
        elif kind == "message":
            yield from self._context(item)

    def _context(self, message: Record) -> Iterator[Event]:
        for text in texts_at(message, "content"):
            if message.get("role") == "developer":
                yield Shown(self._at(), text)
            elif message.get("role") == "user" and text.startswith("<subagent_notification>"):
                note = record_at(text.partition(">")[2].rpartition("</")[0])
                agent = text_at(note, "agent_path") or text_at(note, "agent_id")
                yield from self._used.reported(self._at(), agent, text_at(note, "status", "completed"))
            elif not self._state.get("replies_twice"):
                yield from self._only_copy(text_at(message, "role"), text)

    def _only_copy(self, role: str, text: str) -> Iterator[Event]:
        """Read a message from the model's side, in a rollout that has had no events for its replies."""
        if role == "user":
            self._unechoed = text
        elif role == "assistant":
            yield from self._prompted("message", self._unechoed)
            self._state["last"] = ["message", zlib.crc32(text.encode())]
            yield Reply(self._at(), text)

    def _bare(self, record: Record) -> Iterator[Event]:
        """Read a record of the first rollouts, which had only the model's side and no wrapper."""
        if "role" not in record:
            yield from self._item(record)
            return
        for text in texts_at(record, "content") or texts_at(record, "message"):
            if record["role"] == "assistant":
                yield Reply(self._at(), text)
            elif record["role"] == "user":
                cwd = CWD.search(text) if text.startswith("<environment_context>") else None
                if cwd:
                    self._state["cwd"] = cwd[1]
                yield from self._prompted("message", text)
