import shutil
import sqlite3
import subprocess
import uuid
from contextlib import closing
from dataclasses import dataclass

import pytest

from hardwon.model import Author
from hardwon.project.team import members
from hardwon.project.workspace import open_project
from tests.support.needs import need
from tests.support.postgres import PROGRAMS
from tests.support.team import Member
from tests.support.web import Web

REMOTE = "git@example.com:acme/team.git"


@dataclass
class Team:
    web: Web
    url: str
    project: str
    root: object

    def on_server(self):
        return open_project(
            self.web.server.store, self.project, author=Author("person", "ana"), env=self.web.server.env
        )

    def machine(self, name, **options):
        return Member(self.root / name, **{"remote": REMOTE} | options)

    def member(self, name, role="writer", **options):
        if name != "ana":
            members.put_member(self.on_server(), name, role)
        return self.machine(name, **options).join(self.url, self.web.token(name))

    def clone(self, name, *options, user=None):
        """A member with a clone of the team's repository, which is a folder here that a stand-in for ssh serves."""
        member, origin = Member(self.root / name, remote=None), self.root / "acme/team.git"
        ssh = self.root / "ssh"
        if not origin.exists():
            ssh.write_text(f'#!/bin/sh\ncd "{self.root}" && exec sh -c "$2"\n')
            ssh.chmod(0o755)
            member.commit("Start", {"README.md": "A shop.\n"})
            member.git("clone", "-q", "--bare", ".", str(origin))
            for setting in ("uploadpack.allowFilter", "uploadpack.allowAnySHA1InWant"):
                member.git("config", setting, "true", cwd=origin)
        member.env |= {"GIT_SSH": str(ssh), "GIT_SSH_VARIANT": "simple"}
        shutil.rmtree(member.repo)
        member.git("clone", "-q", *options, REMOTE, str(member.repo), cwd=member.root)
        if (user := user or name) != "ana":
            members.put_member(self.on_server(), user, "writer")
        return member.join(self.url, self.web.token(user))

    def back_up(self):
        """Back the server's database up as the manual says, and return a function that restores it."""
        engine, dump = self.web.server.store.engine, str(self.root / f"{uuid.uuid4().hex}.dump")
        if engine.dialect.name == "sqlite":
            _copy_sqlite(engine.url.database, dump)
            return lambda: _copy_sqlite(dump, engine.url.database)
        programs = need(PROGRAMS, "PostgreSQL's programs, their folder in HARDWON_TEST_POSTGRES_BIN")
        url = engine.url.set(drivername="postgresql").render_as_string(hide_password=False)
        subprocess.run([f"{programs}/pg_dump", "--format", "custom", "--file", dump, url], check=True)

        def restore():
            engine.dispose()
            subprocess.run([f"{programs}/pg_restore", "--clean", "--dbname", url, dump], check=True)

        return restore


def _copy_sqlite(source, target):
    with closing(sqlite3.connect(source)) as one, closing(sqlite3.connect(target)) as other:
        one.backup(other)


@pytest.fixture
def crew(box):
    web = Web(box)
    with web.listening() as url:
        yield Team(web, url, web.project("ana", "team", REMOTE), box.root)


@pytest.fixture
def pair(crew):
    return crew.member("ana"), crew.member("ben")


@pytest.fixture
def clones(crew):
    """Two members whose repositories share a first commit. Ben pulls from Ana's as `upstream`."""
    ana = crew.member("ana")
    ana.commit("Start", {"README.md": "A shop.\n"})
    return ana, crew.member("ben", clone_of=ana)
