"""What the readers share: JSON Lines from a cursor, whole JSON documents, databases, stamps and times."""

import codecs
import os
import sqlite3
import zlib
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import AbstractContextManager, closing, contextmanager
from datetime import UTC, datetime
from fnmatch import fnmatch
from pathlib import Path
from typing import Any, BinaryIO, TypeVar

import msgspec

from hardwon.agents import compressed
from hardwon.agents.events import Cursor, Event, Folders, Transcript
from hardwon.errors import BadInput, TooLarge
from hardwon.files import encoding_of
from hardwon.model import MAX_LINE_BYTES

T = TypeVar("T")

BATCH_BYTES = 1024 * 1024
HEAD_BYTES = 256 * 1024
MAX_DOCUMENT_BYTES = 4 * MAX_LINE_BYTES
BROKEN = (ValueError, RecursionError)

_SEAM_BYTES = 256


def user_home(env: Mapping[str, str]) -> Path:
    return Path(env.get("HOME") or env.get("USERPROFILE") or Path.home())


def transcripts_at(agent: str, paths: Iterable[Path]) -> Iterator[Transcript]:
    """Files as transcripts, but for those that have gone since they were listed."""
    for path in paths:
        try:
            found = path.stat()
        except OSError:
            continue
        yield Transcript(agent, path, f"{found.st_size}:{found.st_mtime_ns}")


def files_under(folder: Path, pattern: str, folders: Folders) -> list[Path]:
    """The files at any depth whose names match, in order. `folders` is told of a folder that cannot be listed."""

    def tell(error: OSError) -> None:
        if not isinstance(error, FileNotFoundError | NotADirectoryError):
            folders.note_unreadable(Path(error.filename), str(error.strerror))

    walked = os.walk(folder, onerror=tell)
    return sorted(Path(parent, name) for parent, _, names in walked for name in names if fnmatch(name, pattern))


def note_if_closed(folder: Path, folders: Folders) -> None:
    """Tell `folders` of a folder that is there but may not be listed, which `glob` takes for an empty one."""
    if os.path.isdir(folder) and not os.access(folder, os.R_OK | os.X_OK):  # noqa: PTH112 - this one never raises
        folders.note_unreadable(folder, "Permission denied")


def opened(path: Path) -> AbstractContextManager[BinaryIO]:
    """A transcript's bytes, unpacked if it is compressed."""
    return compressed.unpacked(path) if path.suffix == compressed.SUFFIX else path.open("rb")


@contextmanager
def read_only(path: Path, owner: str) -> Iterator[sqlite3.Connection]:
    """Open the database of the agent that `owner` names.

    With no journal beside it nobody is writing, and `immutable` keeps SQLite from making one.
    """
    idle = not any(path.with_name(path.name + suffix).exists() for suffix in ("-wal", "-journal"))
    address = f"{path.absolute().as_uri()}?mode=ro{'&immutable=1' if idle else ''}"
    try:
        with closing(sqlite3.connect(address, uri=True, timeout=2)) as database:
            database.text_factory = lambda data: data.decode(errors="replace")
            yield database
    except sqlite3.Error as error:
        if isinstance(error, sqlite3.OperationalError) and "locked" in str(error):
            raise OSError(0, f"{owner} has locked it") from None
        raise BadInput(f"{path}: not a store of {owner} that can be read ({error}).", file=str(path)) from None


def head_of(path: Path, size: int = HEAD_BYTES) -> str:
    """The start of a file as text, whatever it holds."""
    if path.suffix == compressed.SUFFIX:
        data = compressed.head_of(path, size)
    else:
        with path.open("rb") as file:
            data = file.read(size)
    return data.decode(encoding_of(data[:4]), "replace")


def time_of(value: object, otherwise: datetime) -> datetime:
    """An ISO time, or seconds or milliseconds since 1970. One without a zone is taken as UTC."""
    try:
        if isinstance(value, str):
            time = datetime.fromisoformat(value)
        elif isinstance(value, int | float):
            time = datetime.fromtimestamp(value / 1000 if value > 1e11 else value, UTC)
        else:
            return otherwise
    except (ValueError, OverflowError, OSError):
        return otherwise
    if not 1971 <= time.year <= 3000:
        return otherwise
    return time if time.tzinfo else time.replace(tzinfo=UTC)


def modified_at(path: Path) -> datetime:
    return datetime.fromtimestamp(path.stat().st_mtime, UTC)


def decoded(data: bytes | msgspec.Raw, decode: Callable[[Any], T]) -> T:
    """Decode JSON, mending what JavaScript writes when it cuts text inside a character. Raises one of `BROKEN`."""
    try:
        return decode(data)
    except msgspec.ValidationError:
        raise
    except ValueError:
        import json

        lenient = json.loads(bytes(data).decode("utf-8", "replace").lstrip("\ufeff"), strict=False)
        return decode(json.dumps(lenient, ensure_ascii=False).encode("utf-8", "replace"))


