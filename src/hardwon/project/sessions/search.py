"""Search: plain language, keywords, a path or an id, in this project, another, or all."""

from dataclasses import dataclass, replace
from datetime import datetime
from pathlib import Path

from hardwon.choices import check_page
from hardwon.errors import BadInput, NotFound
from hardwon.model import ENTRY_TYPES, Entry, EntryType, Ref, entry_type_of
from hardwon.project import personal
from hardwon.project.sessions import embed
from hardwon.project.workspace import Workspace, open_project, open_workspace
from hardwon.recall.eligibility import vet
from hardwon.recall.items import load, said_at, source_of, title_of
from hardwon.recall.match.query import Query, views
from hardwon.recall.match.query import query as as_query
from hardwon.recall.search import scopes
from hardwon.recall.search.by_time import work_in
from hardwon.recall.search.ranking import EXACT, Ranked, Ranking, rank
from hardwon.recall.search.snippets import snippet
from hardwon.store import entries, index, projects
from hardwon.store.engine.database import Tx
from hardwon.text.dates import Period
from hardwon.text.english.periods import Mention, between, period_in

MAX_LIMIT = 1000
MAX_OFFSET = 10_000
KEYWORDS_ONLY = "Searched by keywords only, because the embedding model is not available. `hardwon sync` says why."
# A backlog this small is what was just written, and is embedded before searching.
_JUST_WRITTEN = 8
_MOST_LEFT_OUT = 5
_LONGEST_NODE_ID = 200


@dataclass(frozen=True)
class Result:
    """`project` is set when several were searched, and `explanation` when one was asked for."""

    id: str
    kind: str
    title: str
    text: str
    score: float
    entry_type: EntryType | None
    source: str
    time: datetime
    marks: tuple[str, ...]
    project: str | None
    explanation: str | None
    node_id: str | None = None


@dataclass(frozen=True)
class LeftOut:
    id: str
    title: str
    reason: str


@dataclass(frozen=True)
class Found:
    """`scope` is the period that the results come from. `notes` are for the reader: they say what was not usual."""

    query: str
    results: tuple[Result, ...]
    scope: str
    widened: bool
    more: bool
    embedder: str | None
    notes: tuple[str, ...]
    left_out: tuple[LeftOut, ...]


def _filter(type_: str, entry_type: str | None, current_only: bool) -> index.Filter:
    kind = type_.strip().lower()
    if kind not in ("all", "knowledge", *ENTRY_TYPES):
        raise BadInput(f"{type_[:40]!r} is not a type.", f"Use all, knowledge, {', '.join(ENTRY_TYPES)}.", field="type")
    named = entry_type or (kind if kind in ENTRY_TYPES else None)
    only = index.Filter(entry_types=(entry_type_of(named),) if named else None, current_only=current_only)
    return only if kind == "all" and not named else replace(only, standings=("claim", "evidence"))


def _is_all(project: str | None) -> bool:
    return (project or "").strip().lower() == "all"


def _workspaces(ws: Workspace, project: str | None) -> dict[str | None, Workspace]:
    """By the name that their results carry."""
    if not project:
        return {None: ws}
    store, caller = ws.db.store, {"author": ws.db.author, "env": ws.env, "clock": ws.db.clock}
    if _is_all(project):
        found: dict[str | None, Workspace] = {}
        for record in projects.every(store):
            name = f"{record.name} ({record.id[:6]})" if record.name in found else record.name
            found[name] = ws if record.id == ws.db.project_id else open_project(store, record.id, **caller)  # type: ignore[arg-type]
        return found
    try:
        folder = (ws.checkout.root if ws.checkout else Path.cwd()) / Path(project).expanduser()
        exists = folder.is_dir()
    except (OSError, RuntimeError, ValueError):
        exists = False
    if not exists:
        raise NotFound(f"There is no folder {project[:200]!r}.", "Give a project's path, or all.", field="project")
    return {None: open_workspace(folder, store=store, **caller)}  # type: ignore[arg-type]


def _question(ws: Workspace, tx: Tx, query: str) -> Query:
    text = " ".join(views(query))
    return as_query(tx, text, embed.embedder_of(ws) if any(map(str.isalnum, text)) else None)


