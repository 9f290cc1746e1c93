"""Which claims are about the same thing, by their vectors."""

import math
from collections.abc import Callable, Collection, Iterator, Sequence

import numpy as np
from numpy.typing import NDArray

from hardwon.text.embeddings import Embedder

# Cosines. Unrelated notes of one project lie near 0.1, and notes on one subject from about 0.3.
_COHERENT = 0.24
_BELONGS = 0.2
_NEIGHBOUR = 0.36
_GROUPED = 0.26
_UNRELATED = 0.12
_LARGEST_GROUP = 20
_MOST_SEEDS = 500


class Meanings:
    """The unit vectors of some claims. A claim without one is judged by its words alone."""

    def __init__(
        self, ids: Sequence[int], vectors: NDArray[np.float32], embedder: Callable[[], Embedder | None]
    ) -> None:
        self._ids, self._vectors, self._embedder = list(ids), vectors, embedder
        self._row = {number: row for row, number in enumerate(ids)}
        # In a narrow project everything is alike, so a topic has to stand out from that. A few claims cannot tell.
        usual = float(self._to_the_others(range(len(ids))).mean()) if len(ids) >= 20 else 0.0
        self._lift = 0.75 * max(0.0, usual - _UNRELATED)

    def _rows(self, members: Collection[int]) -> list[int]:
        return sorted(self._row[number] for number in members if number in self._row)

    def _to_the_others(self, rows: Sequence[int]) -> NDArray[np.float32]:
        """Each one's mean cosine to the rest."""
        group = self._vectors[rows]
        return np.asarray((group @ group.sum(axis=0) - 1) / (len(rows) - 1))

    def core(self, members: set[int]) -> tuple[set[int], float | None]:
        """The members that share more than a word, and how close they are; none if the word is all they share."""
        rows = self._rows(members)
        if len(rows) < 3:
            return members, None
        far = np.flatnonzero(self._to_the_others(rows) < _BELONGS + self._lift / 2)
        kept = members - {self._ids[rows[at]] for at in far}
        rows = self._rows(kept)
        if len(rows) < 2:
            return set(), 0.0
        closeness = float(self._to_the_others(rows).mean())
        if closeness < _COHERENT + self._lift:
            return set(), 0.0
        return kept, closeness - self._lift

    def near(self, members: Collection[int]) -> set[int]:
        """Claims that are as close to these as they are to each other, whatever words they use."""
        rows = self._rows(members)
        if len(rows) < 2:
            return set()
        floor = max(_NEIGHBOUR + self._lift, 0.9 * float(self._to_the_others(rows).mean()))
        return {self._ids[row] for row in np.flatnonzero(self._vectors @ self._vectors[rows].mean(axis=0) >= floor)}

    def _tightened(self, rows: list[int], floor: float, least: int) -> tuple[float, list[int]]:
        """Drop the farthest until all are close enough. Gives their closeness, and the most central first."""
        while len(rows) >= least:
            closeness = self._to_the_others(rows)
            rows = [rows[at] for at in np.argsort(-closeness, kind="stable")]
            if closeness.min() >= floor:
                return float(closeness.mean()), rows
            rows.pop()
        return 0.0, []

    def groups(self, among: Collection[int], least: int) -> Iterator[list[int]]:
        """Clusters of these claims, the strongest first."""
        # The more claims there are, the closer some will be by chance.
        floor = _GROUPED + self._lift + 0.08 * math.log10(max(1, len(self._ids) / 30))
        rows = self._rows(among)
        pool, found = self._vectors[rows], []
        for cosines in pool[-_MOST_SEEDS:] @ pool.T:
            close = np.flatnonzero(cosines >= 0.9 * floor)
            nearest = close[np.argsort(-cosines[close], kind="stable")[:_LARGEST_GROUP]]
            found.append(self._tightened([rows[at] for at in nearest], floor, least))
        taken: set[int] = set()
        for _, group in sorted(found, key=lambda pair: -pair[0] * math.log2(1 + len(pair[1]))):
            if group := self._tightened([row for row in group if row not in taken], floor, least)[1]:
                taken.update(group)
                yield [self._ids[row] for row in group]

    def fit(self, names: Sequence[str], members: Collection[int]) -> list[float] | None:
        """How well each name suits all of these claims, and not just one. None without the model."""
        if not names or not self._rows(members):
            return None
        embedder = self._embedder()
        if embedder is None:
            return None
        cosines = embedder.embed(names) @ self._vectors[self._rows(members)].T
        return [float(each) for each in (cosines.mean(axis=1) + cosines.min(axis=1)) / 2]
