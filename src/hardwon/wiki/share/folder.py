"""Writing a folder of Markdown files with an index, and keeping it up to date without harming anybody's words."""

import re
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from urllib.parse import unquote

from hardwon.errors import BadInput, Refused
from hardwon.files import read_text, write_atomically
from hardwon.model import MAX_LINE_BYTES
from hardwon.text.plain import digest

_SIGNATURE = "<!-- Exported by hardwon; the next export replaces this file.{} -->"
# The first release's has no digest.
_SIGNED = re.compile(r"<!-- Exported by hardwon; the next export replaces this file\.(?: (\w+))? -->\s*\Z")
_LINKED_FILE = re.compile(r"\]\(([^()\s]+\.md)\)")


@dataclass(frozen=True)
class Written:
    """Files by their names within the folder."""

    changed: tuple[str, ...]
    unchanged: tuple[str, ...]
    removed: tuple[str, ...]


def is_exported(text: str) -> bool:
    """Whether hardwon wrote this text, so that reading it in would be to learn from itself."""
    return _SIGNED.search(text[-200:]) is not None


def _digest_of_words(text: str) -> str:
    """The same after a formatter has changed the spacing and the markup."""
    return digest(*re.findall(r"[^\W_]+", text))[:10]


def _signed(text: str) -> str:
    return f"{text.strip()}\n\n{_SIGNATURE.format(f' {_digest_of_words(text)}')}\n"


def _untouched_text(path: Path) -> str | None:
    """The text of a file that hardwon wrote and nobody has edited."""
    if path.is_symlink():
        return None
    with suppress(BadInput):
        text = read_text(path, MAX_LINE_BYTES)
        signature = _SIGNED.search(text)
        if signature and signature[1] in (None, _digest_of_words(text[: signature.start()])):
            return text
    return None


def _is_within(folder: Path, name: str) -> bool:
    return (folder / name).resolve().is_relative_to(folder.resolve())


def write_folder(folder: Path, index: str, contents: Mapping[str, str]) -> Written:
    """Write the files, and remove those that only the former index led to. On a refusal nothing is written."""
    before = {name: _untouched_text(folder / name) for name in contents}
    for name, text in before.items():
        path = folder / name
        if not _is_within(folder, name):
            raise Refused(f"{path} leads out of the folder through a link.", "Remove the link.")
        if text is None and (path.exists() or path.is_symlink()):
            raise Refused(
                f"{path} exists, and hardwon did not write it or somebody has edited it.",
                "Keep its words with `hardwon edit` or `hardwon add` and delete it, or choose another folder.",
            )
    changed = [name for name, text in contents.items() if before[name] != _signed(text)]
    former = {unquote(name) for name in _LINKED_FILE.findall(before[index] or "")} - contents.keys()
    removed = sorted(name for name in former if _is_within(folder, name) and _untouched_text(folder / name))
    for name in removed:
        (folder / name).unlink()
    # The index goes last, so that a run that is cut short still knows the former files.
    for name in sorted(changed, key=lambda name: name == index):
        write_atomically(folder / name, _signed(contents[name]), durable=False)
    return Written(tuple(changed), tuple(name for name in contents if name not in changed), tuple(removed))
