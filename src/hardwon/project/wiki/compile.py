"""Compiling pending knowledge into the wiki, and the history of having done so."""

import difflib
from collections.abc import Collection, Iterable, Iterator
from contextlib import contextmanager, nullcontext
from dataclasses import dataclass, replace

from hardwon.checkout.local_paths import changed_paths, path_remover
from hardwon.checkout.nodes.catch_up import Behind, catch_up, nodes_behind
from hardwon.choices import check_page
from hardwon.errors import HardwonError, NotFound
from hardwon.knowledge import lifecycle
from hardwon.model import Entry, Progress, Ref, no_progress
from hardwon.project.workspace import Workspace
from hardwon.store import entries, entry_lists
from hardwon.store.engine.database import Tx
from hardwon.store.wiki import claims, compilations
from hardwon.store.wiki.compilations import Compilation
from hardwon.text.plain import counted, digest, title_of
from hardwon.wiki import compile_batch, context, document, generated_pages, model_prose
from hardwon.wiki.compile_batch import Batch
from hardwon.wiki.prose_rules import Writer

__all__ = ["Compilation"]

_CANDIDATES_WEIGHED = 500
_MOST_NAMED = 5


@dataclass(frozen=True)
class Preview:
    """`unreviewed` are the ids of the `entries` that no person wrote or has yet accepted.

    `retired` are the claims that would leave the context, and `entries_afresh` counts those that a rebuild takes again.
    `entries_later` are pending too, but past the limit. `notices` say why other pending entries are kept back, and
    which paths a node would not have as they were written.
    `nodes_lost` would get their node again, and `nodes_retired` would have theirs removed or rewritten.
    """

    entries: tuple[Entry, ...]
    unreviewed: tuple[int, ...]
    entries_compiled: int
    entries_retired: int
    context_before: str
    context_after: str
    retired: tuple[Entry, ...] = ()
    entries_afresh: int = 0
    entries_later: int = 0
    notices: tuple[str, ...] = ()
    nodes_lost: tuple[Entry, ...] = ()
    nodes_retired: tuple[Entry, ...] = ()


@dataclass(frozen=True)
class Compiled:
    """`id` is the compilation's, or None if there was nothing to do. `left_out` claims are on the pages only."""

    id: int | None
    entries_compiled: int
    entries_promoted: int
    entries_retired: int
    left_out: int
    context_before: str
    context_after: str
    notices: tuple[str, ...] = ()
    published: tuple[Entry, ...] = ()


def fingerprint(entry: Entry) -> str:
    """Names an entry together with the words that a person was shown, for `compile_`'s `shown`."""
    return f"{entry.id}-{digest(entry.title, entry.content, *(fact.text for fact in entry.facts))[:12]}"


def preview(ws: Workspace, *, afresh: bool = False, limit: int | None = None) -> Preview:
    """What a compile would publish now, of the first `limit` pending entries. It changes nothing and calls no model."""
    budget = ws.settings.kb_max_context_words
    behind = nodes_behind(ws.db, ws.checkout) if ws.checkout else Behind((), ())
    with ws.db.read() as tx:
        lost, still_live = entries.get_many(tx, behind.lost), entries.get_many(tx, behind.retired)
        whole = compile_batch.plan(tx, ws.checkout, rebuild=afresh)
        batch = replace(whole, pending=whole.pending[:limit])
        last = compilations.latest(tx)
        retired = claims.retired(tx, last.cited) if last else []
        before = after = compile_batch.document_before(tx, ws.checkout, budget, batch)
        if batch.publishes:
            coming = document.render(tx, ws.checkout, budget, compile_batch.outline_of(tx, batch), batch.as_claims)
            after = document.with_hand_written(tx, ws.checkout, coming.text).context_document
    unreviewed = tuple(entry.id for entry in batch.pending if not entry.reviewed and entry.origin != "person")
    return Preview(
        entries=batch.pending,
        unreviewed=unreviewed,
        entries_compiled=len(batch.pending),
        entries_retired=batch.retired,
        context_before=before,
        context_after=after,
        retired=tuple(retired),
        entries_afresh=len(batch.again),
        entries_later=len(whole.pending) - len(batch.pending),
        notices=(*_kept_back_notices(batch, "will not be"), *_path_notices(ws, batch.pending, "will have")),
        nodes_lost=tuple(lost.values()),
        nodes_retired=tuple(still_live.values()),
    )


