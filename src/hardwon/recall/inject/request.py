"""What every kind of injection starts from and ends in, and the reasons for which an item is held back."""

import os
import re
from collections.abc import Sequence, Set
from dataclasses import dataclass, field
from datetime import datetime
from pathlib import Path

from hardwon.checkout import globs
from hardwon.checkout.repository import Checkout
from hardwon.model import Entry, Ref
from hardwon.recall.eligibility import Vetted, vet
from hardwon.recall.inject.already_said import Statements
from hardwon.recall.inject.block import Note
from hardwon.recall.items import Item, load, said_at, title_of
from hardwon.settings import Settings
from hardwon.store.engine.database import Tx
from hardwon.store.sessions.injections import Candidate
from hardwon.text.sentences import clip

# How long a hook waits for git. A slower answer is kept for the next firing.
PATIENCE = 0.15
SHOWN = "already shown in this session"
INJECTED = "injected"
_WHOLE = 900
_WILDCARD = re.compile(r"[*?\[{].*")


@dataclass(frozen=True)
class Occasion:
    """One firing. `places` are the folders and files, relative to the root, that the agent is known to be working on.

    `forgot_at` is when the agent's context was last emptied of what this session had said.
    `contradictions` collects, by entry id, what must be queued for review once the reply has gone.
    """

    tx: Tx
    checkout: Checkout | None
    settings: Settings
    session_id: str
    shown: Set[str]
    instructions: Statements
    places: tuple[str, ...] = ()
    forgot_at: datetime | None = None
    contradictions: dict[int, str] = field(default_factory=dict)

    def remembers(self, item: Item) -> bool:
        """Whether an entry was learnt in this session, so lately that the agent still has it before it."""
        sources = item.sources if isinstance(item, Entry) and self.session_id else ()
        times = [source.time for source in sources if source.session == self.session_id]
        return any(self.forgot_at is None or time > self.forgot_at for time in times)

    def vet(self, items: Sequence[Item]) -> dict[Ref, Vetted]:
        return vet(self.tx, self.checkout, items, PATIENCE) if items else {}


@dataclass(frozen=True)
class Choice:
    """`reason` says why there are no notes. `seen` is what else counts as shown from now on."""

    notes: Sequence[Note] = ()
    candidates: Sequence[Candidate] = ()
    reason: str = ""
    floor: float | None = None
    seen: frozenset[str] = frozenset()


def places_of(checkout: Checkout | None, directory: Path | None, prompt: str = "") -> tuple[str, ...]:
    """The agent's folder and the repository's paths that the prompt names. Folders end in a slash."""
    if checkout is None:
        return ()

    def is_folder(name: str) -> bool:
        # Unlike Path.is_dir, this takes a name that is too long or holds a NUL for no folder.
        return bool(name.strip(".")) and os.path.isdir(checkout.root / name)  # noqa: PTH112

    words = [
        word.strip("@`'\"(),:;?!").removeprefix("./").rstrip("./") for word in prompt[:4000].split() if "/" in word
    ]
    named = [word for word in words[:8] if is_folder(word.split("/")[0])]
    here = checkout.relative(directory) if directory and directory != checkout.root else None
    return tuple(name + "/" * is_folder(name) for name in (*named, here) if name and name != ".")


def _may_apply(paths: Sequence[str], places: Sequence[str]) -> bool:
    """With nothing to go by, a confined rule is served, and says where it applies."""
    if not (paths and places) or any(globs.matches(paths, place) for place in places):
        return True
    wanted = [glob.removeprefix("./").lstrip("/") for glob in paths if not glob.startswith("!")]
    stems = [_WILDCARD.sub("", glob) if "/" in glob.rstrip("/") else "" for glob in wanted]
    folders = [place for place in places if place.endswith("/")]
    return any(stem.startswith(folder) or folder.startswith(stem) for stem in stems for folder in folders)


def _against_instructions(occasion: Occasion, entry: Entry) -> str | None:
    if not occasion.instructions.each or entry.facts:
        return None
    own = [each for each in Statements.of(entry.content, entry.label).each[:12] if each.terms]
    for each in own:
        if other := occasion.instructions.contradicted_by(each.text, each.terms):
            occasion.contradictions[entry.id] = f'{other.where} says: "{clip(other.text, 200)}"'
            return f"contradicts {other.where}"
    repeats = [occasion.instructions.repeated_by(each.text, each.terms) for each in own]
    return f"already in {repeats[0].where}" if repeats and repeats[0] and all(repeats) else None


def objection(occasion: Occasion, vetted: Vetted) -> str | None:
    """Why an item may not be injected, however well it matches."""
    item = vetted.item
    if reason := vetted.withheld or vetted.doubted:
        return reason
    if not isinstance(item, Entry):
        return None
    if item.entry_type not in occasion.settings.knowledge_types:
        return f"knowledge_types leaves out {item.entry_type}"
    if not _may_apply(item.paths, occasion.places):
        return f"confined to {', '.join(item.paths[:3])}"
    return _against_instructions(occasion, item)


def marks_of(vetted: Vetted) -> tuple[str, ...]:
    paths = vetted.item.paths if isinstance(vetted.item, Entry) else ()
    return (*vetted.marks, f"only for {', '.join(paths[:3])}") if paths else vetted.marks


def whole_note(vetted: Vetted) -> Note:
    """An entry that is shown as it was written. Most titles are only the start of the text, and are not said twice."""
    item = vetted.item
    title, content = title_of(item), clip(item.content if isinstance(item, Entry) else item.reply, _WHOLE)
    if content.startswith(title.rstrip("….")):
        return Note(item, content, marks_of(vetted), (), frozenset({item.label}))
    return Note(item, title, marks_of(vetted), (content,), frozenset({item.label}))


def with_rivals(occasion: Occasion, vetted: Vetted) -> list[Vetted]:
    """An entry and those that dispute it, the newest first. One side alone would pass for settled."""
    rivals = occasion.vet(list(load(occasion.tx, (Ref("entry", rival) for rival in vetted.rivals)).values()))
    sides = [vetted, *(rival for rival in rivals.values() if not objection(occasion, rival))]
    return sorted(sides, key=lambda side: said_at(side.item), reverse=True)
