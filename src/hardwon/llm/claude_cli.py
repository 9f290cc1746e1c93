"""The user's own `claude -p`, with its login."""

import json
import re
import shutil
from collections.abc import Iterator

from hardwon.llm.calls import (
    SYSTEM_PROMPT,
    Backend,
    Event,
    Failure,
    NoCall,
    Reply,
    Request,
    Usage,
    count,
    failure_of_status,
    timed_out,
)
from hardwon.llm.deadlines import Ended, run_child

_CHILD_ENVIRONMENT = {
    "KB_BUILDER_INTERNAL": "1",
    # Otherwise an @file in a transcript is read from disk and sent, unredacted.
    "CLAUDE_CODE_DISABLE_ATTACHMENTS": "1",
    # Its own retries would be calls that the cap and the ledger never see.
    "CLAUDE_CODE_MAX_RETRIES": "0",
}
# These tie a process to the session that started it, which may be the one being read.
_PARENT_SESSION = ("CLAUDECODE", "CLAUDE_CODE_SESSION_ID", "CLAUDE_CODE_ENTRYPOINT", "CLAUDE_CODE_SSE_PORT")

_LIMIT = re.compile(r"(usage|rate|session|weekly|spend\w*)[ _-]limit|hit your .{0,20}limit|credit balance", re.I)
_LOGIN = re.compile(r"/login|not logged in|invalid api key|failed to authenticate", re.I)


def _program(request: Request) -> str:
    if not (found := shutil.which("claude", path=request.env.get("PATH", ""))):
        raise NoCall("The `claude` program is not on PATH.", "Install Claude Code, or choose another llm.backend.")
    return found


def _check(request: Request) -> None:
    _program(request)


def _events(output: str) -> Iterator[Event]:
    for line in output.split("\n"):
        try:
            event = json.loads(line)
        except (ValueError, RecursionError):
            continue
        if isinstance(event, dict):
            yield event


def _usage(result: Event) -> Usage:
    usage = result["usage"] if isinstance(result.get("usage"), dict) else {}
    read = ("input_tokens", "cache_creation_input_tokens", "cache_read_input_tokens")
    cost = result.get("total_cost_usd")
    return Usage(
        sum(count(usage.get(name)) for name in read),
        count(usage.get("output_tokens")),
        float(cost) if isinstance(cost, int | float) else None,
    )


def _failure_of_words(words: str) -> Failure:
    if _LIMIT.search(words):
        return Failure("limit", f"usage limit: {words}")
    if _LOGIN.search(words):
        return Failure("setup", f"the key or login was not accepted: {words}")
    return Failure("error", words)


def _failure(result: Event, text: str) -> Failure | None:
    """`subtype` says "success" on failures too, so it decides nothing."""
    words = " ".join((text or str(result.get("errors") or result.get("subtype"))).split())[:300]
    if result.get("stop_reason") == "refusal":
        return Failure("refused", "the model refused to answer")
    if result.get("stop_reason") == "max_tokens":
        return Failure("cut_off", "the answer was cut off")
    if result.get("is_error"):
        status = count(result.get("api_error_status"))
        return failure_of_status(status, words) if status else _failure_of_words(words)
    if "{" not in text and _LIMIT.search(words):
        return _failure_of_words(words)
    return None


def _without_result(ended: Ended) -> Failure:
    words = " ".join((ended.stderr or ended.stdout).split())[-300:]
    failure = _failure_of_words(words)
    if failure.kind != "error":
        return failure
    # A version that lacks one of our flags will lack it next time too.
    kind = "setup" if "unknown option" in words else failure.kind
    return Failure(kind, f"no final result: claude exited with code {ended.code}. {words}".strip())


def _call(request: Request) -> Reply:
    command = [
        *(_program(request), "-p", "--safe-mode", "--strict-mcp-config", "--tools", "", "--no-session-persistence"),
        *("--model", request.model, "--system-prompt", SYSTEM_PROMPT, "--json-schema", json.dumps(request.schema)),
        *("--output-format", "stream-json", "--verbose"),
    ]
    env = {name: value for name, value in request.env.items() if name not in _PARENT_SESSION} | _CHILD_ENVIRONMENT
    try:
        ended = run_child(command, request.prompt, env, request.timeout)
    except OSError as error:
        return Reply(failure=Failure("setup", f"claude could not be started: {error.strerror}"))
    events = tuple(_events(ended.stdout))
    result = next((event for event in reversed(events) if event.get("type") == "result"), None)
    if result is None:
        return Reply(failure=timed_out(request) if ended.code is None else _without_result(ended), events=events)
    structured = result.get("structured_output")
    text = str(result.get("result") or "") if structured is None else json.dumps(structured, ensure_ascii=False)
    return Reply(text, _usage(result), _failure(result, text), events)


BACKEND = Backend("sonnet", _check, _call)
