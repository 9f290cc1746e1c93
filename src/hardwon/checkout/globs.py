"""The `paths` that confine a rule to part of a monorepo."""

import re
from collections.abc import Iterable
from fnmatch import fnmatchcase
from functools import lru_cache

_MOST_SPELLINGS = 64


def matches(globs: Iterable[str], path: str) -> bool:
    """Whether a path of the repository lies within the globs, as any does if there are none.

    They read as in .gitignore: `*` stays within a folder, `**` does not, a folder stands for all that it holds,
    a name without a slash matches at any depth, and `!` excludes. `{a,b}` is either.
    """
    patterns = list(globs)
    parts = [part for part in path.replace("\\", "/").split("/") if part not in ("", ".")]

    def hits(glob: str) -> bool:
        return any(_leads_to(steps, parts) for steps in _spellings(glob))

    wanted = [glob for glob in patterns if not glob.startswith("!")]
    excluded = any(hits(glob[1:]) for glob in patterns if glob.startswith("!"))
    return not excluded and (not wanted or any(map(hits, wanted)))


@lru_cache(maxsize=1024)
def _spellings(glob: str) -> list[list[str]]:
    """The path steps of each pattern that a glob's braces stand for."""
    waiting = [glob.replace("\\", "/")]
    spelt: list[list[str]] = []
    while waiting and len(spelt) < _MOST_SPELLINGS:
        one = waiting.pop()
        if braces := re.search(r"\{([^{}]*)\}", one):
            waiting += (one[: braces.start()] + choice + one[braces.end() :] for choice in braces[1].split(","))
        else:
            steps = [step for step in one.split("/") if step not in ("", ".")]
            spelt.append(steps if "/" in one.rstrip("/") else ["**", *steps])
    return spelt


def _leads_to(steps: list[str], parts: list[str]) -> bool:
    """Whether a pattern's steps match the path with these parts, or a folder above it."""
    reached = {0}
    for step in steps:
        if step == "**":
            reached = set(range(min(reached, default=len(parts) + 1), len(parts) + 1))
        else:
            reached = {
                at + 1 for at in reached if at < len(parts) and (parts[at] == step or fnmatchcase(parts[at], step))
            }
    return bool(reached)
