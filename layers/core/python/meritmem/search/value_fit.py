"""How well each candidate fits the task: by the runs that asked such things, and by its text read in their light."""

import numpy as np

from meritmem.search.arrays import Array
from meritmem.search.ranked import Ranked
from meritmem.search.value_evidence import Evidence
from meritmem.search.value_precedents import Precedents
from meritmem.search.value_space import directions

VOTE_FLOOR = 0.1
TEXT_VOTE, TEXT_SHARPNESS = 0.06, 5.0
OWN_TEXT_VOTES = 3.0
HALF_KNOWN, PRIOR_VOTES = 10.0, 2.0
"""Of the votes that a memory has had for any task."""
TWIN_COSINE, TWIN_RELEVANCE_GAP = 0.93, 0.06
TOLD_APART = 0.15
"""With this many votes for one twin over the other, agents can see a difference, so each stands alone."""


class Fit:
    def __init__(self, precedents: Precedents, evidence: Evidence, candidates: Ranked, familiar: float) -> None:
        self.relevance, vectors = candidates.relevance, candidates.vectors
        texts = directions(vectors) if vectors is not None and vectors.size else None
        self._twins = _twins(texts, self.relevance, evidence)
        self.votes = np.maximum(self.shared(evidence.votes), 0)
        queries = self.shared(evidence.queries)
        self.known = queries[:, -1]
        """Its votes for any task."""
        text_votes = (1 - familiar) * _text_votes(self.relevance)
        self.support = np.log1p(self.votes / (VOTE_FLOOR + text_votes))
        self.text_support = np.log1p(text_votes / VOTE_FLOOR)
        self.signals = np.zeros((5, len(self.relevance)))
        """A row for each of the things whose worth a workspace learns: both supports, `drift` and `text`."""
        self.drift = self.signals[1]
        """How much nearer to the query a memory comes when it is moved toward the queries that it served."""
        self.text = self.signals[2:]
        """Its keywords; its meaning, for as long as it is little known; and how far its text undersells it."""
        self.signals[0], self.text[0] = self.support + self.text_support, candidates.part("keywords")
        if texts is not None and len(precedents.query) == texts.shape[1]:
            self._compare(precedents, queries[:, :-1], texts)

    def shared(self, values: Array) -> Array:
        """For each candidate, the sum over itself and its twins."""
        return values if self._twins is None else self._twins @ values

    def best_of_twins(self, values: Array) -> Array:
        return values if self._twins is None else np.asarray((self._twins * values).max(axis=1))

    def _compare(self, precedents: Precedents, query_sums: Array, texts: Array) -> None:
        space, known = precedents.history.space, self.known
        texts, query = texts - space.centre, directions(directions(precedents.query) - space.centre)
        usual = query_sums - known[:, None] * space.centre
        # All from dot products, which spares making each moved text and scaling it.
        squares, overlaps, to_query = np.vecdot(texts, texts) + 1e-12, np.vecdot(usual, texts), texts @ query
        moved_squares = np.vecdot(usual, usual) + 2 * OWN_TEXT_VOTES * overlaps + OWN_TEXT_VOTES**2 * squares
        moved = (usual @ query + OWN_TEXT_VOTES * to_query) / np.sqrt(np.maximum(moved_squares, 1e-12))
        lengths = np.sqrt(squares)
        cosines, matched = to_query / lengths, overlaps / lengths
        self.drift[:] = space.maturity * np.maximum(moved - cosines, 0)
        self.text[1] = cosines / (1 + known / HALF_KNOWN)
        # A memory that serves queries far from its text will seem a poor match for the next one too.
        self.text[2] = (matched.sum() / (known.sum() + 1e-9) * known - matched) / (known + PRIOR_VOTES)


def _twins(texts: Array | None, relevance: Array, evidence: Evidence) -> Array | None:
    """1 for each pair that neither the text nor the agents can tell apart, or None if there is no such pair."""
    if texts is None:
        return None
    twins = texts @ texts.T > TWIN_COSINE
    np.fill_diagonal(twins, False)
    if not twins.any():
        return None
    preferences = evidence.preferences()
    twins &= (abs(relevance - relevance[:, None]) < TWIN_RELEVANCE_GAP) & (preferences + preferences.T < TOLD_APART)
    np.fill_diagonal(twins, True)
    return np.asarray(twins, np.float32)


def _text_votes(relevance: Array) -> Array:
    """On a new kind of task the text has a vote too, so a close match with no history still stands a chance."""
    closeness = np.exp(TEXT_SHARPNESS * (relevance / max(relevance.max(), 1e-6) - 1))
    return np.asarray(TEXT_VOTE * closeness / closeness.sum())
