"""The whole loop through the agents' own programs. Every assertion is about what the model was sent."""

import shutil
import uuid

from tests.support.claude_sessions import stored_entries, stored_excerpts
from tests.support.clients import claude, claude_chat, codex, gained, gemini, opencode, set_up, wait_for
from tests.support.scripted_model import Until, Use

REPORT = """## Payment retries

- Card payments are retried by `charge_with_retry` in `billing/retries.py`, which gives up after seven attempts.
- Each retried payment reuses the order's idempotency key, so the gateway never charges a card twice.
"""
MONEY_RULE = "No, that's wrong. Always store money amounts as integer cents, never as floats."
MONEY_PROMPT = "Add a discount field to orders. How should the money amounts be stored?"
FLOAT_PROMPT = "Is it safe to keep the money amounts of an invoice as floats?"
MIGRATION_RULE = "From now on, never edit a database migration that has been merged; always add a new migration."
MIGRATION_PROMPT = "A merged database migration has a wrong column name. Can I edit that migration?"

# Neither client waits long for an MCP server to start.
CLAUDE_CONNECTS = Until(lambda request: "mcp__hardwon__search" in request.tools, Use("Bash", {"command": "true"}))
CODEX_CONNECTS = Until(
    lambda request: "search_project_knowledge" in request.text, Use("tool_search", {"query": "hardwon search"})
)


def test_a_report_and_a_correction_reach_the_next_claude_code_session(box, model):
    set_up(box, "claude-code", needing=["claude"])
    task = {"description": "Find payment retry logic", "prompt": "How are payments retried?"}
    explore = Use("Agent", task | {"subagent_type": "Explore", "run_in_background": False})
    session = str(uuid.uuid4())
    claude(box, model, "Look into billing.", explore, REPORT, "I will keep totals as floats.", session=session)
    claude(box, model, MONEY_RULE, "Understood.", resume=session)
    wait_for(box, "seven attempts", "integer cents")

    (asked,) = claude(box, model, "How many times is a failed card payment retried, and where?", "Seven.")
    assert asked.text.count("gives up after seven attempts") == 1
    (asked,) = claude(box, model, MONEY_PROMPT, "Fine.")
    assert "integer cents" in asked.text
    assert "kb-add" in asked.text

    search = Use("mcp__hardwon__search", {"query": "idempotency key"})
    requests = claude(box, model, "ok continue", CLAUDE_CONNECTS, search, "Done.")
    assert gained(requests, "never charges a card twice")
    assert "integer cents" not in requests[0].text and "seven attempts" not in requests[0].text


def test_what_claude_code_adds_after_clear_belongs_to_the_new_session(box, model):
    set_up(box, "claude-code", needing=["claude"])
    before, after = (
        Use("mcp__hardwon__add_knowledge", {"content": content, "entry_type": "convention"})
        for content in (MONEY_RULE, MIGRATION_RULE)
    )
    claude_chat(box, model, ["go on", "/clear", "go ahead"], CLAUDE_CONNECTS, before, "Done.", after, "Done.")
    sessions = {entry.session_id for entry in stored_entries(box)}
    assert len(sessions) == 2 and sessions == {path.stem for path in box.home.glob(".claude/projects/*/*.jsonl")}


def test_a_command_that_fails_again_in_claude_code_gets_its_fix(box, model):
    set_up(box, "claude-code", needing=["claude"])
    failing, fixed = (Use("Bash", {"command": f"{prefix}python app.py"}) for prefix in ("", "SHOP_REGION=eu-north "))
    claude(box, model, "Run the app.", failing, fixed, "It runs.")
    wait_for(box, "SHOP_REGION=eu-north")

    requests = claude(box, model, "go on", failing, "I see.")
    assert "eu-north" not in requests[0].text and "SHOP_REGION=eu-north" in requests[1].text


