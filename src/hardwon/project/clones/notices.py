"""What a person should know of how their folders map to projects."""

from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path

from hardwon.checkout.repository import find_checkout
from hardwon.project.workspace import Workspace
from hardwon.store import checkouts, project_state, projects
from hardwon.text.plain import counted

_MOST_NAMED = 3


def take_notice(ws: Workspace) -> str | None:
    """What happened to the project since the last command, if anything. It is given once."""
    with ws.db.read() as tx:
        notice: str | None = project_state.get(tx, projects.NOTICE)
    if notice:
        with ws.db.write() as tx:
            project_state.remove(tx, projects.NOTICE)
    return notice


def about_folder(directory: Path, env: Mapping[str, str]) -> str | None:
    """A warning for a plain folder that holds repositories, since each of those is a project of its own."""
    checkout = find_checkout(directory, env)
    if checkout.git_dir:
        return None
    inner: list[Path] = []
    with suppress(OSError):
        markers = [*checkout.root.glob("[!.]*/.git"), *checkout.root.glob("[!.]*/[!.]*/.git")]
        inner = sorted(marker.parent.relative_to(checkout.root) for marker in markers)
    if not inner:
        return None
    named = ", ".join(path.as_posix() for path in inner[:_MOST_NAMED]) + (", …" if len(inner) > _MOST_NAMED else "")
    return (
        f"This folder is not a repository, and has {counted(len(inner), 'repository', 'repositories')} inside it "
        f"({named}). An agent that is started here will not get their knowledge. Run `hardwon init` in each "
        "repository, and start your agent there."
    )


def mix_ups(ws: Workspace) -> list[str]:
    """The clones that share this project although their remotes differ, or are apart although they are the same."""
    with ws.db.read() as tx:
        every = checkouts.every(tx)
        placed = {one.root for one in every if one.birthmark and projects.chosen_for(tx.conn, one.birthmark)}
    this = next((one for one in every if ws.checkout and one.root == str(ws.checkout.root)), None)
    if this is None or this.remote is None or this.root in placed:
        return []
    warnings = {}
    for other in every:
        if other.remote is None or other.root in placed or other.birthmark == this.birthmark:
            continue
        is_together, is_alike = other.project_id == this.project_id, other.remote == this.remote
        if is_together == is_alike or not Path(other.root).is_dir():
            continue
        if is_together:
            advice = f"shares this project, but its remote is {other.remote}. `hardwon split` parts them"
        else:
            advice = "has the same remote, but is another project. `hardwon join` makes them one"
        warnings[other.birthmark] = f"{other.root} {advice}."
    return list(warnings.values())
