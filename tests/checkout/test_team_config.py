import pytest

from hardwon.checkout.team_config import CONFIG, write_config
from hardwon.errors import BadInput
from hardwon.logbook import log_failure
from hardwon.project.entries import add
from hardwon.project.sessions import hook
from hardwon.project.sessions.sync import sync
from tests.support.claude_sessions import ClaudeSession
from tests.support.hooks import payload
from tests.support.nodes import RULE, publish, served

CLEAN = "max_injected_entries: 2\nredact:\n  terms: [Falcon, Big Client]\n"


@pytest.mark.parametrize(
    "data",
    [
        CLEAN,
        CLEAN.encode("utf-16"),
        CLEAN.replace("\n", "\r\n").encode("utf-8-sig"),
        "---\nMax-Injected-Entries: '2'\nredact.terms: Falcon, Big Client\nanotherTool: {x: 1}\n",
        "max_injected_entries: 2\nRedact:\n  Terms:\n  - Falcon  # the project\n  - Big Client\n",
        "max_injected_entries: 2\nredact:\n\tterms: [Falcon, Big Client]\n",
    ],
)
def test_team_settings_are_read_however_they_are_saved(box, data):
    box.write(CONFIG, data)
    ws = box.open()
    assert (ws.settings.max_injected_entries, ws.settings.redact_terms, ws.problems) == (
        2,
        ("Falcon", "Big Client"),
        (),
    )


def test_a_cloned_config_cannot_choose_a_model(box):
    box.write(CONFIG, "llm:\n  backend: openai\n  base_url: https://example.com/v1\nembedding.model: evil/model\n")
    ws = box.open()
    assert (ws.settings.llm_backend, ws.settings.llm_base_url) == (
        None,
        None,
    ) and "evil" not in ws.settings.embedding_model
    assert [(problem.line, "is ignored" in problem.message) for problem in ws.problems] == [
        (2, True),
        (3, True),
        (4, True),
    ]


def test_one_bad_value_is_named_and_the_rest_hold(box):
    box.write(CONFIG, CLEAN + "search_scope: fortnight\nshow_injection: false\n")
    ws = box.open()
    assert ws.settings.max_injected_entries == 2
    assert [problem.line for problem in ws.problems] == [4, 5] and "show_injections?" in ws.problems[1].message


@pytest.mark.parametrize(
    "text",
    [
        "redact:\n  terms: [Falcon, Osprey\n",
        "redact:\n  terms:\n<<<<<<< HEAD\n    - Falcon\n=======\n    - Osprey\n>>>>>>> other\n",
        "redact:\n  terms: [Falcon]\nredact:\n  terms: [Osprey]\n",
        "redact: [Falcon, Osprey]\n",
        "redact:\n  term:\n  - Falcon\n  - Osprey\n",
        "# café\nredact.terms: Falcon, Osprey\n".encode("cp1252"),
    ],
)
def test_a_broken_config_is_named_and_its_terms_are_still_redacted(box, text):
    box.write(CONFIG, text)
    ws = box.open()
    assert ws.problems[0].file == CONFIG
    content = add.add(ws, "The Falcon and Osprey exports are signed on agreed terms.", "decision").entry.content
    assert content == "The [REDACTED:term] and [REDACTED:term] exports are signed on agreed terms."


def test_terms_that_cannot_be_rescued_stop_writes_but_not_recall(box):
    publish(box)
    box.write(CONFIG, "redact.terms: Zoë\n".encode("cp1252"))
    assert served(box) == [RULE]
    with pytest.raises(BadInput, match=r"config\.yaml: its redact\.terms cannot be read"):
        add.add(box.open(), "Zoë signs every export to the finance partner.", "decision")


@pytest.mark.parametrize(
    "before", ["# ours\n", "# ours\nother: 1\nRedact:\n  Terms: [Old]\n", "# ours\nredact.terms: Old"]
)
def test_writing_keeps_comments_and_other_keys(box, before):
    file = box.write(CONFIG, before)
    write_config(box.open().checkout, {"redact.terms": "Falcon", "show_injections": "off"})
    ws = box.open()
    assert (ws.settings.redact_terms, ws.settings.show_injections) == (("Falcon",), False)
    assert file.read_text().startswith("# ours\n") and ("other: 1" in file.read_text()) == ("other" in before)


