"""Correcting an entry or a fact in the editor, and the questions that offer to."""

import re
from collections.abc import Callable, Mapping, Sequence

import typer

from hardwon.cli.editor import edited, editor_of
from hardwon.cli.entry_text import print_grounds
from hardwon.cli.output import say, warn
from hardwon.errors import BadInput, HardwonError
from hardwon.model import Entry, Ref
from hardwon.project.entries import lifecycle
from hardwon.project.entries.grounds import Grounds, grounds_for, grounds_of
from hardwon.project.entries.lifecycle import Edited
from hardwon.project.workspace import Workspace, reopened

_HOW_TO_LIST = "# Each fact begins with its id. Delete a fact to drop it."


def _as_list(entry: Entry) -> str:
    return "\n\n".join([_HOW_TO_LIST, *(f"{entry.label}.{fact.number} {fact.text}" for fact in entry.facts)])


def _changed_facts(entry: Entry, listed: str) -> dict[int, str]:
    """The new text of each fact that was changed in an edited `_as_list`, by number. A deleted fact's is empty."""
    before_first, *parts = re.split(rf"^{entry.label}\.([0-9]{{1,6}})\b", listed, flags=re.MULTILINE)
    if before_first.replace(_HOW_TO_LIST, "").strip():
        raise BadInput("There is text before the first fact's id, so nothing was saved.")
    texts = {int(number): text.strip() for number, text in zip(parts[::2], parts[1::2], strict=True)}
    if len(texts) < len(parts) // 2:
        raise BadInput("Two facts have the same id, so nothing was saved.")
    old = {fact.number: fact.text for fact in entry.facts}
    for number in old:
        texts.setdefault(number, "")
    return {number: text for number, text in texts.items() if text != old.get(number)}


def in_editor(ws: Workspace, item_id: str) -> Edited:
    """Correct an entry or a fact in the editor. That may be open for hours, so the project is reopened to save."""
    shown = grounds_for(ws, item_id)
    name, entry = str(shown.id), shown.entry
    if entry.facts and shown.id.fact is None:
        with edited(ws.env, name, _as_list(entry)) as listed:
            return lifecycle.edit_entry(reopened(ws), name, facts=_changed_facts(entry, listed))
    before = shown.facts[0].text if shown.facts else entry.content
    with edited(ws.env, name, before) as text:
        return lifecycle.edit_entry(reopened(ws), name, content=None if text.strip() == before else text)


def correct(ws: Workspace, about: Grounds) -> Edited:
    """Let the person correct what they are being asked about. With no editor, they type the new text."""
    ref = about.id
    if editor_of(ws.env):
        return in_editor(ws, str(ref))
    if about.entry.facts and ref.fact is None:
        ref = Ref("entry", ref.id, typer.prompt("The number of the fact", type=int))
    return lifecycle.edit_entry(ws, str(ref), content=typer.prompt("New text"))


def choose(question: str, answers: Sequence[str], default: str) -> str:
    """Ask until the person gives the start of one of the answers, which all begin with different letters."""
    offered = ", ".join(f"[{answer[0]}]{answer[1:]}" for answer in answers)
    while True:
        typed = typer.prompt(f"{question} {offered}".strip(), default=default[0]).strip().lower()
        for answer in answers:
            if typed and answer.startswith(typed):
                return answer
        warn(f"Answer {', '.join(answer[0] for answer in answers)}.")


def act(actions: Mapping[str, Callable[[], str]]) -> str:
    """Ask which to do until one succeeds. Each returns what it did. This returns its name, or `skip` or `quit`."""
    while (chosen := choose("", [*actions, "skip", "quit"], "skip")) in actions:
        try:
            say(actions[chosen](), color="green")
            break
        except HardwonError as error:
            warn(str(error))
    return chosen


def judge(ws: Workspace, entry: Entry, question: str, answers: Sequence[str], default: str) -> tuple[str, Entry]:
    """Show an entry and ask about it, again after each `edit`. Returns the answer, and the entry as last shown."""
    while True:
        [about] = grounds_of(ws, [entry])
        print_grounds(about)
        answer = choose(question, answers, default)
        if answer != "edit":
            return answer, entry
        try:
            done = correct(ws, about)
            entry = done.entry
            say(f"{done.summary}\n", color="green")
        except HardwonError as error:
            warn(str(error))
