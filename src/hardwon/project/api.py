"""The public Python API."""

import os
from pathlib import Path

from hardwon.model import Entry, EntryType, FeedbackType
from hardwon.project.entries import add as entries_add
from hardwon.project.entries import lifecycle
from hardwon.project.sessions import embed
from hardwon.project.sessions import search as sessions_search
from hardwon.project.sessions import sync as sessions_sync
from hardwon.project.sessions.search import Result
from hardwon.project.team import login
from hardwon.project.wiki import pages
from hardwon.project.wiki.compile import compile_
from hardwon.project.workspace import Workspace, open_workspace

__all__ = ["Project", "Result"]


class Project:
    """The knowledge of the repository that holds `path`, as the command line would see it from there.

    `home` is the data folder; by default `HARDWON_HOME`, or the platform's. Failures raise `HardwonError`.
    """

    def __init__(self, path: str | os.PathLike[str] = ".", *, home: str | os.PathLike[str] | None = None) -> None:
        self._path = Path(path).absolute()
        self._env = dict(os.environ) | ({"HARDWON_HOME": str(Path(home).absolute())} if home else {})
        self.id: str = self._open().db.project_id

    def _open(self) -> Workspace:
        return open_workspace(self._path, env=self._env)

    def add(self, content: str, entry_type: EntryType, *, confidence: float | None = None) -> Entry:
        """Record knowledge as a person. A repeat returns the entry that was there."""
        return entries_add.add(self._open(), content, entry_type, confidence=confidence).entry

    def search(self, query: str, *, scope: str | None = None, limit: int = 5, offset: int = 0) -> list[Result]:
        """Entries and excerpts, best first."""
        return list(sessions_search.search(self._open(), query, scope, limit=limit, offset=offset).results)

    def entry(self, id: int | str) -> Entry:
        """By number, `K042` or node id."""
        return lifecycle.get_entry(self._open(), id)

    def entries(self, *, entry_type: EntryType | None = None, pending: bool = False, limit: int = 50) -> list[Entry]:
        """Newest first."""
        wanted = lifecycle.entry_filter(entry_type=entry_type, pending=pending or None)
        return lifecycle.list_entries(self._open(), wanted, limit=limit)

    def feedback(self, id: int | str, type: FeedbackType, content: str = "") -> None:
        """Say how an entry, fact or excerpt served."""
        lifecycle.give_feedback(self._open(), id, type, content)

    def dismiss(self, id: int | str, *, undo: bool = False) -> Entry:
        """Reject an entry, or take that back."""
        return lifecycle.dismiss(self._open(), id, undo=undo)

    def supersede(self, old: int | str, new: int | str, reason: str) -> Entry:
        """Replace one entry with another, and return the old one."""
        return lifecycle.supersede(self._open(), old, new, reason)

    def sync(self, *transcripts: str | os.PathLike[str]) -> list[str]:
        """Read what is new, exchange with any team server, and index it all. Returns the warnings."""
        ws = self._open()
        warnings = list(sessions_sync.sync(ws, [Path(path) for path in transcripts]).problems)
        login.exchange_quietly(ws)
        state = login.status(ws)
        return warnings + [warning for warning in (state and state.error, embed.embed_all(ws)) if warning]

    def compile(self) -> int:
        """Publish all that is pending, and return how many entries that was."""
        return compile_(self._open()).entries_compiled

    def context(self) -> str:
        """The context document."""
        return pages.get_context(self._open()).context_document
