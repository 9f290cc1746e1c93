import pytest

from hardwon.project.entries import lifecycle
from hardwon.recall.match.query import views
from tests.support.recall import (
    ABOUT_CENTS,
    CENTS,
    chat,
    configured,
    fire,
    last_firing,
    prompt,
    teach,
    verdicts,
    without_model,
)

WEEKS = (
    "The weekly sales report never matches the retail team's spreadsheet.",
    "week_bucket uses ISO weeks in UTC. I'll switch it to start on Sunday.",
    "No, theirs ends on Friday night, head office time.",
    "Settled: report weeks start on Saturday in America/Chicago, because retail closes its books then.",
)
ABOUT_WEEKS = "Sunday sales land in the wrong week of the weekly report. Fix week_bucket."
FONTS = (
    "Different thing: which font should the invoice PDF use?",
    "The invoice PDF is set in Garamond, because the printer has it built in.",
)


@pytest.mark.parametrize(
    "noise", ["ok", "continue", "yes, commit and push", "thanks!", "Write a limerick about otters."]
)
def test_small_talk_and_other_subjects_get_nothing(ws, noise):
    teach(ws, CENTS)
    chat(ws, *WEEKS, "yes, commit and push", "Committed and pushed to the release branch.", "continue", "Carrying on.")
    assert prompt(ws, noise) == ""
    assert last_firing(ws).reason


def test_the_problem_matches_and_the_conclusion_is_returned_without_the_next_topic(ws):
    chat(ws, *WEEKS, *FONTS)
    text = prompt(ws, ABOUT_WEEKS)
    assert "start on Saturday in America/Chicago" in text
    assert "unreviewed" in text
    assert "Garamond" not in text


def test_an_item_is_shown_once_a_session_and_again_after_compaction(ws):
    teach(ws, CENTS)
    assert CENTS in prompt(ws, ABOUT_CENTS, "one")
    ws.db.clock.advance(minutes=1)
    assert prompt(ws, ABOUT_CENTS, "one") == ""
    assert last_firing(ws).reason == "already shown in this session"
    assert CENTS in prompt(ws, ABOUT_CENTS, "two")
    fire(ws, "session_start", "one", compacted=True)
    assert CENTS in prompt(ws, ABOUT_CENTS, "one")


def test_a_repeated_prompt_does_not_get_the_runners_up(ws):
    ws = configured(ws, max_injected_entries=1)
    teach(ws, CENTS)
    teach(ws, "Money amounts on orders are stored together with their ISO currency code.")
    assert prompt(ws, ABOUT_CENTS, "one").count("\n[K") == 1
    ws.db.clock.advance(minutes=1)
    assert prompt(ws, ABOUT_CENTS, "one") == ""


def test_nothing_of_a_session_comes_back_to_it(ws):
    chat(ws, *WEEKS, session="mine")
    teach(ws, CENTS, session="mine")
    assert prompt(ws, WEEKS[0], "mine") == prompt(ws, ABOUT_CENTS, "mine") == ""
    assert prompt(ws, WEEKS[0], "another")


def test_a_question_asked_before_does_not_crowd_out_its_answer(ws):
    teach(ws, CENTS)
    chat(ws, ABOUT_CENTS, "Fine.")
    text = prompt(ws, ABOUT_CENTS)
    assert CENTS in text
    assert "X001" not in text


@pytest.mark.parametrize("as_entries", [False, True])
def test_the_later_rule_comes_first_whatever_the_order_of_reading(ws, as_entries):
    said = {
        2: "We moved to pnpm for installing the JavaScript dependencies.",
        32: "Use npm for installing the JavaScript dependencies.",
    }
    for days_ago, text in said.items():
        teach(ws, text, days_ago=days_ago) if as_entries else chat(ws, text, "Understood.", days_ago=days_ago)
    text = prompt(ws, "Install the JavaScript dependencies with npm and start the server")
    assert 0 < text.find("moved to pnpm") < (text + "Use npm").find("Use npm")


