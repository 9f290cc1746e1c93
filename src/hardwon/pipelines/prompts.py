"""The prompts: bundled with hardwon, or overridden by a file in the repository."""

import os
import re
from dataclasses import dataclass
from importlib.resources import files
from pathlib import Path

from hardwon.checkout.repository import Checkout, refuse_links_out
from hardwon.errors import BadInput, NotFound, Refused
from hardwon.files import read_text, write_atomically

_MOST_BYTES = 256 * 1024
_VERSION = re.compile(r"\s*<!--(?:(?!-->).)*?\bVersion:\s*([0-9]{1,9})\b", re.IGNORECASE | re.DOTALL)


@dataclass(frozen=True)
class Role:
    """`pipeline` names the folder of its traces, and `placeholder` is the first word of its placeholder."""

    pipeline: str
    placeholder: str


PROMPTS = {
    "proposal-extract": Role("proposal", "TRANSCRIPT"),
    "curator": Role("curator", "BATCH"),
    "bootstrap-incremental": Role("bootstrap-incremental", "CHUNK"),
    "compile-context": Role("compile", "CLAIMS"),
    "concept-article": Role("compile", "CLAIMS"),
    "narrative": Role("narrative", "TRANSCRIPT"),
    "backlog-extract": Role("backlog", "DIGEST"),
}


@dataclass(frozen=True)
class Prompt:
    name: str
    text: str
    override: Path | None = None

    @property
    def pipeline(self) -> str:
        return PROMPTS[self.name].pipeline

    @property
    def version(self) -> int | None:
        found = _VERSION.match(self.text)
        return int(found[1]) if found else None

    def filled(self, material: str) -> str:
        """The prompt with the material in its first placeholder only, so that the input is never paid for twice."""
        found = re.search(rf"\[{PROMPTS[self.name].placeholder} PLACEHOLDER[^\]]*\]", self.text)
        if found is None:
            return f"{self.text.rstrip()}\n\n{material}\n"
        return self.text[: found.start()] + material + self.text[found.end() :]


def _override_path(checkout: Checkout, name: str) -> Path:
    path = checkout.knowledge_base / ".config" / "prompts" / f"{name}.md"
    refuse_links_out(checkout.root, path)
    # A prompt is sent to a model, and a link could lead to a private file of the repository, such as `.env`.
    if Path(os.path.realpath(path)).suffix.lower() != ".md":
        raise BadInput(f"{path}: is a link to a file that is not Markdown.", "Replace the link.")
    return path


def bundled(name: str) -> Prompt:
    return Prompt(name, (files("hardwon.pipelines") / "templates" / "prompts" / f"{name}.md").read_text("utf-8"))


def load(checkout: Checkout, name: str) -> Prompt:
    path = _override_path(checkout, name)
    if not path.exists():
        return bundled(name)
    text = read_text(path, _MOST_BYTES)
    if not text.strip():
        raise BadInput(f"{path}: the prompt is empty.", "Delete the file to go back to the bundled prompt.")
    return Prompt(name, text, path)


def eject(checkout: Checkout, name: str) -> Path:
    """Copy a bundled prompt to where it overrides itself."""
    name = name.strip().lower().removesuffix(".md")
    if name not in PROMPTS:
        raise NotFound(f"There is no prompt {name!r}.", f"The prompts are: {', '.join(PROMPTS)}.")
    path = _override_path(checkout, name)
    if path.exists():
        raise Refused(f"{path} already exists.", "Edit it, or delete it first to start again from the bundled prompt.")
    write_atomically(path, bundled(name).text)
    return path
