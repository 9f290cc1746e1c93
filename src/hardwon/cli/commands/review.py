from collections.abc import Callable
from typing import Annotated

import typer

from hardwon.cli.entry_edit import act, choose, correct
from hardwon.cli.entry_text import print_conflict, print_grounds
from hardwon.cli.here import here
from hardwon.cli.output import JsonFlag, PersonalFlag, at_terminal, print_json, print_table, say
from hardwon.model import Ref
from hardwon.project.entries import lifecycle, review
from hardwon.project.entries.detail import as_text, detail
from hardwon.project.entries.forget import forget
from hardwon.project.entries.grounds import grounds_for
from hardwon.project.entries.review import ReviewItem
from hardwon.project.personal import waiting_for_review
from hardwon.project.workspace import Workspace
from hardwon.text.dates import local_day

# Each is picked by its first letter, and returns what it did.
Actions = dict[str, Callable[[], str]]


def _conflict_actions(ws: Workspace, conflict_id: int) -> Actions:
    conflict = next((one for one in review.list_conflicts(ws) if one.id == conflict_id), None)
    if conflict is None:
        return {}
    print_conflict(ws, conflict)

    def settle(resolution: str) -> Callable[[], str]:
        return lambda: review.resolve(ws, conflict_id, resolution).summary

    def edit() -> str:
        side = choose("Edit which?", ["newer", "older"], "newer")
        return correct(ws, grounds_for(ws, getattr(conflict, side).id)).summary

    return {
        "newer stands": settle("replace"),
        "older stands": settle("reject"),
        "both stand": settle("keep-both"),
        "edit": edit,
    }


def _excerpt_actions(ws: Workspace, name: str) -> Actions:
    say(as_text(detail(ws, name, section="content")))

    def overrule() -> str:
        lifecycle.settle_feedback(ws, name)
        return f"{name} is served again."

    return {"keep": overrule, "forget for good": lambda: _forget(ws, name)}


def _forget(ws: Workspace, name: str) -> str:
    return " ".join([f"Forgot {name}.", *forget(ws, name).dismissals])


def _entry_actions(ws: Workspace, item: ReviewItem) -> Actions:
    name = str(item.id)
    about = grounds_for(ws, name)
    print_grounds(about)

    def keep() -> str:
        lifecycle.refresh(ws, name)
        return f"Confirmed that {name} still holds."

    def dismiss() -> str:
        lifecycle.dismiss(ws, name, reason=item.detail)
        return f"Dismissed {name}. `hardwon dismiss {name} --undo` brings it back."

    def replace() -> str:
        successor = typer.prompt("The id of the entry that replaces it")
        return f"Superseded {lifecycle.supersede(ws, name, successor, typer.prompt('What changed')).label}."

    common: Actions = {"keep": keep, "edit": lambda: correct(ws, about).summary, "dismiss": dismiss}
    if item.id.fact:
        return common | {"forget for good": lambda: _forget(ws, name)}
    return common | {
        "pin": lambda: f"Pinned {lifecycle.pin(ws, lifecycle.refresh(ws, name).id).label}.",
        "replace": replace,
    }


def _actions(ws: Workspace, item: ReviewItem, queue: list[ReviewItem]) -> Actions:
    """Show the item, with every reason that the queue has to look at it, and return what can be done."""
    if item.conflict_id:
        return _conflict_actions(ws, item.conflict_id)
    actions = _entry_actions(ws, item) if item.id.kind == "entry" else _excerpt_actions(ws, str(item.id))
    for same in queue:
        if _subject(same) == _subject(item):
            say(f"  {same.reason.replace('_', ' ').capitalize()}: {same.detail}".rstrip(": "), color="yellow")
    return actions


def _subject(item: ReviewItem) -> int | Ref:
    return item.conflict_id or item.id


def _walk(ws: Workspace, queue: list[ReviewItem]) -> None:
    """The queue is read again after each answer, which may settle later items, or fail to settle this one."""
    skipped: set[int | Ref] = set()
    while waiting := [item for item in queue if _subject(item) not in skipped]:
        say(f"\n{len({_subject(item) for item in waiting})} to go", dim=True)
        actions = _actions(ws, waiting[0], queue)
        chosen = act(actions) if actions else "skip"
        if chosen == "quit":
            break
        if chosen != "edit":
            skipped.add(_subject(waiting[0]))
        if chosen != "skip":
            queue = review.review_queue(ws)
    say(f"\n{review.review_count(ws) or 'Nothing'} left to review.")


def command(
    interactive: Annotated[
        bool | None,
        typer.Option("--ask/--list", help="Ask about each, or only list them; by default asks at a terminal."),
    ] = None,
    personal: PersonalFlag = False,
    json: JsonFlag = False,
) -> None:
    ws = here(personal=personal)
    queue = review.review_queue(ws)
    if json:
        print_json(queue)
        return
    if not queue:
        say("Nothing to review.")
    elif interactive or (interactive is None and at_terminal()):
        _walk(ws, queue)
    else:
        rows = ((item.id, item.reason, local_day(item.since), f"{item.title}\n{item.detail}".strip()) for item in queue)
        print_table(("Id", "Reason", "Since", "About"), rows)
    own = waiting_for_review(ws)
    if own:
        say(f"`hardwon review --personal` has {own} more, about your rules for all projects.", dim=True)
