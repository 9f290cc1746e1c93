import pytest

from hardwon.project.sessions.search import search, search_entries
from hardwon.text.dates import local_day
from tests.support.recall import CENTS, chat, teach


@pytest.fixture
def past(ws):
    ws.db.clock.now = ws.db.clock().replace(hour=12)
    [ferry, _] = chat(
        ws, "Add the ferry timetable.", "Ferry times now load from the port's feed.", "ok", "Done.", days_ago=1
    )
    [old] = chat(ws, "What we did yesterday broke the tide chart.", "I reverted the tide chart.", days_ago=40)
    return ferry, old


@pytest.mark.both_engines
def test_a_question_about_a_period_gets_its_work_and_not_the_word(ws, past):
    found = search(ws, "what did we work on yesterday")
    assert found.results[0].id == past[0].label
    assert past[1].label not in [result.id for result in found.results]
    assert "yesterday" in found.notes[0]
    assert search(ws, "what we did yesterday", scope="all").results[0].id == past[1].label


def test_a_subject_that_the_period_lacks_is_looked_for_in_all_time(ws, past):
    found = search(ws, "the chart we reverted the day before yesterday")
    assert (found.results[0].id, found.widened) == (past[1].label, True)


@pytest.mark.both_engines
def test_since_and_until_are_strict(ws, past):
    day = str(local_day(past[1].time))
    assert [result.id for result in search(ws, "ferry tide", since=day, until=day).results] == [past[1].label]
    assert past[1].label not in [result.id for result in search(ws, "tide chart", since="2w").results]
    entry = teach(ws, CENTS, days_ago=10)
    assert search_entries(ws, "cents", until="3d") == [entry]
    assert search_entries(ws, "cents", since="3d") == []


def test_dates_are_shown_in_the_users_time_zone(box, ws):
    ws.db.clock.now = ws.db.clock().replace(hour=22)
    entry = teach(ws, CENTS, days_ago=2)
    for command in (["search", "cents"], ["detail", entry.label], ["entries"]):
        here, in_tokyo = box.must(*command), box.must(*command, env={"TZ": "JST-9"})
        assert str(entry.created_at.date()) in here
        assert str(entry.created_at.date()) not in in_tokyo
