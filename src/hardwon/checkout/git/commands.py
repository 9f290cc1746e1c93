"""Running git, and reading commits from it."""

import re
import subprocess
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from datetime import UTC, datetime
from pathlib import Path
from typing import Protocol

from hardwon.errors import Unavailable

# Git sets these for its hooks, and they would point it at that repository, wherever it is run.
_ELSEWHERE = frozenset(
    f"GIT_{name}"
    for name in (
        *("DIR", "WORK_TREE", "IMPLICIT_WORK_TREE", "COMMON_DIR", "INDEX_FILE", "NAMESPACE", "PREFIX", "CONFIG"),
        *("OBJECT_DIRECTORY", "ALTERNATE_OBJECT_DIRECTORIES", "GRAFT_FILE", "SHALLOW_FILE", "REPLACE_REF_BASE"),
        *("GLOB_PATHSPECS", "NOGLOB_PATHSPECS", "ICASE_PATHSPECS"),
    )
)
# We only look: no lock that the user's own git could trip over, no prompt and no network.
_ONLY_LOOKING = {
    "GIT_OPTIONAL_LOCKS": "0",
    "GIT_TERMINAL_PROMPT": "0",
    "GIT_NO_LAZY_FETCH": "1",
    # A git that is too old for the line above may then use no protocol to fetch with.
    "GIT_ALLOW_PROTOCOL": "none",
    "GIT_LITERAL_PATHSPECS": "1",
    "LC_ALL": "C",
}
_PLAIN_OUTPUT = ("core.quotePath=false", "color.ui=never", "log.showSignature=false", "log.showRoot=true")


class Place(Protocol):
    """Where git runs, and with whose environment. A `Checkout` is one."""

    @property
    def root(self) -> Path: ...

    @property
    def env(self) -> Mapping[str, str]: ...


def git_bytes(place: Place, *arguments: str, stdin: bytes = b"", timeout: float = 60) -> bytes:
    """Git's output. Raises `Unavailable` if git is missing, fails or takes too long."""
    env = {name: value for name, value in place.env.items() if name not in _ELSEWHERE} | _ONLY_LOOKING
    command = ["git", *(word for option in _PLAIN_OUTPUT for word in ("-c", option)), *arguments]
    try:
        done = subprocess.run(command, cwd=place.root, env=env, input=stdin, capture_output=True, timeout=timeout)
    except subprocess.TimeoutExpired:
        raise Unavailable(f"git {arguments[0]} took over {timeout:g} seconds in {place.root}.") from None
    except (OSError, ValueError) as error:
        raise Unavailable(f"git cannot be run in {place.root} ({error}).", "Check that git is installed.") from None
    if done.returncode:
        reason = done.stderr.decode(errors="replace").strip().partition("\n")[0] or f"exit status {done.returncode}"
        raise Unavailable(f"git {arguments[0]} failed in {place.root}: {reason}")
    return done.stdout


def git(place: Place, *arguments: str, stdin: str = "", timeout: float = 60) -> str:
    """Git's output as text. Raises `Unavailable` if git is missing, fails or takes too long."""
    return git_bytes(place, *arguments, stdin=stdin.encode(errors="replace"), timeout=timeout).decode(errors="replace")


def try_git(place: Place, *arguments: str, stdin: str = "", timeout: float = 60) -> str | None:
    """Git's output without its last line end, or None where failing is an answer too."""
    try:
        return git(place, *arguments, stdin=stdin, timeout=timeout).removesuffix("\n")
    except Unavailable:
        return None


def git_paths(place: Place, command: str, *arguments: str) -> list[str]:
    """The paths that a command lists; none if it fails."""
    listed = try_git(place, command, "-z", *arguments) or ""
    return [path for part in listed.split("\0") if (path := part.lstrip("\n"))]


def is_ancestor(place: Place, commit: str, of: str) -> bool:
    return try_git(place, "merge-base", "--is-ancestor", commit, of) is not None


def commits_present(place: Place, ids: Iterable[str]) -> set[str]:
    """Those of these commit ids that the clone has."""
    asked = [commit for commit in ids if re.fullmatch(r"[0-9a-f]{7,64}", commit)]
    answers = try_git(place, "cat-file", "--batch-check=%(objecttype)", stdin="".join(f"{one}\n" for one in asked))
    return {commit for commit, kind in zip(asked, (answers or "").splitlines(), strict=False) if kind == "commit"}


@dataclass(frozen=True)
class Commit:
    """A commit's message and files. `time` is when it was written, which a rebase does not change."""

    id: str
    time: datetime
    author: str
    subject: str
    body: str
    files: tuple[str, ...]


def commit_ids(place: Place, tips: Iterable[str] = ("HEAD",), known: Iterable[str] = ()) -> list[str]:
    """The commits that `tips` reach and `known` do not, oldest first, without merges. Vanished ones are ignored."""
    wanted = "".join([*(f"{tip}\n" for tip in tips), *(f"^{commit}\n" for commit in known)])
    return git(place, "rev-list", "--no-merges", "--reverse", "--ignore-missing", "--stdin", stdin=wanted).split()


def commits(place: Place, ids: Iterable[str]) -> list[Commit]:
    """These commits with their messages and files, in the order given. Ask for some hundreds at a time."""
    if not (wanted := "".join(f"{commit}\n" for commit in ids)):
        return []
    # No path in a repository begins with a slash, so one can only start a commit.
    shape = "--format=%x00/%H%x00%at%x00%an%x00%s%x00%b"
    options = ("--no-walk=unsorted", "--stdin", "-z", "--encoding=UTF-8", shape)
    # In a partial or damaged clone, git may have a commit's message and not its list of files.
    listed = try_git(place, "log", *options, "--name-only", "--no-renames", stdin=wanted)
    fields = iter((listed or git(place, "log", *options, stdin=wanted)).split("\0"))
    found: list[tuple[list[str], list[str]]] = []
    for field in fields:
        if field.startswith("/"):
            found.append(([field[1:], *(next(fields, "") for _ in range(4))], []))
        elif found and field.strip("\n"):
            _, files = found[-1]
            files.append(field.lstrip("\n"))
    return [
        Commit(commit, time_of(seconds), author, subject, body.strip(), tuple(files))
        for (commit, seconds, author, subject, body), files in found
    ]


def time_of(seconds: str) -> datetime:
    """A time as git prints it. Imported histories hold dates that are missing or absurd."""
    try:
        return datetime.fromtimestamp(int(seconds), UTC)
    except (ValueError, OverflowError, OSError):
        return datetime.fromtimestamp(0, UTC)
