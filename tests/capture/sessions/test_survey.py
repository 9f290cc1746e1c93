"""Which sessions, and which parts of one, are a project's; and that none is missed without a word."""

import json
import os
import shutil
import sys
import time

import pytest

from hardwon.project.sessions import missed, sync
from hardwon.store import excerpts
from tests.support.claude_sessions import ClaudeSession, learnt, synced
from tests.support.other_agents import OpenCodeStore, append, codex_event, codex_meta
from tests.support.permissions import run_unprivileged

if sys.version_info >= (3, 14):
    from compression import zstd
else:
    from backports import zstd

SHOP = "https://example.com/acme/shop"


def said(box, folder=None):
    ws = box.open(folder)
    sync.sync(ws)
    with ws.db.read() as tx:
        return sorted(text for excerpt in excerpts.where(tx) for text in (excerpt.said, excerpt.reply) if text)


def repository(box, folder, remote):
    folder.mkdir(parents=True, exist_ok=True)
    box.git("init", "-q", "-b", "main", cwd=folder)
    box.git("remote", "add", "origin", remote, cwd=folder)
    box.git("commit", "-q", "--allow-empty", "-m", f"Start {remote}", cwd=folder)
    return folder


def rollout(box, words, cwd=None, **git):
    name = words.replace(" ", "-")
    path = box.home / f".codex/sessions/2026/03/01/rollout-{name}.jsonl"
    meta = codex_meta(cwd or box.repo, name, base_instructions={"text": "Be helpful. " * 9000}, git=git)
    return append(path, meta, codex_event("user_message", message=words))


def compressed(path):
    packed = path.with_name(f"{path.name}.zst")
    packed.write_bytes(zstd.compress(path.read_bytes()))
    path.unlink()
    return packed


def aged(path):
    os.utime(path, (time.time() - 3600,) * 2)


def mount_another(box):
    shutil.rmtree(box.repo)
    repository(box, box.repo, "git@example.com:other/game.git")


@pytest.mark.parametrize("first", ["shop", "blog"])
def test_what_a_session_says_in_another_repository_belongs_there(box, first):
    blog = repository(box, box.root / "blog", "git@example.com:acme/blog.git")
    session = ClaudeSession(box)
    for folder, words in (
        (box.repo, "Shop first."),
        (blog / "posts", "Blog."),
        (box.root, "Aside."),
        (box.repo, "Shop."),
    ):
        session.cwd = str(folder)
        session.user(words)
    said(box, blog if first == "blog" else None)
    assert (said(box), said(box, blog)) == (["Aside.", "Shop first.", "Shop."], ["Blog."])
    session.cwd = str(blog)
    session.user("Blog again.")
    sync.capture_transcript(box.open(), "claude-code", session.path)
    assert "Blog again." not in said(box) and "Blog again." in said(box, blog)
    named = ClaudeSession(box, cwd=blog, folder=box.root / "saved").user("Named.")
    synced(box, named.path)
    assert "Named." in said(box)


def test_a_submodule_and_a_second_clone_are_no_other_repository(box):
    library = repository(box, box.root / "library", "git@example.com:acme/library.git")
    box.git("-c", "protocol.file.allow=always", "submodule", "add", "-q", str(library), "vendor/library")
    session = ClaudeSession(box).user("Root.")
    for folder in (box.repo / "vendor/library", repository(box, box.root / "second", SHOP)):
        session.cwd = str(folder)
        session.user(f"In {folder.name}.")
    assert said(box) == ["In library.", "In second.", "Root."]


def test_a_session_in_the_folder_above_is_read_where_it_goes_or_else_named(box):
    moving = ClaudeSession(box, cwd=box.root).user("Above.")
    moving.cwd = str(box.repo)
    moving.user("Inside.")
    staying = ClaudeSession(box, cwd=box.root).user("Only above.")
    # A folder that holds the home would not count.
    box.env |= {"HOME": "/nonexistent", "CLAUDE_CONFIG_DIR": str(box.home / ".claude")}
    aged(staying.path)
    [notice] = synced(box).problems
    assert "folder above" in notice and str(staying.path) in notice
    assert said(box) == ["Inside."] and synced(box).problems == () and missed.everything(box.open()) == [notice]


def test_a_recorded_remote_decides_whatever_the_folder(box):
    head = box.commit()
    other = repository(box, box.root / "other", "git@example.com:acme/other.git")
    rollout(box, "Removed worktree", box.root / "gone", repository_url=SHOP)
    rollout(box, "Before the rename", repository_url="git@example.com:acme/old.git", commit_hash=head)
    rollout(box, "Made from our template", other, repository_url=SHOP)
    stranger = rollout(box, "Same mount", repository_url="git@example.com:acme/clinic.git", commit_hash="f" * 40)
    context = {"cwd": "/gone", "repository": "acme/shop", "repositoryHost": "example.com"}
    events = (
        {"type": "session.start", "data": {"context": context}},
        {"type": "user.message", "data": {"content": "Pilot"}},
    )
    append(box.home / ".copilot/session-state/c1/events.jsonl", *events)
    [notice] = synced(box).problems
    assert "another remote" in notice and str(stranger) in notice
    assert said(box) == ["Before the rename", "Pilot", "Removed worktree"]
    assert synced(box, stranger).problems == () and missed.everything(box.open()) == []


