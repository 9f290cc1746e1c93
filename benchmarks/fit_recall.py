"""Fit recall's weights to labelled sessions, and judge them by leaving each project out.

    python benchmarks/fit_recall.py LABELS [--cache FOLDER] [--ablate]

The labels and the sessions beside them are as for `hardwon replay --labels`. It prints `FITTED` for
src/hardwon/recall/weights.py, and then a replay of each project with weights fitted on the others alone.
Which items are quoted from depends a little on the present weights, so run it again after a large change.
"""

import argparse
import os
import re
from dataclasses import dataclass, field, replace
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

from hardwon.cli.commands.replay import print_scores
from hardwon.project.replay import labels as labelled
from hardwon.project.replay.run import moments, past_of
from hardwon.project.sessions import embed, inject
from hardwon.project.workspace import open_workspace
from hardwon.recall.inject import on_prompt, quotes
from hardwon.recall.inject.quote_scores import scored_quotes
from hardwon.recall.inject.sources import vetted_sources, widen
from hardwon.recall.match.calibration import PROBES
from hardwon.recall.weights import FITTED, Gate, MatchSignals, QuoteSignals, Weights, chance

# The shares of prompts that need nothing which may get notes, and anything at all. The limits are 10% and 25%.
NOISE, ANYTHING = 0.08, 0.2
GATE_PENALTY, QUOTE_PENALTY = 3, 8
STEPS = 12
# Nothing is turned away while signals are gathered.
OPEN = replace(FITTED, gate=replace(FITTED.gate, pointer=0.01))


@dataclass
class Case:
    """A labelled prompt. It has a row of signals for each item, with vectors and without, and one for each quote."""

    project: str
    kind: str
    with_vectors: np.ndarray
    by_terms: np.ndarray
    quotes: np.ndarray = field(default_factory=lambda: np.zeros((0, 0)))
    # For each quote, whether it holds as much of the rule as any does.
    answers: np.ndarray = field(default_factory=lambda: np.zeros(0))


def rows(reading):
    return np.array([each.signals for each in reading.weighed], dtype=float)


def case_of(project, label, moment):
    with moment.ws.db.read() as tx:
        occasion = moment.adjusted(inject.occasion_of(moment.ws, tx, moment.call), OPEN)
        reading = on_prompt.read(occasion, moment.call.prompt, embed.embedder_of(moment.ws))
        case = Case(project, label.kind, rows(reading), rows(on_prompt.read(occasion, moment.call.prompt, None)))
        if not (label.rule and reading.weighed):
            return case
        sources = vetted_sources(occasion, reading.weighed)
        widen(occasion, sources, reading.weighed)
        scored = scored_quotes(occasion, sources, reading.conversation)
    texts = [quotes.wording(each.source.match.item, each.quote.span) for each in scored]
    hits = np.array([[bool(re.search(pattern, text, re.IGNORECASE)) for pattern in label.rule] for text in texts])
    if scored and hits.any(axis=0).all() and hits.mean(axis=1).max() >= 0.5:
        case.quotes = np.array([each.signals for each in scored], dtype=float)
        case.answers = hits.mean(axis=1) == hits.mean(axis=1).max()
    return case


def cases_of(project, labels, source):
    """The labelled prompts, and requests from unrelated fields, which teach what it is to match nothing."""
    afterwards = {label.prompt: label for label in labels if label.kind == "asked"}
    afterwards |= dict.fromkeys(PROBES, labelled.Label("unrelated"))
    by_key, cases = labelled.by_key(labels), []
    for moment in moments(source, afterwards=afterwards):
        label = by_key.get(moment.key) if moment.key else afterwards.get(moment.call.prompt)
        if label:
            cases.append(case_of(project, label, moment))
    return cases


def fit_gate(cases, tables, without=None):
    """A logistic regression on each prompt's best item, which is chosen again at each step."""
    known = [(table, case.kind in ("needed", "asked")) for case, table in zip(cases, tables, strict=True) if len(table)]
    wanted = np.array([needs for _, needs in known], dtype=float)
    used = np.array([name != without for name in MatchSignals._fields])
    spread = np.array([table[0] for table, _ in known]).std(axis=0) + 1e-9
    penalty = np.diag([*GATE_PENALTY * spread**2, 0])
    weights = np.array([*np.array(MatchSignals(meaning=1, terms=1)) * used, 0.0])
    for _ in range(STEPS):
        best = np.array([[*table[(table @ weights[:-1]).argmax()] * used, 1] for table, _ in known])
        said = 1 / (1 + np.exp(-best @ weights))
        curve = (best * (said * (1 - said))[:, None]).T @ best + penalty + 1e-6 * np.eye(len(weights))
        weights += 0.7 * np.linalg.solve(curve, best.T @ (wanted - said) - penalty @ weights)
    weights[:-1] *= spread > 1e-6
    needless = [table for case, table in zip(cases, tables, strict=True) if case.kind == "nothing"]
    odds = [(table @ weights[:-1]).max() + weights[-1] if len(table) else -50 for table in needless]
    pointer, note = (round(chance(np.quantile(odds, 1 - share)), 2) for share in (ANYTHING, NOISE))
    return Gate(MatchSignals(*weights[:-1].round(2).tolist()), round(float(weights[-1]), 2), pointer, note)


