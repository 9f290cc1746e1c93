from dataclasses import replace
from datetime import UTC, datetime

import pytest
from hypothesis import given
from hypothesis import strategies as st

from hardwon.model import Excerpt
from hardwon.project.entries import lifecycle
from hardwon.recall.inject import quotes
from hardwon.recall.inject.quote_sentences import request_of
from hardwon.recall.inject.quote_wording import wording
from hardwon.text.sentences import BETWEEN_MESSAGES
from tests.support.recall import chat, prompt, teach

CAUSE = "The import stalls because the vendor's feed sends a byte order mark before its header."
CURE = "The parser now strips that mark before it reads the header."
NARRATION = ["Let me look at the parser.", "Now I'll run the tests.", "Perfect!", "Want me to open a pull request?"]
NARRATION += ["Good, I'm on the right branch.", "Waiting for the reviewers to finish.", "I now have complete context."]
SCRAPS = ["| feed | rows |\n|---|---|\n| vendor | 120 |", "├── parser.py holds the vendor feed"]
SCRAPS += ["https://example.com/vendor/feed", "```\nfor row in feed:\n  check(row)\n  keep(row)\nclose(feed)\n```"]


def exchange(reply):
    return Excerpt(1, "", "exchange", "", reply, datetime(2026, 1, 1, tzinfo=UTC))


def worded(reply):
    item = exchange(reply)
    return [wording(item, quote.span) for quote in quotes.quotes_of(item)]


def test_a_note_is_headed_by_the_conclusion_and_has_no_narration_or_table(ws):
    reply = "\n\n".join([*NARRATION[:2], SCRAPS[0], f"{CAUSE} {CURE}", *NARRATION[2:]])
    chat(ws, "The vendor import hangs every morning", reply)
    lines = prompt(ws, "The vendor feed's import stalls again").splitlines()[2:-1]
    assert lines[0].startswith(f"[X001] {CAUSE} {CURE} (")
    assert not any(each in "\n".join(lines) for each in [*NARRATION, "|"])


def test_no_quote_begins_with_a_sentence_that_needs_the_one_before():
    assert worded(f"{CAUSE} It only happens on the first row of the feed.") == [
        f"{CAUSE} It only happens on the first row of the feed."
    ]


def test_an_item_of_a_list_comes_with_what_announced_the_list():
    found = worded("We turned down these options:\n\n- Polling the vendor feed hourly\n- Parsing the feed by hand")
    assert found and all(each.startswith("We turned down these options:") for each in found)


def test_a_lead_that_any_report_could_have_is_left_out():
    assert worded("Here's what I did:\n\n- Polled the vendor feed\n- Parsed the feed by hand") == [
        "Polled the vendor feed.\nParsed the feed by hand."
    ]


def test_a_heading_keeps_a_line_of_its_own():
    assert worded(f"## Plan: mend the vendor import\n\n## Context\n\n{CAUSE}") == [
        f"Plan: mend the vendor import.\n{CAUSE}"
    ]


def test_a_sentence_too_long_for_one_piece_is_never_broken_off():
    sentence = ", and ".join(step.lower() for step in STEPS) + "."
    assert worded(sentence) == [sentence]


def test_text_with_no_full_stop_is_still_quoted_in_parts():
    dictated = " and ".join(step.lower() for step in STEPS * 4)
    found = worded(dictated)
    assert max(map(len, found)) <= 1000
    assert sum(map(len, found)) > 0.95 * len(dictated)


def test_no_quote_ends_with_the_number_of_the_next_point():
    found = worded(f"**1. The feed is marked.** {REPORT}\n\n**2. The rows are doubled.** {STEPS[0]}. {REPORT}")
    assert [text[:2] for text in found] == ["1.", "2."]
    assert all(text.endswith("years to come.") for text in found)


