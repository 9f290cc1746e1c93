"""A node file's text, and the claim that it states."""

import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from datetime import datetime
from typing import Any, TypeVar

from hardwon.checkout import frontmatter
from hardwon.checkout.nodes import values as node_values
from hardwon.checkout.nodes.folder import stem_of
from hardwon.checkout.nodes.ids import is_node_id, node_id_for
from hardwon.checkout.problems import bad_file, line_of
from hardwon.checkout.yaml_text import merge_in
from hardwon.model import ENTRY_TYPES, MAX_ENTRY_BYTES, Anchor, EntryType, Fact, NodeKind
from hardwon.text.plain import title_of

T = TypeVar("T")

SCHEMA_VERSION = 1

_HEADING = re.compile(r"\s*#[ \t]+(.+)\n*")
_FACTS = re.compile(r"(?:\A|\n)## Facts[ \t]*\n\s*+((?:[0-9]{1,6}\. .+\n(?:   .*\n)*+(?:[ \t]*\n)*+)++)\Z")
_FACT = re.compile(r"^([0-9]+)\. (.+(?:\n   .*)*)", re.MULTILINE)
# Set where the text quotes an unresolved merge. Its markers are then indented by a space, so that nobody is misled.
_MARKERS_INDENTED = "markers_indented"
_MARKER = r" *(?:<{7}|\|{7}|={7}|>{7})(?: .*)?$"


@dataclass(frozen=True)
class Node:
    """What a node file states.

    `content` is its body, without a heading that repeats the title or the list of `facts`.
    """

    id: str
    title: str
    entry_type: EntryType
    content: str
    summary: str = ""
    confidence: float = 0.7
    tags: tuple[str, ...] = ()
    derived_from: tuple[str, ...] = ()
    relates_to: tuple[str, ...] = ()
    uid: str | None = None
    facts: tuple[Fact, ...] = ()
    created_at: datetime | None = None
    last_relevant_at: datetime | None = None
    pinned: bool = False
    anchors: tuple[Anchor, ...] = ()
    paths: tuple[str, ...] = ()
    superseded_by: str | None = None
    supersession_reason: str | None = None

    @property
    def kind(self) -> NodeKind:
        return ENTRY_TYPES[self.entry_type].kind


def parse(text: str, path: str) -> Node:
    """Read a node file's text. Errors give `path` and the line.

    What the front matter leaves out is told from the path and the body.
    """
    if "\0" in text:
        raise bad_file(path, 1, "is not text.", "Save it as UTF-8.")
    document = frontmatter.parse(text, path, as_text=True)
    values = {frontmatter.plain_key(key): value for key, value in document.values.items()}

    def read(key: str, reader: Callable[[Any], T]) -> T:
        try:
            return reader(values.get(key, ""))
        except ValueError as error:
            raise bad_file(path, line_of(text, rf"^\s*{key.replace('_', '.')}\s*:"), f"{key} {error}.") from None

    read("schema_version", _check_schema)
    uid, title, summary = (
        read("uid", node_values.uid),
        read("title", node_values.line),
        read("summary", node_values.line),
    )
    body = document.body
    if read(_MARKERS_INDENTED, node_values.switch):
        body = re.sub(rf"(?m)^ (?={_MARKER})", "", body)
    title, content, facts = _split_body(body, title, ours=uid is not None)
    if uid and content and title == summary:
        # We made both from the first sentence. Whoever edits the body should not have to repeat that twice above it.
        title = summary = title_of(content)
    content = content or summary or title
    if not content:
        raise bad_file(path, 1, "says nothing.", "Write the claim below the front matter, or delete the file.")
    if sum(len(part.encode()) for part in (content, *(fact.text for fact in facts))) > MAX_ENTRY_BYTES:
        raise bad_file(
            path, 1, f"its text is larger than {MAX_ENTRY_BYTES // 1024} KB.", "Split it, or make it a page."
        )
    entry_type = _entry_type(read("entry_type", node_values.entry_type), read("kind", node_values.kind), path)
    return Node(
        id=read("id", _node_id) or _id_from_name(path, ENTRY_TYPES[entry_type].kind),
        title=(title or title_of(content))[:300],
        entry_type=entry_type,
        content=content,
        summary=summary,
        confidence=read("confidence", node_values.confidence),
        tags=read("tags", node_values.tags),
        derived_from=read("derived_from", node_values.words),
        relates_to=read("relates_to", node_values.words),
        uid=uid,
        facts=facts,
        created_at=read("created_at", node_values.time),
        last_relevant_at=read("last_relevant_at", node_values.time),
        pinned=read("pinned", node_values.switch),
        anchors=read("anchors", node_values.anchors),
        paths=read("paths", node_values.words),
        superseded_by=read("superseded_by", _node_id),
        supersession_reason=read("supersession_reason", node_values.line) or None,
    )


