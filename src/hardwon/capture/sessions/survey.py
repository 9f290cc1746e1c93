"""Deciding which of the agents' transcripts are a project's, and keeping account of those that are passed over."""

import json
import re
from collections.abc import Iterable, Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from datetime import UTC, datetime
from enum import Enum, auto
from pathlib import Path

from hardwon.agents.events import Folders, Transcript
from hardwon.agents.records import opened
from hardwon.capture.sessions.reader import address_of
from hardwon.capture.sessions.territory import Owner, Share, Territory
from hardwon.checkout.git.commands import commits_present
from hardwon.checkout.git.identity import normalised_remote
from hardwon.checkout.repository import Checkout, enclosing_folders
from hardwon.errors import HardwonError
from hardwon.store import checkouts, projects
from hardwon.store.clones import folder_history
from hardwon.store.engine.database import Tx
from hardwon.store.sessions import transcripts

# The pattern starts at a rare letter, which lets the search skip through a large file.
_RECORDED_FOLDER = re.compile(rb'wd": ?("(?:[^"\\]|\\.){1,4096}")')
_BLOCK = 4 * 1024 * 1024
_OVERLAP = 8 * 1024


class Reason(Enum):
    """Why a session that might be the project's was not read."""

    OTHER_REMOTE = auto()
    SHARED_FOLDER = auto()
    FOLDER_ABOVE = auto()
    NO_FOLDER = auto()


@dataclass(frozen=True)
class Survey(Folders):
    """One search for a project's sessions, which the agents' finders are given.

    `taken_over` says since when the project has had each worktree's path, if another repository was there before.
    Other projects' transcripts are searched for visits only if they were written to after `last_survey`.
    """

    checkout: Checkout
    territory: Territory
    former_remotes: frozenset[str]
    taken_over: Mapping[Path, datetime]
    last_survey: datetime
    passed_over: dict[Path, Reason] = field(default_factory=dict)
    unreadable: dict[Path, str] = field(default_factory=dict)
    _began_in: dict[Path, str] = field(default_factory=dict)
    _visitors: set[Path] = field(default_factory=set)
    _naming_our_remote: set[Path] = field(default_factory=set)
    _commits: dict[str, bool] = field(default_factory=dict)

    @classmethod
    def of(cls, tx: Tx, checkout: Checkout, last_survey: datetime | None = None) -> "Survey":
        taken_over = {Path(root): since for root, since in folder_history.taken_over(tx).items()}
        return cls(
            checkout.worktrees,
            checkout,
            _territory_of(tx, checkout),
            frozenset(projects.every_remote(tx)),
            {root: since for root, since in taken_over.items() if root in checkout.worktrees},
            last_survey or datetime.fromtimestamp(0, UTC),
        )

    def hold(self, cwd: str | None) -> bool:
        return self.territory.owner_of(cwd) is Owner.PROJECT

    def note_unreadable(self, path: Path, cause: str) -> None:
        self.unreadable[path] = cause

    def hold_session(self, path: Path, cwd: str | None, remote: str = "", commit: str = "") -> bool:
        remote, owner = _address_in(remote), self.territory.owner_of(cwd)
        # A folder that is another repository today had our remote only until it was made from our template.
        if remote in self.territory.remotes and owner in (Owner.PROJECT, Owner.NOBODY):
            self._naming_our_remote.add(path)
            return True
        if cwd and owner is Owner.PROJECT:
            self._began_in[path] = cwd
            if not remote or self._was_our_remote(cwd, remote, commit):
                return True
            self.passed_over[path] = Reason.OTHER_REMOTE
            return False
        if not is_newer(path, self.last_survey):
            return False
        if not cwd:
            if path.stat().st_size:
                self.passed_over[path] = Reason.NO_FOLDER
            return False
        if any(map(self.hold, _folders_recorded_in(path))):
            self._visitors.add(path)
            return True
        if owner is Owner.NOBODY and Path(cwd) in enclosing_folders(self.checkout.main_root, self.checkout.env):
            self.passed_over[path] = Reason.FOLDER_ABOVE
        return False

    def _was_our_remote(self, cwd: str, remote: str, commit: str) -> bool:
        """Whether a session in our folder that names another remote dates from before ours was renamed."""
        if remote in self.former_remotes:
            return True
        # Repositories that share a path may come from one template, and then have its commits in common.
        if not commit or self.ours_since(Path(cwd)) or self.checkout.git_dir is None:
            return False
        if commit not in self._commits:
            self._commits[commit] = bool(commits_present(self.checkout, [commit]))
        return self._commits[commit]

    def ours_since(self, folder: Path) -> datetime | None:
        """When the project got a folder from another repository; None if no other was ever seen there."""
        return max((since for root, since in self.taken_over.items() if folder.is_relative_to(root)), default=None)

    def shares(self, tx: Tx, found: Iterable[Transcript], *, by_hook: bool = False) -> dict[Transcript, Share]:
        """The project's part of each transcript, without those that belong to an earlier repository at its path."""
        shares = {one: Share(self.territory, is_visitor=one.path in self._visitors) for one in found}
        if not self.taken_over:
            return shares
        readers = transcripts.projects_that_read(tx, (address_of(one)[0] for one in shares))
        kept = {}
        for one, share in shares.items():
            read_by = readers.get(address_of(one), set())
            since = self.ours_since(Path(self._began_in.get(one.path, self.checkout.root)))
            if since is None or one.path in self._naming_our_remote or read_by == {tx.project_id}:
                kept[one] = share
            elif not by_hook and not is_newer(one.path, since):
                if not read_by:
                    self.passed_over[one.path] = Reason.SHARED_FOLDER
            elif read_by or one.part or share.is_visitor:
                # It went on after the change of repository, or is in a database that every session writes to.
                kept[one] = Share(self.territory, share.is_visitor, since)
            else:
                kept[one] = share
        return kept


def is_newer(path: Path, than: datetime) -> bool:
    """Whether the file was written to at or after that time. A database's latest writes are in its journal."""
    for file in (path, path.with_name(f"{path.name}-wal")):
        with suppress(OSError):
            if file.stat().st_mtime >= than.timestamp():
                return True
    return False


def _territory_of(tx: Tx, checkout: Checkout) -> Territory:
    every = checkouts.every(tx)
    own = [known for known in every if known.project_id == tx.project_id]
    others = {Path(known.root) for known in every if known.project_id != tx.project_id}
    once_ours = {*map(Path, folder_history.former_roots(tx)), *(Path(known.root) for known in own)}
    gone = {root for root in {*once_ours, *checkout.removed_worktrees} - others if not root.exists()}
    remotes = frozenset(known.remote for known in own if known.remote and known.root == str(checkout.root))
    return Territory(checkout.worktrees, tuple(sorted(gone)), remotes, frozenset(others), dict(checkout.env))


def _address_in(recorded: str) -> str:
    """The normalised remote, or nothing if what was recorded is no address."""
    remote = normalised_remote(recorded) if recorded else ""
    return remote if "/" in remote else ""


def _folders_recorded_in(path: Path) -> set[str]:
    """Every value of a `cwd` key in a transcript, found without parsing it."""
    quoted: set[bytes] = set()
    # If it cannot be read, the project in which it began says so.
    with suppress(OSError, HardwonError), opened(path) as file:
        tail = b""
        while block := file.read(_BLOCK):
            quoted.update(_RECORDED_FOLDER.findall(tail + block))
            tail = block[-_OVERLAP:]
    folders = set()
    for value in quoted:
        with suppress(ValueError):
            folders.add(json.loads(value))
    return folders
