import re
from html.parser import HTMLParser

import pytest
from starlette.testclient import TestClient

from hardwon.errors import BadInput
from hardwon.model import MAX_REQUEST_BYTES
from hardwon.project.team import accounts
from hardwon.web.address import Address
from hardwon.web.dashboard.routes import ROUTERS
from tests.support.web import PROJECTS, Visitor, Web

CENTS = {"content": "Prices are stored as integer cents, because floats lose pennies.", "entry_type": "decision"}
MARKUP = '"><script>alert(1)</script><img src=x onerror=alert(1)></textarea> [go](javascript:alert(1)) ![i](//a.test/i)'


@pytest.fixture
def web(box):
    return Web(box)


def filled_in(path, project):
    return re.sub(r"\{.*?\}", "1", path.replace("{project_id}", project))


def api_routes(web, project):
    paths = web.app.openapi()["paths"]
    return [
        (method.upper(), filled_in(path, project)) for path in paths for method in paths[path] if path != "/healthz"
    ]


def dashboard_routes(project, method):
    routes = [route for router in ROUTERS for route in router.routes if method in route.methods]
    return [filled_in(route.path, project) for route in routes if "{project_id}" in route.path]


def statuses(client, routes):
    return {(method, path): client.request(method, path, json={}).status_code for method, path in routes}


@pytest.mark.both_engines
def test_every_route_but_healthz_needs_a_token_that_is_still_good(web):
    routes = api_routes(web, web.project())
    revoked = web.client("ana")
    accounts.revoke_tokens(web.server, "ana")
    assert len(routes) > 20
    assert statuses(web.client(), routes) == statuses(revoked, routes) == dict.fromkeys(routes, 401)
    assert web.client().get(PROJECTS).headers["WWW-Authenticate"] == "Bearer"
    assert web.client().get("/healthz").json()["status"] == "ok"


@pytest.mark.both_engines
def test_every_route_of_a_project_refuses_another_projects_admin(web):
    project = web.project("ana")
    web.project("bo")
    routes = [(method, path) for method, path in api_routes(web, project) if project in path]
    assert statuses(web.client("bo"), routes) == dict.fromkeys(routes, 403)
    bo = Visitor(web, project, "bo")
    assert {bo.client.get(path).status_code for path in dashboard_routes(project, "GET")} == {403}
    posted = {bo.client.post(path, data={"csrf": bo.csrf}).status_code for path in dashboard_routes(project, "POST")}
    assert posted == {403}


@pytest.mark.both_engines
def test_a_reader_changes_nothing_and_a_writer_nothing_that_is_for_admins(web):
    project = web.project()
    for role in ("reader", "writer"):
        web.api(project).put(f"/members/{role}", json={"role": role})
    routes = [route for route in api_routes(web, project) if project in route[1] and "/exchange" not in route[1]]
    changes = {route for route in routes if route[0] != "GET"}

    def refused(user):
        return {route for route, status in statuses(web.client(user), routes).items() if status == 403}

    assert refused("reader") == changes
    assert refused("writer") == {route for route in changes if re.search("/settings|/members|/forget", route[1])}
    forms = dashboard_routes(project, "POST")
    for user, barred in (("reader", "."), ("writer", "/settings|/forget")):
        visitor = Visitor(web, project, user)
        denied = [path for path in forms if visitor.client.post(path, data={"csrf": visitor.csrf}).status_code == 403]
        assert denied == [path for path in forms if re.search(barred, path)]


@pytest.mark.both_engines
def test_another_projects_entry_is_not_found_by_number_or_uid(web):
    secret = web.api(web.project("ana")).post("/entries/add", json=CENTS).json()
    project = web.project("bo")
    bo = web.api(project, "bo")
    for name in (secret["id"], secret["uid"]):
        assert bo.get(f"/entries/{name}").status_code == 404
        assert bo.put(f"/entries/{name}", json={"dismissed": True}).status_code == 404
        assert Visitor(web, project, "bo").get(f"/entries/{name}").status_code == 404
    assert bo.get("/entries/search?q=cents&include_stale=true").json() == []


@pytest.mark.parametrize("name", ["..%2Fx", "%2E%2E/%2E%2E/x", "%2Fx", "a%5C..%5C..%5Cx", "a%00"])
def test_a_slug_or_node_id_cannot_climb_out(web, box, name):
    api = web.api(box.open().db.project_id, admin=True)
    assert api.put(f"/pages/{name}", json={"content": "Out."}).status_code == 400
    assert api.get(f"/entries/{name}").status_code in (400, 404)
    assert web.client().get(f"/static/{name}/../app.py").status_code in (400, 404)
    assert not list(box.root.rglob("x.md"))


