import json
import os
from functools import partial

import pytest

from hardwon.project.entries import lifecycle
from hardwon.project.sessions import hook
from hardwon.project.workspace import open_workspace
from tests.support import keys
from tests.support.claude_sessions import ClaudeSession
from tests.support.hooks import payload
from tests.support.mcp import call_tool, listed_tools

RULE = "Payment webhooks are verified in api/webhooks.py with the raw body, because parsing changes the signature."


@pytest.fixture
def call(box):
    return partial(call_tool, box)


def test_eleven_tools_fit_in_eight_thousand_characters():
    tools = listed_tools()
    listed = [tool.model_dump(mode="json", by_alias=True, exclude_none=True) for tool in tools]
    assert len(tools) == 11
    assert len(json.dumps(listed)) < 8000


def test_what_an_agent_adds_is_found_at_once_and_marked_unreviewed(call):
    assert "K001" in call("add_knowledge", content=RULE, entry_type="convention")
    for tool in ("search", "search_project_knowledge"):
        found = call(tool, query="webhook signature")
        assert "[K001]" in found and "raw body" in found and "unreviewed" in found
    assert "No results" in call("search_project_knowledge", query="webhook signature", entry_type="bug")
    assert "raw body" in call("ask_project", question="How are payment webhooks verified?")
    assert "raw body" in call("detail", id=1)
    assert "Pending claims (1)" in call("get_project_context")


def test_the_writer_is_told_of_redaction(call):
    reply = call(
        "add_knowledge", content=f"The deploy bot in ci/deploy.yml uses {keys.github_token()}.", entry_type="discovery"
    )
    assert "edacted" in reply
    assert keys.github_token() not in call("detail", id="K001")


def test_useful_counts_once_in_a_session(call, box):
    call("add_knowledge", content=RULE, entry_type="convention")
    for session in ("one", "one", "two"):
        call("feedback", meta={"sessionId": session}, id="K001", type="useful", content="It saved a search.")
    assert lifecycle.get_entry(box.open(), 1).confidence == pytest.approx(0.9)


def test_the_session_follows_claude_codes_clear_and_no_other_agent_borrows_it(call, box):
    box.env["CLAUDE_CODE_SESSION_ID"] = "first"
    call("add_knowledge", agent="claude-code", content=RULE, entry_type="convention")
    for process, session in ((os.getppid(), "cleared"), (os.getppid() + 1, "another window")):
        started = hook.read("claude-code", payload(box, "SessionStart", session, source="clear"))
        hook.fire(open_workspace(box.repo, env=box.env | {"CLAUDE_PID": str(process)}), started).finish(True)
    call("add_knowledge", agent="claude-code", content="Reports in jobs/nightly.py run at two.", entry_type="decision")
    call("add_knowledge", content="Thumbnails in media/resize.py are made on upload.", entry_type="decision")
    first, second, third = (lifecycle.get_entry(box.open(), number).session_id for number in (1, 2, 3))
    assert (first, second) == ("first", "cleared") and third not in (first, second)


def test_a_result_says_nothing_twice(call, box):
    ClaudeSession(box).user("Why do the webhook tests fail?").agent("The webhook body was parsed too early.")
    box.must("sync")
    call("add_knowledge", content=RULE, entry_type="convention")
    found = call("search", query="webhook tests fail")
    assert (found.count("convention"), found.count("Why do the webhook tests fail")) == (1, 1)


def test_pages_health_and_compile(call, box):
    call("add_knowledge", content=RULE, entry_type="convention")
    assert "1 pending" in call("get_knowledge_health")
    assert "Created releasing" in call("update_wiki_page", slug="releasing", content="Tag, then push. See K001.")
    assert "Compiled 1" in call("compile_knowledge_base")
    assert "nothing changed" in call("compile_knowledge_base")
    assert {"coding-conventions", "releasing"} <= {line.split(":")[0] for line in call("list_wiki_pages").splitlines()}
    assert "Tag, then push" in call("detail", id="releasing")
    assert "Score 100/100" in call("get_knowledge_health")
    assert list(box.repo.glob(".ai/knowledge-base/nodes/practice/*.md"))


@pytest.mark.parametrize(
    ("tool", "arguments", "cause"),
    [
        ("detail", {"id": "K999"}, "K999"),
        ("search", {"query": "x", "limit": 21}, "limit"),
        ("search", {"query": "x", "project": "/no/such/place"}, "/no/such/place"),
        ("add_knowledge", {"content": "x" * 70_000, "entry_type": "bug"}, "64 KB"),
        ("update_wiki_page", {"slug": "../x", "content": "text"}, "slug"),
    ],
)
def test_a_failure_is_an_error_that_names_its_cause(call, tool, arguments, cause):
    assert cause in call(tool, fails=True, **arguments)
