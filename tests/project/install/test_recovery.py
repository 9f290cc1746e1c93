"""Damage, full disks and other failures that must not stay silent."""

import resource
import sqlite3
import subprocess
from contextlib import closing

import pytest

from hardwon.errors import NotFound, StoreDamaged
from hardwon.project import settings
from hardwon.project.entries import add, lifecycle
from hardwon.project.install import doctor, recovery, restore_backup
from hardwon.project.sessions import search
from hardwon.project.workspace import local_store
from hardwon.store import projects
from hardwon.store.engine import backups
from tests.support.claude_sessions import ClaudeSession, synced
from tests.support.sandbox import PROGRAM

FIRST = "Thumbnails are made by media/thumbs.py in the upload request, so that the gallery never shows a gap."
SECOND = "The ledger table in db/ledger.sql is append only; a correction is a new row with the opposite sign."


def found(box, query):
    return [result.text for result in search.search(box.open(), query).results]


def examined(box):
    return list(doctor.examine(box.repo, box.env, lambda: "Not tried."))


def troubles(box):
    return {check.name: (check.state, check.message) for check in examined(box) if check.state != "ok"}


def overwrite_table(box, name):
    box.store.close()
    with closing(sqlite3.connect(box.data / "hardwon.db")) as connection:
        [page] = connection.execute("SELECT rootpage FROM sqlite_master WHERE name = ?", [name]).fetchone()
        [size] = connection.execute("PRAGMA page_size").fetchone()
    with (box.data / "hardwon.db").open("r+b") as file:
        file.seek((page - 1) * size)
        file.write(b"\xa5" * size)


def test_a_sound_installation_passes_and_the_probe_leaves_nothing(box):
    box.must("init", "--yes", "--agent", "claude-code")
    checks = box.json("doctor")
    assert {check["state"] for check in checks} == {"ok"}
    assert {"store", "write and search", "embedder", "claude-code", "backup", "worker"} <= {c["name"] for c in checks}
    assert len(projects.every(box.store)) == 1


def test_doctor_says_when_writes_fail(box):
    with box.store.writing() as connection:
        connection.exec_driver_sql(
            "CREATE TRIGGER no BEFORE INSERT ON entries BEGIN SELECT RAISE(FAIL, 'no room'); END"
        )
    done = box.run("doctor")
    assert done.returncode == 1
    assert "no room" in done.stdout


def test_doctor_says_when_search_finds_nothing(box):
    with box.store.writing() as connection:
        connection.exec_driver_sql("CREATE TRIGGER lost AFTER INSERT ON documents BEGIN DELETE FROM documents; END")
    assert troubles(box)["write and search"][0] == "failed"


def test_doctor_names_a_missing_model_and_a_transcript_that_yields_nothing(box):
    settings.change(box.open(), {"embedding.model": str(box.root / "no model here")})
    session = ClaudeSession(box)
    session.raw(session.line("shape-of-the-future", cwd=str(box.repo), sessionId="s", words="Hello " * 200))
    synced(box, session.path)
    found = troubles(box)
    assert "keywords alone" in found["embedder"][1]
    assert session.path.name in found["transcripts"][1]
    assert "write and search" not in found


def test_doctor_shows_failures_from_the_background(box):
    recovery.handle_failure(box.data, "capture", OSError("the disk is on fire"))
    assert "capture: OSError: the disk is on fire" in troubles(box)["failures"][1]


@pytest.mark.parametrize(
    "statement", ["UPDATE keywords_data SET block = x'00ff00ff' WHERE id > 10", "DELETE FROM documents"]
)
def test_a_damaged_index_is_rebuilt(box, statement):
    add.add(box.open(), FIRST, "decision")
    with closing(sqlite3.connect(box.data / "hardwon.db")) as connection, connection:
        connection.execute(statement)
    assert "rebuilt" in recovery.mend(box.data)
    assert found(box, "thumbnails") == [FIRST]
    assert recovery.mend(box.data) is None


def test_damage_to_the_pages_of_the_index_loses_nothing(box):
    add.add(box.open(), FIRST, "decision")
    overwrite_table(box, "documents")
    assert "All its knowledge" in box.run("search", "thumbnails").stderr
    assert "gallery" in box.must("search", "thumbnails")
    assert len(list(box.data.glob("damaged/*/hardwon.db"))) == 1


@pytest.mark.parametrize("place", ["entries", "header"])
def test_a_damaged_store_is_set_aside_and_restored_with_what_came_after(box, place):
    add.add(box.open(), FIRST, "decision")
    recovery.back_up_if_due(box.open())
    if place == "header":
        box.store.close()
        local_store.cache_clear()
        (box.data / "hardwon.db").write_bytes(b"\0" * 100 + (box.data / "hardwon.db").read_bytes()[100:])
    else:
        overwrite_table(box, place)
    damaged = (box.data / "hardwon.db").read_bytes()

    state, advice = troubles(box)["store"]
    assert state == "failed" and "hardwon doctor --restore" in advice
    assert [path.read_bytes() for path in box.data.glob("damaged/*/hardwon.db")] == [damaged]
    add.add(box.open(), SECOND, "decision")
    for _ in range(backups.KEPT_BACKUPS + 1):
        box.clock.advance(days=2)
        recovery.back_up_if_due(box.open())

    assert "Restored" in box.must("doctor", "--restore")
    assert {entry.content for entry in lifecycle.list_entries(box.open())} == {FIRST, SECOND}
    assert found(box, "thumbnails")[0] == FIRST
    with pytest.raises(NotFound):
        restore_backup.restore(box.data)


def test_backups_are_daily_and_few_and_a_damaged_store_displaces_none(box):
    first = recovery.back_up_if_due(box.open())
    assert recovery.back_up_if_due(box.open()) == first
    for _ in range(5):
        box.clock.advance(hours=25)
        recovery.back_up_if_due(box.open())
    kept = backups.backups_of(box.data / "hardwon.db")
    assert len(kept) == backups.KEPT_BACKUPS
    overwrite_table(box, "entries")
    with pytest.raises(StoreDamaged):
        backups.back_up(box.data / "hardwon.db", box.clock())
    assert backups.backups_of(box.data / "hardwon.db") == kept


def test_a_full_disk_refuses_the_write_and_loses_nothing(box):
    add.add(box.open(), FIRST, "decision")
    box.store.close()
    lines = "".join(
        f'{{"content": "Queue q{n} is drained by worker w{n}: {"x" * 2000}", "entry_type": "bug"}}\n'
        for n in range(300)
    )
    (box.root / "many.jsonl").write_text(lines)

    def with_little_room():
        resource.setrlimit(resource.RLIMIT_FSIZE, (700_000, 700_000))

    done = subprocess.run(
        [PROGRAM, "import", box.root / "many.jsonl"],
        cwd=box.repo,
        env=box.env,
        preexec_fn=with_little_room,
        capture_output=True,
        text=True,
    )
    assert done.returncode == 1
    assert "Free some disk space" in done.stderr and "Traceback" not in done.stderr
    assert found(box, "thumbnails")[0] == FIRST
    box.must("import", box.root / "many.jsonl")
    assert lifecycle.count_entries(box.open()) == 301
    assert recovery.mend(box.data) is None
