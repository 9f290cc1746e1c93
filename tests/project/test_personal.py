import pytest

from hardwon.errors import BadInput, NotFound
from hardwon.project import personal
from hardwon.project.entries import add, import_export, lifecycle, review
from hardwon.project.entries.forget_personal import forget_everywhere
from hardwon.project.wiki.compile import compile_
from tests.support import hooks, recall
from tests.support.claude_sessions import ClaudeSession, stored_entries, synced
from tests.support.mcp import call_tool

RULE = "Write commit subjects in the imperative mood, with no full stop at the end."


def files_holding(folder, text):
    return [path for path in folder.rglob("*") if path.is_file() and text.encode() in path.read_bytes()]


def is_only_in_the_personal_store(box, text):
    """Leaving aside the agent's own transcripts."""
    found = files_holding(box.data, text) + files_holding(box.repo, text)
    return found and all(path.is_relative_to(box.data / "personal") for path in found)


def test_a_rule_is_added_listed_edited_exported_forgotten_and_imported_from_any_folder(box):
    def run(*arguments):
        return box.must(*arguments, cwd=box.home)

    assert "Added P001 as a claim" in run("add", "--personal", RULE, "--type", "convention")
    assert "P001" in run("edit", "P1", "--text", RULE.replace("subjects", "titles"))
    assert "commit titles" in run("entries", "--personal")
    assert box.json("entries") == []
    exported = box.root / "mine.jsonl"
    run("export", "--personal", exported)
    assert "(P001)" in run("forget", "p001", "--yes")
    assert files_holding(box.data, "imperative mood") == []
    elsewhere = {"HARDWON_HOME": str(box.root / "new machine")}
    box.must("import", "--personal", exported, env=elsewhere)
    assert "commit titles" in box.must("detail", "P001", env=elsewhere)


def test_their_export_cannot_be_imported_into_a_project(box, ws):
    add.add(personal.beside(ws), RULE, "convention")
    import_export.export_file(personal.beside(ws), box.root / "mine.jsonl")
    with pytest.raises(BadInput, match="holds personal rules"):
        import_export.import_file(ws, box.root / "mine.jsonl")
    assert is_only_in_the_personal_store(box, "imperative mood")


def test_an_agent_records_one_and_opens_it_by_its_id(box):
    assert "P001" in call_tool(box, "add_knowledge", content=RULE, entry_type="convention", personal=True)
    assert RULE in call_tool(box, "detail", id="P001")
    assert lifecycle.count_entries(box.open()) == 0


def test_it_is_in_no_file_of_the_project_and_not_in_its_store(box, ws):
    add.add(personal.beside(ws), RULE, "convention")
    add.add(ws, "Prices are kept in cents by shop/money.py, never as floats.", "convention")
    assert compile_(ws).entries_compiled == 1
    assert is_only_in_the_personal_store(box, "imperative mood")


def test_a_projects_id_never_names_a_personal_rule_nor_the_reverse(ws):
    own = personal.beside(ws)
    add.add(own, RULE, "convention")
    add.add(ws, "Prices are kept in cents by shop/money.py, never as floats.", "convention")
    with pytest.raises(NotFound, match="among your personal rules"):
        lifecycle.dismiss(own, "K001")
    with pytest.raises(NotFound, match="in this project"):
        lifecycle.dismiss(ws, "P001")


def test_forgetting_a_text_in_a_project_reaches_the_personal_rules(ws):
    add.add(personal.beside(ws), RULE, "convention")
    assert [str(ref) for ref in forget_everywhere(ws, None, None, "imperative mood").erased] == ["P001"]
    assert lifecycle.count_entries(personal.beside(ws)) == 0


SAID = "In every project, I want commit subjects in the imperative mood."


def say_in_a_session(box, **session):
    talk = ClaudeSession(box, **session)
    talk.user(f"That message is no good. {SAID}")
    talk.agent("I have reworded it. From now on I will always write commit subjects in the imperative mood.")
    return talk


def test_one_that_is_said_in_a_session_waits_for_review_and_stays_out_of_the_project(box):
    say_in_a_session(box)
    say_in_a_session(box, days_ago=3)
    assert "1 personal rule" in box.must("sync")
    assert stored_entries(box) == []
    assert is_only_in_the_personal_store(box, "imperative mood")
    assert "`hardwon review --personal` has 1 more" in box.must("review")
    assert [item["id"] for item in box.json("review", "--personal")] == ["P001"]
    assert "P001" in box.must("review", "--personal", "--ask", stdin="k\n")
    [kept] = box.json("entries", "--personal")
    assert (kept["claim_class"], len(kept["sources"])) == ("claim", 2)
    assert personal.waiting_for_review(box.open()) == 0


def test_promoting_it_settles_the_review(box):
    say_in_a_session(box)
    synced(box)
    own = personal.beside(box.open())
    assert review.review_count(own) == 1
    lifecycle.promote(own, "P001")
    assert review.review_count(own) == 0


