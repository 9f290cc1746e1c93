"""Reading a backlog of sessions through the digest: its best passages, several sessions to a prompt, within a budget.

A round lasts until its budget is spent. Its sessions then count as read, and are remembered as skimmed.
"""

import math
from collections.abc import Collection, Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace

from hardwon.capture.lessons import digest
from hardwon.capture.lessons.digest import CHARACTERS_A_TOKEN, Part
from hardwon.capture.lessons.passages import Passage, passages_of
from hardwon.errors import BadInput
from hardwon.llm.calls import NoCall
from hardwon.model import Excerpt, Progress, Ref, Source
from hardwon.pipelines import prompts, proposal, session_logs
from hardwon.pipelines.chunks import packed
from hardwon.pipelines.drain_queue import Drained, FailedSession, Proposed
from hardwon.pipelines.model_call import ModelRequest, WorkFailed, ask, new_run_id
from hardwon.pipelines.schemas import Candidate, ProposalOutputSchema
from hardwon.pipelines.session_logs import SessionLog
from hardwon.pipelines.site import Site
from hardwon.store import excerpts, project_state
from hardwon.store.engine.database import Tx
from hardwon.store.models import proposals
from hardwon.text.tokens import terms

PROMPT = "backlog-extract"
DEFAULT_TOKENS = 30_000
LEAST_TOKENS = 2_500

_STATE = "backlog"
# Claude Code cuts what a command prints at 30,000 characters.
_MOST_PROMPT_CHARACTERS = 28_000
# For the digest's legend, the line that asks for the prompt's id, and a heading that two prompts share.
_FRAME_CHARACTERS = 320
_LEAST_WORTH_A_PROMPT = 3_000


@dataclass(frozen=True)
class Selection:
    """One prompt's passages, by their keys, and the budget of the round that they belong to."""

    keys: tuple[str, ...]
    budget: int


@dataclass(frozen=True)
class _State:
    """`budget` and `spent` are the open round's, in tokens. `read` has the size of each passage that has been read."""

    budget: int | None = None
    spent: int = 0
    read: dict[str, int] = field(default_factory=dict)
    skimmed: list[str] = field(default_factory=list)


def _state(tx: Tx) -> _State:
    return _State(**project_state.get(tx, _STATE, {}))


def _save(tx: Tx, state: _State) -> None:
    project_state.put(tx, _STATE, vars(state))


def open_budget(site: Site) -> int | None:
    """The budget of the round that has been begun and not finished."""
    with site.db.read() as tx:
        return _state(tx).budget


def _key(passage: Passage) -> str:
    return f"{passage.excerpt.id}:{passage.place}"


def _excerpt_id(key: str) -> int:
    return int(key.partition(":")[0])


def _sized(passages: Iterable[Passage]) -> list[tuple[Passage, int]]:
    """Each passage, with the characters that it adds to the text of those before it."""
    sized: list[tuple[Passage, int]] = []
    before: tuple[Passage, ...] = ()
    for passage in passages:
        session_id = passage.excerpt.session_id
        if before and before[0].excerpt.session_id == session_id:
            size = len(Part(session_id, (*before, passage)).text) - len(Part(session_id, before).text)
        else:
            size = len(Part(session_id, (passage,)).text) + 2
        sized.append((passage, size))
        before = (passage,)
    return sized


def _by_session(passages: Iterable[Passage]) -> list[Passage]:
    return [passage for part in digest.by_session(passages) for passage in part.passages]


def _best_unread(tx: Tx, session_ids: Collection[str], read: dict[str, int], characters: int) -> list[Passage]:
    """The best unread passages that fit in so many characters, with the best session first."""

    def is_wanted(excerpt: Excerpt) -> bool:
        return excerpt.session_id is None or excerpt.session_id in session_ids

    # What has been read is ranked too, so that a passage which only repeats it stays out.
    tokens = (characters + sum(read.values())) // CHARACTERS_A_TOKEN
    best = [passage for passage in digest.best_passages(tx, tokens, keep=is_wanted) if _key(passage) not in read]
    while best:
        excess = sum(size for _, size in _sized(_by_session(best))) - characters
        if excess <= 0:
            break
        while best and excess > 0:
            excess -= len(best.pop().text)
    return _by_session(best)


def plan(site: Site, session_ids: Collection[str], budget: int) -> list[Selection]:
    """The prompts that what is left of the budget pays for, the best first. Commits are read with the sessions."""
    overhead = len(prompts.load(site.checkout, PROMPT).text) + _FRAME_CHARACTERS
    with site.db.read() as tx:
        state = _state(tx)
        left = (budget - state.spent) * CHARACTERS_A_TOKEN
        most_room = max(_MOST_PROMPT_CHARACTERS - overhead, overhead)
        count = math.ceil(left / (most_room + overhead))
        if left - count * overhead < _LEAST_WORTH_A_PROMPT:
            if not state.spent:
                raise BadInput(f"{budget:,} tokens do not pay for one {PROMPT} prompt.", "Raise --tokens.")
            return []
        sized = _sized(_best_unread(tx, session_ids, state.read, left - count * overhead))
    # Prompts of about one size, so that the last is not mostly instructions.
    sizes = [size for _, size in sized]
    count = min(count, math.ceil(sum(sizes) / most_room))
    even_room = sum(sizes) // max(count, 1) + max(sizes, default=0)
    runs = packed(sized, lambda pair: pair[1], min(most_room, even_room))
    return [Selection(tuple(_key(passage) for passage, _ in run), budget) for run in runs][:count]