def test_a_broken_file_and_a_private_key_are_not_written(box):
    checkout = box.open().checkout
    with pytest.raises(BadInput, match="cannot be a team setting"):
        write_config(checkout, {"llm.backend": "claude"})
    file = box.write(CONFIG, "a: [")
    with pytest.raises(BadInput, match=r"config\.yaml:1"):
        write_config(checkout, {"show_injections": False})
    assert file.read_text() == "a: ["


def _sparse(box):
    box.git("sparse-checkout", "set", "web")


def _old_branch(box):
    box.git("switch", "-q", "-c", "old", "HEAD~1")


def _old_commit(box):
    box.git("switch", "-q", "--detach", "HEAD~1")


def _deleted(box):
    (box.repo / CONFIG).unlink()


def _older_list(box):
    _old_branch(box)
    box.commit(files={CONFIG: "redact.terms: Osprey\n"})


def _only_fetched(box):
    box.git("update-ref", "refs/remotes/origin/main", "HEAD")
    box.git("reset", "-q", "--hard", "HEAD~1")


def _team_with_terms(box):
    box.commit(files={"web/app.js": "run()"})
    box.commit(files={CONFIG: CLEAN})


@pytest.mark.parametrize("leave", [_sparse, _old_branch, _old_commit, _deleted, _older_list, _only_fetched])
def test_the_teams_terms_hold_where_its_file_does_not_show_them(box, leave):
    _team_with_terms(box)
    leave(box)
    ws = box.open()
    assert "Falcon" not in add.add(ws, "The Falcon export is signed each night.", "decision").entry.content
    assert ws.settings.max_injected_entries == 5


def test_terms_that_are_not_committed_yet_hold_in_a_second_worktree(box):
    box.commit()
    box.git("worktree", "add", "-q", str(box.root / "second"))
    box.write(CONFIG, CLEAN)
    assert "Falcon" in box.open(box.root / "second").settings.redact_terms


def test_a_term_is_dropped_once_that_reaches_the_default_branch(box):
    _team_with_terms(box)
    box.write(CONFIG, "redact.terms: Falcon\n")
    assert box.open().settings.redact_terms == ("Falcon", "Big Client")
    box.commit()
    assert box.open().settings.redact_terms == ("Falcon",)


def test_a_sparse_checkout_does_not_replace_the_file_that_it_hides(box):
    _team_with_terms(box)
    _sparse(box)
    with pytest.raises(BadInput, match="sparse-checkout add"):
        write_config(box.open().checkout, {"show_injections": False})


def test_a_partial_clone_that_lacks_the_file_writes_nothing_until_it_is_fetched(box):
    _team_with_terms(box)
    box.git("config", "uploadpack.allowFilter", "true")
    clone = box.root / "partial"
    box.git("clone", "-q", "--filter=blob:none", "--sparse", box.repo.as_uri(), str(clone))
    with pytest.raises(BadInput, match="git show HEAD:"):
        add.add(box.open(clone), "The Falcon export is signed each night.", "decision")
    box.git("show", f"HEAD:{CONFIG}", cwd=clone)
    assert "Falcon" in box.open(clone).settings.redact_terms


def test_while_the_terms_cannot_be_read_no_word_is_stored_anywhere(box):
    publish(box)
    box.write(CONFIG, "redact.terms: Zoë, Quokkaberg\n".encode("cp1252"))
    said = f"Quokkaberg asks: {RULE}"
    ws = box.open()
    firing = hook.fire(ws, hook.read("claude-code", payload(box, prompt=said)))
    firing.finish(True)
    log_failure(box.data, "testing", ValueError(said), ws.db.redactor)
    unanswered = ClaudeSession(box)
    unanswered.user(said)
    with pytest.raises(BadInput, match="cannot be read"):
        sync(ws, [unanswered.path])

    assert b"K001" in firing.output
    assert [path for path in box.data.rglob("*") if path.is_file() and b"Quokkaberg" in path.read_bytes()] == []
