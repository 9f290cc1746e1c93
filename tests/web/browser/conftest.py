"""One browser and one listening server for each module. Each test puts its own sandbox behind that server."""

import shutil
from contextlib import ExitStack
from dataclasses import replace
from urllib.parse import urlencode

import pytest
from playwright.sync_api import sync_playwright

from hardwon.project.team import accounts
from tests.support.needs import need
from tests.support.sandbox import Sandbox
from tests.support.web import Web

FLAGS = [
    *("--disable-gpu", "--disable-quic", "--no-first-run"),
    *("--disable-background-networking", "--disable-component-update", "--disable-sync"),
]


# Not for the whole run: Playwright keeps an event loop going in this thread, which other tests cannot share.
@pytest.fixture(scope="module")
def browser(tmp_path_factory):
    chromium = need(shutil.which("chromium") or shutil.which("chromium-browser"), "Chromium on PATH")
    with sync_playwright() as playwright:
        env = {"HOME": str(tmp_path_factory.mktemp("browser")), "PATH": "/usr/bin:/bin"}
        yield playwright.chromium.launch(executable_path=chromium, args=FLAGS, env=env)


@pytest.fixture(scope="module")
def listener(tmp_path_factory):
    web = Web(Sandbox(tmp_path_factory.mktemp("server")))
    with web.listening() as url:
        yield web.app, url


@pytest.fixture
def server(box, listener):
    """As `hardwon dashboard` makes it, in the sandbox's checkout."""
    app, _ = listener
    server = accounts.Server(box.store, box.env, box.clock, box.repo)
    app.state.site = replace(app.state.site, server=server)
    return server


@pytest.fixture
def window(browser):
    """Opens a browser window of its own, whose paths are relative to a project's first page, `page.home`."""
    errors = []

    def note(message):
        # The browser logs every refusal, also those that the page then explains.
        if message.type == "error" and not any(
            f"status of {status}" in message.text for status in (400, 401, 403, 409)
        ):
            errors.append(message.text)

    def window(home):
        page = contexts.enter_context(browser.new_context(base_url=f"{home}/", reduced_motion="reduce")).new_page()
        page.home = home
        page.context.on("console", note)
        page.context.on("weberror", lambda error: errors.append(str(error.error)))
        page.on("dialog", lambda dialog: dialog.accept())
        return page

    with ExitStack() as contexts:
        yield window
    assert errors == []


@pytest.fixture
def visit(window, server, listener, box):
    """Signs somebody in by a one-time link, and opens a page of the sandbox's project."""

    def visit(path="", user="ana"):
        base = f"/projects/{box.open().db.project_id}"
        page = window(listener[1] + base)
        page.goto("/sign-in?" + urlencode({"link": accounts.one_time_link(server, user), "next": base + path}))
        return page

    return visit


@pytest.fixture
def page(visit, fill):
    """The first page of a project that has one of everything."""
    fill()
    return visit()