def test_sessions_of_folders_that_the_project_has_left_are_read(box):
    box.commit()
    for name in ("removed", "deleted"):
        box.git("worktree", "add", "-q", f"../{name}")
        ClaudeSession(box, cwd=box.root / name).user(f"In the {name} worktree.")
    ClaudeSession(box).user("Before the move.")
    box.open(box.root / "removed"), box.open()
    box.git("worktree", "remove", "../removed")
    shutil.rmtree(box.root / "deleted")
    box.repo = box.repo.rename(box.root / "moved")
    assert said(box) == ["Before the move.", "In the deleted worktree.", "In the removed worktree."]


@pytest.mark.both_engines
def test_repositories_at_one_path_in_turn_keep_their_own_sessions(box):
    box.commit()
    read = ClaudeSession(box).user("Read by the shop.")
    note = read.folder / "memory/clinic.md"
    note.parent.mkdir()
    note.write_text("Patient records are encrypted with the clinic key before export.")
    said(box)
    unread = ClaudeSession(box).user("Never read by the shop.")
    for path in (read.path, unread.path, note):
        aged(path)
    mount_another(box)
    ClaudeSession(box).user("Said in the game.")
    [notice] = synced(box).problems
    assert str(unread.path) in notice and "1 session" in notice
    assert said(box) == ["Said in the game."] and learnt(box) == []
    read.time = box.clock.now.replace(year=box.clock.now.year + 1, day=1)
    read.user("Resumed in the game.")
    sync.capture_transcript(box.open(), "claude-code", read.path)
    assert said(box) == ["Resumed in the game.", "Said in the game."]


def test_a_repository_does_not_read_the_sessions_of_one_that_moved_away_from_its_path(box):
    box.commit()
    aged(ClaudeSession(box).user("Said in the shop.").path)
    box.open()
    moved = box.repo.rename(box.root / "moved")
    box.open(moved)
    repository(box, box.repo, "git@example.com:other/game.git")
    assert said(box) == []


def test_a_rollout_is_read_once_whether_or_not_it_is_compressed(box):
    early = rollout(box, "Read before it was packed")
    said(box)
    compressed(early), compressed(rollout(box, "Packed first"))
    assert said(box) == ["Packed first", "Read before it was packed"]
    named = compressed(rollout(box, "Named", "/elsewhere")).rename(box.root / "old.jsonl.zst")
    synced(box, named)
    assert "Named" in said(box)


@pytest.mark.parametrize("damage", [lambda data: data[:-8], lambda data: b"not zstd"], ids=["cut short", "garbage"])
def test_a_damaged_compressed_rollout_is_named_by_every_sync_and_by_doctor(box, damage):
    path = compressed(rollout(box, "Lost"))
    path.write_bytes(damage(path.read_bytes()))
    rollout(box, "Whole")
    for problems in (missed.everything(box.open()), synced(box).problems, synced(box).problems):
        assert [str(path) in problem and "damaged or cut short" in problem for problem in problems] == [True]
    assert said(box) == ["Whole"]


def test_transcripts_that_may_not_be_opened_are_named(box):
    gemini = box.home / ".gemini/tmp/shop"
    folders = [box.home / ".codex/archived_sessions", box.home / ".copilot/session-state", gemini / "chats"]
    for folder in folders:
        folder.mkdir(parents=True)
    (gemini / ".project_root").write_text(str(box.repo))
    locked = [ClaudeSession(box).user("One.").path, rollout(box, "Two"), *folders]
    for path in locked:
        path.chmod(0)
    _, printed = run_unprivileged(box, "sync")
    for folder in folders:
        folder.chmod(0o700)
    assert all(f"{path}: cannot be read (Permission denied)" in printed for path in locked)


def test_doctor_names_a_transcript_in_a_new_format_before_any_sync(box):
    session = ClaudeSession(box)
    session.raw(session.line("shape-of-the-future", words="Hello " * 200))
    assert [session.path.name in problem for problem in missed.everything(box.open())] == [True]


@pytest.mark.parametrize(
    ("file", "is_read"),
    [
        ("my shop/.claude/settings.local.json", True),
        ("home/.claude/settings.json", True),
        ("my shop/.claude/settings.json", False),
    ],
)
def test_memory_notes_are_read_from_where_they_are_kept(box, file, is_read):
    (box.root / file).parent.mkdir(exist_ok=True)
    (box.root / file).write_text(json.dumps({"autoMemoryDirectory": "~/notes"}), "utf-8-sig")
    nested, moved = "Gift cards are never discounted by a coupon.", "Invoice totals are rounded per line, not in all."
    for path, text in ((ClaudeSession(box).folder / "memory/a/b.md", nested), (box.home / "notes/a/c.md", moved)):
        path.parent.mkdir(parents=True)
        path.write_text(text)
    assert sorted(entry.content for entry in learnt(box)) == ([nested, moved] if is_read else [nested])


@pytest.mark.parametrize("name", ["work/own.sqlite", "{root}/elsewhere.db"])
def test_opencodes_database_is_found_where_its_variable_says(box, name):
    store = OpenCodeStore(box).message(1, "user", "Moved")
    box.env["OPENCODE_DB"] = name.format(root=box.root)
    moved = store.path.parent / box.env["OPENCODE_DB"]
    moved.parent.mkdir(exist_ok=True)
    store.path.rename(moved)
    store.path.write_bytes(b"SQLite format 3\0" + b"x" * 4000)
    assert said(box) == ["Moved"]


def test_geminis_chats_are_found_in_its_sandboxs_folder(box):
    folder = box.home / ".cache/.gemini/tmp/shop"
    message = {"id": "m1", "type": "user", "content": "Sandboxed"}
    append(folder / "chats/session-1.jsonl", {"sessionId": "g1", "projectHash": "0"}, message)
    (folder / ".project_root").write_text(str(box.repo))
    assert said(box) == ["Sandboxed"]