def fit_quotes(cases, without=None):
    """A softmax over each prompt's quotes, toward those that hold its answer."""
    cases = [case for case in cases if case.answers.any()]
    table = np.concatenate([case.quotes for case in cases]) * [name != without for name in QuoteSignals._fields]
    answers = np.concatenate([case.answers for case in cases])
    sizes = np.array([len(case.answers) for case in cases])
    starts = np.cumsum(sizes) - sizes
    penalty = np.diag(QUOTE_PENALTY * table.var(axis=0) + 1e-6)

    def shares(values):
        return values / np.repeat(np.add.reduceat(values, starts), sizes)

    weights = np.zeros(table.shape[1])
    for _ in range(STEPS):
        scores = table @ weights
        raised = np.exp(scores - np.repeat(np.maximum.reduceat(scores, starts), sizes))
        # The root keeps the answers that score badly in play.
        said, wanted = shares(raised), shares(np.sqrt(raised) * answers)
        means = np.add.reduceat(table * said[:, None], starts)
        curve = (table * said[:, None]).T @ table - means.T @ means + penalty
        weights += np.linalg.solve(curve, table.T @ (wanted - said) - penalty @ weights)
    return QuoteSignals(*weights.round(2).tolist())


def fit(cases):
    gate = fit_gate(cases, [case.with_vectors for case in cases])
    return Weights(gate, fit_gate(cases, [case.by_terms for case in cases]), fit_quotes(cases))


def gate_loss(cases, without=None):
    """The mean log loss on each project, fitted on the others."""
    losses = []
    for project in {case.project for case in cases}:
        others = [case for case in cases if case.project != project]
        gate = fit_gate(others, [case.with_vectors for case in others], without)
        for case in cases:
            if case.project == project and len(case.with_vectors):
                odds = (case.with_vectors @ gate.weights).max() + gate.bias
                losses.append(np.logaddexp(0, -odds if case.kind in ("needed", "asked") else odds))
    return np.mean(losses)


def quote_loss(cases, without=None):
    losses = []
    for project in {case.project for case in cases}:
        weights = fit_quotes([case for case in cases if case.project != project], without)
        for case in cases:
            if case.project == project and case.answers.any():
                scores = case.quotes @ weights
                losses.append(np.logaddexp.reduce(scores) - np.logaddexp.reduce(scores[case.answers]))
    return np.mean(losses)


def print_ablation(cases):
    for loss, signals in ((gate_loss, MatchSignals), (quote_loss, QuoteSignals)):
        whole = loss(cases)
        print(f"\n{signals.__name__}: held-out log loss {whole:.3f}, and how much it rises without each")
        for name in signals._fields:
            print(f"  {name:12}{loss(cases, name) / whole - 1:+.1%}")


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("labels", type=Path)
    parser.add_argument("--cache", type=Path, help="keep the sessions' vectors here for the next run")
    parser.add_argument("--ablate", action="store_true", help="also show what each signal adds")
    args = parser.parse_args()
    by_project = labelled.read_labels(args.labels)
    if len(by_project) < 2:
        parser.error("leaving a project out takes labels of at least two")
    with TemporaryDirectory() as home:
        ws = open_workspace(Path(home), env={**os.environ, "HARDWON_HOME": home})
        cache = args.cache or Path(home) / "cache"
        cases, scores = [], []
        for project, labels in by_project.items():
            with past_of(ws, args.labels.parent / project, cache) as source:
                cases += cases_of(project, labels, source)
        print(f"FITTED = {fit(cases)}")
        if args.ablate:
            print_ablation(cases)
        for project, labels in by_project.items():
            weights = fit([case for case in cases if case.project != project])
            with past_of(ws, args.labels.parent / project, cache) as source:
                scores.append(labelled.score(project, labels, labelled.replay_labelled(source, labels, weights)))
        print("\nEach project, with weights fitted on the others:")
        print_scores(labelled.Scores.of(scores))


if __name__ == "__main__":
    main()
