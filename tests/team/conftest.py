from dataclasses import dataclass

import pytest

from hardwon.model import Author
from hardwon.project.team import members
from hardwon.project.workspace import open_project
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


@pytest.fixture
def crew(box):
    web = Web(box)
    with web.listening() as url:
        yield Team(web, url, web.project("ana", "team", REMOTE), box.root)


@pytest.fixture
def pair(crew):
    return crew.member("ana"), crew.member("ben")
