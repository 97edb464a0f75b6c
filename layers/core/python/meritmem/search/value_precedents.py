"""The past runs whose queries are most like this one, and how much of a say each has."""

import math
from collections import defaultdict
from dataclasses import dataclass

import numpy as np

from meritmem.search.arrays import Array
from meritmem.search.experience_episodes import CHOSEN
from meritmem.search.experience_history import History

NEIGHBOURS = 64
SHARPNESS, EXTRA_SHARPNESS = 2.0, 6.0
"""While few queries are known, only very close ones speak for each other."""
NOMINATING_VOTES = 0.01


@dataclass(slots=True)
class Say:
    """What the precedents say of one memory. Each run is counted by how like this query its own was."""

    votes: float = 0.0
    choices: float = 0.0
    """The part of the votes from runs that passed over another result for it."""
    successful_votes: float = 0.0
    runs: float = 0.0
    total_score: float = 0.0


class Precedents:
    """Kernel regression, in which a crowd of near-identical queries shares one voice."""

    def __init__(self, history: History, query: Array) -> None:
        self.history, self.query = history, query
        space, recency = history.space, history.recency
        self.similarities = space.similarities(query)
        best = _highest(self.similarities.take(recency.order) - recency.tie_breaks)
        rows = recency.order[best]
        to_query, scores = self.similarities[rows], recency.scores[rows]
        self.nearest = float(to_query.max(initial=0))
        """The cosine of the most similar past query."""
        likeness, system = self._kernel(to_query), self._kernel(space.mutual(rows)).astype(np.float64)
        system.reshape(-1)[:: len(rows) + 1] += recency.noise[rows]
        self.runs, self.total_score = float(likeness.sum()), float(likeness @ scores)
        """Of them all, counted as in a `Say`."""
        self.says: defaultdict[str, Say] = defaultdict(Say)
        self.preferences: list[tuple[str, str, float]] = []
        """A memory, one that it was chosen over, and the voice of that run."""
        voices = np.linalg.solve(system, likeness)
        for at, voice, like in zip(best.tolist(), voices.tolist(), likeness.tolist(), strict=True):
            episode = history.episodes[space.ids[at]]
            for name, vote in episode.votes.items():
                say = self.says[name]
                say.votes += voice * vote
                say.successful_votes += voice * vote * episode.score
                say.runs += like
                say.total_score += like * episode.score
                if episode.relied_on[name] is CHOSEN:
                    say.choices += voice * vote
                    self.preferences += [(name, other, voice) for other in episode.passed_over]

    def nominees(self) -> list[str]:
        """The memories that such runs have most relied on with success, best first."""
        votes = {name: say.successful_votes for name, say in self.says.items()}
        return [name for name in sorted(votes, key=votes.__getitem__, reverse=True) if votes[name] >= NOMINATING_VOTES]

    def _kernel(self, cosines: Array) -> Array:
        """1 for the same query, 0 for an unrelated one."""
        sharpness = SHARPNESS + EXTRA_SHARPNESS * (1 - self.history.space.maturity)
        return np.asarray(np.expm1(sharpness * cosines) / math.expm1(sharpness))


def _highest(closeness: Array) -> Array:
    """The positions, in order, of the highest that are above zero."""
    count = min(NEIGHBOURS, len(closeness))
    best = closeness.argpartition(-count)[-count:]
    best = best[closeness[best] > 0]
    best.sort()
    return best
