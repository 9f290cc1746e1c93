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
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

from hardwon.cli.commands.replay import print_scores
from hardwon.project.replay import labels as labelled
from hardwon.project.replay.run import moments, past_of
from hardwon.project.sessions import embed, inject
from hardwon.project.workspace import open_workspace
from hardwon.recall.inject import on_prompt
from hardwon.recall.inject.quote_scores import scored_quotes
from hardwon.recall.inject.quote_wording import wording
from hardwon.recall.inject.sources import vetted_sources, widen
from hardwon.recall.match.calibration import PROBES
from hardwon.recall.weights import FITTED, Gate, MatchSignals, QuoteSignals, Regression, Weights, chance
from hardwon.store import index

# The shares of prompts that need nothing which may get notes, and anything at all. The limits are 10% and 25%.
NOISE, ANYTHING = 0.08, 0.14
# The share of unrelated prompts that may get anything.
FALSE_ALARMS = 0.005
GATE_PENALTY, QUOTE_PENALTY = 3, 8
RELATED = ("meaning", "terms", "support", "unknown")
NEEDED = ("meaning", "news", "support", "brief", "follows", "supplies", "symptom", "release")
STEPS = 12
# Nothing is turned away while signals are gathered.
OPEN = replace(FITTED, gate=replace(FITTED.gate, floor=0.05, pointer=0))


@dataclass
class Case:
    """A labelled prompt. It has a row of signals for each item, with vectors and without, and one for each quote."""

    project: str
    kind: str
    with_vectors: np.ndarray
    by_terms: np.ndarray
    quotes: np.ndarray = field(default_factory=lambda: np.zeros((0, 0)))
    # For each quote, from 0 to 1, how much of the answer it holds.
    answers: np.ndarray = field(default_factory=lambda: np.zeros(0))


def rows(reading):
    return np.array([each.signals for each in reading.weighed], dtype=float)


def answers_in(scored, label):
    """How much of the rule each quote holds. Rare patterns count most, and so do items that hold the whole rule."""
    if not scored:
        return np.zeros(0)
    texts = [wording(each.source.match.item, each.quote.span) for each in scored]
    hits = np.array([[bool(re.search(pattern, text, re.IGNORECASE)) for pattern in label.rule] for text in texts])
    whole = {
        source: label.is_served_by(index.text_of(source.match.item)) for source in {each.source for each in scored}
    }
    in_source = np.array([whole[each.source] for each in scored])
    if not (in_source & (hits.mean(axis=1) >= 0.5)).any():
        return np.zeros(len(scored))
    rarities = 1 / np.sqrt(1 + hits.sum(axis=0))
    held = hits @ rarities / rarities.sum()
    answers = held**3 * np.where(in_source, 1, 0.15) * (held >= held.max() / 2)
    return answers / answers.max()


def case_of(project, label, moment):
    with moment.ws.db.read() as tx:
        occasion = moment.adjusted(inject.occasion_of(moment.ws, tx, moment.call), OPEN)
        reading = on_prompt.read(occasion, moment.call.prompt, embed.embedder_of(moment.ws))
        case = Case(project, label.kind, rows(reading), rows(on_prompt.read(occasion, moment.call.prompt, None)))
        if not (label.rule and reading.weighed):
            return case
        sources = vetted_sources(occasion, reading.weighed)
        widen(occasion, sources, reading.weighed)
        scored = scored_quotes(occasion, sources)
    case.quotes = np.array([each.signals for each in scored], dtype=float)
    case.answers = answers_in(scored, label)
    return case


def cases_of(project, labels, source):
    """The labelled prompts, and requests from unrelated fields, which teach what it is to match nothing."""
    afterwards = {label.prompt: label for label in labels if label.comes_afterwards}
    if not any(label.kind == "unrelated" for label in labels):
        afterwards |= dict.fromkeys(PROBES, labelled.Label("unrelated"))
    by_key, cases = labelled.by_key(labels), []
    for moment in moments(source, afterwards=afterwards):
        label = by_key.get(moment.key) if moment.key else afterwards.get(moment.call.prompt)
        if label:
            cases.append(case_of(project, label, moment))
    return cases


