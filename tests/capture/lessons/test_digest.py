import random
from datetime import UTC, datetime

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from hardwon.capture.lessons import digest as lessons_digest
from hardwon.capture.lessons.paragraphs import paragraphs
from hardwon.errors import BadInput
from hardwon.model import Excerpt
from hardwon.project.entries.lifecycle import give_feedback
from hardwon.project.sessions.digest import digest
from hardwon.text.english import lesson_signs
from tests.support.claude_sessions import ClaudeSession, synced

CAUSE = "It turns out that `smtplib` silently drops attachments over 9 MB, so reports go out as links instead."
RULE = "No, we never put prices in the templates."
WORDS = "basket column footer header invoice label margin banner picker receipt sidebar tooltip voucher widget".split()  # noqa: SIM905


def routine(number):
    return f"Added the {' '.join(random.Random(number).sample(WORDS, 5))} for page {'xyz'[number % 3] * 4}."


@pytest.mark.parametrize("sign", [*lesson_signs.OF_THE_AGENT, lesson_signs.TEACHING], ids=lambda sign: sign.example)
def test_each_sign_shows_in_its_example(sign):
    assert sign.pattern.search(sign.example.lower())


def test_a_small_budget_goes_to_the_lessons_and_names_their_excerpts(box):
    session = ClaudeSession(box)
    for number in range(20):
        session.user("next").agent(routine(number))
        if number == 9:
            session.user("look at the mail").agent(f"{routine(99)}\n\n{CAUSE}").user(RULE).agent("Moved.")
    synced(box)
    found = digest(box.open(), tokens=100)
    assert {(one.id, one.speaker, one.text) for one in found.passages[:2]} == {
        ("X011", "agent", CAUSE),
        ("X012", "person", RULE),
    }
    assert f"- {CAUSE}\n[X012]\n> {RULE}" in found.text and found.tokens <= 100


def test_what_was_said_twice_is_printed_once(box):
    for wording in (CAUSE, CAUSE.replace("It turns out that", "Note that")):
        ClaudeSession(box).user("mail?").agent(wording)
    synced(box)
    assert digest(box.open()).text.count("silently drops") == 1


def test_a_commits_reason_is_in_the_digest_with_its_id(box):
    box.commit("Send reports as links\n\nThe relay drops attachments over 9 MB, so\nreports got lost.", {"a.py": ""})
    synced(box)
    text = digest(box.open()).text
    assert f"[X001] {box.git('rev-parse', '--short=7', 'HEAD').strip()}" in text
    assert "Send reports as links: The relay drops attachments over 9 MB" in text


def test_since_takes_a_period_or_a_date(box):
    ClaudeSession(box, days_ago=20).user("mail?").agent(CAUSE)
    recent = ClaudeSession(box, days_ago=2).user(RULE)
    synced(box)
    for since in ("7d", "1w", str(recent.time.astimezone().date())):
        assert [passage.text for passage in digest(box.open(), since=since).passages] == [RULE]
    assert digest(box.open(), since="1h").text == ""


def test_an_excerpt_that_was_called_wrong_is_left_out(box):
    ClaudeSession(box).user("mail?").agent(CAUSE).user(RULE)
    synced(box)
    give_feedback(box.open(), "X001", "wrong", "The limit is elsewhere.")
    assert [passage.text for passage in digest(box.open()).passages] == [RULE]


@pytest.mark.parametrize(("options", "field"), [({"tokens": 0}, "tokens"), ({"since": "lately"}, "since")])
def test_a_bad_option_is_named(box, options, field):
    with pytest.raises(BadInput, match=str(options[field])):
        digest(box.open(), **options)


def test_markdown_becomes_plain_paragraphs_under_their_headings():
    message = "## 1. **Cause**\n\nSee [the pool](a.md).\n- one\n- two\n```\nx = 1\n```\n```\n" + "long\n" * 50 + "```"
    assert [(part.kind, part.text, part.heading) for part in paragraphs(message)][1:] == [
        ("prose", "See the pool.", "Cause"),
        ("item", "one", "Cause"),
        ("item", "two", "Cause"),
        ("code", "`x = 1`", "Cause"),
    ]


PROSE = st.lists(
    st.sampled_from([*WORDS, "\n", "\n\n", "```\n", "# ", "- ", ": ", "| ", "because "]) | st.text(max_size=9)
)


@settings(max_examples=40)
@given(st.lists(st.tuples(PROSE, PROSE, st.sampled_from("abc"))), st.integers(100, 200))
def test_the_digest_never_outgrows_its_budget(turns, tokens):
    history = [
        Excerpt(at, "", "exchange", " ".join(said), " ".join(reply), datetime(2026, 3, 1, tzinfo=UTC), session_id=name)
        for at, (said, reply, name) in enumerate(turns)
    ]
    text = lessons_digest.as_text(lessons_digest.by_session(lessons_digest.choose(history, tokens)))
    assert len(text) < 4 * tokens
