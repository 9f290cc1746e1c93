from hardwon.project.entries import lifecycle
from hardwon.recall.inject.left_off import MOST_CHARACTERS
from tests.support.recall import chat, fire, prompt

ASKED = "Make the invoice exporter stream its rows to the bucket"
REPORT = (
    "The invoice exporter now streams its rows, so memory stays flat however large the month is. "
    "Each part is uploaded as soon as it reaches fifty megabytes, and a failed part is sent again."
)
OTHER_REPORT = (
    "The login page now locks an account after five wrong passwords, and says for how long. "
    "The counter is kept in Redis, so that every web process sees the same number of attempts."
)


def briefing(box, branch="main", session=None):
    box.git("symbolic-ref", "HEAD", f"refs/heads/{branch}")
    return fire(box.open(), "session_start", session).text


def test_a_new_session_is_told_what_was_done_what_is_open_the_commits_and_the_age(box, ws):
    box.commit()
    reply = f"Let me look at the exporter first.\n\n{REPORT}\n\nCommitted as 3f9a1c2. The retry is not yet tested."
    chat(ws, ASKED, reply, branch="streaming", days_ago=2)
    text = briefing(box, "streaming")
    assert REPORT in text and ASKED in text
    assert "Left open: The retry is not yet tested." in text
    assert "Commits: 3f9a1c2." in text and "2 days ago" in text
    assert "Let me look" not in text


def test_the_latest_work_is_chosen_by_order_however_old_it_is(box, ws):
    chat(ws, "Lock accounts after wrong passwords", OTHER_REPORT, branch="main", days_ago=400)
    chat(ws, ASKED, REPORT, branch="main", days_ago=300)
    text = briefing(box)
    assert 0 < text.find("streams its rows") < text.find("five wrong passwords")


def test_work_on_another_branch_is_not_told(box, ws):
    box.commit()
    chat(ws, ASKED, REPORT, branch="streaming", days_ago=9)
    chat(ws, "Lock accounts after wrong passwords", OTHER_REPORT, branch="lockout", days_ago=1)
    assert "five wrong passwords" not in briefing(box, "streaming")
    assert briefing(box, "untouched") == ""


def test_a_checked_out_pull_request_finds_the_branch_that_opened_it(box, ws):
    box.commit()
    chat(ws, ASKED, f"{REPORT}\n\nOpened https://example.com/acme/shop/pull/412.", branch="streaming")
    text = briefing(box, "pr-412")
    assert REPORT in text and "Pull request: #412." in text
    assert briefing(box, "pr-413") == ""


def test_a_request_that_got_no_answer_is_what_was_left_open(box, ws):
    chat(ws, ASKED, REPORT, "Now do the same for the credit notes", branch="main")
    assert 'Left open: the request "Now do the same for the credit notes" got no answer.' in briefing(box)


def test_it_fits_its_limit_whatever_was_said(box, ws):
    for days_ago in (1, 2, 3):
        chat(ws, ASKED, f"{REPORT} {OTHER_REPORT} " * 20, "Go on", REPORT * 9, branch="main", days_ago=days_ago)
    assert 0 < len(briefing(box)) <= MOST_CHARACTERS


def test_a_resumed_session_is_not_told_its_own_work(box, ws):
    chat(ws, ASKED, REPORT, branch="main", session="mine")
    assert briefing(box, session="mine") == ""


def test_the_runs_of_a_job_are_nobodys_work(box, ws):
    chat(ws, ASKED, REPORT, branch="main", days_ago=9)
    for night in (1, 2, 3):
        chat(ws, f"Nightly check {night}: look at the login page", OTHER_REPORT, branch="main", days_ago=night)
    text = briefing(box)
    assert REPORT in text and "five wrong passwords" not in text


def test_a_report_that_was_called_wrong_is_not_told(box, ws):
    chat(ws, ASKED, REPORT, branch="main")
    lifecycle.give_feedback(ws, "X001", "wrong", "it was reverted")
    assert briefing(box) == ""


def test_a_question_about_yesterday_gets_yesterdays_reports(ws):
    chat(ws, ASKED, REPORT, days_ago=1)
    chat(ws, "Lock accounts after wrong passwords", OTHER_REPORT, days_ago=20)
    text = prompt(ws, "what did we do yesterday?")
    assert REPORT in text and "five wrong passwords" not in text
