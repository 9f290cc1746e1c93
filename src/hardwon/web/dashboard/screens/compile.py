"""Compiling: what would be published, publishing just that, and taking it back."""

from typing import Annotated

from fastapi import APIRouter, Form, Request, Response

from hardwon.project.entries import lifecycle
from hardwon.project.entries.grounds import grounds_of
from hardwon.project.entries.review import doubts
from hardwon.project.wiki.compile import Compiled, compile_, fingerprint, preview
from hardwon.project.wiki.undo_compile import undo_compile
from hardwon.text.plain import counted
from hardwon.web.dashboard.cookies import Outcome
from hardwon.web.dashboard.differences import changed_lines
from hardwon.web.dashboard.labels import named
from hardwon.web.dashboard.responses import MOST_AT_ONCE, base_of, onward, page
from hardwon.web.dashboard.visitors import PROJECT, Reading, Writing

router = APIRouter(prefix=PROJECT + "/compile")


@router.get("")
def preview_page(request: Request, visit: Reading, afresh: bool = False) -> Response:
    coming = preview(visit.ws, afresh=afresh, limit=MOST_AT_ONCE)
    return page(
        request,
        visit,
        "wiki/compile",
        coming=coming,
        afresh=afresh,
        offered=[(fingerprint(about.entry), about) for about in grounds_of(visit.ws, coming.entries)],
        doubts=doubts(visit.ws),
        lines=changed_lines(coming.context_before, coming.context_after),
        evidence=lifecycle.count_entries(visit.ws, lifecycle.entry_filter(claim_class="evidence", live=True)),
    )


def _report(done: Compiled) -> str:
    said = []
    if done.published:
        said.append(f"Published {named(done.published)}.")
    if afresh := done.entries_compiled - len(done.published):
        said.append(f"Compiled {counted(afresh, 'claim')} afresh.")
    if done.entries_retired:
        said.append(f"Retired {counted(done.entries_retired, 'claim')}.")
    return " ".join([*(said or ["Nothing was published."]), *done.notices])


@router.post("")
def publish(
    request: Request,
    visit: Writing,
    shown: Annotated[tuple[str, ...], Form()] = (),
    afresh: Annotated[bool, Form()] = False,
) -> Response:
    done, base = compile_(visit.ws, shown=shown, afresh=afresh), base_of(visit)
    if done.id is None:
        return onward(request, f"{base}/context", Outcome(_report(done), tone="warn"))
    outcome = Outcome(
        _report(done), f"{base}/compile/undo", {"number": str(done.id)}, "warn" if done.notices else "good"
    )
    return onward(request, f"{base}/context", outcome)


@router.post("/undo")
def undo(request: Request, visit: Writing, number: Annotated[int, Form()]) -> Response:
    undone = undo_compile(visit.ws, number)
    message = f"Undid compilation {number}" + (f", and unpublished {named(undone)}." if undone else ".")
    return onward(request, f"{base_of(visit)}/context", Outcome(message))