def test_a_rule_taught_in_one_agent_reaches_the_others_and_each_calls_our_tools(box, model):
    set_up(box, "claude-code", "codex", "gemini", needing=["claude", "codex", "gemini"])
    codex(box, model, MONEY_RULE, "Understood.")
    claude(box, model, MIGRATION_RULE, "Understood.")
    wait_for(box, "integer cents", "add a new migration")

    requests = claude(
        box, model, MONEY_PROMPT, CLAUDE_CONNECTS, Use("mcp__hardwon__search", {"query": "migration"}), "Fine."
    )
    assert "integer cents" in requests[0].text and gained(requests, "add a new migration")

    requests = gemini(box, model, FLOAT_PROMPT, Use("mcp_hardwon_search", {"query": "migration"}), "Fine by Gemini.")
    assert "integer cents" in requests[0].text and gained(requests, "add a new migration")
    assert "mcp_hardwon_detail" in requests[0].tools and "kb-add" in requests[0].text

    search = Use("search", {"query": "money amounts"}, namespace="mcp__hardwon")
    requests = codex(box, model, MIGRATION_PROMPT, CODEX_CONNECTS, search, "Fine.")
    assert "add a new migration" in requests[0].text and gained(requests, "integer cents")
    assert "kb-add" in requests[0].text
    assert "keywords only" not in requests[-1].text, "Codex passed HF_HOME on, and the scratch home has no model"

    box.must("sync")
    kept = stored_excerpts(box)
    assert {excerpt.agent for excerpt in kept} == {"claude-code", "codex", "gemini"}
    assert not any("hardwon" in excerpt.said + excerpt.reply for excerpt in kept)
    assert [len(entry.sources) for entry in stored_entries(box)] == [1, 1]


def test_codex_and_gemini_get_the_fix_that_the_other_found(box, model):
    set_up(box, "codex", "gemini", needing=["codex", "gemini"])
    shell = [
        Use("run_shell_command", {"command": f"{prefix}python app.py"}) for prefix in ("", "SHOP_REGION=eu-north ")
    ]
    gemini(box, model, "Run the app.", *shell, "It runs.")
    wait_for(box, "SHOP_REGION=eu-north")
    for requests in (
        codex(box, model, "go on", Use("exec_command", {"cmd": "python app.py", "login": False}), "I see."),
        gemini(box, model, "go on", shell[0], "I see."),
    ):
        assert "eu-north" not in requests[0].text and "SHOP_REGION=eu-north" in requests[1].text


def test_a_worktree_made_after_init_has_hooks_and_tools(box, model):
    set_up(box, "claude-code", "codex", needing=["claude", "codex"])
    box.must("add", "Always store money amounts as integer cents, never as floats.", "--type", "convention")
    box.must("add", MIGRATION_RULE, "--type", "convention")
    box.must("sync")
    box.git("worktree", "add", "-q", str(worktree := box.root / "later"))
    requests = claude(box, model, MONEY_PROMPT, CLAUDE_CONNECTS, "Fine.", cwd=worktree)
    assert "integer cents" in requests[0].text and "mcp__hardwon__search" in requests[-1].tools
    assert len(box.json("logs")) == 2, "each hook fires once, though both worktrees' settings name it"
    (asked,) = codex(box, model, MIGRATION_PROMPT, "Fine.", cwd=worktree)
    assert "add a new migration" in asked.text


def test_prompts_still_go_through_when_hardwon_has_been_deleted(box, model):
    set_up(box, "claude-code", "gemini", needing=["claude", "gemini"])
    box.must("stop")
    shutil.rmtree(box.data)
    for name in (".claude/settings.local.json", ".mcp.json", ".gemini/settings.json"):
        text = (box.repo / name).read_text()
        box.write(name, text.replace("/hook.py", "/gone.py").replace("bin/hardwon", "bin/gone"))
    for run in (claude, gemini):
        (asked,) = run(box, model, MONEY_PROMPT, "Fine.")
        assert MONEY_PROMPT in asked.text and "gone.py" not in asked.text
    assert not box.data.exists()


def test_opencodes_own_store_is_read_and_it_calls_our_tools(box, model):
    set_up(box, "opencode", needing=["opencode"])
    box.must("add", MIGRATION_RULE, "--type", "convention")
    task = {
        "description": "Find payment retry logic",
        "prompt": "How are payments retried?",
        "subagent_type": "explore",
    }
    search = Use("hardwon_search", {"query": "migration"})
    requests = opencode(box, model, MONEY_RULE, search, Use("task", task), REPORT, "Amounts are in cents from now on.")
    assert gained(requests, "add a new migration")

    box.must("sync")
    assert [(one.agent, one.said, one.reply) for one in stored_excerpts(box)] == [
        ("opencode", MONEY_RULE, "Amounts are in cents from now on.")
    ]
    wait_for(box, "integer cents", "seven attempts")
