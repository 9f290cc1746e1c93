"""Everything that a user waits for, on real Claude Code transcripts, as ratios within one run.

    python benchmarks/speed.py FOLDER --first-release PROGRAM

FOLDER holds the transcripts, as .jsonl or .jsonl.gz, at any depth. They are copied into a scratch home as the sessions
of one scratch repository, but for a fifth, which are then played turn by turn with their hooks. PROGRAM is the
`hardwon` of the first release, installed elsewhere: the first sync is timed against it, and its hook is timed too.
All else is timed against `python -I -S -c pass`, in turn. It exits 1 if a target is missed.
"""

import argparse
import gzip
import json
import os
import random
import re
import statistics
import subprocess
import sys
import time
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from made_facts import made_facts, write_import
from made_sessions import MEGABYTE, Scratch, scratch
from prompts import PROGRAM, RUNS, Installed

from hardwon.agents.events import Cursor, Prompt
from hardwon.agents.records import head_of
from hardwon.capture.sessions.reader import readers

COMMAND_RUNS = 15
COLD_RUNS = 5
MOST_PROMPTS = 400
# A person reads the answer and types. The worker reads the turn meanwhile.
PAUSE_SECONDS = 0.4
HELLO = {"protocolVersion": "2025-11-25", "capabilities": {}, "clientInfo": {"name": "benchmark", "version": "1"}}


class Table:
    """Prints each figure beside its target, and remembers whether all were met."""

    def __init__(self) -> None:
        self.all_met = True

    def row(self, what: str, figure: float, most: float, unit: str = "x") -> None:
        self.all_met &= figure <= most
        verdict = "met" if figure <= most else "NOT MET"
        print(f"{what:52}{figure:7.2f}{unit:4} at most {most:<5.3g} {verdict}", flush=True)


def copy_sessions(folder: Path, place: Scratch) -> None:
    for path in folder.rglob("*.jsonl*"):
        data = gzip.decompress(path.read_bytes()) if path.suffix == ".gz" else path.read_bytes()
        if recorded := re.search(rb'"cwd": ?"(/[^"]{4,})"', data):
            data = data.replace(recorded[1], bytes(place.repo))
        (place.sessions / path.name.removesuffix(".gz")).write_bytes(data)


@dataclass(frozen=True)
class Turn:
    """A prompt, and the transcript's lines `before` it that came since the last one."""

    transcript: Path
    before: bytes
    prompt: str


