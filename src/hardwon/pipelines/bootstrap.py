"""The bootstrap pipeline: the repository's documents go to the model a chunk at a time, and come back as nodes."""

import os
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from hardwon.checkout.anchors.mentions import paths_in
from hardwon.checkout.anchors.record import with_anchors
from hardwon.checkout.git.commands import git_paths
from hardwon.checkout.nodes import ids
from hardwon.knowledge import lifecycle
from hardwon.knowledge.add import add
from hardwon.llm.calls import NoCall
from hardwon.model import Draft, Entry, Progress, Source, no_progress
from hardwon.pipelines import bootstrap_documents, prompts
from hardwon.pipelines.bootstrap_documents import CHUNK_CHARACTERS, Documents, Part
from hardwon.pipelines.chunks import packed
from hardwon.pipelines.make_node import live_conflict, publish, set_aside
from hardwon.pipelines.model_call import ModelRequest, WorkFailed, ask, new_run_id
from hardwon.pipelines.prompts import Prompt
from hardwon.pipelines.proposal import draft_of
from hardwon.pipelines.schemas import Candidate, ProposalOutputSchema
from hardwon.pipelines.site import Site
from hardwon.store import entries, nodes
from hardwon.store.engine.database import Tx

PROMPT = "bootstrap-incremental"

Chunk = tuple[Part, ...]


@dataclass(frozen=True)
class NewNode:
    node_id: str
    entry_id: int
    derived_from: tuple[str, ...]


@dataclass(frozen=True)
class Skipped:
    title: str
    reason: str


@dataclass(frozen=True)
class FailedChunk:
    files: tuple[str, ...]
    error: str


@dataclass(frozen=True)
class Bootstrapped:
    """`files` were read in this run. `remaining` counts the chunks that still wait, failed ones among them."""

    run_id: str
    files: tuple[str, ...]
    unchanged: tuple[str, ...]
    unreadable: tuple[str, ...]
    nodes_written: tuple[NewNode, ...]
    skipped: tuple[Skipped, ...]
    failures: tuple[FailedChunk, ...]
    remaining: int
    stopped: str | None


def chunks(parts: Sequence[Part]) -> list[Chunk]:
    return [tuple(run) for run in packed(parts, lambda part: len(part.framed), CHUNK_CHARACTERS)]


def files_in(parts: Sequence[Part]) -> tuple[str, ...]:
    return tuple(dict.fromkeys(part.path for part in parts))


def request(prompt: Prompt, chunk: Chunk, run_id: str = "") -> ModelRequest:
    return ModelRequest(prompt, run_id, "\n\n".join(part.framed for part in chunk))


def _derived_from(site: Site, candidate: Candidate, chunk: Chunk) -> tuple[str, ...]:
    """The files that the candidate cites, among those that the model was shown. A chunk's only file needs no citing."""
    shown = [site.db.redactor(path) for path in files_in(chunk)]
    named = {path.replace("\\", "/").removeprefix("./") for path in candidate.derived_from}
    return tuple(path for path in shown if path in named or len(shown) == 1)


def _thrown_away(site: Site, tx: Tx, entry: Entry | None) -> bool:
    """Whether a pipeline wrote its node here, and a person deleted the file without committing it."""
    if entry is None or entry.origin != "pipeline" or not entry.live:
        return False
    file = nodes.files_of(tx, str(site.checkout.root), [entry.id]).get(entry.id)
    return file is not None and file.state == "discarded"


def _written_again(tx: Tx, entry: Entry, draft: Draft, front_matter: Mapping[str, object]) -> Entry:
    """Bring back a node whose file was thrown away, for someone who has deleted the state to start over."""
    entry = lifecycle.edit(
        tx, entry, content=draft.content, title=draft.title, tags=draft.tags, confidence=draft.confidence
    )
    entry = lifecycle.change(tx, entry, "published", "by bootstrap", anchors=draft.anchors, last_relevant_at=tx.now)
    nodes.queue_writes(tx, [entry.id], front_matter)
    return entry


