from datetime import timedelta

import pytest

from hardwon.project.entries import forget
from hardwon.project.models.drain import Drain
from hardwon.store.engine import backups
from hardwon.store.engine.database import STORE_FILE
from tests.support.pipelines import NOTHING, base, candidate, proposal, session

SECRET = "the Kestrel merger"


def holders(box):
    files = (path for folder in (box.data, base(box)) for path in folder.rglob("*") if path.is_file())
    return {path.suffix for path in files if b"kestrel" in path.read_bytes().lower()}


@pytest.mark.parametrize("what", [{"session_id": "s1"}, {"matching": SECRET}])
def test_a_candidates_summary_is_gone_from_the_stores_file_and_its_backups(box, model, what):
    session(box, "s1")
    model.script(proposal(candidate(summary=f"Mail about {SECRET}.")))
    Drain(box.open()).run()
    backups.back_up(box.data / STORE_FILE, box.clock())
    assert holders(box) >= {".db", ".jsonl"}
    forget.forget(box.open(), **what)
    assert holders(box) == set()


@pytest.mark.parametrize("what", [{"session_id": "s1"}, {"matching": SECRET}])
def test_what_is_forgotten_during_its_call_does_not_come_back_with_the_answer(box, model, what):
    def answer(request):
        forget.forget(box.open(), **what)
        return proposal(candidate(body=f"Mail about {SECRET} goes only to the board."))

    session(box, "s1", (f"Keep quiet about {SECRET}.", "I will."), ("What time is it?", "Noon."))
    model.script(answer)
    assert Drain(box.open()).run().candidates == ()
    assert (len(model.requests), holders(box)) == (1, set())


def test_what_is_forgotten_while_it_waits_for_its_call_is_not_sent(box, model):
    def answer(request):
        forget.forget(box.open(), matching=SECRET)
        return NOTHING

    exchanges = (f"Keep quiet about {SECRET}.", "I will."), ("What time is it?", "Noon.")
    session(box, "older", *exchanges, age=timedelta(hours=1))
    session(box, "newer")
    model.script(answer, NOTHING)
    Drain(box.open()).run()
    assert [words in model.requests[1].text for words in ("Kestrel", "What time")] == [False, True]
