"""Forgetting for good, and saying where the text can still be found."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from hardwon.checkout.git.commands import try_git
from hardwon.checkout.repository import KNOWLEDGE_BASE, PRIVATE_FOLDERS, Checkout
from hardwon.errors import BadInput
from hardwon.files import decode, write_atomically
from hardwon.knowledge.forget import (
    Plan,
    carry_out,
    left_without_successor,
    of_item,
    of_session,
    of_text,
    of_tombstones,
)
from hardwon.logbook import log_path
from hardwon.model import Entry, Ref
from hardwon.project.entries.forget_copies import change_copies
from hardwon.project.models.pipelines import forget_in_traces
from hardwon.project.workspace import Workspace
from hardwon.store import delete_text, index, tombstones
from hardwon.store.engine import backups
from hardwon.store.engine.database import STORE_FILE, ProjectStore, Tx
from hardwon.store.engine.repair import keys_of
from hardwon.store.sessions import injections, transcripts
from hardwon.store.tombstones import Tombstone
from hardwon.team import logins, own_copy
from hardwon.text.phrase_digests import Scrubber
from hardwon.wiki import forget_text

_MOST_PROBES = 8
_GIT_SECONDS = 20


@dataclass(frozen=True)
class Holder:
    """A place that hardwon does not rewrite: an `entry`, a `node`, a `page`, a `commit` or a `file` of its own."""

    kind: str
    name: str


@dataclass(frozen=True)
class Forgot:
    """`dismissed` are the entries that a forgotten one had superseded."""

    erased: tuple[Ref, ...]
    still_held_by: tuple[Holder, ...] = ()
    dismissed: tuple[Ref, ...] = ()

    @property
    def dismissals(self) -> list[str]:
        """A sentence for each entry that was dismissed."""
        return [f"{ref} is now dismissed, because the entry that superseded it is gone." for ref in self.dismissed]


def _plan_for(tx: Tx, item_id: str | int | None, session_id: str | None, matching: str | None) -> Plan:
    if [item_id, session_id, matching].count(None) != 2:
        raise BadInput("Name one thing to forget.", "Give an id, --session or --matching.")
    if item_id is not None:
        return of_item(tx, item_id)
    if session_id is not None:
        return of_session(tx, session_id)
    return of_text(tx, matching or "")


def _refs(plan: Plan) -> tuple[Ref, ...]:
    return (
        *(Ref("entry", entry.id, personal=entry.personal) for entry in plan.entries),
        *filter(None, [plan.fact]),
        *(Ref("excerpt", excerpt.id) for excerpt in plan.excerpts.values()),
    )


def _outcome(tx: Tx, plan: Plan) -> Forgot:
    return Forgot(_refs(plan), dismissed=tuple(Ref("entry", entry.id) for entry in left_without_successor(tx, plan)))


def would_forget(
    ws: Workspace, item_id: str | int | None = None, *, session_id: str | None = None, matching: str | None = None
) -> Forgot:
    with ws.db.read() as tx:
        return _outcome(tx, _plan_for(tx, item_id, session_id, matching))


def _text_in(path: Path) -> str:
    """Whatever can be read of a file."""
    try:
        return decode(path.read_bytes(), path.name)
    except BadInput:
        return path.read_text(encoding="utf-8", errors="replace")
    except OSError:
        return ""


def _files_holding(checkout: Checkout, plan: Plan, scrubber: Scrubber) -> Iterator[Holder]:
    node_ids = {entry.node_id for entry in plan.entries}
    for root in checkout.worktrees:
        base = root / KNOWLEDGE_BASE
        for path in sorted(base.rglob("*.md")):
            folder = path.relative_to(base).parts[0]
            if folder in PRIVATE_FOLDERS or path.is_symlink():
                continue
            is_its_node = folder == "nodes" and path.stem in node_ids
            if is_its_node or scrubber.finds(_text_in(path)):
                name = path.relative_to(root).as_posix() if root == checkout.root else str(path)
                yield Holder("node" if folder == "nodes" else "page", name)


def _commits_holding(checkout: Checkout, plan: Plan, texts: Sequence[str]) -> list[Holder]:
    """Those whose message has the text, or that added it to the knowledge base or took it out."""
    probes = list(dict.fromkeys(max(text.splitlines(), key=len).strip()[:200] for text in texts))[:_MOST_PROBES]
    searches: list[tuple[str, ...]] = [(f"-S{probe}", "--", KNOWLEDGE_BASE) for probe in probes]
    if probes:
        searches.append(("--fixed-strings", *(f"--grep={probe}" for probe in probes)))
    if node_ids := [entry.node_id for entry in plan.entries if entry.node_id][:200]:
        searches.append(
            ("--", *(f"{KNOWLEDGE_BASE}/nodes/{k}/{name}.md" for name in node_ids for k in ("practice", "map")))
        )
    found = [excerpt.commit for excerpt in plan.excerpts.values() if excerpt.commit]
    for search in searches if checkout.git_dir else ():
        found += (try_git(checkout, "log", "--all", "-i", "--format=%H", *search, timeout=_GIT_SECONDS) or "").split()
    return [Holder("commit", commit) for commit in dict.fromkeys(found)]


def _scrub_files(ws: Workspace, scrubber: Scrubber) -> Iterator[Holder]:
    """Write the logs, the store and its backups afresh, since deleted rows linger in them. Yields what remains."""
    for log in (log_path(ws.home), log_path(ws.home).with_suffix(".log.old")):
        text = _text_in(log)
        if scrubber.finds(text):
            write_atomically(log, scrubber(text))
    if not ws.db.store.is_sqlite:
        return
    store = ws.home / STORE_FILE
    if not delete_text.compact(ws.db.store):
        yield Holder("file", f"{store}-wal")
    if backups.backups_of(store):
        backups.back_up(store, ws.db.clock(), keep=1)


def _forget_in_store(tx: Tx, plan: Plan, scrubber: Scrubber) -> list[Entry]:
    """Take the plan's text out of every table. Returns the entries that stay although they hold some of it."""
    forget_text.forget(tx, [entry.id for entry in plan.entries], scrubber)
    with own_copy.only_here(tx):
        holders = carry_out(tx, plan, scrubber)
    injections.forget(tx, _refs(plan), plan.session_id, scrubber.finds)
    transcripts.drop_pending(tx)
    index.scrub(tx)
    return holders


