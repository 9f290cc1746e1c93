import pytest

from hardwon.project.sessions import activity, sync
from tests.support.pipelines import transcript

QUESTION = "Why does the basket forget its coupons after a reload?"


@pytest.mark.both_engines
@pytest.mark.parametrize(("second", "opening"), [(QUESTION, QUESTION), ("patch", "minor")])
def test_a_session_is_named_by_the_first_message_that_says_enough(box, ws, second, opening):
    reply = "The coupons are kept in `sessionStorage`, which the checkout page clears when it loads."
    sync.sync(ws, [transcript(box, "one", ("minor", f"Released 1.2.0. {reply}"), (second, reply))])
    [session] = activity.recent_sessions(ws, None, limit=5, offset=0)
    assert session.opening == opening
