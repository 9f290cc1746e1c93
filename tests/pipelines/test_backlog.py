import json
import re
from datetime import timedelta

import pytest

from hardwon.errors import BadInput
from hardwon.project.entries import forget
from hardwon.project.models import drain
from hardwon.project.models.curate import Curate
from hardwon.project.models.drain import Drain
from hardwon.project.sessions import sync
from tests.support.pipelines import NOTHING, base, candidate, entry, log_values, node_files, proposal, transcript

RULE = "No, never send mail directly. We always go through the outbox here, because it checks the unsubscribe list."
SESSIONS = 8


def account(number, turn):
    own = " ".join(f"w{number}x{turn}y{word}" for word in range(30))
    return f"Here `job_{number}_{turn}` reads {own}."


@pytest.fixture(autouse=True)
def history(box):
    for number in range(SESSIONS):
        exchanges = [(f"Go on {turn}.", account(number, turn)) for turn in range(12)]
        if number == 5:
            exchanges.append((RULE, "Understood."))
        transcript(box, f"s{number}", *exchanges, age=timedelta(days=2, hours=number))
    sync.sync(box.open(), [box.root / "transcripts"])


def label_above(prompt, text):
    return re.findall(r"\[(X\d+)\]", prompt[: prompt.index(text)])[-1]


def jobs_in(prompts):
    return [job for prompt in prompts for job in re.findall(r"`job_\d+_\d+`", prompt)]


def answer_all(box, **options):
    prompts = []
    while prompt := Drain(box.open(), **options).next_prompt().prompt:
        prompts.append(prompt)
        Drain(box.open()).apply(NOTHING)
    return prompts


def test_a_backlog_goes_best_first_within_its_budget_and_reopening_reads_the_next_best(box):
    planned = Drain(box.open(), tokens=8000).estimate()
    first = answer_all(box, tokens=8000)
    assert (len(planned.sessions), planned.estimate.calls, len(first)) == (SESSIONS, 2, 2)
    assert 7000 < sum(map(len, first)) / 4 <= 8000
    assert max(map(len, first)) < 29_000
    assert ("never send mail directly" in first[0], first[0].count("## Session") > 1) == (True, True)
    assert {log_values(box, f"s{number}")["proposal_status"] for number in range(SESSIONS)} == {"done"}

    assert len(drain.reopen(box.open(), "skimmed")) == SESSIONS
    second = answer_all(box, tokens=8000)
    assert sorted(jobs_in(first + second)) == sorted(set(jobs_in(first + second)))
    assert len(jobs_in(first + second)) == 12 * SESSIONS


@pytest.mark.parametrize("cites", [True, False])
def test_a_lesson_is_credited_to_its_own_session_and_becomes_a_node_with_no_second_model(box, cites):
    prompt = Drain(box.open()).next_prompt().prompt
    cited = [label_above(prompt, "never send mail directly")] if cites else []
    [found] = Drain(box.open()).apply(proposal(candidate(derived_from=cited))).candidates
    assert found.session_id == entry(box, found.entry_id).sources[0].session == "s5"
    [written] = Curate(box.open()).keep_new().nodes_written
    assert "session-s5.md" in node_files(box)[written.node_id]


def test_a_back_end_reads_a_backlog_in_a_few_calls_and_a_failed_prompt_goes_again(box, model):
    model.script("No JSON.", NOTHING, NOTHING)
    failed = Drain(box.open(), tokens=8000).run()
    assert (failed.done, failed.remaining, "not JSON" in failed.failed[0].error) == ((), 1, True)
    assert len(Drain(box.open()).run().done) == SESSIONS
    first, _, again = (request.text for request in model.requests)
    assert "never send mail directly" in first
    assert "never send mail directly" in again


def test_a_session_that_is_forgotten_leaves_no_candidate_and_no_trace(box):
    prompt = Drain(box.open()).next_prompt().prompt
    Drain(box.open()).apply("{}")
    forget.forget(box.open(), session_id="s5")
    assert not list(base(box).glob("_logs/backlog/*"))
    answer = proposal(candidate(derived_from=[label_above(prompt, "never send mail directly")]))
    assert Drain(box.open()).apply(answer).candidates == ()


def test_whole_reads_each_session_and_takes_no_budget(box):
    assert json.loads(box.must("drain", "--whole", "--dry-run", "--json"))["estimate"]["calls"] == SESSIONS
    with pytest.raises(BadInput, match="--whole"):
        Drain(box.open(), tokens=9000, whole=True)
    with pytest.raises(BadInput, match="from 2,500"):
        Drain(box.open(), tokens=10)
