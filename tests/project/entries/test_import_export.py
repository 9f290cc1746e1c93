import io
import json
import stat

import pytest
from hypothesis import given
from hypothesis import strategies as st

from hardwon.errors import BadInput, HardwonError
from hardwon.knowledge import review_queue
from hardwon.knowledge.transfer.import_lines import read_lines
from hardwon.model import Draft
from hardwon.project.entries import import_export, lifecycle
from hardwon.project.entries.add import add
from hardwon.project.entries.forget import forget
from hardwon.project.entries.import_export import export_file, export_to, import_file
from hardwon.project.entries.review import list_conflicts
from hardwon.project.wiki.compile import compile_
from hardwon.project.wiki.pages import save_context, save_page
from tests.support.drafts import exchange, finding, overheard, take
from tests.support.keys import github_token
from tests.support.sandbox import Sandbox

RULE = "Always use pnpm instead of npm for installing Zoë's packages."
THIRTY, SIXTY = (f"The payment gateway timeout is {n}s for every request." for n in (30, 60))


def exported(ws):
    export_to(ws, out := io.BytesIO())
    return out.getvalue().decode().splitlines()


def lines(tmp_path, *values, encoding="utf-8", end="\n"):
    text = end.join(value if isinstance(value, str) else json.dumps(value, ensure_ascii=False) for value in values)
    (path := tmp_path / "in.jsonl").write_bytes(text.encode(encoding))
    return path


@pytest.fixture
def export(ws, tmp_path):
    """A project with one of everything, and gaps in its numbers."""
    add(ws, "The Quokkaberg account is billed by hand each quarter.", "decision")
    exchange(ws, "Who bills Quokkaberg?", "Finance.")
    forget(ws, matching="Quokkaberg")
    add(ws, "Packages are installed by whatever tool is at hand.", "convention")
    add(ws, RULE, "convention", tags=("tools",), supersedes=2)
    add(ws, THIRTY, "decision")
    take(ws, overheard(ws, SIXTY))
    take(ws, finding(ws, "How sessions work", "A session lasts 30 minutes.", "Cookies are signed."))
    exchange(ws, "为什么登录很慢?", "The hash cost is too high.", position=1)
    lifecycle.give_feedback(ws, "K6.2", "wrong", "They are not.")
    lifecycle.give_feedback(ws, "X2", "useful", "That was it.")
    with ws.db.write() as tx:
        review_queue.flag(tx, 3, "broken_anchor", "a.py is gone")
    save_page(ws, "guides/releasing", "Tag, then push.")
    save_context(ws, "We sell boots.")
    compile_(ws)
    export_file(ws, path := tmp_path / "export.jsonl")
    return path


@pytest.fixture
def elsewhere(box, tmp_path):
    other = Sandbox(tmp_path / "elsewhere")
    other.clock = box.clock
    return other.open()


@pytest.mark.both_engines
def test_a_project_comes_back_exactly_and_a_second_import_changes_nothing(export, elsewhere):
    original = export.read_text(encoding="utf-8").splitlines()
    assert len({next(iter(json.loads(line))) for line in original}) == 11
    assert stat.S_IMODE(export.stat().st_mode) == 0o600
    import_file(elsewhere, export)
    assert exported(elsewhere) == original
    assert import_file(elsewhere, export).added == {}
    assert exported(elsewhere) == original


def test_into_a_project_with_entries_of_its_own_nothing_doubles_and_links_follow(export, elsewhere):
    for text in (THIRTY, *(f"In part_{n}.py every handler is idempotent." for n in range(3))):
        add(elsewhere, text, "decision")
    for _ in range(2):
        import_file(elsewhere, export)
    entries = {entry.content: entry for entry in lifecycle.list_entries(elsewhere)}
    assert lifecycle.count_entries(elsewhere) == len(entries) == 8
    assert [entry.superseded_by for entry in entries.values() if entry.superseded_by] == [entries[RULE].id]
    assert [(d.newer.content, d.older.id) for d in list_conflicts(elsewhere)] == [(SIXTY, 1)]


def test_an_interrupted_import_is_finished_by_the_next(export, elsewhere, monkeypatch):
    def interrupt(step, done, total):
        if step == "Importing" and done == stop:
            raise KeyboardInterrupt

    monkeypatch.setattr(import_export, "_BATCH", 1)
    original = export.read_text(encoding="utf-8").splitlines()
    for stop in range(5, len(original), 2):  # noqa: B007
        with pytest.raises(KeyboardInterrupt):
            import_file(elsewhere, export, interrupt)
    import_file(elsewhere, export)
    assert exported(elsewhere) == original


def test_an_old_export_does_not_undo_a_dismissal_or_bring_back_what_was_forgotten(ws, export):
    lifecycle.dismiss(ws, 4)
    forget(ws, 6)
    assert import_file(ws, export).added == {}
    assert lifecycle.get_entry(ws, 4).dismissed


