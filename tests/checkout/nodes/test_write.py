from dataclasses import replace

import pytest

from hardwon.checkout.nodes.folder import NODES
from hardwon.checkout.nodes.format import parse
from hardwon.checkout.team_config import CONFIG
from hardwon.errors import Unavailable
from hardwon.knowledge import lifecycle
from hardwon.model import Source
from hardwon.project.entries import add
from hardwon.project.entries.lifecycle import dismiss, give_feedback, pin, refresh, supersede
from hardwon.project.wiki.compile import compile_, rebuild
from hardwon.store import entries
from hardwon.store.nodes import queue_writes
from tests.support.nodes import OTHER_RULE, RULE, edit, node_text, publish, served, status, stored, write_node


def compile_then_crash(box, content=RULE, **values):
    """Commit the transaction of a compile, and write no file."""
    ws = box.open()
    entry = add.add(ws, content, "convention").entry
    with replace(ws.db, node_files=None).write() as tx:
        entries.save(tx, replace(entry, compiled_at=tx.now, **values))
        queue_writes(tx, [entry.id])


def files(box):
    return sorted(box.repo.glob(f"{NODES}/*/*.md"))


@pytest.mark.both_engines
def test_a_compiled_claim_gets_a_node_with_the_promised_keys(box):
    entry, file = publish(box)
    assert (
        file == box.repo / NODES / "practice/practice-money-is-stored-as-whole-cents-in-an-integer-column-never-as.md"
    )
    keys = [line.partition(":")[0] for line in file.read_text().split("---\n")[1].splitlines()]
    assert " ".join(keys) == (
        "schema_version id title kind tags derived_from relates_to confidence summary "
        "uid entry_type created_at last_relevant_at"
    )
    node = parse(file.read_text(), file.name)
    assert (node.uid, node.content, node.confidence) == (entry.uid, RULE, 0.9)


def test_a_node_holds_nothing_personal_and_no_k_number(box):
    first, _ = publish(box, OTHER_RULE)
    said = Source(box.clock(), "person", session="session-77", file=f"{box.home}/notes.md", quote="as I keep saying")
    content = f"Like {first.label}, {box.repo}/tools/sync.sh reads {box.home}/.netrc and /Users/zoe/.aws/config."
    compile_then_crash(box, content, sources=(said,))
    box.open()
    [text] = [text for file in files(box) if "sync.sh" in (text := file.read_text())]
    assert text.endswith(f"Like [[{first.node_id}]], tools/sync.sh reads ~/.netrc and ~/.aws/config.\n")
    assert not any(private in text for private in ("session-77", "keep saying", "zoe", box.root.name[:8], "Dev"))
    assert "k001" not in text.lower()


def test_a_clash_of_titles_gets_a_suffix(box):
    start = "Every scheduled export of the warehouse ledger to the finance partner"
    one, _ = publish(box, f"{start} is signed with the partner's key.")
    other, _ = publish(box, f"{start} goes through the batch queue, oldest first, after the nightly close has ended.")
    assert other.node_id.startswith(f"{one.node_id}-")


@pytest.mark.both_engines
def test_what_a_crash_left_owed_is_written_at_the_next_use(box):
    compile_then_crash(box)
    assert files(box) == []
    box.open()
    assert RULE in files(box)[0].read_text()


def test_an_owed_node_is_never_written_over_a_file_that_appeared(box):
    compile_then_crash(box, node_id="practice-cents")
    file = write_node(box, "practice-cents", "My own words.")
    assert served(box) == ["My own words."]
    assert file.read_text() == node_text("practice-cents", "My own words.")


@pytest.mark.parametrize("step", [lifecycle.dismiss, lambda tx, entry: lifecycle.edit(tx, entry, content=OTHER_RULE)])
def test_a_file_changed_meanwhile_is_neither_rewritten_nor_removed(box, step):
    entry, file = publish(box)
    with box.open().db.write() as tx:
        step(tx, entry)
        edit(file, "cents", "pence")
        mine = file.read_text()
    kept = [] if step is lifecycle.dismiss else [OTHER_RULE]
    assert served(box) == [RULE.replace("cents", "pence"), *kept] and file.read_text() == mine