def set_aside(place: Scratch) -> list[Turn]:
    """Take a fifth of the sessions away, so that they are not in the store, and give their turns."""
    reader, paths, found = readers()["claude-code"], sorted(place.sessions.iterdir()), []
    for path in random.Random(1).sample(paths, len(paths) // 5):
        data, written = path.read_bytes(), 0
        for transcript in reader.recognise(path, head_of(path)):
            events = (event for batch in reader.read(transcript, Cursor()) for event in batch)
            for prompt in (event for event in events if isinstance(event, Prompt)):
                if record := re.compile(rb'"uuid": ?"%s"' % re.escape(prompt.at.id.encode())).search(data, written):
                    start = data.rfind(b"\n", 0, record.start()) + 1
                    found.append(Turn(path, data[written:start], prompt.text))
                    written = start
        path.unlink()
    return found[:MOST_PROMPTS]


def seconds_for(work: Callable[[], object]) -> float:
    started = time.perf_counter()
    work()
    return time.perf_counter() - started


def bare_python() -> float:
    return seconds_for(partial(subprocess.run, [sys.executable, "-I", "-S", "-c", "pass"], capture_output=True))


def ratios(works: Iterable[Callable[[], object]]) -> list[float]:
    found = []
    for work in works:
        bare = bare_python()
        found.append(seconds_for(work) / bare)
    return found


def first_sync(program: Path, place: Scratch) -> float:
    """The seconds until everything is indexed. A first write beforehand compiles the secret scanner's rules."""
    run = partial(subprocess.run, cwd=place.repo, capture_output=True, check=True)
    elsewhere = place.env | {"HARDWON_HOME": f"{place.repo}-warm"}
    run([program, "add", "The benchmark's scanner is warm.", "--type", "discovery"], env=elsewhere)
    seconds = seconds_for(partial(run, [program, "sync"], env=place.env))
    status = json.loads(run([program, "status", "--json"], env=place.env).stdout)
    if status["unindexed"] or not status["embedder"] or not status["excerpts"]:
        sys.exit(f"{program} did not index the sessions: {status}")
    print(f"{program}: {status['excerpts']:,} excerpts and {status['entries']:,} entries in {seconds:.1f} s")
    return seconds


def until_initialized(place: Scratch) -> float:
    request = {"jsonrpc": "2.0", "id": 1, "method": "initialize", "params": HELLO}
    bare, started = bare_python(), time.perf_counter()
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with subprocess.Popen([PROGRAM, "mcp"], cwd=place.repo, env=place.env, **pipes) as server:
        server.stdin.write(json.dumps(request).encode() + b"\n")
        server.stdin.flush()
        assert json.loads(server.stdout.readline())["result"]["serverInfo"]
        ratio = (time.perf_counter() - started) / bare
    # The server has the worker catch up, which must not run into the next round.
    time.sleep(0.3)
    return ratio


def wait_until_idle(program: Installed) -> None:
    """Return once the worker has stopped using the processor."""
    command, before = ["ps", "-o", "time=", "-p", str(program.status()["worker_pid"])], None
    while (used := subprocess.run(command, capture_output=True).stdout) != before:
        before = used
        time.sleep(2)


def played(program: Installed, turns: list[Turn]) -> list[float]:
    """The ratio of each prompt's hook. Before it the transcript grows, and the hook for the turn's end fires."""
    program.run("compile", "--yes")
    program.run("start")
    wait_until_idle(program)
    found = []
    for turn in turns:
        session = {"session_id": turn.transcript.stem, "transcript_path": str(turn.transcript)}
        with turn.transcript.open("ab") as file:
            file.write(turn.before)
        program.say("", hook_event_name="Stop", **session)
        time.sleep(PAUSE_SECONDS)
        found += ratios([partial(program.say, turn.prompt, **session)])
    return found


def with_first_release(program: Path, folder: Path) -> float:
    """The seconds of its first sync. Its hook's figures are only printed."""
    with scratch() as place:
        copy_sessions(folder, place)
        turns = set_aside(place)
        seconds, installed = first_sync(program, place), Installed(place, program)
        try:
            hook = played(installed, turns)
            median, slow = statistics.median(hook), statistics.quantiles(hook, n=20)[-1]
            print(f"Its hook: median {median:.2f}x, p95 {slow:.2f}x; its worker: {installed.megabytes():.0f} MB")
        finally:
            installed.run("stop")
    return seconds


def with_real_sessions(place: Scratch, turns: list[Turn], table: Table) -> None:
    program = Installed(place)
    try:
        hook = played(program, turns)
        table.row(f"Prompt hook on {len(hook)} real prompts, median", statistics.median(hook), 2)
        table.row("  and p95", statistics.quantiles(hook, n=20)[-1], 5)
        queries = [turn.prompt for turn in turns if 30 < len(turn.prompt) < 200 and turn.prompt[0].isalpha()]
        queries = queries[: 3 * COMMAND_RUNS]
        table.row("search", statistics.median(ratios(partial(program.run, "search", text) for text in queries)), 10)
        for command in (["status"], ["entries"], ["show"], ["detail", "K001"]):
            table.row(command[0], statistics.median(ratios([partial(program.run, *command)] * COMMAND_RUNS)), 25)
        started = statistics.median(until_initialized(place) for _ in range(COMMAND_RUNS))
        table.row("MCP server, until it answers initialize", started, 30)
        table.row("The worker's memory after all that", program.megabytes(), 170, " MB")
    finally:
        program.run("stop")


def with_many_entries(place: Scratch, table: Table) -> None:
    facts, program = made_facts(10_000), Installed(place)
    asked = random.Random(1).sample(facts, RUNS)
    missed = []

    def ask(fact) -> None:
        if fact.text.rstrip(".") not in " ".join(program.prompt(fact).split()):
            missed.append(fact)

    try:
        program.run("import", write_import(place.repo.parent / "facts.jsonl", facts))
        program.run("sync")
        program.run("start")
        wait_until_idle(program)
        hook = ratios(partial(ask, fact) for fact in asked)
        table.row("Prompt hook at 10,000 made-up entries, median", statistics.median(hook), 3.5)
        table.row(f"  of {RUNS} prompts, those that missed their entry", len(missed), RUNS // 5, "")
        known = [fact for fact in asked if fact not in missed][:COLD_RUNS]
        missed.clear()
        waits = []
        for fact in known:
            program.run("stop")
            waits.append(seconds_for(partial(ask, fact)))
        what = f"  of {len(known)} with no worker (in {statistics.median(waits):.1f} s), those that did"
        table.row(what, len(missed), 0, "")
    finally:
        program.run("stop")


def main() -> bool:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--first-release", type=Path, metavar="PROGRAM", help="without it, that row is left out")
    args, table = parser.parse_args(), Table()
    print(f"Load average: {os.getloadavg()[0]:.1f} on {os.cpu_count()} cores")
    with scratch() as place:
        copy_sessions(args.folder, place)
        turns = set_aside(place)
        sizes = [path.stat().st_size for path in place.sessions.iterdir()]
        if len(turns) < 2:
            parser.error(f"{args.folder} holds too few transcripts")
        print(f"{len(sizes)} sessions, {sum(sizes) / MEGABYTE:.0f} MB; a bare Python: {bare_python() * 1000:.0f} ms")
        ours = first_sync(PROGRAM, place)
        if args.first_release:
            theirs = with_first_release(args.first_release.absolute(), args.folder)
            table.row("First sync, against the first release", ours / theirs, 1 / 3)
        with_real_sessions(place, turns, table)
    with scratch() as place:
        with_many_entries(place, table)
    print(f"Load average: {os.getloadavg()[0]:.1f}")
    return table.all_met


if __name__ == "__main__":
    sys.exit(not main())
