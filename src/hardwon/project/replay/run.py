"""Putting a project's past prompts to recall again, each at its own time. Nothing of the project is changed."""

import gzip
import shutil
import time
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from datetime import datetime, timedelta
from pathlib import Path

from hardwon.agents.hooks import HookCall
from hardwon.errors import BadInput, NotFound
from hardwon.model import Excerpt, Progress, no_progress
from hardwon.project.replay.stage import Stage, scratch, staged
from hardwon.project.sessions import embed, inject, sync
from hardwon.project.workspace import Workspace
from hardwon.recall.inject.block import Form
from hardwon.recall.inject.request import Occasion
from hardwon.recall.weights import FITTED, Weights
from hardwon.text.plain import digest

STEP = "Replaying"
_USUAL_BRANCHES = ("main", "master", "trunk", "develop")
# A question written afterwards is put when the last session is over.
_AFTERWARDS = timedelta(hours=2)


@dataclass(frozen=True)
class Moment:
    """A hook that is about to fire on the stage. `key` is that of the exchange which the prompt began."""

    ws: Workspace
    call: HookCall
    key: str
    branch: str | None
    default_branch: str | None

    def adjusted(self, occasion: Occasion, weights: Weights = FITTED) -> Occasion:
        return replace(occasion, branch=self.branch, default_branch=self.default_branch, weights=weights)


@dataclass(frozen=True)
class Turn:
    """What one hook would have handed over.

    `trigger` is session_start or prompt. A plan that was handed on has no `prompt`.
    """

    time: datetime
    session_id: str
    agent: str
    branch: str | None
    trigger: str
    prompt: str
    text: str
    form: Form | None
    milliseconds: float
    key: str = ""


@dataclass(frozen=True)
class Replay:
    """`notes` and `pointers` count prompts, and `characters` includes what sessions were given as they began."""

    sessions: int
    prompts: int
    briefed: int
    notes: int
    pointers: int
    characters: int
    characters_a_prompt: int
    turns: tuple[Turn, ...]

    @classmethod
    def of(cls, turns: Sequence[Turn]) -> "Replay":
        starts = [turn for turn in turns if turn.trigger == "session_start"]
        prompts = [turn for turn in turns if turn.trigger == "prompt"]
        characters = sum(len(turn.text) for turn in turns)
        return cls(
            sessions=len(starts),
            prompts=len(prompts),
            briefed=sum(bool(turn.text) for turn in starts),
            notes=sum(turn.form == "notes" for turn in prompts),
            pointers=sum(turn.form == "pointer" for turn in prompts),
            characters=characters,
            characters_a_prompt=round(characters / max(len(prompts), 1)),
            turns=tuple(turns),
        )


def _unpacked(path: Path, into: Path) -> list[Path]:
    """The path, with each gzipped transcript at it replaced by a plain copy."""
    files = sorted(path.rglob("*")) if path.is_dir() else [path]
    packed = [file for file in files if file.suffix == ".gz"]
    if not packed:
        return [path]
    into.mkdir(parents=True, exist_ok=True)
    copies = []
    for file in packed:
        copy = into / digest(str(file.parent))[:8] / file.stem
        copy.parent.mkdir(exist_ok=True)
        if not copy.exists() or copy.stat().st_mtime < file.stat().st_mtime:
            try:
                with gzip.open(file) as reader, copy.open("wb") as writer:
                    shutil.copyfileobj(reader, writer)
            except (OSError, EOFError) as error:
                copy.unlink(missing_ok=True)
                raise BadInput(f"{file} cannot be unpacked ({error}).", file=str(file)) from None
        copies.append(copy)
    return copies + [file for file in files if file.suffix == ".jsonl"]


