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
        self.twins = _twins(texts, self.relevance, evidence)
        self.votes = np.maximum(self.twins @ evidence.votes, 0)
        self.known = self.twins @ evidence.query_votes
        """Its votes for any task."""
        text_votes = (1 - familiar) * _text_votes(self.relevance)
        self.support = np.log1p(self.votes / (VOTE_FLOOR + text_votes))
        self.text_support = np.log1p(text_votes / VOTE_FLOOR)
        self.drift = np.zeros(len(self.relevance))
        """How much nearer to the query a memory comes when it is moved toward the queries that it served."""
        self.text = np.zeros((3, len(self.relevance)))
        """Its keywords; its meaning, for as long as it is little known; and how far its text undersells it."""
        self.text[0] = candidates.part("keywords")
        if texts is not None and len(precedents.query) == texts.shape[1]:
            self._compare(precedents, evidence, texts)

    @property
    def signals(self) -> Array:
        """A row for each of the things whose worth a workspace learns."""
        return np.vstack((self.support + self.text_support, self.drift, self.text))

    def _compare(self, precedents: Precedents, evidence: Evidence, texts: Array) -> None:
        space = precedents.history.space
        texts, query = texts - space.centre, directions(directions(precedents.query) - space.centre)
        usual_queries = self.twins @ evidence.query_sums - np.outer(self.known, space.centre)
        own = directions(texts)
        cosines = own @ query
        self.drift = space.maturity * np.maximum(
            directions(usual_queries + OWN_TEXT_VOTES * texts) @ query - cosines, 0
        )
        self.text[1] = cosines / (1 + self.known / HALF_KNOWN)
        # A memory that serves queries far from its text will seem a poor match for the next one too.
        matched = np.vecdot(usual_queries, own)
        self.text[2] = (matched.sum() / (self.known.sum() + 1e-9) * self.known - matched) / (self.known + PRIOR_VOTES)


def _twins(texts: Array | None, relevance: Array, evidence: Evidence) -> Array:
    """1 for each pair that neither the text nor the agents can tell apart. Twins fit the same tasks."""
    twins = np.eye(len(relevance), dtype=bool)
    if texts is not None:
        alike = (texts @ texts.T > TWIN_COSINE) & (abs(relevance - relevance[:, None]) < TWIN_RELEVANCE_GAP)
        twins |= alike & (evidence.preferences + evidence.preferences.T < TOLD_APART)
    return twins.astype(np.float32)


def _text_votes(relevance: Array) -> Array:
    """On a new kind of task the text has a vote too, so a close match with no history still stands a chance."""
    closeness = np.exp(TEXT_SHARPNESS * (relevance / max(relevance.max(), 1e-6) - 1))
    return np.asarray(TEXT_VOTE * closeness / closeness.sum())
