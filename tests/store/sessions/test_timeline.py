from datetime import timedelta

from hardwon.store.sessions import timeline
from tests.support.recall import chat, without_model


def read(ws):
    with ws.db.read() as tx:
        return timeline.of(tx)


def run(ws, day, *more):
    prompt = f"Report the failures of the import of 2026-03-0{day}."
    chat(without_model(ws), prompt, "None.", *more, days_ago=9 - day, session=f"run {day}")


def test_a_prompt_that_is_all_of_three_sessions_is_a_job(ws):
    run(ws, 1)
    run(ws, 2)
    assert not read(ws).jobs
    run(ws, 3)
    assert read(ws).jobs == {"run 1", "run 2", "run 3"}
    assert read(ws).earlier_runs == ("run 1", "run 2")


def test_a_session_in_which_someone_goes_on_talking_is_no_job(ws):
    for day in (1, 2, 3):
        run(ws, day)
    run(ws, 4, "Why none? The file was empty.", "An empty file counts as a success.")
    assert "run 4" not in read(ws).jobs


def test_a_scheduled_task_is_a_job_from_its_first_run(ws):
    chat(without_model(ws), '<scheduled-task name="watch">Check the log.</scheduled-task>', "Fine.", session="one")
    assert read(ws).jobs == {"one"}


def test_jobs_do_not_make_a_persons_session_seem_long_ago(ws):
    chat(without_model(ws), "Fix the header.", "Fixed.", days_ago=20)
    chat(without_model(ws), "Fix the footer.", "Fixed.", days_ago=10)
    for day in (1, 2, 3):
        run(ws, day)
    assert read(ws).sessions_since(ws.db.clock() - timedelta(days=15)) == 1
