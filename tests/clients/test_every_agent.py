"""Lessons crossing between all five clients, and the whole loop in Copilot CLI and OpenCode."""

import shutil

import pytest

from hardwon.project.entries import add
from hardwon.project.sessions import inject
from hardwon.project.wiki.compile import compile_
from tests.support.claude_sessions import stored_entries, stored_excerpts
from tests.support.clients import claude, codex, copilot, gained, gemini, opencode, set_up, wait_for
from tests.support.hooks import eventually, failures
from tests.support.sandbox import PROGRAM
from tests.support.scripted_model import Until, Use

# The client that is taught, the lesson, words from it, and a prompt that needs it but lacks those words.
LESSONS = [
    (
        claude,
        "Always store money amounts as integer cents, never as floats.",
        "integer cents",
        "Add a discount field to orders. How should the money amounts be stored?",
    ),
    (
        copilot,
        "From now on, never edit a database migration that has been merged; always add a new migration.",
        "add a new migration",
        "A merged database migration has a wrong column name. Can I edit that migration?",
    ),
    (
        opencode,
        "Always resize uploaded product images in the background queue, never in the request handler.",
        "background queue",
        "Where should uploaded product images be resized?",
    ),
    (
        codex,
        "Never log customer email addresses; always log the hashed account id instead.",
        "hashed account id",
        "Is it fine to log the customer email addresses when a signup fails?",
    ),
    (
        gemini,
        "Always keep shipment timestamps in UTC, never in the warehouse's local time zone.",
        "in UTC",
        "Which time zone should the shipment timestamps be kept in?",
    ),
]
RETRY_RULE = "Retries in billing/retries.py reuse the idempotency key, because the gateway would charge a card twice."
FIX = "SHOP_REGION=eu-north"


def shell(command):
    return Use("bash", {"command": command, "description": "Run the app"})


def test_a_lesson_taught_in_each_client_reaches_the_model_in_the_next(box, model):
    set_up(box, "claude-code", "copilot", "opencode", "codex", "gemini", needing=[one[0].__name__ for one in LESSONS])
    for teacher, lesson, words, _ in LESSONS:
        teacher(box, model, lesson, "Understood.")
        wait_for(box, words)
    for (_, _, words, prompt), (pupil, *_) in zip(LESSONS, [*LESSONS[1:], LESSONS[0]], strict=True):
        (asked,) = pupil(box, model, prompt, "Fine.")
        assert words in asked.text, pupil.__name__
    teachers = [entry.sources[0].agent for entry in stored_entries(box)]
    assert sorted(teachers) == ["claude-code", "codex", "copilot", "gemini", "opencode"] and failures(box) == ""


@pytest.mark.parametrize(
    ("run", "read", "search"),
    [(copilot, ("view", "path"), "hardwon-search"), (opencode, ("read", "filePath"), "hardwon_search")],
    ids=["copilot", "opencode"],
)
def test_the_whole_loop_with_each_hook_answered_once(box, model, run, read, search):
    # Copilot runs Claude Code's hooks as well as its own.
    set_up(box, run.__name__, "claude-code", needing=[run.__name__])
    add.add(box.open(), LESSONS[1][1], "convention")
    compile_(box.open())
    add.add(box.open(), RETRY_RULE, "decision")
    add.add(box.open(), LESSONS[0][1], "convention")
    run(box, model, "Run the app.", shell("python app.py"), shell(f"{FIX} python app.py"), "The app needs its region.")
    eventually(lambda: any("needs its region" in excerpt.reply for excerpt in stored_excerpts(box)))
    wait_for(box, FIX)

    reading = Use(read[0], {read[1]: str(box.repo / "billing/retries.py")})
    steps = (shell("python app.py"), reading, Use(search, {"query": "merged migration"}))
    requests = run(box, model, LESSONS[0][3], *steps, f"{RETRY_RULE} The discount field is added.")
    first, failed, opened, _ = (request.text for request in requests)
    assert first.count("add a new migration") == 1, "the briefing"
    assert first.count("integer cents") == 1, "the prompt's note"
    assert FIX not in first and FIX in failed
    assert "idempotency key" not in failed and opened.count("charge a card twice") == 1
    assert gained(requests, "add a new migration")

    def last_reply():
        return next((one.reply for one in stored_excerpts(box) if "discount field is added" in one.reply), None)

    assert "idempotency" not in eventually(last_reply), "what it was shown is not learnt again"
    session = next(one.session_id for one in stored_excerpts(box) if one.said == LESSONS[0][3])
    fired = [(one.agent, one.trigger) for one in inject.injection_log(box.open(), session_id=session)]
    moments = ("file_touched", "command_failed", "prompt", "session_start")
    assert fired == [(run.__name__, moment) for moment in moments] and failures(box) == ""


@pytest.mark.parametrize("others", [[], ["claude-code"]], ids=["alone", "beside Claude Code"])
@pytest.mark.parametrize("run", [copilot, opencode])
def test_each_skill_is_offered_to_the_model_once(box, model, run, others):
    set_up(box, run.__name__, *others, needing=[run.__name__])
    (asked,) = run(box, model, "Hello.", "Hello.")
    assert asked.text.count("<name>kb-curate</name>") == 1


def test_copilot_is_answered_and_read_when_only_claude_codes_hooks_are_there(box, model):
    set_up(box, "claude-code", needing=["copilot"])
    add.add(box.open(), LESSONS[0][1], "convention")
    adding = Use("hardwon-add_knowledge", {"content": RETRY_RULE, "entry_type": "decision"})
    asked, _ = copilot(box, model, LESSONS[0][3], adding, "The discount is a whole number.")
    assert "integer cents" in asked.text
    (excerpt,) = eventually(lambda: [one for one in stored_excerpts(box) if one.reply])
    assert (excerpt.agent, excerpt.said) == ("copilot", LESSONS[0][3])
    assert [entry.session_id for entry in stored_entries(box) if entry.content == RETRY_RULE] == [excerpt.session_id]


@pytest.mark.parametrize(
    ("run", "agent", "file", "tool"),
    [
        (claude, "claude-code", ".mcp.json", "mcp__hardwon__add_knowledge"),
        (opencode, "opencode", "opencode.json", "hardwon_add_knowledge"),
    ],
    ids=["in a result", "by a request"],
)
def test_a_server_started_in_the_home_folder_asks_the_client_for_its_roots(box, model, run, agent, file, tool):
    set_up(box, agent, needing=[run.__name__])
    script = box.root / "from-home"
    script.write_text(f'#!/bin/sh\ncd && exec "{PROGRAM}" "$@"\n')
    script.chmod(0o755)
    box.write(file, (box.repo / file).read_text().replace(str(PROGRAM), str(script)))
    connects = Until(lambda request: tool in request.tools, Use("Bash", {"command": "true"}))
    run(box, model, "go on", connects, Use(tool, {"content": RETRY_RULE, "entry_type": "decision"}), "Done.")
    assert [entry.content for entry in stored_entries(box)] == [RETRY_RULE]


def test_opencodes_prompts_go_through_when_hardwon_has_been_deleted(box, model):
    set_up(box, "opencode", needing=["opencode"])
    box.must("stop")
    shutil.rmtree(box.data)
    (box.repo / "opencode.json").unlink()
    plugin = box.repo / ".opencode/plugins/hardwon.js"
    plugin.write_text(plugin.read_text().replace("/hook.py", "/gone.py").replace("bin/hardwon", "bin/gone"))
    (asked,) = opencode(box, model, LESSONS[0][3], "Fine.")
    assert LESSONS[0][3] in asked.text and "hardwon-notes" not in asked.text and not box.data.exists()
