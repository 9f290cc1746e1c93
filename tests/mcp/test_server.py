"""The protocol, which project a call reaches, and the installed program with and without its worker."""

import json
import subprocess
import sys
from pathlib import Path

import anyio
import pytest
from hypothesis import given
from hypothesis import strategies as st
from mcp import Client, StdioServerParameters

from hardwon.mcp import server
from hardwon.project.entries import add
from hardwon.project.install import init
from hardwon.store import projects
from hardwon.worker import client
from tests.support.claude_sessions import ClaudeSession, stored_entries, stored_excerpts
from tests.support.hooks import eventually, set_up
from tests.support.mcp import call_tool, listed_tools, start_server
from tests.support.sandbox import PROGRAM

RULE = "Payment webhooks are verified in api/webhooks.py with the raw body, because parsing changes the signature."
ADD = {"content": RULE, "entry_type": "convention"}
BOTH_GENERATIONS = pytest.mark.parametrize("mode", ["auto", "legacy"])
PER_REQUEST = {
    "_meta": {"io.modelcontextprotocol/protocolVersion": "2026-07-28", "io.modelcontextprotocol/clientCapabilities": {}}
}


def request(number, method, **parameters):
    return json.dumps({"jsonrpc": "2.0", "id": number, "method": method, "params": parameters}).encode() + b"\n"


def initialize(number, version="2025-11-25", **capabilities):
    return request(number, "initialize", protocolVersion=version, capabilities=capabilities, clientInfo={"name": "x"})


def exchange(*lines, directory=".", env=None):
    """All that a server says to these lines."""
    to_server, from_server = start_server(directory, env or {})
    with to_server:
        to_server.write(b"".join(lines))
    with from_server:
        return [json.loads(line) for line in from_server]


def other_repository(box, name="other"):
    box.git("init", "-q", str(box.root / name))
    return box.root / name


def test_every_parameter_of_the_first_release_has_the_schema_that_it_had():
    first = json.loads((Path(__file__).parents[1] / "fixtures/format-1/tools.json").read_text())
    today = {tool.name: tool.input_schema for tool in listed_tools()}
    for name, schema in first.items():
        assert today[name].get("required") == schema.get("required")
        assert {key: today[name]["properties"][key] for key in schema["properties"]} == schema["properties"]


def test_the_descriptions_say_what_the_instructions_do():
    described = {tool.name: tool.description for tool in listed_tools()}
    assert "memory" in described["search"] and "not orders" in described["search"] and "`detail`" in described["search"]
    assert "get_knowledge_health" in described["add_knowledge"] and "consent" in described["compile_knowledge_base"]


@BOTH_GENERATIONS
def test_started_in_the_home_folder_it_works_in_the_folder_that_the_agent_has_open(box, mode):
    call_tool(box, "add_knowledge", cwd=box.home, roots=[box.home, box.repo], mode=mode, **ADD)
    assert [entry.content for entry in stored_entries(box)] == [RULE]
    assert "raw body" in call_tool(box, "search", cwd=box.home, roots=[box.repo], mode=mode, query="webhooks")


@pytest.mark.parametrize("where", ["home", "home in git", "plain folder", "above home"])
def test_with_no_project_the_error_names_the_folder_and_nothing_is_filed(box, where):
    folder = {"plain folder": box.home / "Downloads", "above home": box.root}.get(where, box.home)
    folder.mkdir(exist_ok=True)
    if where == "home in git":
        box.git("init", "-q", str(box.home))
    for tool, arguments in (("add_knowledge", ADD), ("search", {"query": "webhooks"})):
        said = call_tool(box, tool, cwd=folder, roots=[box.root / "gone"], fails=True, **arguments)
        assert f"{folder} is not in a repository" in said and str(box.root / "gone") in said
    assert projects.every(box.store) == []


def test_a_search_that_names_its_project_needs_none_here(box):
    call_tool(box, "add_knowledge", **ADD)
    for project in ("all", str(box.repo)):
        assert "raw body" in call_tool(box, "search", cwd=box.home, query="webhooks", project=project)


@pytest.mark.parametrize("made_by", ["init", "add"])
def test_a_plain_folder_is_a_project_once_a_person_has_made_it_one(box, made_by):
    (inner := box.root / "notes/drafts").mkdir(parents=True)
    if made_by == "init":
        init.set_up(inner.parent, box.env, ["windsurf"])
    else:
        add.add(box.open(inner.parent), "Drafts in drafts/ are named by their date, oldest first.", "convention")
    assert "as a claim" in call_tool(box, "add_knowledge", cwd=inner, **ADD)


def test_among_several_roots_the_servers_own_wins_and_then_the_one_that_is_set_up(box):
    other, third = other_repository(box), other_repository(box, "third")
    set_up(box)
    call_tool(box, "add_knowledge", **ADD)

    def finds(cwd, *roots):
        return "raw body" in call_tool(box, "search_project_knowledge", cwd=cwd, roots=roots, query="webhooks")

    assert finds(box.home, other, box.repo) and finds(third, other, box.repo)
    assert not finds(other, box.repo, other) and not finds(box.repo, other)
    assert finds(box.repo) and finds(box.repo, box.home)