def _catch_up(ws: Workspace) -> None:
    if 0 < embed.unindexed(ws) <= _JUST_WRITTEN:
        embed.embed_some(ws)


def _named(ws: Workspace, tx: Tx, query: str) -> list[Ranked]:
    """The item that the query is the id of, whatever its state."""
    ref = Ref.parse(query)
    if not ref and len(query) >= _LONGEST_NODE_ID:
        return []
    items = load(tx, [ref]) if ref else entries.by_node_id(tx, [query.strip("[]")])
    return [
        Ranked(each.warned(each.withheld) if each.withheld else each, 2 * EXACT, 2 * EXACT, "asked for by id")
        for each in vet(tx, ws.checkout, items.values()).values()
    ]


def _result(ranked: Ranked, asked: Query, tx: Tx, project: str | None, explain: bool) -> Result:
    item = ranked.vetted.item
    return Result(
        id=item.label,
        kind=ranked.ref.kind,
        title=title_of(item),
        text=snippet(tx, ranked.vetted, asked),
        score=round(ranked.score, 4),
        entry_type=item.entry_type if isinstance(item, Entry) else None,
        source=source_of(item),
        time=said_at(item),
        marks=ranked.vetted.labels,
        project=project,
        explanation=ranked.explanation if explain else None,
        node_id=item.node_id if isinstance(item, Entry) else None,
    )


@dataclass(frozen=True)
class _Searched:
    """One project's ranking for `asked`, the `scope` that it comes from, and a `note` on that for the reader."""

    asked: Query
    ranking: Ranking
    scope: str
    widened: bool = False
    note: str | None = None


def _in_mentioned_period(ws: Workspace, tx: Tx, mention: Mention, only: index.Filter, wanted: int) -> _Searched:
    asked = _question(ws, tx, mention.rest)
    only = replace(only, since=mention.period.since, until=mention.period.until)
    if mention.has_subject:
        ranking = rank(tx, ws.checkout, asked, only, wanted)
    else:
        ranking = work_in(tx, ws.checkout, only, wanted)
    note = f'Read "{mention.words}" as {mention.period}. With scope all, it is searched for as text.'
    return _Searched(asked, ranking, str(mention.period), note=note)


def _in_scope(ws: Workspace, tx: Tx, query: str, only: index.Filter, scope: str | None, wanted: int) -> _Searched:
    asked = _question(ws, tx, query)

    def ranking_in(scope: str) -> Ranking:
        starts = [start for start in (scopes.start_of(scope, tx.now), only.since) if start]
        return rank(tx, ws.checkout, asked, replace(only, since=max(starts, default=None)), wanted)

    if only.since or only.until:
        period = str(Period(only.since, only.until))
        if not query:
            return _Searched(asked, work_in(tx, ws.checkout, only, wanted), period)
        return _Searched(asked, ranking_in(scope or "all"), scope or period)
    if scope:
        return _Searched(asked, ranking_in(scope), scope)
    usual = ws.settings.search_scope
    ranking, why = scopes.recent_first(ranking_in, usual)
    if why:
        return _Searched(asked, ranking, "all", True, f"Widened from the last {usual} to all time: {why}.")
    return _Searched(asked, ranking, usual)


def _in_project(ws: Workspace, tx: Tx, query: str, only: index.Filter, scope: str | None, wanted: int) -> _Searched:
    """Search by id, else in the period that the query names, else in the caller's scope or the usual one."""
    named = _named(ws, tx, query)
    if named and not query.isdigit():
        return _Searched(_question(ws, tx, query), Ranking(named, []), scope or ws.settings.search_scope)
    mention = None if scope or only.since or only.until else period_in(query, tx.now)
    if mention:
        searched = _in_mentioned_period(ws, tx, mention, only, wanted)
        if searched.ranking.served or not mention.has_subject:
            return searched
        note = f'Nothing matches in "{mention.words}" ({mention.period}), so all time was searched.'
        return replace(_in_scope(ws, tx, query, only, "all", wanted), widened=True, note=note)
    searched = _in_scope(ws, tx, query, only, scope, wanted)
    rest = [each for each in searched.ranking.served if not named or each.ref != named[0].ref]
    return replace(searched, ranking=Ranking(named + rest, searched.ranking.withheld))