def test_a_scheduled_job_lays_down_no_personal_rule(box):
    talk = ClaudeSession(box)
    talk.user(f"Check the dependencies and report what is out of date. {SAID}", entrypoint="sdk-cli")
    talk.agent("Nothing is out of date.")
    assert synced(box).personal == 0


DOCSTRINGS = "Always write Python docstrings in the Google style."
ABOUT_DOCSTRINGS = "Add docstrings to the Python functions in billing.py"


def test_a_rule_said_in_one_repository_reaches_a_prompt_in_another(box):
    talk = ClaudeSession(box)
    talk.user("In every project, I want Python docstrings in the Google style.")
    talk.agent("Understood.")
    box.must("sync")
    other = box.root / "another project"
    other.mkdir()
    box.git("init", "-q", cwd=other)
    box.must("init", "--yes", "--agent", "claude-code", cwd=other)
    box.must("start", cwd=other)
    got = hooks.injected(box, ABOUT_DOCSTRINGS, cwd=str(other))
    assert "[P001] In every project, I want Python docstrings in the Google style." in got
    assert "personal rule" in got and "unreviewed" in got
    assert hooks.injected(box, "Why does the invoice total round down?", cwd=str(other)) == ""
    assert files_holding(box.repo, "Google style") == files_holding(other, "Google style") == []


def test_it_comes_once_beside_the_projects_notes_and_the_log_has_only_its_id(box, ws):
    recall.teach(ws, "Every public function in billing.py needs a docstring that names its currency.")
    add.add(personal.beside(ws), DOCSTRINGS, "convention")
    got = recall.prompt(ws, ABOUT_DOCSTRINGS, "s1")
    assert got.index("[K001]") < got.index(f"[P001] {DOCSTRINGS}")
    assert recall.last_firing(ws).injected == ("K001", "P001")
    assert recall.prompt(ws, ABOUT_DOCSTRINGS, "s1") == ""
    recall.prompt(ws, "In every project, I want Python docstrings in the Google style.")
    assert is_only_in_the_personal_store(box, "Google style")


def test_having_seen_the_projects_first_entry_does_not_hide_the_first_personal_rule(ws):
    recall.teach(ws, recall.CENTS)
    add.add(personal.beside(ws), DOCSTRINGS, "convention")
    assert "K001" in recall.prompt(ws, recall.ABOUT_CENTS, "s1")
    assert "P001" in recall.prompt(ws, ABOUT_DOCSTRINGS, "s1")


@pytest.mark.parametrize("projects_rule", [DOCSTRINGS, DOCSTRINGS.replace("Always", "Never")])
def test_the_projects_own_rule_wins(ws, projects_rule):
    add.add(personal.beside(ws), DOCSTRINGS, "convention")
    entry = recall.teach(ws, projects_rule)
    got = recall.prompt(ws, ABOUT_DOCSTRINGS)
    assert f"[K001] {projects_rule}" in got and "P001" not in got
    assert recall.verdicts(ws)["P001"] == "gives way to K001"
    lifecycle.dismiss(ws, entry.id)
    assert "P001" in recall.prompt(ws, ABOUT_DOCSTRINGS)


def test_the_projects_instruction_file_wins(box):
    box.write("CLAUDE.md", DOCSTRINGS.replace("Always", "Never"))
    ws = box.open()
    add.add(personal.beside(ws), DOCSTRINGS, "convention")
    assert recall.prompt(ws, ABOUT_DOCSTRINGS) == ""
    assert review.review_count(ws) == 0


def test_one_about_commits_comes_when_a_commit_is_asked_for(ws):
    add.add(personal.beside(ws), "Never put emoji in a commit message.", "convention")
    assert "[P001] Never put emoji" in recall.prompt(ws, "commit this")


def test_a_pinned_one_opens_every_session(ws):
    own = personal.beside(ws)
    add.add(own, DOCSTRINGS, "convention")
    assert recall.fire(ws, "session_start").text == ""
    lifecycle.pin(own, "P001")
    assert DOCSTRINGS in recall.fire(ws, "session_start", "s1").text
    assert DOCSTRINGS not in recall.last_firing(ws).text
    assert recall.prompt(ws, ABOUT_DOCSTRINGS, "s1") == ""


def test_search_mentions_one_that_matches(box, ws):
    add.add(personal.beside(ws), DOCSTRINGS, "convention")
    assert "P001" in call_tool(box, "search", query="docstring style")
    assert "P001" not in call_tool(box, "search", query="invoice rounding")


def test_a_store_of_them_that_cannot_be_opened_costs_the_project_nothing(box, ws):
    recall.teach(ws, recall.CENTS)
    (box.data / "personal/hardwon.db").mkdir(parents=True)
    assert "K001" in recall.prompt(ws, recall.ABOUT_CENTS)
