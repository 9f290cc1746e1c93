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
    """`empty` lists what the file had that would look like our leftovers: empty containers, and its `version`.

    `clones` lists those that need our part.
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
    """Lost receipts are no failure: our additions can be told by their content, only less exactly."""
    try:
        return msgspec.json.decode(_path(home).read_bytes(), type=Receipts)
    except (OSError, ValueError, RecursionError):
        return Receipts()


@contextmanager
def changing_receipts(home: Path) -> Iterator[Receipts]:
    """Also keeps two runs of `init` or `uninstall` from editing the agents' files at once."""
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
