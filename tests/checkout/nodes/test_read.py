import os
import subprocess
import sys
import time
from dataclasses import replace

import pytest

from hardwon.checkout.nodes import view, watch
from hardwon.checkout.nodes.folder import NODES
from hardwon.knowledge import receive
from hardwon.knowledge.forgotten import tombstone
from hardwon.project.entries import lifecycle, review
from hardwon.project.workspace import reopened
from hardwon.store import entries, projects, tombstones
from tests.support.nodes import OTHER_RULE, RULE, edit, node_text, publish, seen, served, status, stored, write_node
from tests.support.sandbox import Sandbox


@pytest.mark.both_engines
def test_a_new_node_is_a_compiled_claim_at_the_next_use(box):
    box.open()
    write_node(box, "practice-cents", RULE, "confidence: high\n")
    write_node(box, "map-hooks", OTHER_RULE)
    found = {
        entry.node_id: (entry.entry_type, entry.confidence)
        for entry in stored(box)
        if entry.active and entry.compiled_at
    }
    assert found == {"practice-cents": ("convention", 0.9), "map-hooks": ("discovery", 0.7)}


def test_without_a_date_the_clock_is_the_files_last_commit(box):
    write_node(box, "practice-cents", RULE)
    box.env["GIT_COMMITTER_DATE"] = "2020-05-06T00:00:00Z"
    box.commit()
    [entry] = stored(box)
    assert (str(entry.last_relevant_at.date()), entry.freshness_class) == ("2020-05-06", "archived")
    edit(write_node(box, "practice-cents", RULE), "cents in", "pence in")
    assert stored(box)[0].freshness_class == "current"


@pytest.mark.both_engines
def test_an_edit_takes_effect_and_counts_as_a_persons(box):
    entry, file = publish(box)

    def edited():
        ws = box.open()
        with ws.db.read() as tx:
            return view.edited_by_person(tx, ws.checkout, entry)

    edit(file, "tags: []", "tags: [money]")
    assert not edited()
    edit(file, "cents", "pence")
    assert edited()
    assert [(found.id, found.content, found.tags) for found in stored(box)] == [
        (entry.id, RULE.replace("cents", "pence"), ("money",))
    ]
    lifecycle.pin(box.open(), entry.id)
    assert edited()


def test_an_editor_that_saves_by_rename_loses_nothing(box):
    entry, file = publish(box)
    backup = file.rename(file.with_suffix(".md~"))
    assert served(box) == []
    file.with_name(".swap").write_text(backup.read_text().replace("cents", "pence"))
    file.with_name(".swap").rename(file)
    assert [(found.id, "pence" in found.content) for found in seen(box.open())] == [(entry.id, True)]


def test_a_renamed_file_is_the_same_claim(box):
    entry, file = publish(box)
    box.commit()
    file.rename(file.with_name("money.md"))
    assert [found.id for found in seen(box.open())] == [entry.id]


def test_a_copied_node_is_a_duplicate_until_it_gets_its_own_id(box):
    entry, file = publish(box)
    copy = file.with_name("a-copy.md")
    copy.write_text(file.read_text().replace(RULE, OTHER_RULE))
    ws = box.open()
    assert [f"is also that of {NODES}" in problem.message for problem in ws.problems] == [True]
    assert served(box) == [RULE]
    edit(copy, entry.node_id, "practice-webhooks")
    assert served(box) == [RULE, OTHER_RULE]
    assert box.open().problems == ()


def test_an_unreadable_node_is_named_and_the_rest_are_read(box):
    write_node(box, "practice-cents", RULE)
    broken = write_node(box, "practice-hooks", OTHER_RULE, "tags: [oops\n")
    before = broken.read_bytes()
    assert [problem.file for problem in box.open().problems] == [f"{NODES}/practice/practice-hooks.md"]
    assert served(box) == [RULE] and broken.read_bytes() == before
    edit(broken, "[oops", "[]")
    assert served(box) == [RULE, OTHER_RULE] and box.open().problems == ()


@pytest.mark.parametrize("link", ["practice/practice-x.md", "practice", "."])
def test_links_are_not_followed(box, link):
    outside = box.root / "outside"
    (outside / "practice").mkdir(parents=True)
    (outside / "practice/practice-x.md").write_text(node_text("practice-x", "A private note."))
    path = box.repo / NODES / link
    path.parent.mkdir(parents=True)
    path.symlink_to(outside / link)
    assert "link" in box.open().problems[0].message
    assert stored(box) == []


def test_a_secret_in_a_node_reaches_no_file_of_the_store(box):
    write_node(box, "practice-db", "Connect with DB_PASSWORD=Xq7vLm29PzRw4Tk8 in staging.")
    assert "[REDACTED:" in served(box)[0]
    assert not any(b"Xq7vLm29" in file.read_bytes() for file in box.data.rglob("*") if file.is_file())


def test_a_forgotten_claim_does_not_come_back_from_its_node(box):
    entry, file = publish(box)
    with box.open().db.write() as tx:
        entries.delete_many(tx, [entry.id])
        tombstones.save(tx, [tombstone("uid", entry.uid, tx.now)])
    os.utime(file)
    assert stored(box) == []


