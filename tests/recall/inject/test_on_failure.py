import pytest

from tests.support.recall import fire, teach, without_model

ERROR = "tests/test_feed.py:3: ModuleNotFoundError: No module named 'lxml'"


@pytest.fixture
def ws(box):
    ws = without_model(box.open())
    content = f'`pytest -q` failed with "{ERROR}". It passed after running `uv sync --extra feeds`.'
    teach(ws, content, "bug", origin="fix", confidence=0.4, failure=f"pytest -q\n{ERROR}")
    return ws


def failed(ws, command, error, session=None):
    return fire(ws, "command_failed", session, command=command, error=error).text


def test_the_same_error_gets_its_fix_once_wherever_it_arises(ws):
    again = "Exit code 2\n\x1b[31mtests/test_rss.py:41: ModuleNotFoundError: No module named 'lxml'\x1b[0m\n"
    assert "uv sync --extra feeds" in failed(ws, "cd api && pytest tests/test_rss.py", again, "one")
    assert failed(ws, "pytest -q", again, "one") == ""


@pytest.mark.parametrize("error", [ERROR.replace("lxml", "yaml"), "AssertionError: 1 != 2", "\n" * 9999, "x" * 99_999])
def test_another_error_of_the_same_command_gets_nothing(ws, error):
    assert failed(ws, "pytest -q", error) == ""


def test_a_known_issue_that_quotes_the_error_counts_as_its_fix(ws):
    teach(ws, "'FATAL: remaining connection slots are reserved' means that pgbouncer is down; restart it.", "bug")
    assert "pgbouncer" in failed(ws, "make migrate", "FATAL: remaining connection slots are reserved")


@pytest.mark.parametrize(
    ("error", "remedy"),
    [("error: 3 files need formatting", "as `git commit --no-verify`"), ("Warning: slow disk", "after running `sync`")],
    ids=["a shortcut", "a routine line"],
)
def test_a_harmful_or_groundless_fix_from_an_older_store_is_not_offered(ws, error, remedy):
    content = f'`git commit` failed with "{error}". It passed {remedy}.'
    teach(ws, content, "bug", origin="fix", confidence=0.4, failure=f"git commit\n{error}")
    assert failed(ws, "git commit", error) == ""
