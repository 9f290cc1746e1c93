"""How compile's time and memory grow with the number of claims. Each size runs in a process of its own.

Usage: python benchmarks/compile_wiki.py [SMALL LARGE]   (1000 and 10000 by default)

The time is the whole compile: promotion, topics, the context, the node files and then every page.
"""

import multiprocessing
import random
import resource
import statistics
import sys
import time
from concurrent.futures import ProcessPoolExecutor
from itertools import accumulate
from pathlib import Path

from made_sessions import scratch

from hardwon.knowledge import add
from hardwon.model import ENTRY_TYPES, Draft
from hardwon.project.sessions import embed
from hardwon.project.wiki import pages
from hardwon.project.wiki.compile import compile_
from hardwon.project.workspace import open_workspace

# Times the growth in size: 12 for ten times the claims.
MOST_GROWTH = 1.2
MOST_MEGABYTES = 500

_SYLLABLES = [
    "ca",
    "che",
    "que",
    "ro",
    "ute",
    "par",
    "ser",
    "to",
    "ken",
    "dex",
    "sto",
    "re",
    "lo",
    "man",
    "bat",
    "jo",
    "ret",
    "mi",
    "gra",
    "nu",
]


def drafts(count: int) -> list[Draft]:
    """Distinct claims whose words recur as a real project's do: a few often, and most rarely."""
    chance = random.Random(0)
    words = ["".join(chance.choices(_SYLLABLES, k=3 + number % 2)) for number in range(8000)]
    weights = list(accumulate(1 / (rank + 10) for rank in range(len(words))))
    shape = "The {} {} in svc{number} passes each {} to the {} {}, because {} needs a {} for {}."
    return [
        Draft(shape.format(*chance.choices(words, cum_weights=weights, k=8), number=number), kind, "person")
        for number, kind in enumerate(chance.choices(list(ENTRY_TYPES), k=count))
    ]


def fill(repo: Path, env: dict[str, str], count: int) -> None:
    """A quarter is evidence, which compile has to check and promote."""
    ws, made = open_workspace(repo, env=env), drafts(count)
    with ws.db.write() as tx:
        add.add_many(tx, made[: count // 4], add.AddOptions(claim_class="evidence"))
        add.add_many(tx, made[count // 4 :])
    if why := embed.embed_all(ws):
        print(f"Without vectors: {why}")


def measure(repo: Path, env: dict[str, str]) -> tuple[int, int, float, float, float]:
    ws = open_workspace(repo, env=env)
    embed.warm(ws)
    start, start_cpu = time.perf_counter(), time.process_time()
    compiled, listed = compile_(ws).entries_compiled, len(pages.list_pages(ws))
    seconds, cpu = time.perf_counter() - start, time.process_time() - start_cpu
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * (1 if sys.platform == "darwin" else 1024)
    return compiled, listed, seconds, cpu, peak / 1e6


def main(small: int = 1000, large: int = 10_000) -> bool:
    times, peak = [], 0.0
    # A run of a second is at the mercy of a shared machine, so the small size is timed on both sides of the large.
    for size in (small, small, large, small, small):
        spawn = multiprocessing.get_context("spawn")
        with scratch() as place, ProcessPoolExecutor(1, spawn, max_tasks_per_child=1) as pool:
            pool.submit(fill, place.repo, place.env, size).result()
            compiled, listed, seconds, cpu, megabytes = pool.submit(measure, place.repo, place.env).result()
            nodes = len(list((place.repo / ".ai/knowledge-base/nodes").rglob("*.md")))
        print(
            f"{compiled:,} claims, {listed} pages: {seconds:.2f} s ({cpu:.2f} s of CPU), {megabytes:.0f} MB", flush=True
        )
        if nodes != compiled or compiled < 0.99 * size:
            sys.exit(f"Not all of the {size:,} claims were published.")
        times.append(seconds)
        peak = max(peak, megabytes)
    ratio = times.pop(2) / statistics.median(times)
    print(f"{ratio:.1f}x the time for {large / small:g}x the claims")
    return ratio <= MOST_GROWTH * large / small and peak <= MOST_MEGABYTES


if __name__ == "__main__":
    sys.exit(not main(*map(int, sys.argv[1:])))
