"""The library's messages name commands. A person in a browser is given the button or the screen instead."""

import re

_CONTROLS = {
    "add": "“Add an entry”",
    "compile": "“Compile now”",
    "compile --undo": "“Undo” under Compilations",
    "conflicts": "the Review screen",
    "detail": "the entry's page",
    "dismiss": "“Dismiss”",
    "dismiss --undo": "“Restore”",
    "edit": "“Edit”",
    "entries": "the Entries screen",
    "history": "the Compilations tab",
    "pages": "the Wiki screen",
    "pin": "“Pin”",
    "promote": "“Promote”",
    "refresh": "“Still holds”",
    "resolve": "the Review screen",
    "review": "the Review screen",
    "search": "the search box",
    "supersede": "“Supersede”",
    "versions": "the Versions screen",
}
_VERBS = {"Run ": "Use ", "run ": "use ", "runs ": "uses "}
_COMMAND = re.compile(r"(?P<start>^|[.?!] )?(?P<verb>\b[Rr]un |\bruns )?`hardwon (?P<name>[a-z-]+)(?P<rest>[^`]*)`")


def _reworded(found: re.Match[str]) -> str:
    control = _CONTROLS.get(found["name"] + (" --undo" if "--undo" in found["rest"] else ""))
    if control is None:
        return found[0]
    if found["start"] is not None and not found["verb"]:
        control = control[0].upper() + control[1:]
    return (found["start"] or "") + _VERBS.get(found["verb"], "") + control


def for_the_screen(message: str) -> str:
    """A command that has no counterpart in the dashboard is left as it is."""
    return _COMMAND.sub(_reworded, message)
