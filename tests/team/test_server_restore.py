"""After the server is restored from a backup, what members did since then wins."""

import pytest

from hardwon.project.entries import lifecycle
from hardwon.project.team import login
from hardwon.project.wiki import pages
from tests.support.team import level, shared_state

FIRST = "Outgoing webhooks are retried five times by jobs/webhooks.py, with a doubling delay."
SECOND = "Outgoing webhooks are retried for a whole day by jobs/webhooks.py, then parked."
THIRD = "Outgoing webhooks are never retried by jobs/webhooks.py; the receiver polls instead."
LEDGER = "The ledger table in db/ledger.sql is append only; a correction is a new row."


@pytest.mark.parametrize("stale_first", [True, False])
def test_the_member_who_saw_most_has_the_last_word(crew, pair, stale_first):
    ana, ben = pair
    uid, other = ana.publish(FIRST), ana.publish(LEDGER)
    ana.do("dismiss", other)
    pages.save_page(ana.open(), "old", "Soon gone.")
    pages.save_page(ana.open(), "run", "First.")
    level(crew, ana, ben)
    restore = crew.back_up()
    ana.do("edit_entry", uid, content=SECOND, tags=["hooks"])
    ana.do("pin", uid)
    pages.save_page(ana.open(), "run", "Second.")
    level(crew, ana, ben)
    ana.do("edit_entry", uid, content=THIRD)
    ana.do("pin", uid, undo=True)
    ana.do("dismiss", other, undo=True)
    ana.do("give_feedback", ana.publish("Thumbnails are made by media/thumbs.py in the upload request."), "useful")
    pages.save_page(ana.open(), "run", "Third.")
    pages.delete_page(ana.open(), "old")
    latest = level(crew, ana)
    restore()
    assert level(crew, *((ben, ana) if stale_first else (ana, ben))) == latest
    assert ben.entry(uid).tags == ("hooks",)


def test_a_member_who_only_read_notices_though_the_server_has_moved_on(crew, pair):
    ana, ben = pair
    uid = ana.publish(FIRST)
    level(crew, ana, ben)
    restore = crew.back_up()
    lifecycle.edit_entry(crew.on_server(), uid, content=SECOND)
    pages.save_page(crew.on_server(), "run", "Written on the server.")
    ben.exchange()
    restore()
    lifecycle.pin(crew.on_server(), uid)
    for number in range(4):
        pages.save_page(crew.on_server(), "later", f"Draft {number}.")
    state = level(crew, ben, ana)
    assert state["claims"][uid][:3] == (SECOND, False, True)
    assert state["pages"] == {"run": "Written on the server.", "later": "Draft 3."}


def test_an_edit_made_after_the_restore_conflicts_with_the_one_that_was_lost(crew, pair):
    ana, ben = pair
    uid = ana.publish(FIRST)
    level(crew, ana, ben)
    restore = crew.back_up()
    ana.do("edit_entry", uid, content=SECOND)
    ana.exchange()
    restore()
    ben.do("edit_entry", uid, content=THIRD)
    state = level(crew, ben, ana)
    assert sorted(claim[0] for claim in state["claims"].values()) == sorted([SECOND, THIRD]) and state["conflicts"]


def test_a_reader_follows_the_restored_server_and_logging_in_afresh_undoes_nothing(crew):
    ana, rita = crew.member("ana"), crew.member("rita", "reader")
    uid = ana.publish(FIRST)
    pages.save_page(ana.open(), "run", "First.")
    level(crew, ana, rita)
    restore = crew.back_up()
    ana.do("edit_entry", uid, content=SECOND)
    pages.save_page(ana.open(), "run", "Second.")
    latest = level(crew, ana, rita)
    restore()
    rita.exchange()
    assert shared_state(rita.open()) == shared_state(crew.on_server())
    login.login(ana.open(), crew.url, crew.web.token("ana"), afresh=True)
    assert level(crew, ana, rita) == latest
