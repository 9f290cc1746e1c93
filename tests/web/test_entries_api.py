import pytest

from tests.support.web import Web

pytestmark = pytest.mark.both_engines

CENTS = "Prices are stored as integer cents in `orders.total`, because floats lose pennies."
RETRIES = "The payment webhook retries 5 times, so `handle_payment` has to be idempotent."
VAGUE = "be careful"


@pytest.fixture
def api(box):
    web = Web(box)
    return web.api(web.project())


def add(api, content, entry_type="decision", **more):
    reply = api.post("/entries/add", json={"content": content, "entry_type": entry_type, **more})
    assert reply.status_code == 201, reply.text
    return reply.json()


def ids(reply):
    assert reply.status_code == 200, reply.text
    return [entry["id"] for entry in reply.json()]


def test_an_added_entry_is_read_back_by_any_of_its_names(api):
    added = add(api, CENTS, session_id="s1", confidence=1)
    assert (added["claim_class"], added["session_id"], added["confidence"]) == ("claim", "s1", 1)
    for name in ("1", "K1", "k001", added["uid"]):
        assert api.get(f"/entries/{name}").json().items() <= added.items()
    assert api.get("/entries/2").status_code == 404


def test_the_class_asked_for_and_the_gates_decide_the_class(api):
    assert add(api, VAGUE)["claim_class"] == "note"
    assert add(api, "mind the gap", claim_class="claim")["claim_class"] == "evidence"
    assert add(api, CENTS, claim_class="note")["claim_class"] == "note"
    assert add(api, RETRIES, claim_class="evidence")["claim_class"] == "evidence"


def test_an_exact_repeat_is_refused_and_names_the_entry(api):
    add(api, CENTS)
    reply = api.post("/entries/add", json={"content": CENTS, "entry_type": "decision"})
    assert (reply.status_code, reply.json()["error"]["details"]) == (409, {"entry_id": 1})
    assert "K001" in reply.json()["error"]["message"]


def test_the_writer_is_told_what_was_redacted(api):
    added = add(api, CENTS + " <private>ask Marta</private>")
    assert added["redactions"] == ["private"]
    assert "Marta" not in api.get("/entries").text


def test_the_list_is_newest_first_filtered_and_paged(api):
    add(api, CENTS), add(api, RETRIES, "bug"), add(api, VAGUE)
    assert ids(api.get("/entries")) == [3, 2, 1]
    assert ids(api.get("/entries?limit=1&offset=1")) == [2]
    assert ids(api.get("/entries?type=bug")) == [2]
    assert ids(api.get("/entries?pending=true")) == [2, 1]
    assert ids(api.get("/entries?search=PENNIES")) == [1]
    assert ids(api.get("/entries", params={"search": "%"})) == []


def test_search_gives_active_claims_unless_asked_for_more(api, box):
    add(api, RETRIES, "bug")
    add(api, "Every webhook is signed with HMAC, which `verify_signature` checks.", claim_class="evidence")
    assert ids(api.get("/entries/search?q=webhook")) == [1]
    box.clock.advance(days=31)
    assert ids(api.get("/entries/search?q=webhook")) == []
    assert sorted(ids(api.get("/entries/search?q=webhook&include_stale=true"))) == [1, 2]


def test_a_dismissal_can_be_undone(api):
    add(api, CENTS)
    dismissed = api.put("/entries/1", json={"dismissed": True}).json()
    assert (dismissed["dismissed"], dismissed["claim_class"]) == (True, "note")
    restored = api.put("/entries/1", json={"dismissed": False}).json()
    assert (restored["dismissed"], restored["claim_class"]) == (False, "claim")


def test_refreshing_makes_a_stale_claim_current(api, box):
    add(api, RETRIES, "bug")
    box.clock.advance(days=31)
    assert api.get("/entries/1").json()["freshness_class"] == "stale"
    assert api.put("/entries/1/refresh").json()["freshness_class"] == "current"


def test_superseding_links_the_two_and_refuses_a_cycle(api):
    add(api, CENTS), add(api, RETRIES)
    old = api.put("/entries/1/supersede", json={"superseded_by_id": 2, "reason": "Moved on"}).json()
    assert (old["id"], old["superseded_by"], old["supersession_reason"]) == (1, 2, "Moved on")
    assert api.put("/entries/2/supersede", json={"superseded_by_id": "K001", "reason": "Back"}).status_code == 409
    assert api.put("/entries/2/supersede", json={"superseded_by_id": 10**30, "reason": "Gone"}).status_code == 404


def test_dismiss_stale_takes_only_old_doubtful_entries(api, box):
    add(api, CENTS), add(api, RETRIES, confidence=0.3, claim_class="evidence")
    assert api.post("/entries/dismiss-stale").json() == {"dismissed_count": 0}
    box.clock.advance(days=91)
    assert api.post("/entries/dismiss-stale").json() == {"dismissed_count": 1}
    assert [entry["dismissed"] for entry in api.get("/entries").json()] == [True, False]


def test_an_entry_is_corrected_in_part_and_the_reply_tells_of_a_conflict(api):
    add(api, CENTS), add(api, RETRIES)
    reply = api.patch("/entries/K1", json={"content": RETRIES.replace("5", "7"), "tags": ["pay"]}).json()
    assert (reply["changed"], reply["tags"], reply["entry_type"]) == (True, ["pay"], "decision")
    assert "contradicts K002" in reply["notices"][0]
    assert api.patch("/entries/K1", json={"tags": ["pay"]}).json()["changed"] is False


def test_dismiss_stale_can_be_looked_at_and_confined_to_what_was_seen(api, box):
    for text in (CENTS, RETRIES):
        add(api, text, confidence=0.3, claim_class="evidence")
    box.clock.advance(days=91)
    assert ids(api.get("/entries/dismiss-stale")) == [1, 2]
    assert api.post("/entries/dismiss-stale?only=2").json() == {"dismissed_count": 1}
    assert ids(api.get("/entries/dismiss-stale")) == [1]
