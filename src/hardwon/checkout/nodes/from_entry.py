"""What of an entry goes into its node: nothing personal, and nothing that only this store can make sense of."""

import re
from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from hardwon.checkout.links import portable
from hardwon.checkout.local_paths import path_remover
from hardwon.checkout.nodes import values
from hardwon.checkout.nodes.folder import NODES
from hardwon.checkout.nodes.format import Node
from hardwon.checkout.repository import Checkout
from hardwon.model import Entry, Fact
from hardwon.store.engine.database import Tx
from hardwon.text.plain import title_of

_MOST_SOURCES = 10


class Publisher:
    """Turns entries into nodes for one checkout."""

    def __init__(self, tx: Tx, checkout: Checkout) -> None:
        self._tx = tx
        self._without_local_paths = path_remover(checkout)

    def text(self, text: str) -> str:
        """The text as it may be committed: redacted, without this machine's paths, and with lasting links."""
        # A term may have been added to the settings since the entry was stored.
        text = self._tx.redactor(text) if self._tx.redactor.terms else text
        return portable(self._tx, self._without_local_paths(text)).replace("\r\n", "\n").replace("\r", "\n")

    def _line(self, text: str) -> str:
        return " ".join(self.text(text).split())

    def node(self, entry: Entry, successor: str | None, front_matter: Mapping[str, Any]) -> Node:
        content = self.text(entry.content)
        # A commit and a file of the repository are there for everyone to look up. A session is not.
        origins = (source.commit[:12] if source.commit else source.file or "" for source in entry.sources)
        shared = [name for name in origins if re.match(r"(?![A-Za-z]:)\w", name) and not name.startswith(NODES)]
        reason = self._line(entry.supersession_reason or "") if successor else ""
        node = Node(
            id=entry.node_id or "",
            title=title_of(content) if entry.title == title_of(entry.content) else self._line(entry.title),
            entry_type=entry.entry_type,
            content=content,
            summary=title_of(content),
            confidence=entry.confidence,
            tags=tuple(map(self._line, entry.tags)),
            derived_from=() if entry.origin == "memory" else tuple(dict.fromkeys(shared))[:_MOST_SOURCES],
            uid=entry.uid,
            facts=tuple(Fact(fact.number, self.text(fact.text)) for fact in entry.facts),
            created_at=entry.created_at,
            last_relevant_at=entry.last_relevant_at,
            pinned=entry.pinned,
            anchors=entry.anchors,
            paths=tuple(map(self._line, entry.paths)),
            superseded_by=successor,
            supersession_reason=reason or None,
        )
        return self.with_front_matter(node, front_matter)

    def with_front_matter(self, node: Node, keys: Mapping[str, Any]) -> Node:
        """The node with these keys. A new summary replaces the old one; sources and relations are added."""

        def extended(old: tuple[str, ...], key: str) -> tuple[str, ...]:
            return tuple(dict.fromkeys((*old, *map(self._line, values.words(list(keys.get(key) or ()))))))

        summary = self._line(keys.get("summary") or "")
        return replace(
            node,
            # One that equals the title would mark both as made from the body.
            summary=summary if summary not in ("", node.title) else node.summary,
            derived_from=extended(node.derived_from, "derived_from"),
            relates_to=extended(node.relates_to, "relates_to"),
        )
