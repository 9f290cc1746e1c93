"""What every kind of injection starts from and ends in, and the reasons for which an item is withheld."""

import os
import re
from collections.abc import Callable, Sequence, Set
from dataclasses import dataclass, field
from datetime import datetime
from functools import cached_property
from pathlib import Path
from typing import Literal

from hardwon.checkout import globs
from hardwon.checkout.repository import Checkout
from hardwon.model import Entry, Ref
from hardwon.recall.eligibility import Vetted, vet
from hardwon.recall.inject.already_said import Statements
from hardwon.recall.inject.block import Form, Note
from hardwon.recall.items import Item, load, said_at, title_of
from hardwon.recall.weights import FITTED, Weights
from hardwon.settings import Settings
from hardwon.store.engine.database import Tx
from hardwon.store.sessions import timeline
from hardwon.store.sessions.injections import Candidate
from hardwon.text.sentences import clip

# How long a hook waits for git. A slower answer is kept for the next firing.
PATIENCE = 0.15
SHOWN = "already shown in this session"
INJECTED = "injected"
# Among the labels of what a session has been shown, this one says that a person has prompted it.
PROMPTED = "prompted"
_WHOLE = 900
_WILDCARD = re.compile(r"[*?\[{].*")


@dataclass(frozen=True)
class Occasion:
    """One firing. `places` are the folders and files, relative to the root, that the agent is known to be working on.

    `forgot_at` is when the agent's context was last emptied of what this session had said.
    `contradictions` collects, by entry id, what must be queued for review once the reply has gone.
    `uncaptured` reads what the session has said since it was last captured.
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
    branch: str | None = None
    default_branch: str | None = None
    uncaptured: Callable[[], Sequence[str]] = tuple
    weights: Weights = FITTED

    @property
    def own_branch(self) -> str | None:
        """The branch, if it is one piece of work, which the default branch is not."""
        return None if self.branch == self.default_branch else self.branch

    @cached_property
    def sessions_left_out(self) -> tuple[str, ...]:
        """This session, and the runs of jobs that would bury what people said."""
        return self.session_id, *timeline.of(self.tx).earlier_runs

    def remembers(self, item: Item) -> bool:
        """Whether an entry was learnt in this session, so lately that the agent still has it before it."""
        sources = item.sources if isinstance(item, Entry) and self.session_id else ()
        times = [source.time for source in sources if source.session == self.session_id]
        return any(self.forgot_at is None or time > self.forgot_at for time in times)

    def vet(self, items: Sequence[Item]) -> dict[Ref, Vetted]:
        return vet(self.tx, self.checkout, items, PATIENCE) if items else {}


@dataclass(frozen=True)
class Choice:
    """`reason` says why there are no notes, or only a pointer. `seen` is what else counts as shown from now on."""

    notes: Sequence[Note] = ()
    candidates: Sequence[Candidate] = ()
    reason: str = ""
    floor: float | None = None
    seen: frozenset[str] = frozenset()
    form: Form = "notes"


@dataclass(frozen=True)
class Objection:
    """Why an item may not be injected, however well it matches. `text` is for the log."""

    kind: Literal["rejected", "confined", "contradicts", "repeats", "unserved", "own"]
    text: str

    @property
    def takes_back(self) -> bool:
        """Whether the same words must not be quoted from a conversation either."""
        return self.kind in ("rejected", "confined", "contradicts")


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
    return tuple(f"{name}/" if is_folder(name) else name for name in (*named, here) if name and name != ".")


def _may_apply(paths: Sequence[str], places: Sequence[str]) -> bool:
    """With nothing to go by, a confined rule is served, and says where it applies."""
    if not (paths and places) or any(globs.matches(paths, place) for place in places):
        return True
    wanted = [glob.removeprefix("./").lstrip("/") for glob in paths if not glob.startswith("!")]
    stems = [_WILDCARD.sub("", glob) if "/" in glob.rstrip("/") else "" for glob in wanted]
    folders = [place for place in places if place.endswith("/")]
    return any(stem.startswith(folder) or folder.startswith(stem) for stem in stems for folder in folders)


def _against_instructions(occasion: Occasion, entry: Entry) -> Objection | None:
    if not occasion.instructions.each or entry.facts:
        return None
    own = Statements(tuple(each for each in Statements.of(entry.content, entry.label).each[:12] if each.terms))
    for each in own.each:
        if other := occasion.instructions.contradicted_by(each.text, each.terms):
            occasion.contradictions[entry.id] = f'{other.where} says: "{clip(other.text, 200)}"'
            return Objection("contradicts", f"contradicts {other.where}")
    repeated = occasion.instructions.repeats_all(own)
    return Objection("repeats", f"already in {repeated.where}") if repeated else None


def objection_to(occasion: Occasion, vetted: Vetted) -> Objection | None:
    item = vetted.item
    if reason := vetted.withheld or vetted.doubted:
        is_rejected = vetted.doubted or (isinstance(item, Entry) and (item.dismissed or item.superseded_by))
        return Objection("rejected" if is_rejected else "unserved", reason)
    if not isinstance(item, Entry):
        return None
    if item.entry_type not in occasion.settings.knowledge_types:
        return Objection("unserved", f"knowledge_types leaves out {item.entry_type}")
    if not _may_apply(item.paths, occasion.places):
        return Objection("confined", f"confined to {', '.join(item.paths[:3])}")
    return _against_instructions(occasion, item)


def objection(occasion: Occasion, vetted: Vetted) -> str | None:
    """The objection to an item as a verdict for the log, if there is one."""
    found = objection_to(occasion, vetted)
    return found.text if found else None


def labels_of(vetted: Vetted) -> tuple[str, ...]:
    """What is said beside a note."""
    paths = vetted.item.paths if isinstance(vetted.item, Entry) else ()
    return (*vetted.labels, f"only for {', '.join(paths[:3])}") if paths else vetted.labels


def whole_note(vetted: Vetted) -> Note:
    """An entry that is shown as it was written. Most titles are only the start of the text, and are not said twice."""
    item = vetted.item
    title, content = title_of(item), clip(item.content if isinstance(item, Entry) else item.reply, _WHOLE)
    if content.startswith(title.rstrip("….")):
        return Note(item, content, labels_of(vetted), (), frozenset({item.label}))
    return Note(item, title, labels_of(vetted), (content,), frozenset({item.label}))


def with_conflicting(occasion: Occasion, vetted: Vetted) -> list[Vetted]:
    """An entry and those in conflict with it, the newest first. One side alone would pass for settled."""
    others = occasion.vet(list(load(occasion.tx, (Ref("entry", other) for other in vetted.conflicting)).values()))
    sides = [vetted, *(other for other in others.values() if not objection(occasion, other))]
    return sorted(sides, key=lambda side: said_at(side.item), reverse=True)
