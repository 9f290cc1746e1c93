"""What an admin sets on the server holds for the members."""

from hardwon.project import settings
from hardwon.project.team import login
from hardwon.project.wiki import pages
from tests.support.team import recorded_pushes, shared_state


def test_injection_settings_reach_members_unless_they_have_their_own(crew, pair):
    ana, ben = pair
    settings.change(ben.open(), {"max_injected_entries": 5})
    for wanted in (1, 2):
        crew.web.api(crew.project).put("/settings", json={"max_injected_entries": wanted, "context_injection": False})
        ana.exchange()
        ben.exchange()
        assert [member.open().settings.max_injected_entries for member in pair] == [wanted, 5]
    assert not ben.open().settings.context_injection
    login.logout(ben.open())
    assert ben.open().settings.context_injection


def test_a_term_from_the_server_is_redacted_from_the_very_exchange_that_brings_it(crew, pair, monkeypatch):
    _, ben = pair
    ben.publish("The importer in tools/load.py serves Contoso first, because they pay most.")
    pages.save_page(ben.open(), "clients", "Contoso comes first.")
    crew.web.api(crew.project).put("/settings", json={"redact.terms": ["Contoso"]})
    sent = recorded_pushes(monkeypatch)
    ben.exchange()
    assert "comes first" in str(shared_state(crew.on_server())) and "contoso" not in "".join(sent).lower()
    login.logout(ben.open())
    assert ben.open().settings.redact_terms == ("Contoso",)


def test_a_server_cannot_say_what_runs_on_a_members_machine(crew, pair):
    ana, _ = pair
    before = ana.open().settings
    settings.change(crew.on_server(), {"llm.model": "theirs"})
    ana.exchange()
    assert ana.open().settings == before