def test_an_amendment_is_found_though_it_does_not_resemble_the_prompt(ws):
    chat(ws, *WEEKS, days_ago=60)
    chat(
        ws,
        "Since the merger we have to follow the parent company's calendar.",
        "Then week_bucket no longer starts on Saturday in Chicago: it now begins on Monday in Europe/London.",
    )
    text = prompt(
        ws, "The weekly sales report does not match the retail team's spreadsheet again. Is week_bucket wrong?"
    )
    assert 0 < text.find("Monday in Europe/London") < text.find("America/Chicago")
    assert "a later note may change this" in text


def test_both_sides_of_a_conflict_are_served_newer_first(ws):
    teach(ws, "The payment gateway timeout is 60s for every checkout request.", days_ago=1)
    teach(ws, "The payment gateway timeout is 30s for every checkout request.", days_ago=9)
    text = prompt(ws, "Checkout requests hit the payment gateway timeout after 30s")
    assert 0 < text.find("60s") < text.find("30s")
    assert text.count("disputed by") == 2


def test_a_superseded_rule_gives_way_to_its_successor_and_does_not_return_as_an_excerpt(ws):
    chat(ws, CENTS, "Understood.", days_ago=9)
    old, new = teach(ws, CENTS, days_ago=9), teach(ws, "Every price column is NUMERIC(19,4) and is read as Decimal.")
    lifecycle.supersede(ws, old.id, new.id, "fractions of a cent")
    text = prompt(ws, ABOUT_CENTS)
    assert "NUMERIC(19,4)" in text
    assert "integer cents" not in text


@pytest.mark.parametrize("kind", ["wrong", "outdated"])
def test_a_complaint_stops_injection_at_once(ws, kind):
    lifecycle.give_feedback(ws, teach(ws, CENTS).id, kind, "we use Decimal")
    assert prompt(ws, ABOUT_CENTS) == ""
    assert verdicts(ws) == {"K001": f"reported as {kind}"}


def test_a_stale_claim_carries_its_date_and_an_archived_one_is_withheld(box, ws):
    entry = teach(ws, CENTS, days_ago=200)
    assert f"stale: last confirmed {entry.last_relevant_at.date()}" in prompt(ws, ABOUT_CENTS)
    box.clock.advance(days=200)
    assert prompt(ws, ABOUT_CENTS) == ""


def test_a_finding_gives_only_the_facts_that_matter(ws):
    facts = (
        "Sessions expire after thirty idle minutes and are kept in Redis.",
        "The logo is an inline SVG in the page header.",
    )
    teach(
        ws,
        "How the site is put together, from the login to the page.",
        "discovery",
        origin="finding",
        title="The site",
        facts=facts,
    )
    text = prompt(ws, "Users get logged out when idle. Where do sessions expire?")
    assert "K001.1: Sessions expire" in text
    assert "logo" not in text


@pytest.mark.parametrize("shape", ["{ask}\n{log}", "{log}\n{ask}"])
def test_a_pasted_log_does_not_drown_the_question(ws, shape):
    teach(ws, CENTS)
    log = "\n".join(
        f"2026-01-01 10:00:{line % 60:02d} INFO worker.poll queue=mail depth={line}" for line in range(4000)
    )
    assert CENTS in prompt(ws, shape.format(ask=ABOUT_CENTS, log=log))
    assert prompt(ws, log) == ""


def test_the_error_in_the_middle_of_a_log_is_one_of_its_views():
    lines = [f"[{line}] compiling crate_{line} v1.0" for line in range(300)]
    lines[150] = "error[E0433]: linker `cc` not found"
    assert views("\n".join(["Why does this not build?", *lines])) == ["Why does this not build?", lines[150]]


def test_keywords_alone_still_inject_a_clear_match_and_nothing_else(ws):
    ws = without_model(ws)
    teach(ws, CENTS)
    assert CENTS in prompt(ws, ABOUT_CENTS)
    assert prompt(ws, "Store the uploaded avatars in the object bucket") == ""


def test_the_settings_narrow_or_silence_injection(ws):
    teach(ws, CENTS)
    assert prompt(configured(ws, context_injection=False), ABOUT_CENTS) == ""
    assert prompt(configured(ws, knowledge_types=("bug",)), ABOUT_CENTS) == ""
    assert "K001" in fire(ws, "prompt", prompt=ABOUT_CENTS).notice
    quiet = fire(configured(ws, show_injections=False), "prompt", prompt=ABOUT_CENTS)
    assert (CENTS in quiet.text, quiet.notice) == (True, "")


