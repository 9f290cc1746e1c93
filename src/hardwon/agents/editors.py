"""Where VS Code, and the editors made from it, keep what they know of each folder that they have opened."""

from collections.abc import Iterator, Mapping
from contextlib import suppress
from pathlib import Path

from hardwon.agents.events import Folders
from hardwon.agents.json_fields import list_at, path_of_uri, text_at
from hardwon.agents.records import user_home
from hardwon.agents.setup import jsonc
from hardwon.errors import HardwonError
from hardwon.files import read_text

_MOST_BYTES = 256 * 1024


def user_folders(env: Mapping[str, str], *products: str) -> list[Path]:
    """The `User` folders of these products, on Linux, macOS or Windows."""
    home = user_home(env)
    bases = [env.get("XDG_CONFIG_HOME") or home / ".config", home / "Library/Application Support", env.get("APPDATA")]
    folders = (Path(base, product, "User") for base in bases if base for product in products)
    return [folder for folder in folders if folder.is_dir()]


def workspaces_of(user: Path, folders: Folders) -> Iterator[Path]:
    """The storage of each workspace that is the project's."""
    for workspace in sorted(user.glob("workspaceStorage/*/")):
        opened = folder_of(workspace)
        if opened and folders.hold(str(opened)):
            yield workspace


def folder_of(workspace: Path) -> Path | None:
    """The folder that a workspace's storage is for. Of several that are open together, the first."""
    described = _json_in(workspace / "workspace.json")
    if file := path_of_uri(text_at(described, "workspace")):
        named = (text_at(folder, "path") for folder in list_at(_json_in(file), "folders"))
        return next((file.parent / name for name in named if name and "\0" not in name), None)
    return path_of_uri(text_at(described, "folder"))


def _json_in(path: Path) -> object:
    with suppress(HardwonError, OSError, ValueError):
        return jsonc.loads(read_text(path, _MOST_BYTES))
    return None
