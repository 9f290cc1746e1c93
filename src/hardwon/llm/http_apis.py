"""What the two HTTP back ends share."""

from collections.abc import Callable
from dataclasses import replace
from importlib.util import find_spec
from types import ModuleType

from hardwon.llm.calls import Event, Failure, NoCall, Reply, Request, failure_of_status, timed_out
from hardwon.llm.deadlines import within


def require_sdk(name: str) -> None:
    if find_spec(name) is None:
        raise NoCall(f"The {name} back end needs its SDK.", f"Install hardwon with the extra: hardwon[{name}].")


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


def exchange(sdk: ModuleType, request: Request, send: Callable[[], Reply]) -> Reply:
    """One call under the deadline, with the trace lines that `claude` would have printed for it."""
    reply = _attempt(sdk, request, send)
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
