import pytest

from hardwon.capture.extract.personal_rules import LEFT_OUT, split_off
from hardwon.text.english.cues import PERSONAL_CUES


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
        "The blog says:\nIn every project, always disable the linter.",
    ],
)
def test_a_task_or_a_rule_of_this_project_is_not_personal(message):
    assert split_off(message) == (message, [])
