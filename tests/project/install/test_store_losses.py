"""Stores that were emptied, damaged before a migration or damaged twice, and data folders that cannot be written."""

import gzip
import shutil
import sqlite3
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from datetime import timedelta
from pathlib import Path

import pytest
from sqlalchemy import event

from hardwon.errors import StoreDamaged, Unavailable
from hardwon.project import personal, settings
from hardwon.project.entries import add, lifecycle
from hardwon.project.install import recovery, restore_backup
from hardwon.project.sessions import embed
from hardwon.project.workspace import local_store
from hardwon.store import index
from hardwon.store.engine import backups, repair
from hardwon.store.sessions import transcripts
from tests.project.install.test_recovery import FIRST, SECOND, found, troubles
from tests.support.permissions import run_unprivileged

THIRD = "Webhook deliveries are retried five times with exponential backoff."


def closed_store(box):
    box.store.close()
    local_store.cache_clear()
    return box.data / "hardwon.db"


def contents(box, folder=None):
    return {entry.content for entry in lifecycle.list_entries(box.open(folder))}


def empty_the_store(box):
    closed_store(box).write_bytes(b"")
    recovery.mend(box.data)


def overwrite_page_of(file, table):
    with closing(sqlite3.connect(file)) as connection:
        [page] = connection.execute("SELECT rootpage FROM sqlite_master WHERE name = ?", [table]).fetchone()
    with file.open("r+b") as data:
        data.seek((page - 1) * 4096)
        data.write(b"\xa5" * 4096)


@pytest.fixture
def backed_up(box):
    add.add(box.open(), FIRST, "decision")
    return recovery.back_up_if_due(box.open())


@pytest.mark.parametrize("lose", [lambda file: file.write_bytes(b""), Path.unlink], ids=["emptied", "deleted"])
def test_a_lost_store_is_reported_and_its_backup_outlives_the_rotation(box, backed_up, lose):
    lose(closed_store(box))
    with pytest.raises(Unavailable, match="empty or missing"):
        box.open()
    add.add(box.open(), SECOND, "decision")
    for _ in range(backups.KEPT_BACKUPS + 1):
        box.clock.advance(days=2)
        recovery.back_up_if_due(box.open())
    assert "doctor --restore" in recovery.restore_advice(box.data)
    restore_backup.restore(box.data)
    assert contents(box) == {FIRST, SECOND} and recovery.restore_advice(box.data) is None


def test_restoring_needs_no_other_command_first_nor_hard_links(box, backed_up, monkeypatch):
    def refuse(*_):
        raise PermissionError

    monkeypatch.setattr(Path, "hardlink_to", refuse)
    closed_store(box).write_bytes(b"")
    restore_backup.restore(box.data)
    assert contents(box) == {FIRST}


@pytest.mark.parametrize("is_in_backup", [True, False])
def test_a_plain_folder_keeps_what_was_added_since_the_loss(box, is_in_backup):
    folder, other = box.root / "notes", box.root / "other notes"
    folder.mkdir(), other.mkdir()
    add.add(box.open(folder if is_in_backup else other), FIRST, "decision")
    recovery.back_up_if_due(box.open())
    empty_the_store(box)
    add.add(box.open(folder), SECOND, "decision")
    restore_backup.restore(box.data)
    assert contents(box, folder) == ({FIRST, SECOND} if is_in_backup else {SECOND})


def test_a_restore_keeps_apart_a_project_that_was_started_from_the_same_template_since(box):
    box.commit()
    add.add(box.open(), FIRST, "decision")
    recovery.back_up_if_due(box.open())
    empty_the_store(box)
    other = shutil.copytree(box.repo, box.root / "other", copy_function=shutil.copy)
    box.git("remote", "set-url", "origin", "git@example.com:other/game.git", cwd=other)
    add.add(box.open(other), SECOND, "decision")
    restore_backup.restore(box.data)
    assert (contents(box), contents(box, other)) == ({FIRST}, {SECOND})


def test_a_restore_keeps_the_terms_and_the_sessions_switched_off_since_the_loss(box, backed_up):
    empty_the_store(box)
    settings.change(box.open(), {"redact.terms": ["Falcon"]})
    with box.open().db.write() as tx:
        transcripts.save_sessions(tx, [transcripts.Session("s1", "codex", None, tx.now, off=True)])
    restore_backup.restore(box.data)
    assert box.open().settings.redact_terms == ("Falcon",)
    with box.open().db.read() as tx:
        assert transcripts.sessions_by_id(tx, ["s1"])["s1"].off


def test_personal_rules_are_backed_up_and_restored_too(box):
    add.add(personal.beside(box.open()), FIRST, "convention")
    recovery.back_up_if_due(box.open())
    personal.beside(box.open()).db.store.close()
    closed_store(box)
    (box.data / "personal/hardwon.db").write_bytes(b"")
    assert recovery.mend(box.data) and "personal rules" in recovery.restore_advice(box.data)
    add.add(personal.beside(box.open()), SECOND, "convention")
    restore_backup.restore(box.data)
    assert {entry.content for entry in lifecycle.list_entries(personal.beside(box.open()))} == {FIRST, SECOND}
    assert recovery.restore_advice(box.data) is None


