"""Claude Code's records as events."""

import re
import zlib
from collections import deque
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from hardwon.agents.claude_code import subagent_reports
from hardwon.agents.claude_code.record_fields import (
    BOOKKEEPING,
    Arguments,
    Attachment,
    Block,
    Message,
    Origin,
    Record,
    Result,
    result_of,
    text_in,
    texts_of,
)
from hardwon.agents.claude_code.words import PLAN_HANDOVER, human_words, is_rejection, rejection_reason
from hardwon.agents.events import At, Called, Event, Prompt, Reply, Returned, Rewound, Shown, ToolKind
from hardwon.agents.records import modified_at, time_of

_KINDS: dict[str, ToolKind] = {
    **dict.fromkeys(("Bash", "bash", "PowerShell"), "command"),
    **dict.fromkeys(("Edit", "MultiEdit", "Write", "NotebookEdit"), "edit"),
    **dict.fromkeys(("WebFetch", "WebSearch"), "web"),
    **dict.fromkeys(("Task", "Agent"), "delegate"),
    "Read": "read",
}
_NEVER_RAN = re.compile(
    r"<tool_use_error>|\[Request interrupted|PreToolUse:|Claude requested permissions"
    r"|(?!Exit code).{0,300}(?:needs|requires?) approval|(?!Exit code).{0,300}was blocked|Exit code 1(?:30|37|43)\b"
)
_IN_BACKGROUND = ("Command running in background", "Command was manually backgrounded")
_AFTER_PLAN = "If you need specific details from before exiting plan mode"
_HUMAN_ORIGINS = ("human", "sdk", "user")
_BLOCKS = frozenset({"text", "tool_use", "tool_result", "thinking", "redacted_thinking", "image", "document"})
_REMEMBERED = 64


