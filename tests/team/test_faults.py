"""Two copies of the server on one PostgreSQL, while things break."""

import random
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, suppress

import httpx2
import pytest

from hardwon.errors import Unavailable
from hardwon.model import Author
from hardwon.project.entries import add, lifecycle
from hardwon.project.team import accounts
from hardwon.project.wiki import pages
from hardwon.project.workspace import open_project
from hardwon.store import projects
from hardwon.store.engine.database import Store
from hardwon.store.team import agreements
from hardwon.store.wiki import texts
from tests.support.claude_sessions import ClaudeSession, synced
from tests.support.postgres import OwnServer, execute
from tests.support.team import Member, ServerCopy, shared_state

STEPS = 150


class Run:
    """Does random things, and remembers what must be true at the end."""

    def __init__(self, seed):
        self.random = random.Random(seed)
        self.made, self.dismissed, self.written, self.replaced, self.remarks = set(), set(), set(), set(), set()
        self.left_alone = set()

    def words(self):
        name = "".join(self.random.choice("bdfgklmnprstvz") + self.random.choice("aeiou") for _ in range(5))
        return f"The module {name}/{name}.py owns the {name} queue and drains it nightly."

    def pick(self, member):
        """What a member has depends on how far a broken exchange got, so this always draws just one number."""
        place = self.random.random()
        known = sorted(lifecycle.list_entries(member.open(), limit=None), key=lambda entry: entry.content)
        shared = [entry for entry in known if entry.compiled_at and entry.content not in self.left_alone]
        return shared[int(place * len(shared))] if shared else None

    def share_two_claims(self, members):
        texts = [self.words(), self.words()]
        uids = [members[0].publish(text) for text in texts]
        for member in members:
            member.exchange()
        self.made.update(uids)
        self.left_alone.update(texts)
        return uids

    def edit_on_both_sides(self, uid, members):
        """Make a conflict that no random act can settle, and return its two texts."""
        texts = [self.words(), self.words()]
        for member, text in zip(members, texts, strict=True):
            member.do("edit_entry", uid, content=text)
        self.left_alone.update(texts)
        return set(texts)

    def act(self, member):
        action, entry = (
            self.random.choice(["add", "add", "edit", "edit", "edit", "dismiss", "remark", "page"]),
            self.pick(member),
        )
        if action == "add" or entry is None:
            self.made.add(member.publish(text := self.words()))
            self.written.add(text)
        elif action == "edit":
            member.do("edit_entry", entry.uid, content=(text := self.words()))
            self.written.add(text)
            self.replaced.add(entry.content)
        elif action == "dismiss":
            self.dismissed.add(member.do("dismiss", entry.uid).uid)
        elif action == "remark":
            member.do("give_feedback", entry.uid, "irrelevant", text := self.words())
            self.remarks.add(text)
        else:
            self.replaced.add(shared_state(member.open())["pages"].get("notes"))
            pages.save_page(member.open(), "notes", text := self.words())
            self.written.add(text)


def try_exchange(member):
    with suppress(Unavailable):
        member.exchange()


@pytest.mark.parametrize("seed", [20])
def test_three_members_converge_though_a_server_is_killed_and_the_database_restarts(box, seed):
    run = Run(seed)
    with OwnServer() as database, ServerCopy(box, database.url) as one, ServerCopy(box, database.url) as two:
        with closing(Store.at_url(database.url)) as store:
            token = accounts.create_token(accounts.Server(store, box.env), "ana")
        members = [Member(box.root / str(n)).join(copy.url, token) for n, copy in enumerate((one, two, one))]
        for member in members:
            ClaudeSession(member).user("What about the private zucchini?").agent(
                "The private zucchini stays at home, always."
            )
            synced(member)
            add.add(member.open(), "An uncompiled zucchini lives in veg/zucchini.py for now.", "bug")
        contested, unwanted = run.share_two_claims(members)
        faults = {40: one.kill, 55: one.start, 80: database.crash, 90: database.start, 120: two.kill, 125: two.start}
        for step in range(STEPS):
            if step == 80:
                # These are on their way when the database crashes.
                both_sides = run.edit_on_both_sides(contested, members[:2])
                run.dismissed.add(members[2].do("dismiss", unwanted).uid)
            if step in faults:
                # In the middle of everybody's exchange.
                with ThreadPoolExecutor() as pool:
                    exchanges = pool.map(try_exchange, members)
                    threading.Event().wait(run.random.uniform(0.02, 0.3))
                    faults[step]()
                    list(exchanges)
            member = run.random.choice(members)
            try_exchange(member) if run.random.random() < 0.35 else run.act(member)
        for member in members * 3:
            member.exchange()

        with closing(Store.at_url(database.url)) as store:
            [project] = projects.every(store)
            server = open_project(store, project.id, author=Author("person", "ana"), env=box.env)
            state = shared_state(server)
        assert [shared_state(member.open()) for member in members] == [state] * 3
        tables = [
            name for (name,) in execute(database.url, "SELECT tablename FROM pg_tables WHERE schemaname = 'public'")
        ]
        assert "zucchini" not in str([execute(database.url, f"SELECT t::text FROM {name} t") for name in tables])

    texts = [claim[0] for claim in state["claims"].values()] + list(state["pages"].values())
    assert run.made <= state["claims"].keys()
    assert run.written - run.replaced <= set(texts)
    assert len(texts) == len(set(texts))
    assert all(state["claims"][uid][1] for uid in run.dismissed)
    assert sorted(content for _, content, _ in state["feedback"]) == sorted(run.remarks)
    assert both_sides in [{state["claims"][uid][0] for uid in pair} for pair in state["conflicts"]]


def test_racing_compiles_through_two_copies_give_one_compilation(box, postgres_url):
    with ServerCopy(box, postgres_url) as one, ServerCopy(box, postgres_url) as two:
        token = box.must("token", "create", "ana", "--database", postgres_url).strip()
        with httpx2.Client(headers={"Authorization": f"Bearer {token}"}, timeout=120) as http:
            project = http.post(f"{one.url}/api/v1/projects", json={"name": "race"}).json()["id"]
            bases = [f"{copy.url}/api/v1/projects/{project}" for copy in (one, two)]
            run = Run(1)
            for base in bases * 3:
                assert http.post(
                    f"{base}/entries/add", json={"content": run.words(), "entry_type": "pattern"}
                ).is_success
            with ThreadPoolExecutor(8) as pool:
                replies = list(pool.map(lambda base: http.post(f"{base}/compile").json(), bases * 4))
            assert sorted(reply["entries_compiled"] for reply in replies) == [0] * 7 + [6]
            assert len(http.get(f"{bases[1]}/compilations").json()) == 1


@pytest.mark.both_engines
def test_a_slow_transaction_cannot_commit_behind_a_later_one(ws):
    """Which is why a member who has read up to a revision has missed nothing."""
    run, begun, overtaken = Run(2), threading.Event(), threading.Event()

    def slow():
        with ws.db.write() as tx:
            texts.save(tx, texts.Text("notes", "Written slowly."))
            begun.set()
            assert not overtaken.wait(0.5)
            return tx.revision

    with ThreadPoolExecutor() as pool:
        first = pool.submit(slow)
        begun.wait()
        added = add.add(ws, run.words(), "pattern").entry
        overtaken.set()
        with ws.db.read() as tx:
            assert [entry.id for _, entry in agreements.claims_changed(tx, first.result(), (0, 0), 10)] == [added.id]
