from dataclasses import replace

import pytest

from hardwon.errors import BadInput, Refused, TooLarge, Unavailable
from hardwon.knowledge import gates, receive
from hardwon.knowledge.add import add_many
from hardwon.model import Anchor, Author, Draft
from hardwon.project.entries import lifecycle, review
from hardwon.project.entries.add import add
from hardwon.project.entries.detail import detail
from hardwon.text.redaction import scanner
from tests.support.drafts import finding, overheard, take
from tests.support.keys import github_token

pytestmark = pytest.mark.both_engines

RULE = "Always use pnpm instead of npm for installing packages."
THIRTY, SIXTY = (f"The payment gateway timeout is {n}s for every request." for n in (30, 60))


@pytest.fixture
def agent(box):
    return box.open(author=Author("agent", "claude-code", "s1"))


def test_what_passes_every_gate_is_a_claim_and_an_agents_is_unreviewed(ws, agent):
    mine, theirs = add(ws, RULE, "convention").entry, add(agent, THIRTY, "decision").entry
    assert (mine.claim_class, mine.confidence, mine.reviewed) == ("claim", 0.9, True)
    assert (theirs.claim_class, theirs.confidence, theirs.reviewed, theirs.session_id) == ("claim", 0.7, False, "s1")


@pytest.mark.parametrize(
    ("text", "confidence", "why"),
    [
        ("Use pnpm", None, "shorter"),
        (RULE, 0.4, "confidence"),
        ("Fixed some stuff and made various changes", 1, "concrete"),
    ],
)
def test_what_is_not_specific_is_evidence_and_the_reply_says_why(ws, text, confidence, why):
    result = add(ws, text, "convention", confidence=confidence)
    assert result.entry.claim_class == "evidence"
    assert why in result.summary


def test_chinese_is_counted_fairly(ws):
    assert add(ws, "部署前必须先运行数据库迁移", "convention").entry.claim_class == "claim"


def test_an_agent_gets_five_claims_a_session_and_what_fails_every_gate_is_a_note(box, ws, agent):
    classes = [
        add(agent, f"In part_{n}.py every handler is idempotent.", "pattern").entry.claim_class for n in range(6)
    ]
    assert classes == ["claim"] * 5 + ["evidence"]
    add(ws, "The timeout is 30s", "decision")
    assert add(agent, "The timeout is 60s", "decision").entry.claim_class == "note"
    later = box.open(author=Author("agent", "claude-code", "s2"))
    assert add(later, RULE, "convention").entry.claim_class == "claim"


def test_an_agents_adds_are_limited_by_the_hour(box, agent, monkeypatch):
    monkeypatch.setattr(gates, "ADDS_AN_HOUR", 1)
    add(agent, RULE, "convention")
    assert "within the hour" in add(agent, THIRTY, "decision").reason
    box.clock.advance(minutes=61)
    assert add(agent, "Invoices are rounded per line, not per total.", "decision").entry.claim_class == "claim"


def test_the_rules_of_the_rest_door(ws):
    assert add(ws, "too short", "bug", strict=True).entry.claim_class == "note"
    assert add(ws, "also brief", "bug", strict=True, claim_class="claim").entry.claim_class == "evidence"
    assert add(ws, THIRTY, "bug", strict=True, claim_class="note").entry.claim_class == "note"
    first = add(ws, RULE, "convention", strict=True).entry
    with pytest.raises(Refused) as refusal:
        add(ws, RULE.upper(), "convention", strict=True)
    assert refusal.value.details == {"entry_id": first.id}
    assert lifecycle.get_entry(ws, first.id) == first


def test_one_rule_in_three_wordings_is_one_entry_with_three_sources(ws):
    wordings = [RULE, "We use pnpm for installing packages, never npm.", "For installing packages, please use pnpm."]
    for session, wording in enumerate(wordings):
        take(ws, overheard(ws, wording, f"s{session}"))
    [entry] = lifecycle.list_entries(ws)
    assert entry.claim_class == "evidence"
    assert [source.quote for source in entry.sources] == wordings


def test_drafts_of_one_batch_meet_each_other(ws):
    with ws.db.write() as tx:
        results = add_many(tx, [Draft(text, "decision", "person") for text in (THIRTY, THIRTY, SIXTY, RULE)])
    assert [(r.outcome, r.entry.id, r.conflicts) for r in results] == [
        ("added", 1, ()), ("repeat", 1, ()), ("added", 2, (1,)), ("added", 3, ()),
    ]  # fmt: skip


def test_reading_a_source_again_changes_nothing_even_after_an_edit_or_a_dismissal(ws):
    draft = overheard(ws, RULE)
    take(ws, draft)
    lifecycle.edit_entry(ws, 1, content="Only corepack may install anything.")
    before = lifecycle.dismiss(ws, 1)
    assert take(ws, draft).outcome == "seen"
    assert lifecycle.list_entries(ws) == [before]


def test_a_dismissed_rule_heard_in_another_session_stays_dismissed(ws):
    lifecycle.dismiss(ws, take(ws, overheard(ws, RULE)).entry.id)
    assert take(ws, overheard(ws, RULE, "s2")).entry.dismissed
    assert "--undo" in add(ws, RULE, "convention").summary


def test_only_a_person_saying_it_again_restarts_the_clock_and_makes_evidence_a_claim(ws, agent):
    take(ws, overheard(ws, RULE, days_ago=200))
    for _ in range(2):
        entry = add(agent, RULE, "convention").entry
    assert (entry.freshness_class, entry.claim_class, len(entry.sources)) == ("stale", "evidence", 2)
    entry = add(ws, RULE, "convention").entry
    assert (entry.id, entry.freshness_class, entry.claim_class) == (1, "current", "claim")


