"""The relevance floor, calibrated for each project.

The more a project holds, the better its best match for a prompt about nothing in it. So requests that it is
unlikely to know about are put to it, and the floor is set a good way above what they typically score.
"""

import math
import statistics

from hardwon.recall.match.query import question
from hardwon.recall.match.relevance import candidates
from hardwon.store import index, project_state
from hardwon.store.engine.database import Tx
from hardwon.text.embeddings import Embedder

_LOWEST = 0.655
# For a project of a few hundred items, whose probes typically score no more than `_USUAL_CHANCE`.
_USUAL = 0.712
_USUAL_DIGITS = 2.7
_USUAL_CHANCE = 0.38
_STATE_KEY = "recall.chance"
_SMALLEST = 30
_GROWTH = 1.25

# Spread over many fields. The few that any one project does know about cannot move the median.
_PROBES = (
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


def floor(tx: Tx) -> float:
    """A small project has few chances of a chance match. Until a large one is probed, its size stands in."""
    digits = math.log10(max(index.size(tx), 1))
    measured = project_state.get(tx, _STATE_KEY)
    chance = measured["chance"] if measured else 0.14 * digits - 0.04
    by_size = min(_USUAL, max(_LOWEST, _USUAL - 0.055 * (_USUAL_DIGITS - digits)))
    return round(by_size + 0.8 * max(0, chance - _USUAL_CHANCE), 3)


def is_due(tx: Tx, model: str) -> bool:
    size, measured = index.size(tx), project_state.get(tx, _STATE_KEY)
    if not measured:
        return size >= _SMALLEST
    return bool(measured["model"] != model or not measured["size"] / _GROWTH <= size <= measured["size"] * _GROWTH)


def measure(tx: Tx, embedder: Embedder) -> dict[str, object]:
    found = (candidates(tx, question(tx, probe, embedder), index.Filter()) for probe in _PROBES)
    chance = statistics.median(best[0].score if best else 0 for best in found)
    return {"chance": round(chance, 3), "size": index.size(tx), "model": embedder.name}


def keep(tx: Tx, measured: dict[str, object]) -> None:
    project_state.put(tx, _STATE_KEY, measured)
