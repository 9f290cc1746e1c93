"""Finding the notes that Claude Code keeps for itself."""

import json
from collections.abc import Iterator, Mapping
from pathlib import Path

from hardwon.agents.claude_code import transcripts
from hardwon.agents.events import Folders
from hardwon.agents.records import files_under, user_home
from hardwon.errors import BadInput
from hardwon.files import read_text
from hardwon.model import MAX_PAGE_BYTES


def notes(env: Mapping[str, str], folders: Folders) -> Iterator[Path]:
    """The Markdown files in the project's memory folders and their subfolders."""
    usual = [folder / "memory" for folder in transcripts.project_folders(env, folders)]
    for folder in dict.fromkeys([*usual, *_chosen_folders(env, folders)]):
        for path in files_under(folder, "*.md", folders):
            if not any(part.startswith(".") for part in path.relative_to(folder).parts):
                yield path


def _chosen_folders(env: Mapping[str, str], folders: Folders) -> Iterator[Path]:
    """The folders that `autoMemoryDirectory` names: in a worktree's own settings, or else in the person's.

    The project's committed settings are passed over, because a cloned repository could name any folder there.
    """
    home = user_home(env)
    local = [_setting_in(root / ".claude/settings.local.json") for root in folders.roots]
    chosen = list(filter(None, local)) or [_setting_in(transcripts.config_folder(env) / "settings.json")]
    for name in chosen:
        folder = home / name[2:] if name.startswith(("~/", "~\\")) else Path(name)
        # A folder that holds the whole home or the project is not one of notes.
        if folder.is_absolute() and not any(place.is_relative_to(folder) for place in (home, *folders.roots)):
            yield folder


def _setting_in(file: Path) -> str:
    """The `autoMemoryDirectory` of a settings file. Empty if the file lacks it or cannot be read."""
    try:
        settings = json.loads(read_text(file, MAX_PAGE_BYTES))
    except (BadInput, ValueError, RecursionError):
        return ""
    value = settings.get("autoMemoryDirectory") if isinstance(settings, dict) else None
    return value.strip() if isinstance(value, str) and "\0" not in value else ""
