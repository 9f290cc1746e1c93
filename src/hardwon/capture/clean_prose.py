"""Clearing what agents write of terminal codes, of narration, and of paths that hold on one machine only."""

import posixpath
import re
from collections.abc import Sequence
from dataclasses import dataclass

from hardwon.checkout.local_paths import without_roots
from hardwon.text.blobs import without_blobs
from hardwon.text.home_paths import without_homes

_TERMINAL = re.compile(r"\x1b\[[0-?]*[ -/]*[@-~]|\x1b\][^\x07\x1b]{0,2000}(?:\x07|\x1b\\)")
_CONTROLS = bytes(set(range(32)) - set(b"\t\n\r"))
_OUR_BLOCK = re.compile(r"<(hardwon-(?:notes|reminder))>.*?(?:</\1>|\Z)", re.DOTALL)

_CHEER = r"(?:perfect|great|excellent|good|nice|awesome|ok(?:ay)?|alright|got it|found it|sure|interesting|i see)"
_LOOK = (
    r"(?:check|look|read|start|begin|run|search|explore|examine|verify|investigate|inspect|see|find|take a|dig|try"
    r"|test|compile|provide|summari[sz]e|wait|review|help|gather|confirm|trace)"
)
_NARRATION = re.compile(
    rf"{_CHEER}[.!]+$|(?:{_CHEER}[,!]? (?:[-—] )?)?(?:(?:now|first|next|then|finally),? )?(?:"
    rf"let me (?!know)|(?:let's|i'll|i will|i'm going to|i need to) (?:now |also |first |quickly )?{_LOOK}\b"
    r"|i (?:now )?have (?:a |all |the |enough |everything|what i|gathered).{0,60}"
    r"\b(?:understanding|picture|information|context|need|view|overview|details|data)"
    r"|i (?:now )?have (?:everything|all|enough)\b.{0,60}$)",
    re.IGNORECASE,
)
_REASONED = re.compile(r"\b(?:because|since|so that|instead|otherwise|rather than)\b|[:—] \S| - \S")
_SENTENCE_END = re.compile(r"(?<=[.!?]) +(?=[A-Z])")
_LONGEST_NARRATION = 600


def plain(text: str) -> str:
    """Without terminal codes and encoded data, and without what no database takes: NUL and half a surrogate pair."""
    if "\x1b" in text:
        text = _TERMINAL.sub("", text)
    if "\r" in text:
        text = text.replace("\r\n", "\n").replace("\r", "\n")
    return without_blobs(text).encode(errors="replace").translate(None, _CONTROLS).decode().strip()


def without_our_notes(text: str) -> str:
    return _OUR_BLOCK.sub("", text).strip() if "<hardwon-" in text else text


def is_narration(sentence: str) -> bool:
    """Whether a sentence only says what the agent is about to do, or how pleased it is."""
    return bool(_NARRATION.match(sentence)) and not _REASONED.search(sentence)


def without_narration(message: str) -> str:
    """Agents narrate as they open and close a message, so only its first and last lines are looked at."""
    first, newline, rest = message.partition("\n")
    middle, last_newline, last = rest.rpartition("\n")
    return (_told(first) + newline + middle + last_newline + _told(last)).strip()


def _told(line: str) -> str:
    if len(line) > _LONGEST_NARRATION:
        return line
    return " ".join(sentence for sentence in _SENTENCE_END.split(line) if not is_narration(sentence))


@dataclass(frozen=True)
class Place:
    """The folders that stand for the repository in one session, longest first."""

    roots: tuple[str, ...] = ()

    @classmethod
    def of(cls, worktrees: Sequence[str], began_in: str) -> "Place":
        """A transcript from another machine knows the repository only as the folder where it began."""
        inside = any(f"{began_in}{slash}".startswith(f"{root}{slash}") for root in worktrees for slash in "/\\")
        roots = [*worktrees] if inside else [*worktrees, began_in.rstrip("/\\")]
        return cls(tuple(sorted((root for root in roots if len(root) > 3), key=len, reverse=True)))

    def path(self, file: str, cwd: str | None = None) -> str | None:
        """Relative to the repository, with forward slashes; None for a file outside it."""
        if cwd and not file.startswith(("/", "\\", "~")) and file[1:2] != ":":
            file = f"{cwd}/{file.removeprefix('./')}"
        for root in self.roots:
            if file.startswith((f"{root}/", f"{root}\\")):
                inside = posixpath.normpath(file[len(root) + 1 :].replace("\\", "/"))
                return None if inside.startswith(("../", "/")) else inside
        return None

    def folder(self, cwd: str) -> tuple[str, str]:
        """The root that holds a working directory, and the directory relative to it, which is empty for the root."""
        for root in self.roots:
            if f"{cwd}/".startswith((f"{root}/", f"{root}\\")):
                return root, cwd[len(root) :].replace("\\", "/").strip("/")
        return cwd, ""

    def portable(self, text: str) -> str:
        return without_homes(without_roots(text, self.roots))
