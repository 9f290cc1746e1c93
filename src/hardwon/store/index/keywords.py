"""Keyword look-up: FTS5 on SQLite and a GIN index on PostgreSQL, both holding our tokeniser's terms.

Every term is stored behind a short tag of its project, so a search never reads another project's postings.
"""

import math
import zlib
from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import lru_cache

from sqlalchemy import (
    ARRAY,
    ColumnElement,
    Double,
    Integer,
    Select,
    Text,
    bindparam,
    column,
    func,
    literal_column,
    select,
    table,
    text,
)

from hardwon.model import Ref
from hardwon.store.engine.database import Tx
from hardwon.store.engine.sql import in_batches
from hardwon.store.index.filters import Filter, Hit, conditions
from hardwon.store.tables.index import documents

MAX_TERMS = 48
_MAX_REMEMBERED = 50_000
# Counting a term reads all its postings. From this many on, the count is kept until the project grows by a tenth.
_COMMON = 40

_keywords = table("keywords", column("rowid"), column("terms"))
_SIZE = select(func.count()).where(documents.c.project_id == bindparam("project"))
_COUNTS = {
    "sqlite": text("SELECT term, doc FROM keywords_vocabulary WHERE term IN :terms").bindparams(
        bindparam("terms", expanding=True)
    ),
    "postgresql": text(
        "SELECT term, (SELECT count(*) FROM keywords WHERE terms @@ quote_literal(term)::tsquery)"
        " FROM unnest(CAST(:terms AS text[])) AS term"
    ),
}
_OF_ITEMS = {
    dialect: text(
        f"SELECT item_id, {terms} FROM documents CROSS JOIN keywords"
        " WHERE keywords.rowid = documents.id AND project_id = :project AND kind = :kind AND item_id IN :items"
    ).bindparams(bindparam("items", expanding=True))
    for dialect, terms in (("sqlite", "terms"), ("postgresql", "array_to_string(tsvector_to_array(terms), ' ')"))
}
# PostgreSQL's own ranking knows nothing of rarity, so the weights are ours: BM25, with each term counted once.
_WEIGHED = text(
    "SELECT rowid, sum(weight) * 2.2 / (1.3 + 0.9 * min(length(terms)) / 30.0) AS score"
    " FROM unnest(:terms, :weights) AS asked (term, weight), LATERAL"
    " (SELECT rowid, terms FROM keywords WHERE terms @@ quote_literal(term)::tsquery OFFSET 0) AS held GROUP BY rowid"
)

_sizes: dict[str, tuple[int, int]] = {}
_common: dict[tuple[str, str], tuple[int, int]] = {}


def _tag(project_id: str) -> str:
    code = zlib.crc32(project_id.encode())
    return "".join("0123456789abcdefghijklmnopqrstuv"[code >> shift & 31] for shift in (0, 5, 10, 15))


def add(tx: Tx, terms_by_document: Mapping[int, Sequence[str]]) -> None:
    tag = _tag(tx.project_id)
    if tx.conn.dialect.name == "sqlite":
        statement = "INSERT INTO keywords (rowid, terms) VALUES (?, ?)"
    else:
        statement = "INSERT INTO keywords VALUES (%s, array_to_tsvector(string_to_array(%s, ' ')))"
    rows = [(id_, tag + f" {tag}".join(terms)) for id_, terms in sorted(terms_by_document.items())]
    if rows:
        tx.conn.exec_driver_sql(statement, rows)
    count_afresh(tx)


def count_afresh(tx: Tx) -> None:
    """Have `size` count again. The revision alone does not tell of a change within one transaction."""
    _sizes.pop(tx.project_id, None)


def size(tx: Tx) -> int:
    """How many items the project has in the index."""
    revision, count = _sizes.get(tx.project_id, (-1, 0))
    if revision != tx.revision:
        count = tx.conn.execute(_SIZE, {"project": tx.project_id}).scalar_one()
        _sizes[tx.project_id] = tx.revision, count
    return count


def frequencies(tx: Tx, terms: Iterable[str]) -> dict[str, int]:
    """In how many of the project's items each term occurs."""
    found, total, tag = dict.fromkeys(terms, 0), size(tx), _tag(tx.project_id)
    unknown = []
    for term in found:
        count, then = _common.get((tx.project_id, term), (0, 0))
        if count and abs(total - then) <= total / 10:
            found[term] = count
        else:
            unknown.append(tag + term)
    if len(_common) > _MAX_REMEMBERED:
        _common.clear()
    for batch in in_batches(unknown):
        for tagged, count in tx.conn.execute(_COUNTS[tx.conn.dialect.name], {"terms": batch}).all():
            term = tagged.removeprefix(tag)
            found[term] = count
            if count >= _COMMON:
                _common[tx.project_id, term] = count, total
    return found