def test_a_client_that_never_gives_its_roots_is_served_and_not_asked_again(box, monkeypatch):
    monkeypatch.setattr(server, "ROOTS_SECONDS", 0.01)
    to_server, from_server = start_server(box.repo, box.env)
    with to_server, from_server:
        to_server.write(initialize(0, roots={}) + request(1, "tools/call", name="list_wiki_pages"))
        _, asked, answer = (json.loads(from_server.readline()) for _ in range(3))
        to_server.write(request(2, "tools/call", name="list_wiki_pages"))
        assert (asked["method"], answer["result"]["isError"]) == ("roots/list", False)
        assert json.loads(from_server.readline())["id"] == 2


def test_an_initialize_that_follows_a_discover_is_accepted(box):
    lines = (request(0, "server/discover", **PER_REQUEST), initialize(1), request(2, "tools/list"))
    found, opened, listed, called = exchange(
        *lines, request(3, "tools/call", name="list_wiki_pages"), directory=box.repo, env=box.env
    )
    assert found["result"]["supportedVersions"] == ["2026-07-28"]
    assert opened["result"]["protocolVersion"] == "2025-11-25" and "memory" in opened["result"]["instructions"]
    assert len(listed["result"]["tools"]) == 11 and called["result"]["isError"] is False


def test_versions_are_agreed_or_refused_with_those_on_offer():
    future = {"_meta": {"io.modelcontextprotocol/protocolVersion": "2099-01-01"}}
    old, unknown, refused = exchange(initialize(0, "2024-11-05"), initialize(1, "1.0"), request(2, "ping", **future))
    assert (old["result"]["protocolVersion"], unknown["result"]["protocolVersion"]) == ("2024-11-05", "2025-11-25")
    assert refused["error"]["code"] == -32022 and "2026-07-28" in refused["error"]["data"]["supported"]


@pytest.mark.parametrize(
    ("line", "code"),
    [
        (b"not json\n", -32700),
        (b"[" * 50_000 + b"\n", -32700),
        (b"[]\n", -32600),
        (b'{"id": 1}\n', -32600),
        (b'{"id": 1, "method": "ping", "params": [1]}\n', -32602),
        (request(1, "tools/call", name="search", arguments=["x"]), -32602),
        (request(1, "completion/complete"), -32601),
    ],
    ids=range(7),
)
def test_a_bad_message_gets_an_error_and_the_server_goes_on(line, code):
    said = exchange(line, b'\n{"method": "notifications/initialized"}\r\n', request("last", "ping"))
    assert [each["error"]["code"] for each in said if each["id"] != "last"] == [code]
    assert {"jsonrpc": "2.0", "id": "last", "result": {}} in said


KEYS = st.sampled_from(["_meta", "name", "arguments", "capabilities", "roots", "clientInfo", "inputResponses", "uri"])
ANYTHING = st.recursive(
    st.none() | st.integers() | st.sampled_from(["", "x", "\ud800", "file://["]),
    lambda inner: st.lists(inner, max_size=2) | st.dictionaries(KEYS, inner, max_size=3),
    max_leaves=6,
)


@given(st.sampled_from(["initialize", "server/discover", "tools/list", "tools/call"]), st.dictionaries(KEYS, ANYTHING))
def test_no_shape_of_parameters_breaks_the_server(method, parameters):
    for answer in exchange(request(1, method, **parameters), request(2, method, **parameters | PER_REQUEST)):
        assert "result" in answer or answer["error"]["code"] == -32602


def test_arguments_are_taken_as_models_write_them(box):
    call_tool(box, "add_knowledge", confidence="0.8", session_id=None, unheard_of=True, **ADD)
    assert stored_entries(box)[0].confidence == 0.8
    assert "raw body" in call_tool(box, "detail", id="1", limit="3")
    assert "`entry_type` is missing" in call_tool(box, "add_knowledge", fails=True, content=RULE)
    assert "decision, convention" in call_tool(box, "add_knowledge", fails=True, content=RULE, entry_type="rule")
    assert "Unknown tool: recall" in call_tool(box, "recall", fails=True)


def test_the_program_catches_up_on_sessions_and_answers_from_the_worker_without_loading_the_library(box):
    set_up(box)
    ClaudeSession(box).user("Why do the webhook tests fail?").agent(RULE)
    imports = box.root / "imports"

    async def session():
        command = f'exec "$0" -X importtime -m hardwon mcp 2>"{imports}"'
        program = StdioServerParameters(command="sh", args=["-c", command, sys.executable], env=box.env, cwd=box.repo)
        async with Client(program) as agent:
            await anyio.to_thread.run_sync(eventually, lambda: stored_excerpts(box))
            await agent.call_tool("add_knowledge", ADD)
            return await agent.call_tool("search", {"query": "webhook"})

    found = anyio.run(session).content[0].text
    assert "[K001]" in found and "[X001]" in found
    loaded = {line.rpartition("|")[2].strip() for line in imports.read_text().splitlines()}
    assert "hardwon.mcp.tools" in loaded and not loaded & {"mcp", "pydantic", "sqlalchemy", "numpy"}


def test_the_program_answers_by_itself_where_no_worker_can_start(box):
    box.data.mkdir()
    (box.data / "run").write_text("a file, where the worker needs a folder")
    lines = initialize(0) + request(1, "tools/call", name="add_knowledge", arguments=ADD)
    done = subprocess.run([PROGRAM, "mcp"], input=lines, env=box.env, cwd=box.repo, capture_output=True, timeout=120)
    assert (done.returncode, done.stderr) == (0, b"")
    assert "K001" in json.loads(done.stdout.splitlines()[1])["result"]["content"][0]["text"]
    assert client.worker_pid(box.env) is None and [entry.content for entry in stored_entries(box)] == [RULE]