def _as_node(site: Site, tx: Tx, chunk: Chunk, candidate: Candidate, draft: Draft) -> NewNode | Skipped:
    """Publish a candidate as a node, or say why not."""
    files, node_id = _derived_from(site, candidate, chunk), ids.node_id_for(candidate.kind, candidate.title)
    front_matter = {"summary": " ".join(candidate.summary.split()), "derived_from": list(files)}
    afresh = all(part.first_reading for part in chunk if part.path in files)
    entry = entries.by_node_id(tx, [node_id]).get(node_id)
    if not (afresh and _thrown_away(site, tx, entry)):
        entry = add(tx, draft).entry
    if entry and afresh and _thrown_away(site, tx, entry):
        return NewNode(str(_written_again(tx, entry, draft, front_matter).node_id), entry.id, files)
    if entry is None:
        return Skipped(candidate.title, "it was forgotten")
    if entry.claim_class == "claim" or not entry.live:
        return Skipped(candidate.title, f"it repeats {entry.node_id or entry.label}")
    conflict = live_conflict(tx, "", entry)
    if conflict:
        return Skipped(candidate.title, f"it opened conflict {conflict.id}; see `hardwon conflicts`")
    if node_id.lower() in ids.taken_ids(tx, site.checkout):
        set_aside(tx, entry, f"{node_id} exists already")
        return Skipped(candidate.title, f"{node_id} exists already; the new text is kept as the note {entry.label}")
    entry = lifecycle.edit(tx, entry, title=candidate.title, entry_type=draft.entry_type, detail="by bootstrap")
    publish(tx, entry, node_id, front_matter, "by bootstrap")
    return NewNode(node_id, entry.id, files)


def _is_out_of_date(site: Site, candidate: Candidate) -> bool:
    """Whether it names a file that the repository once had and has no more, as old documents do."""
    named = [path for path in paths_in(candidate.body) if not path.startswith(("/", "..", ":"))]
    absent = [path for path in named if not os.path.lexists(site.checkout.root / path)]
    if not absent:
        return False
    return bool(git_paths(site.checkout, "log", "-1", "--format=", "--name-only", "--diff-filter=D", "--", *absent))


def _keep(site: Site, chunk: Chunk, candidates: Sequence[Candidate]) -> list[NewNode | Skipped]:
    cited = [(candidate, _derived_from(site, candidate, chunk)) for candidate in candidates]
    sound, skipped = [], []
    for candidate, files in cited:
        if not files:
            skipped.append(Skipped(candidate.title, "derived_from names no file of its chunk"))
        elif _is_out_of_date(site, candidate):
            sound.append((candidate.model_copy(update={"confidence": "low"}), files))
        else:
            sound.append((candidate, files))
    now = site.db.clock()
    drafts = with_anchors(site.checkout, [draft_of(one, Source(now, "model", file=files[0])) for one, files in sound])
    with site.db.write() as tx:
        kept = [_as_node(site, tx, chunk, one, draft) for (one, _), draft in zip(sound, drafts, strict=True)]
    bootstrap_documents.mark_read(site, chunk)
    return [*kept, *skipped]


def bootstrap(
    site: Site, found: Documents, work: Sequence[Chunk], progress: Progress = no_progress, answer: str | None = None
) -> Bootstrapped:
    """Put each chunk to the model, and write the nodes that come back."""
    run_id, prompt = new_run_id(site.db.clock()), prompts.load(site.checkout, PROMPT)
    read: list[Part] = []
    outcomes: list[NewNode | Skipped] = []
    failures, stopped = [], None
    for number, chunk in enumerate(work):
        progress("Reading documents", number, len(work))
        try:
            result = ask(site, request(prompt, chunk, run_id), ProposalOutputSchema, answer)
        except NoCall as error:
            stopped = str(error)
        except WorkFailed as error:
            failures.append(FailedChunk(files_in(chunk), error.message))
            stopped = error.message if error.stops else None
        else:
            outcomes += _keep(site, chunk, result.candidates)
            read += chunk
        if stopped:
            break
    return Bootstrapped(
        run_id,
        files_in(read),
        found.unchanged,
        found.unreadable,
        tuple(outcome for outcome in outcomes if isinstance(outcome, NewNode)),
        tuple(outcome for outcome in outcomes if isinstance(outcome, Skipped)),
        tuple(failures),
        len(chunks([part for part in found.parts if part not in read])),
        stopped,
    )
