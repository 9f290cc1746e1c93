"""The web application on a sandbox's store: in this process, or listening on a free port."""

import re
import threading
import time
from contextlib import contextmanager

from starlette.testclient import TestClient

from hardwon.project.team import accounts
from hardwon.web.app import create_app
from hardwon.web.listen import listen, server_for, url_of

PROJECTS = "/api/v1/projects"


class Web:
    """One copy of the server. Make another on the same sandbox for a second copy."""

    def __init__(self, box, address=None, *, embed=False, **options):
        self.server = accounts.Server(box.store, box.env, box.clock)
        self.app = create_app(self.server, address, embed=embed, **options)

    def token(self, user="ana", admin=False):
        return accounts.create_token(self.server, user, admin=admin)

    def client(self, user=None, *, admin=False, under=""):
        """Sends a new token of `user`, if one is named. Paths are relative to `under`."""
        headers = {"Authorization": f"Bearer {self.token(user, admin)}"} if user else {}
        return TestClient(self.app, base_url=f"http://127.0.0.1{under}", headers=headers)

    def project(self, user="ana", name="site", git_remote=None):
        """Create a project with no checkout, and give its id."""
        reply = self.client(user).post(PROJECTS, json={"name": name, "git_remote": git_remote})
        assert reply.status_code == 201, reply.text
        return reply.json()["id"]

    def api(self, project_id, user="ana", admin=False):
        """A client whose paths begin below the project, as in `api.get("/entries")`."""
        return self.client(user, admin=admin, under=f"{PROJECTS}/{project_id}")

    @contextmanager
    def listening(self, port=0):
        """Serve from a thread, and give the URL."""
        server = server_for(self.app)
        with listen("127.0.0.1", port) as listener:
            url = url_of(listener)
            thread = threading.Thread(target=server.run, args=([listener],), daemon=True)
            thread.start()
            while thread.is_alive() and not server.started:
                time.sleep(0.01)
            try:
                yield url
            finally:
                server.should_exit = True
                thread.join()


class Visitor:
    """Somebody signed in to the dashboard without a browser. Paths are relative to a project's first page."""

    def __init__(self, web, project_id, user="ana", admin=False):
        self.base = f"/projects/{project_id}"
        self.client = TestClient(web.app, base_url="http://127.0.0.1", headers={"Accept": "text/html"})
        signed_in = self.client.post("/sign-in", data={"token": web.token(user, admin), "next": "/projects"})
        self.csrf = re.search(r'name="csrf" value="(\w+)"', signed_in.text)[1]

    def get(self, path=""):
        return self.client.get(self.base + path)

    def post(self, path, **fields):
        return self.client.post(self.base + path, data={"csrf": self.csrf} | fields)
