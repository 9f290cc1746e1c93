"""Proposing the rules that have proved themselves for AGENTS.md or CLAUDE.md, which agents load in every session."""

import codecs
import difflib
import os
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from hardwon.checkout.local_paths import path_remover
from hardwon.checkout.nodes.view import as_seen
from hardwon.checkout.repository import Checkout, refuse_links_out
from hardwon.errors import BadInput, Refused
from hardwon.files import encoding_of, read_text, write_atomically
from hardwon.knowledge import lookup
from hardwon.model import MAX_PAGE_BYTES, Entry, EntryType, Ref
from hardwon.project.workspace import Workspace
from hardwon.recall.inject.already_said import Statements
from hardwon.recall.inject.instruction_files import instructions
from hardwon.store import entry_lists, feedback
from hardwon.store.engine.database import Tx
from hardwon.store.feedback import Feedback
from hardwon.text.plain import counted
from hardwon.text.sentences import pieces
from hardwon.text.tokens import terms
from hardwon.wiki import caveats
from hardwon.wiki.context import by_value
from hardwon.wiki.share import rule_lines

_FILES = ("AGENTS.md", "CLAUDE.md")
_RULE_TYPES: tuple[EntryType, ...] = ("convention", "decision", "pattern")
_LEAST_SESSIONS = 2
# Every line is paid for in every session.
_MOST_AT_ONCE = 15


@dataclass(frozen=True)
class Rule:
    """`reason` says why it is added, removed or passed over."""

    id: str
    line: str
    reason: str


@dataclass(frozen=True)
class RulesProposal:
    """`diff` is empty if the file would stay as it is."""

    file: str
    added: tuple[Rule, ...]
    removed: tuple[Rule, ...]
    passed_over: tuple[Rule, ...]
    diff: str
    applied: bool = False


def _target(checkout: Checkout, file: Path | None) -> Path:
    """The file that is named, or else the first that exists. A link is followed, within the repository."""
    usual = [checkout.root / name for name in _FILES]
    path = Path(os.path.normpath(file.absolute())) if file else next(filter(Path.exists, usual), usual[0])
    if not path.is_relative_to(checkout.root):
        raise BadInput(f"{file} is outside the repository.")
    refuse_links_out(checkout.root, path)
    if path.resolve().suffix.lower() not in (".md", ".mdc"):
        raise BadInput(f"{path.name} is not a Markdown file, or leads to one that is not.")
    return path.resolve()


def _proof(rule: Entry, given: Sequence[Feedback]) -> str | None:
    """What shows that a rule is worth a line in every session."""
    sessions = {source.session for source in rule.sources if source.speaker == "person"}
    useful = [one for one in given if one.about.id == rule.id and one.type == "useful"]
    if rule.pinned:
        return "it is pinned"
    if len(sessions) >= _LEAST_SESSIONS:
        return f"a person said it in {counted(len(sessions), 'session')}"
    if any(one.author_kind == "person" for one in useful):
        return "a person found it useful"
    if len({one.session_id for one in useful}) >= _LEAST_SESSIONS:
        return f"agents found it useful {len(useful)} times"
    return None


def _objection(line: str, said: Statements) -> str | None:
    """Why the instruction files should not get this line."""
    sentences = [(piece.text, set(terms(piece.text))) for piece in pieces(line)]
    for sentence in sentences:
        if opposite := said.contradicted_by(*sentence):
            return f'it contradicts {opposite.where}: "{opposite.text}"'
    repeats = [said.repeated_by(*sentence) for sentence in sentences]
    if repeats and all(repeats) and repeats[0]:
        return f"{repeats[0].where} says it already"
    return None


def _proposal(tx: Tx, checkout: Checkout, name: str, text: str, ids: Sequence[str]) -> tuple[RulesProposal, str]:
    """The proposal, and the text that it would leave."""
    without_local_paths = path_remover(checkout)

    def rule(entry: Entry, reason: str) -> Rule:
        return Rule(entry.label, tx.redactor(without_local_paths(rule_lines.line_of(entry))), reason)

    named = {entry.id: entry for entry in (lookup.entry(tx, one) for one in ids)}
    stored = {e.id: e for kind in _RULE_TYPES for e in entry_lists.matching(tx, entry_lists.Filter(entry_type=kind))}
    live = [entry for entry in as_seen(tx, checkout, list((stored | named).values())) if entry.live]
    vetted = caveats.vet(tx, checkout, live)
    ended = [*(entry for entry in stored.values() if not entry.live), *vetted.called_wrong]
    listed = rule_lines.listed(text) - {rule(entry, "").line for entry in vetted.claims}
    outdated = [rule(entry, "it no longer holds") for entry in ended]
    removed = [one for one in outdated if one.line in listed]
    kept = rule_lines.changed(text, (), {one.line for one in removed})

    elsewhere = tuple(one for one in instructions(checkout, "", None).each if one.text not in text)
    said = Statements.of(kept, name) + Statements(elsewhere)
    sound = {entry.id: entry for entry in vetted.claims if not vetted.caveats.get(entry.id, caveats.NO_CAVEAT).is_grave}
    given = feedback.about(tx, [Ref("entry", number) for number in sound])
    added: list[Rule] = []
    passed_over = [
        rule(entry, "it is in doubt, or no longer holds") for entry in named.values() if entry.id not in sound
    ]
    for entry in by_value(sound.values(), tx.now):
        proof = _proof(entry, given) if entry.freshness_class == "current" and not named else None
        if entry.id not in named and proof is None:
            continue
        proposed = rule(entry, proof or "you named it")
        if proposed.line in rule_lines.listed(kept):
            continue
        if objection := _objection(proposed.line, said):
            passed_over.append(replace(proposed, reason=objection))
        elif named or len(added) < _MOST_AT_ONCE:
            added.append(proposed)
            said += Statements.of(proposed.line, entry.label)
    after = rule_lines.changed(kept, [one.line for one in added], ())
    diff = difflib.unified_diff(text.splitlines(), after.splitlines(), f"a/{name}", f"b/{name}", lineterm="")
    return RulesProposal(name, tuple(added), tuple(removed), tuple(passed_over), "\n".join(diff)), after


def _encoded_like(old: bytes, text: str) -> bytes:
    """In the encoding and with the line ends that the file had."""
    encoding = encoding_of(old[:4])
    if "\r\n" in codecs.decode(old, encoding):
        text = text.replace("\n", "\r\n")
    return text.encode(encoding)


def rules(ws: Workspace, ids: Sequence[str] = (), file: Path | None = None, *, apply: bool = False) -> RulesProposal:
    """Propose the proven rules, or the entries in `ids`. The file is written only with `apply`."""
    if ws.checkout is None:
        raise Refused("There is no checkout with an instruction file.", "Run this in a clone of the project.")
    path = _target(ws.checkout, file)
    name = path.relative_to(ws.checkout.root).as_posix()
    text = read_text(path, MAX_PAGE_BYTES, name) if path.exists() else ""
    with ws.db.read() as tx:
        proposal, after = _proposal(tx, ws.checkout, name, text, ids)
    if not (apply and proposal.diff):
        return proposal
    write_atomically(path, _encoded_like(path.read_bytes() if path.exists() else b"", after))
    return replace(proposal, applied=True)
