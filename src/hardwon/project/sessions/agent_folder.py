"""Which project an agent means. Some editors start an MCP server in the home folder, whatever they have open."""

from collections.abc import Mapping, Sequence
from pathlib import Path

from hardwon.agents.records import user_home
from hardwon.checkout.repository import Checkout, enclosing_folders, find_checkout
from hardwon.data_folder import data_home
from hardwon.errors import HardwonError, NotFound
from hardwon.project.install.init_state import is_set_up
from hardwon.project.workspace import local_store
from hardwon.store import checkouts


def project_folder(started_in: Path, roots: Sequence[Path], env: Mapping[str, str]) -> Path:
    """The folder to work in: where the server started or one of `roots`, the folders that the agent has open.

    The roots decide, and among several the one that the server started in, else the first that is set up.
    """
    here = _project_at(started_in, env)
    projects = [project for root in roots if (project := _project_at(root, env))]
    if here and (not projects or any(project.root == here.root for project in projects)):
        return started_in
    if projects:
        return next((project for project in projects if is_set_up(project)), projects[0]).root
    others = "".join(f", nor is {root}" for root in roots if root != started_in)
    raise NotFound(
        f"hardwon has no project here: {started_in} is not in a repository{others}. Nothing was read or saved.",
        "Open the project's folder in this agent, or run `hardwon init` in a folder that is a project without git.",
        folder=str(started_in),
    )


def _project_at(folder: Path, env: Mapping[str, str]) -> Checkout | None:
    """A repository, or a plain folder that a person has made a project. A home is none, even one kept in git."""
    try:
        checkout = find_checkout(folder, env)
    except HardwonError:
        return None
    if user_home(env).resolve().is_relative_to(checkout.root):
        return None
    if checkout.git_dir or checkout.knowledge_base.is_dir() or is_set_up(checkout):
        return checkout
    enclosing = [str(each) for each in enclosing_folders(checkout.root, env)]
    return checkout if checkouts.roots_in_use(local_store(data_home(env)), enclosing) else None
