"""How writing, reading and watching node files scale.

    python benchmarks/nodes.py [SIZE...]

Each size is compiled into nodes, committed, and read by a fresh clone with an empty data folder.
Times are CPU time, git's included; compare them within one run.
"""

import os
import random
import resource
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from hardwon.knowledge import receive
from hardwon.model import Entry
from hardwon.project.workspace import open_workspace, reopened
from hardwon.store import entries, nodes
from hardwon.text.redaction.redactor import warm

WORDS = ("ledger", "invoice", "queue", "retry", "cache", "schema", "worker", "export", "partner", "batch", "region")


def cpu_seconds(work, times=1):
    def used():
        children = resource.getrusage(resource.RUSAGE_CHILDREN)
        return time.process_time() + children.ru_utime + children.ru_stime

    start = used()
    for _ in range(times):
        work()
    return (used() - start) / times


def claims(count, now):
    chance = random.Random(count)
    for number in range(count):
        title = f"The {' '.join(chance.sample(WORDS, 4))} of service {number}"
        content = f"{title} goes through the {' and the '.join(chance.sample(WORDS, 8))}."
        yield Entry(
            0, f"{number:032x}", "", "pattern", title, content, 0.9, "claim", "person", now, now, now, compiled_at=now
        )


def measure(folder, size):
    env = {"PATH": os.environ["PATH"], "HOME": str(folder), "HARDWON_HOME": str(folder / "data")}
    repo, clone = folder / "repo", folder / "clone"

    def git(*arguments):
        options = ("-c", "user.name=Dev", "-c", "user.email=dev@example.com", "-c", "gc.auto=0")
        subprocess.run(["git", *options, *arguments], cwd=folder, env=env, check=True, capture_output=True)

    git("init", "repo")
    ws = open_workspace(repo, env=env)
    with ws.db.write() as tx:
        ids = [entry.id for entry in receive.receive(tx, list(claims(size, tx.now))).values()]

    def write():
        with ws.db.write() as tx:
            nodes.queue_writes(tx, ids)

    figures = {"write": cpu_seconds(write)}
    git("-C", "repo", "add", "-A")
    git("-C", "repo", "commit", "-m", "Add knowledge")
    git("clone", "repo", "clone")
    env = env | {"HARDWON_HOME": str(folder / "fresh")}
    open_workspace(repo.parent, env=env)
    figures["read in"] = cpu_seconds(lambda: open_workspace(clone, env=env))
    ws = open_workspace(clone, env=env)
    with ws.db.read() as tx:
        assert len(entries.where(tx)) == size and not ws.problems
    figures["full look"] = cpu_seconds(lambda: reopened(ws), 5)
    figures["warm open"] = cpu_seconds(lambda: open_workspace(clone, env=env), 300)
    return figures


def main():
    warm()
    first = None
    for size in [int(size) for size in sys.argv[1:]] or [1000, 10_000]:
        with tempfile.TemporaryDirectory() as folder:
            figures = measure(Path(folder).resolve(), size)
        first = first or figures
        shown = (f"{name} {seconds * 1000:.1f} ms (x{seconds / first[name]:.1f})" for name, seconds in figures.items())
        print(f"{size:>6} nodes: {', '.join(shown)}")


if __name__ == "__main__":
    main()