def _check_schema(value: object) -> None:
    if not (number := re.fullmatch(r"v?([0-9]{1,9})(?:[.,][0-9]+)?", node_values.line(value) or "1")):
        raise ValueError("must be a number")
    if int(number[1]) > SCHEMA_VERSION:
        raise ValueError(f"is {number[1]}, and this hardwon reads up to {SCHEMA_VERSION}. Upgrade hardwon")


def _node_id(value: object) -> str | None:
    while isinstance(value, list) and len(value) == 1:  # YAML reads an unquoted [[link]] as lists.
        value = value[0]
    node_id = node_values.line(value).strip("[]")
    if node_id and not is_node_id(node_id):
        raise ValueError("must be letters, digits and hyphens, like practice-use-pnpm")
    return node_id or None


def _id_from_name(path: str, kind: NodeKind) -> str:
    stem = stem_of(path)
    return stem if stem.startswith(("practice-", "map-")) and is_node_id(stem) else node_id_for(kind, stem)


def _entry_type(named: EntryType | None, kind: NodeKind | None, path: str) -> EntryType:
    """The type that the file names, or else the usual one for its kind, which its path may tell."""
    if named:
        return named
    is_filed_as_map = "/map/" in path.lower() or stem_of(path).startswith("map-")
    if kind == "map" or (kind is None and is_filed_as_map):
        return "discovery"
    return "convention"


def _same_words(one: str, other: str) -> bool:
    return re.findall(r"\w+", one.casefold()) == re.findall(r"\w+", other.casefold())


def _split_body(body: str, title: str, ours: bool) -> tuple[str, str, tuple[Fact, ...]]:
    """The title, content and facts in a node's body. Only a node that we wrote has a list of facts."""
    heading = _HEADING.match(body)
    if heading and (not title or _same_words(heading[1], title)):
        title, body = title or heading[1].strip(), body[heading.end() :]
    body = body.strip()
    listed = _FACTS.search(body + "\n") if ours else None
    if not listed:
        return title, body, ()
    facts: list[Fact] = []
    number = 0
    for written_number, text in _FACT.findall(listed[1]):
        # A Markdown formatter may number every item 1.
        number = max(int(written_number), number + 1)
        facts.append(Fact(number, text.replace("\n   ", "\n").strip()))
    content = body[: listed.start()].strip() or "\n".join(fact.text for fact in facts)
    return title, content, tuple(facts)


def _body(node: Node) -> str:
    if not node.facts:
        return node.content
    listed = "\n".join(f"{fact.number}. " + fact.text.replace("\n", "\n   ") for fact in node.facts)
    return f"{node.content}\n\n## Facts\n\n{listed}"


def _written_body(node: Node, titled: bool = False) -> str:
    """The body as it must be written to be read back as it is."""
    body = _body(node).strip()
    heading = _HEADING.match(body)
    # A heading that repeats the title is not read as content, so content that begins with one needs another above it.
    if titled or (heading and _same_words(heading[1], node.title)):
        body = f"# {node.title}\n\n{body}"
    if not merge_in(body):
        return body
    indented = re.sub(rf"(?m)^(?={_MARKER})", " ", body)
    # White space at the start of a body is not kept.
    return f"# {node.title}\n\n{indented}" if indented.startswith(" ") else indented


def _front_matter(node: Node) -> dict[str, Any]:
    """Every key in its order, with None for those that are not set."""
    return {
        "schema_version": SCHEMA_VERSION,
        "id": node.id,
        "title": node.title,
        "kind": node.kind,
        "tags": node.tags,
        "derived_from": node.derived_from,
        "relates_to": node.relates_to,
        "confidence": node_values.level_of(node.confidence),
        "summary": node.summary,
        "uid": node.uid,
        "entry_type": node.entry_type,
        "created_at": node.created_at and node.created_at.replace(microsecond=0),
        "last_relevant_at": node.last_relevant_at and node.last_relevant_at.date(),
        "pinned": node.pinned or None,
        "anchors": [_set_only(vars(anchor)) for anchor in node.anchors] or None,
        "paths": node.paths or None,
        "superseded_by": node.superseded_by,
        "supersession_reason": node.supersession_reason,
        _MARKERS_INDENTED: True if merge_in(_body(node)) else None,
    }


def _set_only(values: Mapping[str, Any]) -> dict[str, Any]:
    return {key: value for key, value in values.items() if value is not None}


def render(node: Node) -> str:
    return frontmatter.render(_set_only(_front_matter(node)), _written_body(node))


def rewritten(text: str, path: str, node: Node) -> str:
    """The file changed only where it differs from `node`: other keys, comments and layout stay as they are."""
    old = parse(text, path)
    before, after = _front_matter(old), _front_matter(node)
    changes = {key: value for key, value in after.items() if value != before[key]}
    document = frontmatter.parse(text, path, as_text=True)
    heading = _HEADING.match(document.body)
    titled = bool(heading and _same_words(heading[1], old.title))
    body = None
    if (old.content, old.facts) != (node.content, node.facts) or (titled and old.title != node.title):
        body = _written_body(node, titled)
    if not changes and body is None:
        return text
    return frontmatter.updated(text, path, changes if document.values else _set_only(after), body)
