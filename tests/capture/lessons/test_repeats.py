import pytest

from hardwon.project.entries import lifecycle
from hardwon.text.english import asides
from tests.support.claude_sessions import ClaudeSession, learnt, synced


def says(box, *messages, after="Tidy the cart page.", **fields):
    for number, message in enumerate(messages):
        ClaudeSession(box, days_ago=9 - number).user(after).agent("Done.").user(message, **fields).agent("Sorry.")


@pytest.mark.parametrize("form", asides.FORMS, ids=lambda form: form.example)
def test_each_form_is_the_first_to_match_its_example(form):
    assert next(each for each in asides.FORMS if each.pattern.match(form.example.rstrip(".?"))) is form


@pytest.mark.parametrize(
    ("messages", "rule"),
    [
        (["you forgot the changelog again", "You didn’t update the changelog."], "Always update the changelog."),
        (["Add a changelog entry.", "where is the changelog entry?", "No changelog again!"], "changelog entry."),
        (["don't push to main directly", "No, never push on main", "Make sure you don't push to main."], "push"),
        (["delete the plan when finished", "ok. Delete the plan file when done", "delete the plan too"], "the plan"),
        (["Again, no emojis in commit messages", "no emojis in the commit message please"], "No emojis in"),
        (["You keep adding comments everywhere", "stop adding comments"], "Stop adding comments."),
        (["I told you to squash the fixups", "squash the fixups for this"], "Always squash the fixups."),
        (["we need a changeset", "missing changeset", "add a changeset please"], "Always add a changeset."),
        (["You missed @NOTES.md", "you forgot NOTES.md again"], "Do not forget to update NOTES.md."),
        (["missing NOTES.md", "Missing NOTES.md"], "Do not forget the NOTES.md."),
    ],
)
def test_what_had_to_be_said_in_several_sessions_is_one_rule(box, messages, rule):
    says(box, *messages)
    [entry] = learnt(box)
    assert (entry.entry_type, len({source.session for source in entry.sources})) == ("convention", len(messages))
    assert rule in entry.content
    assert lifecycle.list_entries(box.open(), lifecycle.entry_filter(pending=True)) == [entry]


@pytest.mark.parametrize(
    "messages",
    [
        ["you forgot the changelog again"],
        ["you forgot the changelog", "you forgot the migration"],
        ["Add a changelog entry.", "add the changelog entry", "Can you add a changelog entry?"],
        ["don't commit it yet", "Don't commit yet.", "do not commit yet"],
        ["you didn't answer my question", "You didn't answer my question!"],
        ["You forgot the docstrings.", "Stop adding docstrings."],
        ["you forgot to use --no-verify", "You didn't use --no-verify again"],
    ],
    ids=["once", "two things", "a routine request", "for now", "about the talk", "opposites", "harmful"],
)
def test_what_is_routine_or_of_the_moment_is_no_rule(box, messages):
    says(box, *messages)
    assert learnt(box) == []


def test_saying_it_twice_in_one_session_is_once(box):
    ClaudeSession(box).user("you forgot the changelog").agent("Added.").user("you forgot the changelog again")
    assert learnt(box) == []


def test_the_rule_keeps_its_words_and_gains_each_later_session_and_its_ritual(box):
    says(box, "you forgot the glossary", "You forgot the glossary again")
    [first] = learnt(box)
    says(box, "You didn't update the glossary.", after="Commit this and push.")
    synced(box)
    [entry] = learnt(box)
    assert (entry.id, entry.content, len(entry.sources)) == (first.id, first.content, 3)
    assert (first.tags, entry.tags) == ((), ("commit",))


def test_a_complaint_joins_the_rule_that_was_stated_before(box):
    says(box, "Always update the changelog before a release.", "you forgot the changelog update for the release")
    assert [(entry.content, len(entry.sources)) for entry in learnt(box)] == [
        ("Always update the changelog before a release.", 2)
    ]


def test_a_dismissed_rule_is_not_made_anew(box):
    says(box, "you forgot the changelog", "You forgot the changelog again")
    lifecycle.dismiss(box.open(), learnt(box)[0].id)
    says(box, "You didn't update the changelog.")
    assert [entry.dismissed for entry in learnt(box)] == [True]


def test_orders_that_came_along_only_once_are_left_out_of_the_rule(box):
    says(box, "You need to create a feature branch and run the review bot", "You forgot the feature branch again")
    [entry] = learnt(box)
    assert "feature branch." in entry.content and "review" not in entry.content
