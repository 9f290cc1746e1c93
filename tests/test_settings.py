import pytest
from hypothesis import given
from hypothesis import strategies as st

from hardwon.errors import BadInput
from hardwon.project.settings import change, current
from hardwon.settings import SETTINGS, Settings, checked, merged
from tests.support.sandbox import Sandbox


@given(st.sampled_from(list(SETTINGS)), st.none() | st.text() | st.integers() | st.floats() | st.lists(st.text()))
def test_a_value_is_refused_by_name_or_reads_back_as_itself(key, value):
    try:
        read = checked(key, value)
    except BadInput as error:
        assert key in error.message
    else:
        assert checked(key, read) == read


def test_every_default_is_a_valid_value():
    assert merged({}, {key: Settings().value(key) for key in SETTINGS}) == Settings()


def test_personal_values_win_but_redaction_terms_add_up():
    team = {"search_scope": "30d", "max_injected_entries": 2, "redact.terms": ["Falcon"], "llm.backend": "openai"}
    settings = merged(team, {"search_scope": "all", "redact.terms": "Osprey"})
    assert (settings.search_scope, settings.max_injected_entries) == ("all", 2)
    assert settings.redact_terms == ("Falcon", "Osprey")
    assert settings.llm_backend is None


def test_set_personal_team_and_reset(box):
    box.must("set", "--team", "search_scope", "30d")
    assert "30d" in (box.repo / ".ai/knowledge-base/config.yaml").read_text()
    assert "all (personal)" in box.must("set", "search_scope", "all")
    assert "30d (team)" in box.must("set", "--reset", "search_scope")
    assert box.json("project", "set", "--auto-narrative")[0]["value"] is True


def test_one_bad_value_changes_nothing(ws):
    with pytest.raises(BadInput, match="from 1 to 5"):
        change(ws, {"search_scope": "all", "max_injected_entries": "many"})
    assert current(ws)["search_scope"] == "7d"


@pytest.mark.parametrize("how", [{"team": True}, {"remote": True}])
@pytest.mark.parametrize("key", ["llm.base_url", "LLM.base-url", "embedding.model"])
def test_where_text_is_sent_is_only_ever_set_in_person(ws, how, key):
    with pytest.raises(BadInput, match="cannot be"):
        change(ws, {key: "http://127.0.0.1:9"}, **how)


def test_a_back_end_is_set_for_one_project_and_the_embedder_for_all(box):
    other = Sandbox(box.root / "other", remote="git@example.com:acme/other.git", store=box.store)
    change(box.open(), {"llm.backend": "claude", "embedding.model": "some/model"})
    assert (other.open().settings.llm_backend, other.open().settings.embedding_model) == (None, "some/model")
