"""A team server on PostgreSQL, over loopback: among other projects, under load, and with nothing new.

Usage: python benchmarks/team.py POSTGRESQL_URL [PROJECTS ENTRIES_EACH SECONDS]   (100, 1,000 and 60 by default)

It makes two databases of its own on that server and drops them. Every project holds the same texts, which is the worst
case for a shared keyword index and lets their vectors be made once.
"""

import random
import statistics
import subprocess
import sys
import time
import uuid
from collections import Counter
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, contextmanager
from pathlib import Path

import httpx2
import psycopg
from made_facts import Fact, made_facts
from made_sessions import Scratch, scratch
from sqlalchemy import make_url

from hardwon.model import Entry
from hardwon.project.sessions import embed
from hardwon.project.team import accounts, login
from hardwon.project.workspace import Workspace, open_workspace
from hardwon.store import entries
from hardwon.store.index import backlog, vectors

CLIENTS = 50
ROUNDS = 60
MOST_AMONG_OTHERS = 2
MOST_FOR_MORE_CLAIMS = 1.25
ADMIN = accounts.Caller("ana", True)


def fill(ws: Workspace, facts: list[Fact], known: dict) -> None:
    embedder = embed.embedder_of(ws)
    with ws.db.write() as tx:
        claims = {
            number: Entry(
                *(number, uuid.uuid4().hex, tx.project_id, "decision", fact.text[:60], fact.text, 0.9, "claim"),
                *("person", tx.now, tx.now, tx.now),
                compiled_at=tx.now,
            )
            for number, fact in zip(entries.new_ids(tx, len(facts)), facts, strict=True)
        }
        entries.save(tx, *claims.values())
        texts = {
            document: claims[ref.id].content
            for document, ref in backlog.next_items(tx, embedder.name, len(facts)).items()
        }
        known |= {text: embedder.embed([text]) for text in texts.values() if text not in known}
        vectors.put(tx, embedder.name, {document: known[text] for document, text in texts.items()})


class Site:
    def __init__(self, url: str, token: str, projects: list[str], pid: int, database: str) -> None:
        self.url, self.token, self.projects, self.pid, self.database = url, token, projects, pid, database

    def client(self) -> httpx2.Client:
        headers = {"Authorization": f"Bearer {self.token}"}
        return httpx2.Client(base_url=f"{self.url}/api/v1/projects", headers=headers, timeout=120)


@contextmanager
def site(postgres: str, place: Scratch, count: int, facts: list[Fact], known: dict) -> Iterator[Site]:
    name = f"hardwon_benchmark_{uuid.uuid4().hex}"
    database = make_url(postgres).set(database=name).render_as_string(hide_password=False)
    with psycopg.connect(postgres, autocommit=True) as admin:
        admin.execute(f"CREATE DATABASE {name}")
        try:
            server = accounts.open_server(database, place.env)
            with closing(server.store):
                ids = [accounts.find_or_create_project(server, ADMIN, f"p{n}", None)[0].id for n in range(count)]
                for project in ids:
                    fill(accounts.enter(server, ADMIN, project, "admin").ws, facts, known)
                token = accounts.create_token(server, "ana", admin=True)
            with psycopg.connect(database, autocommit=True) as connection:
                connection.execute("VACUUM ANALYZE")
            program = Path(sys.executable).with_name("hardwon")
            command = [program, "serve", "--database", database, "--port", "0", "--rate-limit", "0"]
            with subprocess.Popen(command, env=place.env, stdout=subprocess.PIPE, text=True) as process:
                try:
                    yield Site(process.stdout.readline().split()[-1], token, ids, process.pid, database)
                finally:
                    process.terminate()
        finally:
            admin.execute(f"DROP DATABASE {name} WITH (FORCE)")


def in_turn(*steps: Callable[[int], object]) -> list[float]:
    """The median milliseconds of each."""

    def once(step: Callable[[int], object], turn: int) -> float:
        start = time.perf_counter()
        step(turn)
        return (time.perf_counter() - start) * 1000

    rounds = [[once(step, turn) for step in steps] for turn in range(ROUNDS)]
    return [statistics.median(times) for times in zip(*rounds, strict=True)]


