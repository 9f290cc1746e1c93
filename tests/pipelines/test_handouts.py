import json
import re

import pytest

from hardwon.errors import NotFound, Refused
from hardwon.project.models import drain
from hardwon.project.models.drain import Drain
from tests.support.pipelines import NOTHING, candidate, log_values, proposal, session


def printed(box, name):
    """The id that the prompt asks its answer to carry."""
    session(box, name)
    return re.search(r'"prompt_id": "(\w+)"', Drain(box.open(), session=name).next_prompt().prompt)[1]


def answer(prompt_id):
    return json.dumps({"prompt_id": prompt_id} | json.loads(proposal(candidate())))


def test_an_answer_goes_to_its_own_prompt_whatever_was_printed_since_and_only_once(box):
    first, _ = printed(box, "s1"), printed(box, "s2")
    assert Drain(box.open()).apply(answer(first)).done == ("s1",)
    Drain(box.open()).next_prompt()
    with pytest.raises(Refused, match="answered already"):
        Drain(box.open()).apply(answer(first))
    assert log_values(box, "s2")["proposal_status"] == "pending"


def test_an_answer_with_no_id_is_taken_only_where_there_is_no_doubt(box):
    for name in ("s1", "s2", "s3"):
        printed(box, name)
    with pytest.raises(Refused, match="3 printed prompts"):
        Drain(box.open()).apply(NOTHING)
    assert Drain(box.open(), session="s1").apply(NOTHING).done == ("s1",)
    box.clock.advance(days=2)
    printed(box, "s4")
    assert Drain(box.open()).apply(NOTHING).done == ("s4",)


def test_a_finished_session_can_be_reopened(box):
    printed(box, "s1")
    Drain(box.open()).apply(NOTHING)
    assert Drain(box.open()).next_prompt().prompt is None
    assert drain.reopen(box.open(), "s1") == ["s1"]
    assert len(Drain(box.open()).apply(answer(Drain(box.open()).next_prompt().prompt_id)).candidates) == 1
    with pytest.raises(NotFound, match="s9"):
        drain.reopen(box.open(), "s9")
