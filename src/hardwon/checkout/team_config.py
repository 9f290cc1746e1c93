"""The team's settings, in config.yaml."""

import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, replace
from difflib import get_close_matches
from functools import lru_cache
from pathlib import Path
from typing import Any, cast

from hardwon.checkout.frontmatter import plain_key
from hardwon.checkout.git.commands import git_bytes, try_git
from hardwon.checkout.git.refs import stamp_of
from hardwon.checkout.problems import Problem, line_of, problem_of
from hardwon.checkout.repository import KNOWLEDGE_BASE, Checkout, refuse_links_out
from hardwon.checkout.yaml_text import MAX_YAML_CHARACTERS, load_mapping, refuse_merge_markers, round_trip
from hardwon.errors import BadInput, TooLarge, Unavailable
from hardwon.files import decode, encoding_of, write_atomically
from hardwon.lru import Lru
from hardwon.settings import SETTINGS, checked, is_private

CONFIG = f"{KNOWLEDGE_BASE}/config.yaml"
_TERMS = "redact.terms"
_MEND = "Mend the file; `hardwon check` says what is wrong with it."


@dataclass(frozen=True)
class TeamConfig:
    """The usable values by setting.

    `damaged` says that the file or its terms could not be read as written. If some terms may be lost, `refusal` is the
    error that every write must raise.
    """

    values: Mapping[str, object] = field(default_factory=dict)
    problems: tuple[Problem, ...] = ()
    damaged: bool = False
    refusal: BadInput | None = None

    @property
    def terms(self) -> tuple[str, ...]:
        return cast(tuple[str, ...], self.values.get(_TERMS, ()))


def _refusal(hint: str) -> BadInput:
    return BadInput(f"{CONFIG}: its redact.terms cannot be read, so nothing is written.", hint, file=CONFIG)


def read_config(checkout: Checkout) -> TeamConfig:
    """Read the team's settings. This never fails: what is wrong is named in `problems`, and the rest still holds.

    The settings are those of this working tree. The terms are the team's wherever one works, so those of the clone's
    first working tree, of HEAD and of the default branch are added: a sparse checkout or an old branch has no file.
    """
    config = _in_tree(checkout.root)
    others = [_in_tree(checkout.main_root)] if checkout.main_root != checkout.root else []
    default = checkout.default_branch
    others += [_in_commit(checkout, tip) for tip in (checkout.tips_of(default) if default else ())]
    if head := checkout.head:
        committed = _in_commit(checkout, head)
        others.append(committed)
        if committed.refusal and not stamp_of(f"{checkout.root}/{CONFIG}"):
            config = replace(config, refusal=committed.refusal)
    terms = tuple(dict.fromkeys(term for each in (config, *others) for term in each.terms))
    return config if terms == config.terms else replace(config, values={**config.values, _TERMS: terms})


def _in_tree(root: Path) -> TeamConfig:
    path = f"{root}/{CONFIG}"
    if not (stamp := stamp_of(path)):
        return TeamConfig()
    return _read(root, f"{stamp} {stamp_of(Path(path).resolve()) if Path(path).is_symlink() else ''}")


_by_commit: Lru[tuple[Path, str], TeamConfig] = Lru(128)


def _in_commit(checkout: Checkout, commit: str) -> TeamConfig:
    key = checkout.root, commit
    if known := _by_commit.get(key):
        return known
    try:
        config = _parsed(git_bytes(checkout, "cat-file", "blob", f"{commit}:{CONFIG}"))
    except Unavailable:
        listed = try_git(checkout, "ls-tree", "--name-only", commit, "--", CONFIG)
        if listed is None:
            return TeamConfig()
        if listed:
            # A partial clone lacks the files that were never checked out, and we fetch nothing.
            return TeamConfig(refusal=_refusal(f"This clone has not fetched it. Run `git show HEAD:{CONFIG}` once."))
        config = TeamConfig()
    _by_commit.put(key, config)
    return config


def _bytes_in(root: Path) -> bytes:
    refuse_links_out(root, root / CONFIG)
    try:
        with (root / CONFIG).open("rb") as file:
            return file.read(MAX_YAML_CHARACTERS + 1)
    except OSError as error:
        raise BadInput(f"{CONFIG}: cannot be read ({error.strerror}).", file=CONFIG) from None