def _passages(site: Site, selection: Selection) -> list[Passage]:
    """The selected passages as they are stored now: some may have been forgotten since they were chosen."""
    with site.db.read() as tx:
        stored = excerpts.get_many(tx, set(map(_excerpt_id, selection.keys)))
    by_key = {_key(passage): passage for excerpt in stored.values() for passage in passages_of(excerpt)}
    return [by_key[key] for key in selection.keys if key in by_key]


def _request(site: Site, passages: Sequence[Passage]) -> ModelRequest:
    text = digest.as_text(digest.by_session(passages)).replace("</digest>", "< /digest>")
    return ModelRequest(prompts.load(site.checkout, PROMPT), new_run_id(site.db.clock()), text)


def request(site: Site, selection: Selection) -> ModelRequest:
    return _request(site, _passages(site, selection))


def _origin_of(candidate: Candidate, selection: Selection, passages: Sequence[Passage]) -> Excerpt | None:
    """The excerpt that the candidate names, or else the one most like it. None if the named one has been forgotten."""
    shown = set(map(_excerpt_id, selection.keys))
    refs = filter(None, (Ref.parse(label.strip("[] ")) for label in candidate.derived_from))
    named = {ref.id for ref in refs if ref.kind == "excerpt" and ref.id in shown}
    if named:
        found = [passage.excerpt for passage in passages if passage.excerpt.id in named]
        return max(found, key=lambda excerpt: excerpt.time, default=None)
    own = set(terms(f"{candidate.title} {candidate.body}"))
    nearest = max(passages, key=lambda passage: len(own.intersection(terms(passage.text))), default=None)
    return nearest.excerpt if nearest else None


def _read(site: Site, selection: Selection, answer: str | None) -> list[Proposed]:
    """Ask about one selection, and keep its candidates as evidence."""
    passages = _passages(site, selection)
    asked = _request(site, passages)
    found = []
    for candidate in ask(site, asked, ProposalOutputSchema, answer).candidates:
        if excerpt := _origin_of(candidate, selection, passages):
            source = Source(excerpt.time, "model", excerpt.agent, excerpt.session_id, excerpt.commit)
            found.append((candidate, replace(source, branch=excerpt.branch)))
    anchored = proposal.with_drafts(site, found)
    characters = len(asked.prompt.text) + len(asked.material) + _FRAME_CHARACTERS // 2
    with site.db.write() as tx:
        kept = proposal.save_candidates(tx, anchored)
        state = _state(tx)
        read = state.read | {_key(passage): size for passage, size in _sized(passages)}
        spent = state.spent + math.ceil(characters / CHARACTERS_A_TOKEN)
        _save(tx, replace(state, budget=selection.budget, spent=spent, read=read))
    return [Proposed(one.session_id, entry.id, entry.title) for one, entry in kept]


def drain(site: Site, selections: Sequence[Selection], progress: Progress, answer: str | None) -> Drained:
    """Put each selection to the model.

    A prompt that fails is reported for each of its sessions, and goes again at the next drain.
    """
    found: list[Proposed] = []
    failed: list[FailedSession] = []
    stopped = None
    for number, selection in enumerate(selections):
        progress("Reading the digest", number, len(selections))
        try:
            found += _read(site, selection, answer)
        except NoCall as error:
            stopped = str(error)
        except WorkFailed as error:
            sessions = dict.fromkeys(one.excerpt.session_id or "commits" for one in _passages(site, selection))
            failed += (FailedSession(session_id, error.message) for session_id in sessions)
            stopped = error.message if error.stops else None
        if stopped:
            break
    return Drained(failed=tuple(failed), candidates=tuple(found), stopped=stopped)


def finish(site: Site, logs: Sequence[SessionLog]) -> None:
    """End the round, and count these sessions as read."""
    with site.db.write() as tx:
        for log in logs:
            proposals.save_sent(tx, log.session_id, log.passages)
        state = _state(tx)
        _save(tx, _State(read=state.read, skimmed=sorted({*state.skimmed, *(log.session_id for log in logs)})))
    for log in logs:
        with session_logs.locked(site), suppress(BadInput):
            proposal.mark_progress(site, session_logs.read(log.path))


def skimmed(site: Site) -> list[str]:
    """The sessions of which a model has read only what the digest chose."""
    with site.db.read() as tx:
        return _state(tx).skimmed


def unskim(site: Site, session_ids: Collection[str]) -> None:
    with site.db.write() as tx:
        state = _state(tx)
        _save(tx, replace(state, skimmed=[name for name in state.skimmed if name not in session_ids]))