def forget_in_copy(copy: ProjectStore, stones: Sequence[Tombstone]) -> None:
    """Have an older copy of a project forget what the project has forgotten since, as its tombstones tell."""
    with copy.write() as tx:
        for plan in of_tombstones(tx, stones):
            _forget_in_store(tx, plan, Scrubber(plan.texts, plan.phrases))
        tombstones.save(tx, stones)


def _delete_rows_and_token(home: Path, db: ProjectStore) -> None:
    logins.remove(home, db.project_id)
    with db.write() as tx:
        delete_text.delete_project(tx)
        index.scrub(tx)


def forget(
    ws: Workspace, item_id: str | int | None = None, *, session_id: str | None = None, matching: str | None = None
) -> Forgot:
    """Forget an entry, fact or excerpt; all that came from a session; or each entry and excerpt that holds a text."""
    return _forget(ws, lambda tx: _plan_for(tx, item_id, session_id, matching))


def forget_by_digest(ws: Workspace, stone: Tombstone) -> Forgot:
    """Forget the claim or the phrase that a tombstone stands for, and keep it from coming in later."""
    return _forget(ws, lambda tx: (of_tombstones(tx, [stone]) or [Plan()])[-1], [stone])


def _forget(ws: Workspace, plan_in: Callable[[Tx], Plan], barred: Sequence[Tombstone] = ()) -> Forgot:
    with ws.db.write() as tx:
        plan = plan_in(tx)
        scrubber, outcome = Scrubber(plan.texts, plan.phrases), _outcome(tx, plan)
        holders = [Holder("entry", entry.label) for entry in _forget_in_store(tx, plan, scrubber)]
        tombstones.save(tx, barred)
        stones = tombstones.every(tx)
    forget_in_traces(ws, [plan.session_id] if plan.session_id else [], scrubber)
    holders += _scrub_files(ws, scrubber)
    untouched = change_copies(ws, keys_of(ws.db.store, ws.db.project_id), lambda copy: forget_in_copy(copy, stones))
    holders += [Holder("file", str(path)) for path in untouched]
    if ws.checkout:
        holders += [
            *_files_holding(ws.checkout, plan, scrubber),
            *_commits_holding(ws.checkout, plan, scrubber.texts),
        ]
    return replace(outcome, still_held_by=tuple(holders))


def delete_project(ws: Workspace) -> tuple[Holder, ...]:
    """Delete all that the data folder has of this project. Returns the files that may still hold some of it."""
    keys = keys_of(ws.db.store, ws.db.project_id)
    _delete_rows_and_token(ws.home, ws.db)
    holders = list(_scrub_files(ws, Scrubber(())))
    # A copy from before a repair knows the project by another id, under which its token is kept.
    untouched = change_copies(ws, keys, lambda copy: _delete_rows_and_token(ws.home, copy))
    return (*holders, *(Holder("file", str(path)) for path in untouched))
