"""Our skills. Each file ends in a digest of its own text, by which a later version sees whether it was edited."""

import hashlib
import re
from collections.abc import Collection, Mapping
from dataclasses import dataclass
from pathlib import Path

from hardwon.agents.launch import Launch
from hardwon.agents.setup.additions import Part
from hardwon.agents.setup.jsonc import Keys

_SEAL = re.compile(r"\n<!-- hardwon [0-9a-f]{12} -->\n\Z")


def _sealed(body: str) -> str:
    return f"{body}\n<!-- hardwon {hashlib.sha256(body.encode()).hexdigest()[:12]} -->\n"


def is_unedited(text: str) -> bool:
    text = text.replace("\r\n", "\n")
    return text == _sealed(_SEAL.sub("", text))


@dataclass(frozen=True)
class Skill:
    path: Path
    body: str
    personal: bool = False
    part: Part = "skills"

    def held(self, text: str) -> bool:
        return bool(text)

    def put(self, text: str, launch: Launch) -> str:
        wanted = _sealed(self.body)
        return text if text and (not is_unedited(text) or text.replace("\r\n", "\n") == wanted) else wanted

    def take(self, text: str, keep: Collection[Keys]) -> str:
        return "" if is_unedited(text) else text


def skills_in(folder: Path, texts: Mapping[str, str]) -> list[Skill]:
    return [Skill(folder / name / "SKILL.md", text) for name, text in texts.items()]