def searching(where: Site, facts: list[Fact]) -> Callable[[int], None]:
    client = where.client()

    def search(turn: int) -> None:
        found = client.get(f"/{where.projects[0]}/entries/search", params={"q": facts[turn].prompt}).json()
        assert facts[turn].text in [entry["content"] for entry in found]

    return search


def under_load(where: Site, facts: list[Fact], seconds: int) -> bool:
    deadline = time.monotonic() + seconds

    def work(seed: int) -> list[tuple[str, int, float]]:
        chance, done, news = random.Random(seed), [], iter(made_facts(5000, seed + 1))
        with where.client() as client:
            while time.monotonic() < deadline:
                kind = chance.choices(["exchange", "search", "list", "add", "refresh"], [10, 4, 3, 2, 1])[0]
                project, start = chance.choice(where.projects), time.perf_counter()
                if kind == "exchange":
                    reply = client.get(f"/{project}/exchange", params={"protocol": 1, "client": "load", "since": 1})
                elif kind == "search":
                    reply = client.get(f"/{project}/entries/search", params={"q": chance.choice(facts).prompt})
                elif kind == "list":
                    reply = client.get(f"/{project}/entries", params={"limit": 50})
                elif kind == "add":
                    reply = client.post(
                        f"/{project}/entries/add", json={"content": next(news).text, "entry_type": "bug"}
                    )
                else:
                    reply = client.put(f"/{project}/entries/{chance.randint(1, len(facts))}/refresh")
                done.append((kind, reply.status_code, time.perf_counter() - start))
        return done

    with ThreadPoolExecutor(CLIENTS) as pool:
        done = [request for requests in pool.map(work, range(CLIENTS)) for request in requests]
    statuses, times = Counter(status for _, status, _ in done), [taken * 1000 for _, _, taken in done]
    print(f"{CLIENTS} clients for {seconds} s: {len(done) / seconds:.0f} requests a second, by status {dict(statuses)}")
    print(f"  median {statistics.median(times):.0f} ms, p95 {statistics.quantiles(times, n=20)[-1]:.0f} ms")
    memory = int(subprocess.run(["ps", "-o", "rss=", "-p", str(where.pid)], capture_output=True, check=True).stdout)
    with psycopg.connect(where.database) as connection:
        [size] = connection.execute("SELECT pg_database_size(current_database())").fetchone()
    print(f"  the server holds {memory / 1024:.0f} MB, and the database {size / 1e6:.0f} MB")
    return max(statuses) < 400


def idle_exchanges(where: Site) -> float:
    with scratch() as few, scratch() as many:
        members, vector = [], None
        for place, count in ((few, 100), (many, 10_000)):
            subprocess.run(
                ["git", "remote", "add", "origin", f"git@example.com:acme/{count}.git"], cwd=place.repo, check=True
            )
            members.append(ws := open_workspace(place.repo, env=place.env))
            facts = made_facts(count)
            vector = embed.embedder_of(ws).embed(["The exchange does not read vectors."]) if vector is None else vector
            fill(ws, facts, dict.fromkeys((fact.text for fact in facts), vector))
            login.login(ws, where.url, where.token)
            start = time.perf_counter()
            assert login.exchange(ws).sent == count
            print(f"first exchange of {count:,} claims: {time.perf_counter() - start:.1f} s")
        small, large = in_turn(*(lambda _, ws=ws: login.exchange(ws) for ws in members))
    print(f"exchange with nothing new: {small:.1f} ms at 100 claims, {large:.1f} ms at 10,000: {large / small:.2f}x")
    return large / small


def main(postgres: str, projects: int = 100, each: int = 1000, seconds: int = 60) -> bool:
    facts, known = made_facts(each), {}
    with scratch() as place, site(postgres, place, 1, facts, known) as alone:
        with site(postgres, place, projects, facts, known) as crowded:
            single, among = in_turn(searching(alone, facts), searching(crowded, facts))
            print(f"search: {single:.1f} ms alone, {among:.1f} ms among {projects} projects: {among / single:.2f}x")
            sound = under_load(crowded, facts, seconds)
        idle = idle_exchanges(alone)
    return sound and among <= MOST_AMONG_OTHERS * single and idle <= MOST_FOR_MORE_CLAIMS


if __name__ == "__main__":
    sys.exit(not main(sys.argv[1], *map(int, sys.argv[2:])))
