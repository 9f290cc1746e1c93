"""The routes through which members' machines keep level with a team server."""

from typing import Annotated

from fastapi import APIRouter, Query

from hardwon.project.team import exchange_server
from hardwon.project.team.exchange_server import Changes, Push, Receipt
from hardwon.web.api.callers import PROJECT, Reading, Writing
from hardwon.web.api.shapes import errors

router = APIRouter(tags=["Exchange"])

_NAME = r"^[0-9A-Za-z-]{1,64}$"


@router.get(PROJECT + "/exchange", summary="What changed since a revision", responses=errors(409))
def read_changes(
    ws: Reading,
    protocol: Annotated[int, Query(description="The version of the exchange that the client speaks.")],
    client: Annotated[str, Query(pattern=_NAME, description="The name that this machine gave itself.")],
    since: Annotated[int, Query(ge=0, le=10**15, description="The `revision` of the last page read.")] = 0,
    after: Annotated[
        str | None, Query(pattern=r"^[0-9]{1,15}-[0-9]{1,9}$", description="From the page before.")
    ] = None,
    batch: Annotated[str | None, Query(pattern=_NAME, description="The last batch that was acknowledged.")] = None,
) -> Changes:
    return exchange_server.changes(ws, protocol, client, since, after, batch)


@router.post(PROJECT + "/exchange", summary="Offer a batch of changes", responses=errors(409))
def offer_changes(ws: Writing, push: Push) -> Receipt:
    return exchange_server.take(ws, push)
