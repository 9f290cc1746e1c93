import pytest

from hardwon.errors import BadInput, Forbidden, NotFound, Refused, Unauthenticated, Unavailable
from hardwon.project.team import accounts, login
from hardwon.team import connection
from tests.support.hooks import eventually
from tests.support.postgres import free_port
from tests.support.team import shared_state

LEDGER = "The ledger table in db/ledger.sql is append only; a correction is a new row."


def test_login_creates_the_project_keeps_the_token_private_and_shows_in_status(crew):
    cleo, token = crew.machine("cleo", remote="https://example.com/acme/new.git"), crew.web.token("cleo")
    cleo.publish(LEDGER)
    assert "1 sent" in cleo.must("login", crew.url, "--token", token)
    assert "example.com/acme/new" in [
        project["git_remote"] for project in crew.web.client("cleo").get("/api/v1/projects").json()
    ]
    holders = [path for path in cleo.root.rglob("*") if path.is_file() and token.encode() in path.read_bytes()]
    assert [(path.parent.parent, path.stat().st_mode & 0o777) for path in holders] == [(cleo.data, 0o600)]
    assert cleo.json("status")["team"]["last_exchange"]
    cleo.must("logout")
    assert not holders[0].exists()


@pytest.mark.parametrize(
    "url", ["", "example.com", "ftp://example.com", "http://ana:pw@127.0.0.1", "http://127.0.0.1:port"]
)
def test_what_is_not_an_address_is_refused(crew, url):
    with pytest.raises(BadInput, match="not a server's address"):
        crew.machine("ana").join(url, "token")


def test_each_cause_of_a_failed_login_is_named(crew):
    eve, token = crew.machine("eve"), crew.web.token("eve")
    with pytest.raises(Unavailable, match="cannot be reached"):
        eve.join(f"http://127.0.0.1:{free_port()}", token)
    with pytest.raises(Unauthenticated, match="unknown or has been revoked"):
        eve.join(crew.url, "hardwon_made_up")
    with pytest.raises(Forbidden, match="not a member"):
        eve.join(crew.url, token)
    with pytest.raises(NotFound, match="Check the address"):
        eve.join(f"{crew.url}/somewhere/else", token)
    with pytest.raises(BadInput, match="git remote"):
        crew.machine("solo", remote=None).join(crew.url, token)
    assert login.status(eve.open()) is None


def test_a_version_mismatch_says_which_end_to_upgrade(crew, monkeypatch):
    ana = crew.member("ana")
    monkeypatch.setattr(connection, "PROTOCOL", 99)
    with pytest.raises(Refused, match="Upgrade hardwon on the server"):
        ana.exchange()


def test_with_a_revoked_token_work_goes_on_and_is_exchanged_later(crew):
    ana = crew.member("ana")
    accounts.revoke_tokens(crew.web.server, "ana")
    uid = ana.publish(LEDGER)
    done = ana.run("sync")
    assert done.returncode == 0 and "revoked" in done.stderr
    assert "revoked" in login.status(ana.open()).error
    ana.join(crew.url, crew.web.token("ana")).exchange()
    assert login.status(ana.open()).error is None
    assert list(shared_state(crew.on_server())["claims"]) == [uid]


def test_a_reader_receives_and_cannot_send(crew):
    ana, rita = crew.member("ana"), crew.member("rita", "reader")
    uid = ana.publish(LEDGER)
    ana.exchange()
    assert rita.exchange().received == 1
    rita.do("dismiss", uid)
    with pytest.raises(Forbidden, match="reader"):
        rita.exchange()
    later = ana.publish("Thumbnails are made by media/thumbs.py in the upload request.")
    ana.exchange()
    login.exchange_quietly(rita.open())
    assert rita.entry(later)


def test_the_worker_exchanges_by_itself(crew):
    ana = crew.member("ana")
    uid = ana.publish(LEDGER)
    ana.must("start")
    eventually(lambda: uid in shared_state(crew.on_server())["claims"])


@pytest.mark.parametrize("method", ["GET", "POST"])
def test_the_routes_refuse_strangers_and_bad_input(crew, method):
    path = f"/api/v1/projects/{crew.project}/exchange"
    crew.web.project("eve", "other")
    assert crew.web.client().request(method, path).status_code == 401
    assert crew.web.client("eve").request(method, path).status_code == 403
    reply = crew.web.client("ana").request(method, path, params={"protocol": "x"}, json={"protocol": "x"})
    assert (reply.status_code, reply.json()["error"]["details"]["field"]) == (422, "protocol")
