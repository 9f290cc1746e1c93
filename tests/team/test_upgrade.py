"""A team database and its members' stores, made by the first release itself, upgrade one by one and keep working.

The archive is that release's package: `git archive --format=tar 937f706:src hardwon | xz -9e`.
"""

import shutil
import subprocess
import sys
from contextlib import closing
from pathlib import Path

import pytest

from hardwon.model import Author
from hardwon.project.wiki import pages, versions
from hardwon.project.workspace import open_project
from hardwon.store import projects
from hardwon.store.engine.database import Store
from tests.support.team import Member, ServerCopy, files_under, shared_state
from tests.support.wiki import BASE

ARCHIVE = Path(__file__).parents[1] / "fixtures/format-1/hardwon-0.1.0.tar.xz"
RUNBOOK = f"{BASE}/pages/runbook.md"
STEPS = "Drain the queue.\n\nDeploy.\n\nWatch the graphs."
CENTS = "Prices are stored in cents by shop/money.py, because floats lose pennies."
MILLS = "Prices are stored in mills by shop/money.py, because tax needs a third digit."
LEDGER = "The ledger table in db/ledger.sql is append only; a correction is a new row."


@pytest.fixture
def first(tmp_path):
    """The variables with which the installed program is the first release."""
    folder = tmp_path / "first release"
    shutil.unpack_archive(ARCHIVE, folder)
    env = {"PYTHONPATH": str(folder), "ORT_DISABLE_TELEMETRY": "1"}
    probe = [sys.executable, "-c", "from hardwon.team.wire import PROTOCOL; print(PROTOCOL)"]
    assert subprocess.run(probe, env=env, capture_output=True, text=True).stdout == "1\n"
    return env


def claims(state):
    return sorted(claim[0] for claim in state["claims"].values())


def test_the_server_and_then_each_member_upgrade_and_an_old_client_can_lose_no_text(box, postgres_url, first):
    ana = Member(box.root / "ana")
    token = box.must("token", "create", "ana", "--database", postgres_url, env=first).strip()
    with ServerCopy(box, postgres_url, first) as old_server:
        ana.must("add", CENTS, "-t", "decision", env=first)
        ana.must("compile", "-y", env=first)
        ana.commit("Start", {RUNBOOK: STEPS, f"{BASE}/context.md": "We sell tea.\n"})
        ben = Member(box.root / "ben", clone_of=ana)
        ben.write(f"{BASE}/pages/on-call.md", "Ben, this week.\n")
        for member in (ben, ana):
            member.must("login", old_server.url, "--token", token, env=first)
    ana.must("add", LEDGER, "-t", "decision", env=first)
    ana.must("compile", "-y", env=first)

    new_server = ServerCopy(box, postgres_url)
    new_server.port = old_server.port
    with new_server, closing(Store.at_url(postgres_url)) as store:
        [project] = projects.every(store)
        server = open_project(store, project.id, author=Author("person", "ana"), env=box.env)
        kept = {"on-call": "Ben, this week.", "runbook": STEPS}
        assert (shared_state(server)["pages"], claims(shared_state(server))) == (kept, [CENTS])

        # Ana upgrades with a claim unsent. Ben has not, and still sends and receives.
        before = files_under(ana.repo / BASE / "pages", ana.repo / BASE / "nodes")
        ana.exchange()
        assert files_under(ana.repo / BASE / "pages", ana.repo / BASE / "nodes") == before
        assert shared_state(ana.open()) == shared_state(server) and claims(shared_state(server)) == [CENTS, LEDGER]
        [uid] = [uid for uid, claim in shared_state(server)["claims"].items() if claim[0] == CENTS]
        ana.do("edit_entry", uid, content=MILLS)
        pages.save_page(ana.open(), "runbook", STEPS.replace("Deploy", "Ship"))
        ana.commit("Go on")
        ana.exchange()
        ben.write(f"{BASE}/context.md", "We sell tea and cups.\n")
        ben.must("sync", env=first)
        ana.exchange()
        state = shared_state(server)
        assert "Ship." in (ben.repo / RUNBOOK).read_text() and state["context"] == "We sell tea and cups."
        assert shared_state(ana.open()) == state

        # To the first release, a stash and an old commit look like deletions and edits.
        ben.git("stash", "-q", "-u")
        ben.git("pull", "-q", "upstream", "main")
        ben.must("sync", env=first)
        ben.git("checkout", "-qf", "HEAD~1")
        ben.must("sync", env=first)
        assert shared_state(server) == state

        # It cannot tell a pull request from an edit, but what that replaces is kept.
        shipped = pages.get_page(server, "runbook")
        ben.write(RUNBOOK, "Just push.\n")
        ben.must("sync", env=first)
        assert pages.get_page(server, "runbook").content == "Just push."
        versions.restore_version(server, "runbook", shipped.version)

        ben.git("checkout", "-qf", "main")
        for member in (ben, ana, ben):
            member.exchange()
        assert shared_state(ben.open()) == shared_state(ana.open()) == shared_state(server) == state
