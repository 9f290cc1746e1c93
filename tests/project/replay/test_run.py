import gzip

import pytest

from hardwon.errors import BadInput, NotFound
from hardwon.project.replay.run import replay
from hardwon.project.sessions import embed, inject
from tests.support.claude_sessions import ClaudeSession, stored_excerpts, synced
from tests.support.replay import AGAIN, FIRST, two_sessions


def prompts_of(found):
    return {turn.prompt: turn.text for turn in found.turns if turn.trigger == "prompt"}


def test_each_prompt_gets_only_what_was_known_before_it_and_nothing_is_changed(box, ws):
    two_sessions(box)
    synced(box)
    embed.embed_all(ws)
    before = stored_excerpts(box)
    found = replay(ws)
    assert prompts_of(found)[FIRST] == ""
    assert "byte order mark" in prompts_of(found)[AGAIN]
    # Its age is that of the time, and not of today.
    assert "4 days ago" in prompts_of(found)[AGAIN]
    assert (found.sessions, found.prompts, found.briefed, found.notes + found.pointers) == (2, 3, 1, 1)
    assert found.characters == sum(len(turn.text) for turn in found.turns)
    assert (stored_excerpts(box), inject.injection_log(ws)) == (before, [])


def test_the_last_sessions_still_draw_on_the_earlier_ones(box, ws):
    two_sessions(box)
    synced(box)
    found = replay(ws, last=1)
    assert FIRST not in prompts_of(found) and "byte order mark" in prompts_of(found)[AGAIN]


def test_transcripts_elsewhere_are_replayed_without_entering_the_project(box, ws):
    first, _ = two_sessions(box, box.root / "elsewhere")
    first.path.with_suffix(".jsonl.gz").write_bytes(gzip.compress(first.path.read_bytes()))
    first.path.unlink()
    cold = replay(ws, first.folder, cache=box.root / "cache")
    assert "byte order mark" in prompts_of(cold)[AGAIN]
    assert prompts_of(replay(ws, first.folder, cache=box.root / "cache")) == prompts_of(cold)
    assert stored_excerpts(box) == []


def test_a_missing_folder_and_a_broken_archive_are_named(box, ws):
    with pytest.raises(NotFound, match="nowhere does not exist"):
        replay(ws, box.root / "nowhere")
    broken = box.write("session.jsonl.gz", "not an archive")
    with pytest.raises(BadInput, match=r"session\.jsonl\.gz cannot be unpacked"):
        replay(ws, broken)


def test_the_command_shows_what_would_be_injected_where_and_at_what_cost(box):
    assert "no prompts to replay" in box.must("replay")
    two_sessions(box)
    ClaudeSession(box, days_ago=0.5).user("Write a limerick about otters.").agent("There once was an otter.")
    box.must("sync")
    shown = box.must("replay")
    assert f"> {AGAIN}" in shown and "byte order mark" in shown and "limerick" not in shown
    assert "3 sessions, 4 prompts. Nothing was changed." in shown and "tokens) a prompt" in shown
    assert "limerick" in box.must("replay", "--full")
    assert box.json("replay", "--last", "1")["prompts"] == 1
