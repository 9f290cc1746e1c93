from concurrent.futures import ThreadPoolExecutor

import pytest

from tests.support.web import Web

pytestmark = pytest.mark.both_engines

CENTS = "Prices are stored as integer cents in `orders.total`, because floats lose pennies."


@pytest.fixture
def project(box):
    return Web(box).project()


@pytest.fixture
def api(box, project):
    client = Web(box).api(project)
    assert client.post("/entries/add", json={"content": CENTS, "entry_type": "decision"}).status_code == 201
    return client


def test_compiling_publishes_what_is_pending_and_raises_the_score(api):
    before = api.get("/health").json()
    compiled = api.post("/compile").json()
    after = api.get("/health").json()
    assert (compiled["entries_compiled"], compiled["context_before"]) == (1, "")
    assert "integer cents" in compiled["context_after"]
    assert api.get("/context").json()["context_document"] == compiled["context_after"]
    assert [(state["score"], state["pending_entries"]) for state in (before, after)] == [(60, 1), (100, 0)]
    assert api.post("/compile").json()["entries_compiled"] == 0


def test_rebuilding_keeps_the_hand_written_part_and_is_in_the_history(api):
    api.post("/compile")
    api.put("/context", json={"context_document": "We sell shoes."})
    rebuilt = api.post("/rebuild").json()
    assert rebuilt["entries_compiled"] == 1
    assert rebuilt["context_after"].startswith("We sell shoes.")
    assert [past["kind"] for past in api.get("/compilations").json()] == ["rebuild", "compile"]
    assert [past["author"] for past in api.get("/compilations?offset=1").json()] == ["ana"]


def test_racing_compiles_through_two_copies_give_one_compilation(api, box, project):
    copies = [Web(box).api(project) for _ in range(2)]
    with ThreadPoolExecutor(2) as pool:
        counts = list(pool.map(lambda copy: copy.post("/compile").json()["entries_compiled"], copies))
    assert sorted(counts) == [0, 1]
    assert len(api.get("/compilations").json()) == 1


def test_a_page_with_a_slash_is_written_linked_and_deleted(api):
    saved = api.put("/pages/guides/releasing", json={"content": "Tag it first.", "title": "Releasing"}).json()
    assert (saved["page_type"], saved["word_count"], saved["auto_generated"]) == ("manual", 3, False)
    api.put("/pages/start", json={"content": "See [[guides/releasing]]."})
    assert api.get("/pages/guides/releasing").json()["backlinks"] == ["page:start (references)"]
    assert [page["slug"] for page in api.get("/pages").json()] == ["guides/releasing", "start"]
    assert api.delete("/pages/guides/releasing").status_code == 204
    assert api.get("/pages/guides/releasing").status_code == 404


def test_only_a_generated_page_is_regenerated(api):
    api.post("/compile")
    api.put("/pages/notes", json={"content": "Mine."})
    assert "integer cents" in api.post("/pages/key-decisions/regenerate").json()["content"]
    assert api.post("/pages/notes/regenerate").status_code == 400
    assert api.post("/pages/nothing/regenerate").status_code == 404


@pytest.mark.parametrize(("path", "field"), [("/pages/notes", "content"), ("/context", "context_document")])
def test_of_two_people_who_edit_one_version_the_second_is_refused(api, path, field):
    version = api.put(path, json={field: "First."}).json()["version"]
    with ThreadPoolExecutor(2) as pool:
        replies = list(pool.map(lambda text: api.put(path, json={field: text, "expected_version": version}), "AB"))
    won, lost = sorted(replies, key=lambda reply: reply.status_code)
    assert (won.status_code, lost.status_code) == (200, 409)
    assert api.get(path).json()[field] == won.json()[field]
    assert lost.json()["error"]["details"]["version"] == won.json()["version"]


def test_a_page_that_changed_is_not_deleted_unseen(api):
    version = api.put("/pages/notes", json={"content": "First."}).json()["version"]
    api.put("/pages/notes", json={"content": "Second."})
    assert api.delete("/pages/notes", params={"expected_version": version}).status_code == 409


def test_settings_change_in_part_and_take_effect(api):
    before = api.get("/settings").json()
    change = {"max_injected_entries": 2, "redact.terms": ["Bluebird"]}
    assert api.put("/settings", json=change).json() == before | change
    assert "Bluebird" not in api.put("/pages/notes", json={"content": "Bluebird ships in May."}).json()["content"]
    assert api.put("/settings", json=before).json() == before


@pytest.mark.parametrize("key", ["llm.backend", "llm_backend", "embedding.model"])
def test_what_runs_on_the_server_cannot_be_set(api, key):
    reply = api.put("/settings", json={"auto_narrative": True, key: "openai"})
    assert reply.status_code == 400
    assert api.get("/settings").json()["auto_narrative"] is False


def test_a_compile_can_be_previewed_confined_to_that_and_undone(api):
    shown = [entry["fingerprint"] for entry in api.get("/compile").json()["entries"]]
    api.post("/entries/add", json={"content": "Refunds go through `refunds.issue` only.", "entry_type": "pattern"})
    assert api.post("/compile", params={"shown": shown}).json()["entries_compiled"] == 1
    assert api.delete("/compilations/2").status_code == 409
    assert api.delete("/compilations/1").status_code == 204
    assert api.get("/health").json()["pending_entries"] == 2


def test_edits_to_different_lines_of_one_version_are_merged(api):
    version = api.put("/pages/guide", json={"content": "One.\n\nTwo.\n\nThree."}).json()["version"]
    for content in ("First.\n\nTwo.\n\nThree.", "One.\n\nTwo.\n\nLast."):
        saved = api.put("/pages/guide", json={"content": content, "expected_version": version}).json()
    assert saved["content"] == "First.\n\nTwo.\n\nLast."
    assert "both edits were kept" in saved["notices"][0]


def test_health_names_its_gaps(api):
    missing = [gap["subject"] for gap in api.get("/health").json()["gaps"] if gap["kind"] == "missing"]
    assert missing == ["overview", "types"]
