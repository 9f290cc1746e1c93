"""What became of a candidate."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Written:
    """`action` is `add` or `modify`."""

    candidate_origin: str
    action: str
    node_id: str
    entry_id: int


@dataclass(frozen=True)
class Failed:
    """`reason` is a fixed word, such as `add_collision`, and `detail` says it for a person."""

    candidate_origin: str
    reason: str
    detail: str


@dataclass(frozen=True)
class InConflict:
    """`id` is what `hardwon resolve` takes."""

    candidate_origin: str
    id: str
    target_node_id: str | None
    rationale: str


@dataclass(frozen=True)
class Dropped:
    candidate_origin: str
    title: str
    rationale: str


Outcome = Written | Failed | InConflict | Dropped
