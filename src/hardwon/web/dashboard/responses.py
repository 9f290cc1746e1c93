"""Answering with a page, or with the way back to one."""

import re
from functools import cache, partial
from typing import Annotated
from urllib.parse import quote, urlencode, urlsplit

from fastapi import Query, Request, Response
from fastapi.responses import HTMLResponse, RedirectResponse
from jinja2 import Environment, PackageLoader, StrictUndefined

from hardwon import __version__
from hardwon.model import ENTRY_TYPES, Ref
from hardwon.project.entries.detail import old_texts
from hardwon.project.team.accounts import Visit
from hardwon.project.wiki.overview import waiting
from hardwon.text.plain import counted
from hardwon.web.dashboard import cookies
from hardwon.web.dashboard.cookies import Outcome
from hardwon.web.dashboard.labels import ago, gist, headline, rest_of
from hardwon.web.dashboard.markup import inline
from hardwon.web.dashboard.messages import for_the_screen
from hardwon.web.errors import Failure

PAGE_SIZE = 30
# The most entries that one bulk action lists, and so touches.
MOST_AT_ONCE = 200
Offset = Annotated[int, Query(ge=0, le=10**9)]

# Browsers read a backslash as a slash, and drop tabs and line breaks: each could hide a `//host`.
_OWN_PATH = re.compile(r"/(?![/\\])[!-\[\]-~]*")


@cache
def _templates() -> Environment:
    templates = Environment(
        loader=PackageLoader("hardwon.web"),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        auto_reload=False,
    )
    templates.globals.update(version=__version__, ENTRY_TYPES=ENTRY_TYPES, PAGE_SIZE=PAGE_SIZE)
    templates.filters.update(
        counted=counted, inline=inline, label=lambda number: str(Ref("entry", number)), grouped="{:,}".format
    )
    templates.filters.update(gist=gist, headline=headline, rest_of=rest_of)
    templates.filters.update(old_texts=old_texts, for_the_screen=for_the_screen)
    return templates


def base_of(visit: Visit) -> str:
    return f"/projects/{visit.project.id}"


def own_path(path: str, otherwise: str = "/") -> str:
    return path if _OWN_PATH.fullmatch(path) else otherwise


def _here_with(request: Request, **changes: object) -> str:
    query = urlencode({name: value for name, value in (dict(request.query_params) | changes).items() if value})
    return quote(request.scope["path"]) + (f"?{query}" if query else "")


def plain_page(request: Request, template: str, status: int = 200, /, **values: object) -> Response:
    """A page outside any project."""
    shared = {
        "csrf": cookies.form_proof(request),
        "outcome": cookies.last_outcome(request),
        "here_with": partial(_here_with, request),
        "ago": partial(ago, now=request.app.state.site.server.clock()),
    }
    response = HTMLResponse(_templates().get_template(f"{template}.html").render(shared | values), status)
    if shared["outcome"]:
        cookies.clear(request, response, "outcome")
    return response


def page(request: Request, visit: Visit, template: str, status: int = 200, /, **values: object) -> Response:
    frame = {
        "visitor": visit.caller,
        "project": visit.project,
        "base": base_of(visit),
        "checkout": visit.ws.checkout,
        "may_write": visit.project.allows("writer"),
        "may_administer": visit.project.allows("admin"),
        "waiting": waiting(visit.ws),
    }
    return plain_page(request, template, status, **frame, **values)


def onward(request: Request, path: str, outcome: Outcome | None = None) -> Response:
    response = RedirectResponse(path, 303)
    if outcome:
        cookies.leave_outcome(request, response, outcome)
    return response


def back(request: Request, visit: Visit, outcome: Outcome) -> Response:
    """To the page that held the form, with its search and filters."""
    try:
        came_from = urlsplit(request.headers.get("referer", ""))._replace(scheme="", netloc="").geturl()
    except ValueError:
        came_from = ""
    return onward(request, own_path(came_from, base_of(visit)), outcome)


def to_last_page(request: Request, offset: int, total: int) -> Response:
    """For a list that has become too short to reach `offset`."""
    last = min(offset - 1, total - 1) // PAGE_SIZE * PAGE_SIZE
    return onward(request, _here_with(request, offset=max(0, last)))


def failure_page(request: Request, failure: Failure) -> Response:
    if failure.status == 401 and request.method == "GET":
        return onward(request, "/sign-in?" + urlencode({"next": _here_with(request)}))
    response = plain_page(request, "failure", failure.status, failure=failure)
    response.headers.update(failure.headers)
    return response