def test_an_export_is_redacted_on_its_way_in(export, elsewhere):
    text = export.read_text(encoding="utf-8")
    for words in ("every request", "hash cost", "They are not", "a.py is gone", "then push", "It moved"):
        text = text.replace(words, f"{words} {github_token()} ")
    export.write_text(text, encoding="utf-8")
    import_file(elsewhere, export)
    assert github_token() not in "".join(exported(elsewhere))


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        ('"schema_version":1', '"schema_version":2', "newer hardwon"),
        ('{"end":{"records"', '{"end":{"x"', "not a valid end"),
        ('Z"', '"', "zone"),
        ('"id":3,', '"id":3000000000,', "range"),
    ],
)
def test_a_newer_or_damaged_export_is_refused_whole(export, elsewhere, old, new, cause):
    export.write_text(export.read_text(encoding="utf-8").replace(old, new), encoding="utf-8")
    with pytest.raises(BadInput, match=cause):
        import_file(elsewhere, export)
    assert lifecycle.count_entries(elsewhere) == 0


def test_an_export_that_was_cut_short_is_refused(ws, tmp_path):
    with pytest.raises(BadInput, match="cut short"):
        import_file(ws, lines(tmp_path, *exported(ws)[:-1]))


@pytest.mark.parametrize(("encoding", "end"), [("utf-8-sig", "\r\n"), ("utf-16", "\r\n\r\n"), ("utf-16-be", "\r")])
def test_plain_lines_are_a_persons_entries_however_the_file_was_saved(ws, tmp_path, encoding, end):
    first = {"content": RULE, "entry_type": "convention"}
    second = {
        "Content": THIRTY,
        "Type": " Decision",
        "confidence": "0,8",
        "tags": "a, b",
        "created_at": "2020-01-02",
        "x": 1,
    }
    path = lines(tmp_path, first, second, first, encoding=encoding, end=end)
    done = import_file(ws, path)
    assert (done.added, done.known, done.notices[0]) == ({"entry": 2}, 1, "These fields were ignored: x.")
    assert done.notices[1].startswith("Old history gave 1 entry")
    second, first = before = lifecycle.list_entries(ws)
    assert (first.content, first.claim_class, first.confidence) == (RULE, "claim", 0.9)
    assert (second.confidence, second.tags, second.freshness_class) == (0.8, ("a", "b"), "archived")
    import_file(ws, path)
    assert lifecycle.list_entries(ws) == before


@pytest.mark.parametrize(
    "bad",
    [
        '{"content": "x"',
        "[1]",
        '{"content": "x"}',
        '{"content": 1, "entry_type": "bug"}',
        "[" * 100_000,
        "1" * 100_000,
        {"content": "x" * 70_000, "entry_type": "bug"},
    ],
    ids=range(7),
)
def test_a_bad_line_is_named_and_nothing_is_imported(ws, tmp_path, bad):
    with pytest.raises(BadInput, match=r"in\.jsonl:2: "):
        import_file(ws, lines(tmp_path, {"content": RULE, "entry_type": "bug"}, bad))
    assert lifecycle.count_entries(ws) == 0


def test_an_array_and_a_fenced_or_commented_file_are_read_too(ws, tmp_path):
    first, second = ({"content": text, "entry_type": "bug"} for text in (RULE, f"\x1b[32m{THIRTY}\x1b[0m"))
    import_file(ws, lines(tmp_path, json.dumps([first], indent=2)))
    import_file(ws, lines(tmp_path, "```json", "// notes", second, "```"))
    assert [entry.content for entry in lifecycle.list_entries(ws)] == [THIRTY, RULE]


def test_a_legacy_code_page_is_refused_rather_than_garbled(ws, tmp_path):
    with pytest.raises(BadInput, match="UTF-8"):
        import_file(ws, lines(tmp_path, {"content": RULE, "entry_type": "bug"}, encoding="cp1252"))


VALUES = st.recursive(st.none() | st.integers() | st.floats() | st.text() | st.just("bug"), st.lists, max_leaves=4)
NAMES = st.sampled_from(["content", "entry_type", "title", "tags", "confidence", "created_at", "entry", "id"])


@given(st.dictionaries(NAMES, VALUES | st.dictionaries(NAMES, VALUES)))
def test_any_line_is_a_draft_or_an_error(tmp_path, value):
    [line] = read_lines(lines(tmp_path, json.dumps({"content": "x", "entry_type": "bug"} | value)), "in")
    assert isinstance(line.value, Draft | HardwonError)


def test_many_near_alike_lines_about_different_files_all_stand(ws, tmp_path):
    facts = [f"In part_{n}.py: retries {'never' if n % 2 else 'always'} wait {n % 3} seconds." for n in range(600)]
    done = import_file(ws, lines(tmp_path, *({"content": fact, "entry_type": "pattern"} for fact in facts)))
    assert (done.added, done.evidence, done.conflicts) == ({"entry": 600}, 0, 0)
