from dataclasses import replace
from datetime import UTC, datetime

from hypothesis import given
from hypothesis import strategies as st

from hardwon.model import ENTRY_TYPES, Entry, Fact
from hardwon.wiki import claim_lines, context
from hardwon.wiki.prose_rules import accepted, surviving
from hardwon.wiki.topics.find import find_topics

NOW = datetime(2030, 1, 1, tzinfo=UTC)
PIECES = ["\n", "\n\n", "## ", "- ", "```", "`", "|", ":", ". ", "word ", "Redis ", "部署", "'s", context.MARKER, " "]
MARKDOWN = st.lists(st.sampled_from(PIECES) | st.text(max_size=4), max_size=60).map("".join)


def claim(content, title="A title", number=1, entry_type="decision"):
    return Entry(number, "uid", "project", entry_type, title, content, 0.9, "claim", "person", NOW, NOW, NOW)


def test_a_long_claim_is_told_by_its_title_and_opening_prose():
    body = "# Releases\n\nA merge to main releases. The steps are:\n\n```sh\nbuild\npush\n```\n\nMore. " + "x " * 400
    assert claim_lines.line(claim(body, "Releases")) == "- **Releases**: A merge to main releases. (K001)"


def test_on_a_page_a_claims_headings_nest_and_its_code_is_untouched_and_closed():
    whole = claim_lines.in_full(claim("Text.\n\n## Why\n\n```sh\n# comment"), 2)
    assert whole == "## A title (K001)\n\nText.\n\n### Why\n\n```sh\n# comment\n```"


@given(st.lists(st.tuples(MARKDOWN, MARKDOWN, st.sampled_from(list(ENTRY_TYPES))), max_size=30), st.integers(100, 400))
def test_no_text_breaks_the_budget_or_the_shape_of_the_context(drafts, budget):
    claims = [claim(content, title, number, kind) for number, (content, title, kind) in enumerate(drafts, 1)]
    totals = {kind: sum(each.entry_type == kind for each in claims) for kind in ENTRY_TYPES}
    text = context.generate(claims, totals, budget=budget, now=NOW).text
    assert claim_lines.word_count(text) <= budget and context.MARKER not in text
    headings = {f"## {traits.heading}" for traits in ENTRY_TYPES.values()}
    assert all(row in headings or row.startswith(("- ", "_")) for row in text.split("\n") if row)
    assert all(len(topic.members) >= 3 for topic in find_topics(claims, None))


@given(MARKDOWN, MARKDOWN)
def test_an_accepted_answer_tells_every_claim_and_no_passage_outlives_its_own(before, after):
    claims = [claim("One.", number=1), claim("Two.", number=2)]
    prose = accepted(f"{before} (K001)\n\n{after} (K002)", claims)
    assert {number for passage in prose.passages for number in passage.cites} in (set(), {1, 2})
    assert not any("K002" in passage.text for passage in surviving(prose, claims[:1]))


def test_a_heading_that_a_findings_facts_repeat_is_given_once():
    facts = (Fact(1, "Retries: three at most"), Fact(3, "Retries: never for a 400."), Fact(4, "Logs: in JSON."))
    finding = replace(claim("", "The client"), facts=facts)
    assert claim_lines.gist(finding) == "**The client**: Retries: three at most. never for a 400. Logs: in JSON."
    assert "- Retries:\n  - three at most (K001.1)\n  - never for a 400. (K001.3)\n- Logs" in claim_lines.in_full(
        finding, 2
    )


def test_a_title_leads_only_if_it_adds_something_and_its_stars_stay_text():
    body = "Packages are built with `tsc`, because Bun makes no declarations."
    assert claim_lines.gist(claim(body, "Build packages with tsc, not Bun")) == body
    assert claim_lines.gist(claim(body, "Keep workspace:* and `a*`")) == f"**Keep workspace:\\* and `a*`**: {body}"
    mocked = claim(
        "Mocking the database in integration tests hid a bug.", "Never mock the database in integration tests"
    )
    assert claim_lines.gist(mocked).startswith("**Never mock")
