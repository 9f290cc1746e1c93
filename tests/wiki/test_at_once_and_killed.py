"""Compiles in real processes, forked from this one so that each starts at once."""

import multiprocessing
import os
import random
import signal
import sys
from collections import Counter
from concurrent.futures import ThreadPoolExecutor

import pytest

from hardwon.checkout.nodes.write import write_pending
from hardwon.project.entries import lifecycle
from hardwon.project.wiki import pages
from hardwon.project.wiki.compile import compile_, history
from hardwon.project.wiki.health import health
from hardwon.wiki import compile_batch
from tests.support.wiki import BASE, STRIPE, ScriptedWriter, evidence, learn, learn_many, shown, slugs, without_vectors

pytestmark = [
    pytest.mark.skipif(sys.platform != "linux", reason="needs a safe fork"),
    pytest.mark.filterwarnings("ignore:.*fork.*:DeprecationWarning"),
]
PHASES = [compile_batch.plan.__code__, compile_batch.publish.__code__, write_pending.__code__]


@pytest.fixture(autouse=True)
def no_threads_to_fork(box):
    without_vectors(box)


def forked(box, work):
    box.store.engine.dispose()
    process = multiprocessing.get_context("fork").Process(target=work)
    process.start()
    return process


@pytest.mark.both_engines
def test_eight_processes_make_one_compilation_and_no_duplicate_page(box):
    for text in STRIPE:
        evidence(box, text)
    together = multiprocessing.get_context("fork").Barrier(8)

    def work():
        ws = box.open()
        together.wait(60)
        compile_(ws)

    processes = [forked(box, work) for _ in range(8)]
    assert [process.join() or process.exitcode for process in processes] == [0] * 8
    assert [made.entries_compiled for made in history(box.open())] == [3]
    assert slugs(box) == ["key-decisions", "concept/stripe"]
    assert len(list((box.repo / BASE / "nodes").rglob("*.md"))) == 3


def test_callers_with_a_model_pay_once_between_them(box):
    for text in STRIPE:
        learn(box, text)
    writer, ws = ScriptedWriter(), box.open()
    with ThreadPoolExecutor(4) as pool:
        done = list(pool.map(lambda _: compile_(ws, writer=writer).entries_compiled, range(4)))
    assert sorted(done) == [0, 0, 0, 3] and writer.calls == ["context", "Stripe"]


def compile_counting_calls(box, fatal=None):
    """Counts calls into the store and the file writer, by phase of the compile. It is killed at the `fatal` one."""
    ws, calls, phase = box.open(), Counter(), None

    def count(frame, event, _):
        nonlocal phase
        if frame.f_code in PHASES:
            phase = frame.f_code
        if phase and frame.f_globals.get("__name__", "").startswith(("hardwon.store", "hardwon.files")):
            calls[phase] += 1
            if (phase, calls[phase]) == fatal:
                os.kill(os.getpid(), signal.SIGKILL)

    sys.setprofile(count)
    try:
        compile_(ws)
    finally:
        sys.setprofile(None)
    return calls


@pytest.mark.both_engines
def test_a_compile_killed_at_any_point_leaves_the_old_state_or_the_new(box):
    pages.save_context(box.open(), "My words.")
    learn_many(box, 2)
    calls, chance, outcomes = compile_counting_calls(box), random.Random(7), set()
    for round_, phase in enumerate(PHASES[:1] + PHASES[1:] * 4, 1):
        claims = learn_many(box, 2, start=2 * round_)
        before, fatal = shown(box), (phase, chance.randint(1, calls[phase]))
        process = forked(box, lambda fatal=fatal: compile_counting_calls(box, fatal))
        process.join()

        ws = box.open()
        made = len(history(ws)) - round_
        outcomes.add((process.exitcode, made))
        assert [bool(lifecycle.get_entry(ws, claim.id).compiled_at) for claim in claims] == [bool(made)] * 2
        assert shown(box) == (history(ws)[0].context_after if made else before)
        assert len(list((box.repo / BASE / "nodes").rglob("*.md"))) == 2 * (round_ + made)
        assert compile_(ws).entries_compiled == (0 if made else 2)
        assert health(ws).score == 100 and shown(box).startswith("My words.")
    assert {(-signal.SIGKILL, 0), (-signal.SIGKILL, 1)} <= outcomes
