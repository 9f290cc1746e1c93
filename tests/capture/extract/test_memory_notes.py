import pytest

from hardwon.knowledge import lifecycle
from tests.support.claude_sessions import ClaudeSession, learnt, synced

BODY = "Integration tests use a real database, since mocks once hid a broken migration."
NOTE = f"---\nname: real-db\ndescription: Tests: no mocked database\ntype: feedback\n---\n\n{BODY}\n"


@pytest.fixture
def memory(box):
    folder = ClaudeSession(box).folder / "memory"
    folder.mkdir()
    return folder


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_a_note_is_evidence_and_is_never_written(box, memory, encoding):
    data = NOTE.replace("\n", "\r\n").encode(encoding)
    (memory / "db.md").write_bytes(data)
    (memory / "MEMORY.md").write_text("# Index\n\n- [Real database](db.md) — tests use a real one, never a mock\n")
    (memory / "me.md").write_text(
        NOTE.replace("feedback", "user").replace(BODY, "Is new to Go, and likes short answers.")
    )
    [entry] = learnt(box)
    assert (entry.title, entry.content, entry.entry_type) == ("Tests: no mocked database", BODY, "convention")
    assert (entry.claim_class, entry.origin, entry.sources[0].file) == ("evidence", "memory", "memory/db.md")
    assert (memory / "db.md").read_bytes() == data


def test_the_evidence_follows_a_note_that_changes_unless_someone_has_promoted_it(box, memory):
    lines = [
        "Staging deploys from the release branch.",
        "The cache is cleared by make purge.",
        "Logs go to journald on prod.",
    ]
    (memory / "MEMORY.md").write_text("## Ops\n" + "".join(f"- {line}\n" for line in lines))
    _, _, logs = learnt(box)
    with box.open().db.write() as tx:
        lifecycle.promote(tx, logs)
    (memory / "MEMORY.md").write_text(f"## Ops\n- {lines[0]}\n")
    assert [(entry.content, len(entry.sources)) for entry in learnt(box)] == [
        (f"Ops: {line}", 1) for line in lines[::2]
    ]
    (memory / "MEMORY.md").unlink()
    assert [entry.id for entry in learnt(box)] == [logs.id]


def test_a_note_that_cannot_be_read_is_named_and_the_others_are_kept(box, memory):
    (memory / "db.md").write_text(NOTE)
    (memory / "old.md").write_bytes("Café notes from an old editor".encode("cp1252"))
    report = synced(box)
    assert report.evidence == 1
    assert "old.md:1: not valid UTF-8" in report.problems[0]


def test_a_note_that_copies_an_entry_does_not_confirm_it(box, memory):
    ClaudeSession(box).user("Never edit the generated client by hand.")
    before = learnt(box)
    (memory / "MEMORY.md").write_text(f"- {before[0].content}\n")
    assert learnt(box) == before


@pytest.mark.parametrize("fence", ["```", "~~~"])
def test_code_stays_with_the_words_that_introduce_it(box, memory, fence):
    note = f"The cache is cleared in two steps, in this order:\n\n{fence}\nmake purge\n\nmake warm\n{fence}"
    (memory / "MEMORY.md").write_text(note)
    assert [entry.content for entry in learnt(box)] == [note]
