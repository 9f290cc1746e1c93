import pytest
from hypothesis import example, given
from hypothesis import strategies as st

from hardwon.text.tokens import terms


@pytest.mark.parametrize(
    ("text", "query"),
    [
        ("getUserById", "user"),
        ("getUserById", "get_user_by_id"),
        ("HTTPServerError", "server"),
        ("see src/shop/app.py.", "app.py"),
        ("src\\shop\\app.py", "src/shop/app.py"),
        ("the pre-edit hook", "pre-edit"),
        ("the bot’s token", "bot's"),
        ("今天讨论了部署方案", "部署"),
        ("サンドボックスで実行", "サンドボックス"),
        ("Пароль", "пароль"),
        ("cafe\u0301", "CAFÉ"),
        ("ＡＰＩ", "api"),
        ("हिन्दी भाषा", "हिन्दी"),
        ("it retried twice", "retries"),
    ],
)
def test_a_text_holds_every_term_of_a_query_that_should_find_it(text, query):
    assert terms(query)
    assert set(terms(query)) <= set(terms(text))


def test_languages_and_versions_that_differ_only_in_punctuation_stay_apart():
    assert len({tuple(terms(name)) for name in ("C", "C++", "C#", "1.5", "15")}) == 5


def test_function_words_are_not_terms():
    assert terms("It is not the one, AND it isn't") == ["one"]


# Random text hardly ever has a sign between two letters or two digits, which is where one could get into a term.
@given(st.text() | st.lists(st.sampled_from(["ab", "Cd", "1", "23", "部", *"\"'\\():*^-&|!./_ \0"])).map("".join))
@example("1.5 10:30 2-3 a::b a\\b-c")
def test_no_term_can_be_read_as_query_syntax(text):
    for term in terms(text):
        assert 0 < len(term) <= 64
        assert not set(term) & set(" \t\n\0\"'\\():*^-&|!")


@pytest.mark.parametrize("unit", ["a", "a_", "aB", "a/", "部", "_", "'"])
def test_one_enormous_word_is_cut_down(unit):
    assert all(len(term) <= 64 for term in terms(unit * 20_000))
