"""Chat completions, as OpenAI and the servers that imitate it offer them."""

from hardwon.llm.calls import SYSTEM_PROMPT, Backend, Failure, NoCall, Reply, Request, Usage, count
from hardwon.llm.http_apis import exchange, require_sdk

_ADDRESS = "https://api.openai.com/v1"

_STOPS = {
    "content_filter": Failure("refused", "the model refused to answer"),
    "length": Failure("cut_off", "the answer was cut off at the output limit or the context window"),
}


def _address(request: Request) -> str:
    return request.base_url or request.env.get("OPENAI_BASE_URL") or _ADDRESS


def _check(request: Request) -> None:
    require_sdk("openai")
    if _address(request) == _ADDRESS and not request.env.get("OPENAI_API_KEY"):
        raise NoCall(
            "The openai back end has no key.",
            "Set OPENAI_API_KEY in the environment, or llm.base_url for a server that needs none.",
        )


def _call(request: Request) -> Reply:
    import openai

    client = openai.OpenAI(
        # A local server wants no key, but given none the SDK would take this process's.
        api_key=request.env.get("OPENAI_API_KEY") or "none",
        organization=request.env.get("OPENAI_ORG_ID"),
        project=request.env.get("OPENAI_PROJECT_ID"),
        base_url=_address(request),
        timeout=request.timeout,
        max_retries=0,
    )

    def send() -> Reply:
        # No output limit or response format: compatible servers disagree on both, and reject what they do not know.
        completion = client.chat.completions.create(
            model=request.model,
            messages=[{"role": "system", "content": SYSTEM_PROMPT}, {"role": "user", "content": request.prompt}],
        )
        choice, used = completion.choices[0], completion.usage
        return Reply(
            str(choice.message.content or ""),
            Usage(count(used.prompt_tokens), count(used.completion_tokens)) if used else Usage(),
            _STOPS.get("content_filter" if choice.message.refusal else choice.finish_reason),
        )

    with client:
        return exchange(openai, request, send)


BACKEND = Backend(None, _check, _call)
