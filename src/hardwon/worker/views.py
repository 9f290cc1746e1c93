"""What the quick commands show, as plain JSON values. The worker makes these, or else the command itself does.

In each view, `json` is what `--json` prints, and the rest is for the command's text. Each imports its own use case,
so that a command which runs without a worker loads no more than it needs.
"""

from collections.abc import Callable, Mapping
from typing import Any

from hardwon.project.workspace import Workspace
from hardwon.public import as_json
from hardwon.text.dates import local_day
from hardwon.worker import client

View = dict[str, Any]


def _search(ws: Workspace, **options: Any) -> View:
    from hardwon.project.sessions.search import search

    found = search(ws, mention_personal=True, **options)
    return {"json": found, "days": [local_day(result.time) for result in found.results]}


def _status(ws: Workspace) -> View:
    from hardwon.project.status import status

    view: View = {"json": status(ws, client.worker_pid(ws.env)), "spend": None}
    if ws.settings.llm_backend:
        from hardwon.project.models.pipelines import spend

        view["spend"] = spend(ws)
    return view


def _entries(ws: Workspace, wanted: Mapping[str, Any], limit: int, offset: int) -> View:
    from hardwon.project.entries.detail import states_of
    from hardwon.project.entries.lifecycle import count_entries, entry_filter, list_entries

    only = entry_filter(**wanted)
    found = list_entries(ws, only, limit=limit, offset=offset)
    return {
        "json": found,
        "labels": [entry.label for entry in found],
        "states": states_of(ws, found),
        "total": count_entries(ws, only),
    }


def _show(ws: Workspace) -> View:
    from hardwon.project.wiki.pages import get_context

    return {"json": get_context(ws)}


def _detail(ws: Workspace, item_id: str, **options: Any) -> View:
    from hardwon.project.entries.detail import as_fields, as_text, detail

    found = detail(ws, item_id, **options)
    return {"json": as_fields(found), "text": as_text(found)}


_VIEWS: dict[str, Callable[..., View]] = {
    "search": _search,
    "status": _status,
    "entries": _entries,
    "show": _show,
    "detail": _detail,
}


def make(name: str, ws: Workspace, options: Mapping[str, Any]) -> View:
    return dict(as_json(_VIEWS[name](ws, **options)))
