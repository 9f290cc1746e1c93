import pytest

from hardwon.agents.hooks import read_call
from hardwon.project.entries import lifecycle
from hardwon.project.sessions import inject
from hardwon.recall.inject.block import POINTER_CHARACTERS
from hardwon.text.english.rituals import Ritual, started_by
from tests.support.claude_sessions import ClaudeSession, synced
from tests.support.recall import ABOUT_CENTS, CENTS, prompt, teach, verdicts

SIGN = "Always sign the manifest before a release, or the updater refuses it."
SQUASH = "Squash the fixups before every commit, so that the history stays readable."


@pytest.mark.parametrize(
    ("said", "started"),
    [
        ("Commit and push", [Ritual.COMMIT]),
        ("ok, commit this and open a PR", [Ritual.COMMIT, Ritual.PULL_REQUEST]),
        ("Let’s cut a release", [Ritual.RELEASE]),
        ("What did commit 1a2b3c4 change?", []),
        ("Don't commit yet", []),
        ("Review the PR, then write the release notes", []),
    ],
)
def test_a_prompt_starts_the_rituals_that_it_asks_for(said, started):
    assert started_by(said) == started


def forgets_twice(box):
    for said in ("you forgot the changelog again", "You didn't update the changelog."):
        ClaudeSession(box, days_ago=3).user("Tidy the cart page.").agent("Done.").user(said).agent("Sorry.")
    synced(box)


def test_what_had_to_be_repeated_comes_back_once_when_its_ritual_starts(box, ws):
    forgets_twice(box)
    assert prompt(ws, "Make the cart button blue.", "one") == ""
    given = prompt(ws, "looks good, open a PR", "one")
    assert "Always update the changelog. (" in given and len(given) <= POINTER_CHARACTERS
    assert prompt(ws, "commit that too", "one") == ""


def test_it_comes_back_although_the_instructions_hold_it_but_a_rule_said_once_does_not(box, ws):
    box.write("CLAUDE.md", f"Always update the changelog. This has had to be said in several sessions.\n\n{SQUASH}\n")
    forgets_twice(box)
    once = teach(ws, SQUASH)
    assert "changelog" in prompt(ws, "commit it")
    assert verdicts(ws)[once.label] == "already in CLAUDE.md"


def test_each_ritual_gets_its_own_live_rules(ws):
    teach(ws, SIGN)
    squash = teach(ws, SQUASH)
    teach(ws, "Ask the designer to look at any new screen.", tags=("pull-request",))
    given = [prompt(ws, said) for said in ("ship it", "commit", "open a PR")]
    assert [[word for word in ("manifest", "fixups", "designer") if word in text] for text in given] == [
        ["manifest"],
        ["fixups"],
        ["designer"],
    ]
    lifecycle.dismiss(ws, squash.id)
    assert prompt(ws, "commit") == ""


def test_a_long_rule_is_cut_and_those_without_room_come_the_next_time(ws):
    teach(ws, SQUASH, days_ago=2)
    teach(ws, f"Before a commit, regenerate {', '.join(f'the table of region {n}' for n in range(30))}.")
    first, second = prompt(ws, "commit", "one"), prompt(ws, "commit", "one")
    assert "regenerate" in first and len(first) <= POINTER_CHARACTERS
    assert "fixups" in second and "regenerate" not in second


def test_a_prompt_that_also_asks_something_gets_both(ws):
    teach(ws, SQUASH)
    teach(ws, CENTS)
    given = prompt(ws, f"{ABOUT_CENTS} Then commit.")
    assert "fixups" in given and "integer cents" in given


@pytest.mark.parametrize(
    ("typed", "comes"), [("/release", True), ("/ops:release patch", True), ("/release-notes", False)]
)
def test_a_slash_command_starts_the_ritual_that_it_is_named_for(ws, typed, comes):
    teach(ws, SIGN)
    payload = {
        "hook_event_name": "UserPromptSubmit",
        "session_id": "one",
        "cwd": str(ws.checkout.root),
        "prompt": typed,
    }
    assert ("manifest" in inject.inject(ws, read_call("claude-code", payload)).text) == comes
