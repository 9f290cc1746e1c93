"""What is forgotten or purged while a damaged store waits to be restored stays gone."""

import pytest

from hardwon.project.entries import forget_copies, lifecycle
from hardwon.project.entries.add import add
from hardwon.project.entries.forget import forget
from hardwon.project.install import purge, recovery, restore_backup
from hardwon.project.workspace import local_store
from hardwon.team import logins
from tests.support.drafts import exchange, overheard, take

RULE = "The Quokkaberg account is billed by hand each quarter."
OTHER = "Always use pnpm instead of npm for installing packages."


def holding(box, word="quokkaberg"):
    return [path for path in box.data.rglob("*") if path.is_file() and word.encode() in path.read_bytes().lower()]


def back_up_and_lose_the_store(box):
    recovery.back_up_if_due(box.open())
    box.store.close()
    local_store.cache_clear()
    (box.data / "hardwon.db").write_bytes(b"")
    assert "set aside" in recovery.mend(box.data)
    box.clock.advance(minutes=1)
    return box.open()


def restored(box):
    restore_backup.restore(box.data)
    local_store.cache_clear()
    return [entry.content for entry in lifecycle.list_entries(box.open())]


def hear_the_rule(ws):
    exchange(ws, f"Note this: {RULE}", "Noted.", "s1")
    take(ws, overheard(ws, RULE, "s1"))


@pytest.mark.parametrize("what", [{"matching": "quokkaberg"}, {"item_id": "K1"}, {"session_id": "s1"}])
def test_forget_reaches_the_backup_that_a_restore_goes_back_to(box, ws, what):
    hear_the_rule(ws)
    add(ws, OTHER, "convention")
    ws = back_up_and_lose_the_store(box)
    if "matching" not in what:
        hear_the_rule(ws)
    assert forget(ws, **what).still_held_by == ()
    assert holding(box) == []
    assert restored(box) == [OTHER]
    assert holding(box) == []


def test_a_backup_that_forget_could_not_change_is_named_and_still_brings_nothing_back(box, ws, monkeypatch):
    hear_the_rule(ws)
    add(ws, OTHER, "convention")
    ws = back_up_and_lose_the_store(box)
    with monkeypatch.context() as patch:
        # Only the backup's name ends in a time.
        patch.setattr(forget_copies, "_changed", lambda ws, path, *_: not path.stem.endswith("Z"))
        [holder] = forget(ws, matching="quokkaberg").still_held_by
    assert restored(box) == [OTHER]
    assert [str(path) for path in holding(box)] == [holder.name]


def test_what_was_said_anew_after_it_was_forgotten_survives_a_restore(box, ws):
    add(ws, RULE, "decision")
    ws = back_up_and_lose_the_store(box)
    forget(ws, matching="quokkaberg")
    box.clock.advance(minutes=1)
    add(ws, RULE, "decision")
    assert restored(box) == [RULE]


def test_what_is_forgotten_a_second_time_goes_from_the_backup_too(box, ws):
    forget(ws, matching="quokkaberg")
    box.clock.advance(minutes=1)
    add(ws, RULE, "decision")
    forget(back_up_and_lose_the_store(box), matching="quokkaberg")
    assert restored(box) == []


@pytest.mark.parametrize("after_a_loss", [False, True])
def test_purge_takes_this_projects_team_token_and_no_other(box, ws, after_a_loss):
    add(ws, RULE, "decision")
    logins.save(box.data, ws.db.project_id, logins.Login("https://team.example", "token-of-quokkaberg"))
    logins.save(box.data, "another", logins.Login("https://team.example", "token-of-another"))
    assert purge.purge(back_up_and_lose_the_store(box) if after_a_loss else ws) == []
    assert (holding(box), len(holding(box, "token-of-another"))) == ([], 1)
