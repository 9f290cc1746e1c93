"""Finding the commit that fixed a bug: the one that the agent made or named, or the next to change the edited files."""

import re
from collections.abc import Sequence
from dataclasses import replace
from datetime import timedelta
from itertools import takewhile

from hardwon.capture.lessons.bugs import mended_in
from hardwon.capture.lessons.keep import untouched, with_commit
from hardwon.capture.sessions import echo
from hardwon.capture.sessions.events import MadeCommit
from hardwon.checkout.git.commands import try_git
from hardwon.checkout.repository import Checkout
from hardwon.knowledge import lifecycle
from hardwon.model import Entry, Excerpt
from hardwon.store import entries
from hardwon.store.engine.database import Tx

# A later commit to the same files is more likely about something else.
_COMMITTED_WITHIN = timedelta(days=3)
_LEAST_SHARED = 2
_IN_ANY_SUBJECT = "fix add update remove use make change"
_NAMED = re.compile(
    r"\b(?:fixed|committed|pushed|landed)\b[^.`\n]{0,30}?\b(?:in|as|commit)[ :]+[`*]*((?=[a-f]*\d)[0-9a-f]{7,40})\b",
    re.IGNORECASE,
)


def commit_of(
    bug: Entry, exchanges: Sequence[Excerpt], made: Sequence[MadeCommit], checkout: Checkout | None
) -> str | None:
    """`exchanges` are those of the bug's session, and `made` the commits that its agent made. May run git."""
    since = [exchange for exchange in exchanges if exchange.time >= bug.sources[0].time]
    if not since:
        return None
    mended = mended_in(since[0], since[1:]) or since[0]
    later = since[since.index(mended) + 1 :]
    # Until the agent edits something else, whatever it commits holds the fix.
    other_work = next((exchange.time for exchange in later if exchange.files), None)
    commits = [one for one in made if one.time >= mended.time]
    sure = [one for one in commits if other_work is None or one.time < other_work]
    words = set(echo.checksums(bug.content)) - set(echo.checksums(_IN_ANY_SUBJECT))

    def shared(commit: MadeCommit) -> int:
        return len(words.intersection(commit.subject))

    best = max(sure, key=shared, default=None)
    # A fix whose edits were not seen may be in another repository, so its commit must plainly be about it.
    if best and shared(best) >= _LEAST_SHARED:
        return best.id
    at_once = len(sure) == 1 and (len(later) < 2 or sure[0].time < later[1].time)
    if best and mended.files and (shared(best) or at_once):
        return best.id
    for exchange in (mended, *takewhile(lambda one: not one.files, later)):
        named = _NAMED.findall(exchange.reply)
        if named:
            return str(named[0])
    if commits and shared(commits[0]) >= _LEAST_SHARED:
        return commits[0].id
    return _next_to_change(checkout, mended) if checkout and mended.files else None


def _next_to_change(checkout: Checkout, mended: Excerpt) -> str | None:
    period = f"--since={mended.time.isoformat()}", f"--until={(mended.time + _COMMITTED_WITHIN).isoformat()}"
    tips = checkout.tips_of(mended.branch) if mended.branch else ()
    listed = try_git(
        checkout, "rev-list", "--no-merges", "--reverse", *period, *(tips or ["HEAD"]), "--", *mended.files
    )
    return listed.split()[0] if listed else None


def name_commits(tx: Tx, commits: dict[int, str]) -> None:
    """Write into each of these bugs, by its id, the commit that fixed it."""
    for bug in untouched(tx, list(entries.get_many(tx, commits).values())):
        sources = (replace(bug.sources[0], commit=commits[bug.id]), *bug.sources[1:])
        entries.save(tx, lifecycle.changed(tx, bug, content=with_commit(bug.content, commits[bug.id]), sources=sources))
