"""The fields that `--json` prints, from running each command on a small project."""

import json
import os
from contextlib import chdir
from unittest.mock import patch

from typer.testing import CliRunner

from hardwon.model import Entry
from hardwon.project.sessions import hook
from hardwon.project.team import login
from hardwon.project.wiki import pages
from hardwon.public import PUBLIC_FIELDS
from hardwon.store.wiki.texts import Text
from tests.support.claude_sessions import ClaudeSession
from tests.support.hooks import payload
from tests.support.sandbox import Sandbox
from tests.support.web import Web
from tests.surface.declared import command_line

TIMEOUT = "The payment gateway timeout in `pay/gateway.py` is {}s for every request."
NOTES = Text("notes", "Notes", "Tins hold 100 g.")
CHANGE_THE_FIELDS = ("--dry-run", "list", "--show", "--restore", "--labels")
CALLS = [
    ["sync"],
    ["add", TIMEOUT.format(30), "--type", "decision", "--tag", "payments"],
    ["add", TIMEOUT.format(60), "--type", "decision"],
    ["add", "Refunds are issued by pay/refunds.py only after the ledger row is written.", "--type", "pattern"],
    ["conflicts"],
    ["review"],
    ["resolve", "C1", "replace"],
    ["feedback", "K004", "useful", "It helped."],
    ["promote", "K001"],
    ["pin", "K004"],
    ["refresh", "K004"],
    ["compile", "--dry-run"],
    ["compile", "--yes"],
    ["rebuild", "--yes"],
    *(["entries"], ["detail", "K001"], ["detail", "K004"], ["detail", "X001"], ["detail", "patterns"]),
    *(["search", "gateway timeout", "--explain"], ["ask", "How are refunds issued?"], ["digest"]),
    *(["replay"], ["replay", "--labels", "../labels.json"]),
    *(["show"], ["pages"], ["page", "patterns"], ["regenerate", "patterns"], ["history"], ["history", "1"]),
    *(["health"], ["status"], ["doctor"], ["set"], ["prompts"], ["logs"], ["stats"], ["check"]),
    *(["drain", "--dry-run"], ["curate", "--dry-run"], ["bootstrap-incremental", "--from", ".", "--dry-run"]),
    ["supersede", "K001", "K004", "--reason", "It moved."],
    *(["dismiss", "K001"], ["dismiss-stale"], ["forget", "K004", "--yes"]),
    ["import", "../lines.jsonl"],
    *(["publish"], ["rules", "K003"]),
    *(["versions", "notes"], ["versions", "notes", "--show", NOTES.version]),
    ["versions", "notes", "--restore", NOTES.version],
    ["token", "list"],
    *(["split", "--dry-run", "--leave", "K001"], ["join", "../notes", "--dry-run"]),
    ["pull"],
]


def _fields(value, path):
    if isinstance(value, dict):
        if path != "json entry " and value.keys() >= set(PUBLIC_FIELDS[Entry]):
            yield f"{path} (an entry)"
            yield from _fields({name: value[name] for name in PUBLIC_FIELDS[Entry]}, "json entry ")
            value = {name: inner for name, inner in value.items() if name not in PUBLIC_FIELDS[Entry]}
        for name, inner in value.items():
            yield f"{path}.{name}"
            # What an entry said before a change is keyed by whichever fields changed.
            yield from _fields(inner, f"{path}.{name}") if name != "before" else ()
    elif isinstance(value, list):
        yield f"{path}[]"
        for inner in value:
            yield from _fields(inner, f"{path}[]")


def _join_a_team(box):
    """Log in to a server that has one page, and take that server down again."""
    web = Web(Sandbox(box.root / "server"))
    with web.listening() as url:
        web.api(web.project("ana", "shop", "git@example.com:acme/shop.git")).put(
            "/pages/tins", json={"content": "Red."}
        )
        login.login(box.open(), url, web.token())
        login.exchange(box.open())


def promises(box):
    box.commit("Start", {"pay/gateway.py": "TIMEOUT = 30\n", "README.md": "# Shop\n\nWe sell tea, in tins of 100 g.\n"})
    (box.root / "lines.jsonl").write_text(
        '{"content": "Tins are counted in stock/tins.py each night.", "entry_type": "bug"}'
    )
    (box.root / "labels.json").write_text('[{"kind": "unrelated", "prompt": "Write a limerick."}]')
    session = ClaudeSession(box).user("Where is the gateway configured, and which file holds its timeout?")
    session.explores("Find the gateway", "- `pay/gateway.py` defines TIMEOUT, which every request to the gateway uses.")
    session.agent("The gateway is configured in pay/gateway.py, where TIMEOUT applies to every request.")
    (box.root / "notes").mkdir()
    box.open(box.root / "notes")
    pages.save_page(box.open(), NOTES.slug, NOTES.content)
    runner, program = CliRunner(), command_line()
    with patch.dict(os.environ, box.env, clear=True), chdir(box.repo):
        runner.invoke(program, ["token", "create", "ana"])
        for call in CALLS:
            if call == ["logs"]:
                asked = hook.read("claude-code", payload(box, prompt="How does pay/refunds.py issue refunds?"))
                hook.fire(box.open(), asked).finish(True)
            if call[0] == "pull":
                _join_a_team(box)
            done = runner.invoke(program, [*call, "--json"], catch_exceptions=False)
            assert done.exit_code == 0, done.output
            name = " ".join(word for word in call if word in (call[0], *CHANGE_THE_FIELDS))
            yield f"json {name} "
            yield from _fields(json.loads(done.stdout), f"json {name} ")
