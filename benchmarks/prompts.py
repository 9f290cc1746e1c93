"""What the prompt hook costs, whole process, as a multiple of starting a bare interpreter.

Usage: python benchmarks/prompts.py [ENTRIES [PROMPTS]]   (10,000 entries by default)

The two are timed in turn. The hook is timed with an idle worker, and again while the worker reads and embeds a
backlog of sessions. With PROMPTS, the worker's memory is also read before and after that many more.
"""

import json
import random
import statistics
import subprocess
import sys
import time
import uuid
from collections.abc import Callable
from pathlib import Path

from made_facts import Fact, made_facts, write_import
from made_sessions import MEGABYTE, Scratch, Writer, scratch

from hardwon import hook_client

PROGRAM = Path(sys.executable).with_name("hardwon")
RUNS = 41
MOST_BUSY_TO_IDLE = 2
MOST_GROWTH = 1.05


class Installed:
    def __init__(self, place: Scratch, program: Path = PROGRAM) -> None:
        self.place, self.program = place, program
        self.run("init", "--yes", "--agent", "claude-code")
        settings = json.loads((place.repo / ".claude/settings.local.json").read_text(encoding="utf-8"))
        self.hook = settings["hooks"]["UserPromptSubmit"][0]["hooks"][0]["command"]

    def _call(self, command: list[object], stdin: bytes = b"") -> str:
        place = self.place
        done = subprocess.run(command, input=stdin, cwd=place.repo, env=place.env, capture_output=True, check=True)
        return done.stdout.decode()

    def run(self, *arguments: object) -> str:
        return self._call([self.program, *arguments])

    def payload(self, prompt: str, **fields: str) -> bytes:
        common = {"session_id": str(uuid.uuid4()), "cwd": str(self.place.repo)}
        return json.dumps(common | {"hook_event_name": "UserPromptSubmit", "prompt": prompt} | fields).encode()

    def say(self, prompt: str, **fields: str) -> str:
        """What the hook prints for this prompt, in a new session unless the payload's `fields` name one."""
        return self._call(["sh", "-c", self.hook], self.payload(prompt, **fields))

    def prompt(self, fact: Fact) -> str:
        return self.say(fact.prompt)

    def status(self) -> dict:
        return json.loads(self.run("status", "--json"))

    def megabytes(self) -> float:
        return int(self._call(["ps", "-o", "rss=", "-p", str(self.status()["worker_pid"])])) / 1024


def timed(name: str, facts: list[Fact], ask: Callable[[Fact], str]) -> tuple[float, float]:
    """The median ratio, and the median time. Being quick by finding nothing does not count."""
    ratios, times, found = [], [], 0
    for fact in facts:
        start = time.perf_counter()
        subprocess.run([sys.executable, "-I", "-S", "-c", "pass"], capture_output=True, check=True)
        between = time.perf_counter()
        found += fact.text.rstrip(".") in " ".join(ask(fact).split())
        times.append(time.perf_counter() - between)
        ratios.append(times[-1] / (between - start))
    ratio, slow = statistics.median(ratios), statistics.quantiles(ratios, n=20)[-1]
    print(
        f"{name}: {ratio:.1f}x (p95 {slow:.1f}x), {statistics.median(times) * 1000:.0f} ms; found {found}/{len(facts)}"
    )
    if found < 0.8 * len(facts):
        sys.exit("Too few were found for the figure to mean anything.")
    return ratio, statistics.median(times)


def growth(program: Installed, facts: list[Fact], prompts: int) -> float:
    """A tenth as many prompts go first, to fill the bounded caches."""
    pick, env, sizes = random.Random(2).choice, program.place.env, []
    for count in (prompts // 10, prompts):
        for _ in range(count):
            request = {"op": "hook", "agent": "claude-code", "payload": program.payload(pick(facts).prompt), "env": env}
            hook_client.ask(env["HARDWON_HOME"], env, request, 60)
        sizes.append(program.megabytes())
    print(f"worker: {sizes[0]:.0f} MB, and {sizes[1]:.0f} MB after {prompts:,} more prompts")
    return sizes[1] / sizes[0]


def main(entries: int = 10_000, prompts: int = 0) -> bool:
    facts, sample = made_facts(entries), random.Random(1).sample
    with scratch() as place:
        program = Installed(place)
        try:
            program.run("import", write_import(place.repo.parent / "facts.jsonl", facts))
            program.run("sync")
            program.run("start")
            _, idle = timed(f"hook at {entries:,} entries", sample(facts, RUNS), program.prompt)
            print(f"worker: {program.megabytes():.0f} MB")
            grown = growth(program, facts, prompts) if prompts else 1
            writer = Writer(place)
            for _ in range(20):
                writer.session(2 * MEGABYTE)
            program.run("start")
            _, reading = timed("hook while the worker reads a backlog", sample(facts, RUNS), program.prompt)
            time.sleep(5)
            _, embedding = timed("hook while it embeds that", sample(facts, RUNS), program.prompt)
            if not program.status()["unindexed"]:
                sys.exit("The backlog ran out before the timing did.")
            busy = max(reading, embedding) / idle
            print(f"busy against idle: {busy:.2f}x")
        finally:
            program.run("stop")
    return busy <= MOST_BUSY_TO_IDLE and grown <= MOST_GROWTH


if __name__ == "__main__":
    sys.exit(not main(*map(int, sys.argv[1:])))
