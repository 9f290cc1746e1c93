"""A real write and search, in a project that exists only for the moment."""

from dataclasses import replace

from hardwon.errors import Unavailable
from hardwon.model import Author
from hardwon.project.entries import add
from hardwon.project.sessions import embed, search
from hardwon.project.workspace import Workspace, open_project
from hardwon.store import delete_text, projects

_STATEMENT = "The nightly export in reports/nightly.py must finish before the billing run starts at 02:00."
_NAME = "doctor's probe"


def write_and_search(ws: Workspace) -> None:
    """Raises if what was just written cannot be found, by keyword and, with the model, by meaning."""
    store = ws.db.store
    project_id = projects.find_or_create(store, ["probe:doctor"], _NAME, None, ws.db.clock())
    try:
        probe = open_project(store, project_id, author=Author("person", _NAME), env=ws.env, clock=ws.db.clock)
        label = add.add(probe, _STATEMENT, "decision").entry.label
        queries = ["nightly export"]
        if embed.embedder_name(probe):
            if failure := embed.embed_all(probe):
                raise Unavailable(failure)
            queries.append("invoices wait for overnight data")
        for query in queries:
            if label not in [result.id for result in search.search(probe, query).results]:
                raise Unavailable(f"An entry was written, but a search for {query!r} does not find it.")
    finally:
        with replace(ws.db, project_id=project_id).write() as tx:
            delete_text.delete_project(tx)
