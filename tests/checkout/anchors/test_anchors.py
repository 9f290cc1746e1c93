import subprocess
import threading
from datetime import UTC, datetime

import pytest

from hardwon.checkout.anchors import record
from hardwon.checkout.anchors.check import anchored_to, anchoring
from hardwon.checkout.git.branches import unmerged_branch
from hardwon.checkout.git.slow_lookups import Lookups
from hardwon.knowledge import add
from hardwon.model import Draft, Source
from hardwon.project.entries import add as entries_add
from hardwon.project.entries import review
from hardwon.project.entries.check import queue_gone_anchors
from hardwon.project.sessions import search

FUNCTION = "def round_tax(amount, rate):\n    return int(amount * rate + 0.5)\n"
REFORMATTED = "def round_tax(\n    amount,\n    rate,\n):\n    return int(amount*rate + 0.5)\n"
REST = "def exempt(item):\n    return item.kind == 'book'\n"
CLAIM = "Tax is rounded half up by round_tax in src/tax.py, once per invoice line."


@pytest.fixture(autouse=True)
def code(box):
    box.commit("Start", {"src/tax.py": f"{FUNCTION}\n\n{REST}", "ci.yml": "retries: 3\n", ".gitignore": ".env\n"})


def learn(box, content=CLAIM):
    return entries_add.add(box.open(), content, "pattern").entry


def places(box, content, **fields):
    [draft] = record.with_anchors(box.open().checkout, [Draft(content, "discovery", "finding", **fields)])
    return [(anchor.path, anchor.symbol) for anchor in draft.anchors]


def state(box, entry, directory=None):
    [checked] = anchoring(box.open(directory).checkout, entry).checked
    return checked.state, checked.path


def apply(box, files):
    for name, content in files.items():
        (box.repo / name).unlink() if content is None else box.write(name, content)


CHANGES = {
    "reformatted": ({"src/tax.py": f"{REST}\n{REFORMATTED}"}, ("intact", "src/tax.py")),
    "neighbour edited": ({"src/tax.py": FUNCTION}, ("intact", "src/tax.py")),
    "edited": ({"src/tax.py": FUNCTION.replace("0.5", "0")}, ("changed", "src/tax.py")),
    "file moved": ({"src/tax.py": None, "lib/vat.py": f"{FUNCTION}\n\n{REST}"}, ("intact", "lib/vat.py")),
    "moved and reformatted": ({"src/tax.py": REST, "lib/vat.py": REFORMATTED}, ("intact", "lib/vat.py")),
    "moved and edited": ({"src/tax.py": REST, "lib/vat.py": FUNCTION.replace("0.5", "0")}, ("changed", "lib/vat.py")),
    "function deleted": ({"src/tax.py": f"{REST}# round_tax was here\nx = round_tax(1, 2)\n"}, ("gone", "src/tax.py")),
    "file deleted": ({"src/tax.py": None}, ("gone", "src/tax.py")),
}


@pytest.mark.parametrize(("files", "expected"), CHANGES.values(), ids=CHANGES)
def test_a_cited_function_is_followed_before_and_after_the_commit(box, files, expected):
    entry = learn(box)
    apply(box, files)
    assert state(box, entry) == expected
    box.commit()
    box.git("clone", "-q", ".", "../fresh")
    assert state(box, entry) == state(box, entry, box.root / "fresh") == expected


@pytest.mark.parametrize(("change", "found"), [("function deleted", 0), ("file moved", 1), ("reformatted", 1)])
def test_recall_withholds_only_what_is_gone(box, change, found):
    learn(box)
    apply(box, CHANGES[change][0])
    assert len(search.search(box.open(), "how is tax rounded").results) == found


def test_a_namesake_that_was_always_there_is_no_move(box):
    box.commit(files={"tests/fake.py": "def round_tax(amount, rate):\n    return 0\n"})
    entry = learn(box)
    box.write("src/tax.py", REST)
    assert state(box, entry)[0] == "gone"


def test_a_file_is_followed_through_several_moves_and_found_by_its_new_name(box):
    entry = learn(box, "The flaky suite is retried as ci.yml says, three times at most.")
    for old, new in (("ci.yml", "build.yml"), ("build.yml", "src/pipeline.yml")):
        box.git("mv", old, new)
        box.commit()
    box.git("clone", "-q", "--depth=1", box.repo.as_uri(), "../shallow")
    assert state(box, entry) == state(box, entry, box.root / "shallow") == ("intact", "src/pipeline.yml")
    ws = box.open()
    with ws.db.read() as tx:
        assert anchored_to(tx, ws.checkout, str(box.repo / "src/pipeline.yml")) == [entry.id]
        assert anchored_to(tx, ws.checkout, "src/tax.py") == anchored_to(tx, ws.checkout, "/elsewhere/ci.yml") == []


