"""The fields that a claim and its node share, as JSON, so that the two can be compared field by field."""

from collections.abc import Mapping
from dataclasses import replace
from datetime import datetime
from typing import Any, TypeVar

from hardwon.checkout.nodes.format import Node
from hardwon.checkout.nodes.ids import uid_for
from hardwon.checkout.nodes.values import LEVELS, level_of
from hardwon.model import Anchor, Entry, Fact, Source

Claim = TypeVar("Claim", Entry, Node)
Says = Mapping[str, Any]

TEXT_FIELDS = ("title", "content", "facts")


def says_of(claim: Entry | Node) -> dict[str, Any]:
    """The shared fields of a claim or a node, as JSON values."""
    return {
        "title": claim.title,
        "content": claim.content,
        "facts": [[fact.number, fact.text] for fact in claim.facts],
        "entry_type": claim.entry_type,
        "tags": list(claim.tags),
        "paths": list(claim.paths),
        "anchors": [[anchor.path, anchor.symbol, anchor.digest, anchor.fact] for anchor in claim.anchors],
        "pinned": claim.pinned,
        "confidence": level_of(claim.confidence),
    }


def differences(says: Says, other: Says) -> dict[str, Any]:
    """The fields of `says` that have another value in `other`."""
    return {name: value for name, value in says.items() if other.get(name) != value}


def changes_text(fields: Says) -> bool:
    return any(name in fields for name in TEXT_FIELDS)


def saying(claim: Claim, fields: Says) -> Claim:
    """The claim with these fields."""
    values = dict(fields)
    for name in values.keys() & {"tags", "paths"}:
        values[name] = tuple(values[name])
    if "facts" in values:
        values["facts"] = tuple(Fact(*fact) for fact in values["facts"])
    if "anchors" in values:
        values["anchors"] = tuple(Anchor(*anchor) for anchor in values["anchors"])
    if "confidence" in values:
        values["confidence"] = LEVELS[values["confidence"]]
    return replace(claim, **values) if values else claim


def claim_in(node: Node, path: str, project_id: str, clock: datetime, now: datetime) -> Entry:
    """A node as a new claim, not yet redacted or numbered. `clock` stands in for the dates that it lacks."""
    relevant = min(node.last_relevant_at or clock, now)
    created = min(node.created_at or relevant, now)
    return Entry(
        id=0,
        uid=node.uid or uid_for(node.id),
        project_id=project_id,
        entry_type=node.entry_type,
        title=node.title,
        content=node.content,
        confidence=node.confidence,
        claim_class="claim",
        origin="node",
        created_at=created,
        updated_at=now,
        last_relevant_at=relevant,
        facts=node.facts,
        tags=node.tags,
        sources=(Source(created, "person", file=path),),
        anchors=node.anchors,
        paths=node.paths,
        pinned=node.pinned,
        compiled_at=now,
        supersession_reason=node.supersession_reason if node.superseded_by else None,
        node_id=node.id,
    )
