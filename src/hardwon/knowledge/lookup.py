"""Finding an entry, fact or excerpt by any of the names that people and agents use for it."""

import re

from hardwon.errors import NotFound
from hardwon.model import PERSONAL, Entry, Excerpt, Ref
from hardwon.store import entries, excerpts
from hardwon.store.engine.database import Tx
from hardwon.text.plain import storable

_PERSONAL_ID = re.compile(r"[Pp][0-9]{1,9}")


def bare(name: str | int | Ref) -> str:
    return storable(str(name)).strip().removeprefix("[[").removesuffix("]]").strip()


def is_personal_id(name: str | int | Ref | None) -> bool:
    return name is not None and bool(_PERSONAL_ID.fullmatch(bare(name)))


def find(tx: Tx, name: str | int | Ref) -> Entry | Excerpt | None:
    """What `42`, `K042`, `K042.3`, `X017`, a node id or a uid names."""
    plain = bare(name)
    if tx.project_id == PERSONAL and is_personal_id(plain):
        return entries.get(tx, int(plain[1:]))
    if tx.project_id == PERSONAL and plain[:1] in "Kk":
        return None
    if ref := Ref.parse(plain):
        return entries.get(tx, ref.id) if ref.kind == "entry" else excerpts.get(tx, ref.id)
    by_node = entries.by_node_id(tx, {plain, plain.lower()})
    return by_node.get(plain) or by_node.get(plain.lower()) or entries.by_uid(tx, [plain]).get(plain)


def _missing(tx: Tx, what: str, hint: str) -> NotFound:
    if tx.project_id == PERSONAL:
        return NotFound(f"There is no {what} among your personal rules.", "`hardwon entries --personal` lists them.")
    return NotFound(f"There is no {what} in this project.", hint)


def entry(tx: Tx, name: str | int | Ref) -> Entry:
    found = find(tx, name)
    if isinstance(found, Excerpt):
        raise NotFound(f"{found.label} is an excerpt, not an entry.", "Use `hardwon add` to make an entry of it.")
    if found is None:
        raise _missing(tx, f"entry {bare(name)[:80]}", "`hardwon entries` lists them.")
    return found


def item(tx: Tx, name: str | int | Ref) -> tuple[Ref, Entry | Excerpt]:
    """An entry or excerpt, with a reference that keeps the fact number if the name has one."""
    found = find(tx, name)
    if found is None:
        raise _missing(tx, bare(name)[:80], "`hardwon search` gives ids.")
    ref = Ref.parse(bare(name)) or Ref("entry", found.id, personal=tx.project_id == PERSONAL)
    numbers = [fact.number for fact in found.facts] if isinstance(found, Entry) else []
    if ref.fact is not None and ref.fact not in numbers:
        raise NotFound(f"{found.label} has no fact {ref.fact}.", f"`hardwon detail {found.label}` shows what it has.")
    return ref, found
