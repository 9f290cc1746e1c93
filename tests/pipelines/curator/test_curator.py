import json

import pytest

from hardwon.project.entries import lifecycle, review
from hardwon.project.models.curate import Curate
from hardwon.project.wiki.compile import compile_, rebuild
from hardwon.store import entry_history
from tests.support.pipelines import (
    OUTBOX,
    action,
    base,
    batch_in,
    candidate,
    edit_log,
    entry,
    log_values,
    node_files,
    propose,
)
from tests.support.scripted_model import Refuse

FIRST = "s1:practice:0"
NODE = "practice-mail-outbox"
DETAIL = "Attachments over ten megabytes are swapped for a link when the outbox sends mail."
DIRECT = "Password resets skip the outbox and open their own SMTP connection for mail."


def curate(box, *actions):
    Curate(box.open()).next_prompt()
    return Curate(box.open()).apply(json.dumps(actions))


def pending_conflicts(box):
    return json.loads((base(box) / ".state/pending-conflicts.json").read_text("utf-8"))["conflicts"]


def many(count):
    return [
        candidate(f"Queue q{n} has its own worker", f"Jobs of queue_{n} run on worker_{n} alone.") for n in range(count)
    ]


@pytest.fixture
def node(box):
    propose(box, "s0", candidate())
    [written] = curate(box, action("add", "s0:practice:0")).nodes_written
    return written


def test_add_promotes_the_evidence_and_writes_its_node(box):
    [found] = propose(
        box, "s1", candidate(body="Mail is to go by way of the outbox.", entry_type="decision")
    ).candidates
    result = curate(box, action("add", FIRST, summary="Mail goes by the outbox."))
    assert [(one.node_id, one.entry_id) for one in result.nodes_written] == [(NODE, found.entry_id)]
    text = (base(box) / "nodes/practice" / f"{NODE}.md").read_text("utf-8")
    assert all(part in text for part in (OUTBOX, "Mail goes by the outbox.", "session-s1.md", "entry_type: decision"))
    assert entry(box, found.entry_id).reviewed
    assert OUTBOX in rebuild(box.open()).context_after
    assert log_values(box, "s1")["curator_run_id"] == result.run_id
    assert Curate(box.open()).next_prompt().prompt is None


def test_the_curator_is_shown_only_the_nodes_that_its_candidates_touch(box, node):
    other = {"title": "Pin Terraform providers", "body": "Terraform providers are pinned in versions.tf.", "tags": []}
    propose(box, "s9", candidate(**other))
    curate(box, action("add", "s9:practice:0", "practice-pin", **other))
    propose(box, "s1", candidate(body=DETAIL, contradicts_existing_node="practice-made-up"))
    shown = batch_in(Curate(box.open()).next_prompt().prompt)
    assert [(one["id"], one["body"]) for one in shown["existing_nodes"]] == [(NODE, OUTBOX)]
    [one] = shown["batch"][0]["practice_candidates"]
    assert (one["supports_existing_node"], one["contradicts_existing_node"]) == (NODE, None)


def test_modify_rewrites_the_node_and_keeps_its_provenance_and_old_text(box, node):
    propose(box, "s1", candidate(body=DETAIL))
    result = curate(box, action("modify", FIRST, target=NODE, body=DETAIL))
    assert result.nodes_written[0].entry_id == node.entry_id
    compile_(box.open())
    [text] = node_files(box).values()
    assert all(part in text for part in (DETAIL, "session-s0.md", "session-s1.md"))
    assert OUTBOX not in text
    assert [source.session for source in entry(box, node.entry_id).sources] == ["s0", "s1"]
    with box.open().db.read() as tx:
        assert OUTBOX in [
            past.before.get("content") for past in entry_history.of_entries(tx, [node.entry_id])[node.entry_id]
        ]


def test_modify_of_a_node_that_a_person_edited_is_a_conflict(box, node):
    edited = node_files(box)[NODE] + "\nAsk ops before sending in bulk.\n"
    box.write(f".ai/knowledge-base/nodes/practice/{NODE}.md", edited)
    propose(box, "s1", candidate(body=DETAIL))
    result = curate(box, action("modify", FIRST, target=NODE, body=DETAIL))
    assert (result.nodes_written, result.conflicts[0].target_node_id) == ((), NODE)
    assert node_files(box) == {NODE: edited}


