import time
from datetime import UTC, datetime

import pytest
from hypothesis import given
from hypothesis import strategies as st

from hardwon.errors import BadInput
from hardwon.text.english.periods import between, period_in

# Early on Wednesday the 11th in Tokyo.
NOW = datetime(2026, 3, 10, 22, 30, tzinfo=UTC)


@pytest.fixture(autouse=True)
def in_tokyo(monkeypatch):
    monkeypatch.setenv("TZ", "JST-9")
    time.tzset()
    yield
    monkeypatch.delenv("TZ")
    time.tzset()


@pytest.mark.parametrize(
    ("text", "period", "has_subject"),
    [
        ("What did we work on yesterday?", "from 2026-03-10 00:00 until 2026-03-11 00:00", False),
        ("yesterday's upload bug", "from 2026-03-10 00:00 until 2026-03-11 00:00", True),
        ("the migration we wrote last week", "from 2026-03-02 00:00 until 2026-03-09 00:00", True),
        ("what changed since Monday", "from 2026-03-09 00:00", False),
        ("what did I do today", "from 2026-03-11 00:00 until 2026-03-12 00:00", False),
        ("deploys in the last 3 days", "from 2026-03-08 07:30", True),
        ("the outage two days ago", "from 2026-03-09 00:00 until 2026-03-10 00:00", True),
        ("the outage a week ago", "from 2026-03-02 00:00 until 2026-03-07 00:00", True),
        ("recap last month", "from 2026-02-01 00:00 until 2026-03-01 00:00", False),
    ],
)
def test_a_period_is_read_in_the_users_time_zone(text, period, has_subject):
    mention = period_in(text, NOW)
    assert (str(mention.period), mention.has_subject) == (period, has_subject)


@pytest.mark.parametrize(
    "text",
    [
        "fix `yesterday` in dates.py",
        "call yesterday() first",
        'the label should read "last week"',
        "open reports/yesterday.sql",
        "how does checkout behave today",
        "we release the billing page on Friday",
    ],
)
def test_names_quotes_and_plans_name_no_period(text):
    assert period_in(text, NOW) is None


def test_both_ends_of_a_range_count_in_full():
    assert str(between("2026-03-01", "2026-03-01", NOW)) == "from 2026-03-01 00:00 until 2026-03-02 00:00"
    assert str(between("2d", "2026-03-10T10:00Z", NOW)) == "from 2026-03-09 07:30 until 2026-03-10 19:00"
    assert str(between("last week", None, NOW)) == "from 2026-03-02 00:00"


@pytest.mark.parametrize(("since", "until"), [("01/02/2026", None), (None, "0001-01-01"), ("today", "yesterday")])
def test_a_range_that_cannot_be_read_is_refused(since, until):
    with pytest.raises(BadInput, match=r"is not a time|is not before"):
        between(since, until, NOW)


WORDS = "since the last past a few couple of 0 999 two days week months ago yesterday Friday today ` ' x"


@given(st.lists(st.sampled_from(WORDS.split())).map(" ".join))
def test_no_period_lies_wholly_in_the_future(text):
    mention = period_in(text, NOW)
    assert mention is None or mention.period.since <= NOW
