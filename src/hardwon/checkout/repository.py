"""One working tree of a project."""

import os
import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path

from hardwon.checkout.git import refs
from hardwon.checkout.git.commands import try_git
from hardwon.errors import BadInput, NotFound
from hardwon.files import write_atomically

KNOWLEDGE_BASE = ".ai/knowledge-base"
_USUAL_BRANCHES = ("main", "master", "trunk", "develop")
PRIVATE_FOLDERS = ("_sessions", "_logs", ".state")

# What HEAD's file holds where refs are kept in a reftable, which only git can read.
_REFTABLE = "ref: refs/heads/.invalid"
_reftable_answers: dict[tuple[object, ...], str] = {}


@dataclass(frozen=True)
class Checkout:
    """A working tree: `root` is its folder, and `main_root` that of the clone's first. Outside git, `git_dir` is None.

    Git runs with `env`. Nothing here is remembered: `branch` and `head` are read each time, without running git.
    """

    root: Path
    main_root: Path
    git_dir: Path | None
    common_dir: Path | None = None
    env: Mapping[str, str] = field(default_factory=lambda: os.environ, compare=False, repr=False)

    @cached_property
    def knowledge_base(self) -> Path:
        """The committed files of this worktree."""
        return self.root / KNOWLEDGE_BASE

    @property
    def private_base(self) -> Path:
        """Where `_sessions`, `_logs` and `.state` live. Use `private_folder` to write there."""
        return self.main_root / KNOWLEDGE_BASE

    @property
    def branch(self) -> str | None:
        """The branch that is checked out. None outside git and on a detached HEAD."""
        head = self._head_file()
        if head == _REFTABLE:
            return self._ask_reftable("symbolic-ref", "-q", "--short", "HEAD")
        return head.removeprefix("ref: refs/heads/") if head.startswith("ref: refs/heads/") else None

    @property
    def head(self) -> str | None:
        """The commit that is checked out; None before the first."""
        return self.commit_of("HEAD")

    @property
    def default_branch(self) -> str | None:
        """The named default branch, else this one."""
        return self.named_default_branch or self.branch

    @property
    def named_default_branch(self) -> str | None:
        """The remote's default branch, else the first of the usual names that exists."""
        named = self.common_dir and refs.first_line(f"{self.common_dir}/refs/remotes/origin/HEAD")
        if named and named.startswith("ref: refs/remotes/origin/"):
            # When the remote renames its default branch, git leaves this pointing at the old name.
            for name in (named.removeprefix("ref: refs/remotes/origin/"), *_USUAL_BRANCHES):
                if self.commit_of(f"refs/remotes/origin/{name}"):
                    return name
        return next((name for name in _USUAL_BRANCHES if self.tips_of(name)), None)

    @property
    def worktrees(self) -> tuple[Path, ...]:
        """The roots of all the clone's worktrees, the main one first."""
        linked = (file.parent for file in self._worktree_links() if file.is_file())
        return tuple(dict.fromkeys([self.main_root, *linked, self.root]))

    @property
    def removed_worktrees(self) -> tuple[Path, ...]:
        """The roots of the worktrees that were deleted without telling git."""
        return tuple(file.parent for file in self._worktree_links() if not file.is_file())

    def _worktree_links(self) -> list[Path]:
        """Where git expects the `.git` file of each linked worktree."""
        links = sorted(self.common_dir.glob("worktrees/*/gitdir")) if self.common_dir else []
        return [(link.parent / refs.first_line(link)).resolve() for link in links]

    def commit_of(self, ref: str) -> str | None:
        """The commit of `HEAD`, or of a full name such as `refs/heads/main`."""
        if self.common_dir is None:
            return None
        commit = refs.resolve(self.common_dir, self._head_file() if ref == "HEAD" else ref)
        if commit is None and self._has_reftable():
            return self._ask_reftable("rev-parse", "-q", "--verify", ref)
        return commit

    def tips_of(self, branch: str) -> tuple[str, ...]:
        """A branch's last commit here and on origin, where it has them."""
        tips = (self.commit_of(f"refs/{place}/{branch}") for place in ("heads", "remotes/origin"))
        return tuple(dict.fromkeys(tip for tip in tips if tip))

    def relative(self, path: str | Path) -> str | None:
        """A path as the repository spells it, or None if it lies outside. One that is relative starts at `root`."""
        whole = Path(os.path.normpath(self.root / path))
        if whole.is_relative_to(self.root) and self.root != self.main_root:
            return whole.relative_to(self.root).as_posix()
        roots = sorted(self.worktrees, key=lambda root: -len(root.parts))
        for spelling in (whole, Path(os.path.realpath(whole))):
            if root := next((root for root in roots if spelling.is_relative_to(root)), None):
                return spelling.relative_to(root).as_posix()
        return None

    def _head_file(self) -> str:
        return refs.first_line(f"{self.git_dir}/HEAD") if self.git_dir else ""

    def _has_reftable(self) -> bool:
        return os.access(f"{self.common_dir}/reftable", os.F_OK)

    def _ask_reftable(self, *arguments: str) -> str | None:
        tables = (refs.stamp_of(f"{folder}/reftable/tables.list") for folder in (self.git_dir, self.common_dir))
        key = (self.root, arguments, *tables)
        if (answer := _reftable_answers.get(key)) is None:
            if len(_reftable_answers) > 500:
                _reftable_answers.clear()
            answer = _reftable_answers[key] = try_git(self, *arguments) or ""
        return answer or None


