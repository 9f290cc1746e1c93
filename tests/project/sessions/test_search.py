import pytest
from hypothesis import given
from hypothesis import strategies as st

from hardwon.errors import BadInput, NotFound
from hardwon.project.entries import lifecycle
from hardwon.project.sessions.search import search, search_entries
from tests.support.recall import ABOUT_CENTS, CENTS, chat, prompt, teach, without_model

RETRIES = "The webhook sender retries five times with exponential backoff."


def ids(ws, query, **options):
    return [result.id for result in search(ws, query, **options).results]


@pytest.mark.both_engines
def test_other_scripts_and_query_syntax_are_found_by_keyword_alone(ws):
    ws = without_model(ws)
    texts = {
        "部署": "今天讨论了部署方案",
        "サンドボックス": "テストはサンドボックスで実行する",
        "пароль": "Сбросить пароль можно в настройках",
        "cafe": "The café menu is cached",
        "pre-edit": "The pre-edit hook formats it",
        "bot's": "The bot's token rotates",
        "src/app.py": "Routes live in src/app.py",
        "C++": "The codec is in C++",
        "foo:bar": "Run the foo:bar task",
        "user": "Call getUserById here",
    }
    labels = {query: chat(ws, text)[0].label for query, text in texts.items()}
    assert {query: ids(ws, query)[0] for query in texts} == labels
    assert [ids(ws, query) for query in ("AND", '"', "", "*", "NEAR(a b)", "\0", "\ud800")] == [[]] * 7


@pytest.mark.both_engines
def test_no_query_is_a_syntax_error(ws):
    ws = without_model(ws)
    teach(ws, CENTS)

    @given(st.text())
    def check(text):
        assert ids(ws, f"{text} cents") == ["K001"]

    check()


@pytest.mark.both_engines
def test_a_paraphrase_of_what_was_just_written_is_found(ws):
    teach(ws, RETRIES)
    teach(without_model(ws), CENTS)
    assert ids(ws, "currency representation for prices")[0] == "K002"


def test_the_exact_text_doubles_a_score_and_explain_says_so(ws):
    teach(ws, "Each pool of workers must have its connection checked by the pool health probe.")
    teach(ws, "Reports share one connection pool with the nightly importer and the mailer.")
    first, second = search(ws, "connection pool", explain=True).results
    assert first.id == "K002"
    assert "exact text x2.00" in first.explanation
    assert "exact" not in second.explanation


def test_standing_recency_and_feedback_settle_ties(ws):
    old, new = (chat(ws, RETRIES, days_ago=days)[0].label for days in (200, 1))
    assert ids(ws, "webhook backoff", scope="all") == [new, old]
    lifecycle.give_feedback(ws, new, "irrelevant", "not about this")
    assert ids(ws, "webhook backoff", scope="all") == [old, new]
    teach(ws, RETRIES)
    assert ids(ws, "webhook backoff", scope="all")[0] == "K001"


def test_a_given_scope_is_strict_and_the_default_widens_and_says_so(ws):
    teach(ws, RETRIES, days_ago=40)
    chat(ws, "Rename the webhook folder", "Renamed.", days_ago=1)
    assert ids(ws, "webhook retries backoff", scope="7d") == ["X001"]
    found = search(ws, "webhook retries backoff")
    assert (found.results[0].id, found.widened, found.scope) == ("K001", True, "all")
    assert "Widened" in found.notes[0]


def test_the_default_scope_is_kept_when_it_holds_enough(ws):
    chat(ws, "Is the webhook slow?", days_ago=40)
    for count in ("five", "six", "seven"):
        chat(ws, RETRIES.replace("five", count), days_ago=1)
    found = search(ws, "webhook retries backoff")
    assert (len(found.results), found.widened, found.scope) == (3, False, "7d")


@pytest.mark.both_engines
def test_types_and_pages(ws):
    chat(ws, *[RETRIES, "Noted."] * 6)
    teach(ws, "A webhook whose signature is invalid gets a 401 and is logged.", "bug")
    assert ids(ws, RETRIES, type="knowledge", limit=1) == ids(ws, RETRIES, type="bug") == ["K001"]
    assert ids(ws, RETRIES, type="decision") == []
    assert ids(ws, RETRIES, limit=4) + ids(ws, RETRIES, limit=4, offset=4) == ids(ws, RETRIES, limit=20)
    assert (search(ws, RETRIES, limit=6).more, search(ws, RETRIES, limit=7).more) == (True, False)


def test_an_id_finds_its_item_even_when_dismissed(ws):
    teach(ws, CENTS)
    lifecycle.dismiss(ws, 1)
    assert ids(ws, "cents") == []
    assert ids(ws, "k1") == ids(ws, "1") == ["K001"]
    assert "dismissed" in search(ws, "K001").results[0].marks


def test_another_project_is_searched_only_when_named(box, ws, tmp_path):
    (other := tmp_path / "billing").mkdir()
    teach(box.open(other), CENTS)
    assert ids(ws, "cents") == []
    assert ids(ws, "cents", project=str(other)) == ["K001"]
    assert [result.project for result in search(ws, "cents", project="all").results] == ["billing"]
    with pytest.raises(NotFound):
        search(ws, "cents", project="nowhere")


@pytest.mark.both_engines
def test_the_entries_search_gives_active_claims_unless_asked_for_the_rest(ws):
    teach(ws, RETRIES)
    teach(ws, "A webhook whose signature is invalid crashes the receiver.", "bug", days_ago=45)
    teach(ws, "Every webhook payload is archived in the audit bucket.", confidence=0.4)
    lifecycle.dismiss(ws, teach(ws, "The webhook dashboard lives under the admin menu.").id)
    assert [entry.id for entry in search_entries(ws, "webhook")] == [1]
    assert {entry.id for entry in search_entries(ws, "webhook", include_stale=True)} == {1, 2, 3, 4}


@pytest.mark.parametrize("options", [{"scope": "1y"}, {"type": "rumour"}, {"limit": 0}, {"offset": -1}])
def test_a_bad_option_is_named(ws, options):
    with pytest.raises(BadInput) as caught:
        search(ws, "cents", **options)
    assert caught.value.details["field"] in options


def test_the_commands_show_results_reasons_and_costs(box, ws):
    teach(ws, CENTS)
    prompt(ws, ABOUT_CENTS)
    assert "#1 by keywords" in box.must("search", "integer", "cents", "--explain")
    assert "injected K001" in box.must("logs")
    assert "estimate" in box.must("stats")