def regress(rows, wanted, names):
    """A logistic regression on the signals with these names, by Newton's method."""
    used = np.array([name in names for name in MatchSignals._fields]) & (rows.std(axis=0) > 0)
    table = np.column_stack([rows * used, np.ones(len(rows))])
    penalty = np.diag([*GATE_PENALTY * rows.var(axis=0) + 1e-6, 0])
    weights = np.zeros(table.shape[1])
    for _ in range(STEPS):
        said = 1 / (1 + np.exp(-table @ weights))
        curve = (table * (said * (1 - said))[:, None]).T @ table + penalty
        weights += np.linalg.solve(curve, table.T @ (wanted - said) - penalty @ weights)
    return Regression(MatchSignals(*weights[:-1].round(2).tolist()), round(float(weights[-1]), 2))


def odds(regression, table):
    return table @ regression.weights + regression.bias


def examples(cases, tables, against):
    """The closest item of each prompt that wants an answer or is of the kind `against`, and which of the two it is."""
    rows, wanted = [], []
    for case, table in zip(cases, tables, strict=True):
        if len(table) and case.kind in ("needed", "asked", against):
            best = MatchSignals(*table[(table @ MatchSignals(meaning=1, terms=1)).argmax()])
            # Unrelated prompts all open their session, so only other such prompts can be set against them.
            if not (against == "unrelated" and best.follows):
                rows.append(best)
                wanted.append(case.kind != against)
    return np.array(rows), np.array(wanted)


def least_chance(odds_of_each, share):
    """The chance that only this share of the prompts reach with any of their items."""
    best = [max(each, default=-50) for each in odds_of_each]
    return round(chance(np.quantile(best, 1 - share)), 2)


def fit_gate(cases, tables):
    def tables_of(kind):
        return [table for case, table in zip(cases, tables, strict=True) if case.kind == kind and len(table)]

    def unmatched(kind):
        return [[]] * (sum(case.kind == kind for case in cases) - len(tables_of(kind)))

    related = regress(*examples(cases, tables, "unrelated"), RELATED)
    needed = regress(*examples(cases, tables, "nothing"), NEEDED)
    unrelated = [odds(related, table) for table in tables_of("unrelated")] + unmatched("unrelated")
    floor = least_chance(unrelated, FALSE_ALARMS)
    passing = [table[1 / (1 + np.exp(-odds(related, table))) >= floor] for table in tables_of("nothing")]
    needless = [odds(needed, table) for table in passing] + unmatched("nothing")
    both = [1 / (1 + np.exp(-odds(related, table))) / (1 + np.exp(-odds(needed, table))) for table in passing]
    best = [max(each, default=0) for each in both + unmatched("nothing")]
    return Gate(related, floor, needed, round(float(np.quantile(best, 1 - ANYTHING)), 2), least_chance(needless, NOISE))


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
        said, wanted = shares(raised), shares(raised**0.25 * answers)
        means = np.add.reduceat(table * said[:, None], starts)
        curve = (table * said[:, None]).T @ table - means.T @ means + penalty
        weights += 0.5 * np.linalg.solve(curve, table.T @ (wanted - said) - penalty @ weights)
    return QuoteSignals(*weights.round(2).tolist())


def fit(cases):
    gate = fit_gate(cases, [case.with_vectors for case in cases])
    return Weights(gate, fit_gate(cases, [case.by_terms for case in cases]), fit_quotes(cases))


def gate_loss(against, names, cases, without=None):
    """The mean log loss on each project, fitted on the others."""
    losses = []
    for project in {case.project for case in cases}:
        others = [case for case in cases if case.project != project]
        own = [case for case in cases if case.project == project]
        regression = regress(*examples(others, [case.with_vectors for case in others], against), set(names) - {without})
        rows, wanted = examples(own, [case.with_vectors for case in own], against)
        if len(rows):
            losses += np.logaddexp(0, odds(regression, rows) * np.where(wanted, -1, 1)).tolist()
    return np.mean(losses)


def quote_loss(cases, without=None):
    losses = []
    for project in {case.project for case in cases}:
        weights = fit_quotes([case for case in cases if case.project != project], without)
        for case in cases:
            if case.project == project and case.answers.any():
                scores = case.quotes @ weights
                losses.append(np.logaddexp.reduce(scores) - np.log(np.exp(scores) @ case.answers))
    return np.mean(losses)


def print_ablation(cases):
    for title, loss, names in (
        ("Related", partial(gate_loss, "unrelated", RELATED), RELATED),
        ("Needed", partial(gate_loss, "nothing", NEEDED), NEEDED),
        ("Quotes", quote_loss, QuoteSignals._fields),
    ):
        whole = loss(cases)
        print(f"\n{title}: held-out log loss {whole:.3f}, and how much it rises without each")
        for name in names:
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
