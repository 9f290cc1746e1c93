"""Telling a person about entries that arrive too old for the wiki, and would otherwise seem to be lost."""

from hardwon.project.workspace import Workspace
from hardwon.store import entries, project_state
from hardwon.store.wiki import claims
from hardwon.text.plain import counted

_ANNOUNCED_UP_TO = "old history announced"


def announcement(ws: Workspace) -> str | None:
    """What to say of the stale and archived entries that have come since the last announcement."""
    with ws.db.write() as tx:
        after = project_state.get(tx, _ANNOUNCED_UP_TO, 0)
        stale, archived = (claims.count_arrivals(tx, after, freshness) for freshness in ("stale", "archived"))
        project_state.put(tx, _ANNOUNCED_UP_TO, entries.last_id(tx))
    if not stale and not archived:
        return None
    sizes = " and ".join(f"{count:,} {name}" for count, name in ((stale, "stale"), (archived, "archived")) if count)
    return (
        f"Old history gave {counted(stale + archived, 'entry', 'entries')} that the wiki leaves out: {sizes}. "
        f"`hardwon search` finds them, `hardwon entries --freshness {'archived' if archived else 'stale'}` lists them, "
        "and `hardwon refresh ID` makes one current."
    )
