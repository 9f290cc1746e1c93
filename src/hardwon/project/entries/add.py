"""Adding one piece of knowledge, as a person or an agent."""

from dataclasses import dataclass
from typing import cast, get_args

from hardwon.checkout.anchors.record import with_anchors
from hardwon.choices import one_of
from hardwon.errors import BadInput, Refused
from hardwon.knowledge import add as knowledge_add
from hardwon.knowledge import clean_text, lookup
from hardwon.knowledge.add import Added, AddOptions, Outcome
from hardwon.model import ClaimClass, Draft, Entry, Source, entry_type_of
from hardwon.project.workspace import Workspace
from hardwon.store import conflicts
from hardwon.store.entry_lists import MIN_CONFIDENCE, MIN_LENGTH
from hardwon.text.plain import fair_length
from hardwon.text.redaction.redactor import warm


@dataclass(frozen=True)
class AddResult:
    """The new entry, or the one that was repeated; why it has its class; and what happens next."""

    entry: Entry
    outcome: Outcome
    reason: str
    next_step: str
    exact: bool = False
    conflicts: tuple[int, ...] = ()
    superseded: int | None = None
    redactions: tuple[str, ...] = ()

    @property
    def summary(self) -> str:
        """All of it in a few sentences, for a person or an agent."""
        kind = "evidence" if self.entry.claim_class == "evidence" else f"a {self.entry.claim_class}"
        said = [
            f"Added {self.entry.label} as {kind}: {self.reason}."
            if self.outcome == "added"
            else f"Nothing new: {self.reason} ({self.entry.title})."
        ]
        if self.superseded:
            said.append(f"It supersedes {self.entry.label_of(self.superseded)}.")
        if self.redactions:
            said.append(f"Redacted before storing: {', '.join(self.redactions)}.")
        return " ".join((*said, self.next_step))


def claim_class_of(name: str) -> ClaimClass:
    return cast(ClaimClass, one_of(name, get_args(ClaimClass), "a class", "claim_class"))


def _next_step(added: Added, entry: Entry, is_disputed: bool) -> str:
    if entry.dismissed:
        return f"{entry.label} was dismissed and stays so, unless a person runs `hardwon dismiss {entry.label} --undo`."
    if entry.superseded_by:
        return f"{entry.label} is superseded by {entry.label_of(entry.superseded_by)}."
    until_settled = f"as disputed until a person runs `hardwon resolve {entry.label} replace|reject|keep-both`."
    if added.conflicts:
        return f"Both are served {until_settled}"
    if is_disputed:
        return f"It is served {until_settled}"
    if entry.claim_class == "note":
        return "A note is kept for audit, and never compiled or injected."
    if entry.personal and entry.claim_class == "claim":
        return "It is recalled in all your projects, and never enters a repository or a team server."
    if entry.personal:
        return f"It is recalled in all your projects, marked unreviewed; `hardwon promote {entry.label}` confirms it."
    if entry.claim_class == "claim" and entry.compiled_at:
        return "It is already in the wiki."
    if entry.claim_class == "claim":
        marked = "" if entry.reviewed else ", marked unreviewed"
        return f"It is recalled from now on{marked}; the next compile publishes it."
    if entry.confidence >= MIN_CONFIDENCE and fair_length(entry.content) >= MIN_LENGTH and not entry.held:
        return "It is recalled, marked unreviewed; the next compile offers to promote it."
    return f"It is recalled, marked unreviewed; `hardwon promote {entry.label}` makes it a claim."


def add(
    ws: Workspace,
    content: str,
    entry_type: str,
    *,
    confidence: float | None = None,
    title: str | None = None,
    tags: tuple[str, ...] = (),
    paths: tuple[str, ...] = (),
    session_id: str | None = None,
    supersedes: str | int | None = None,
    claim_class: str | None = None,
    strict: bool = False,
) -> AddResult:
    """Add an entry as the workspace's author.

    `claim_class` `note` or `evidence` is taken as given; `claim` faces the gates, and falls to evidence. With `strict`,
    as over REST, an entry of no stated class that fails a gate is a note, and an exact repeat is refused.
    """
    author = ws.db.author
    by_agent = author.kind == "agent"
    source = Source(
        ws.db.clock(),
        "agent" if by_agent else "person",
        agent=author.name if by_agent else None,
        session=session_id or author.session_id,
        branch=ws.checkout.branch if ws.checkout else None,
    )
    draft = Draft(
        content,
        entry_type_of(entry_type),
        "agent" if by_agent else "person",
        title=title,
        tags=tags,
        confidence=confidence,
        source=source,
        paths=paths,
    )
    clean_text.check(draft)
    wanted = claim_class_of(claim_class) if claim_class else None
    on_failure: ClaimClass | None = None
    if wanted:
        on_failure = "evidence"
    elif strict:
        on_failure = "note"
    [draft] = with_anchors(ws.checkout, [draft])
    warm()  # Other writers must not wait while the scanner loads.
    with ws.db.write() as tx:
        old = None if supersedes in (None, "") else lookup.entry(tx, str(supersedes))
        added = knowledge_add.add(tx, draft, AddOptions(wanted, on_failure, supersedes=old))
        if not added.entry:
            raise BadInput(f"Nothing was added: {added.reason}.", field="content")
        if strict and added.exact:
            raise Refused(f"This is already {added.entry.label}.", entry_id=added.entry.id)
        entry = lookup.entry(tx, added.entry.id)
        is_disputed = bool(conflicts.open_of(tx, [entry.id]).get(entry.id))
    step = _next_step(added, entry, is_disputed)
    return AddResult(
        entry, added.outcome, added.reason, step, added.exact, added.conflicts, added.superseded, added.redactions
    )
