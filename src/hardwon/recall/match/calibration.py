"""Correcting cosines for chance.

The more a project holds, the closer its best match for a prompt about nothing in it; and some embedding models find
all texts alike. So requests that the project is unlikely to know about are put to it, and what they score beyond
the usual is taken off every cosine.
"""

import statistics

from hardwon.store import index, project_state
from hardwon.store.engine.database import Tx
from hardwon.text.embeddings import Embedder

# What the probes score, at most, in the projects that the weights were fitted on.
_USUAL = 0.33
_STATE_KEY = "recall.chance_cosine"
_SMALLEST = 30
_GROWTH = 1.25

# Spread over many fields. The few that any one project does know about cannot move the median.
PROBES = (
    "The thermostat keeps overshooting the target temperature at night; tune the controller.",
    "Add a leaderboard to the quiz game that resets every season.",
    "Why does the barcode scanner beep twice on glossy labels?",
    "Align the sequencing reads to the reference genome and report the coverage.",
    "Our flight booking form lets people pick a return before the departure.",
    "Write a parser for chess notation that rejects illegal moves.",
    "The synthesizer clicks whenever a note is released, smooth the envelope.",
    "Calculate the mortgage repayments when the interest rate varies by year.",
    "Patients get the appointment reminder in the wrong language.",
    "Make the robot arm slow down as it approaches the conveyor belt.",
    "Subtitles drift out of step after the advert break.",
    "How should we store the polygons of the flood zones so that lookups are fast?",
    "The spell checker underlines every hyphenated surname.",
    "Schedule the nurses' shifts so that nobody works two nights in a row.",
    "Replace the hand-written matrix inversion in the weather simulation.",
    "The smartwatch battery drains while the step counter is idle.",
    "Let librarians renew a loan unless someone else has reserved the book.",
    "Recipes scaled to six servings show a third of an egg.",
    "Detect fraudulent bids in the last seconds of an auction.",
    "The printer driver cuts off the bottom margin on legal paper.",
    "Estimate the satellite's orbit from three noisy observations.",
    "Students can see their exam grades before the teacher publishes them.",
    "Why does the elevator simulation starve the top floors?",
    "Add support for splitting a restaurant bill between several cards.",
)


def excess(tx: Tx) -> float:
    """How much closer than usual this project's items come to an unrelated prompt."""
    measured = project_state.get(tx, _STATE_KEY)
    return max(0.0, float(measured["chance"]) - _USUAL) if measured else 0.0


def corrected(cosine: float, excess: float) -> float:
    """The cosine on the usual scale, where chance scores `_USUAL` and the same text scores 1."""
    return 1 - (1 - cosine) * (1 - _USUAL) / max(1 - _USUAL - excess, 0.01)


def is_due(tx: Tx, model: str) -> bool:
    size, measured = index.size(tx), project_state.get(tx, _STATE_KEY)
    if not measured or measured["model"] != model:
        return size >= _SMALLEST
    return not measured["size"] / _GROWTH <= size <= measured["size"] * _GROWTH


def measure(tx: Tx, embedder: Embedder) -> dict[str, object]:
    from hardwon.store.index import vectors

    found = (vectors.nearest(tx, embedder.name, probe, index.Filter(), 1) for probe in embedder.embed(PROBES))
    chance = statistics.median(hits[0].score if hits else 0 for hits in found)
    return {"chance": round(chance, 3), "size": index.size(tx), "model": embedder.name}


def keep(tx: Tx, measured: dict[str, object]) -> None:
    project_state.put(tx, _STATE_KEY, measured)
