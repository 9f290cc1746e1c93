"""The fields that we read from Claude Code's records. The others are passed over without being built."""

from typing import Any

import msgspec
from msgspec import Raw, Struct

from hardwon.agents.records import BROKEN, decoded

# Records that hold nothing to learn from. Any other type is counted as unknown.
BOOKKEEPING = frozenset(
    {"progress", "system", "summary", "file-history-snapshot", "last-prompt", "permission-mode", "mode", "pr-link"}
    | {"ai-title", "custom-title", "agent-name", "agent-color", "agent-setting", "tag", "worktree-state", "relocated"}
    | {"api-request", "api-request-blob", "api-request-route", "api-request-shape", "tools-used", "cost-state"}
    | {"atis-latch", "call-started", "frame-link", "bridge-session", "started", "result"}
)


class Arguments(Struct, gc=False):
    """The arguments of a tool call. They may be any tool's, so no field's type can be relied on."""

    command: Any = None
    file_path: Any = None
    notebook_path: Any = None
    old_string: Any = None
    new_string: Any = None
    plan: Any = None
    description: Any = None
    subagent_type: Any = None
    run_in_background: Any = None


class Block(Struct, gc=False):
    type: str = ""
    text: str | None = None
    id: str = ""
    name: str = ""
    input: Arguments | str | None = None
    tool_use_id: str = ""
    is_error: bool | None = None
    content: Raw = Raw()


class Message(Struct, gc=False):
    content: str | list[Block] | None = None
    model: str | None = None


class Origin(Struct, rename="camel", gc=False):
    kind: str = "human"
    name: str | None = None
    sender_task_id: str = ""
    handback_report_text: str | None = None


class Attachment(Struct, rename="camel", gc=False):
    type: str = ""
    content: Raw = Raw()
    prompt: Raw = Raw()
    command_mode: str | None = None
    origin: Origin | None = None
    is_meta: bool | None = None


class Record(Struct, rename="camel", gc=False):
    type: str
    uuid: str | None = None
    parent_uuid: str | None = None
    session_id: str | None = None
    timestamp: str | float | None = None
    cwd: str | None = None
    git_branch: str | None = None
    entrypoint: str | None = None
    is_sidechain: bool | None = None
    is_meta: bool | None = None
    is_compact_summary: bool | None = None
    is_api_error_message: bool | None = None
    origin: Origin | None = None
    message: Message | str | None = None
    attachment: Attachment | None = None
    tool_use_result: Raw = Raw()
    operation: str | None = None
    content: Raw = Raw()


class Task(Struct):
    task_id: str = ""
    task_type: str = ""
    status: str = ""
    description: str = ""
    output: str = ""
    result: str = ""


class Result(Struct, rename="camel"):
    """`toolUseResult`, for the tools that ask the person or run a subagent."""

    status: str = "completed"
    agent_id: str = ""
    content: Raw = Raw()
    total_tokens: int = 0
    answers: dict[str, Any] = {}
    annotations: dict[str, Any] = {}
    task: Task | None = None


decode_record = msgspec.json.Decoder(Record).decode
_decode_content = msgspec.json.Decoder(str | list[Block | str] | None).decode
_decode_result = msgspec.json.Decoder(Result).decode


def texts_of(content: Raw) -> list[str]:
    """The text in a value that is a string, or a list of strings or blocks."""
    try:
        value = decoded(content, _decode_content) if content else None
    except BROKEN:
        return []
    parts = [value] if isinstance(value, str) else value or []
    texts = (part if isinstance(part, str) else part.text for part in parts)
    return [text for text in texts if text]


def result_of(record: Record) -> Result:
    try:
        return decoded(record.tool_use_result, _decode_result)
    except BROKEN:
        return Result()


def text_in(value: object) -> str:
    return value if isinstance(value, str) else ""
