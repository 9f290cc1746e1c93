"""Taking the paths of this machine out of text."""

import difflib
import os
import re
from collections.abc import Callable, Sequence

from hardwon.checkout.repository import Checkout
from hardwon.text.home_paths import without_homes

_ENDS_AS_A_FILE = re.compile(r"\w\.[A-Za-z]\w{0,5}\.?$")
_WORD = re.compile(r"""[^\s`'"(),;]+""")


def path_remover(checkout: Checkout) -> Callable[[str], str]:
    """A function that makes paths in any worktree relative, and writes a person's home as `~`."""
    roots = sorted(map(str, checkout.worktrees), key=len, reverse=True)
    own_home = checkout.env.get("HOME") or checkout.env.get("USERPROFILE") or ""
    return lambda text: without_homes(without_roots(text, roots), own_home)


def changed_paths(text: str, remove: Callable[[str], str]) -> dict[str, str]:
    """Each path in the text that a `path_remover` changes, with what it becomes."""
    changed = {}
    for line in text.splitlines():
        shortened = remove(line)
        if shortened == line:
            continue
        old, new = _WORD.findall(line), _WORD.findall(shortened)
        for kind, old_start, old_end, new_start, new_end in difflib.SequenceMatcher(None, old, new).get_opcodes():
            if kind != "equal":
                before, after = " ".join(old[old_start:old_end]), " ".join(new[new_start:new_end])
                if before.endswith("."):
                    before, after = before[:-1], after.removesuffix(".")
                changed[before] = after
    return changed


def without_roots(text: str, roots: Sequence[str]) -> str:
    """The text with the paths under these folders made relative. Give the longest first."""
    for root in roots:
        if len(root) > 1 and root in text:
            # An option such as `-I` may come just before a path, but a longer path or an address may not.
            path = rf"(?:(?<![\w.}})>\]])|(?<=\s-[A-Z]))(?P<root>{re.escape(root)})"
            text = re.sub(path + r"(?:[\\/](?P<rest>[^\s`'\"),:;]*)|(?![\w-]|\.\w))", _relative, text)
    return text


def _relative(found: re.Match[str]) -> str:
    root, rest = found["root"], found["rest"] or ""
    # In a repository at `/app`, `/app/settings` may be a route. Such a root names nobody, so in doubt it stays.
    if root.startswith("/") and root.count("/") == 1:
        is_there = bool(rest) and os.path.lexists(f"{root}/{rest.partition('/')[0].rstrip('.')}")
        if not is_there and not _ENDS_AS_A_FILE.search(rest):
            return found[0]
    return rest or "."
