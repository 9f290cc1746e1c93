"""What the two HTTP back ends share."""

import re
from collections.abc import Callable
from dataclasses import replace
from importlib.util import find_spec
from types import ModuleType

from hardwon.errors import Unavailable
from hardwon.llm.calls import Event, Failure, NoCall, Reply, Request, failure_of_status, timed_out
from hardwon.llm.deadlines import within
from hardwon.proxies import prepare_proxies

# No server's context is smaller, so a lower count is one of something else, such as the tokens that were not cached.
_SMALLEST_CONTEXT = 1024
# A tokeniser spends at least one token on each of these, but for a few that it joins to a word.
_PIECE = re.compile(r"[^\W\d_]+|\d+|[^\w\s]+(?!\w)")
_LEAST_TOKENS_A_PIECE = 0.85


def require_sdk(name: str) -> None:
    """Raise unless the SDK is installed, and can make a client in this environment."""
    if find_spec(name) is None:
        raise NoCall(f"The {name} back end needs its SDK.", f"Install hardwon with the extra: hardwon[{name}].")
    try:
        prepare_proxies()
    except Unavailable as error:
        raise NoCall(error.message, error.hint) from None


def _attempt(sdk: ModuleType, request: Request, send: Callable[[], Reply]) -> Reply:
    """Both SDKs give their errors the same names."""
    try:
        return within(request.timeout, send)
    except (TimeoutError, sdk.APITimeoutError):
        failure = timed_out(request)
    except sdk.APIConnectionError as error:
        failure = Failure("setup", f"the back end could not be reached: {error.__cause__ or error}")
    except sdk.APIStatusError as error:
        detail = error.body.get("error", error.body) if isinstance(error.body, dict) else None
        message = detail.get("message") if isinstance(detail, dict) else detail
        failure = failure_of_status(error.status_code, str(message or error.message))
    except (sdk.APIError, ValueError, TypeError, AttributeError, IndexError, RecursionError):
        # The SDKs do not validate a 200, so a proxy's web page shows up as a missing attribute.
        failure = Failure("error", "the reply was not in this API's format; check llm.base_url")
    return Reply(failure=failure)


def _cut_short(request: Request, reply: Reply) -> Failure | None:
    """A server such as Ollama drops what its context cannot hold and answers anyway. Only its token count shows it."""
    read, least = reply.usage.input_tokens, len(_PIECE.findall(request.prompt))
    if read < _SMALLEST_CONTEXT or read >= _LEAST_TOKENS_A_PIECE * least:
        return None
    return Failure(
        "setup",
        f"the prompt was cut short: the server read {read:,} tokens of more than {round(least, -2):,}. "
        "Give the model a context of 32,000 tokens (for Ollama, set OLLAMA_CONTEXT_LENGTH)",
    )


def exchange(sdk: ModuleType, request: Request, send: Callable[[], Reply]) -> Reply:
    """One call under the deadline, with the trace lines that `claude` would have printed for it."""
    reply = _attempt(sdk, request, send)
    reply = replace(reply, failure=_cut_short(request, reply) or reply.failure)
    events: list[Event] = [{"type": "system", "subtype": "init", "model": request.model}]
    if reply.text:
        content = [{"type": "text", "text": reply.text}]
        events.append({"type": "assistant", "message": {"role": "assistant", "content": content}})
    events.append(
        {
            "type": "result",
            "is_error": reply.failure is not None,
            "result": reply.failure.reason if reply.failure else reply.text,
            "usage": {"input_tokens": reply.usage.input_tokens, "output_tokens": reply.usage.output_tokens},
        }
    )
    return replace(reply, events=tuple(events))
