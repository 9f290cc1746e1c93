"""Checking the committed knowledge against the code, with nothing but the checkout."""

import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from pathlib import PurePosixPath
from typing import Literal

from hardwon.checkout import page_files
from hardwon.checkout.anchors import check
from hardwon.checkout.git.commands import git, git_paths, try_git
from hardwon.checkout.nodes import format as node_format
from hardwon.checkout.nodes.folder import list_nodes, read_node_text, stem_of
from hardwon.checkout.nodes.read import duplicate_of
from hardwon.checkout.problems import Problem, line_of, problem_of
from hardwon.checkout.repository import Checkout, refuse_links_out
from hardwon.checkout.team_config import CONFIG, read_config
from hardwon.errors import BadInput
from hardwon.files import read_text
from hardwon.model import MAX_PAGE_BYTES
from hardwon.text.redaction.redactor import find_secrets

Severity = Literal["error", "warning"]
Kind = Literal["unreadable", "duplicate_id", "secret", "gone_anchor", "changed_anchor", "config"]


@dataclass(frozen=True)
class Fault:
    file: str
    line: int
    severity: Severity
    kind: Kind
    message: str


@dataclass(frozen=True)
class Inspection:
    """The outcome of a check. `nodes` counts the node files that were looked at."""

    nodes: int
    errors: int
    warnings: int
    faults: tuple[Fault, ...]


def _fault(problem: Problem, kind: Kind, severity: Severity = "error") -> Fault:
    return Fault(problem.file, problem.line, severity, kind, problem.message)


@dataclass(frozen=True)
class _Scope:
    """The paths that changed since the base; None when everything is checked."""

    changed: set[str] | None

    def has(self, *paths: str) -> bool:
        return self.changed is None or not self.changed.isdisjoint(paths)


def inspect(checkout: Checkout, base: str | None = None) -> Inspection:
    """Find the faults in the committed knowledge. With `base`, only those that a change since that commit caused."""
    scope = _Scope(None if base is None else _changed_since(checkout, base))
    listing = list_nodes(checkout)
    faults = [_fault(problem, "unreadable") for problem in listing.problems if scope.has(problem.file)]
    holders: dict[str, list[tuple[str, int]]] = {}
    for path in sorted(listing.files):
        text = ""
        try:
            text = read_node_text(checkout, path)
            node = node_format.parse(text, path)
        except BadInput as error:
            if scope.has(path):
                faults.append(_fault(problem_of(error, path), "unreadable"))
        else:
            holders.setdefault(node.id, []).append((path, line_of(text, r"^id\s*:")))
            if not node.superseded_by:
                faults += _anchor_faults(checkout, path, text, node, scope)
        if scope.has(path):
            faults += _secrets(path, text)
    for node_id, files in holders.items():
        (first, _), *others = sorted(files, key=lambda file: stem_of(file[0]) != node_id)
        for path, line in others:
            if scope.has(path, first):
                faults.append(_fault(duplicate_of(path, line, node_id, first), "duplicate_id"))
    faults += (fault for fault in _in_other_files(checkout) if scope.has(fault.file))
    ordered = sorted(dict.fromkeys(faults), key=lambda fault: (fault.file, fault.line))
    errors = sum(fault.severity == "error" for fault in ordered)
    return Inspection(len(listing.files), errors, len(ordered) - errors, tuple(ordered))


def _changed_since(checkout: Checkout, base: str) -> set[str]:
    """The paths that a pull request against `base` would show, and those not yet committed, with their folders."""
    if not (commit := try_git(checkout, "rev-parse", "-q", "--verify", "--end-of-options", f"{base}^{{commit}}")):
        raise BadInput(
            f"{base!r} is not a commit in this clone.",
            "Fetch it first; in CI, check out the whole history.",
            field="base",
        )
    start = try_git(checkout, "merge-base", commit, "HEAD") or commit
    changed = git(checkout, "diff", "-z", "--name-only", "--no-renames", start, "--").split("\0")
    paths = {*changed, *git_paths(checkout, "ls-files", "--others", "--exclude-standard")}
    return paths | {folder.as_posix() for path in paths for folder in PurePosixPath(path).parents}


def _anchor_faults(checkout: Checkout, path: str, text: str, node: node_format.Node, scope: _Scope) -> Iterator[Fault]:
    for anchor in node.anchors:
        found = check.check(checkout, anchor)
        if found.state == "intact" or not scope.has(path, anchor.path, found.path):
            continue
        symbol = rf"(?:(?:#|::)|.*\n\s*symbol:.*){re.escape(anchor.symbol)}" if anchor.symbol else ""
        line = line_of(text, f"{re.escape(anchor.path)}{symbol}", after="^anchors")
        if found.state == "gone":
            yield Fault(
                path,
                line,
                "error",
                "gone_anchor",
                f"{found.name} is gone. Mend this node and its anchor, or delete it.",
            )
        else:
            advice = f"If the node still holds, run `hardwon refresh {node.id}`."
            yield Fault(path, line, "warning", "changed_anchor", f"{found.name} has changed. {advice}")


def _secrets(path: str, text: str) -> Iterator[Fault]:
    for secret in find_secrets(text):
        advice = "Take it out, and revoke it if it was pushed."
        yield Fault(path, secret.line, "error", "secret", f"holds a secret ({secret.rule}). {advice}")


def _in_other_files(checkout: Checkout) -> Iterator[Fault]:
    """The faults in the settings, and in the hand-written context, pages and prompts."""
    config = read_config(checkout)
    yield from (_fault(problem, "config", "error" if config.damaged else "warning") for problem in config.problems)
    for slug, file in page_files.markdown_files(checkout):
        try:
            page_files.read(checkout, slug, file)
        except BadInput as error:
            yield _fault(problem_of(error, page_files.name_of(checkout, file)), "unreadable")
    prompts = checkout.knowledge_base.glob(".config/prompts/*.md")
    for file in (checkout.root / CONFIG, *prompts, *(file for _, file in page_files.markdown_files(checkout))):
        with suppress(BadInput):
            refuse_links_out(checkout.root, file)
            if file.is_file():
                yield from _secrets(page_files.name_of(checkout, file), read_text(file, 4 * MAX_PAGE_BYTES))
