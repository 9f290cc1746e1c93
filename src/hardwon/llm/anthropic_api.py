"""Anthropic's Messages API."""

from hardwon.llm.calls import SYSTEM_PROMPT, Backend, Failure, NoCall, Reply, Request, Usage, count
from hardwon.llm.http_apis import exchange, require_sdk

_ADDRESS = "https://api.anthropic.com"
_MOST_OUTPUT_TOKENS = 16_000

_STOPS: dict[str | None, Failure] = {
    "refusal": Failure("refused", "the model refused to answer"),
    "max_tokens": Failure("cut_off", "the answer was cut off at the output limit"),
    "model_context_window_exceeded": Failure("cut_off", "the answer was cut off by the model's context window"),
}


def _check(request: Request) -> None:
    require_sdk("anthropic")
    if not (request.env.get("ANTHROPIC_API_KEY") or request.env.get("ANTHROPIC_AUTH_TOKEN")):
        raise NoCall("The anthropic back end has no key.", "Set ANTHROPIC_API_KEY in the environment.")


def _call(request: Request) -> Reply:
    import anthropic

    key = request.env.get("ANTHROPIC_API_KEY") or None
    # Whatever is left unset here, the SDK takes from this process's environment, which is not the caller's.
    client = anthropic.Anthropic(
        api_key=key,
        auth_token=None if key else request.env["ANTHROPIC_AUTH_TOKEN"],
        base_url=request.base_url or request.env.get("ANTHROPIC_BASE_URL") or _ADDRESS,
        timeout=request.timeout,
        max_retries=0,
    )

    def send() -> Reply:
        message = client.messages.create(
            model=request.model,
            max_tokens=_MOST_OUTPUT_TOKENS,
            system=SYSTEM_PROMPT,
            messages=[{"role": "user", "content": request.prompt}],
        )
        usage = Usage()
        if used := message.usage:
            read = (used.input_tokens, used.cache_creation_input_tokens, used.cache_read_input_tokens)
            usage = Usage(sum(map(count, read)), count(used.output_tokens))
        return Reply(
            "".join(block.text for block in message.content if block.type == "text"),
            usage,
            _STOPS.get(message.stop_reason),
        )

    with client:
        return exchange(anthropic, request, send)


BACKEND = Backend("claude-sonnet-5-6", _check, _call)
