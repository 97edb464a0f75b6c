"""A figure that is costly to work out from the latest episodes, and so is renewed only now and then."""

from bisect import bisect_left, bisect_right, insort
from collections.abc import Callable

from meritmem.search.value_space import is_milestone

_STRIDE = 24


class Sampled[Figure]:
    """The sample runs from one milestone to another, so it moves seldom and is the same on every instance."""

    def __init__(self, size: int, work_out: Callable[[list[str]], Figure]) -> None:
        self._size, self._work_out = size, work_out
        self._ids: list[str] = []
        self._milestones: list[str] = []
        self._known: tuple[str, str, Figure] | None = None

    def count(self, episode_id: str, sign: int) -> None:
        """Adds the episode, or with a negative sign removes it."""
        for ids in (self._ids, self._milestones) if is_milestone(episode_id, _STRIDE) else (self._ids,):
            if sign > 0:
                insort(ids, episode_id)
            else:
                del ids[bisect_left(ids, episode_id)]
        if self._known and self._known[0] <= episode_id <= self._known[1]:
            self._known = None

    @property
    def figure(self) -> Figure:
        ids, first, last = self._ids, "", ""
        if self._milestones:
            last = self._milestones[-1]
            first = self._milestones[bisect_left(self._milestones, ids[max(bisect_right(ids, last) - self._size, 0)])]
        if self._known is None or self._known[:2] != (first, last):
            self._known = first, last, self._work_out(ids[bisect_left(ids, first) : bisect_right(ids, last)])
        return self._known[2]
