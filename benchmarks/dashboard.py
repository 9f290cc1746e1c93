"""How the entry list and the overview slow down as a project grows.

Usage: python benchmarks/dashboard.py [SMALL LARGE]   (1000 and 100000 by default)

Each page is timed while nothing changes, and as the first request after a write. Either way it must take at most
3 times as long in the large project.
"""

import random
import statistics
import sys
import tempfile
import time
from datetime import timedelta
from pathlib import Path

from starlette.testclient import TestClient

from hardwon.model import ENTRY_TYPES, Entry, Source
from hardwon.project.entries import lifecycle
from hardwon.project.team import accounts
from hardwon.store import entries
from hardwon.web.app import create_app

TARGET = 3
ROUNDS = 15
WORDS = ["basket", "order", "price", "refund", "cache", "queue", "index", "worker", "invoice", "retry", "coupon"]
PAGES = {
    "entry list (REST)": "/api/v1/projects/{}/entries",
    "entry list": "/projects/{}/entries",
    "overview": "/projects/{}",
}


def made_up(number, tx, chance):
    """Over a year: half are evidence, most claims are compiled, and a few are dismissed."""
    said = tx.now - timedelta(days=chance.uniform(0, 365))
    text = f"Rule {number}: " + " ".join(chance.choices(WORDS, k=20))
    claim_class = chance.choices(["claim", "evidence", "note"], [9, 10, 1])[0]
    return Entry(
        *(number, f"{number:032x}", tx.project_id, chance.choice(list(ENTRY_TYPES)), text[:60], text),
        *(0.9 if claim_class == "claim" else 0.4, claim_class, "person", said, said, said),
        sources=(Source(said, "person"),),
        compiled_at=said if claim_class == "claim" and chance.random() < 0.98 else None,
        dismissed=claim_class == "note",
    )


class Project:
    def __init__(self, home, size):
        server, caller = accounts.open_server(env={"HARDWON_HOME": str(home)}), accounts.Caller("ana", True)
        self.id = accounts.find_or_create_project(server, caller, "shop", None)[0].id
        self.ws = accounts.enter(server, caller, self.id, "admin").ws
        self.size, self.chance = size, random.Random(1)
        with self.ws.db.write() as tx:
            entries.save(tx, *(made_up(number, tx, self.chance) for number in entries.new_ids(tx, size)))
        token = accounts.create_token(server, "ana", admin=True)
        self.client = TestClient(create_app(server, rate_limit=0, embed=False), "http://127.0.0.1")
        self.client.headers["Authorization"] = f"Bearer {token}"
        self.client.post("/sign-in", data={"token": token})

    def milliseconds(self, path, after_write):
        if after_write:
            lifecycle.refresh(self.ws, self.chance.randint(1, self.size))
        start = time.process_time()
        self.client.get(path.format(self.id)).raise_for_status()
        return (time.process_time() - start) * 1000


def main():
    sizes = [int(size) for size in sys.argv[1:]] or [1000, 100_000]
    missed = False
    with tempfile.TemporaryDirectory() as folder:
        projects = [Project(Path(folder, str(size)), size) for size in sizes]
        print(f"{'median CPU ms':36}{sizes[0]:>9,}{sizes[1]:>9,}    ratio")
        for after_write in (False, True):
            for name, path in PAGES.items():
                rounds = [[project.milliseconds(path, after_write) for project in projects] for _ in range(ROUNDS)]
                small, large = map(statistics.median, zip(*rounds, strict=True))
                missed |= large > TARGET * small
                print(f"{name + ', after a write' * after_write:36}{small:9.1f}{large:9.1f}{large / small:9.2f}")
    sys.exit(missed)


if __name__ == "__main__":
    main()