@pytest.mark.parametrize("times", [1, 12])
@pytest.mark.parametrize("reply", ["", "I found nothing on that; the orders module has no discount column so far."])
def test_a_prompt_asked_again_and_again_does_not_crowd_out_the_conversation_that_answers_it(ws, times, reply):
    chat(ws, *WEEKS, days_ago=30)
    asked = "Why do the weekly numbers differ from the spreadsheet that retail sends?"
    assert "America/Chicago" in prompt(ws, asked)
    for days_ago in range(1, times + 1):
        chat(ws, asked, reply, days_ago=days_ago)
    assert "America/Chicago" in prompt(ws, asked)


def test_a_rule_that_is_crowded_by_repeats_of_the_prompt_is_still_served(ws):
    teach(ws, CENTS)
    for days_ago in range(1, 13):
        chat(ws, ABOUT_CENTS, "", days_ago=days_ago)
    assert CENTS in prompt(ws, ABOUT_CENTS)


def test_a_later_word_on_the_subject_comes_first_though_it_announces_no_change(ws):
    chat(ws, *WEEKS, days_ago=60)
    chat(
        ws,
        "Retail closes its books in the Denver office these days.",
        "Noted: America/Denver, still from Saturday, as on their spreadsheet.",
        days_ago=5,
    )
    text = prompt(ws, ABOUT_WEEKS)
    assert 0 < text.find("America/Denver") < text.find("America/Chicago")


def test_the_answer_to_a_proposal_is_quoted_even_without_a_summing_up(ws):
    chat(
        ws,
        "Avatar uploads fill the disk of the image server.",
        "I'll shrink every avatar to 64 pixels and delete the original upload.",
        "Legal wants those kept for a year in cold storage.",
        "Will do.",
    )
    assert "kept for a year" in prompt(ws, "The image server's disk is full of avatar uploads again")


def test_compaction_brings_back_the_rules_of_the_session_but_not_its_prompts(ws):
    chat(ws, *WEEKS, session="mine")
    teach(ws, CENTS, session="mine")
    ws.db.clock.advance(minutes=1)
    fire(ws, "session_start", "mine", compacted=True)
    assert CENTS in prompt(ws, ABOUT_CENTS, "mine")
    assert prompt(ws, WEEKS[0], "mine") == ""
    ws.db.clock.advance(minutes=1)
    teach(ws, "Invoice PDFs are always set in Garamond.", session="mine")
    assert prompt(ws, "Which font are the invoice PDFs set in?", "mine") == ""


def test_a_one_line_rule_gives_way_to_a_later_one_that_the_prompt_does_not_name(ws):
    chat(ws, "We deploy with Heroku, push to the heroku remote.", "Understood.", days_ago=50)
    chat(ws, "Deploys go through Fly now, run fly deploy.", "Noted.", days_ago=4)
    text = prompt(ws, "deploy this to heroku")
    assert 0 < text.find("through Fly") < (text + "with Heroku").find("with Heroku")
    assert "Understood" not in text


def test_an_amendment_of_an_amendment_comes_first(ws):
    chat(ws, "Format the code with black.", "OK.", days_ago=50)
    chat(ws, "We switched from black to ruff format.", "OK.", days_ago=24)
    chat(ws, "We dropped ruff format for yapf.", "OK.", days_ago=2)
    text = prompt(ws, "please format the code with black before committing")
    assert 0 < text.find("yapf") < text.find("switched from black")


def test_research_comes_with_what_its_session_went_on_to_do(ws):
    facts = (
        "The nightly exporter writes every report as one uncompressed CSV file.",
        "Reports are kept on local disk.",
    )
    about = "How the nightly exporter writes reports."
    teach(ws, about, "discovery", origin="finding", title="Exporter", facts=facts, days_ago=4, session="then")
    chat(ws, "Go on and shrink them.", "Each nightly dump is gzipped and split into parts of 50 MB.", session="then")
    text = prompt(ws, "What kind of file does the nightly exporter write for a report?")
    assert 0 < text.find("gzipped") < text.find("uncompressed")
