"""How much each past search still counts, whatever the query."""

import numpy as np

from meritmem.search.arrays import Array

HALF_LIFE_DAYS = 90
HALF_LIFE_SEARCHES = 5000
BEFORE_DROP = 0.1
"""What a trial counts for if the workspace's outcomes have since dropped."""
NOISE = 0.4


class Recency:
    """Each array has an entry for each row of the query space."""

    def __init__(self, figures: Array, order: Array, searches_since_drop: int) -> None:
        """`figures` holds each row's time, score and certainty, and `order` the rows in use, oldest first."""
        times, self.scores, certainties = figures.T.copy()
        self.order, ages = order, np.zeros(len(figures))
        ages[order] = np.arange(len(order))[::-1]
        self.fades = np.exp2(((times - times[order[-1]]) / (HALF_LIFE_DAYS * 86_400)).clip(-20, 0))
        self.noise = NOISE / (self.fades * certainties)
        self.trial_weights = self.fades * np.exp2(ages / -HALF_LIFE_SEARCHES)
        self.trial_weights[ages >= searches_since_drop] *= BEFORE_DROP
        self.tie_breaks = ages[order] * 1e-10
        """In time order. Of equally similar queries, the later ones win."""