def _git_dir_in(folder: Path) -> Path | None:
    marker = folder / ".git"
    if (marker / "HEAD").exists():
        return marker
    link = refs.first_line(marker)
    if not link.startswith("gitdir:"):
        return None
    target = (folder / link.removeprefix("gitdir:").strip()).resolve()
    return target if target.is_dir() else None


def _main_root(root: Path, git_dir: Path, common_dir: Path) -> Path:
    if git_dir == common_dir:
        return root
    if common_dir.name == ".git":
        return common_dir.parent
    # A submodule's settings name its main worktree. A bare clone has none, so each worktree stands alone.
    try:
        settings = (common_dir / "config").read_text(encoding="utf-8", errors="replace")
    except OSError:
        return root
    named = re.search(r'^\s*worktree\s*=\s*"?(.+?)"?\s*$', settings, re.MULTILINE)
    return (common_dir / named[1]).resolve() if named else root


def repository_above(directory: Path, env: Mapping[str, str]) -> Checkout | None:
    """The git working tree that holds a resolved path, which need not exist."""
    for folder in (directory, *directory.parents):
        if git_dir := _git_dir_in(folder):
            shared = refs.first_line(f"{git_dir}/commondir")
            common_dir = (git_dir / shared).resolve() if shared else git_dir
            return Checkout(folder, _main_root(folder, git_dir, common_dir), git_dir, common_dir, env)
    return None


def find_checkout(directory: Path, env: Mapping[str, str] = os.environ) -> Checkout:
    """The working tree that holds `directory`. Outside git it is the nearest folder with a knowledge base."""
    try:
        directory = directory.resolve()
        if repository := repository_above(directory, env):
            return repository
        if not directory.is_dir():
            raise NotFound(f"{directory} is not a folder.", "Name a folder of the project.")
        root = next((up for up in enclosing_folders(directory, env) if (up / KNOWLEDGE_BASE).is_dir()), directory)
    except (OSError, ValueError, RuntimeError) as error:
        raise BadInput(f"{directory} cannot be opened ({error}).") from None
    return Checkout(root, root, None, None, env)


def enclosing_folders(directory: Path, env: Mapping[str, str]) -> list[Path]:
    """A folder and those above it that could be its project. A home holds many projects, so it is never one."""
    home = Path(env.get("HOME") or env.get("USERPROFILE") or directory.anchor).resolve()
    return [directory, *(up for up in directory.parents[:-1] if not home.is_relative_to(up))]


def refuse_links_out(root: Path, path: Path) -> None:
    """Raise if a path leads out of `root` through a link, which a cloned repository can hold."""
    if not Path(os.path.realpath(path)).is_relative_to(root):
        name = path.relative_to(root).as_posix()
        raise BadInput(f"{name}: leads out of the repository through a link.", "Replace the link.", file=name)


def refuse_links(checkout: Checkout, path: Path) -> None:
    """Raise if a path in the knowledge base, or a folder above it there, is a link.

    A link could make any file a page or a claim, such as an ignored `.env`, to be shown, sent and overwritten.
    """
    refuse_links_out(checkout.root, path)
    for part in (path, *path.parents):
        if part == checkout.knowledge_base:
            return
        if part.is_symlink():
            name = part.relative_to(checkout.root).as_posix()
            raise BadInput(f"{name}: is a link, and links are not followed.", "Put the text itself there.", file=name)


def private_folder(checkout: Checkout, name: str) -> Path:
    """One of `PRIVATE_FOLDERS`, made if need be. Each holds its own ignore file, so nothing has to be committed."""
    folder = checkout.private_base / name
    refuse_links_out(checkout.main_root, folder)
    if not os.path.lexists(folder / ".gitignore"):
        write_atomically(folder / ".gitignore", "*\n")
        folder.chmod(0o700)
    return folder
