"""Which folders are a project's, and which part of a session was therefore said in it."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from datetime import datetime
from enum import Enum, auto
from pathlib import Path

from hardwon.agents.events import Event, Rewound, Shown
from hardwon.checkout.git.identity import remote_of
from hardwon.checkout.repository import Checkout, repository_above


class Owner(Enum):
    """Whose a folder is."""

    PROJECT = auto()
    # A submodule is a project of its own, but agents step into one in the course of work on the repository around it.
    SUBMODULE = auto()
    OTHER_REPOSITORY = auto()
    NOBODY = auto()


@dataclass(frozen=True)
class Territory:
    """`roots` are this clone's worktrees, and `former_roots` those that were removed or renamed.

    Any clone of one of the `remotes` is the project's too, unless it is one of the `strangers`: another project's.
    """

    roots: tuple[Path, ...]
    former_roots: tuple[Path, ...] = ()
    remotes: frozenset[str] = frozenset()
    strangers: frozenset[Path] = frozenset()
    env: Mapping[str, str] = field(default_factory=dict, repr=False)
    _owners: dict[str, Owner] = field(default_factory=dict, repr=False, compare=False)

    def owner_of(self, cwd: str | None) -> Owner:
        if not cwd:
            return Owner.NOBODY
        if cwd not in self._owners:
            self._owners[cwd] = self._find_owner(cwd)
        return self._owners[cwd]

    def _find_owner(self, cwd: str) -> Owner:
        if "\0" in cwd or not Path(cwd).is_absolute():
            return Owner.NOBODY
        try:
            place = Path(cwd).resolve()
            repository = repository_above(place, self.env)
        except (OSError, RuntimeError):
            return Owner.NOBODY
        for folder in (place, *place.parents):
            if folder in self.roots or folder in self.former_roots:
                return Owner.PROJECT
            if repository and folder == repository.root:
                return self._owner_of_repository(repository)
        return Owner.NOBODY

    def _owner_of_repository(self, repository: Checkout) -> Owner:
        git_dir = repository.git_dir
        if git_dir and git_dir != repository.root / ".git" and "modules" in git_dir.parts:
            outer = self.owner_of(str(repository.root.parent))
            if outer in (Owner.PROJECT, Owner.SUBMODULE):
                return Owner.SUBMODULE
        if repository.main_root not in self.strangers and self.remotes and remote_of(repository) in self.remotes:
            return Owner.PROJECT
        return Owner.OTHER_REPOSITORY


@dataclass(frozen=True)
class Share:
    """A project's part of one session.

    Of a session that began in the project, that is all but what was said in another repository. Of a visitor, which
    began elsewhere, it is what was said in the project. Before `not_before`, another repository was at this path.
    """

    territory: Territory
    is_visitor: bool = False
    not_before: datetime | None = None

    @property
    def may_be_empty(self) -> bool:
        return self.is_visitor or self.not_before is not None

    def includes(self, event: Event) -> bool:
        # These two only keep things from being learnt.
        if isinstance(event, Shown | Rewound):
            return True
        if self.not_before and event.at.time < self.not_before:
            return False
        owner = self.territory.owner_of(event.at.cwd)
        if self.is_visitor:
            return owner is Owner.PROJECT
        return owner is not Owner.OTHER_REPOSITORY