def strike(ws: Workspace, ids: Collection[int]) -> None:
    """Keep entries out of the wiki, as a dismissal, which can be undone."""
    with ws.db.write() as tx:
        for entry in entries.get_many(tx, ids).values():
            lifecycle.dismiss(tx, entry, "struck out before a compile")


@contextmanager
def _paying_once(ws: Workspace) -> Iterator[None]:
    """A lock that keeps two compiles from paying for the same model calls, which come before their transactions."""
    from filelock import FileLock

    ws.home.mkdir(mode=0o700, parents=True, exist_ok=True)
    with FileLock(ws.home / f"compile-{ws.db.project_id}.lock"):
        yield


def _nothing_done(ws: Workspace, tx: Tx, notices: list[str]) -> Compiled:
    generated = document.render(tx, ws.checkout, ws.settings.kb_max_context_words, compilations.latest(tx))
    whole = document.with_hand_written(tx, ws.checkout, generated.text)
    text = whole.context_document
    return Compiled(None, 0, 0, 0, generated.left_out, text, text, (*notices, *whole.problems))


def _kept_back_notices(batch: Batch, verb: str) -> list[str]:
    notices = [
        f"{Ref('entry', number)} waits until the branch {branch} is merged. `hardwon pin` says that it holds anyway."
        for number, branch in batch.on_branches.items()
    ]
    for number, code in batch.code_gone.items():
        label = Ref("entry", number)
        notices.append(f"{label} waits because {code} is gone. `hardwon refresh` says that it holds anyway.")
    for kept in batch.kept_back:
        if kept.contradicts:
            why = f"it contradicts {kept.claim.label}; see `hardwon review`"
        else:
            why = f"it repeats {kept.claim.label}"
        notices.append(f"{kept.evidence.label} {verb} promoted: {why}.")
    return notices


def _path_notices(ws: Workspace, published: Iterable[Entry], verb: str) -> list[str]:
    """Name each path that a node has otherwise than its entry, since what looks like a home may be a route."""
    if ws.checkout is None:
        return []
    remove, notices = path_remover(ws.checkout), []
    for entry in published:
        texts = [entry.content, *(fact.text for fact in entry.facts), *entry.tags, *entry.paths]
        if entry.title != title_of(entry.content):
            texts.append(entry.title)
        for old, new in changed_paths("\n".join(texts), remove).items():
            notice = f"The node of {entry.label} {verb} `{new}` in place of `{old}`."
            if "~" in new:
                notice += ' If that is no home folder, write "route" before it.'
            notices.append(notice)
    return notices


def _compile(
    ws: Workspace, shown: Collection[str] | None, afresh: bool, writer: Writer | None, progress: Progress
) -> Compiled:
    def plan(tx: Tx) -> Batch:
        whole = compile_batch.plan(tx, ws.checkout, rebuild=afresh)
        if shown is None:
            return whole
        return replace(
            whole, pending=tuple(entry for entry in whole.pending if fingerprint(entry) in shown), shown=True
        )

    budget, model = ws.settings.kb_max_context_words, generated_pages.Model(ws.settings.embedding_model, ws.env)
    progress("Finding topics", 0, None)
    with ws.db.read() as tx:
        batch, planned_at = plan(tx), tx.revision
        if not batch.publishes and not batch.kept_back:
            return _nothing_done(ws, tx, _kept_back_notices(batch, "was not"))
        here = [*(batch.again or generated_pages.published_here(tx, ws.checkout)), *batch.as_claims]
        topics = generated_pages.topics_of(tx, model, here, afresh)
        wanted = model_prose.commissions(tx, ws.checkout, writer, budget, batch, here, topics.found) if writer else []
    notices = model_prose.fulfil_all(ws.db, wanted, progress)
    progress("Publishing", 0, None)
    with ws.db.write() as tx:
        if tx.revision != planned_at + 1:
            batch = plan(tx)
        compile_batch.settle_kept_back(tx, batch)
        notices += _kept_back_notices(batch, "was not")
        if not batch.publishes:
            return _nothing_done(ws, tx, notices)
        generated = compile_batch.publish(tx, ws.checkout, budget, batch)
        if len(claims.lasting_names(tx, [claim.id for claim in here])) == len(here):
            generated_pages.keep(tx, topics)
        [made] = compilations.newest_first(tx, 1)
        notices += document.with_hand_written(tx, ws.checkout, "").problems
        published = tuple(entries.get_many(tx, (entry.id for entry in batch.pending)).values())
    promoted = sum(entry.claim_class == "evidence" for entry in batch.pending)
    counts = (made.entries_compiled, promoted, made.entries_retired, generated.left_out)
    return Compiled(made.id, *counts, made.context_before, made.context_after, tuple(notices), published)