@pytest.mark.parametrize(("choice", "published"), [("replace", True), ("reject", False)])
def test_a_conflict_outlives_later_runs_until_a_person_settles_it(box, node, choice, published):
    before = node_files(box)
    propose(box, "s1", candidate("Resets use SMTP", DIRECT))
    result = curate(box, action("contradict", FIRST, "practice-resets", NODE, title="Resets use SMTP", body=DIRECT))
    [listed] = pending_conflicts(box)
    assert (listed["run_id"], listed["candidate_origin"], listed["target_node_id"]) == (result.run_id, FIRST, NODE)
    assert (listed["proposed_node"]["id"], listed["proposed_node"]["body"]) == ("practice-resets", DIRECT)

    propose(box, "s2", *many(1))
    edit_log(box, "s1", curator_processed_at="", curator_run_id="")
    again = curate(box, action("drop", FIRST), action("drop", "s2:practice:0"))
    compile_(box.open())
    assert [one.id for one in again.conflicts] == [one["id"] for one in pending_conflicts(box)] == [listed["id"]]
    assert len(review.list_conflicts(box.open())) == 1
    assert node_files(box) == before

    review.resolve(box.open(), listed["id"], choice)
    compile_(box.open())
    assert pending_conflicts(box) == []
    assert any(DIRECT in text for text in node_files(box).values()) == published


def test_drop_makes_a_note_but_spares_a_claim_that_the_candidate_only_repeated(box, node):
    _, found = propose(box, "s1", candidate(), *many(1)).candidates
    result = curate(box, action("drop", FIRST), action("drop", "s1:practice:1"))
    compile_(box.open())
    assert [one.rationale for one in result.dropped] == ["The reason to drop."] * 2
    assert [entry(box, one.entry_id).claim_class for one in (node, found)] == ["claim", "note"]
    assert list(node_files(box)) == [NODE]


@pytest.mark.parametrize(
    ("bad", "reason"),
    [
        (action("add", FIRST, NODE), "add_collision"),
        (action("add", FIRST, "../x"), "invalid_node_id"),
        (action("modify", FIRST, target="../x"), "invalid_node_id"),
        (action("modify", FIRST, target="practice-nowhere"), "modify_missing_target"),
        (action("modify", FIRST), "modify_missing_target"),
        (action("contradict", FIRST, target="practice-nowhere"), "contradict_missing_target"),
        (action("add", FIRST, "map-mail", kind="map"), "kind_mismatch"),
        (action("add", FIRST) | {"proposed_node": None}, "missing_proposed_node"),
        (action("add", "elsewhere:practice:0", "practice-new"), "no_action"),
    ],
)
def test_a_failed_action_writes_nothing_is_never_compiled_and_spoils_no_other(box, node, bad, reason):
    before = node_files(box)
    found, _ = propose(box, "s1", candidate(body=DETAIL), *many(1)).candidates
    result = curate(box, bad, action("add", "s1:practice:1", "practice-queue", **many(1)[0]))
    compile_(box.open())
    assert [(one.candidate_origin, one.reason) for one in result.failures] == [(FIRST, reason)]
    assert (node_files(box).keys(), node_files(box)[NODE]) == ({NODE, "practice-queue"}, before[NODE])
    assert (entry(box, found.entry_id).claim_class, entry(box, found.entry_id).content) == ("evidence", DETAIL)


def test_a_candidate_that_a_person_dismissed_is_not_brought_back(box):
    [found] = propose(box, "s1", candidate()).candidates
    propose(box, "s2", *many(1))
    lifecycle.dismiss(box.open(), found.entry_id)
    assert OUTBOX not in Curate(box.open()).next_prompt().prompt
    result = curate(box, action("add", FIRST), action("drop", "s2:practice:0"))
    assert (len(result.dropped), node_files(box)) == (2, {})


def test_clearing_the_marks_queues_a_log_again_and_a_resumed_one_sends_only_new_candidates(box):
    propose(box, "s1", candidate())
    curate(box, action("drop", FIRST))
    edit_log(box, "s1", curator_processed_at="null", curator_run_id="null")
    assert curate(box, action("add", FIRST)).nodes_written
    propose(box, "s1", *many(1))
    [shown] = batch_in(Curate(box.open()).next_prompt().prompt)["batch"]
    assert [one["candidate_origin"] for one in shown["practice_candidates"]] == ["s1:practice:1"]


def all_as(verb, **node):
    def answer(request):
        listed = [one for part in batch_in(request.text)["batch"] for one in part["practice_candidates"]]
        return json.dumps([action(verb, one["candidate_origin"], **node) for one in listed])

    return answer


def test_across_batches_the_most_confident_action_wins_and_each_candidate_has_one_outcome(box, model):
    propose(box, "s1", *many(20))
    model.script(all_as("add", confidence="high"), all_as("add", confidence="low", body=DETAIL))
    result = Curate(box.open()).run()
    assert (len(model.requests), len(result.nodes_written), result.failures) == (2, 1, ())
    assert OUTBOX in node_files(box)[NODE]
    origins = [one.candidate_origin for one in (*result.nodes_written, *result.dropped)]
    assert sorted(origins) == sorted(f"s1:practice:{n}" for n in range(20))


