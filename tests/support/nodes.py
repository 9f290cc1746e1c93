"""Claims and their node files, made as people make them."""

from hardwon.checkout.nodes.folder import NODES
from hardwon.checkout.nodes.view import as_seen
from hardwon.project.entries import add
from hardwon.project.entries.lifecycle import dismiss
from hardwon.project.wiki.compile import compile_
from hardwon.store import entries

RULE = "Money is stored as whole cents in an integer column, never as a float."
OTHER_RULE = "Webhook deliveries are retried five times with exponential backoff."


def node_text(node_id, body, extra=""):
    kind, _, slug = node_id.partition("-")
    return f"---\nschema_version: 1\nid: {node_id}\ntitle: {slug}\nkind: {kind}\n{extra}---\n\n{body}\n"


def write_node(box, node_id, body, extra=""):
    return box.write(f"{NODES}/{node_id.partition('-')[0]}/{node_id}.md", node_text(node_id, body, extra))


def publish(box, content=RULE, entry_type="convention", directory=None):
    """Add and compile a claim. Returns its entry and its file."""
    ws = box.open(directory)
    entry_id = add.add(ws, content, entry_type).entry.id
    compile_(ws)
    with ws.db.read() as tx:
        entry = entries.get(tx, entry_id)
    return entry, next(ws.checkout.root.glob(f"{NODES}/*/{entry.node_id}.md"))


def stored(box):
    with box.open().db.read() as tx:
        return entries.where(tx)


def seen(ws):
    with ws.db.read() as tx:
        return [entry for entry in as_seen(tx, ws.checkout, entries.where(tx)) if entry.live]


def served(box, directory=None):
    """The text of each claim that holds in a checkout."""
    return sorted(entry.content for entry in seen(box.open(directory)))


def edit(path, old, new):
    text = path.read_text()
    assert old in text
    path.write_text(text.replace(old, new))


def status(box, cwd=None):
    return box.git("status", "--porcelain", "--untracked-files=all", cwd=cwd)


def leave_nodes_behind(box):
    """A dismissed claim with the node that git brought back, and a claim whose node went with its worktree."""
    retired, file = publish(box)
    box.commit()
    dismiss(box.open(), retired.id)
    box.git("reset", "-q", "--hard")
    tree = box.root / "tree"
    box.git("worktree", "add", "-q", "--detach", str(tree))
    lost, _ = publish(box, OTHER_RULE, directory=tree)
    box.git("worktree", "remove", "--force", str(tree))
    return retired, file, lost
