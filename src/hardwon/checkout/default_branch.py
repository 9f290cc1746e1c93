"""What has reached the default branch: the one way in which files speak for a team."""

from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path

from hardwon.checkout.git import file_changes
from hardwon.checkout.git.commands import git_paths
from hardwon.checkout.git.file_changes import Step
from hardwon.checkout.repository import KNOWLEDGE_BASE, Checkout

_EARLIER_KEPT = 20
# If more files than this go at once and none is left, the folder was moved or untracked, which judges none of them.
_DELETED_WITH_FOLDER = 3


@dataclass(frozen=True)
class Arrival:
    """What some commits did to one file. Blobs are given by id, and None stands for no file.

    `earlier` is what the file held on the way, newest first, and so ends with what it held before those commits.
    `amended` is what it held in earlier forms of those commits, which they have replaced.
    """

    path: str
    blob: str | None
    earlier: tuple[str | None, ...]
    time: datetime
    amended: tuple[str, ...] = ()


def tips(checkout: Checkout) -> list[str]:
    """The default branch's last commit on origin and here. A branch is not the default just by being checked out."""
    branch = checkout.named_default_branch
    return list(reversed(checkout.tips_of(branch))) if branch else []


def files_at(checkout: Checkout, tip: str) -> dict[str, str]:
    """The blob of each plain file of the knowledge base, by path."""
    rows = (row.partition("\t") for row in git_paths(checkout, "ls-tree", "-r", tip, "--", KNOWLEDGE_BASE))
    return {path: about.split()[2] for about, _, path in rows if about.startswith("100")}


def steps_to(checkout: Checkout, tip: str, known: Iterable[str]) -> list[Step]:
    return file_changes.steps(checkout, KNOWLEDGE_BASE, [tip], known)


def abandoned_steps(checkout: Checkout, former_tips: Collection[str]) -> list[Step]:
    """The commits that were on the branch and no longer are, as after an amend, a rebase or a forced push."""
    return file_changes.steps(checkout, KNOWLEDGE_BASE, former_tips, tips(checkout)) if former_tips else []


def cut_off_commits(checkout: Checkout) -> set[str]:
    """The oldest commits of a shallow clone. Having no parents here, they seem to add every file."""
    try:
        return set(Path(f"{checkout.common_dir}/shallow").read_text().split())
    except OSError:
        return set()


def _amended(steps: Sequence[Step], abandoned: Sequence[Step]) -> dict[str, list[str]]:
    """By path, the blobs written by those `abandoned` commits that one of the `steps` is a new form of."""
    rewritten = {(step.author, step.time) for step in steps}
    found: dict[str, list[str]] = {}
    for step in abandoned:
        for change in step.changes:
            if change.after and (step.author, step.time) in rewritten:
                found.setdefault(change.path, []).append(change.after)
    return found


def arrivals(steps: Sequence[Step], files: dict[str, str], abandoned: Sequence[Step] = ()) -> list[Arrival]:
    """What these commits, newest first, have made of the `files` at the tip."""
    times: dict[str, datetime] = {}
    earlier: dict[str, list[str | None]] = {}
    for step in steps:
        for change in step.changes:
            if change.path in times or change.after == files.get(change.path):
                times.setdefault(change.path, step.time)
                earlier.setdefault(change.path, []).extend(reversed(change.before))
    amended = _amended(steps, abandoned)
    found = []
    for path, blobs in earlier.items():
        on_the_way = (*blobs[:-1][:_EARLIER_KEPT], blobs[-1])
        found.append(Arrival(path, files.get(path), on_the_way, times[path], tuple(amended.get(path, ()))))
    return [] if not files and len(found) > _DELETED_WITH_FOLDER else found


def is_return(checkout: Checkout, tip: str, arrival: Arrival) -> bool:
    """Whether the branch has had the file like this before, as when a commit is reverted."""
    results = [change.after for step in file_changes.steps(checkout, arrival.path, [tip]) for change in step.changes]
    is_back_from_deletion = arrival.blob is not None and results[1:2] == [None]
    return is_back_from_deletion or results.count(arrival.blob) > 1


def read_blobs(checkout: Checkout, some: Collection[Arrival]) -> dict[str, bytes]:
    return file_changes.blobs(
        checkout, (blob for one in some for blob in (one.blob, *one.earlier, *one.amended) if blob)
    )