@pytest.mark.parametrize(
    ("address", "headers", "status"),
    [
        (Address(), {"Host": "localhost:7420"}, 200),
        (Address(), {"Host": "[::1]:7420", "Origin": "http://[::1]:7420"}, 200),
        (Address(), {"Host": "other.test"}, 403),
        (Address(), {"Host": "localhost.other.test"}, 403),
        (Address(), {"Host": "other.test@localhost"}, 403),
        (Address(), {"Host": "192.0.2.7"}, 403),
        (Address(), {"Host": "other.test", "X-Forwarded-Host": "localhost"}, 403),
        (Address(), {"Origin": "http://other.test"}, 403),
        (Address(), {"Origin": "http://127.0.0.1:3000"}, 403),
        (Address(), {"Origin": "null"}, 403),
        (Address("0.0.0.0"), {"Host": "192.0.2.7:7420"}, 200),
        (Address("0.0.0.0"), {"Host": "other.test"}, 403),
        (Address(public_url="https://kb.test"), {"Host": "kb.test", "Origin": "https://kb.test"}, 200),
        (Address(public_url="https://kb.test"), {"Origin": "https://kb.test"}, 200),
        (Address(public_url="https://kb.test"), {"Host": "kb.test", "Origin": "http://kb.test"}, 403),
    ],
)
def test_only_our_own_hosts_and_origins_are_answered(box, address, headers, status):
    client = Web(box, address).client("ana")
    assert client.get(PROJECTS, headers=headers).status_code == status
    assert client.get("/sign-in", headers=headers).status_code == status
    assert client.get("/healthz", headers=headers).status_code == 200


@pytest.mark.parametrize("url", ["kb.test", "https://kb.test/path", "ftp://kb.test", "https://kb.test:port"])
def test_a_public_url_is_a_scheme_and_a_host(url):
    with pytest.raises(BadInput, match="--public-url"):
        Address(public_url=url)


def test_no_form_is_taken_without_the_proof_of_this_sign_in(web):
    project = web.project()
    ana, earlier = Visitor(web, project), Visitor(web, project)
    for path in ("/projects", "/sign-out", *dashboard_routes(project, "POST")):
        for fields in ({}, {"csrf": earlier.csrf}, {"csrf": "é"}):
            assert ana.client.post(path, data=fields).status_code == 403, path


def test_a_cookie_does_not_open_the_api_and_no_page_opens_without_one(web):
    project = web.project()
    assert Visitor(web, project).client.get(PROJECTS).status_code == 401
    for path in ("/", "/projects", *dashboard_routes(project, "GET")):
        assert web.client().get(path).status_code == 401
        assert web.client().get(path, headers={"Accept": "text/html"}).url.path == "/sign-in"


class _Tags(HTMLParser):
    def __init__(self, html):
        super().__init__()
        self.found = []
        self.feed(html)

    def handle_starttag(self, tag, attributes):
        self.found.append((tag, dict(attributes)))


@pytest.mark.both_engines
def test_markup_in_anybodys_words_stays_text_on_every_page(web, fill, every_page):
    visitor = Visitor(web, fill(MARKUP).db.project_id, admin=True)
    replies = [visitor.get(path) for path in every_page]
    replies += [
        visitor.client.get(visitor.base + "/entries", params={"q": MARKUP}),
        visitor.post("/preview", content=MARKUP),
    ]
    replies += [visitor.client.post("/projects", data={"csrf": visitor.csrf, "name": MARKUP})]
    assert sum("&lt;script&gt;" in reply.text for reply in replies) > len(every_page) * 2 / 3
    for reply in replies:
        assert reply.status_code == 200, reply.url
        assert "script-src 'self';" in reply.headers["Content-Security-Policy"]
        for tag, attributes in _Tags(reply.text).found:
            assert tag not in ("script", "img") or attributes.get("src", "").startswith("/static/"), reply.url
            assert not any(name.startswith("on") for name in attributes), reply.url
            assert not attributes.get("href", "").startswith("javascript"), reply.url


def test_a_body_past_the_limit_is_refused_whether_or_not_it_says_its_length(web):
    client = web.client("ana")
    declared = client.post(PROJECTS, content=b" " * (MAX_REQUEST_BYTES + 1))
    streamed = client.post(PROJECTS, content=(b" " * 2**20 for _ in range(3)))
    for reply in (declared, streamed):
        assert (reply.status_code, reply.json()["error"]["code"]) == (413, "too_large")


def test_a_user_past_the_rate_waits_and_slows_nobody_else(box):
    web = Web(box, rate_limit=3)
    ana, bo = web.client("ana"), web.client("bo")
    replies = [ana.get(PROJECTS) for _ in range(4)]
    assert [reply.status_code for reply in replies] == [200, 200, 200, 429]
    assert bo.get(PROJECTS).status_code == 200
    box.clock.advance(seconds=int(replies[-1].headers["Retry-After"]))
    assert ana.get(PROJECTS).status_code == 200


def test_wrong_tokens_are_rate_limited_without_locking_out_right_ones(box):
    web = Web(box, rate_limit=100)
    wrong = [web.client().get(PROJECTS, headers={"Authorization": "Bearer wrong"}).status_code for _ in range(11)]
    assert wrong == [401] * 10 + [429]
    assert web.client("ana").get(PROJECTS).status_code == 200


def test_an_unexpected_failure_is_logged_and_its_text_is_not_sent(web, box):
    @web.app.get("/api/broken")
    def broken():
        raise RuntimeError("inner detail")

    reply = TestClient(web.app, "http://127.0.0.1", raise_server_exceptions=False).get("/api/broken")
    assert (reply.status_code, reply.json()["error"]["code"]) == (500, "internal")
    assert "inner detail" not in reply.text
    assert "inner detail" in (box.data / "logs" / "errors.log").read_text()
