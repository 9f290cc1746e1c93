"""Whether something was learnt on a branch that has not been merged."""

from collections.abc import Iterable

from hardwon.checkout.git.commands import git, is_ancestor, try_git
from hardwon.checkout.git.slow_lookups import Lookups
from hardwon.checkout.repository import Checkout

_COMMITS_COMPARED = "300"

_merges: Lookups[bool] = Lookups(1024)
_last_answers: dict[tuple[Checkout, str], bool] = {}


def unmerged_branch(
    checkout: Checkout | None, branches: Iterable[str | None], patience: float | None = None
) -> str | None:
    """The first of the branches of an entry's sources, if all of them are elsewhere and unmerged.

    A branch that has been deleted counts as merged, as most are. `patience` is how many seconds to wait for git.
    """
    named = list(dict.fromkeys(branches))
    if checkout is None or not named:
        return None
    if all(name and _is_unmerged(checkout, name, patience) for name in named):
        return named[0]
    return None


def _is_unmerged(checkout: Checkout, branch: str, patience: float | None) -> bool:
    if branch in ("HEAD", checkout.branch):
        return False
    tips = checkout.tips_of(branch)
    if not tips:
        return False
    default = checkout.default_branch
    if branch == default:
        return False
    default_tips = checkout.tips_of(default) if default else ()
    targets = tuple(dict.fromkeys(commit for commit in (checkout.head, *default_tips) if commit))

    def find() -> bool:
        if len(_last_answers) > 1000:
            _last_answers.clear()
        merged = any(is_ancestor(checkout, tips[0], target) for target in targets)
        merged = merged or any(_was_squashed(checkout, tips[0], target) for target in targets)
        _last_answers[checkout, branch] = not merged
        return not merged

    answer = _merges.get((checkout, tips[0], targets), find, patience)
    return _last_answers.get((checkout, branch), False) if answer is None else answer


def _was_squashed(checkout: Checkout, tip: str, target: str) -> bool:
    """Whether the target has the branch's changes under other commits: as one, or rebased one by one."""
    base = try_git(checkout, "merge-base", tip, target)
    if not base or base == target:
        return False
    plain = ("--no-ext-diff", "--no-textconv", "--no-renames", "-U0")

    def patch_ids(*command: str) -> set[str]:
        patches = git(checkout, *command, timeout=20)
        return {line.split()[0] for line in git(checkout, "patch-id", "--stable", stdin=patches).splitlines()}

    log = ("log", "-p", "--no-merges", "--format=commit %H", "-n", _COMMITS_COMPARED, *plain)
    files = git(checkout, "diff", "-z", "--name-only", "--no-renames", base, tip).split("\0")[:-1]
    if not 0 < len(files) <= 500:
        return False
    landed = patch_ids(*log, f"{base}..{target}", "--", *files)
    if not landed:
        return False
    as_one, one_by_one = patch_ids("diff", *plain, base, tip), patch_ids(*log, f"{base}..{tip}")
    return any(own and own <= landed for own in (as_one, one_by_one))
