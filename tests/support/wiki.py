"""Claims to compile, and a scripted model to write about them."""

from hardwon.knowledge import add
from hardwon.model import Draft
from hardwon.project.wiki import pages
from hardwon.store import preferences

BASE = ".ai/knowledge-base"

MONEY = "Store money as integer cents, never as floats."
TIMES = "All timestamps are kept in UTC and converted only for display."
SAFARI = "Safari drops the date picker's value while the tab is in the background."
STRIPE = (
    "Stripe webhooks are verified by signature before any payment is recorded.",
    "Stripe sends the same event twice at times, so payment handlers must be idempotent.",
    "The Stripe SDK is pinned to version 9 because 10 changed the refund API.",
)


def learn(box, content, entry_type="decision", origin="person", claim_class=None, held=None, **fields):
    with box.open().db.write() as tx:
        draft = Draft(content, entry_type, origin, **fields)
        return add.add(tx, draft, add.AddOptions(claim_class=claim_class, held=held)).entry


def evidence(box, content, confidence=0.7, **fields):
    return learn(box, content, origin="capture", claim_class="evidence", confidence=confidence, **fields)


def numbered(number):
    return f"Service svc{number}x reads its queue from shard{number}y and reports to team{number}z."


def learn_many(box, count, entry_type="decision", start=0, **fields):
    drafts = [Draft(numbered(start + number), entry_type, "person", **fields) for number in range(count)]
    with box.open().db.write() as tx:
        return [added.entry for added in add.add_many(tx, drafts)]


def node(box, name, body, **keys):
    front = "".join(f"{key}: {value}\n" for key, value in ({"title": body[:40], "confidence": "high"} | keys).items())
    text = f"---\nschema_version: 1\nid: practice-{name}\nkind: practice\n{front}---\n\n{body}\n"
    return box.write(f"{BASE}/nodes/practice/practice-{name}.md", text)


def without_vectors(box):
    preferences.save(box.store, box.open().db.project_id, {"embedding.model": str(box.root / "no-model")})


def shown(box):
    return pages.get_context(box.open()).context_document


def slugs(box):
    return [page.slug for page in pages.list_pages(box.open())]


def files_in(box):
    found = (path for path in (box.repo / BASE).rglob("*") if path.is_file())
    return {path: (path.read_bytes(), path.stat().st_mtime_ns) for path in found}


class ScriptedWriter:
    """Retells each claim, unless given another way to answer."""

    def __init__(self, answer=None):
        self.calls = []
        self._answer = answer or (lambda claims: "\n".join(f"- Retold {c.id}: {c.content} ({c.label})" for c in claims))

    def context(self, current, groups, max_words):
        self.calls.append("context")
        return self._answer([claim for claims in groups.values() for claim in claims])

    def article(self, title, claims):
        self.calls.append(title)
        return self._answer(claims)
