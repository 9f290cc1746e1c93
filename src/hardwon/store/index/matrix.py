"""A project's vectors in memory, for SQLite, which has no vector search of its own."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

# Past this many rows, the signs of the components pick a shortlist, and only that is scored in full.
_EXACT_UP_TO = 4000
_SHORTLIST = 1200


def quantised(vector: NDArray[np.float32]) -> bytes:
    """A vector as one byte for each component. Its length is lost, which a cosine does not need."""
    return bytes(np.rint(vector * (127 / max(float(np.abs(vector).max()), 1e-9))).astype(np.int8).tobytes())


def unpacked(blobs: list[bytes]) -> NDArray[np.int8]:
    return np.frombuffer(b"".join(blobs), dtype=np.int8).reshape(len(blobs), -1)


def lengths(rows: NDArray[np.int8]) -> NDArray[np.float32]:
    wide = rows.astype(np.float32)
    return np.asarray(np.sqrt(np.einsum("ij,ij->i", wide, wide)).clip(min=1), dtype=np.float32)


def _signs(rows: NDArray[np.generic]) -> NDArray[np.uint64]:
    bits = np.packbits(np.greater(rows, 0), axis=1)
    return np.ascontiguousarray(np.pad(bits, ((0, 0), (0, -bits.shape[1] % 8))).view(np.uint64).T)


@dataclass(frozen=True)
class Block:
    """Some thousands of vectors. A block never changes, so threads can search it while its successor is being built."""

    documents: NDArray[np.int64]
    rows: NDArray[np.int8]
    lengths: NDArray[np.float32]
    signs: NDArray[np.uint64]

    @classmethod
    def of(cls, documents: NDArray[np.int64], rows: NDArray[np.int8]) -> "Block":
        return cls(documents, rows, lengths(rows), _signs(rows))

    def joined(self, other: "Block") -> "Block":
        return Block(
            np.concatenate((self.documents, other.documents)),
            np.concatenate((self.rows, other.rows)),
            np.concatenate((self.lengths, other.lengths)),
            np.concatenate((self.signs, other.signs), axis=1),
        )


BLOCK_ROWS = 8192


def extended(blocks: tuple[Block, ...], more: Block) -> tuple[Block, ...]:
    """The blocks with more rows.

    Only the last block is ever copied, so this costs the same in a project of any size.
    """
    if blocks and len(blocks[-1].documents) + len(more.documents) <= BLOCK_ROWS:
        return (*blocks[:-1], blocks[-1].joined(more))
    return (*blocks, more)


def is_searched_whole(blocks: tuple[Block, ...]) -> bool:
    """Whether there are so few rows that `closest` scores them all."""
    return sum(len(block.documents) for block in blocks) <= _EXACT_UP_TO


def _shortlist(blocks: tuple[Block, ...], vector: NDArray[np.float32], count: int) -> list[NDArray[np.bool_]]:
    asked = _signs(vector[None])
    distances = [np.bitwise_count(block.signs ^ asked).sum(axis=0, dtype=np.uint16) for block in blocks]
    within = np.searchsorted(np.bincount(np.concatenate(distances)).cumsum(), count)
    return [distance <= within for distance in distances]


def closest(
    blocks: tuple[Block, ...], vector: NDArray[np.float32], count: int, among: NDArray[np.int64] | None = None
) -> dict[int, float]:
    """Up to `count` documents, each with the cosine of its best passage, best first."""
    picks: Sequence[NDArray[np.bool_] | slice]
    if among is not None:
        picks = [np.isin(block.documents, among) for block in blocks]
    elif not is_searched_whole(blocks):
        picks = _shortlist(blocks, vector, max(_SHORTLIST, count * 10))
    else:
        picks = [slice(None)] * len(blocks)
    chosen: list[tuple[Block, Any]] = list(zip(blocks, picks, strict=True))
    if not chosen:
        return {}
    documents = np.concatenate([block.documents[pick] for block, pick in chosen])
    # einsum keeps to one thread, where a BLAS product would wake, and wait for, a pool of them.
    cosines = np.concatenate(
        [np.einsum("ij,j->i", block.rows[pick], vector) / block.lengths[pick] for block, pick in chosen]
    )
    found: dict[int, float] = {}
    for row in np.argsort(-cosines):
        found.setdefault(int(documents[row]), float(cosines[row]))
        if len(found) == count:
            break
    return found
