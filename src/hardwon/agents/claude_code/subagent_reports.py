"""The forms in which a subagent's report reaches a Claude Code session."""

import html
import os
import re
import textwrap
from collections.abc import Iterator, Mapping
from pathlib import Path

from hardwon.agents.claude_code.record_fields import Origin, Result, texts_of
from hardwon.agents.claude_code.words import inside
from hardwon.agents.events import At, Report

_TRAILER = re.compile(r"^(?:agentId: |<usage>)", re.MULTILINE)
_SPENT = re.compile(r"(?:total|subagent)_tokens(?:>|: )([0-9]{1,9})")
_USAGE = re.compile(rb'"((?:cache_creation_|cache_read_)?input_tokens|output_tokens)"\s*:\s*([0-9]{1,9})')
_TASK = re.compile(r'Agent "(.{1,200})"')
_ELSEWHERE = "This agent's report was delivered to you"
_HAND_BACK = "[Subagent hand-back]"
_TAIL_BYTES = 256 * 1024


def returned(at: At, path: Path, result: Result, output: str, call: str) -> Iterator[Report]:
    """The report of a subagent that ran in the foreground, from its tool result."""
    text = "\n\n".join(texts_of(result.content)) or output
    if result.status != "completed" or text.startswith(("Async agent launched", _ELSEWHERE)):
        return
    if text.startswith(_HAND_BACK):
        text = textwrap.dedent(_TRAILER.split(text.partition("\n")[2])[0])
    tokens = result.total_tokens or _tokens_in(output) or _tokens_spent(path, result.agent_id)
    yield Report(at, _TRAILER.split(text)[0].strip(), tokens=tokens, call=call)


def notified(at: At, path: Path, notice: str) -> Iterator[Report]:
    """The report of a subagent that ran in the background. Background commands notify in this form too, with none."""
    head, text, tail = notice.partition("<result>")[0], inside(notice, "result"), notice.rpartition("</result>")[2]
    if not text or text.startswith(_ELSEWHERE) or inside(head, "status") not in ("completed", ""):
        return
    task = _TASK.search(inside(head, "summary"))
    tokens = _tokens_in(tail) or _tokens_spent(path, inside(head, "task-id"))
    # Newer versions escape the report, and then it holds no bracket.
    plain = text if "<" in text else html.unescape(text)
    yield Report(at, plain, task[1] if task else "", tokens=tokens, call=inside(head, "tool-use-id"))


def fetched(at: At, path: Path, result: Result, calls: Mapping[str, str]) -> Iterator[Report]:
    """The report of a background subagent that the agent waited for."""
    task = result.task
    if task and task.task_type == "local_agent" and task.status == "completed":
        text = task.result or task.output
        if not text.startswith(("{", "[Truncated")):
            yield Report(at, text, task.description, "", _tokens_spent(path, task.task_id), calls.get(task.task_id, ""))


def handed_back(at: At, path: Path, origin: Origin, call: str) -> Report:
    tokens = _tokens_spent(path, origin.sender_task_id)
    return Report(at, origin.handback_report_text or "", role=origin.name or "", tokens=tokens, call=call)


def _tokens_in(trailer: str) -> int:
    spent = _SPENT.search(trailer)
    return int(spent[1]) if spent else 0


def _tokens_spent(session: Path, agent_id: str) -> int:
    """A subagent's tokens as Claude Code counts them: its last request and answer, read from its own transcript."""
    if not agent_id.isalnum():
        return 0
    for folder in (session.with_suffix("") / "subagents", session.parent):
        try:
            with (folder / f"agent-{agent_id}.jsonl").open("rb") as file:
                file.seek(max(0, file.seek(0, os.SEEK_END) - _TAIL_BYTES))
                return sum(map(int, dict(_USAGE.findall(file.read())).values()))
        except OSError:
            continue
    return 0
