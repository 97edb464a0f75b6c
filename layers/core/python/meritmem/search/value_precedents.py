"""The past runs whose queries are most like this one, and how much of a say each has."""

from collections import Counter

import numpy as np

from meritmem.search.arrays import Array
from meritmem.search.experience_history import History

NEIGHBOURS = 64
SHARPNESS, EXTRA_SHARPNESS = 2.0, 6.0
"""While few queries are known, only very close ones speak for each other."""
NOISE = 0.4
HALF_LIFE_DAYS = 90
NOMINATING_VOTES = 0.01


class Precedents:
    """Kernel regression, in which a crowd of near-identical queries shares one voice."""

    def __init__(self, history: History, query: Array) -> None:
        self.history, self.query = history, query
        self.similarities = history.space.similarities(query)
        self._latest = history.episodes[history.space.ids[-1]].time
        ids, to_query, to_each_other = history.space.nearest(self.similarities, NEIGHBOURS)
        self.episodes = [history.episodes[episode_id] for episode_id in ids]
        self.nearest = float(to_query.max(initial=0))
        """The cosine of the most similar past query."""
        figures = np.array([(it.time, it.score, it.certainty) for it in self.episodes])
        times, self.scores, certainties = figures.reshape(-1, 3).T
        self.likeness, noise = self._kernel(to_query), NOISE / (self.fade(times) * certainties)
        self.voices = np.linalg.solve(self._kernel(to_each_other) + np.diag(noise), self.likeness)

    def nominees(self) -> list[str]:
        """The memories that such runs have most relied on with success, best first."""
        votes: Counter[str] = Counter()
        for episode, voice in zip(self.episodes, (self.voices * self.scores).tolist(), strict=True):
            for name, vote in episode.votes.items():
                votes[name] += voice * vote
        return [name for name, total in votes.most_common() if total >= NOMINATING_VOTES]

    def fade(self, times: Array) -> Array:
        return np.asarray(np.exp2(((times - self._latest) / (HALF_LIFE_DAYS * 86_400)).clip(-20, 0)))

    def _kernel(self, cosines: Array) -> Array:
        """1 for the same query, 0 for an unrelated one."""
        sharpness = SHARPNESS + EXTRA_SHARPNESS * (1 - self.history.space.maturity)
        return np.asarray(np.expm1(sharpness * cosines) / np.expm1(sharpness))
