"""Opening a transcript that its agent has compressed with Zstandard."""

import sys
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from io import BufferedIOBase
from pathlib import Path
from typing import BinaryIO

from hardwon.errors import TooLarge

SUFFIX = ".zst"

_LARGEST_UNPACKED = 4 * 1024**3
_BLOCK = 1024 * 1024


def head_of(path: Path, size: int) -> bytes:
    """The first `size` bytes of what the file holds."""
    with _unpacker(path) as packed:
        return packed.read(size)


@contextmanager
def unpacked(path: Path) -> Iterator[BinaryIO]:
    """What the file holds, in a temporary file without a name, because readers seek and a compressed stream cannot."""
    with tempfile.TemporaryFile() as plain:
        with _unpacker(path) as packed:
            while block := packed.read(_BLOCK):
                if plain.tell() > _LARGEST_UNPACKED:
                    raise TooLarge(f"{path}: unpacks to more than {_LARGEST_UNPACKED >> 30} GB.", file=str(path))
                plain.write(block)
        plain.seek(0)
        yield plain


@contextmanager
def _unpacker(path: Path) -> Iterator[BufferedIOBase]:
    if sys.version_info >= (3, 14):
        from compression import zstd
    else:
        from backports import zstd

    try:
        with zstd.ZstdFile(path) as packed:
            yield packed
    except (zstd.ZstdError, EOFError):
        raise OSError(0, "its compressed data is damaged or cut short") from None
