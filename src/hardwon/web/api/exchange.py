"""The routes through which members' machines keep level with a team server."""

from typing import Annotated

from fastapi import APIRouter, Query
from pydantic import Field

from hardwon.project.team import exchange_server, team_forget
from hardwon.project.team.exchange_server import Asked, Changes, Push, Receipt
from hardwon.web.api.callers import PROJECT, Administering, Calling, Reading, Writing
from hardwon.web.api.shapes import Body, Reply, Text, errors

router = APIRouter(tags=["Exchange"])

_NAME = r"^[0-9A-Za-z-]{1,64}$"


@router.get(PROJECT + "/exchange", summary="What changed since a revision", responses=errors(409))
def read_changes(
    ws: Reading,
    caller: Calling,
    protocol: Annotated[int, Query(description="The version of the exchange that the client speaks.")],
    client: Annotated[str, Query(pattern=_NAME, description="The name that this machine gave itself.")],
    since: Annotated[int, Query(ge=0, le=10**15, description="The `revision` of the last page read.")] = 0,
    after: Annotated[
        str | None, Query(pattern=r"^[0-9]{1,15}-[0-9]{1,9}(-[0-9]{1,15})?$", description="From the page before.")
    ] = None,
    seen: Annotated[int, Query(ge=0, le=10**15, description="The `seen` of the last answer.")] = 0,
    batch: Annotated[str | None, Query(pattern=_NAME, description="The last batch that was acknowledged.")] = None,
) -> Changes:
    return exchange_server.changes(ws, caller, Asked(protocol, client, since, after, seen, batch))


@router.post(PROJECT + "/exchange", summary="Offer a batch of changes", responses=errors(409))
def offer_changes(ws: Writing, caller: Calling, push: Push) -> Receipt:
    return exchange_server.take(ws, caller, push)


class Leak(Body):
    entry_id: int | Text | None = Field(None, description="An entry to erase whole. Give this or `matching`.")
    matching: Text | None = Field(None, description="A text of 8 characters or more, to erase wherever it occurs.")


class Forgotten(Reply):
    erased: list[str] = Field(description="The entries that went from the server.", examples=[["K042"]])


@router.post(PROJECT + "/forget", summary="Erase a leak on the server and for every member")
def forget_for_team(ws: Administering, body: Leak) -> Forgotten:
    """Members follow at their next exchange. It cannot be undone, and changes no file in git. For admins."""
    forgot = team_forget.forget_on_server(ws, body.entry_id, body.matching)
    return Forgotten(erased=[str(ref) for ref in forgot.erased])
