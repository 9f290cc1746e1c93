"""The step of the exchange that looks at the default branch."""

from dataclasses import dataclass, field

from hardwon.checkout import default_branch, page_files
from hardwon.checkout.default_branch import Arrival
from hardwon.checkout.git.file_changes import Step
from hardwon.checkout.repository import Checkout
from hardwon.project.workspace import Workspace
from hardwon.store.engine.database import Tx
from hardwon.store.engine.sql import in_batches
from hardwon.store.team import notices
from hardwon.team import committed, committed_claims, membership
from hardwon.team.committed import Tip
from hardwon.team.committed_nodes import is_node, read_nodes
from hardwon.text.plain import digest

_TIPS_KEPT = 8
# Few enough that no other writer waits long.
_BATCH = 200


@dataclass
class Taken:
    commits: int = 0
    conflicts: int = 0
    conflict_pages: list[str] = field(default_factory=list)


def take_commits(ws: Workspace) -> Taken:
    """Take in what has reached the default branch and is new to the team. With no new commit, git is not even run."""
    taken = Taken()
    for tip in default_branch.tips(ws.checkout) if ws.checkout else ():
        with ws.db.read() as tx:
            looked_at = membership.place(tx).tips
        if ws.checkout and tip not in looked_at:
            _take_tip(ws, ws.checkout, tip, looked_at, taken)
    return taken


def _texts_among(arrivals: list[Arrival]) -> list[tuple[Arrival, str]]:
    """Each with its slug. A file that was only renamed to another spelling of its slug is not deleted."""
    found = [(arrival, page_files.slug_at(arrival.path)) for arrival in arrivals]
    kept = {slug for arrival, slug in found if arrival.blob}
    return [(arrival, slug) for arrival, slug in found if slug is not None and (arrival.blob or slug not in kept)]


def _key(step: Step) -> str:
    """The name under which the team knows a commit."""
    return digest(step.commit)


def _new_and_heard(tx: Tx, checkout: Checkout, steps: list[Step]) -> tuple[list[Step], list[Step]]:
    """The commits that are new to the team, and those that somebody has taken in before."""
    known = notices.known(tx, "commit", map(_key, steps))
    # What a shallow clone begins with may be long out of date, so it counts only for a team that has nothing else.
    cut_off = default_branch.cut_off_commits(checkout) if notices.any_known(tx, "commit") else set()
    new = [step for step in steps if _key(step) not in known and step.commit not in cut_off]
    return new, [step for step in steps if _key(step) in known]


def _take_tip(ws: Workspace, checkout: Checkout, commit: str, looked_at: tuple[str, ...], taken: Taken) -> None:
    steps = default_branch.steps_to(checkout, commit, looked_at)
    with ws.db.read() as tx:
        new_steps, heard_steps = _new_and_heard(tx, checkout, steps)
    files = default_branch.files_at(checkout, commit) if steps else {}
    abandoned = default_branch.abandoned_steps(checkout, looked_at) if new_steps else []
    new, heard = default_branch.arrivals(new_steps, files, abandoned), default_branch.arrivals(heard_steps, files)
    needed = [one for one in (*new, *heard) if is_node(one.path) or page_files.slug_at(one.path) is not None]
    tip = Tip(checkout, commit, files, default_branch.read_blobs(checkout, needed))
    if any(arrival.blob and arrival.blob not in tip.blobs for arrival in needed):
        # A partial clone has not fetched it yet. A teammate, or a later look, will see it.
        return
    with ws.db.read() as tx:
        new_nodes = read_nodes(tx, tip, [one for one in new if is_node(one.path)])
        heard_nodes = read_nodes(tx, tip, [one for one in heard if is_node(one.path)])
    for batch in in_batches(new_nodes, _BATCH):
        with ws.db.write() as tx:
            taken.conflicts += committed_claims.take_nodes(tx, tip, batch)
    for batch in in_batches([*heard_nodes, *new_nodes], _BATCH):
        with ws.db.write() as tx:
            committed_claims.note_nodes(tx, batch)
    with ws.db.write() as tx:
        kept_as = [committed.take_text(tx, tip, arrival, slug) for arrival, slug in _texts_among(new)]
        for arrival, slug in _texts_among([*heard, *new]):
            committed.note_text(tx, tip, arrival, slug)
        notices.add(tx, "commit", map(_key, new_steps), unsent=True)
        membership.move(tx, tips=(*looked_at, commit)[-_TIPS_KEPT:])
    taken.commits += len(new_steps)
    taken.conflict_pages += [slug for slug in kept_as if slug]
