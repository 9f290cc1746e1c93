"""Commit messages that give a reason, from every branch, read on from the tips last seen."""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from hashlib import blake2b

from hardwon.capture.clean_prose import plain
from hardwon.checkout.git import commands
from hardwon.checkout.git.commands import Commit
from hardwon.checkout.repository import KNOWLEDGE_BASE, Checkout
from hardwon.model import Excerpt
from hardwon.text.redaction.redactor import Redactor
from hardwon.text.sentences import clip

_MOST_FILES = 40
_LONGEST_BODY = 24_000
_SHORTEST_BODY = 40
_TRAILER = re.compile(
    r"^(?:(?:[A-Za-z]+(?:-[A-Za-z]+)+|Cc|git-svn-id): .*|(?:Fixes|Closes|Resolves|Refs?|See):? +(?:#|http|[A-Z]+-\d)\S*"
    r"|\(cherry picked from commit \w+\)|\W{0,3}Generated with .*|-{3,})$\n?",
    re.MULTILINE,
)
_REASON = re.compile(
    r"\b(?:because|since|otherwise|so that|so (?:we|it|the|they)|due to|instead of|rather than|caus(?:ed|es|ing)"
    r"|(?:in order )?to (?:avoid|prevent|stop|work around)|work-?around|turn(?:s|ed) out|which (?:broke|breaks))\b"
    r"|因为|避免|ため|때문",
    re.IGNORECASE,
)
_SQUASHED = re.compile(r"^\* .{0,80}$|^This reverts commit \w+\.$", re.MULTILINE)

Tips = Mapping[str, str]


@dataclass(frozen=True)
class News:
    """`added` pairs each new commit with its branch. `rewritten` are those that an amend, rebase or reset dropped."""

    tips: Tips
    added: Sequence[tuple[str, str | None]]
    rewritten: Sequence[str]


def tips_of(checkout: Checkout) -> dict[str, str]:
    """Every local branch, and the default branch as the remote has it, which comes first to claim its commits."""
    default = checkout.default_branch
    shape = "--format=%(refname) %(objectname)"
    listed = commands.git(checkout, "for-each-ref", shape, "refs/heads", f"refs/remotes/origin/{default}")
    tips = dict(line.split(" ") for line in listed.splitlines())
    if checkout.branch is None and checkout.head:
        tips["HEAD"] = checkout.head
    return dict(sorted(tips.items(), key=lambda tip: (_branch_of(tip[0]) != default, tip[0] == "HEAD")))


def _branch_of(ref: str) -> str | None:
    return None if ref == "HEAD" else ref.removeprefix("refs/heads/").removeprefix("refs/remotes/origin/")


def news(checkout: Checkout, known: Tips) -> News:
    """A deleted branch's commits are not among the rewritten: after a squash, its reasons are nowhere else."""
    tips, seen = tips_of(checkout), set(known.values())
    added: list[tuple[str, str | None]] = []
    for ref, tip in tips.items():
        if tip not in seen:
            added += [(commit, _branch_of(ref)) for commit in commands.commit_ids(checkout, [tip], seen)]
            seen.add(tip)
    moved = [tip for ref, tip in known.items() if ref != "HEAD" and tips.get(ref, tip) != tip]
    return News(tips, added, commands.commit_ids(checkout, moved, tips.values()) if moved else [])


def reason_in(subject: str, body: str) -> str | None:
    """The body without its trailers, if the message says why; None if it only says what."""
    body = _TRAILER.sub("", body).strip()
    if subject.startswith(("fixup!", "squash!", "amend!")):
        return None
    return (
        body if len(_SQUASHED.sub("", body).strip()) >= _SHORTEST_BODY or _REASON.search(f"{subject}\n{body}") else None
    )


def excerpts_of(
    commits: Sequence[Commit], branches: Mapping[str, str | None], redactor: Redactor, rules: set[str]
) -> Iterator[tuple[str, Excerpt]]:
    """The key is of the time and the message, which a rebase or a cherry-pick leaves as they are.

    The redaction rules that changed something are added to `rules`.
    """
    reasoned = []
    for commit in commits:
        body = None if _is_automatic(commit) else reason_in(commit.subject, plain(commit.body))
        if body is not None:
            reasoned.append((commit, body))
    texts = [text for commit, body in reasoned for text in (plain(commit.subject), body)]
    redacted = redactor.redact_many(texts)
    rules.update(rule for result in redacted for rule in result.rules)
    safe = iter(redacted)
    for commit, _ in reasoned:
        said, reply = clip(next(safe).text, 2000), next(safe).text[:_LONGEST_BODY]
        key = blake2b(f"{commit.time.timestamp()} {commit.subject}\n{commit.body}".encode(), digest_size=12).hexdigest()
        branch, files = branches[commit.id], commit.files[:_MOST_FILES]
        if redactor.terms:
            branch, files = branch and redactor(branch), tuple(map(redactor, files))
        yield key, Excerpt(0, "", "commit", said, reply, commit.time, commit=commit.id, branch=branch, files=files)


def _is_automatic(commit: Commit) -> bool:
    """A bot's release notes give no reason of this project's, and a commit of our own nodes would be an echo."""
    only_ours = bool(commit.files) and all(file.startswith(KNOWLEDGE_BASE) for file in commit.files)
    return only_ours or commit.author.lower().startswith(("dependabot", "renovate", "pre-commit-ci", "github-actions"))
