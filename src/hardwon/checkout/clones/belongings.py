"""Which of a project's knowledge is one clone's own, and goes with it when it leaves."""

import json
from collections.abc import Collection, Iterable, Sequence
from pathlib import Path

from hardwon.checkout import page_files
from hardwon.checkout.clones.clone import Clone
from hardwon.checkout.git.commands import commits_present
from hardwon.model import Entry
from hardwon.store import entries, excerpts, nodes
from hardwon.store.clones import made_in
from hardwon.store.clones.split import Belongings, Part
from hardwon.store.engine.database import Tx
from hardwon.store.sessions import transcripts


def belongings_of(
    tx: Tx, leaving: Sequence[Clone], staying: Sequence[Clone], take: Collection[int] = (), leave: Collection[int] = ()
) -> Belongings:
    """What was said or added in the leaving clones, and what their files and history hold.

    What both sides hold is copied. `take` and `leave` are entries that a person has put on one side.
    """
    roots = frozenset(root for clone in leaving for root in clone.roots)
    sessions, other_sessions, bookmarks = _sessions(tx, roots, {root for clone in staying for root in clone.roots})
    every_entry = {entry.id: entry for entry in entries.where(tx)}
    birthmarks, makers = {clone.birthmark for clone in leaving}, made_in.clones(tx)
    files = nodes.files_by_checkout(tx, every_entry)
    own, wanted, shared = set(take), set(take), set()
    for entry in every_entry.values():
        places = files.get(entry.id, {}).keys()
        said_in = {source.session for source in entry.sources} | {entry.session_id}
        if said_in & (sessions | other_sessions):
            is_own = not said_in & other_sessions
        elif entry.id in makers and entry.origin not in ("node", "server"):
            is_own = makers[entry.id] in birthmarks
        else:
            is_own = bool(places) and places <= roots
        if is_own:
            own.add(entry.id)
        if is_own or said_in & sessions or places & roots:
            wanted.add(entry.id)
        if places - roots and entry.id not in take:
            shared.add(entry.id)
    taken = _with_successors(every_entry, wanted - set(leave))
    kept = _with_successors(every_entry, (every_entry.keys() - own) | shared | set(leave))

    every_excerpt = excerpts.where(tx)
    commits = {excerpt.commit for excerpt in every_excerpt if excerpt.commit}
    our_commits, their_commits = _commits_in(leaving, commits), _commits_in(staying, commits)
    ours = [excerpt for excerpt in every_excerpt if excerpt.session_id in sessions or excerpt.commit in our_commits]
    only_ours = [excerpt for excerpt in ours if excerpt.commit not in their_commits]
    slugs = _slugs_in(leaving)
    return Belongings(
        roots,
        taken=Part(taken, frozenset(excerpt.id for excerpt in ours), slugs, sessions),
        given_up=Part(taken - kept, frozenset(one.id for one in only_ours), slugs - _slugs_in(staying), sessions),
        transcripts=bookmarks,
    )


def _sessions(
    tx: Tx, roots: frozenset[str], other_roots: set[str]
) -> tuple[frozenset[str], frozenset[str], frozenset[tuple[str, str]]]:
    """The ids of the sessions that began under `roots`, those of all the others, and the bookmarks of the first."""
    ours, others, bookmarks = set(), set(), set()
    for bookmark in transcripts.every_bookmark(tx):
        thread = json.loads(bookmark.thread or "{}")
        began_in = Path(thread.get("began_in", ""))
        # One clone may lie inside another.
        nearest = next((str(up) for up in (began_in, *began_in.parents) if str(up) in roots | other_roots), None)
        if nearest in roots:
            ours.add(thread.get("session", ""))
            bookmarks.add((bookmark.path, bookmark.part))
        else:
            others.add(thread.get("session", ""))
    return frozenset(ours - {""}), frozenset(others - ours - {""}), frozenset(bookmarks)


def _with_successors(every_entry: dict[int, Entry], ids: Iterable[int]) -> frozenset[int]:
    """The entries with all that superseded them, so that no link leads out of a project."""
    found: set[int] = set()
    for start in ids:
        link: int | None = start
        while link is not None and link in every_entry and link not in found:
            found.add(link)
            link = every_entry[link].superseded_by
    return frozenset(found)


def _commits_in(clones: Sequence[Clone], commits: set[str]) -> set[str]:
    return {commit for clone in clones if commits for commit in commits_present(clone.checkout, commits)}


def _slugs_in(clones: Sequence[Clone]) -> frozenset[str]:
    return frozenset(slug for clone in clones for slug, _ in page_files.markdown_files(clone.checkout))