@contextmanager
def past_of(
    ws: Workspace, path: Path | None, cache: Path | None = None, progress: Progress = no_progress
) -> Iterator[Workspace]:
    """The project whose past is replayed: this one, or a scratch one made of the transcripts at `path`.

    With a `cache` folder the scratch project is kept there, so that the next run need not read or embed them again.
    """
    if path is None:
        yield ws
        return
    path = path.expanduser().resolve()
    if not path.exists():
        raise NotFound(f"{path} does not exist.", "Name a transcript, or a folder that holds some.", file=str(path))
    folder = cache / f"{path.name}-{digest(str(path))[:8]}" if cache else None
    with scratch(ws, ws.db.clock, folder) as source:
        sync.sync(source, _unpacked(path, source.home / "unpacked"), progress)
        embed.embed_all(source, progress)
        yield source


def _is_prompt(key: str, exchange: Excerpt) -> bool:
    """Not the rest of a long message, nor an answer to the agent's question: no hook fires for those."""
    return "." not in key and not exchange.said.startswith("> ") and bool(exchange.said or not exchange.position)


def _default_branch(source: Workspace, stage: Stage) -> str | None:
    if source.checkout and source.checkout.default_branch:
        return source.checkout.default_branch
    used = {exchange.branch for exchange in stage.exchanges.values()}
    return next((name for name in _USUAL_BRANCHES if name in used), None)


def moments(
    source: Workspace, last: int | None = None, afterwards: Iterable[str] = (), progress: Progress = no_progress
) -> Iterator[Moment]:
    """The start and the prompts of each session, or of the `last` few, in order of time.

    Each of the prompts in `afterwards` then opens a session of its own.
    """
    with staged(source) as stage:
        default = _default_branch(source, stage)
        prompts = [pair for pair in stage.exchanges.items() if _is_prompt(*pair)]
        prompts.sort(key=lambda pair: (pair[1].time, pair[1].position))
        sessions = list(dict.fromkeys(exchange.session_id for _, exchange in prompts))
        wanted, begun = set(sessions[-last:] if last else sessions), set()
        prompts = [pair for pair in prompts if pair[1].session_id in wanted]
        for done, (key, exchange) in enumerate(prompts):
            progress(STEP, done, len(prompts))
            stage.move_to(exchange.time, exchange)
            call = HookCall("prompt", exchange.agent or "", session_id=exchange.session_id or "", prompt=exchange.said)
            branch = exchange.branch or default
            if exchange.session_id not in begun:
                begun.add(exchange.session_id)
                yield Moment(stage.ws, replace(call, kind="session_start", prompt=""), "", branch, default)
            yield Moment(stage.ws, call, key, branch, default)
        for number, prompt in enumerate(afterwards):
            stage.move_to(stage.ends_at + _AFTERWARDS)
            call = HookCall("prompt", "", session_id=f"afterwards {number}", prompt=prompt)
            yield Moment(stage.ws, call, "", default, default)


def fire(moment: Moment, weights: Weights = FITTED) -> Turn:
    """Do what the hook would have done, and note what it handed over."""
    call, started = moment.call, time.perf_counter()
    injection = inject.Injection()
    if call.prompt or call.kind == "session_start":
        injection = inject.inject(moment.ws, call, lambda occasion: moment.adjusted(occasion, weights))
    milliseconds = round((time.perf_counter() - started) * 1000, 1)
    injection.finish()
    return Turn(
        time=moment.ws.db.clock(),
        session_id=call.session_id,
        agent=call.agent,
        branch=moment.branch,
        trigger=call.kind,
        prompt=call.prompt,
        text=injection.text,
        form=injection.form,
        milliseconds=milliseconds,
        key=moment.key,
    )


def replay(
    ws: Workspace,
    path: Path | None = None,
    last: int | None = None,
    cache: Path | None = None,
    progress: Progress = no_progress,
) -> Replay:
    """What would have been injected into the project's sessions, or into the `last` few."""
    with past_of(ws, path, cache, progress) as source:
        return Replay.of([fire(moment) for moment in moments(source, last, progress=progress)])
