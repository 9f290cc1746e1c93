"""The entry that a new one is closest to, so that an agent can replace it and not leave twins."""

from hardwon.capture.lessons.worth import subject_of
from hardwon.knowledge.add import agent_may_replace
from hardwon.model import Entry
from hardwon.project.entries.add import AddResult
from hardwon.project.sessions.search import search_entries
from hardwon.project.workspace import Workspace
from hardwon.text.sentences import clip

_LOOKED_AT = 6
# Search always finds something. A neighbour also shares this many terms, and this share of the shorter text's.
_LEAST_SHARED = 2
_LEAST_SHARE = 0.3
_LONGEST = 300


def nearest(ws: Workspace, entry: Entry) -> Entry | None:
    """The live entry that search ranks first for this one's text, if it is about the same thing."""
    subject = subject_of(entry.content)
    for other in search_entries(ws, entry.content, include_stale=True, limit=_LOOKED_AT):
        if other.id == entry.id or not other.live or other.facts:
            continue
        theirs = subject_of(other.content)
        if len(subject & theirs) >= max(_LEAST_SHARED, _LEAST_SHARE * min(len(subject), len(theirs))):
            return other
    return None


def advice(ws: Workspace, added: AddResult) -> str:
    """What to tell the agent about the nearest entry. Empty if there is none, or if the add dealt with one already."""
    if added.outcome != "added" or added.superseded or added.conflicts:
        return ""
    other = nearest(ws, added.entry)
    if other is None:
        return ""
    shown = f"Nearest existing entry: [{other.label}] {clip(other.content, _LONGEST)}"
    again = f"call `add_knowledge` again with the same content and supersedes={other.label}"
    if agent_may_replace(other):
        return f"{shown}\nIf yours says the same better, or corrects it, {again}."
    return f"{shown}\nA person stands behind it. Only if it is now wrong, {again}, and they will be asked."