def compile_(
    ws: Workspace,
    *,
    shown: Collection[str] | None = None,
    afresh: bool = False,
    writer: Writer | None = None,
    progress: Progress = no_progress,
) -> Compiled:
    """Publish what is pending. `writer` stands in for the set model.

    Given the fingerprints of what a person was `shown`, it publishes only those entries, if they still read the same.
    """
    notices = []
    if writer is None and ws.settings.llm_backend:
        from hardwon.project.models import pipelines

        try:
            writer = pipelines.writer(ws)
        except HardwonError as error:
            notices.append(f"{error.message} The wiki was compiled by rule instead.")
    with _paying_once(ws) if writer else nullcontext():
        done = _compile(ws, None if shown is None else set(shown), afresh, writer, progress)
    missed = 0 if shown is None else len(set(shown)) - len(done.published)
    if missed:
        notices.append(f"Left out: {counted(missed, 'entry', 'entries')} that changed, or got published, meanwhile.")
    notices += [*done.notices, *_path_notices(ws, done.published, "has"), *_catch_up_nodes(ws)]
    return replace(done, notices=tuple(notices))


def _catch_up_nodes(ws: Workspace) -> list[str]:
    """Bring up to date the nodes that missed an earlier change, and say which those were."""
    if ws.checkout is None:
        return []
    behind = catch_up(ws.db, ws.checkout)
    notices = []
    for ids, done in (
        (behind.lost, "Wrote the lost node of {}: no worktree or branch had it."),
        (behind.retired, "Removed or rewrote the node of {}, which was dismissed or superseded earlier."),
    ):
        if ids:
            more = f" and {len(ids) - _MOST_NAMED:,} more" if len(ids) > _MOST_NAMED else ""
            notices.append(done.format(", ".join(str(Ref("entry", id_)) for id_ in ids[:_MOST_NAMED]) + more))
    return notices


def rebuild(ws: Workspace, *, writer: Writer | None = None, progress: Progress = no_progress) -> Compiled:
    """Compile every active claim afresh, in one step. Hand-written text and edited nodes stay as they are."""
    return compile_(ws, afresh=True, writer=writer, progress=progress)


def history(ws: Workspace, limit: int = 20, offset: int = 0) -> list[Compilation]:
    """Newest first."""
    check_page(limit, offset)
    with ws.db.read() as tx:
        return compilations.newest_first(tx, limit, offset)


def compilation(ws: Workspace, number: int) -> Compilation:
    with ws.db.read() as tx:
        found = compilations.get(tx, number) if 0 < number < 2**31 else None
    if found is None:
        raise NotFound(f"There is no compilation {number}.", "`hardwon history` lists them.")
    return found


def diff(change: Compilation | Compiled | Preview) -> str:
    """What it does to the context document, as a unified diff."""
    before, after = change.context_before.splitlines(), change.context_after.splitlines()
    return "\n".join(difflib.unified_diff(before, after, "before", "after", n=1, lineterm=""))


def best_candidates(ws: Workspace, limit: int = 5) -> list[Entry]:
    """The captured evidence most worth a person's first look. What people said themselves comes first."""
    with ws.db.read() as tx:
        wanted = replace(entry_lists.PENDING, claim_class="evidence")
        found = entry_lists.matching(tx, wanted, newest_first=True, limit=_CANDIDATES_WEIGHED)
        ranked = context.by_value(found, tx.now)
    return sorted(ranked, key=lambda entry: all(source.speaker != "person" for source in entry.sources))[:limit]
