"""The application: the REST API and the dashboard, on one store."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from dataclasses import replace

from fastapi import FastAPI, Request, Response
from fastapi.concurrency import run_in_threadpool
from fastapi.exceptions import RequestValidationError
from fastapi.staticfiles import StaticFiles
from starlette.exceptions import HTTPException

from hardwon import __version__
from hardwon.data_folder import data_home
from hardwon.errors import HardwonError
from hardwon.logbook import log_failure
from hardwon.model import MAX_REQUEST_BYTES
from hardwon.project.team.accounts import Server
from hardwon.web.address import Address
from hardwon.web.api import entries, exchange, projects, settings, versions, wiki
from hardwon.web.api.shapes import Reply, errors
from hardwon.web.dashboard import routes as dashboard
from hardwon.web.dashboard.messages import for_the_screen
from hardwon.web.dashboard.responses import failure_page
from hardwon.web.errors import failure_of
from hardwon.web.guard import HEALTH_PATH, Guard
from hardwon.web.indexer import Indexer
from hardwon.web.rate_limits import RateLimit
from hardwon.web.site import Site

REQUESTS_A_MINUTE = 6000

API = (projects.router, entries.router, wiki.router, versions.router, settings.router, exchange.router)


class Alive(Reply):
    status: str
    version: str


async def healthz() -> Alive:
    """Whether this copy of the server is up. It needs no token."""
    return Alive(status="ok", version=__version__)


def _answer_failure(request: Request, error: Exception) -> Response:
    failure = failure_of(error)
    if failure.status >= 500:
        log_failure(data_home(request.app.state.site.server.env), "A web request failed", error)
    if request.scope["path"].startswith("/api/"):
        return failure.as_response()
    failure = replace(failure, message=for_the_screen(failure.message))
    return failure_page(request, failure) if "text/html" in request.headers.get("accept", "") else failure.as_response()


def create_app(
    server: Server, address: Address | None = None, *, rate_limit: int = REQUESTS_A_MINUTE, embed: bool = True
) -> FastAPI:
    wrong_secrets = RateLimit(rate_limit and max(10, rate_limit // 10))
    site = Site(server, address or Address(), RateLimit(rate_limit), wrong_secrets, Indexer() if embed else None)

    @asynccontextmanager
    async def lifespan(_: FastAPI) -> AsyncIterator[None]:
        yield
        if site.indexer:
            await run_in_threadpool(site.indexer.stop)

    app = FastAPI(
        title="hardwon",
        version=__version__,
        summary="A project's knowledge: entries, the context document and the wiki.",
        lifespan=lifespan,
        # FastAPI's own pages load their scripts from a CDN.
        docs_url=None,
        redoc_url=None,
        redirect_slashes=False,
        generate_unique_id_function=lambda route: route.name,
        form_limits={"max_part_size": MAX_REQUEST_BYTES, "max_files": 0},
        # Traces would carry requests' text, unredacted, to wherever the environment points.
        telemetry={"auto_configure": False, "tracing": False, "metrics": False, "logs": False},
    )
    app.state.site = site
    app.add_middleware(Guard, address=site.address)
    for kind in (HardwonError, RequestValidationError, HTTPException, Exception):
        app.add_exception_handler(kind, _answer_failure)
    app.get(HEALTH_PATH, tags=["Server"])(healthz)
    for router in API:
        app.include_router(router, responses=errors(400, 401, 403, 404, 413, 422, 429, 503))
    for router in dashboard.ROUTERS:
        app.include_router(router, include_in_schema=False)
    app.mount("/static", StaticFiles(packages=[("hardwon.web", "static")]))
    return app
