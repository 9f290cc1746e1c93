"""The tending screens on `hardwon serve` with PostgreSQL."""

import subprocess
import uuid
from dataclasses import replace
from datetime import timedelta

import pytest
from playwright.sync_api import expect

from hardwon.model import utc_now
from hardwon.project.entries import add, lifecycle
from hardwon.project.team import accounts, login, members
from hardwon.project.wiki.compile import compile_
from tests.support.browser import follow, listed, press, told, undo
from tests.support.drafts import finding, take
from tests.support.postgres import scratch_database
from tests.support.sandbox import PROGRAM, scratch_environment
from tests.support.team import Member
from tests.support.wiki import MONEY, SAFARI, TIMES, learn

TENDING = (
    *("", "/entries", "/entries/1", "/entries/4", "/review", "/review/gaps"),
    *("/compile", "/context", "/versions", "/wiki", "/sessions"),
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
def remote():
    return f"git@example.com:acme/shop-{uuid.uuid4().hex}.git"


@pytest.fixture
def member(team_server, window, remote):
    """Signs in with a role, in a new project where K001 is stale, K002 and K003 conflict, and K004.1 is wrong."""
    server, url = team_server
    owner = accounts.Caller("ana", admin=False)
    project, _ = accounts.find_or_create_project(server, owner, "shop", remote)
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


def test_what_an_admin_sets_and_forgets_reaches_a_members_machine(member, team_server, remote, box):
    page, (server, url) = member("admin"), team_server
    ben = Member(box.root / "ben", remote=remote).join(url, accounts.create_token(server, "admin"))
    leaked, mistaken = ben.publish(MONEY), ben.publish(TIMES)
    ben.exchange()
    page.goto("settings")
    page.get_by_label("Items per prompt").fill("2")
    page.get_by_label("Redacted terms").fill("Contoso")
    press(page, "Save settings")
    told(page, "Members get this at their next exchange.")
    follow(page, "Forget a text")
    page.get_by_label("The text").fill("integer cents")
    press(page, "Find it")
    press(page, "Forget for everyone")
    told(page, "Forgot K005 on the team server.")
    page.goto("entries/6")
    press(page, "Forget for everyone")
    told(page, "Forgot K006 on the team server.")
    ben.exchange()
    assert (ben.open().settings.max_injected_entries, ben.open().settings.redact_terms) == (2, ("Contoso",))
    assert (ben.entry(leaked), ben.entry(mistaken)) == (None, None)


def test_a_members_own_dashboard_forgets_here_or_for_everyone(member, team_server, remote, box, visit):
    on_server, (server, url) = member("admin"), team_server
    box.git("remote", "set-url", "origin", remote)
    login.login(box.open(), url, accounts.create_token(server, "admin"))
    numbers = [learn(box, text).id for text in (MONEY, TIMES)]
    compile_(box.open())
    login.exchange(box.open())
    page = visit(f"/entries/{numbers[0]}")
    press(page, "Forget on this machine")
    told(page, "Teammates keep what was shared with them.")
    page.goto(f"entries/{numbers[1]}")
    press(page, "Forget for everyone")
    told(page, "on the team server")
    on_server.goto("entries")
    expect(on_server.get_by_role("main")).to_contain_text(MONEY)
    expect(on_server.get_by_role("main")).not_to_contain_text(TIMES)