def _affordable(counts: Mapping[str, int], postings: int) -> list[str]:
    """The rarest terms, as many as have at most `postings` occurrences in all.

    They decide the ranking, while the common ones would take nearly all the time.
    """
    chosen: list[str] = []
    present = [term for term in counts if counts[term]]
    for term in sorted(present, key=lambda term: counts[term])[:MAX_TERMS]:
        postings -= counts[term]
        if chosen and postings < 0:
            break
        chosen.append(term)
    return chosen


@lru_cache(maxsize=128)
def _ranking(on_sqlite: bool, shape: Filter) -> Select[str, int, float]:
    score: ColumnElement[float]
    if on_sqlite:
        score = (-literal_column("bm25(keywords)", Double[float]())).label("score")
        joined = _keywords.join(documents, documents.c.id == _keywords.c.rowid + 0)
        found = [_keywords.c.terms.match(bindparam("terms"))]
    else:
        given = bindparam("terms", type_=ARRAY(Text)), bindparam("weights", type_=ARRAY(Double))
        weighed = _WEIGHED.bindparams(*given).columns(rowid=Integer, score=Double).subquery()
        score, joined, found = weighed.c.score, weighed.join(documents, documents.c.id == weighed.c.rowid), []
    query = select(documents.c.kind, documents.c.item_id, score).select_from(joined).where(*found, *conditions(shape))
    return query.order_by(text("score DESC"), documents.c.id.desc()).limit(bindparam("most"))


def matching(
    tx: Tx, terms: Iterable[str] | Mapping[str, int], only: Filter, limit: int, postings: int = 30_000
) -> list[Hit]:
    """The items that share most with `terms`, by BM25, best first. `terms` may be the result of `frequencies`.

    `postings` bounds the work: past it, the commonest terms are left out.
    """
    counts = terms if isinstance(terms, Mapping) else frequencies(tx, terms)
    if not (chosen := _affordable(counts, postings)):
        return []
    on_sqlite, tagged = tx.conn.dialect.name == "sqlite", [_tag(tx.project_id) + term for term in chosen]
    asked: dict[str, object] = {"most": limit, "terms": " OR ".join(f'"{term}"' for term in tagged)}
    if not on_sqlite:
        asked |= {"terms": tagged, "weights": [math.log(1 + size(tx) / counts[term]) for term in chosen]}
    rows = tx.conn.execute(_ranking(on_sqlite, only.shape), only.values(tx) | asked)
    return [Hit(Ref(kind, item_id), score) for kind, item_id, score in rows]  # type: ignore[arg-type]


def _tagged_terms(tx: Tx, refs: Iterable[Ref]) -> Iterator[tuple[Ref, str]]:
    wanted = list(refs)
    for kind in {ref.kind for ref in wanted}:
        for ids in in_batches(ref.id for ref in wanted if ref.kind == kind):
            asked = {"project": tx.project_id, "kind": kind, "items": ids}
            for item_id, tagged in tx.conn.execute(_OF_ITEMS[tx.conn.dialect.name], asked).all():
                yield Ref(kind, item_id), tagged


def terms_of_items(tx: Tx, refs: Iterable[Ref]) -> dict[Ref, frozenset[str]]:
    """The terms under which these items are indexed. Reading them is far quicker than making them from the text."""
    tag = _tag(tx.project_id)
    found = {}
    for ref, tagged in _tagged_terms(tx, refs):
        terms = tagged.removeprefix(tag)
        found[ref] = frozenset(terms.split(f" {tag}") if terms else ())
    return found


def which_terms(tx: Tx, refs: Iterable[Ref], terms: Iterable[str]) -> dict[Ref, frozenset[str]]:
    """Which of a few terms each of these items is indexed under."""
    tag, found = _tag(tx.project_id), {}
    sought = {term: f" {tag}{term} " for term in terms}
    for ref, tagged in _tagged_terms(tx, refs):
        padded = f" {tagged} "
        found[ref] = frozenset(term for term, text in sought.items() if text in padded)
    return found


def documents_with_terms(tx: Tx) -> int:
    joined = documents.join(_keywords, documents.c.id == _keywords.c.rowid)
    return tx.conn.scalar(select(func.count()).select_from(joined).where(documents.c.project_id == tx.project_id)) or 0