def test_a_backup_of_a_file_that_is_no_database_blames_the_store_and_not_the_disk(box, backed_up):
    closed_store(box).write_bytes(b"not a database" * 400)
    with pytest.raises(StoreDamaged):
        backups.back_up(box.data / "hardwon.db", box.clock())


def test_without_a_backup_an_emptied_store_is_reported_and_a_deleted_one_is_not(box):
    add.add(box.open(), FIRST, "decision")
    closed_store(box).unlink()
    assert contents(box) == set() and recovery.restore_advice(box.data) is None
    closed_store(box).write_bytes(b"")
    assert "no backup" in troubles(box)["store"][1]


def test_a_damaged_backup_is_passed_over_and_two_losses_are_both_made_good(box, backed_up):
    overwrite_page_of(backups.back_up(box.data / "hardwon.db", box.clock()), "entries")
    for content in (SECOND, THIRD):
        closed_store(box).write_bytes(b"")
        recovery.mend(box.data)
        add.add(box.open(), content, "decision")
        backups.back_up(box.data / "hardwon.db", box.clock())
    while recovery.restore_advice(box.data):
        restore_backup.restore(box.data)
    assert contents(box) == {FIRST, SECOND, THIRD}


def test_a_restore_that_fails_leaves_the_store_and_can_be_repeated(box, backed_up, monkeypatch):
    closed_store(box).write_bytes(b"")
    recovery.mend(box.data)
    add.add(box.open(), SECOND, "decision")
    with monkeypatch.context() as broken:
        broken.delattr(restore_backup.import_export, "import_file")
        with pytest.raises(AttributeError):
            restore_backup.restore(box.data)
    assert contents(box) == {SECOND}
    restore_backup.restore(box.data)
    assert contents(box) == {FIRST, SECOND}


def test_a_write_that_waited_while_the_store_was_replaced_is_refused_and_not_put_in_the_old_file(box, backed_up):
    ws, is_waiting = box.open(), threading.Event()

    @event.listens_for(box.store.engine, "before_cursor_execute")
    def note(connection, cursor, statement, *_):
        if statement == "BEGIN IMMEDIATE":
            is_waiting.set()

    with ThreadPoolExecutor() as pool, repair.restoring(box.data, backed_up, box.data / "aside"):
        writing = pool.submit(add.add, ws, SECOND, "decision")
        assert is_waiting.wait(60)
    with pytest.raises(Unavailable, match="Try again"):
        writing.result()
    add.add(ws, THIRD, "decision")
    assert contents(box) == {FIRST, THIRD}


def test_a_store_of_the_first_format_with_a_damaged_index_keeps_its_knowledge(box):
    box.data.mkdir()
    file = box.data / "hardwon.db"
    file.write_bytes(gzip.decompress((Path(__file__).parents[2] / "fixtures/format-1/hardwon.db.gz").read_bytes()))
    overwrite_page_of(file, "documents")
    assert "All its knowledge" in recovery.mend(box.data)
    assert "nightly job" in found(box, "receipts batch")[0]


def test_a_damaged_store_of_a_newer_release_is_left_alone(box, backed_up):
    file = closed_store(box)
    with closing(sqlite3.connect(file)) as connection, connection:
        connection.execute("UPDATE alembic_version SET version_num = '9999'")
    overwrite_page_of(file, "documents")
    before = file.read_bytes()
    with pytest.raises(Unavailable, match="newer hardwon"):
        recovery.mend(box.data)
    assert file.read_bytes() == before


def test_a_rebuild_of_the_index_that_was_cut_short_is_finished_later(box, backed_up):
    with box.store.writing() as connection:
        index.reset(connection)
    embed.embed_all(box.open())
    assert found(box, "thumbnails") == [FIRST]


def test_backups_go_on_after_a_wrong_clock_and_spare_a_persons_own_copy(box, backed_up):
    own = backed_up.with_name("before the trip to NZ.db")
    own.write_bytes(backed_up.read_bytes())
    future = backups.back_up(box.data / "hardwon.db", box.clock() + timedelta(days=900))
    made = []
    for _ in range(backups.KEPT_BACKUPS):
        box.clock.advance(days=2)
        made.append(recovery.back_up_if_due(box.open()))
    assert backups.backups_of(box.data / "hardwon.db") == made[::-1]
    assert own.exists() and not future.exists()


def test_a_read_only_data_folder_is_named(box, backed_up):
    closed_store(box)
    box.data.chmod(0o500)
    for command in ("doctor", "entries"):
        status, printed = run_unprivileged(box, command)
        assert status == 1 and f"{box.data} is read-only" in printed
    box.data.chmod(0o700)
