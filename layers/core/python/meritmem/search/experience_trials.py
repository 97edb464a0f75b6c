"""Each memory's latest trials, kept as arrays for the searches that meet it."""

from collections import deque
from collections.abc import Callable, Container, Iterable, Mapping

import numpy as np

from meritmem.search.arrays import Array
from meritmem.search.experience_episodes import Episode
from meritmem.search.value_space import as_matrix, directions

TRIALS = 40
_MOST_KEPT, _MOST_RENEWED = 2048, 4


class Trials:
    """Only a cache."""

    def __init__(self, latest: Callable[[str], list[Episode]], row_of: Mapping[str, int]) -> None:
        self._latest, self._row_of = latest, row_of
        self._kept: dict[str, tuple[Array, Array]] = {}
        self._outdated: deque[str] = deque(maxlen=_MOST_RENEWED)

    @property
    def nbytes(self) -> int:
        return 3500 * len(self._kept)

    def of(self, memory_id: str, width: int) -> tuple[Array, Array]:
        """The memory's latest trials, newest first; and the sum of their queries, then that of their votes."""
        if (kept := self._kept.get(memory_id)) and width in (0, len(kept[1]) - 1):
            return kept
        if len(self._kept) >= _MOST_KEPT:
            self._kept.clear()
        kept = self._kept[memory_id] = self._summed_up(memory_id, self._latest(memory_id), width)
        return kept

    def outdate(self, memory_ids: Iterable[str]) -> None:
        for memory_id in memory_ids:
            self._kept.pop(memory_id, None)
            self._outdated.append(memory_id)

    def renew(self, width: int, tried: Container[str]) -> None:
        """What the last runs relied on is likely to be met again."""
        while self._outdated:
            if (memory_id := self._outdated.pop()) in tried:
                self.of(memory_id, width)

    def _summed_up(self, memory_id: str, episodes: list[Episode], width: int) -> tuple[Array, Array]:
        trials = np.zeros((5, TRIALS))
        trials.T[: len(episodes)] = [
            (self._row_of[it.id], it.relied_on[memory_id].trial, it.score, it.votes[memory_id], bool(it.query))
            for it in episodes
        ]
        votes = (trials[3] * trials[4])[: len(episodes)].astype(np.float32)
        queries = votes @ directions(as_matrix([episode.query for episode in episodes], width))
        return trials, np.append(queries, votes.sum())
