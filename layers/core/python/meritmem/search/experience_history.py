"""The episodes of the window, arranged by memory and by query."""

import math
from bisect import bisect_left, insort
from collections.abc import Sequence

import numpy as np

from meritmem.domain.ledger import POINTS
from meritmem.search.experience_episodes import Episode
from meritmem.search.experience_sample import Sampled
from meritmem.search.experience_trials import TRIALS, Trials
from meritmem.search.experience_window import CAPACITY
from meritmem.search.value_calibration import PICKS, Worth, fitted_worth
from meritmem.search.value_drop import latest_drop
from meritmem.search.value_recency import Recency
from meritmem.search.value_space import QuerySpace


class History:
    def __init__(self) -> None:
        self.episodes: dict[str, Episode] = {}
        self.received: dict[str, list[str]] = {}
        """For each memory, the ids of the episodes that received it, oldest first."""
        self.relied_on: dict[str, list[str]] = {}
        self.space = QuerySpace()
        """Holds each episode that relied on a memory."""
        self.trials = Trials(self._latest_trials, self.space.row_of)
        self._worth = Sampled(PICKS, lambda ids: fitted_worth([self.episodes[it].pick for it in ids]))
        self._drop = Sampled(CAPACITY, self._first_after_drop)
        self._figures = np.ones((0, 3))
        self._recency: Recency | None = None
        self._runs: dict[str, list[Episode]] = {}
        self._links = self._scored = self._points = self._squares = 0

    @property
    def nbytes(self) -> int:
        memories = 200 * len(self.received) + 8 * self._links + self.trials.nbytes
        return 830 * len(self.episodes) + memories + self.space.nbytes

    @property
    def mean_score(self) -> float:
        """Counted as if one run had failed and one succeeded beforehand, as is the spread."""
        return (self._points / POINTS + 1) / (self._scored + 2)

    @property
    def score_spread(self) -> float:
        return math.sqrt((self._squares / POINTS**2 + 1) / (self._scored + 2) - self.mean_score**2)

    @property
    def worth(self) -> Worth:
        return self._worth.figure

    @property
    def recency(self) -> Recency:
        """There must be an episode in `space`."""
        if self._recency is None:
            since_drop = len(self.space.ids) - bisect_left(self.space.ids, self._drop.figure)
            self._recency = Recency(self._figures, np.array(self.space.order), since_drop)
        return self._recency

    def prepare(self) -> None:
        """Works out now what a search would otherwise have to."""
        _ = self.worth, self.recency
        if width := len(self.space.centre):
            self.space.refresh(width)
            self.trials.renew(width, self.relied_on)

    def replace(self, run: str, episodes: Sequence[Episode]) -> None:
        before = {episode.id: episode for episode in self._runs.pop(run, ())}
        if episodes:
            self._runs[run] = list(episodes)
        for episode in episodes:
            if (old := before.pop(episode.id, None)) != episode:
                self._swap(episode.id, old, episode)
        for old in before.values():
            self._swap(old.id, old, None)

    def _latest_trials(self, memory_id: str) -> list[Episode]:
        return [self.episodes[it] for it in self.relied_on[memory_id][: -TRIALS - 1 : -1]]

    def _first_after_drop(self, ids: list[str]) -> str:
        at = latest_drop([self.episodes[episode_id].score for episode_id in ids])
        return "" if at is None else ids[at]

    def _swap(self, episode_id: str, old: Episode | None, new: Episode | None) -> None:
        self._recency = None
        if old:
            del self.episodes[episode_id]
            _unlist(self.received, old.received, episode_id)
            _unlist(self.relied_on, [*old.relied_on], episode_id)
            self._count(old, -1)
        if new:
            self.episodes[episode_id] = new
            for lists, names in ((self.received, new.received), (self.relied_on, new.relied_on)):
                for name in names:
                    insort(lists.setdefault(name, []), episode_id)
            self._count(new, 1)
        if new and new.relied_on:
            self.space.put(episode_id, new.query)
            row = self.space.row_of[episode_id]
            if row == len(self._figures):
                self._figures = np.concatenate((self._figures, np.ones((row // 4 + 8, 3))))
            self._figures[row] = new.time, new.score, new.certainty
        elif old and old.relied_on:
            self.space.remove(episode_id)

    def _count(self, episode: Episode, sign: int) -> None:
        self.trials.outdate(episode.relied_on)
        if episode.pick:
            self._worth.count(episode.id, sign)
        self._links += sign * len(episode.received)
        if episode.received:
            self._drop.count(episode.id, sign)
            points = round(episode.score * POINTS)
            self._scored += sign
            self._points += sign * points
            self._squares += sign * points**2


def _unlist(lists: dict[str, list[str]], names: Sequence[str], episode_id: str) -> None:
    for name in names:
        del lists[name][bisect_left(lists[name], episode_id)]
        if not lists[name]:
            del lists[name]
