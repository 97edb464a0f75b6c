"""What the history says about one query's candidates: whether each fits the task, and how it has done."""

from itertools import chain, repeat
from operator import attrgetter

import numpy as np

from meritmem.search.arrays import Array
from meritmem.search.experience_trials import TRIALS
from meritmem.search.value_precedents import Precedents, Say

PRIOR_RUNS = 3
FADE_PER_TRIAL = 0.2
UNLIKE_TRIAL = 0.3
"""What a trial on an unrelated query counts for, against one on the same query."""
VOTE_WITHOUT_QUERY = 0.03
_NO_SAY, _columns = Say(), attrgetter("votes", "choices", "runs", "total_score")


class Evidence:
    def __init__(self, precedents: Precedents, memory_ids: list[str]) -> None:
        history, count = precedents.history, len(memory_ids)
        self._precedents, self._history, self._width = precedents, history, len(precedents.query)
        self._position = dict(zip(memory_ids, range(count), strict=True))
        says = chain.from_iterable([_columns(precedents.says.get(name, _NO_SAY)) for name in memory_ids])
        votes, choices, served, own_totals = np.fromiter(says, float).reshape(count, -1).T
        self.votes = votes
        """Near 1 for a memory that runs with queries like this one chose."""
        self.choices = choices
        self.served = served
        """The runs that relied on the memory, each counted by how like this query its own was."""
        self.baseline = (precedents.total_score + PRIOR_RUNS * history.mean_score) / (precedents.runs + PRIOR_RUNS)
        """How runs with such a query tend to go."""
        others = precedents.runs - served
        self.lifts = (own_totals / (served + 1e-9) * others - (precedents.total_score - own_totals)) / (
            others + PRIOR_RUNS
        )
        """How much better such runs went when they relied on the memory than when they did not."""
        self.trials, self.successes = np.zeros((2, count))
        self.queries = np.zeros((count, self._width + 1), np.float32)
        """The sum of the queries that each memory served, each times its vote; and last the sum of those votes."""
        if tried := [name for name in memory_ids if name in history.relied_on]:
            self._weigh_trials(tried)

    def preferences(self) -> Array:
        """The votes that one memory won by being chosen over another."""
        position = self._position
        votes = np.zeros((len(position), len(position)))
        for name, other, voice in self._precedents.preferences:
            if name in position and other in position:
                votes[position[name], position[other]] += voice
        return votes

    def _weigh_trials(self, tried: list[str]) -> None:
        trials, queries = zip(*map(self._history.trials.of, tried, repeat(self._width)), strict=True)
        at, recency = np.array([self._position[name] for name in tried]), self._history.recency
        rows, weights, scores, votes, has_query = np.concatenate(trials, axis=1).reshape(-1, len(tried), TRIALS)
        rows = rows.astype(np.intp)
        fades = recency.fades.take(rows)
        if self._width:
            likeness = np.minimum(np.maximum(2 * self._precedents.similarities.take(rows), 0), 1)
            weights = weights * (UNLIKE_TRIAL + (1 - UNLIKE_TRIAL) * np.where(has_query, likeness, 0.5))
            self.queries[at] = np.concatenate(queries).reshape(len(tried), -1) * fades[:, :1].astype(np.float32)
            votes = votes * (1 - has_query)
        # Votes that cannot be tied to a kind of task count a little for every task.
        self.votes[at] += VOTE_WITHOUT_QUERY * np.log1p(np.vecdot(votes, fades))
        # Each trial fades those before it, so a memory that stops working is soon found out.
        kept = 1 - FADE_PER_TRIAL * weights
        weights = weights * kept.cumprod(axis=1) / kept * recency.trial_weights.take(rows)
        self.trials[at], self.successes[at] = weights.sum(axis=1), np.vecdot(weights, scores)