def test_only_what_this_repository_has_makes_an_anchor(box):
    box.write(".env", "X=1")
    box.write("new.py", "")
    assert places(box, "See /etc/hosts, lib/other.py, Node.js, .env and `missing_name`.") == []
    assert places(box, f"Both tax.py and {box.repo}/new.py matter.") == [("src/tax.py", None), ("new.py", None)]
    assert places(box, "`round_tax` rounds half up.") == [("src/tax.py", "round_tax")]
    assert places(box, "Use Decimal instead of `round_tax`.") == []


def test_an_old_session_is_anchored_to_the_code_of_its_day(box):
    def commit_in(year, files):
        box.env["GIT_COMMITTER_DATE"] = f"{year}-01-01T00:00:00Z"
        apply(box, files)
        box.commit()

    def said_in(year):
        return Source(datetime(year, 6, 1, tzinfo=UTC), "subagent")

    commit_in(2020, {"old.py": "def load_all(): ..."})
    commit_in(2021, {"old.py": None})
    assert places(box, "load_all in old.py reads every row.", source=said_in(2020)) == [("old.py", "load_all")]
    assert places(box, "old.py is not to come back.", source=said_in(2021)) == []


def test_each_fact_stands_or_falls_by_itself(box):
    ws = box.open()
    facts = (CLAIM, "Retries are set in ci.yml.", "round_tax takes the rate as a fraction.")
    [draft] = record.with_anchors(ws.checkout, [Draft("How tax works", "discovery", "finding", facts=facts)])
    with ws.db.write() as tx:
        entry = add.add(tx, draft).entry
    apply(box, {"src/tax.py": REST, "ci.yml": "retries: 4\n"})
    found = anchoring(ws.checkout, entry)
    assert (found.gone, found.gone_facts, found.changed_facts, found.changed) == (False, {1, 3}, {2}, ("ci.yml",))
    apply(box, {"ci.yml": None})
    assert anchoring(ws.checkout, entry).gone


def test_a_check_runs_no_git_once_it_is_known(box, monkeypatch):
    entry, checkout = learn(box), box.open().checkout
    apply(box, CHANGES["file moved"][0])
    anchoring(checkout, entry)
    monkeypatch.delattr(subprocess, "run")
    assert not anchoring(checkout, entry, patience=0).gone


def test_a_slow_answer_is_not_waited_for_but_is_there_next_time():
    lookups, release = Lookups(2), threading.Event()
    assert lookups.get("key", lambda: release.wait(30) and "found", patience=0) is None
    release.set()
    assert lookups.get("key", lambda: "asked again") == "found"


@pytest.mark.both_engines
def test_a_gone_anchor_is_queued_only_once_gone_from_the_default_branch(box):
    def queued():
        queue_gone_anchors(box.open())
        return [(item.id.id, item.reason) for item in review.review_queue(box.open())]

    entry = learn(box)
    box.git("checkout", "-qb", "feature")
    box.commit(files={"src/tax.py": REST, "src/new.py": ""})
    learn(box, "Imports from the partner feed are parsed in src/new.py, a line at a time.")
    assert queued() == []
    box.git("branch", "-f", "main")
    assert queued() == [(entry.id, "broken_anchor")]
    box.git("branch", "-f", "main", "HEAD~")
    assert queued() == []


@pytest.mark.parametrize(
    "merge", [("merge", "--no-ff", "-m", "Merge"), ("merge", "--squash"), ("cherry-pick", "feature~")]
)
def test_a_branch_is_unmerged_until_its_changes_land(box, merge):
    checkout = box.open().checkout
    box.git("checkout", "-qb", "feature")
    box.commit(files={"a.py": "1\n"})
    box.commit(files={"b.py": "2\n"})
    assert unmerged_branch(checkout, ["feature"]) is None
    box.git("checkout", "-q", "main")
    box.commit(files={"c.py": "3\n"})
    assert unmerged_branch(checkout, ["feature"]) == "feature"
    assert unmerged_branch(checkout, ["feature", "main"]) is unmerged_branch(checkout, ["deleted"]) is None
    box.git(*merge, "feature")
    box.commit()
    assert unmerged_branch(checkout, ["feature"]) is None
