"""The part of a monorepo that a rule is confined to, when it says "in this package".

Files are looked for with `os.path`, which takes a name that is too long or unreadable for no file.
"""

import os
import posixpath
import re
from collections.abc import Sequence
from pathlib import Path

_HERE = re.compile(
    r"\b(in|for|within|inside|under|throughout|to|from) (?:this|the current) "
    r"(package|workspace|crate|module|app|service|library|sub-?project|(?:sub-?)?(?:folder|directory|dir))\b",
    re.IGNORECASE,
)
_NAMED = re.compile(r"(?:in|for|within|inside|under) `?(?:\./)?([\w.@-]+(?:/[\w.@-]+)+)/?`?[,: ]", re.I)
_MANIFESTS = (
    "package.json",
    "pyproject.toml",
    "setup.py",
    "Cargo.toml",
    "go.mod",
    "pom.xml",
    "build.gradle",
    "Gemfile",
)


def confined(rule: str, root: str, folder: str, edited: Sequence[str]) -> tuple[str, tuple[str, ...]]:
    """The rule with the place named in it, and its `paths`. A rule for the whole project comes back as it is.

    `folder` is where the session stands and `edited` what it last changed, both relative to `root`.
    """
    named = _NAMED.match(rule)
    if named and ".." not in named[1] and os.path.isdir(Path(root) / named[1]):  # noqa: PTH112
        return rule, (f"{named[1]}/**",)
    here = _HERE.search(rule)
    if not here:
        return rule, ()
    place = folder
    if not place and edited:
        place = posixpath.commonpath([posixpath.dirname(file) for file in edited])
    if not here[2].lower().endswith(("folder", "directory", "dir")):
        place = _package_of(Path(root), place, place if folder else "")
    if not place:
        return rule, ()
    return f"{rule[: here.start()]}{here[1]} {place}{rule[here.end() :]}", (f"{place}/**",)


def _package_of(root: Path, folder: str, otherwise: str) -> str:
    """The nearest folder below the root that has a manifest, from this one upward."""
    while folder:
        if any(os.path.isfile(root / folder / name) for name in _MANIFESTS):  # noqa: PTH113
            return folder
        folder = posixpath.dirname(folder)
    return otherwise
