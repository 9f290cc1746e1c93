import pytest

from hardwon.project.team import accounts
from hardwon.web.address import Address
from tests.support.web import Visitor, Web

pytestmark = pytest.mark.both_engines


@pytest.fixture
def web(box):
    return Web(box)


def test_a_link_signs_in_once_on_any_copy_and_only_while_it_is_new(web, box):
    link, late = (accounts.one_time_link(web.server, "Ana Díaz") for _ in range(2))
    browser = Web(box).client()
    assert "Ana Díaz" in browser.get(f"/sign-in?link={link}").text
    assert browser.get(f"/sign-in?link={link}").url.path == "/projects"
    assert web.client().get(f"/sign-in?link={link}").status_code == 401
    box.clock.advance(minutes=11)
    assert web.client().get(f"/sign-in?link={late}").status_code == 401


def test_a_link_is_neither_a_cookie_nor_a_token(web):
    link = accounts.one_time_link(web.server, "ana")
    assert web.client().get("/projects", headers={"Cookie": f"hardwon-session={link}"}).status_code == 401
    assert web.client().post("/sign-in", data={"token": link}).status_code == 401


def test_a_form_from_one_copy_is_taken_by_another(web, box):
    ana = Visitor(web, web.project())
    other = Web(box).client()
    other.cookies = ana.client.cookies
    assert "Nothing was published" in other.post(f"{ana.base}/compile", data={"csrf": ana.csrf}).text


@pytest.mark.parametrize("ending", ["sign out", "revoke", "expire"])
def test_a_cookie_stops_working(web, box, ending):
    ana = Visitor(web, web.project())
    kept = {"Cookie": f"hardwon-session={ana.client.cookies['hardwon-session']}"}
    assert web.client().get(ana.base, headers=kept).status_code == 200
    if ending == "sign out":
        ana.client.post("/sign-out", data={"csrf": ana.csrf})
    elif ending == "revoke":
        accounts.revoke_tokens(web.server, "ana")
    else:
        box.clock.advance(days=15)
    assert web.client().get(ana.base, headers=kept).status_code == 401


def test_signing_in_leads_only_to_our_own_pages(web):
    token = web.token()
    for to in ("//other.test", "/\\other.test", "/\t/other.test", "https://other.test", "/projects?a=b"):
        reply = web.client().post("/sign-in", data={"token": token, "next": to}, follow_redirects=False)
        assert reply.headers["Location"] == (to if to.startswith("/projects") else "/")


def test_behind_tls_the_cookie_is_secure_and_hidden_from_scripts(box):
    web = Web(box, Address(public_url="https://kb.test"))
    cookie = web.client().post("/sign-in", data={"token": web.token()}, follow_redirects=False).headers["Set-Cookie"]
    assert cookie.startswith("__Host-")
    assert {"HttpOnly", "Secure", "SameSite=lax"} <= set(cookie.split("; "))