class Reading:
    """One pass over a file. What the next pass needs is in `state`: ids and tool names only."""

    def __init__(self, path: Path, state: dict[str, Any]) -> None:
        self._path, self._state = path, state
        self._last = At(path.stem, "", modified_at(path))
        self._queue: deque[Prompt] = deque(maxlen=_REMEMBERED)
        self._delivered: list[Prompt] = []

    @property
    def has_queued(self) -> bool:
        return any(prompt.text for prompt in self._queue) or bool(self._delivered)

    def events_of(self, record: Record) -> list[Event] | None:
        if record.type in BOOKKEEPING or record.is_sidechain:
            return []
        last = self._last
        at = self._last = At(
            record.session_id or last.session,
            record.uuid or "",
            time_of(record.timestamp, last.time),
            record.cwd or last.cwd,
            record.git_branch or last.branch,
        )
        if record.type in ("assistant", "user") and isinstance(record.message, Message):
            if not _is_understood(record.message):
                return None
            if record.type == "user":
                return list(self._from_user(at, record, record.message))
            return list(self._from_agent(at, record, record.message))
        if record.type == "attachment" and record.attachment:
            return list(self._attached(at, record.attachment))
        if record.type == "queue-operation":
            return list(self._queued(at, record))
        return None

    def _remember(self, kind: str, key: str, value: str) -> None:
        known = self._state.setdefault(kind, {})
        known[key] = value
        if len(known) > _REMEMBERED:
            del known[next(iter(known))]

    def _from_agent(self, at: At, record: Record, message: Message) -> Iterator[Event]:
        for prompt in self._delivered:
            self._remember("delivered", _checksum(prompt.text), "")
            yield prompt
        self._delivered = []
        if record.is_api_error_message or message.model == "<synthetic>":
            return
        for block in _blocks_of(message):
            if block.type == "text" and block.text:
                yield Reply(at, block.text)
            elif block.type == "tool_use":
                arguments = block.input if isinstance(block.input, Arguments) else Arguments()
                self._remember("tools", block.id, block.name)
                if block.name == "ExitPlanMode" and text_in(arguments.plan):
                    yield Reply(at, arguments.plan, is_plan=True)
                yield _call(at, block, arguments)

    def _from_user(self, at: At, record: Record, message: Message) -> Iterator[Event]:
        texts, returned = [], False
        for block in _blocks_of(message):
            if block.type == "tool_result":
                returned = True
                yield from self._returned(at, record, block)
            elif block.type == "text" and block.text:
                texts.append(block.text)
        if not texts or record.is_compact_summary:
            return
        yield from self._reports(at, texts[0], record.origin)
        if record.is_meta or not _is_human(record.origin):
            return
        if words := _words_in(texts):
            if not returned:
                yield from self._rewound(at, record.parent_uuid)
            yield Prompt(at, words, headless=record.entrypoint == "sdk-cli")
        elif texts[0].startswith(PLAN_HANDOVER):
            yield Reply(at, texts[0].removeprefix(PLAN_HANDOVER).partition(_AFTER_PLAN)[0], is_plan=True)

    def _rewound(self, at: At, parent: str | None) -> Iterator[Event]:
        """Report the earlier prompt as taken back if this is a second one under the same parent."""
        if parent and at.id:
            earlier = self._state.get("prompts", {}).get(parent, at.id)
            if earlier != at.id:
                yield Rewound(at, earlier)
            self._remember("prompts", parent, at.id)

    def _reports(self, at: At, text: str, origin: Origin | None) -> Iterator[Event]:
        if origin and origin.handback_report_text:
            call = self._state.get("subagents", {}).get(origin.sender_task_id, "")
            yield subagent_reports.handed_back(at, self._path, origin, call)
        elif text.lstrip().startswith("<task-notification"):
            yield from subagent_reports.notified(at, self._path, text)

    def _returned(self, at: At, record: Record, block: Block) -> Iterator[Event]:
        call = block.tool_use_id
        tool = self._state.get("tools", {}).pop(call, "")
        output = "\n".join(texts_of(block.content))
        if block.is_error:
            yield Returned(
                at, call, "refused" if is_rejection(output) or _NEVER_RAN.match(output) else "failed", output
            )
            if reason := rejection_reason(output):
                yield Prompt(at, reason)
            return
        yield Returned(at, call, "refused" if output.startswith(_IN_BACKGROUND) else "ok", output)
        if tool in ("AskUserQuestion", ""):
            yield from _answers(at, result_of(record))
        elif tool == "TaskOutput":
            yield from subagent_reports.fetched(at, self._path, result_of(record), self._state.get("subagents", {}))
        elif tool in ("Task", "Agent"):
            result = result_of(record)
            self._remember("subagents", result.agent_id, call)
            yield from subagent_reports.returned(at, self._path, result, output, call)

    def _attached(self, at: At, attachment: Attachment) -> Iterator[Event]:
        if attachment.type in ("hook_additional_context", "hook_success"):
            yield from (Shown(at, text) for text in texts_of(attachment.content))
        elif attachment.type == "queued_command":
            texts = texts_of(attachment.prompt)
            if not texts:
                return
            yield from self._reports(at, texts[0], attachment.origin)
            words = _words_in(texts)
            self._delivered = [prompt for prompt in self._delivered if prompt.text != words]
            typed = attachment.command_mode in (None, "prompt") and not attachment.is_meta
            told = self._state.get("delivered", {}).pop(_checksum(words), None) is not None
            if words and typed and not told and _is_human(attachment.origin):
                yield Prompt(at, words)

    def _queued(self, at: At, record: Record) -> Iterator[Event]:
        """Follow the queue of messages that were typed during a turn.

        Older versions record a message that was taken up mid-turn nowhere else. One that is dequeued gets its own
        record.
        """
        if record.operation == "enqueue":
            texts = texts_of(record.content)
            yield from self._reports(at, "".join(texts), None)
            words = _words_in(texts)
            self._queue.append(Prompt(at, "" if words.startswith(("/", "{")) else words))
        elif record.operation == "popAll":
            self._queue.clear()
        elif self._queue:
            prompt = self._queue.popleft()
            if prompt.text and record.operation == "remove":
                self._delivered.append(prompt)


def _blocks_of(message: Message) -> list[Block]:
    return [Block("text", message.content)] if isinstance(message.content, str) else message.content or []


def _is_understood(message: Message) -> bool:
    if isinstance(message.content, list) and message.content:
        return any(block.type in _BLOCKS for block in message.content)
    return message.content is not None


def _checksum(text: str) -> str:
    return f"{zlib.crc32(text.encode()) & 0xFFFF:x}"


def _is_human(origin: Origin | None) -> bool:
    return origin is None or origin.kind in _HUMAN_ORIGINS


def _words_in(texts: list[str]) -> str:
    return "\n\n".join(filter(None, map(human_words, texts)))


def _call(at: At, block: Block, arguments: Arguments) -> Called:
    kind = _KINDS.get(block.name, "other")
    if kind == "delegate":
        return Called(at, block.id, kind, text_in(arguments.subagent_type), text_in(arguments.description))
    file = text_in(arguments.file_path or arguments.notebook_path)
    old, new = text_in(arguments.old_string), text_in(arguments.new_string)
    return Called(at, block.id, kind, block.name, text_in(arguments.command), (file,) if file else (), old, new)


def _answers(at: At, result: Result) -> Iterator[Prompt]:
    for number, (question, answer) in enumerate(result.answers.items()):
        words = ", ".join(map(str, answer)) if isinstance(answer, list) else text_in(answer)
        words = words.removesuffix(" (Recommended)")
        note = result.annotations.get(question)
        notes = text_in(note.get("notes")) if isinstance(note, dict) else ""
        if notes not in words:
            words = f"{words}\n{notes}"
        if words.strip():
            yield Prompt(At(at.session, at.id and f"{at.id}.{number}", at.time, at.cwd, at.branch), words, question)
