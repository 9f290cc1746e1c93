import pytest

from hardwon.capture.lessons import shortlist
from hardwon.capture.lessons.paragraphs import paragraphs
from hardwon.capture.lessons.quirks import quirks_in
from hardwon.project.entries import add, lifecycle
from tests.support.claude_sessions import ClaudeSession, learnt

LOCKS = "MySQL silently drops the `NOWAIT` option on tables that use the older storage engine."
MAIL = "Postfix rejects attachments above nine megabytes, so large reports cannot go out by mail."


def quirks(reply):
    return list(quirks_in(paragraphs(reply)))


def pending(box):
    return {entry.content for entry in lifecycle.list_entries(box.open(), lifecycle.entry_filter(pending=True))}


@pytest.mark.parametrize(
    "quirk",
    [
        LOCKS,
        "Stripe's refund endpoint only accepts amounts in whole cents. It rounds anything else down.",
        "The `left-pad` library doesn't support widths above 255 characters.",
        "Gotcha: on macOS, the `sed -i` option takes the next word for a backup suffix.",
    ],
)
def test_how_an_outside_thing_behaves_is_kept(quirk):
    assert quirks(f"I looked into it.\n\n{quirk}\n\nWant me to change it?") == [quirk]


@pytest.mark.parametrize(
    "reply",
    [
        "The function only returns the first of the matching rows to its caller.",
        "MySQL probably ignores the `NOWAIT` option on tables that use the older engine.",
        "MySQL currently rejects your connection because the password has expired.",
        "It doesn't support the option that MySQL added in its latest major version.",
        "Does MySQL reject the `NOWAIT` option, or does it only ignore it on old tables?",
    ],
)
def test_own_code_guesses_and_passing_states_are_not(reply):
    assert quirks(reply) == []


def test_a_lesson_told_twice_or_already_recorded_is_offered_once(box):
    add.add(box.open(), "Mail reports as links: Postfix rejects large attachments above nine megabytes.", "discovery")
    ClaudeSession(box, days_ago=3).user("Why?").agent(f"We use Postfix here. {MAIL}")
    ClaudeSession(box, days_ago=2).user("Why?").agent(LOCKS)
    ClaudeSession(box, days_ago=1).user("Why?").agent(later := LOCKS.replace("older", "legacy MyISAM"))
    held = {entry.content: entry.held for entry in learnt(box) if entry.origin == "capture"}
    assert held == {MAIL: shortlist.TOLD_BETTER, LOCKS: shortlist.TOLD_BETTER, later: None}


def test_only_the_best_lessons_are_offered_and_a_persons_rule_always_is(box, monkeypatch):
    monkeypatch.setattr(shortlist, "MOST_WORDS", 25)
    rule = "Never edit the generated client by hand."
    ClaudeSession(box).user(rule).agent(f"{LOCKS}\n\nWe use Postfix here. {MAIL}")
    [worse] = [entry for entry in learnt(box) if entry.held == shortlist.NO_ROOM]
    [better] = {LOCKS, MAIL} - {worse.content}
    assert pending(box) == {rule, better}

    lifecycle.dismiss(box.open(), next(entry.id for entry in learnt(box) if entry.content == better))
    ClaudeSession(box).user("hello")
    learnt(box)
    assert pending(box) == {rule, worse.content}


def test_a_fact_from_the_manual_is_kept_only_if_it_caused_trouble(box):
    fact = "Stripe's refund endpoint only accepts amounts in whole cents of the currency."
    ClaudeSession(box).user("How do refunds work?").agent(fact)
    assert learnt(box) == []
    ClaudeSession(box).user("Refunds fail.").agent(fact)
    assert [entry.content for entry in learnt(box)] == [fact]