@pytest.mark.parametrize("first", ["git", "server"])
def test_a_claim_from_git_and_from_the_server_is_one(box, tmp_path, first):
    entry, _ = publish(box)
    box.commit()
    mate = Sandbox(tmp_path / "mate", clone_of=box)
    mate.git("checkout", "-q", "--orphan", "empty")
    mate.git("rm", "-rqf", ".")
    for way in (first, {"git": "server", "server": "git"}[first]):
        if way == "git":
            mate.git("checkout", "-q", "main")
        else:
            with mate.open().db.write() as tx:
                receive.receive(tx, [replace(entry, origin="server")])
        assert [found.uid for found in seen(mate.open())] == [entry.uid]


def test_a_dismissed_claim_returns_only_if_its_node_is_written_anew(box):
    file = write_node(box, "practice-cents", RULE)
    box.commit()
    lifecycle.dismiss(box.open(), "practice-cents")
    box.git("checkout", "-q", ".")
    assert served(box) == []
    edit(file, "cents in", "pence in")
    assert served(box) == [RULE.replace("cents", "pence")]


def test_reverting_the_commit_of_a_dismissal_undoes_it_but_an_older_branch_does_not(box):
    entry, file = publish(box)
    box.commit()
    box.git("branch", "older")
    lifecycle.dismiss(box.open(), entry.id)
    box.commit()
    box.git("checkout", "-q", "older")
    assert file.exists() and served(box) == []
    box.git("checkout", "-q", "main")
    assert served(box) == []
    box.git("revert", "--no-edit", "HEAD")
    assert served(box) == [RULE] and status(box) == ""


def test_a_warm_open_runs_no_git_and_takes_no_write_lock(box, monkeypatch):
    publish(box)
    box.commit()
    box.open()
    monkeypatch.delattr(subprocess, "run")
    with box.store.writing():
        assert len(seen(box.open())) == 1


def test_in_a_large_folder_a_node_about_to_be_served_is_current(box, monkeypatch):
    monkeypatch.setattr(watch, "ALL_UP_TO", 0)
    monkeypatch.setattr(watch, "AT_A_TIME", 0)
    changed, deleted = write_node(box, "practice-cents", RULE), write_node(box, "practice-hooks", OTHER_RULE)
    time.sleep(0.05)
    box.open()
    edit(changed, "cents in", "pence in")
    ws = box.open()
    deleted.unlink()
    assert [entry.content for entry in seen(ws)] == [RULE.replace("cents", "pence")]
    assert "pence" in stored(box)[0].content
    time.sleep(0.05)
    box.open()
    edit(changed, "pence in", "euros in")
    with reopened(ws).db.read() as tx:
        assert "euros" in entries.get(tx, 1).content


def test_reading_changes_no_file(box):
    box.write(f"{NODES}/map/map-x.md", node_text("map-x", RULE, "valid_until: null\n").encode("utf-16"))
    box.commit()
    assert served(box) == [RULE] and status(box) == ""


def test_a_title_made_from_the_body_follows_an_edit_and_a_persons_own_stays(box):
    _, file = publish(box)
    edit(file, f"\n{RULE}", f"\n{OTHER_RULE}")
    assert stored(box)[0].title == OTHER_RULE.rstrip(".")
    edit(file, 'title: "Money', 'title: "Our money')
    assert stored(box)[0].title.startswith("Our money")


def test_a_pulled_node_that_contradicts_a_claim_opens_a_conflict(box):
    publish(box, "The checkout service request timeout is 30s in production.")
    write_node(box, "practice-hooks", OTHER_RULE)
    assert review.list_conflicts(box.open()) == []
    write_node(box, "practice-timeout", "The checkout service request timeout is 60s in production.")
    assert len(review.list_conflicts(box.open())) == 1


def test_processes_that_open_a_fresh_clone_at_once_read_each_node_once(box):
    for number in range(30):
        write_node(box, f"map-service-{number}", f"Service {number} owns the queue of region {number}.")
    box.commit()
    opening = "import pathlib, hardwon.project.workspace as w; assert not w.open_workspace(pathlib.Path()).problems"
    running = [subprocess.Popen([sys.executable, "-c", opening], cwd=box.repo, env=box.env) for _ in range(3)]
    assert [process.wait() for process in running] == [0, 0, 0]
    assert [entry.id for entry in seen(box.open())] == list(range(1, 31))
    assert len(projects.every(box.store)) == 1


@pytest.mark.parametrize(
    ("in_file", "expected", "disputes"),
    [("cents", ["euros"], 0), ("pence", ["euros"], 0), ("euros", ["euros"], 0), ("yen", ["euros", "yen"], 1)],
)
def test_a_newer_text_from_the_server_is_served_and_never_lost_to_the_file(box, in_file, expected, disputes):
    entry, file = publish(box)
    box.commit()
    for unit in ("pence", "euros"):
        with box.open().db.write() as tx:
            receive.receive(tx, [replace(entry, content=RULE.replace("cents", unit))])
    assert served(box) == [RULE.replace("cents", "euros")] and status(box) == ""
    edit(file, "cents in", f"{in_file} in")
    assert served(box) == [RULE.replace("cents", unit) for unit in expected]
    assert len(review.list_conflicts(box.open())) == disputes
