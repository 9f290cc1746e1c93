"""A member's `forget` changes only their copy. An admin's, with --team, reaches the server and everybody."""

import pytest

from hardwon.errors import BadInput, Forbidden
from hardwon.project.entries import add
from hardwon.project.entries.forget import forget
from hardwon.project.team import login
from hardwon.project.wiki import pages
from hardwon.store.tables import whole_schema
from tests.support.team import files_under, level, shared_state

SECRET = "blue walrus nineteen"
LEAK = f"The staging door in ops/door.py opens to {SECRET}, because nobody changed it."
PAGE = f"Drain the queue.\n\nSay {SECRET}.\n\nWatch the graphs."
OLD = "Receipts are sent by shop/pay.py from the request handler, right after the payment."
NEW = "A nightly job in jobs/receipts.py mails the day's receipts in one batch."


def holds(ws, word):
    with ws.db.read() as tx:
        return any(word in str(tx.conn.execute(table.select()).all()) for table in whole_schema().tables.values())


def test_a_members_forget_changes_nothing_of_the_teams(crew, pair):
    ana, ben = pair
    old, new = ana.publish(OLD), ana.publish(NEW)
    ana.do("supersede", old, ana.entry(new).id, f"Ask for {SECRET}.")
    ana.publish(LEAK)
    pages.save_page(ana.open(), "runbook", PAGE)
    state = level(crew, ana, ben)
    forget(ben.open(), matching=SECRET)
    forget(ben.open(), ben.entry(new).id)
    assert ben.entry(old).dismissed
    ben.exchange()
    assert level(crew, ana) == state and SECRET in ana.entry(old).supersession_reason

    pages.save_page(ben.open(), "runbook", ben.page("runbook").replace("graphs", "logs"))
    ben.exchange()
    assert level(crew, ana)["pages"] == {"runbook": PAGE.replace("graphs", "logs")}
    assert not holds(ben.open(), "walrus")


@pytest.mark.both_engines
def test_an_admin_has_a_text_forgotten_everywhere_and_it_does_not_come_back(crew, clones):
    ana, ben = clones
    ben.publish(LEAK)
    ben.publish(NEW)
    pages.save_page(ben.open(), "runbook", PAGE)
    level(crew, ben, ana)
    restore = crew.back_up()
    add.add(ben.open(), f"The vault in ops/vault.py takes {SECRET.upper()} too.", "bug")
    pages.save_page(ben.open(), "unsent", f"Remember {SECRET}.")
    before = files_under(ben.repo)

    login.forget_for_team(ana.open(), matching=SECRET)
    assert "pages/runbook.md" in ben.exchange().summary and files_under(ben.repo) == before
    ben.commit("Commit what still holds it")
    state = level(crew, ben, ana)
    assert [claim[0] for claim in state["claims"].values()] == [NEW]
    assert state["pages"]["runbook"] == PAGE.replace(SECRET, "[FORGOTTEN]")
    assert not any(holds(ws, word) for ws in (crew.on_server(), ana.open()) for word in ("walrus", "WALRUS"))
    assert not holds(ben.open(), "walrus") and not holds(ben.open(), "WALRUS")

    restore()
    assert level(crew, ana, ben) == state and not holds(crew.on_server(), "walrus")


def test_an_entry_is_forgotten_through_rest_by_an_admin_alone(crew, pair):
    ana, ben = pair
    uid = ana.publish(LEAK)
    level(crew, ana, ben)
    assert crew.web.api(crew.project, "ben").post("/forget", json={"entry_id": uid}).status_code == 403
    assert crew.web.api(crew.project).post("/forget", json={"entry_id": uid}).json() == {"erased": ["K001"]}
    assert level(crew, ana, ben)["claims"] == {} and not holds(ben.open(), "walrus")


def test_nothing_goes_unless_the_server_agrees(crew, pair):
    ana, ben = pair
    uid = ben.publish(LEAK)
    state = level(crew, ben, ana)
    with pytest.raises(Forbidden, match="Only an admin"):
        login.forget_for_team(ben.open(), matching=SECRET)
    with pytest.raises(BadInput, match="under 8 characters"):
        login.forget_for_team(ana.open(), matching="walrus")
    assert ben.entry(uid) and shared_state(crew.on_server()) == state
    assert "server has forgotten it too" in ana.must("forget", "--team", "--matching", SECRET)
    assert shared_state(crew.on_server())["claims"] == {}


def test_a_secret_that_is_only_in_a_file_does_not_come_back_through_a_save(crew, pair):
    ana, ben = pair
    pages.save_page(ben.open(), "runbook", PAGE)
    level(crew, ben, ana)
    login.forget_for_team(ana.open(), matching=SECRET)
    ben.exchange()
    ben.write(".ai/knowledge-base/pages/runbook.md", PAGE.replace("graphs", "logs"))
    pages.save_page(ben.open(), "runbook", ben.page("runbook").replace("Drain", "Empty"))
    ben.exchange()
    assert "Empty" in shared_state(crew.on_server())["pages"]["runbook"] and not holds(crew.on_server(), "walrus")
