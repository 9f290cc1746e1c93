"""OpenCode stores a slash command as its filled-in template, with no mark. Only the arguments are a person's words."""

import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from pathlib import Path

from hardwon.agents.json_fields import record_at, text_at
from hardwon.agents.setup import jsonc
from hardwon.errors import HardwonError
from hardwon.files import read_text

# How the templates of /init and /review begin.
_BUILT_IN = (
    "Create or update `AGENTS.md` for this repository.\n\nThe goal",
    "Please analyze this codebase and create an AGENTS.md file containing",
    "You are a code reviewer. Your job is to review code changes",
)
_FRONT_MATTER = re.compile(r"\A---\n.*?\n---\n", re.DOTALL)
# An argument, or a shell command whose output takes its place. Neighbours cannot be told apart once filled in.
_ONE_BLANK = r"(?:\$ARGUMENTS|\$\d+|!`[^`]+`)"
_BLANK = re.compile(rf"({_ONE_BLANK}(?:\s*{_ONE_BLANK})*)")
_MOST_BYTES = 256 * 1024
# A person could well type a shorter template's words.
_FEWEST_CHARACTERS = 20


def templates_for(directory: str, store: Path) -> list[str]:
    """The command templates of a session's project, and of the person in whose home the store is."""
    folders = []
    with suppress(OSError, ValueError):
        for folder in (Path(directory), *Path(directory).parents) if directory else ():
            folders += [folder, folder / ".opencode"]
            if (folder / ".git").exists():
                break
    folders += [up.parent / ".config/opencode" for up in store.parents if up.name == ".local"]
    return [template.strip() for folder in folders for template in _templates_in(folder)]


def _templates_in(folder: Path) -> Iterator[str]:
    for name in ("opencode.json", "opencode.jsonc"):
        with suppress(HardwonError, OSError, ValueError):
            commands = record_at(jsonc.loads(read_text(folder / name, _MOST_BYTES)), "command")
            yield from (text_at(command, "template") for command in commands.values())
    if folder.name not in ("opencode", ".opencode"):
        return
    for name in ("command", "commands"):
        for path in sorted(folder.glob(f"{name}/**/*.md")):
            with suppress(HardwonError, OSError):
                yield _FRONT_MATTER.sub("", read_text(path, _MOST_BYTES).replace("\r\n", "\n"))


def typed(words: str, templates: Sequence[str]) -> str:
    """What the person typed of a message."""
    if words.startswith(_BUILT_IN):
        return ""
    found = (_arguments(words.replace("\r\n", "\n"), template) for template in templates)
    return next((arguments for arguments in found if arguments is not None), words)


def _arguments(words: str, template: str) -> str | None:
    """What was filled into this template to give these words, or None if they are not made from it."""
    first, *rest = pieces = _BLANK.split(template)
    if len("".join(pieces[::2]).strip()) < _FEWEST_CHARACTERS or not words.startswith(first.rstrip()):
        return None
    arguments, position = [], len(first)
    for blank, following in zip(rest[::2], rest[1::2], strict=True):
        # The stored text is trimmed, so the space before a last, empty blank is gone.
        end = words.find(following.rstrip(), position) if following else len(words)
        if end < 0:
            return None
        if "!`" not in blank:
            arguments.append(words[position:end].strip())
        position = end + len(following)
    # Arguments for which the template has no blank are put after it.
    return " ".join(dict.fromkeys(filter(None, [*arguments, words[position:].strip()])))
