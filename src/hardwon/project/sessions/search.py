"""Search: plain language, keywords, a path or an id, in this project, another, or all."""

from dataclasses import dataclass, replace
from datetime import datetime
from pathlib import Path

from hardwon.choices import check_page
from hardwon.errors import BadInput, NotFound
from hardwon.model import ENTRY_TYPES, Entry, EntryType, Ref, entry_type_of
from hardwon.project.sessions import embed
from hardwon.project.workspace import Workspace, open_project, open_workspace
from hardwon.recall.eligibility import vet
from hardwon.recall.inject.quotes import snippet
from hardwon.recall.items import load, said_at, source_of, title_of
from hardwon.recall.match.query import Query, views
from hardwon.recall.match.query import query as as_query
from hardwon.recall.search import scopes
from hardwon.recall.search.ranking import EXACT, Ranked, Ranking, rank
from hardwon.store import entries, index, projects
from hardwon.store.engine.database import Tx

MAX_LIMIT = 1000
MAX_OFFSET = 10_000
KEYWORDS_ONLY = "Searched by keywords only, because the embedding model is not available. `hardwon sync` says why."
# A backlog this small is what was just written, and is embedded before searching.
_JUST_WRITTEN = 8
_MOST_LEFT_OUT = 5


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


def _workspaces(ws: Workspace, project: str | None) -> dict[str | None, Workspace]:
    """By the name that their results carry."""
    if not project:
        return {None: ws}
    store, caller = ws.db.store, {"author": ws.db.author, "env": ws.env, "clock": ws.db.clock}
    if project.strip().lower() == "all":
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
    items = load(tx, [ref]) if ref else entries.by_node_id(tx, [query.strip("[]")] if len(query) < 200 else [])
    return [
        Ranked(each.marked(each.withheld) if each.withheld else each, 2 * EXACT, 2 * EXACT, "asked for by id")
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
        marks=ranked.vetted.marks,
        project=project,
        explanation=ranked.explanation if explain else None,
    )


def _in_project(
    ws: Workspace, tx: Tx, asked: Query, only: index.Filter, scope: str | None, wanted: int
) -> tuple[Ranking, str | None]:
    def ranking_in(period: str) -> Ranking:
        return rank(tx, ws.checkout, asked, replace(only, since=scopes.start_of(period, tx.now)), wanted)

    named = _named(ws, tx, asked.text)
    if named and not asked.text.isdigit():
        return Ranking(named, []), None
    ranking, widened = (ranking_in(scope), None) if scope else scopes.recent_first(ranking_in, ws.settings.search_scope)
    rest = [each for each in ranking.served if not named or each.ref != named[0].ref]
    return Ranking(named + rest, ranking.withheld), widened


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
) -> Found:
    """`type` is all, knowledge (entries only) or an entry type. A `scope` is strict; without one, search may widen."""
    check_page(limit, offset, MAX_LIMIT, MAX_OFFSET)
    query, scope, end = _plain(query), scopes.checked(scope) if scope else None, offset + limit
    only, places = _filter(type, entry_type, current_only), _workspaces(ws, project)
    results: list[tuple[float, Result]] = []
    left_out: list[LeftOut] = []
    widened, total = None, 0
    for name, place in places.items():
        _catch_up(place)
        with place.db.read() as tx:
            asked = _question(place, tx, query)
            ranking, why = _in_project(place, tx, asked, only, scope, end + 1)
            # Every project has a first place, so across projects the raw strength of a match counts too.
            results += [
                (each.score * each.strength if name else -at, _result(each, asked, tx, name, explain))
                for at, each in enumerate(ranking.served[0 if name else offset : end])
            ]
        widened, total = widened or why, total + len(ranking.served)
        left_out += _left_out(ranking, end) if explain and place is next(iter(places.values())) else []
    page = [result for _, result in sorted(results, key=lambda pair: -pair[0])][0 if None in places else offset :]
    model = embed.embedder_of(ws)
    notes = [f"Widened from the last {ws.settings.search_scope} to all time: {widened}."] if widened else []
    return Found(
        query=" ".join(views(query)),
        results=tuple(page[:limit]),
        scope=scope or ("all" if widened else ws.settings.search_scope),
        widened=bool(widened),
        more=total > end,
        embedder=model.name if model else None,
        notes=tuple(notes if model else [*notes, KEYWORDS_ONLY]),
        left_out=tuple(left_out),
    )


def search_entries(
    ws: Workspace,
    query: str,
    entry_type: str | None = None,
    include_stale: bool = False,
    limit: int = 20,
    offset: int = 0,
) -> list[Entry]:
    """Active claims of any age, best first; with `include_stale`, also stale ones, evidence, notes and superseded."""
    check_page(limit, offset, MAX_LIMIT, MAX_OFFSET)
    only = replace(
        _filter("knowledge", entry_type, not include_stale),
        standings=("claim", "evidence", "retired") if include_stale else ("claim",),
    )
    _catch_up(ws)
    with ws.db.read() as tx:
        ranking, _ = _in_project(ws, tx, _question(ws, tx, _plain(query)), only, "all", offset + limit)
    found = [each.vetted.item for each in ranking.served]
    return [item for item in found if isinstance(item, Entry) and (include_stale or item.active)][offset:][:limit]
