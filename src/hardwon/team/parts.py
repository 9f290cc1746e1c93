"""A shared claim in the parts that can change apart, and how two changes to one part are settled."""

import hashlib
import json
from collections.abc import Iterable, Mapping

from hardwon.knowledge.deliberate import text_digest
from hardwon.team.wire import SharedClaim

TEXT = "text"
SUPERSESSION = "supersession"
PARTS: dict[str, tuple[str, ...]] = {
    TEXT: ("content", "facts"),
    SUPERSESSION: ("superseded_by", "supersession_reason"),
    **{
        name: (name,)
        for name in (
            *("node_id", "entry_type", "title", "tags", "paths", "anchors"),
            *("confidence", "pinned", "compiled", "last_relevant_at", "dismissed"),
        )
    },
}
# The fields of an entry that each part is made from.
ENTRY_FIELDS = PARTS | {"compiled": ("compiled_at",)}


def digest(value: object) -> str:
    return hashlib.sha256(json.dumps(value, sort_keys=True).encode()).hexdigest()[:16]


def digests(claim: SharedClaim) -> dict[str, str]:
    values = claim.model_dump(mode="json")
    found = {part: digest([values[name] for name in names]) for part, names in PARTS.items()}
    return found | {TEXT: text_digest(claim.content, (fact.text for fact in claim.facts))}


def differing(now: Mapping[str, str], then: Mapping[str, str]) -> set[str]:
    return {part for part in PARTS if now[part] != then.get(part)}


def with_parts(claim: SharedClaim, source: SharedClaim, parts: Iterable[str]) -> SharedClaim:
    return claim.model_copy(update={name: getattr(source, name) for part in parts for name in PARTS[part]})


def ours_stands(part: str, ours: SharedClaim, theirs: SharedClaim) -> bool:
    """Of a part that both sides changed. The server's stands, unless it would undo a step that only goes forward."""
    if part == TEXT:
        return digests(theirs)[TEXT] in ours.earlier and digests(ours)[TEXT] not in theirs.earlier
    if part == "last_relevant_at":
        return ours.last_relevant_at > theirs.last_relevant_at
    if part in ("dismissed", "compiled", "pinned", "node_id", SUPERSESSION):
        return not getattr(theirs, PARTS[part][0])
    return False
