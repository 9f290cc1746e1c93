"""A project at a glance."""

from dataclasses import dataclass
from pathlib import Path

from hardwon.project.sessions import embed
from hardwon.project.team import login
from hardwon.project.team.login import TeamStatus
from hardwon.project.wiki import health
from hardwon.project.workspace import Workspace
from hardwon.store import entry_lists, index, projects


@dataclass(frozen=True)
class Status:
    """`embedder` is the model in use, if any, and `unindexed` counts the items that it has yet to embed."""

    project_id: str
    name: str
    git_remote: str | None
    root: Path | None
    data_folder: Path
    entries: int
    claims: int
    pending: int
    excerpts: int
    embedder: str | None
    unindexed: int
    worker_pid: int | None
    llm_backend: str | None
    team: TeamStatus | None


def status(ws: Workspace, worker_pid: int | None) -> Status:
    project = projects.get(ws.db.store, ws.db.project_id)
    assert project is not None
    with ws.db.read() as tx:
        entries, claims, indexed = (
            entry_lists.count(tx, entry_lists.Filter()),
            entry_lists.count(tx, entry_lists.ACTIVE),
            index.size(tx),
        )
    return Status(
        project_id=project.id,
        name=project.name,
        git_remote=project.git_remote,
        root=ws.checkout.root if ws.checkout else None,
        data_folder=ws.home,
        entries=entries,
        claims=claims,
        pending=health.pending_count(ws),
        excerpts=indexed - entries,
        embedder=embed.embedder_name(ws),
        unindexed=embed.unindexed(ws),
        worker_pid=worker_pid,
        llm_backend=ws.settings.llm_backend,
        team=login.status(ws),
    )
