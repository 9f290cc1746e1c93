"""One contract for both HTTP back ends, through their real SDKs."""

import json
import threading
from contextlib import suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

from hardwon.llm import backends, ledger
from hardwon.llm.calls import NoCall, Usage
from hardwon.settings import Settings

KEYS = {"ANTHROPIC_API_KEY": "callers-key", "OPENAI_API_KEY": "callers-key"}
STOPS = {
    "anthropic": {"end": "end_turn", "cut_off": "max_tokens", "refused": "refusal"},
    "openai": {"end": "stop", "cut_off": "length", "refused": "content_filter"},
}


class Handler(BaseHTTPRequestHandler):
    def log_message(self, *line):
        pass

    def do_POST(self):
        api = self.server.api
        api.seen.append((self.path, self.headers, json.loads(self.rfile.read(int(self.headers["Content-Length"])))))
        self.send_response(api.status)
        self.send_header("Content-Type", api.content_type)
        self.end_headers()
        with suppress(OSError):
            while api.drips and not api.over.wait(0.1):
                self.wfile.write(b" ")
            self.wfile.write(api.body.encode())


class Api:
    def __init__(self, name, ws, url):
        self.name, self.ws, self.url = name, ws, url
        self.seen, self.drips, self.over = [], False, threading.Event()
        self.answers("{}")

    def sends(self, body, status=200, content_type="application/json"):
        self.body, self.status, self.content_type = body, status, content_type

    def answers(self, text, stop="end", refusal=None, read=120):
        stop = STOPS[self.name][stop]
        if self.name == "anthropic":
            blocks = [{"type": "thinking", "thinking": "Hm.", "signature": "s"}, {"type": "text", "text": text}]
            body = {"content": blocks, "stop_reason": "refusal" if refusal else stop}
            usage = {"input_tokens": read, "output_tokens": 7}
        else:
            body = {"choices": [{"message": {"content": text, "refusal": refusal}, "finish_reason": stop}]}
            usage = {"prompt_tokens": read, "completion_tokens": 7}
        self.sends(json.dumps(body | {"usage": usage}))

    def call(self, env=KEYS, prompt="Zoë's prompt", **settings):
        chosen = Settings(**{"llm_backend": self.name, "llm_model": "m1", "llm_base_url": self.url} | settings)
        return backends.call(self.ws.db, chosen, env, "proposal", prompt, {})

    def spend(self):
        with self.ws.db.read() as tx:
            return ledger.spend(tx, 50)


@pytest.fixture(params=["anthropic", "openai"])
def api(request, ws):
    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        server.api = Api(request.param, ws, f"http://127.0.0.1:{server.server_port}")
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield server.api
        server.api.over.set()
        server.shutdown()


def test_an_answer_comes_with_its_usage_and_trace_lines_and_enters_the_ledger(api):
    api.answers('{"a": "部署"}')
    reply = api.call()
    assert (reply.text, reply.failure, reply.usage) == ('{"a": "部署"}', None, Usage(120, 7))
    assert [event["type"] for event in reply.events] == ["system", "assistant", "result"]
    [(_, _, body)] = api.seen
    assert (body["model"], body["messages"][-1]["content"]) == ("m1", "Zoë's prompt")
    assert "tools" not in body
    today = api.spend().today
    assert (today.calls, today.input_tokens, today.output_tokens) == (1, 120, 7)


def test_the_key_is_the_callers_and_not_the_processs(api, monkeypatch):
    for name in KEYS:
        monkeypatch.setenv(name, "workers-key")
    api.call()
    headers = str(api.seen[0][1])
    assert "callers-key" in headers
    assert "workers-key" not in headers


def test_a_caller_with_no_key_does_not_borrow_the_processs(api, monkeypatch):
    for name in KEYS:
        monkeypatch.setenv(name, "workers-key")
    if api.name == "anthropic":
        with pytest.raises(NoCall, match="ANTHROPIC_API_KEY"):
            api.call(env={})
        assert api.spend().today.calls == 0
    else:
        assert api.call(env={}).failure is None
        assert "workers-key" not in str(api.seen[0][1])


@pytest.mark.parametrize(
    ("status", "message", "kind"),
    [
        (429, "Slow down.", "limit"),
        (402, "Pay up.", "limit"),
        (400, "Your credit balance is too low.", "limit"),
        (529, "Overloaded.", "limit"),
        (401, "Bad key.", "setup"),
        (404, "No such model.", "setup"),
        (400, "The prompt is too long.", "error"),
        (500, "Oops.", "error"),
    ],
)
def test_an_error_is_named_and_never_retried(api, status, message, kind):
    api.sends(json.dumps({"error": {"type": "some_error", "message": message}}), status)
    failure = api.call().failure
    assert failure.kind == kind
    assert message in failure.reason
    assert len(api.seen) == 1
    assert api.spend().last_failure == kind


@pytest.mark.parametrize("stop", ["cut_off", "refused"])
def test_an_unfinished_answer_fails_though_it_parses_and_its_tokens_count(api, stop):
    api.answers("{}", stop)
    assert api.call().failure.kind == stop
    assert api.spend().today.input_tokens == 120


@pytest.mark.parametrize(("read", "cut"), [(2048, True), (4096, True), (5400, False), (0, False)])
def test_an_answer_to_a_prompt_that_the_server_cut_short_fails(api, read, cut):
    api.answers("{}", read=read)
    failure = api.call(prompt="The outbox checks the list before it sends.        \n" * 600).failure
    assert bool(failure) == cut
    assert not cut or "OLLAMA_CONTEXT_LENGTH" in failure.reason


def test_a_refusal_in_words_fails(api):
    api.answers("", refusal="I cannot help with that.")
    assert api.call().failure.kind == "refused"


@pytest.mark.parametrize(
    ("body", "content_type"),
    [
        ("<html>Sign in</html>", "text/html"),
        ("{", "application/json"),
        ("[]", "application/json"),
        ('{"choices": [], "content": 3}', "application/json"),
    ],
)
def test_a_reply_in_another_format_fails_clearly(api, body, content_type):
    api.sends(body, content_type=content_type)
    assert "llm.base_url" in api.call().failure.reason


def test_the_deadline_holds_against_a_server_that_keeps_sending_blanks(api):
    api.drips = True
    assert api.call(llm_timeout=1).failure.kind == "timeout"


def test_the_daily_cap_counts_failed_calls_and_lifts_the_next_day(api, box):
    api.sends("{}", 500)
    api.call(llm_daily_calls=1)
    with pytest.raises(NoCall, match="daily cap"):
        api.call(llm_daily_calls=1)
    assert len(api.seen) == 1
    box.clock.advance(days=1)
    api.call(llm_daily_calls=1)
    assert (api.spend().today.calls, api.spend().last_30_days.calls) == (1, 2)
