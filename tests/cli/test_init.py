import os
import pty
import re
import shlex
import subprocess

from hardwon.project.install import purge
from tests.support.claude_sessions import ClaudeSession, stored_entries, stored_excerpts, synced
from tests.support.other_agents import names_in
from tests.support.sandbox import PROGRAM, editor

RULE = "Always store money amounts as integer cents, never as floats."
OTHER_RULE = "From now on, never edit a database migration that has been merged."
CLAUDE = ("--agent", "claude-code")


def test_init_tells_what_it_changed_and_learnt_and_its_search_finds_something(box):
    ClaudeSession(box).user(RULE).agent("Understood.")
    said = box.must("init", "--yes", *CLAUDE, "--agent", "codex", env={"PYTHONIOENCODING": "cp1252"})
    for expected in (".claude/settings.local.json", "1 past session", RULE, "Codex: trust this folder"):
        assert expected in said
    assert box.json(*shlex.split(re.search(r"hardwon (search .*)", said)[1]))["results"]
    assert box.git("status", "--porcelain") == ""

    assert str(box.data) in box.must("uninstall")
    assert names_in(box.repo) == [".git"] and [entry.claim_class for entry in stored_entries(box)] == ["evidence"]


def test_nothing_is_changed_without_consent(box):
    unanswered, declined = box.run("init", *CLAUDE), box.run("init", *CLAUDE, stdin="n\n")
    assert (unanswered.returncode, declined.returncode) == (1, 1) and "--yes" in unanswered.stderr
    assert ".mcp.json" in box.must("init", "--dry-run", *CLAUDE)
    assert names_in(box.repo) == [".git"] and not box.data.exists()


def test_offline_and_with_a_broken_file_init_says_so_and_does_the_rest(box):
    ClaudeSession(box).user(RULE).agent("Understood.")
    box.write(".mcp.json", "{")
    done = box.run("init", "--yes", *CLAUDE, env={"HF_HOME": str(box.root / "no models"), "HF_HUB_OFFLINE": "1"})
    assert done.returncode == 1 and ".mcp.json cannot be parsed" in done.stderr and "keywords" in done.stderr
    assert "Traceback" not in done.stderr and stored_entries(box)
    assert (box.repo / ".claude/settings.local.json").exists()


def test_at_a_terminal_the_person_accepts_edits_or_rejects_each_candidate(box):
    ClaudeSession(box).user(RULE).agent("Understood.").user(OTHER_RULE).agent("Understood.")
    ours, theirs = pty.openpty()
    os.write(ours, b"\ne\ny\nn\n")
    env = box.env | editor(box, "draft.write_text(draft.read_text().strip() + ' No exceptions.')")
    done = subprocess.run([PROGRAM, "init", *CLAUDE], cwd=box.repo, env=env, stdin=theirs, stdout=theirs, timeout=200)
    said = os.read(ours, 10_000).decode()
    os.close(ours)
    os.close(theirs)
    assert done.returncode == 0 and "Go ahead?" in said and "Source: " in said
    kept = {entry.claim_class: entry.content.endswith("No exceptions.") for entry in stored_entries(box)}
    assert kept == {"claim": True, "note": False}


def test_purge_erases_only_this_projects_private_data(box):
    ClaudeSession(box).user(RULE).agent("Understood.")
    synced(box)
    box.git("init", "-q", str(other := box.root / "other"))
    box.must("add", OTHER_RULE, "--type", "convention", cwd=other)
    tracked = {f".ai/knowledge-base/{name}": "# Ours\n" for name in ("context.md", "_logs/committed.md")}
    box.commit(files=tracked)
    box.write(".ai/knowledge-base/_sessions/session-1.md", RULE)
    box.write(".ai/knowledge-base/_logs/proposal/trace.jsonl", RULE)
    assert "erased" in box.must("uninstall", "--purge")
    assert [path for path in box.data.rglob("*") if path.is_file() and b"integer cents" in path.read_bytes()] == []
    assert box.git("status", "--porcelain", "--ignored") == "" and stored_excerpts(box) == []
    assert [entry["content"] for entry in box.json("entries", cwd=other)] == [OTHER_RULE]


def test_purge_names_a_copy_of_the_store_that_it_left(box):
    copy = box.data / "damaged/earlier/hardwon.db"
    copy.parent.mkdir(parents=True)
    copy.write_bytes(b"old rows")
    assert f"{copy} was left" in box.run("uninstall", "--purge").stderr


def test_purge_follows_no_link_out_of_the_repository(box):
    (precious := box.home / "notes/.state/keep.txt").parent.mkdir(parents=True)
    precious.write_text("mine")
    (box.repo / ".ai/knowledge-base").mkdir(parents=True)
    (box.repo / ".ai/knowledge-base/_logs").symlink_to(precious.parent)
    purge.purge(box.open())
    assert precious.read_text() == "mine"
