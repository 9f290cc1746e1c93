"""The clones of a project that are on this machine now."""

from collections.abc import Iterable, Mapping
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from hardwon.checkout.git import identity
from hardwon.checkout.repository import Checkout, find_checkout
from hardwon.errors import HardwonError
from hardwon.store.checkouts import Known


@dataclass(frozen=True)
class Clone:
    """One clone of a repository. `roots` are its worktrees, including those that were seen once and are gone."""

    checkout: Checkout
    birthmark: str | None
    remote: str | None
    roots: frozenset[str]

    @classmethod
    def of(cls, checkout: Checkout, known: Iterable[Known]) -> "Clone":
        birthmark = identity.birthmark_of(checkout)
        seen = {one.root for one in known if birthmark and one.birthmark == birthmark}
        return cls(checkout, birthmark, identity.remote_of(checkout), frozenset({*seen, *map(str, checkout.worktrees)}))


def still_there(known: Known, env: Mapping[str, str]) -> Checkout | None:
    """The working tree, unless it is gone or another repository has taken its path."""
    with suppress(HardwonError):
        checkout = find_checkout(Path(known.root), env)
        is_same = identity.identity_stamp(checkout) == known.stamp or identity.birthmark_of(checkout) == known.birthmark
        if str(checkout.root) == known.root and is_same:
            return checkout
    return None


def other_clones(this: Clone, known: list[Known]) -> list[Clone]:
    """The clones, other than this one, of which one of the `known` working trees is still there."""
    found: dict[Path, Clone] = {}
    for one in known:
        checkout = None if one.root in this.roots else still_there(one, this.checkout.env)
        if checkout and checkout.main_root not in found:
            found[checkout.main_root] = Clone.of(checkout, known)
    return list(found.values())
