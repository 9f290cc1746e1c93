"""The tending screens on `hardwon serve` with PostgreSQL."""

import subprocess
from dataclasses import replace
from datetime import timedelta

import pytest
from playwright.sync_api import expect

from hardwon.model import utc_now
from hardwon.project.entries import add, lifecycle
from hardwon.project.team import accounts, members
from tests.support.browser import follow, listed, press, told, undo
from tests.support.drafts import finding, take
from tests.support.postgres import scratch_database
from tests.support.sandbox import PROGRAM, scratch_environment
from tests.support.wiki import SAFARI

TENDING = (
    *("", "/entries", "/entries/1", "/entries/4", "/review", "/review/gaps"),
    *("/compile", "/context", "/wiki", "/sessions"),
)


@pytest.fixture(scope="module")
def team_server(tmp_path_factory):
    """The store, and the address of the program that serves it."""
    folder = tmp_path_factory.mktemp("serve")
    env = scratch_environment(folder)
    with scratch_database() as url:
        server = accounts.open_server(url, env)
        command = [PROGRAM, "serve", "--port", "0", "--database", url]
        with subprocess.Popen(command, cwd=folder, env=env, stdout=subprocess.PIPE, text=True) as program:
            try:
                yield server, program.stdout.readline().split()[-1]
            finally:
                program.terminate()
                server.store.close()


@pytest.fixture
def member(team_server, window):
    """Signs in with a role, in a new project where K001 is stale, K002 and K003 conflict, and K004.1 is wrong."""
    server, url = team_server
    owner = accounts.Caller("ana", admin=False)
    project, _ = accounts.find_or_create_project(server, owner, "shop", None)
    ws = accounts.enter(server, owner, project.id, "admin").ws
    add.add(replace(ws, db=replace(ws.db, clock=lambda: utc_now() - timedelta(days=40))), SAFARI, "bug")
    for seconds in (30, 60):
        add.add(ws, f"The gateway timeout is {seconds}s for every request.", "decision")
    take(ws, finding(ws, "How sessions work", "A session lasts 30 minutes.", "Über-users stay signed in."))
    lifecycle.give_feedback(ws, "K4.1", "wrong", "It is an hour.")

    def member(role):
        members.put_member(ws, role, role)
        page = window(f"{url}/projects/{project.id}")
        page.goto("review")
        page.get_by_label("Token").fill(accounts.create_token(server, role))
        press(page, "Sign in")
        expect(page.locator("[data-item]")).to_have_count(3)
        return page

    return member


def test_a_reader_sees_all_that_waits_and_is_offered_no_change(member):
    page = member("reader")
    for path in TENDING:
        assert page.goto(page.home + path).ok
        assert page.locator("main :is(form[method=post] button, a[href*='/edit'])").count() == 0, path
    expect(page.get_by_text("Sessions never reach a team server")).to_be_visible()
    page.goto("entries?q=über-users")
    assert listed(page) == [4]
    assert page.goto("entries/1/edit").status == 403


def test_a_writer_tends_everything_and_can_undo_it(member):
    page = member("writer")
    follow(page.get_by_role("listitem", name="K004.1"), "Edit")
    page.get_by_label("Text").fill("A session lasts an hour.")
    press(page, "Save")
    told(page, "Saved K004.1.")
    press(page, "Keep the older")
    told(page, "K003 is dismissed")
    undo(page)
    press(page, "Keep the newer")
    told(page, "K003 supersedes K002")
    press(page, "Dismiss stale")
    press(page, "Dismiss")
    told(page, "Dismissed K001.")
    expect(page.get_by_text("Nothing to review")).to_be_visible()
    undo(page)
    press(page, "Still holds")
    told(page, "Confirmed that K001")
    press(page, "Compile now")
    press(page, "Publish")
    told(page, "Published K001, K003.")
    expect(page.get_by_role("article")).to_contain_text("60s")
    undo(page)
    expect(page.locator("#pending")).to_contain_text("2 entries")
