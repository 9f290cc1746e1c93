"""What was there before `init`, so that `uninstall` takes away no more than was added.

Only the shape of a file is kept, never its content, which may hold keys.
"""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import msgspec

from hardwon.errors import Unavailable
from hardwon.files import write_atomically


class Receipt(msgspec.Struct):
    """What one file was like before `init`, and the `clones` that need our part of it.

    `empty` lists what the file had that would look like our leftovers: empty containers, and its `version`.
    """

    existed: bool = False
    blank: bool = False
    empty: list[tuple[str | int, ...]] = []
    clones: list[str] = []


class Receipts(msgspec.Struct):
    files: dict[str, Receipt] = {}
    # Those that we made.
    folders: set[str] = set()
    # By clone: True after `init`, and False after an `uninstall` that had to leave us in its files.
    wanted: dict[str, bool] = {}


def _path(home: Path) -> Path:
    return home / "installed.json"


def read_receipts(home: Path) -> Receipts:
    """The receipts, or none if they are lost. Our additions can then still be told by their content, less exactly."""
    try:
        return msgspec.json.decode(_path(home).read_bytes(), type=Receipts)
    except (OSError, ValueError, RecursionError):
        return Receipts()


@contextmanager
def changing_receipts(home: Path) -> Iterator[Receipts]:
    """Give the receipts and save them afterwards, under a lock that keeps two runs from editing agents' files."""
    from filelock import FileLock

    lock = FileLock(home / "installed.lock", timeout=60)
    try:
        home.mkdir(mode=0o700, parents=True, exist_ok=True)
        lock.acquire()
    except OSError as error:
        cause = error.strerror or "another hardwon is setting up"
        raise Unavailable(f"{home}: cannot be written ({cause}).", "HARDWON_HOME can name another folder.") from None
    try:
        receipts = read_receipts(home)
        before = msgspec.json.encode(receipts, order="sorted")
        try:
            yield receipts
        finally:
            if (after := msgspec.json.encode(receipts, order="sorted")) != before:
                write_atomically(_path(home), after, private=True)
    finally:
        lock.release()
