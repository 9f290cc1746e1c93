"""A Markdown note, as people and other memory tools keep them, cut into entries that each stand alone."""

import re
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from datetime import UTC, datetime
from pathlib import PurePosixPath
from textwrap import dedent
from typing import Any

from markdown_it import MarkdownIt
from markdown_it.tree import SyntaxTreeNode

from hardwon.checkout import frontmatter
from hardwon.model import Draft, EntryType, Source
from hardwon.text import fences

_CONFIDENCE = 0.7
_LONGEST_ENTRY = 4000
# A list item with fewer words is part of its list, and no statement by itself.
_LEAST_WORDS = 6
_PARSER = MarkdownIt("commonmark").enable("table")

# By a note's type, an observation's category or a heading. The first that fits counts.
_TYPE_NAMES: dict[EntryType, re.Pattern[str]] = {
    "decision": re.compile(r"\b(decisions?|adr|choices?)\b"),
    "bug": re.compile(r"\b(bugs?|issues?|problems?|gotchas?|pitfalls?|troubleshooting|workarounds?)\b"),
    "convention": re.compile(r"\b(conventions?|rules?|style|guidelines?|feedback|preferences?|requirements?)\b"),
    "pattern": re.compile(r"\b(patterns?|techniques?)\b"),
    "dependency": re.compile(r"\b(dependenc(y|ies)|librar(y|ies)|integrations?|tech stack)\b"),
    "discovery": re.compile(r"\b(discover(y|ies)|facts?|reference|overview)\b"),
}
_ORDER = re.compile(r"\b(always|never|must|do not|don['’]t)\b|^(use|prefer|avoid|keep|run)\b", re.IGNORECASE)
_EMPTY_HEADINGS = ("", "observations", "notes", "relations", "memory", "readme")
_DECISION_HEADINGS = ("decision", "decision outcome")
_MARKER = re.compile(r"\s*(?:[-*+]|\d+[.)])\s+")
# An observation as basic-memory writes it: "[decision] Use cents #money".
_CATEGORY = re.compile(r"\[([A-Za-z][\w -]{1,30})\] +")
_LAST_TAGS = re.compile(r"(?: +#[A-Za-z][\w/-]*)+$")
# A line that only points to another note, as in an index or a list of relations.
_POINTER = re.compile(r"(?:\w+ )?\[\[[^\[\]]+\]\](?: \(.*\))?|\[[^\[\]]*\]\([^():]*\.md\)(?: *[-–—:].{0,150})?")
_COMMENT = re.compile(r"<!--(?:(?!-->).)*-->", re.DOTALL)


@dataclass(frozen=True)
class _Section:
    """`headings` run from the outermost to the section's own. `blocks` are its paragraphs, lists and code."""

    headings: tuple[str, ...]
    blocks: list[SyntaxTreeNode]


def _sections(body: str) -> list[_Section]:
    sections = [_Section((), [])]
    above: dict[str, str] = {}
    for block in SyntaxTreeNode(_PARSER.parse(body)).children:
        if block.type == "heading":
            above = {tag: text for tag, text in above.items() if tag < block.tag}
            above[block.tag] = block.children[0].content.strip("*: ")
            sections.append(_Section(tuple(above.values()), []))
        elif block.type != "hr":
            sections[-1].blocks.append(block)
    return sections


def _source_of(block: SyntaxTreeNode, lines: Sequence[str]) -> str:
    start, end = block.map or (0, 0)
    return "\n".join(lines[start:end]).rstrip()


def _item_text(item: str) -> str:
    """Without its marker. A line that was only wrapped is joined again."""
    first, _, rest = _MARKER.sub("", item, count=1).partition("\n")
    if fences.count(rest) or any(_MARKER.match(line) or not line.strip() for line in rest.splitlines()):
        return f"{first}\n{dedent(rest)}"
    return " ".join([first, *rest.split()]).strip()