def test_a_failed_batch_waits_for_the_next_run_while_the_others_go_on(box, model):
    propose(box, "s1", *many(20))
    model.script("I would keep them all.", all_as("drop"), all_as("drop"))
    result = Curate(box.open()).run()
    assert (len(result.failures), len(result.dropped), result.remaining) == (16, 4, 16)
    assert "not JSON" in log_values(box, "s1")["curator_error"]
    assert "curator_processed_at" not in log_values(box, "s1")
    assert len(Curate(box.open()).run().dropped) == 16
    assert "curator_error" not in log_values(box, "s1")


def test_a_usage_limit_stops_the_run(box, model):
    propose(box, "s1", *many(20))
    model.script(Refuse(429, "Slow down."), all_as("drop"))
    result = Curate(box.open()).run()
    assert (len(model.requests), result.remaining, "usage limit" in result.stopped) == (1, 20, True)


@pytest.mark.parametrize(("first", "second", "kept"), [("low", "high", DETAIL), ("high", "low", OUTBOX)])
def test_the_most_confident_action_wins_across_batches_that_are_applied_one_by_one(box, first, second, kept):
    propose(box, "s1", *many(17))
    dropped = [action("drop", f"s1:practice:{n}") for n in range(1, 16)]
    curate(box, action("add", FIRST, confidence=first), *dropped)
    result = curate(box, action("add", "s1:practice:16", confidence=second, body=DETAIL))
    assert (result.failures, len(result.nodes_written), len(result.dropped)) == ((), kept == DETAIL, kept == OUTBOX)
    [text] = node_files(box).values()
    assert [body for body in (OUTBOX, DETAIL) if body in text] == [kept]

    propose(box, "s2", candidate("Resets use SMTP", DIRECT))
    assert curate(box, action("add", "s2:practice:0", body=DIRECT)).failures[0].reason == "add_collision"


def test_an_answer_meant_for_another_batch_is_refused_and_can_be_mended(box):
    propose(box, "s1", candidate())
    [failure] = curate(box, action("add", "elsewhere:practice:0")).failures
    assert (failure.reason, FIRST in failure.detail) == ("batch_failed", True)
    assert Curate(box.open()).apply(json.dumps([action("add", FIRST)])).nodes_written


@pytest.mark.parametrize(
    ("verb", "listed", "still_open"), [("add", "nodes_written", 1), ("drop", "dropped", 0), ("modify", "conflicts", 1)]
)
def test_a_candidate_that_the_rules_found_in_conflict_takes_any_action_but_a_merge(box, verb, listed, still_open):
    old, new = (
        {"title": f"Mail times out after {n} seconds", "body": f"The mail worker's timeout is {n} seconds.", "tags": []}
        for n in (30, 90)
    )
    propose(box, "s0", candidate(**old))
    curate(box, action("add", "s0:practice:0", **old))
    before = node_files(box)[NODE]
    propose(box, "s1", candidate(**new))
    assert len(review.list_conflicts(box.open())) == 1
    result = curate(box, action(verb, FIRST, "practice-mail-timeout", NODE, **new))
    assert [one.candidate_origin for one in getattr(result, listed)] == [FIRST]
    assert (len(review.list_conflicts(box.open())), node_files(box)[NODE]) == (still_open, before)


@pytest.mark.parametrize(("named", "expected"), [(None, "decision"), ("pattern", "pattern")])
def test_a_modified_node_takes_the_new_type(box, named, expected):
    propose(box, "s0", candidate(entry_type="bug"))
    curate(box, action("add", "s0:practice:0"))
    propose(box, "s1", candidate("Large attachments", DETAIL, entry_type="decision"))
    curate(box, action("modify", FIRST, target=NODE, body=f"{OUTBOX} {DETAIL}", entry_type=named))
    assert f"entry_type: {expected}" in node_files(box)[NODE]


def test_keep_new_leaves_to_the_curator_what_resembles_a_node_or_is_doubtful(box):
    propose(box, "s0", candidate())
    curate(box, action("add", "s0:practice:0"))
    alike = candidate("Bulk mail", "Bulk mail also goes through outbox.enqueue(), for the unsubscribe list.")
    doubtful = candidate("Fonts", "Fonts are perhaps loaded twice by the theme.", tags=[], confidence="low")
    new = candidate("Prices in cents", "Prices are integer cents, as floats lose pennies.", tags=["money"])
    propose(box, "s1", alike, doubtful, new)
    result = Curate(box.open()).keep_new()
    assert ([node.node_id for node in result.nodes_written], result.remaining) == (["practice-prices-in-cents"], 2)
