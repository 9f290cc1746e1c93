"""What one running copy of the application holds. Nothing here is needed to answer the next request rightly."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Annotated, TypeVar

from fastapi import Depends, Request

from hardwon.errors import Unauthenticated
from hardwon.project.team import accounts
from hardwon.project.team.accounts import Caller, Role, Server, Visit
from hardwon.web.address import Address
from hardwon.web.indexer import Indexer
from hardwon.web.rate_limits import RateLimit

T = TypeVar("T")


@dataclass(frozen=True)
class Site:
    server: Server
    address: Address
    requests: RateLimit
    wrong_secrets: RateLimit
    indexer: Indexer | None

    def checked(self, request: Request, check: Callable[[Server, str], T], secret: str) -> T:
        """Check a secret. Only wrong ones count against an address, which many people may share."""
        try:
            return check(self.server, secret)
        except Unauthenticated:
            self.wrong_secrets.spend(request.client.host if request.client else "", self.server.clock())
            raise

    def admit(self, caller: Caller) -> Caller:
        self.requests.spend(caller.user, self.server.clock())
        return caller

    @contextmanager
    def visiting(self, request: Request, caller: Caller, project_id: str, role: Role) -> Iterator[Visit]:
        visit = accounts.enter(self.server, caller, project_id, role)
        yield visit
        if self.indexer:
            (self.indexer.read if request.method == "GET" else self.indexer.written)(visit.ws)


async def site_of(request: Request) -> Site:
    site: Site = request.app.state.site
    return site


ThisSite = Annotated[Site, Depends(site_of)]