def _thoughts(section: _Section, lines: Sequence[str]) -> Iterator[str]:
    """Each list item that is a statement, and the rest in runs. A list stays with the words that introduce it."""
    run = ""
    for block in section.blocks:
        text = _source_of(block, lines)
        if block.type == "bullet_list" and not run.endswith(":"):
            kept = []
            for item in (_source_of(child, lines) for child in block.children):
                said = _item_text(item)
                if _POINTER.fullmatch(said):
                    continue
                if _CATEGORY.match(said) or len(said.split()) >= _LEAST_WORDS:
                    yield said
                else:
                    kept.append(item)
            text = "\n".join(kept)
        if _COMMENT.fullmatch(text):
            continue
        if run and len(run) + len(text) > _LONGEST_ENTRY:
            yield run
            run = ""
        run = f"{run}\n\n{text}".strip()
    if re.search(r"\w", run):
        yield run


def _type_of(names: Sequence[str], text: str) -> EntryType:
    for name in names:
        for entry_type, pattern in _TYPE_NAMES.items():
            if pattern.search(name.lower().replace("_", " ")):
                return entry_type
    return "convention" if _ORDER.search(text) else "discovery"


def _words(value: object) -> tuple[str, ...]:
    listed = value if isinstance(value, list) else re.split(r",(?![^{]*\})", str(value or ""))
    return tuple(word for item in listed if (word := str(item).strip(" #\"'[]")))


def _written_at(values: Mapping[str, Any], otherwise: datetime) -> datetime:
    for key in ("modified", "updated", "date", "created"):
        with suppress(ValueError, OverflowError):
            time = datetime.fromisoformat(str(values.get(key, "")).strip())
            if time.year >= 1970:
                return time.astimezone(UTC) if time.tzinfo else time.replace(tzinfo=UTC)
    return otherwise


def _draft(thought: str, subject: str, names: Sequence[str], note: Draft) -> Draft:
    """`names` may tell its type, the nearest first. `note` has what all entries of the note share."""
    tags = note.tags
    if category := _CATEGORY.match(thought):
        thought, names = thought[category.end() :], [category[1], *names]
        if last := _LAST_TAGS.search(thought):
            thought, tags = thought[: last.start()], (*tags, *re.findall(r"#(\S+)", last[0]))
    draft = replace(note, entry_type=_type_of(names, thought), tags=tuple(dict.fromkeys(map(str.lower, tags))))
    if "\n" in thought:
        return replace(draft, content=thought, title=subject)
    return replace(draft, content=thought if subject.lower() in thought.lower() else f"{subject}: {thought}")


def drafts_in(text: str, name: str, modified_at: datetime) -> list[Draft]:
    """A decision record is one entry, as is a short note that describes itself. Any other has one for each thought."""
    values, body = frontmatter.parse_loosely(text, name)
    lines, sections = body.split("\n"), _sections(body)
    headings = [section.headings[-1] for section in sections[1:]]
    file_title = re.sub(r"[_-]+", " ", PurePosixPath(name).stem).strip().capitalize()
    title = str(values.get("title") or next(iter(headings), "") or file_title)
    kinds = [str(values.get(key) or "") for key in ("entry_type", "type", "category")]
    note = Draft(
        body.strip(),
        "discovery",
        "memory",
        tags=_words(values.get("tags")),
        paths=_words(values.get("globs") or values.get("paths")),
        confidence=_CONFIDENCE,
        source=Source(_written_at(values, modified_at), "agent", file=name),
    )
    # What an agent thinks of the person is not knowledge of the project.
    if values.get("type") == "user" or not note.content:
        return []
    if any(heading.lower() in _DECISION_HEADINGS for heading in headings) and len(body) <= 4 * _LONGEST_ENTRY:
        return [replace(note, entry_type="decision", title=title)]
    if values.get("name") and values.get("description") and len(body) <= _LONGEST_ENTRY:
        return [replace(note, entry_type=_type_of(kinds, body), title=str(values["description"]))]
    drafts: list[Draft] = []
    for section in sections:
        telling = (
            heading for heading in (*reversed(section.headings), title) if heading.lower() not in _EMPTY_HEADINGS
        )
        subject, names = next(telling, file_title), [*reversed(section.headings), *kinds, file_title]
        drafts += (_draft(thought, subject, names, note) for thought in _thoughts(section, lines))
    return drafts
