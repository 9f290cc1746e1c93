"""Whether importing and listing keep their pace as a project grows, on lines that are much alike but all distinct.

Usage: python benchmarks/import_entries.py [SMALL LARGE]   (10,000 and 100,000 entries by default)
"""

import json
import random
import sys
import time

from made_sessions import scratch

from hardwon.model import ENTRY_TYPES
from hardwon.project.entries.import_export import import_file
from hardwon.project.entries.lifecycle import entry_filter, list_entries
from hardwon.project.workspace import open_workspace
from hardwon.text.redaction.redactor import warm

MOST_TIMES_SLOWER_A_LINE = 1.5
PARTS = (
    ("requests", "uploads", "invoices", "sessions", "exports", "webhooks"),
    ("are always", "are never"),
    ("retried", "cached", "logged", "signed", "compressed", "queued"),
    ("for 30 seconds", "for 60 seconds", "before the commit", "after the commit"),
    ("because the gateway drops them", "because the ledger is slow", "because auditors ask for it"),
)


def seconds_a_line(count: int) -> float:
    pick = random.Random(count).choice
    with scratch() as place:
        ws, path = open_workspace(place.repo, env=place.env), place.repo / "facts.jsonl"
        facts = (f"In part_{n}.py: {' '.join(map(pick, PARTS))}." for n in range(count))
        lines = (json.dumps({"content": fact, "entry_type": pick(list(ENTRY_TYPES))}) for fact in facts)
        path.write_text("\n".join(lines), encoding="utf-8")
        start = time.process_time()
        done = import_file(ws, path)
        taken = time.process_time() - start
        if (done.added, done.conflicts, done.evidence) != ({"entry": count}, 0, 0):
            sys.exit(f"Not every line became a claim: {done}")
        start = time.process_time()
        list_entries(ws, entry_filter(pending=True, entry_type="bug"))
        listing = time.process_time() - start
    print(f"{count:,} entries: import {taken:.1f} s of CPU; a page of pending bugs {listing * 1000:.0f} ms")
    return taken / count


if __name__ == "__main__":
    warm()
    small, large = map(seconds_a_line, [int(size) for size in sys.argv[1:]] or [10_000, 100_000])
    print(f"A line of the larger import costs {large / small:.2f}x")
    sys.exit(large / small > MOST_TIMES_SLOWER_A_LINE)
