import re
import socket
import subprocess
from contextlib import contextmanager

import httpx2

from hardwon.project.sessions.embed import unindexed
from tests.support.hooks import eventually
from tests.support.sandbox import PROGRAM
from tests.support.web import PROJECTS


@contextmanager
def running(box, *args, env=None):
    """The program, until the block ends, and the first address that it prints."""
    options = {"cwd": box.repo, "env": box.env | (env or {}), "stdout": subprocess.PIPE, "encoding": "utf-8"}
    with subprocess.Popen([PROGRAM, *args], **options) as process:
        try:
            yield re.search(r"http://\S+", process.stdout.readline())[0]
        finally:
            process.terminate()


def test_serve_takes_a_token_until_it_is_revoked_and_embeds_with_no_worker(box):
    token = box.must("token", "create", "ana", "--admin")
    assert re.fullmatch(r"\S+\n", token)
    assert not any(token.strip().encode() in file.read_bytes() for file in box.data.glob("hardwon.db*"))
    ws = box.open()
    with running(box, "serve", "--port", "0") as url:
        assert url.startswith("http://127.0.0.1:")
        headers = {"Authorization": f"Bearer {token.strip()}"}
        api = httpx2.Client(base_url=f"{url}{PROJECTS}/{ws.db.project_id}", headers=headers, timeout=120)
        entry = {"content": "Prices are integer cents, because floats lose pennies.", "entry_type": "decision"}
        assert api.post("/entries/add", json=entry).status_code == 201
        eventually(lambda: unindexed(ws) == 0)
        assert not (box.data / "run" / "worker.lock").exists()
        assert "Revoked" in box.must("token", "revoke", "ana")
        assert api.get("/entries").status_code == 401


def test_dashboard_opens_a_link_that_signs_in_to_this_project(box):
    opened, browser = box.root / "opened", box.root / "browser"
    browser.write_text(f'#!/bin/sh\nprintf %s "$1" > "{opened}"\n')
    browser.chmod(0o755)
    with running(box, "dashboard", "--port", "0", env={"BROWSER": str(browser)}) as link:
        eventually(lambda: opened.exists() and opened.read_text() == link)
        page = httpx2.Client(follow_redirects=True, timeout=120).get(link)
    assert page.url.path == f"/projects/{box.open().db.project_id}"
    assert "example.com/acme/shop" in page.text


def test_a_taken_port_is_one_line_with_the_next_step(box):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        done = box.run("serve", "--port", taken.getsockname()[1])
    assert (done.returncode, done.stdout) == (1, "")
    assert "--port" in done.stderr
    assert "Traceback" not in done.stderr
