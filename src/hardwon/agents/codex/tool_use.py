"""Tool use in a rollout. Versions record it as the model's call and its output, as an event at its end, or as both."""

import re
import shlex
from collections.abc import Iterator
from typing import Any, Literal

from hardwon.agents.events import At, Called, Event, Prompt, Report, Returned
from hardwon.agents.json_fields import Record, first_sentence, list_at, number_at, record_at, text_at, texts_at
from hardwon.agents.patches import patch_call

_SHELLS = ("exec_command", "shell", "shell_command", "local_shell", "container.exec")
_EXIT = re.compile(r"^(?:Process exited with code|Exit code:) (-?\d{1,9})$", re.MULTILINE)
_RUNNING = re.compile(r"^Process running with session ID (\d{1,18})$", re.MULTILINE)
_REFUSED = re.compile(r"(?:exec command |patch )?(?:rejected|aborted) by user|Wall time: [\d.]+ seconds\naborted by")
_MOST_CALLS = 100
_DONE = ""


def _command(value: object) -> str:
    """A command's text, without the shell that wraps it."""
    words = [text_at(word) for word in list_at(value)]
    if len(words) >= 3 and words[-2] in ("-lc", "-c", "-Command"):
        return words[-1]
    return text_at(value) or shlex.join(words)


class Tools:
    """Pairs a rollout's tool calls with their results.

    `_links` leads from each id that stands for a call (its own, a process's, a poll's, a subagent's) to that call.
    """

    def __init__(self, state: dict[str, Any]) -> None:
        self._links: dict[str, str] = state.setdefault("calls", {})
        self._questions: dict[str, str] = {}

    def _link(self, name: str, call: str) -> None:
        self._links[name] = call
        if len(self._links) > _MOST_CALLS:
            del self._links[next((old for old in self._links if not old.startswith("agent ")), next(iter(self._links)))]

    def called(self, at: At, item: Record) -> Iterator[Event]:
        call, name = text_at(item, "call_id"), text_at(item, "name") or "local_shell"
        given = record_at(item, "arguments") or record_at(item, "input") or record_at(item, "action")
        self._link(call, call)
        if name == "write_stdin":
            self._link(call, self._links.get(f"process {number_at(given, 'session_id')}", _DONE))
        elif name == "apply_patch":
            yield patch_call(at, call, text_at(given, "input") or text_at(item, "input"))
        elif name in _SHELLS:
            command = _command(given.get("cmd") or given.get("command"))
            patching = command.startswith("apply_patch")
            yield patch_call(at, call, command) if patching else Called(at, call, "command", name, command)
        elif name == "spawn_agent":
            task = first_sentence(text_at(given, "message"))
            task_name = text_at(given, "task_name")
            role = " ".join(filter(None, (text_at(given, "agent_type"), task_name)))
            yield Called(at, call, "delegate", role, task)
        else:
            self._questions |= {text_at(one, "id"): text_at(one, "question") for one in list_at(given, "questions")}
            yield Called(at, call, "other", ".".join(filter(None, (text_at(item, "namespace"), name))))

    def answered(self, at: At, item: Record) -> Iterator[Event]:
        call = self._links.get(text_at(item, "call_id"))
        if not call or self._links.get(call) == _DONE:
            return
        output = "\n".join(texts_at(item, "output") or texts_at(item, "output", "content"))
        header, divider, body = output.partition("Output:\n")
        running = _RUNNING.search(header) if divider else None
        if running:
            self._link(f"process {running[1]}", call)
            return
        fields = record_at(output)
        exited = _EXIT.search(header) if divider else None
        code = int(exited[1]) if exited else number_at(fields, "metadata", "exit_code")
        failed = bool(code) or output.startswith(("apply_patch verification failed", "execution error"))
        outcome: Literal["ok", "failed", "refused"] = "failed" if failed else "ok"
        self._link(call, _DONE)
        shown = body if exited else text_at(fields, "output") or output
        yield Returned(at, call, "refused" if _REFUSED.match(output) else outcome, shown)
        yield from self._in_answer(at, call, fields)

    def _in_answer(self, at: At, call: str, fields: Record) -> Iterator[Event]:
        if agent := text_at(fields, "agent_id") or text_at(fields, "task_name"):
            self._link(f"agent {agent}", call)
        for agent, status in record_at(fields, "status").items():
            if f"agent {agent}" in self._links:
                yield from self.reported(at, agent, text_at(status, "completed"))
        for name, answer in record_at(fields, "answers").items():
            words = "\n".join(texts_at(answer, "answers"))
            if words and name in self._questions:
                yield Prompt(At(at.session, f"{call} {name}", at.time, at.cwd, at.branch), words, self._questions[name])

    def reported(self, at: At, agent: str, text: str) -> Iterator[Event]:
        if text.strip():
            yield Report(at, text, call=self._links.get(f"agent {agent}", ""))

    def ended(self, at: At, kind: str, end: Record) -> Iterator[Event]:
        """Read the event at the end of a call. Where the model scripts its tools, this is the only trace of each."""
        call = text_at(end, "call_id") or text_at(end, "id")
        if self._links.get(call) == _DONE:
            return
        if kind in ("CommandExecution", "exec_command_end"):
            begun = Called(at, call, "command", "shell", _command(end.get("command")))
            output = text_at(end, "aggregated_output") or text_at(end, "stdout") + text_at(end, "stderr")
        elif kind in ("FileChange", "patch_apply_end"):
            changes = record_at(end, "changes")
            diff = "\n".join(text_at(change, "unified_diff") for change in changes.values())
            begun, output = patch_call(at, call, diff, tuple(changes)), text_at(end, "stderr")
        else:
            named = record_at(end, "invocation") or end
            begun = Called(at, call, "other", f"{text_at(named, 'server')}.{text_at(named, 'tool')}")
            output = "\n".join(texts_at(end, "result", "content") or texts_at(end, "result", "Ok", "content"))
        if call not in self._links:
            yield begun
        self._link(call, _DONE)
        status = text_at(end, "status")
        failed = status == "failed" or bool(number_at(end, "exit_code")) or end.get("success") is False
        if status == "declined":
            yield Returned(at, call, "refused", output)
        else:
            yield Returned(at, call, "failed" if failed else "ok", output)
