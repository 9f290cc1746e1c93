"""Putting additions into files and taking them out again. A file changes in one step, or not at all."""

import os
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

from hardwon.agents.agent import Agent, Site
from hardwon.agents.launch import Launch
from hardwon.agents.setup import jsonc
from hardwon.agents.setup.additions import SERVER, VERSION, Addition, Part
from hardwon.agents.setup.jsonc import Keys
from hardwon.agents.setup.own_files import OwnFile
from hardwon.agents.setup.receipts import Receipt, Receipts
from hardwon.errors import BadInput, TooLarge, Unavailable
from hardwon.files import encoding_of, write_atomically

MAX_FILE_BYTES = 2 * 1024 * 1024

_BOM = "\ufeff"


@dataclass(frozen=True)
class Target:
    """One file, with all that the agents want in it. `path` has its links resolved."""

    path: Path
    agents: tuple[Agent, ...]
    additions: tuple[Addition, ...]

    @property
    def parts(self) -> tuple[Part, ...]:
        return tuple(dict.fromkeys(addition.part for addition in self.additions))

    @property
    def personal(self) -> bool:
        return all(addition.personal for addition in self.additions)

    @property
    def is_own_file(self) -> bool:
        """Whether the whole file is ours, rather than a part of it."""
        return isinstance(self.additions[0], OwnFile)

    @property
    def linked(self) -> bool:
        return self.additions[0].path.is_symlink()


@dataclass(frozen=True)
class Edit:
    """A file's text before and after; None where there is no file."""

    target: Target
    before: str | None
    after: str | None


def targets_of(agents: Iterable[Agent], sites: Iterable[Site]) -> list[Target]:
    targets: dict[Path, Target] = {}
    agents = list(agents)
    for site in sites:
        for agent in agents:
            for addition in agent.additions(site):
                path = Path(os.path.realpath(addition.path))
                known = targets.get(path) or Target(path, (), ())
                wanting = known.agents if agent in known.agents else (*known.agents, agent)
                targets[path] = Target(path, wanting, (*known.additions, addition))
    return list(targets.values())


def read(target: Target) -> str | None:
    """The text exactly as it is saved, with its line ends and byte order mark."""
    try:
        with target.path.open("rb") as file:
            data = file.read(MAX_FILE_BYTES + 1)
    except FileNotFoundError:
        return None
    except OSError as error:
        raise BadInput(f"cannot be read ({error.strerror})") from None
    if len(data) > MAX_FILE_BYTES:
        raise TooLarge(f"is larger than {MAX_FILE_BYTES >> 20} MB")
    with suppress(UnicodeDecodeError):
        if encoding_of(data[:4]).startswith("utf-8"):
            return data.decode()
    raise BadInput("is not saved as UTF-8, so the agent cannot read it either")


def holds(target: Target) -> bool:
    """Whether any of the additions is in the file. None is in one that cannot be read."""
    with suppress(BadInput), _parsing():
        return any(addition.held(_split(read(target))[1]) for addition in target.additions)
    return False


def mentions_us(target: Target) -> bool:
    """Whether a file, readable or not, may hold something of ours."""
    try:
        with target.path.open("rb") as file:
            return SERVER.encode() in file.read(8 * MAX_FILE_BYTES).replace(b"\0", b"")
    except OSError:
        return target.path.is_file()


def put_in(target: Target, launch: Launch) -> Edit:
    """The edit that brings a file's additions in, or up to date."""
    before = read(target)
    mark, text = _split(before)
    with _parsing():
        for addition in target.additions:
            text = addition.put(text, launch)
    return Edit(target, before, mark + text)


def take_out(target: Target, receipt: Receipt) -> Edit:
    """The edit that takes the additions out again, and deletes the file if we made it and nothing is left."""
    before = read(target)
    mark, text = _split(before)
    with _parsing():
        for addition in reversed(target.additions):
            text = addition.take(text, receipt.empty)
    if mark + text == (before or ""):
        return Edit(target, before, before)
    if text.strip() not in ("", "{}") or (receipt.existed and not receipt.blank):
        return Edit(target, before, mark + text)
    return Edit(target, before, "" if receipt.existed else None)


def receipt_for(edit: Edit) -> Receipt:
    """The shape of a file that we are about to change for the first time."""
    if edit.before is None:
        return Receipt()
    try:
        document = jsonc.loads(_split(edit.before)[1])
    except ValueError:
        document = None
    empty = list(_empty_containers(document, ()))
    if jsonc.at(document, VERSION) is not None:
        empty.append(VERSION)
    return Receipt(existed=True, blank=not edit.before.strip(), empty=empty)


def carry_out(edit: Edit, receipts: Receipts) -> None:
    path = edit.target.path
    if edit.after is not None:
        if edit.before is not None and not os.access(path, os.W_OK):
            raise Unavailable("is read-only")
        receipts.folders |= {str(folder) for folder in path.parents if not folder.exists()}
        try:
            write_atomically(path, edit.after)
        except Unavailable as error:
            raise Unavailable(error.message.removeprefix(f"{path}: ").removesuffix(".")) from None
        return
    try:
        path.unlink()
    except OSError as error:
        raise Unavailable(f"cannot be removed ({error.strerror})") from None
    with suppress(OSError):
        for folder in path.parents:
            if str(folder) not in receipts.folders and folder != _skill_folder(edit.target):
                break
            folder.rmdir()
            receipts.folders.discard(str(folder))


def _skill_folder(target: Target) -> Path | None:
    return target.path.parent if target.parts == ("skills",) else None


def _split(text: str | None) -> tuple[str, str]:
    return (_BOM, text[1:]) if text and text.startswith(_BOM) else ("", text or "")


@contextmanager
def _parsing() -> Iterator[None]:
    try:
        yield
    except (ValueError, RecursionError) as error:
        cause = "nested too deeply" if isinstance(error, RecursionError) else str(error)
        raise BadInput(f"cannot be parsed ({cause})") from None


def _empty_containers(value: object, keys: Keys) -> Iterator[Keys]:
    if value in ({}, []):
        yield keys
    elif isinstance(value, dict) and len(keys) < 2:
        for key, inner in value.items():
            yield from _empty_containers(inner, (*keys, key))