@pytest.mark.parametrize(
    "pair", [(THIRTY, SIXTY), [f"{word} squash the commits before merging a branch." for word in ("Always", "Never")]]
)
def test_a_changed_value_or_a_negation_is_a_conflict_and_never_a_merge(ws, pair):
    old, new = (add(ws, text, "decision") for text in pair)
    assert (new.entry.claim_class, new.conflicts) == ("evidence", (old.entry.id,))
    assert [(d.newer.id, d.older.id) for d in review.list_conflicts(ws)] == [(2, 1)]


def test_rules_of_different_scopes_both_stand(ws):
    add(ws, RULE, "convention")
    assert add(ws, "docs/ uses yarn for installing packages.", "convention").entry.claim_class == "claim"
    assert add(ws, "Always use bun for installing packages.", "convention", paths=("web/**",)).conflicts == ()


def test_newer_means_when_it_was_said(ws):
    take(ws, overheard(ws, "We moved to pnpm", "late", days_ago=1))
    take(ws, overheard(ws, "use npm", "early", days_ago=31))
    [dispute] = review.list_conflicts(ws)
    assert dispute.newer.content == "We moved to pnpm"


def test_an_agent_may_supersede_its_own_claim_but_only_disputes_a_persons(ws, agent):
    own = add(agent, THIRTY, "decision").entry
    result = add(agent, SIXTY, "decision", supersedes=own.label)
    assert (result.superseded, result.entry.claim_class) == (own.id, "claim")
    mine = add(ws, RULE, "convention").entry
    result = add(agent, "Dependencies are vendored and never installed.", "convention", supersedes=mine.id)
    assert (result.superseded, result.conflicts) == (None, (mine.id,))
    assert lifecycle.get_entry(ws, mine.id).active


def test_a_person_can_go_back_to_a_rule_that_was_replaced(ws):
    add(ws, THIRTY, "decision")
    add(ws, SIXTY, "decision", supersedes=1)
    again = add(ws, THIRTY, "decision", supersedes=2)
    assert (again.entry.id, again.entry.active, again.superseded) == (3, True, 2)


FACTS = ("Sessions are kept in auth/store.py.", "A session lasts 30 minutes.", "Logout is handled by auth/views.py.")


def test_overlapping_findings_are_consolidated_and_the_newer_facts_win(ws):
    take(ws, finding(ws, "How sessions work", *FACTS, days_ago=5, anchors=(Anchor("a.py", fact=2),)))
    newer = ("A session lasts 45 minutes.", FACTS[0], "Cookies are signed with itsdangerous.")
    added = take(ws, finding(ws, "How sessions work", *newer, session="s2", anchors=(Anchor("b.py", fact=1),)))
    assert added.outcome == "consolidated"
    assert [(f.number, f.text) for f in added.entry.facts] == [
        (1, FACTS[0]),
        (3, FACTS[2]),
        (4, newer[0]),
        (5, newer[2]),
    ]
    assert added.entry.anchors == (Anchor("b.py", fact=4),)
    oldest = take(
        ws, finding(ws, "How sessions work", FACTS[0], "A session lasts 5 minutes.", session="s0", days_ago=9)
    )
    assert oldest.entry.facts == added.entry.facts
    assert review.list_conflicts(ws) == []


def test_findings_on_other_subjects_stay_apart(ws):
    take(ws, finding(ws, "How sessions work", *FACTS))
    other = finding(ws, "How billing works", FACTS[0], "Invoices are made nightly.", "Tax comes from tax/rates.py.")
    assert take(ws, other).outcome == "added"


def test_every_field_is_redacted_and_fit_to_store(ws):
    key = github_token()
    draft = overheard(
        ws, f"Deploy with {key}\x00 from CI \ud800 <private>Zoë</private>", title=key, tags=(key,), failure=key
    )
    added = take(ws, replace(draft, source=replace(draft.source, branch=key, session="s\x00")))
    assert key not in repr(lifecycle.get_entry(ws, 1))
    assert added.entry.content == "Deploy with [REDACTED:github-pat] from CI \ufffd"
    assert set(added.redactions) == {"github-pat", "private"}


def test_nothing_is_written_if_the_scanner_fails(ws, monkeypatch):
    monkeypatch.setattr(scanner, "_load", lambda: 1 / 0)
    with pytest.raises(Unavailable, match="scanner"):
        take(ws, overheard(ws, RULE))
    assert lifecycle.count_entries(ws) == 0


def test_bad_input_is_refused(ws):
    for text, kind, confidence in [
        (" \x00", "bug", None),
        (RULE, "idea", None),
        (RULE, "bug", float("nan")),
        ("<private>x", "bug", 1),
    ]:
        with pytest.raises(BadInput):
            add(ws, text, kind, confidence=confidence)
    with pytest.raises(TooLarge):
        add(ws, "é" * 40_000, "bug")
    assert lifecycle.count_entries(ws) == 0


def test_a_claim_with_its_own_uid_is_redacted_but_not_gated_and_keeps_its_old_text(ws):
    sent = replace(add(ws, RULE, "convention").entry, uid="theirs", content=f"Use {github_token()}")
    with ws.db.write() as tx:
        first = receive.receive(tx, [sent])["theirs"]
        second = receive.receive(tx, [replace(sent, content="Use none")])["theirs"]
    assert (first.id, second.id, second.claim_class) == (2, 2, "claim")
    assert detail(ws, 2).history[-1].before == {"content": "Use [REDACTED:github-pat]"}
