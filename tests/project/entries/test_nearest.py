from hardwon.model import Author
from hardwon.project.entries import add, nearest

OLD = "The nightly import locks the orders table, so deploys must wait for it."
NEW = "Do deploys after 03:00 UTC: until then the nightly import holds a lock on orders and migrations hang behind it."


def as_agent(box):
    return box.open(author=Author("agent", "codex", "one"))


def test_the_agent_is_shown_the_nearest_entry_and_can_supersede_it(box):
    ws = as_agent(box)
    add.add(ws, "Icons are exported from the design file as SVG, at 24 pixels.", "convention")
    old = add.add(ws, OLD, "discovery").entry
    added = add.add(ws, NEW, "convention")
    advice = nearest.advice(ws, added)
    assert f"[{old.label}] {OLD}" in advice and f"supersedes={old.label}" in advice
    again = add.add(ws, NEW, "convention", supersedes=old.label)
    assert (again.entry.id, again.superseded, nearest.advice(ws, again)) == (added.entry.id, old.id, "")
    assert nearest.nearest(ws, added.entry) is None


def test_an_entry_about_something_else_is_not_shown(box):
    ws = as_agent(box)
    add.add(ws, "Icons are exported from the design file as SVG, at 24 pixels.", "convention")
    assert nearest.advice(ws, add.add(ws, NEW, "convention")) == ""


def test_a_persons_entry_is_to_be_challenged_only_if_it_is_wrong(box):
    add.add(box.open(), OLD, "discovery")
    ws = as_agent(box)
    assert "Only if it is now wrong" in nearest.advice(ws, add.add(ws, NEW, "convention"))