def test_a_node_that_cannot_be_written_is_named_and_stays_owed(box):
    blocker = box.write(".ai", "a file where the folder should be")
    add.add(box.open(), RULE, "convention")
    with pytest.raises(Unavailable, match="cannot be written"):
        compile_(box.open())
    assert "cannot be written" in box.open().problems[0].message
    blocker.unlink()
    assert box.open().problems == () and len(files(box)) == 1


def test_nothing_is_written_through_a_link_or_to_an_id_that_leaves_the_folder(box):
    compile_then_crash(box, node_id="../../../../../x")
    box.open()
    assert not list(box.root.rglob("x.md"))
    (box.repo / ".ai").symlink_to(box.home)
    compile_then_crash(box, OTHER_RULE)
    assert "link" in box.open().problems[0].message
    assert not (box.home / "knowledge-base").exists()


@pytest.mark.parametrize("link", [NODES, f"{NODES}/practice"])
def test_a_folder_that_links_to_another_of_the_repository_is_neither_read_nor_written(box, link):
    private = box.write("private/salaries.md", "Salaries are reviewed in March, and nobody may know.").parent
    (box.repo / link).parent.mkdir(parents=True)
    (box.repo / link).symlink_to(private)
    compile_then_crash(box)
    assert "link" in box.open().problems[0].message
    assert [entry.content for entry in stored(box)] == [RULE]
    assert [path.name for path in private.iterdir()] == ["salaries.md"]


@pytest.mark.both_engines
def test_dismissing_removes_the_node_and_undoing_brings_it_back_whole(box):
    file = write_node(box, "practice-cents", RULE, "owner: billing  # ask first\n")
    box.commit()
    dismiss(box.open(), "practice-cents")
    assert not file.exists() and served(box) == []
    dismiss(box.open(), "practice-cents", undo=True)
    assert status(box) == "" and served(box) == [RULE]


def test_superseding_names_the_successor_even_before_it_is_compiled(box):
    old, file = publish(box)
    new = add.add(box.open(), OTHER_RULE, "convention").entry
    supersede(box.open(), old.id, new.id, "No longer so.")
    node = parse(file.read_text(), file.name)
    assert files(box) == [file] and node.supersession_reason == "No longer so."
    compile_(box.open())
    assert (file.parent / f"{node.superseded_by}.md").exists()


def test_only_a_refresh_or_an_edit_moves_the_date(box):
    entry, file = publish(box)
    before = file.read_text()
    box.clock.advance(days=10)
    give_feedback(box.open(), entry.id, "useful")
    rebuild(box.open())
    assert file.read_text() == before
    pin(box.open(), entry.id)
    assert file.read_text().replace("pinned: true\n", "") == before
    refresh(box.open(), entry.id)
    assert f"last_relevant_at: {box.clock().date()}" in file.read_text()


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_rewrite_keeps_the_encoding_and_line_ends(box, encoding):
    def saved(extra):
        return node_text("map-x", RULE, extra).replace("\n", "\r\n").encode(encoding)

    file = box.write(f"{NODES}/map/map-x.md", saved(""))
    pin(box.open(), "map-x")
    assert file.read_bytes() == saved("pinned: true\n")


def test_a_hand_edit_survives_rebuild_and_a_newer_schema_is_left_alone(box):
    entry, file = publish(box)
    edit(file, "never as a float.\n", "never as a float.\n\nAsk billing first.\n")
    before = file.read_text()
    rebuild(box.open())
    assert file.read_text() == before and "Ask billing" in stored(box)[0].content
    edit(file, "schema_version: 1", "schema_version: 2")
    dismiss(box.open(), entry.id)
    assert "Ask billing" in file.read_text()


def test_a_refresh_brings_back_a_node_that_was_thrown_away_uncommitted(box):
    entry, file = publish(box)
    box.git("clean", "-fdq")
    pin(box.open(), entry.id)
    assert served(box) == []
    refresh(box.open(), entry.id)
    assert served(box) == [RULE] and file.exists()


def test_a_term_added_after_the_entry_is_kept_out_of_its_node(box):
    add.add(box.open(), "Exports for Falcon are signed with the partner key from the vault.", "decision")
    box.write(CONFIG, "redact.terms: [Falcon]\n")
    compile_(box.open())
    [file] = files(box)
    assert "falcon" not in f"{file.name} {file.read_text()}".lower()
