"""The team's settings, in config.yaml."""

import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from difflib import get_close_matches
from functools import lru_cache
from pathlib import Path
from typing import Any

from hardwon.checkout.frontmatter import plain_key
from hardwon.checkout.git.refs import stamp_of
from hardwon.checkout.problems import Problem, line_of, problem_of
from hardwon.checkout.repository import KNOWLEDGE_BASE, Checkout, refuse_links_out
from hardwon.checkout.yaml_text import MAX_YAML_CHARACTERS, load_mapping, refuse_merge_markers, round_trip
from hardwon.errors import BadInput
from hardwon.files import encoding_of, read_text, write_atomically
from hardwon.settings import SETTINGS, checked, is_private

CONFIG = f"{KNOWLEDGE_BASE}/config.yaml"


@dataclass(frozen=True)
class TeamConfig:
    """The usable values by setting.

    `damaged` says that the file or its terms could not be read as written, and `terms_unknown` that some may be lost.
    """

    values: Mapping[str, object] = field(default_factory=dict)
    problems: tuple[Problem, ...] = ()
    damaged: bool = False
    terms_unknown: bool = False


def read_config(checkout: Checkout) -> TeamConfig:
    """Never fails: what is wrong is named in `problems`, and the rest still holds."""
    path = f"{checkout.root}/{CONFIG}"
    if not (stamp := stamp_of(path)):
        return TeamConfig()
    return _read(checkout.root, f"{stamp} {stamp_of(Path(path).resolve()) if Path(path).is_symlink() else ''}")


def _load(root: Path) -> tuple[str, dict[str, Any]]:
    refuse_links_out(root, root / CONFIG)
    text = read_text(root / CONFIG, MAX_YAML_CHARACTERS, CONFIG)
    refuse_merge_markers(text, CONFIG)
    return text, load_mapping(text, CONFIG, as_text=True)


def _flattened(values: Mapping[str, Any], prefix: str = "") -> Iterator[tuple[str, Any]]:
    """Each value under its dotted key, as that is spelt in the file."""
    for key, value in values.items():
        if isinstance(value, dict) and plain_key(f"{prefix}{key}") not in SETTINGS:
            yield from _flattened(value, f"{prefix}{key}.")
        else:
            yield f"{prefix}{key}", value


@lru_cache(maxsize=64)
def _read(root: Path, stamp: str) -> TeamConfig:
    try:
        text, loaded = _load(root)
    except BadInput as error:
        return _with_rescued_terms(root, {}, [problem_of(error, CONFIG)])
    values: dict[str, Any] = {}
    problems: list[Problem] = []
    terms_at_risk = False
    for spelt, value in _flattened(loaded):
        key = plain_key(spelt).replace("redact_terms", "redact.terms")
        try:
            if _is_usable(key, value):
                read = checked(key, value)
                values[key] = values.get(key, ()) + read if key == "redact.terms" else read
        except BadInput as error:
            problems.append(Problem(CONFIG, line_of(text, rf"^[^#\n]*{re.escape(spelt.split('.')[-1])}"), str(error)))
            terms_at_risk |= key.startswith("redact") or key.endswith("terms")
    return _with_rescued_terms(root, values, problems) if terms_at_risk else TeamConfig(values, tuple(problems))


def _is_usable(key: str, value: object) -> bool:
    """Other tools keep their keys in this file too, so an unknown one is only named if it looks like a slip."""
    if value in ("", "~", "null"):
        return False
    if is_private(key):
        raise BadInput(f"{key} is ignored: a repository may not set it.", f"Use `hardwon set {key} VALUE` instead.")
    if key not in SETTINGS:
        near = ["redact.terms"] if key.startswith("redact") or key == "terms" else []
        if near := near or get_close_matches(key, SETTINGS, 1, 0.85):
            raise BadInput(f"{key} is not a setting.", f"Did you mean {near[0]}?")
    return key in SETTINGS


def _with_rescued_terms(root: Path, values: dict[str, Any], problems: list[Problem]) -> TeamConfig:
    """Take whatever looks like a term, from both sides of a merge too: a slip in YAML must not let a name through."""
    try:
        refuse_links_out(root, root / CONFIG)
        with (root / CONFIG).open("rb") as file:
            data = file.read(MAX_YAML_CHARACTERS + 1)
    except (OSError, BadInput):
        return TeamConfig(values, tuple(problems), damaged=True, terms_unknown=True)
    text = re.sub(r"(?m)^[<=>|]{7}.*$|(?:^|[ \t])#.*$", "", data.decode(encoding_of(data[:4]), errors="replace"))
    blocks = re.findall(r"(?im)^.*(?:redact|terms)[\w.]*[ \t:=]*(.*(?:\n+[ \t\r-].*)*)", text.replace("\r", ""))
    listed = re.sub(r"(?im)^[ \t]*terms?\b:?", "", "\n".join(blocks))
    words = (word.strip(" \t-\"'") for word in re.split(r"[\n,:\[\]{}]", listed))
    terms = tuple(dict.fromkeys(word for word in words if len(word) > 1 and word.isprintable()))
    unknown = len(data) > MAX_YAML_CHARACTERS or "\ufffd" in listed or (bool(blocks) and not terms)
    return TeamConfig(values | {"redact.terms": values.get("redact.terms", ()) + terms}, tuple(problems), True, unknown)


def write_config(checkout: Checkout, values: Mapping[str, object]) -> None:
    """Set values, keeping comments and other keys. A file that cannot be read is named and left as it is."""
    for key in values:
        if is_private(key):
            raise BadInput(f"{key} cannot be a team setting.", "Set it without --team.", field=key)
    path = checkout.root / CONFIG
    refuse_links_out(checkout.root, path)
    text, loaded = _load(checkout.root) if path.exists() else ("", {})
    spelling = {plain_key(spelt): spelt for spelt, _ in _flattened(loaded)}
    changes = {spelling.get(key, key): checked(key, value) for key, value in values.items()}
    write_atomically(path, round_trip(text, changes))
