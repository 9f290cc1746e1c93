"""A project's first page."""

from fastapi import APIRouter, Request, Response

from hardwon.project.entries import lifecycle
from hardwon.project.wiki.overview import overview
from hardwon.web.dashboard.charts import chart
from hardwon.web.dashboard.responses import page
from hardwon.web.dashboard.visitors import PROJECT, Reading

router = APIRouter()

_LATEST = 4


@router.get(PROJECT)
def overview_page(request: Request, visit: Reading) -> Response:
    seen = overview(visit.ws)
    return page(
        request,
        visit,
        "overview",
        seen=seen,
        most=max(counts.total() for counts in seen.holdings.freshness.values()),
        latest=lifecycle.list_entries(visit.ws, lifecycle.entry_filter(dismissed=False), limit=_LATEST),
        growth=chart([(size.day, size.claims, size.evidence) for size in seen.holdings.growth]),
        firings=chart([(day.day, day.injections, day.firings - day.injections) for day in seen.days]),
        latency=chart([(day.day, round(day.median_milliseconds or 0, 1), 0) for day in seen.days]),
    )
