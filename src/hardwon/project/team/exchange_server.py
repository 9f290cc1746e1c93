"""A team server's half of the exchange."""

from hardwon.project.wiki import handwritten
from hardwon.project.workspace import Workspace
from hardwon.store.wiki import texts
from hardwon.team import server_side
from hardwon.team.wire import Changes, Push, Receipt, SharedText

__all__ = ["Changes", "Push", "Receipt", "changes", "take"]


def changes(ws: Workspace, protocol: int, client: str, since: int, after: str | None, batch: str | None) -> Changes:
    server_side.check_protocol(protocol)
    revision, _, entry_id = (after or "0-0").partition("-")
    with ws.db.read() as tx:
        found = server_side.changes(tx, since, (int(revision), int(entry_id)), client, batch)
        if found.rewound or found.revision == since:
            return found
        return found.model_copy(update={"texts": [SharedText(**vars(text)) for text in texts.changed_since(tx, since)]})


def take(ws: Workspace, push: Push) -> Receipt:
    server_side.check_protocol(push.protocol)
    overruled = []
    for text in push.texts:
        applied = handwritten.apply_text(ws, text.slug, text.title, text.content, text.base, deleted=text.deleted)
        if applied.version != texts.Text(text.slug, text.title, text.content, text.deleted).version:
            overruled.append(text.slug)
    with ws.db.write() as tx:
        standing = [SharedText(**vars(texts.get(tx, slug))) for slug in overruled]
        return server_side.take(tx, push).model_copy(update={"texts": standing})