def document(path: Path, decode: Callable[[Any], T]) -> T:
    """A file that is one JSON value."""
    with path.open("rb") as file:
        data = file.read(MAX_DOCUMENT_BYTES + 1)
    if len(data) > MAX_DOCUMENT_BYTES:
        raise TooLarge(f"{path}: larger than {MAX_DOCUMENT_BYTES >> 20} MB.", file=str(path))
    if (encoding := encoding_of(data[:4])) != "utf-8":
        data = data.decode(encoding, "replace").encode()
    try:
        return decoded(data, decode)
    except BROKEN as error:
        raise BadInput(f"{path}: not a whole transcript ({error}).", file=str(path)) from None


def read_lines(
    path: Path, cursor: Cursor, decode: Callable[[Any], T], events_of: Callable[[T], Iterable[Event] | None]
) -> Iterator[list[Event]]:
    """`Reader.read` for JSON Lines. `events_of` returns None for a record that it does not know.

    It may keep what it needs in `cursor.state`, under any key but "offset" and "seam". That is cleared when the file
    turns out to have been rewritten, which is checked before the first call.
    """
    for lines in _batches(path, cursor):
        events: list[Event] = []
        for line in lines:
            try:
                made = events_of(decoded(line, decode))
                events += made or ()
            except BROKEN:
                made = None
            if made is None:
                cursor.skipped += 1
            else:
                cursor.known += 1
        yield events


def _seam(file: BinaryIO, offset: int) -> int:
    """A checksum of the file's start and of what precedes `offset`, which a rewritten file does not keep."""
    file.seek(0)
    start = file.read(min(offset, _SEAM_BYTES))
    file.seek(max(0, offset - _SEAM_BYTES))
    return zlib.crc32(start + file.read(min(offset, _SEAM_BYTES)))


def _exact_encoding(head: bytes) -> str:
    """The encoding with its byte order named, so that it also holds in the middle of the file."""
    encoding = encoding_of(head)
    if encoding in ("utf-16", "utf-32"):
        return encoding + ("-le" if head.startswith(codecs.BOM_UTF16_LE) else "-be")
    return encoding.removesuffix("-sig")


def _last_end(data: bytes, ends: tuple[bytes, ...]) -> int:
    """The position just after the last line end in `data`, or 0 if it has none."""
    for end in ends:
        at = data.rfind(end)
        while at > 0 and at % len(end):
            at = data.rfind(end, 0, at + len(end) - 1)
        if at >= 0:
            return at + len(end)
    return 0


def _split(data: bytes, encoding: str) -> list[bytes]:
    if encoding != "utf-8":
        data = data.decode(encoding, "replace").encode()
    data = data.removeprefix(codecs.BOM_UTF8)
    end = b"\n" if b"\n" in data else b"\r"
    lines, start = [], 0
    # `find` skips through long lines many times faster than `split` does.
    while start < len(data):
        stop = data.find(end, start)
        if stop < 0:
            stop = len(data)
        line = data[start:stop]
        if line and not line.isspace():
            lines.append(line)
        start = stop + 1
    return lines


def _is_whole(line: bytes) -> bool:
    try:
        decoded(line, msgspec.json.Decoder(msgspec.Raw).decode)
    except BROKEN:
        return False
    return True


def _batches(path: Path, cursor: Cursor) -> Iterator[list[bytes]]:
    with opened(path) as file:
        encoding = _exact_encoding(file.read(4))
        ends = ("\n".encode(encoding), "\r".encode(encoding))
        offset = cursor.state.get("offset", 0)
        if offset and _seam(file, offset) != cursor.state.get("seam"):
            cursor.restart()
            offset = 0
        while True:
            length, data = _next_lines(file, offset, ends)
            lines = _split(data, encoding)
            if lines and not data.endswith(ends) and not _is_whole(lines[-1]):
                return
            if not length:
                return
            if not data:  # The line was too long.
                cursor.skipped += 1
            offset += length
            cursor.state.update(offset=offset, seam=_seam(file, offset))
            yield lines


def _next_lines(file: BinaryIO, offset: int, ends: tuple[bytes, ...]) -> tuple[int, bytes]:
    """The length and bytes of a run of whole lines, or of the file's unended last one. One too long has no bytes."""
    file.seek(offset)
    block = file.read(BATCH_BYTES)
    if cut := _last_end(block, ends):
        return cut, block[:cut]
    blocks, length = [block], len(block)
    while block := file.read(BATCH_BYTES):
        cut = _first_end(block, ends[0])
        length += cut or len(block)
        if length > MAX_LINE_BYTES + 2 * len(ends[0]):
            blocks.clear()
        else:
            blocks.append(block[: cut or None])
        if cut:
            return length, b"".join(blocks)
    return (length, b"".join(blocks)) if blocks else (0, b"")


def _first_end(data: bytes, end: bytes) -> int:
    at = data.find(end)
    while at > 0 and at % len(end):
        at = data.find(end, at + 1)
    return at + len(end) if at >= 0 else 0