def test_a_command_is_quoted_but_not_the_start_of_a_function():
    command = f"{CAUSE}\n```\nmake import FEED=vendor\n```"
    assert worded(command) == [f"{CAUSE}\n`make import FEED=vendor`."]
    assert worded(f"{CAUSE}\n```\nfunc readFeed(path string) {{\n  strip(path)\n}}\n```") == [CAUSE]


def test_markup_and_an_opening_interjection_are_left_out():
    assert worded("Good catch — the **vendor feed** is read twice.") == ["The vendor feed is read twice."]


@given(st.lists(st.sampled_from([CAUSE, CURE, *NARRATION, *SCRAPS]), max_size=8))
def test_a_quote_is_a_run_of_whole_sentences_that_were_said(paragraphs):
    said = " ".join(paragraphs)
    for text in worded("\n\n".join(paragraphs)):
        assert text in said
        assert text.replace(CAUSE, "").replace(CURE, "").strip() == ""


def test_a_list_keeps_its_lines_in_a_note(ws):
    steps = "The vendor import now does this:\n\n- Strips the byte order mark\n- Retries a late feed. It waits a minute"
    chat(ws, "The vendor import hangs every morning", steps)
    assert "this:\n  - Strips the byte order mark.\n  - Retries a late feed. It waits" in prompt(
        ws, "Vendor import hangs"
    )


def test_a_persons_rule_is_quoted_but_not_their_passing_question_or_order():
    said = "Is the vendor feed late? Commit the parser and open a PR. Never commit the vendor's sample files."
    item = replace(exchange(""), said=said)
    found = [wording(item, quote.span) for quote in quotes.quotes_of(item)]
    assert found == ["Never commit the vendor's sample files."]


def test_a_list_whose_lead_needs_an_earlier_sentence_is_not_quoted_by_itself():
    assert worded("That means two things:\n\n- Polling the vendor feed hourly\n- Parsing the feed by hand") == []


def test_what_an_agent_said_twice_is_quoted_once(ws):
    chat(ws, "The vendor import hangs every morning", f"{CAUSE}\n\nLet me mend the parser.\n\n{CAUSE}")
    assert prompt(ws, "The vendor feed's import stalls again").count("byte order mark") == 1


STEPS = [
    f"Step {name} of the import checks the vendor's feed for a row that is missing or doubled" for name in "ABCDEFGH"
]
NAMES = ["checksum", "currency", "trailer"]
REPORT = f"{CAUSE} {CURE} Feeds from the other vendors never had such a mark, so nothing changes for them."
REPORT += " A test with a marked feed keeps the parser from losing this again, whoever changes it in the years to come."


def test_a_paragraph_is_quoted_whole_and_no_sentence_is_in_two_quotes():
    assert worded(f"{REPORT}\n\n{STEPS[0]}. {STEPS[1]}.") == [REPORT, f"{STEPS[0]}. {STEPS[1]}."]


def test_a_long_paragraph_is_halved_in_a_reply_and_kept_whole_in_a_commits_message():
    item = exchange(". ".join(STEPS) + ".")
    assert len(quotes.quotes_of(item)) == 2
    assert len(quotes.quotes_of(replace(item, kind="commit"))) == 1


def test_a_commits_subject_is_quoted_with_its_reason():
    commit = replace(exchange(CAUSE), kind="commit", said="Strip the feed's mark")
    assert [wording(commit, quote.span) for quote in quotes.quotes_of(commit)] == [f"Strip the feed's mark. {CAUSE}"]


def test_a_list_that_is_too_long_says_how_much_is_left_out_and_each_part_has_its_lead():
    first, second = worded("The import checks this:\n\n" + "\n".join(f"- {step}. {CURE}" for step in STEPS))
    assert first.startswith("The import checks this:\n- Step A") and first.endswith("\n- (and 4 more)")
    assert second.startswith("The import checks this:\n- Step E") and "more)" not in second


def test_an_inner_list_stays_with_its_item(ws):
    chat(
        ws, "The vendor import hangs", "The vendor import has two parts:\n- The parser\n  - Strips marks\n- The loader"
    )
    text = prompt(ws, "Vendor import hangs")
    assert "\n  - The parser.\n    - Strips marks.\n  - The loader.\n  (claude-code session" in text


