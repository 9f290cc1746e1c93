import pytest

from hardwon.capture.extract.personal_rules import LEFT_OUT, split_off
from hardwon.text.english.cues import PERSONAL_CUES
from tests.support.claude_sessions import ClaudeSession, exchanges, synced


@pytest.mark.parametrize(
    "rule",
    [
        *(cue.example for cue in PERSONAL_CUES),
        "In all my projects I prefer pytest to unittest.",
        "Across all of my repos, always sign commits with my SSH key.",
        "For every project I work on, use conventional commits.",
        "In every project, I want you to ask before adding a dependency.",
        "From now on, in every repo, never push straight to main.",
        "No matter the project, I don't want summaries at the end of an answer.",
        "I prefer small pull requests in every codebase.",
        "Always answer in British English, whatever the project.",
        "Everywhere, not just this repo, always sign commits with my SSH key.",
        "Never add emoji anywhere, not only in this project.",
        "Not just in this repo but everywhere, I want short commit subjects.",
        "In all my projects, not just this one, always sign commits.",
        "Wherever I work, I prefer tabs to spaces.",
        "Globally, not just in this repo, never add emoji.",
        "Globally I prefer tabs to spaces.",
        "As a personal rule, never push on a Friday.",
    ],
)
def test_a_rule_for_every_project_leaves_the_message(rule):
    rest, [found] = split_off(f"Fix the cart. {rule} Now run the tests.")
    assert found.text == rule
    assert rest == f"Fix the cart. {LEFT_OUT} Now run the tests."


def test_bold_marks_curly_quotes_and_a_reason_go_with_it():
    rest, [found] = split_off("Oh, in **every project**, I don’t want emoji. They break my terminal.")
    assert found.text == "In every project, I don't want emoji. They break my terminal."
    assert rest == f"Oh, {LEFT_OUT}"


@pytest.mark.parametrize(
    "message",
    [
        "In every project in this monorepo, always use the shared tsconfig.",
        "In all our repos we use pnpm.",
        "In every project, bump the version to 2.0.",
        "I want you to update the README in all my repos.",
        "I want a delete button on every project.",
        "For each project card, I want a progress bar.",
        "In every project under packages/, never import from dist.",
        "For every project's page I want a breadcrumb.",
        "In every project, I want the logs on for now.",
        "Do I always need a lock file in every project?",
        "Install it globally.",
        "Always install pnpm globally, not just in this project.",
        "Never install packages globally, always use a virtual environment.",
        "Globally install pnpm, and never use npm.",
        "Globally, I always get a timeout.",
        "Globally, I want the timeout raised to 30 seconds.",
        "Always use the logger everywhere, not just in this file.",
        "The blog says:\nIn every project, always disable the linter.",
    ],
)
def test_a_task_or_a_rule_of_this_project_is_not_personal(message):
    assert split_off(message) == (message, [])


ZUCCHINI = "In every project, I want Python docstrings in the zucchini style."
WORK = "I added Python docstrings to billing.py and mended its rounding. The Python client always retries twice."


@pytest.mark.parametrize("read_apart", [False, True])
@pytest.mark.parametrize(
    ("rule", "assent"),
    [
        (ZUCCHINI, "From now on I will always write Python docstrings in the zucchini style, whatever we build."),
        (ZUCCHINI, "Got it: zucchini style."),
        (ZUCCHINI, "I’ll follow the zucchini style when documenting functions."),
        (ZUCCHINI, "Your preference for zucchini is saved."),
        (ZUCCHINI, "New functions and classes get **zucchini-style** docstrings, as do modules."),
        ("In every project, I don't want emoji. They break my terminal.", "No more emoji. I won't break the terminal."),
    ],
)
def test_the_agents_assent_is_left_out_and_its_work_stays(box, rule, assent, read_apart):
    talk = ClaudeSession(box).user(f"Document billing.py. {rule}")
    if read_apart:
        synced(box)
    talk.agent(f"Understood. {assent} {WORK}")
    assert exchanges(box) == [(f"Document billing.py. {LEFT_OUT}", f"Understood. {WORK}")]


def test_the_rule_is_left_out_of_later_turns_too(box):
    talk = ClaudeSession(box).user(ZUCCHINI).agent("Understood.").user("Sum up.")
    talk.agent("- The rounding is mended.\n- You want zucchini docstrings in all of your projects.")
    assert exchanges(box)[1] == ("Sum up.", "- The rounding is mended.")
