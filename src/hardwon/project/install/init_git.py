"""Git's side of setting up: which files other people may get, keeping ours out of commits, and new worktrees."""

import re
import shlex
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Literal

from hardwon.agents.launch import Launch
from hardwon.agents.setup.additions import Part
from hardwon.agents.setup.edit_files import Target
from hardwon.agents.setup.jsonc import Keys
from hardwon.checkout.git.commands import git, try_git
from hardwon.checkout.repository import Checkout

# "shared" may be committed, "hidden" is private once we exclude it, and "private" is so already.
Reach = Literal["tracked", "shared", "hidden", "private"]

_BEGIN, _END = "# hardwon: begin\n", "# hardwon: end\n"
_BLOCK = re.compile(r"(?:\A|\r?\n)# hardwon: begin\r?\n(.*?)# hardwon: end(?:\r?\n|\Z)", re.DOTALL)
_SHEBANG = "#!/bin/sh\n"


def worktree_of(roots: Iterable[Path], path: Path) -> Path | None:
    return max((root for root in roots if path.is_relative_to(root)), key=lambda root: len(root.parts), default=None)


def reach_of(checkout: Checkout, targets: Sequence[Target]) -> dict[Path, Reach]:
    """Who may come to see each file."""
    # What is linked in from elsewhere is usually kept in a repository of dotfiles.
    reach: dict[Path, Reach] = {
        target.path: "private" if target.personal and not target.linked else "shared" for target in targets
    }
    roots = checkout.worktrees if checkout.git_dir else ()
    for root in roots:
        inside = {t.path.relative_to(root).as_posix(): t for t in targets if worktree_of(roots, t.path) == root}
        if inside:
            reach |= _reach_in(replace(checkout, root=root), inside)
    return reach


def _reach_in(worktree: Checkout, targets: dict[str, Target]) -> dict[Path, Reach]:
    tracked = set(git(worktree, "ls-files", "-z", "--", *targets).split("\0"))
    asking = ("--no-literal-pathspecs", "check-ignore", "--no-index", "--verbose", "-z", "--stdin")
    fields = (try_git(worktree, *asking, stdin="\0".join(targets)) or "").split("\0")
    rules = dict(zip(fields[3::4], fields[2::4], strict=False))

    def reach(name: str, target: Target) -> Reach:
        if name in tracked:
            return "tracked"
        nested = any((worktree.root / up / ".git").exists() for up in Path(name).parents[:-1])
        # A rule such as `!.vscode/mcp.json` outranks ours.
        if nested or rules.get(name, "").startswith("!"):
            return "shared"
        if name in rules:
            return "private"
        return "hidden" if target.personal or not target.path.exists() else "shared"

    return {target.path: reach(name, target) for name, target in targets.items()}


def is_as_committed(checkout: Checkout, path: Path) -> bool:
    worktree = replace(checkout, root=worktree_of(checkout.worktrees, path) or checkout.root)
    return try_git(worktree, "diff", "--quiet", "HEAD", "--", str(path)) is not None


def tracked_under(checkout: Checkout, folder: Path) -> set[Path]:
    if checkout.git_dir is None:
        return set()
    listed = git(replace(checkout, root=checkout.main_root), "ls-files", "-z", "--", str(folder))
    return {checkout.main_root / name for name in listed.split("\0") if name}


@dataclass(frozen=True)
class Exclusions:
    """A block in `info/exclude`, which all of a clone's worktrees obey and nobody else gets."""

    path: Path
    names: Collection[str] = ()
    personal: bool = True
    part: Part = "ignore rules"

    def held(self, text: str) -> bool:
        return bool(_BLOCK.search(text))

    def put(self, text: str, launch: Launch) -> str:
        block = _BLOCK.search(text)
        known = set(block[1].splitlines()) if block else set()
        wanted = known | {"/" + re.sub(r"[\\*?\[ ]", r"\\\g<0>", name) for name in self.names}
        lines = "".join(f"{line}\n" for line in sorted(wanted))
        if wanted == known:
            return text
        if block:
            return text[: block.start(1)] + lines + text[block.end(1) :]
        return (text + "\n" if text else "") + _BEGIN + lines + _END

    def take(self, text: str, keep: Collection[Keys]) -> str:
        return _BLOCK.sub("", text)


@dataclass(frozen=True)
class WorktreeHook:
    """Git's post-checkout hook. Agents look for most of their files in the worktree, and a new one has none of ours."""

    path: Path
    personal: bool = True
    part: Part = "worktree hook"

    def held(self, text: str) -> bool:
        return bool(_BLOCK.search(text))

    def put(self, text: str, launch: Launch) -> str:
        setting = "".join(f"{name}={shlex.quote(value)} " for name, value in launch.env.items())
        command = setting + shlex.join([*launch.program, "init", "--new-worktree"])
        # In a new worktree the previous HEAD is all zeros.
        line = f'case "$1" in *[!0]*) ;; *) {command} >/dev/null 2>&1 || true ;; esac\n'
        if block := _BLOCK.search(text):
            return text[: block.start(1)] + line + text[block.end(1) :]
        return text or f"{_SHEBANG}\n{_BEGIN}{line}{_END}"

    def take(self, text: str, keep: Collection[Keys]) -> str:
        rest = _BLOCK.sub("", text)
        return "" if rest == _SHEBANG and rest != text else rest


def why_no_worktree_hook(checkout: Checkout, path: Path) -> str | None:
    """Why we cannot add a post-checkout hook, if so. Hook managers and Git LFS refuse a script that we have touched."""
    if try_git(checkout, "config", "core.hooksPath"):
        return "core.hooksPath is set"
    if path.exists() or path.is_symlink():
        return None if _BEGIN.encode() in _bytes(path) else "this clone has a post-checkout hook of its own"
    return "Git LFS needs the post-checkout hook" if b"filter=lfs" in _bytes(checkout.root / ".gitattributes") else None


def _bytes(path: Path) -> bytes:
    try:
        return path.read_bytes()
    except OSError:
        return b""
