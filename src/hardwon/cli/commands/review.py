from collections.abc import Callable
from typing import Annotated

import typer

from hardwon.cli.entry_text import outcome_of, print_conflict
from hardwon.cli.here import here
from hardwon.cli.output import JsonFlag, at_terminal, print_json, print_table, say, warn
from hardwon.errors import HardwonError
from hardwon.project.entries import lifecycle, review
from hardwon.project.entries.detail import as_text, detail
from hardwon.project.entries.forget import forget
from hardwon.project.entries.review import ReviewItem
from hardwon.project.workspace import Workspace
from hardwon.text.dates import local_day

# Each is picked by its first letter, and returns what it did.
Actions = dict[str, Callable[[], str]]


def _conflict_actions(ws: Workspace, conflict_id: int) -> Actions:
    conflict = next((one for one in review.list_conflicts(ws) if one.id == conflict_id), None)
    if conflict is None:
        return {}
    print_conflict(conflict)

    def settle(resolution: str) -> Callable[[], str]:
        return lambda: outcome_of(review.resolve(ws, conflict_id, resolution))

    return {"newer stands": settle("replace"), "older stands": settle("reject"), "both stand": settle("keep-both")}


def _item_actions(ws: Workspace, item: ReviewItem) -> Actions:
    found = detail(ws, str(item.id), section="facts" if item.id.fact else "content")
    if found.entry and not found.entry.standing:
        return {}
    say(as_text(found))
    say(f"{item.reason.replace('_', ' ').capitalize()}: {item.detail}", color="yellow")

    def overrule() -> str:
        lifecycle.settle_feedback(ws, str(item.id))
        return f"{item.id} is served again."

    if not (entry := found.entry) or item.id.fact:
        return {"keep": overrule, "forget for good": lambda: f"Erased {forget(ws, str(item.id)).erased[0]}."}

    def edit() -> str:
        return lifecycle.edit_entry(ws, entry.id, content=typer.prompt("New text")).summary

    def replace() -> str:
        successor = typer.prompt("The id of the entry that replaces it")
        return f"Superseded {lifecycle.supersede(ws, entry.id, successor, typer.prompt('What changed')).label}."

    return {
        "keep": lambda: f"Refreshed {lifecycle.refresh(ws, entry.id).label}.",
        "pin": lambda: f"Pinned {lifecycle.pin(ws, lifecycle.refresh(ws, entry.id).id).label}.",
        "edit": edit,
        "replace": replace,
        "dismiss": lambda: f"Dismissed {lifecycle.dismiss(ws, entry.id, reason=item.detail).label}.",
    }


def _ask(actions: Actions) -> str:
    """Returns `skip`, `quit`, or the action that was carried out."""
    names = [*actions, "skip", "quit"]
    while True:
        answer = typer.prompt(", ".join(f"[{name[0]}]{name[1:]}" for name in names), default="s").strip().lower()
        chosen = next((name for name in names if answer and name.startswith(answer)), None)
        try:
            if chosen in actions:
                say(actions[chosen](), color="green")
            if chosen:
                return chosen
        except HardwonError as error:
            warn(str(error))


def _walk(ws: Workspace, queue: list[ReviewItem]) -> None:
    settled = set()
    for place, item in enumerate(queue, 1):
        if not item.conflict_id and (item.id in settled or (item.id.kind, item.id.id) in settled):
            continue
        say(f"\n{place} of {len(queue)}", dim=True)
        actions = _conflict_actions(ws, item.conflict_id) if item.conflict_id else _item_actions(ws, item)
        chosen = _ask(actions) if actions else "skip"
        if chosen == "quit":
            break
        if chosen != "skip" and not item.conflict_id:
            settled.add(item.id if item.id.fact else (item.id.kind, item.id.id))
    say(f"\n{review.review_count(ws) or 'Nothing'} left to review.")


def command(
    interactive: Annotated[
        bool | None,
        typer.Option("--ask/--list", help="Ask about each, or only list them; by default asks at a terminal."),
    ] = None,
    json: JsonFlag = False,
) -> None:
    ws = here()
    queue = review.review_queue(ws)
    if json:
        print_json(queue)
    elif not queue:
        say("Nothing to review.")
    elif interactive or (interactive is None and at_terminal()):
        _walk(ws, queue)
    else:
        rows = ((item.id, item.reason, local_day(item.since), f"{item.title}\n{item.detail}".strip()) for item in queue)
        print_table(("Id", "Reason", "Since", "About"), rows)