def _load(data: bytes) -> tuple[str, dict[str, Any]]:
    if len(data) > MAX_YAML_CHARACTERS:
        raise TooLarge(f"{CONFIG}: larger than {MAX_YAML_CHARACTERS // 1024} KB.", "Shorten it.", file=CONFIG)
    text = decode(data, CONFIG)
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
        return _parsed(_bytes_in(root))
    except BadInput as error:
        return TeamConfig({}, (problem_of(error, CONFIG),), damaged=True, refusal=_refusal(_MEND))


@lru_cache(maxsize=16)
def _parsed(data: bytes) -> TeamConfig:
    try:
        text, loaded = _load(data)
    except BadInput as error:
        return _with_rescued_terms(data, {}, [problem_of(error, CONFIG)])
    values: dict[str, Any] = {}
    problems: list[Problem] = []
    terms_at_risk = False
    for spelt, value in _flattened(loaded):
        key = plain_key(spelt).replace("redact_terms", _TERMS)
        try:
            if _is_usable(key, value):
                read = checked(key, value)
                values[key] = values.get(key, ()) + read if key == _TERMS else read
        except BadInput as error:
            problems.append(Problem(CONFIG, line_of(text, rf"^[^#\n]*{re.escape(spelt.split('.')[-1])}"), str(error)))
            terms_at_risk |= key.startswith("redact") or key.endswith("terms")
    return _with_rescued_terms(data, values, problems) if terms_at_risk else TeamConfig(values, tuple(problems))


def _is_usable(key: str, value: object) -> bool:
    """Whether a key is a setting with a value. Raises for one that a repository may not set, or that looks like a slip.

    Other tools keep their keys in this file too, so any other unknown key is passed over.
    """
    if value in ("", "~", "null"):
        return False
    if is_private(key):
        raise BadInput(f"{key} is ignored: a repository may not set it.", f"Use `hardwon set {key} VALUE` instead.")
    if key not in SETTINGS:
        near = [_TERMS] if key.startswith("redact") or key == "terms" else []
        if near := near or get_close_matches(key, SETTINGS, 1, 0.85):
            raise BadInput(f"{key} is not a setting.", f"Did you mean {near[0]}?")
    return key in SETTINGS


def _with_rescued_terms(data: bytes, values: dict[str, Any], problems: list[Problem]) -> TeamConfig:
    """Take whatever looks like a term, from both sides of a merge too: a slip in YAML must not let a name through."""
    text = re.sub(r"(?m)^[<=>|]{7}.*$|(?:^|[ \t])#.*$", "", data.decode(encoding_of(data[:4]), errors="replace"))
    blocks = re.findall(r"(?im)^.*(?:redact|terms)[\w.]*[ \t:=]*(.*(?:\n+[ \t\r-].*)*)", text.replace("\r", ""))
    listed = re.sub(r"(?im)^[ \t]*terms?\b:?", "", "\n".join(blocks))
    words = (word.strip(" \t-\"'") for word in re.split(r"[\n,:\[\]{}]", listed))
    terms = tuple(dict.fromkeys(word for word in words if len(word) > 1 and word.isprintable()))
    unknown = len(data) > MAX_YAML_CHARACTERS or "\ufffd" in listed or (bool(blocks) and not terms)
    values = values | {_TERMS: values.get(_TERMS, ()) + terms}
    return TeamConfig(values, tuple(problems), damaged=True, refusal=_refusal(_MEND) if unknown else None)


def write_config(checkout: Checkout, values: Mapping[str, object]) -> None:
    """Set values, keeping comments and other keys. A file that cannot be read is named and left as it is."""
    for key in values:
        if is_private(key):
            raise BadInput(f"{key} cannot be a team setting.", "Set it without --team.", field=key)
    path = checkout.root / CONFIG
    refuse_links_out(checkout.root, path)
    if not path.exists() and (try_git(checkout, "ls-files", "-t", "--", CONFIG) or "").startswith("S"):
        hint = f"Run `git sparse-checkout add {KNOWLEDGE_BASE}` first."
        raise BadInput(f"{CONFIG} is left out of this sparse checkout, and a new one would replace it.", hint)
    text, loaded = _load(_bytes_in(checkout.root)) if path.exists() else ("", {})
    spelling = {plain_key(spelt): spelt for spelt, _ in _flattened(loaded)}
    changes = {spelling.get(key, key): checked(key, value) for key, value in values.items()}
    write_atomically(path, round_trip(text, changes))