def _within(only: index.Filter, since: str | None, until: str | None, now: datetime) -> index.Filter:
    period = between(since, until, now)
    return replace(only, since=period.since, until=period.until)


def _left_out(ranking: Ranking, after: int) -> list[LeftOut]:
    withheld = [LeftOut(each.item.label, title_of(each.item), str(each.withheld)) for each in ranking.withheld]
    return withheld[:_MOST_LEFT_OUT] + [
        LeftOut(str(each.ref), title_of(each.vetted.item), f"score {each.score:.3f}: {each.explanation}")
        for each in ranking.served[after : after + 2]
    ]


def _plain(query: str) -> str:
    return query.encode(errors="replace").decode().replace("\0", " ").strip()


def search(
    ws: Workspace,
    query: str,
    scope: str | None = None,
    type: str = "all",
    project: str | None = None,
    limit: int = 5,
    offset: int = 0,
    explain: bool = False,
    entry_type: str | None = None,
    current_only: bool = False,
    since: str | None = None,
    until: str | None = None,
    mention_personal: bool = False,
) -> Found:
    """Find entries and excerpts, best first. `type` is all, knowledge (entries only) or an entry type.

    `scope`, `since` and `until` are strict. Without them, search keeps to a period that the query names, or may widen.
    With `mention_personal`, for a door that only this user sees, the notes name their personal rules that match.
    """
    check_page(limit, offset, MAX_LIMIT, MAX_OFFSET)
    query, end = _plain(query), offset + limit
    scope = scopes.checked(scope) if scope else None
    only = _within(_filter(type, entry_type, current_only), since, until, ws.db.clock())
    results: list[tuple[float, Result]] = []
    searches: list[_Searched] = []
    for name, place in _workspaces(ws, project).items():
        _catch_up(place)
        with place.db.read() as tx:
            searched = _in_project(place, tx, query, only, scope, end + 1)
            for at, each in enumerate(searched.ranking.served[:end]):
                # Every project has a first place, so across projects the raw strength of a match counts too.
                if name:
                    results.append((each.score * each.strength, _result(each, searched.asked, tx, name, explain)))
                elif at >= offset:
                    results.append((-at, _result(each, searched.asked, tx, name, explain)))
        searches.append(searched)
    page = [result for _, result in sorted(results, key=lambda pair: -pair[0])]
    if _is_all(project):
        page = page[offset:]
    widest = max(searches, key=lambda searched: searched.widened)
    notes = [widest.note] if widest.note else []
    if mention_personal and not offset:
        rules = personal.matching(ws, query)[:limit]
        notes += [f"The personal rule {rule.label} matches too: {rule.title}." for rule in rules]
    model = embed.embedder_of(ws)
    if model is None:
        notes.append(KEYWORDS_ONLY)
    return Found(
        query=" ".join(views(query)),
        results=tuple(page[:limit]),
        scope=widest.scope,
        widened=widest.widened,
        more=sum(len(searched.ranking.served) for searched in searches) > end,
        embedder=model.name if model else None,
        notes=tuple(notes),
        left_out=tuple(_left_out(searches[0].ranking, end)) if explain else (),
    )


def search_entries(
    ws: Workspace,
    query: str,
    entry_type: str | None = None,
    include_stale: bool = False,
    limit: int = 20,
    offset: int = 0,
    since: str | None = None,
    until: str | None = None,
) -> list[Entry]:
    """Active claims of any age, best first; with `include_stale`, also stale ones, evidence, notes and superseded."""
    check_page(limit, offset, MAX_LIMIT, MAX_OFFSET)
    only = replace(
        _filter("knowledge", entry_type, not include_stale),
        standings=("claim", "evidence", "retired") if include_stale else ("claim",),
    )
    only = _within(only, since, until, ws.db.clock())
    _catch_up(ws)
    with ws.db.read() as tx:
        ranking = _in_project(ws, tx, _plain(query), only, "all", offset + limit).ranking
    found = [each.vetted.item for each in ranking.served]
    return [item for item in found if isinstance(item, Entry) and (include_stale or item.active)][offset:][:limit]
