"""A team: servers, and members who each have a machine of their own."""

import subprocess
from functools import cached_property

from hardwon.checkout.nodes.view import as_seen
from hardwon.project.entries import add, lifecycle
from hardwon.project.team import login
from hardwon.project.wiki import pages
from hardwon.project.wiki.compile import compile_, fingerprint
from hardwon.store import conflicts, entries, feedback
from hardwon.team.connection import Connection
from tests.support.sandbox import PROGRAM, Sandbox


class Member(Sandbox):
    @cached_property
    def store(self):
        """Opened once, as the worker does. A store that is opened anew compiles each statement anew."""
        return super().store

    def join(self, url, token):
        login.login(self.open(), url, token)
        return self

    def exchange(self, directory=None):
        return login.exchange(self.open(directory))

    def page(self, slug, directory=None):
        return pages.get_page(self.open(directory), slug).content

    def node(self, uid):
        return next((self.repo / ".ai/knowledge-base/nodes").rglob(f"{self.entry(uid).node_id}.md"))

    def publish(self, content, entry_type="decision", directory=None):
        """Add a claim and compile it. Returns its uid."""
        entry = add.add(self.open(directory), content, entry_type).entry
        compile_(self.open(directory), shown=[fingerprint(entry)])
        return entry.uid

    def entry(self, uid):
        with self.open().db.read() as tx:
            return entries.by_uid(tx, [uid]).get(uid)

    def do(self, action, uid, *more, **options):
        return getattr(lifecycle, action)(self.open(), self.entry(uid).id, *more, **options)


def shared_state(ws):
    """What all members and the server must agree on, as it is served in this checkout."""
    with ws.db.read() as tx:
        every = {entry.id: entry for entry in as_seen(tx, ws.checkout, entries.where(tx)) if entry.compiled_at}
        uid = {number: entry.uid for number, entry in every.items()}
        state = {
            "claims": {
                entry.uid: (
                    entry.content,
                    entry.dismissed,
                    entry.pinned,
                    entry.confidence,
                    uid.get(entry.superseded_by),
                )
                for entry in every.values()
            },
            "conflicts": {
                frozenset((uid[c.newer_id], uid[c.older_id]))
                for c in conflicts.every_open(tx)
                if {c.newer_id, c.older_id} <= uid.keys()
            },
            "feedback": {(one.uid, one.content, one.settled) for one in feedback.since(tx) if one.about.id in uid},
        }
    manual = [page.slug for page in pages.list_pages(ws) if page.page_type == "manual"]
    return state | {
        "pages": {slug: pages.get_page(ws, slug).content for slug in manual},
        "context": pages.get_context(ws).hand_written,
    }


def level(crew, *everyone):
    """Exchange both ways, twice; then all agree, and a further exchange moves nothing."""
    for member in everyone * 2:
        member.exchange()
    state = shared_state(crew.on_server())
    for member in everyone:
        done = member.exchange()
        assert (done.sent, done.received) == (0, 0)
        assert (found := shared_state(member.open())) == state, f"{member.root.name}: {found}\nserver: {state}"
    return state


def recorded_pushes(monkeypatch):
    """A list that gets the JSON of everything that any member sends from now on."""
    sent, push = [], Connection.push
    monkeypatch.setattr(Connection, "push", lambda self, one: sent.append(one.model_dump_json()) or push(self, one))
    return sent


def files_under(*folders):
    """Every file of these working trees, with its content."""
    found = (path for folder in folders for path in folder.rglob("*") if ".git" not in path.parts)
    return {path: path.read_bytes() for path in found if path.is_file()}


class ServerCopy:
    """`hardwon serve` in a process of its own."""

    def __init__(self, box, database, env=None):
        self.box, self.database, self.port, self.env = box, database, 0, box.env | (env or {})

    def start(self):
        command = [PROGRAM, "serve", "--database", self.database, "--port", str(self.port), "--rate-limit", "0"]
        self.process = subprocess.Popen(
            command, env=self.env, cwd=self.box.home, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, text=True
        )
        self.url = next(word for line in self.process.stdout for word in line.split() if word.startswith("http://"))
        self.port = int(self.url.rstrip("/.").rpartition(":")[2])
        return self

    def kill(self):
        self.process.kill()
        self.process.wait()
        self.process.stdout.close()

    __enter__ = start

    def __exit__(self, *_):
        self.kill()
