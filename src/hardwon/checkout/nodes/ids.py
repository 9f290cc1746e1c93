"""The names that claims go by in git."""

import hashlib
import re
import unicodedata
from collections.abc import Container, Iterable
from dataclasses import replace

from hardwon.checkout.links import without_numbers
from hardwon.checkout.local_paths import path_remover
from hardwon.checkout.nodes.folder import list_nodes, stem_of
from hardwon.checkout.repository import Checkout
from hardwon.model import ENTRY_TYPES, Entry, NodeKind
from hardwon.store import nodes
from hardwon.store.engine.database import Tx
from hardwon.text.plain import title_of

_SLUG_BYTES = 60
_ID = re.compile(r"\w[\w.-]{0,149}")
_REDACTED = re.compile(r"\[REDACTED:[^\]]*\]")
_DEVICE = re.compile(r"(?:con|prn|aux|nul|com[0-9]|lpt[0-9])(?:\..*)?", re.IGNORECASE)


def is_node_id(text: str) -> bool:
    """Whether a text can be a file's name on every system, and cannot lead out of its folder."""
    return bool(_ID.fullmatch(text)) and ".." not in text and not _DEVICE.fullmatch(text)


def node_id_for(kind: NodeKind, title: str) -> str:
    """The id `<kind>-<slug of the title>`. Accents are dropped, and other scripts stay."""
    bare = re.sub(r"(?<=[a-z])[\u0300-\u036f]+|['’]", "", unicodedata.normalize("NFKD", title).casefold())
    slug = "-".join(re.findall(r"[^\W_]+", unicodedata.normalize("NFC", bare)))
    if len(slug.encode()) > _SLUG_BYTES:
        cut = slug.encode()[: _SLUG_BYTES + 1].decode(errors="ignore")
        slug = cut.rpartition("-")[0] or cut[:-1]
    return f"{kind}-{slug or 'untitled'}"


def uid_for(node_id: str) -> str:
    """The uid of a node that names none, the same on every machine."""
    return hashlib.sha256(f"node:{node_id}".encode()).hexdigest()[:32]


def unused_id(wanted: str, uid: str, taken: Container[str]) -> str:
    """The id `wanted`, with a suffix if it is taken.

    The suffix comes from the uid, since two branches that each counted would both choose `-2`.
    """
    mark = hashlib.sha256(uid.encode()).hexdigest()
    choices = (wanted, *(f"{wanted}-{mark[:length]}" for length in (4, 8, 16)))
    return next((choice for choice in choices if choice not in taken), f"{wanted}-{mark}")


def taken_ids(tx: Tx, checkout: Checkout | None) -> set[str]:
    """The node ids of all entries and files, in lower case, as macOS and Windows compare file names."""
    files = list_nodes(checkout).files if checkout else {}
    return {node_id.lower() for node_id in (*nodes.node_ids(tx), *map(stem_of, files))}


def with_node_ids(tx: Tx, checkout: Checkout | None, claims: Iterable[Entry]) -> list[Entry]:
    """The claims, each with a node id that it keeps for good once the caller has saved it."""
    named = list(claims)
    if all(claim.node_id for claim in named):
        return named
    taken = taken_ids(tx, checkout) | {claim.node_id for claim in named if claim.node_id}
    remove = path_remover(checkout) if checkout else str
    for index, claim in enumerate(named):
        if not claim.node_id:
            # A title that was cut from the content may end in the middle of a path.
            title = title_of(remove(claim.content)) if claim.title == title_of(claim.content) else remove(claim.title)
            title = without_numbers(tx, _REDACTED.sub("", tx.redactor(title) if tx.redactor.terms else title))
            node_id = unused_id(node_id_for(ENTRY_TYPES[claim.entry_type].kind, title), claim.uid, taken)
            taken.add(node_id)
            named[index] = replace(claim, node_id=node_id)
    return named
