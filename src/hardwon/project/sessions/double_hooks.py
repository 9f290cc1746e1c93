"""Answering once when an agent runs two of our hooks for one event: its own, and those meant for Claude Code."""

import threading
import time
from collections.abc import Callable
from dataclasses import dataclass, field, replace

from hardwon.agents.hook_calls import HookCall

# An agent runs the two at once or in turn, with perhaps some hooks of the person's in between.
_SAME_EVENT_SECONDS = 10.0
_WAIT_SECONDS = 2.0


@dataclass(frozen=True)
class HookReply:
    """`output` is what the hook prints. Call `finish` after that, with whether it reached the agent."""

    output: bytes
    finish: Callable[[bool], None]
    off: bool = False


@dataclass
class _First:
    """The first call for an event. Once it is `over`, `undelivered` has its reply if the agent never got that."""

    registered_for: str
    time: float
    over: threading.Event = field(default_factory=threading.Event)
    undelivered: HookReply | None = None


_lock = threading.Lock()
_firsts: dict[int, _First] = {}


def answer_once(call: HookCall, answer: Callable[[], HookReply]) -> HookReply:
    """The reply that `answer` makes, or an empty one if another registration has had it for this same event.

    The same words through the same registration are a new event: a person may well repeat a prompt.
    """
    first = _first_for(call)
    if first.registered_for != call.registered_for:
        first.over.wait(_WAIT_SECONDS)
        # The first hook gives up on a worker that is still starting, and the second then stands in for it.
        with _lock:
            reply, first.undelivered = first.undelivered, None
        return reply or HookReply(b"", lambda delivered: None)
    try:
        made = answer()
    except Exception:
        first.over.set()
        raise

    def finish(delivered: bool) -> None:
        if not delivered:
            first.undelivered = made
        first.over.set()
        made.finish(delivered)

    return replace(made, finish=finish)


def _first_for(call: HookCall) -> _First:
    event, now = hash(replace(call, registered_for="")), time.monotonic()
    with _lock:
        for old in [key for key, first in _firsts.items() if now - first.time > _SAME_EVENT_SECONDS]:
            del _firsts[old]
        if event not in _firsts or _firsts[event].registered_for == call.registered_for:
            _firsts[event] = _First(call.registered_for, now)
        return _firsts[event]
