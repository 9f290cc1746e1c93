"""A short account of a finished session: its goal, its outcome and its files."""

from collections.abc import Sequence
from typing import Literal

from hardwon.model import Draft, Excerpt, Source
from hardwon.store.sessions.bookmarks import Session
from hardwon.text.sentences import clip, sentences

_SHORTEST_GOAL = 25
_SHORTEST_OUTCOME = 80
_MOST_FILES = 8
_LONGEST = 4000


def narrative(session: Session, exchanges: Sequence[Excerpt], by_model: str | None = None) -> Draft | None:
    """None for a session in which nothing was asked, or nothing came of it."""
    prompts = (" ".join(sentences(part.said)) for part in exchanges)
    goal = next((prompt for prompt in prompts if len(prompt) >= _SHORTEST_GOAL), "")
    files = list(dict.fromkeys(file for part in exchanges for file in part.files))
    outcome = _outcome(exchanges, _SHORTEST_OUTCOME) or (_outcome(exchanges, 1) if files else "")
    if not goal or not outcome:
        return None
    lines = [f"Goal: {clip(goal, 300)}", f"Outcome: {outcome}"]
    if files:
        more = f" and {len(files) - _MOST_FILES} more" if len(files) > _MOST_FILES else ""
        lines.append(f"Files changed: {', '.join(files[:_MOST_FILES])}{more}")
    speaker: Literal["model", "agent"] = "model" if by_model else "agent"
    return Draft(
        (by_model or "\n".join(lines))[:_LONGEST],
        "discovery",
        "narrative",
        title=f"Session: {clip(goal, 70)}",
        tags=("session-summary",),
        confidence=0.4,
        source=Source(session.last_active_at, speaker, session.agent, session.id, branch=session.branch),
    )


def _outcome(exchanges: Sequence[Excerpt], shortest: int) -> str:
    """The close of the last reply that says something, less the question that an agent likes to end with."""
    for part in reversed(exchanges):
        closing = ""
        for paragraph in reversed(part.reply.split("\n\n")):
            said = " ".join(sentence for sentence in sentences(paragraph) if not sentence.endswith("?"))
            if len(closing) >= shortest and len(closing) + len(said) > 600:
                break
            closing = f"{said} {closing}".strip()
        if len(closing) >= shortest:
            return clip(closing, 600)
    return ""