def test_a_list_that_nothing_announced_cannot_pass_for_more_of_another():
    assert worded("- Polling the vendor feed\n- Parsing the feed by hand") == [
        "Polling the vendor feed.\nParsing the feed by hand."
    ]


def test_of_the_notes_between_steps_only_what_states_something_is_quoted():
    notes = ["Only one error left in the importer.", "The folder `feeds/raw` is ignored by git.", REPORT]
    assert worded(BETWEEN_MESSAGES.join(notes)) == notes[1:]


def test_no_quote_joins_two_messages():
    assert worded(BETWEEN_MESSAGES.join([CAUSE, CURE])) == [CAUSE, CURE]


@pytest.mark.parametrize(
    "statement", ["Keep the gateway timeout at 2.5s", "[x] Retries reuse the idempotency key", "Refunds are handled."]
)
def test_a_statement_is_not_taken_for_a_log_or_for_handing_in(statement):
    assert len(worded(statement)) == 1


def test_output_that_a_person_pasted_is_not_quoted_as_their_words():
    said = "The vendor import must never skip a row.\n\nPASS feed.test.ts (2.5s)\n\n12:30:01 INFO read the vendor feed"
    item = replace(exchange(""), said=said)
    assert [wording(item, quote.span) for quote in quotes.quotes_of(item)] == [said.partition("\n")[0]]


def test_a_quote_that_does_not_name_its_subject_comes_with_the_request(ws):
    chat(ws, "The vendor import hangs every Monday morning", "The parser choked on a byte order mark, so it strips it.")
    assert 'in answer to "The vendor import hangs every Monday morning")' in prompt(ws, "Vendor import hangs")


@pytest.mark.parametrize(
    ("said", "is_given"),
    [
        ("The vendor import hangs every Monday morning", True),
        ("Yes, the vendor import hangs every Monday morning", False),
        ("Run both vendor imports every Monday morning", False),
    ],
)
def test_a_request_that_leans_on_its_conversation_gives_no_subject(said, is_given):
    assert (request_of(replace(exchange(CAUSE), said=said, position=3)) is not None) == is_given


def test_a_runner_up_from_another_session_must_be_more_than_a_passing_remark(ws):
    remark = "The vendor feed's import also stalls because `read_header` never expects a trailing comma."
    chat(ws, "The vendor feed's import stalls at the header", remark)
    chat(ws, "The vendor feed's import stalls at the header every morning", REPORT)
    asked = "The vendor feed's import stalls at the header"
    text = prompt(ws, asked)
    assert CAUSE in text and remark not in text
    chat(ws, "The vendor feed's import stalls at the header again", f"{remark} {STEPS[0]}.")
    assert remark in prompt(ws, asked)


def test_an_item_is_quoted_in_at_most_two_stretches_and_in_its_own_order(ws):
    plans = [f"The vendor feed's import may stall in `{name}`, which reads the {name} of the feed." for name in NAMES]
    chat(ws, "The vendor import hangs", "\n\nLet me look.\n\n".join([*plans, REPORT]))
    lines = prompt(ws, "The vendor feed's import stalls, and is the byte order mark to blame?").splitlines()[2:-2]
    assert lines[0].removeprefix("[X001] ") in plans
    assert lines[1:] == [f"  {REPORT}"]


def test_a_dismissed_rule_does_not_come_back_as_the_request(ws):
    rule = "Vendor feeds get parsed by the legacy spreadsheet importer"
    chat(ws, rule, "The parser choked on a byte order mark at the start of the file, so it strips that mark now.")
    asked = "Why does the vendor feed parser choke in the importer?"
    assert rule in prompt(ws, asked)
    lifecycle.dismiss(ws, teach(ws, f"{rule}.").id)
    text = prompt(ws, asked)
    assert "byte order mark" in text and rule not in text
