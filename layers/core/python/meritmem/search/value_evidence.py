"""What the history says about one query's candidates: whether each fits the task, and how it has done."""

import numpy as np

from meritmem.search.arrays import Array
from meritmem.search.experience_episodes import CHOSEN
from meritmem.search.value_precedents import Precedents
from meritmem.search.value_space import as_matrix, directions

TRIALS = 40
PRIOR_RUNS = 3
HALF_LIFE_SEARCHES = 5000
FADE_PER_TRIAL = 0.2
BEFORE_DROP = 0.1
"""What a trial counts for if the workspace's outcomes have since dropped."""
UNLIKE_TRIAL = 0.3
"""What a trial on an unrelated query counts for, against one on the same query."""
VOTE_WITHOUT_QUERY = 0.03


class Evidence:
    def __init__(self, precedents: Precedents, memory_ids: list[str]) -> None:
        history, query = precedents.history, precedents.query
        self._precedents, self._history, self._width = precedents, history, len(query)
        self._position = {name: at for at, name in enumerate(memory_ids)}
        self.votes = np.zeros(len(memory_ids))
        """Near 1 for a memory that runs with queries like this one chose."""
        self.choices = np.zeros(len(memory_ids))
        """The part of the votes from runs that passed over another result for it."""
        self.preferences = np.zeros((len(memory_ids), len(memory_ids)))
        """The votes that one memory won by being chosen over another."""
        self.baseline = history.mean_score
        """How runs with such a query tend to go."""
        self.served = np.zeros(len(memory_ids))
        """The runs that relied on the memory, each counted by how like this query its own was."""
        self.lifts = np.zeros(len(memory_ids))
        """How much better such runs went when they relied on the memory than when they did not."""
        self.trials = np.zeros(len(memory_ids))
        self.successes = np.zeros(len(memory_ids))
        self.query_sums = np.zeros((len(memory_ids), len(query)), np.float32)
        """The sum of the queries that each memory served, each times its vote."""
        self.query_votes = np.zeros(len(memory_ids), np.float32)
        if precedents.episodes:
            self._ask_neighbours()
        if tried := [name for name in memory_ids if name in history.relied_on]:
            self._weigh_trials(tried)

    def _ask_neighbours(self) -> None:
        precedents = self._precedents
        episodes, voices, likeness = precedents.episodes, precedents.voices, precedents.likeness
        votes = np.zeros((2, len(episodes), len(self.votes)))
        for row, episode in enumerate(episodes):
            for name, vote in episode.votes.items():
                if (at := self._position.get(name)) is None:
                    continue
                is_chosen = episode.relied_on[name] is CHOSEN
                votes[int(is_chosen), row, at] = vote
                for other in episode.passed_over if is_chosen else ():
                    if other in self._position:
                        self.preferences[at, self._position[other]] += voices[row]
        by_default, self.choices = voices @ votes
        self.votes += by_default + self.choices
        weighed = np.array((likeness * precedents.scores, likeness))
        total, weight = weighed.sum(axis=1)
        self.baseline = (total + PRIOR_RUNS * self.baseline) / (weight + PRIOR_RUNS)
        own_totals, self.served = weighed @ votes.any(axis=0)
        # Zero until some of these runs have done without the memory.
        at_own_rate = own_totals / (self.served + 1e-9) * (weight - self.served)
        self.lifts = (at_own_rate - (total - own_totals)) / (weight - self.served + PRIOR_RUNS)

    def _weigh_trials(self, tried: list[str]) -> None:
        summaries = [self._summary(name) for name in tried]
        at = np.array([self._position[name] for name in tried])
        columns = np.array([summary[0] for summary in summaries]).transpose(1, 0, 2)
        rows, times, weights, scores, votes, has_query = columns
        rows, fade = rows.astype(np.intp), self._precedents.fade(times)
        if self._width:
            likeness = np.where(has_query, (2 * self._precedents.similarities[rows]).clip(0, 1), 0.5)
            weights = weights * (UNLIKE_TRIAL + (1 - UNLIKE_TRIAL) * likeness)
            sums = np.array([summary[1] for summary in summaries]) * fade[:, :1].astype(np.float32)
            self.query_sums[at], self.query_votes[at] = sums[:, :-1], sums[:, -1]
            votes = votes * (1 - has_query)
        # Votes that cannot be tied to a kind of task count a little for every task.
        self.votes[at] += VOTE_WITHOUT_QUERY * np.log1p((votes * fade).sum(axis=1))
        # Each trial fades those before it, so a memory that stops working is soon found out.
        kept = 1 - FADE_PER_TRIAL * weights
        weights = weights * kept.cumprod(axis=1) / kept * fade
        ages = self._history.space.ages[rows]
        weights *= np.exp2(ages / -HALF_LIFE_SEARCHES)
        weights *= np.where(ages < self._history.searches_since_drop, 1, BEFORE_DROP)
        self.trials[at], self.successes[at] = weights.sum(axis=1), (weights * scores).sum(axis=1)

    def _summary(self, memory_id: str) -> tuple[Array, Array]:
        """The memory's latest trials, newest first; and the sum of their queries, then that of their votes."""
        history = self._history
        summary = history.summaries.get(memory_id)
        if summary and self._width in (0, len(summary[1]) - 1):
            return summary
        episodes = [history.episodes[it] for it in history.relied_on[memory_id][: -TRIALS - 1 : -1]]
        row_of = history.space.row_of
        trials = np.zeros((6, TRIALS))
        trials.T[: len(episodes)] = [
            (row_of[it.id], it.time, it.relied_on[memory_id].trial, it.score, it.votes[memory_id], bool(it.query))
            for it in episodes
        ]
        votes = (trials[4] * trials[5])[: len(episodes)].astype(np.float32)
        queries = votes @ directions(as_matrix([episode.query for episode in episodes], self._width))
        summary = history.summaries[memory_id] = trials, np.append(queries, votes.sum())
        return summary
