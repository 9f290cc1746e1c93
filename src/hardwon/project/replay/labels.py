"""Scoring a replay against labels that say which prompts needed what."""

import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, fields
from pathlib import Path
from typing import Literal

import msgspec

from hardwon.agents.table import AGENTS
from hardwon.capture.sessions.excerpts import key_of
from hardwon.errors import BadInput
from hardwon.files import read_text
from hardwon.model import MAX_REQUEST_BYTES, Progress, no_progress
from hardwon.project.replay.run import Turn, fire, moments, past_of
from hardwon.project.workspace import Workspace
from hardwon.recall.inject.block import POINTER_CHARACTERS
from hardwon.recall.weights import FITTED, Weights

_HINT = "docs/recall.md describes the labels."


class Label(msgspec.Struct, frozen=True):
    """A prompt that `needed` earlier knowledge or needed `nothing`, by its record's `uuid`.

    Or a `prompt` that is put after the last session: one that is `asked` about what they learnt, or an `unrelated`
    one. A prompt is served by one injection that matches every pattern of its `rule`.
    """

    kind: Literal["needed", "nothing", "asked", "unrelated"]
    project: str = ""
    uuid: str = ""
    prompt: str = ""
    rule: tuple[str, ...] = ()

    @property
    def comes_afterwards(self) -> bool:
        return self.kind in ("asked", "unrelated")

    def is_served_by(self, text: str) -> bool:
        flat = " ".join(text.split())
        return bool(flat) and all(re.search(pattern, flat, re.IGNORECASE) for pattern in self.rule)


@dataclass(frozen=True)
class Score:
    """`noise` counts the prompts that needed nothing and got more than a pointer, and `anything` those that got either.

    `false_alarms` counts the unrelated prompts that got anything.
    `unmatched` counts the labels that name no prompt. They are scored as prompts that got nothing.
    """

    project: str
    needed: int = 0
    needed_served: int = 0
    asked: int = 0
    asked_served: int = 0
    nothing: int = 0
    noise: int = 0
    anything: int = 0
    unrelated: int = 0
    false_alarms: int = 0
    prompts: int = 0
    characters: int = 0
    unmatched: int = 0


@dataclass(frozen=True)
class Scores:
    projects: tuple[Score, ...]
    total: Score

    @classmethod
    def of(cls, scores: Sequence[Score]) -> "Scores":
        counts = [field.name for field in fields(Score) if field.name != "project"]
        return cls(tuple(scores), Score("all", *(sum(getattr(score, name) for score in scores) for name in counts)))


def _problem_with(label: Label) -> str | None:
    if label.comes_afterwards and not label.prompt.strip():
        return "has no prompt"
    if not label.comes_afterwards and not label.uuid:
        return "has no uuid"
    if label.kind in ("needed", "asked") and not label.rule:
        return "has no rule"
    for pattern in label.rule:
        try:
            re.compile(pattern)
        except re.error as error:
            return f"has a rule that is no regular expression ({error})"
    return None


def read_labels(file: Path) -> dict[str, list[Label]]:
    """By project; labels that name none are under ""."""
    try:
        labels = msgspec.json.decode(read_text(file, 10 * MAX_REQUEST_BYTES), type=list[Label])
    except msgspec.DecodeError as error:
        raise BadInput(f"{file} is not a list of labels: {error}.", _HINT, file=str(file)) from None
    if not labels:
        raise BadInput(f"{file} holds no labels.", _HINT, file=str(file))
    by_project: dict[str, list[Label]] = {}
    for number, label in enumerate(labels, 1):
        if problem := _problem_with(label):
            raise BadInput(f"{file}: label {number} {problem}.", _HINT, file=str(file))
        by_project.setdefault(label.project, []).append(label)
    return dict(sorted(by_project.items()))


def by_key(labels: Iterable[Label]) -> Mapping[str, Label]:
    """The labels of real prompts, by the key that their exchange would have, whichever agent recorded it."""
    return {key_of(agent, label.uuid): label for label in labels if not label.comes_afterwards for agent in AGENTS}


def replay_labelled(
    source: Workspace, labels: Sequence[Label], weights: Weights = FITTED, progress: Progress = no_progress
) -> list[Turn]:
    """Every session's turns, and then one for each label that is asked afterwards."""
    asked = [label.prompt for label in labels if label.comes_afterwards]
    return [fire(moment, weights) for moment in moments(source, afterwards=asked, progress=progress)]


def score(project: str, labels: Sequence[Label], turns: Sequence[Turn]) -> Score:
    """A needed prompt counts as served by any one injection in its session so far."""
    later = [label for label in labels if label.comes_afterwards]
    real = turns[: len(turns) - len(later)]
    answers = list(zip(later, turns[len(real) :], strict=True))
    asked = [label.is_served_by(turn.text) for label, turn in answers if label.kind == "asked"]
    unrelated = [bool(turn.text) for label, turn in answers if label.kind == "unrelated"]
    labelled = by_key(labels)
    so_far: dict[str, list[str]] = {}
    served, sizes, matched = 0, [], 0
    for turn in real:
        so_far.setdefault(turn.session_id, []).append(turn.text)
        label = labelled.get(turn.key)
        if label is None:
            continue
        matched += 1
        if label.kind == "needed":
            served += any(map(label.is_served_by, so_far[turn.session_id]))
        else:
            sizes.append(len(turn.text))
    return Score(
        project=project,
        needed=sum(label.kind == "needed" for label in labels),
        needed_served=served,
        asked=len(asked),
        asked_served=sum(asked),
        unrelated=len(unrelated),
        false_alarms=sum(unrelated),
        nothing=sum(label.kind == "nothing" for label in labels),
        noise=sum(size > POINTER_CHARACTERS for size in sizes),
        anything=sum(size > 0 for size in sizes),
        prompts=sum(turn.trigger == "prompt" for turn in real),
        characters=sum(len(turn.text) for turn in real),
        unmatched=len(labels) - len(later) - matched,
    )


def sessions_of(project: str, labels_file: Path, path: Path | None) -> Path | None:
    """A project's sessions are in the folder of its name: under `path`, or else beside the labels."""
    return (path or labels_file.parent) / project if project else path


def score_labels(
    ws: Workspace, file: Path, path: Path | None = None, cache: Path | None = None, progress: Progress = no_progress
) -> Scores:
    """Replay each project that the labels name, by itself."""
    scores = []
    for project, labels in read_labels(file).items():
        with past_of(ws, sessions_of(project, file, path), cache, progress) as source:
            scores.append(score(project, labels, replay_labelled(source, labels, progress=progress)))
    return Scores.of(scores)
