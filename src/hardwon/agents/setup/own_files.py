"""Files that are all ours: the skills, and OpenCode's plugin.

Each ends in a digest of its own text, by which a later version sees whether a person has edited it.
"""

import hashlib
import re
from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass
from pathlib import Path

from hardwon.agents.launch import Launch
from hardwon.agents.setup.additions import Part
from hardwon.agents.setup.jsonc import Keys

_SEAL = re.compile(r"\n\S+ hardwon ([0-9a-f]{12})(?: -->)?\n\Z")


def _digest(body: str) -> str:
    return hashlib.sha256(body.encode()).hexdigest()[:12]


def is_unedited(text: str) -> bool:
    text = text.replace("\r\n", "\n")
    seal = _SEAL.search(text)
    return seal is not None and seal[1] == _digest(text[: seal.start()])


@dataclass(frozen=True)
class OwnFile:
    """A file that is all ours. `seal` is its last line: a comment in its language, with a place for the digest."""

    path: Path
    body: Callable[[Launch], str]
    part: Part
    seal: str
    personal: bool = False

    def held(self, text: str) -> bool:
        return bool(text)

    def put(self, text: str, launch: Launch) -> str:
        body = self.body(launch)
        wanted = f"{body}\n{self.seal.format(_digest(body))}\n"
        if text and (not is_unedited(text) or text.replace("\r\n", "\n") == wanted):
            return text
        return wanted

    def take(self, text: str, keep: Collection[Keys]) -> str:
        return "" if is_unedited(text) else text


def skills_in(folder: Path, texts: Mapping[str, str]) -> list[OwnFile]:
    return [_skill(folder / name / "SKILL.md", text) for name, text in texts.items()]


def _skill(path: Path, text: str) -> OwnFile:
    return OwnFile(path, lambda launch: text, "skills", "<!-- hardwon {} -->")
