"""The value stage: turns the evidence on each candidate into parts of its score.

The constants were tuned on the worlds of the learning benchmark, on other seeds than its own.
"""

import math

import numpy as np

from meritmem.domain.learning import DEFAULT_UTILITY_WEIGHT
from meritmem.search.arrays import Array
from meritmem.search.experience_history import History
from meritmem.search.hit import Hit
from meritmem.search.value_calibration import as_signals
from meritmem.search.value_evidence import Evidence
from meritmem.search.value_precedents import Precedents
from meritmem.search.value_space import directions

SCORE_PER_LOG_ODDS = 0.7
"""At a weight of 1."""
_GRAIN = 0.025
"""Parts are rounded to this, so that a score is no precise measure of how near someone else's query was."""

# Fit to the task.
VOTE_FLOOR, USUAL_VOTE = 0.1, 0.35
TEXT_VOTE, TEXT_SHARPNESS = 0.06, 5.0
OWN_TEXT_VOTES = 3.0
CROWD = (8, 20)
"""Of the number of candidates."""
MAKE_ROOM = 0.06

# Track record. A pair is the range over which something goes from not at all true to wholly true.
PRIOR_TRIALS, OPTIMISM, SURE_TRIALS = 1.3, 0.15, 2.0
WORKS, PROVEN = (0.1, 0.3), (0.4, 0.7)
"""Of a success rate."""
BEATS_OTHERS = (0.0, 0.15)
"""Of the lift on this task."""
FAMILIAR = (0.8, 0.95)
"""Of the nearest past query's cosine."""
RECORD, FAILING_PENALTY, OUTDONE_PENALTY = 0.2, 0.7, 5.0
POOR, USUAL_AT_MOST, POOR_PENALTY = 0.8, 0.65, 1.3
"""A record is poor below this share of the usual success rate."""

# Near-twins.
TWIN_COSINE, TWIN_RELEVANCE_GAP = 0.93, 0.06
TOLD_APART = 0.15
"""With this many votes for one twin over the other, agents can see a difference, so each stands alone."""
TWIN_PENALTY, TWIN_SLOPE = 3.0, 9.0


def reordered(precedents: Precedents, hits: list[Hit], vectors: Array | None, weight: float, count: int) -> list[Hit]:
    """The best `count` of the hits, once what was learned is added to their scores."""
    if not hits:
        return []
    relevance = np.array([hit.relevance for hit in hits])
    parts, fits = _learned_parts(precedents, [hit.memory_id for hit in hits], relevance, vectors, weight)
    added = np.array([*parts.values()]).T
    scores = (relevance + added.sum(axis=1)).round(6)
    best, moved = np.argsort(-scores, kind="stable")[:count], []
    for at, signals in zip(best.tolist(), as_signals(relevance[best], fits[:, best]), strict=True):
        hit, why = hits[at], {name: part for name, part in zip(parts, added[at].tolist(), strict=True) if part}
        moved.append(Hit(hit.memory_id, float(scores[at]), hit.relevance, hit.why | why, signals))
    return moved


def _learned_parts(
    precedents: Precedents, memory_ids: list[str], relevance: Array, vectors: Array | None, weight: float
) -> tuple[dict[str, Array], Array]:
    """What to add to each candidate's score; and its votes and its drift, as two rows, before they are weighed."""

    def points(log_odds: Array) -> Array:
        return np.asarray((np.rint(log_odds / _GRAIN, dtype=float) * (_GRAIN * weight * SCORE_PER_LOG_ODDS)).round(6))

    history, query, evidence = precedents.history, precedents.query, Evidence(precedents, memory_ids)
    texts = directions(vectors) if vectors is not None and vectors.size else None
    twins = _twins(texts, relevance, evidence)
    votes = np.maximum(twins @ evidence.votes, 0)
    familiar, handful = _ramp(precedents.nearest, FAMILIAR), 1 - _ramp(len(votes), CROWD)
    text_votes = (1 - familiar) * _text_votes(relevance)
    support, drift = np.log1p(votes / (VOTE_FLOOR + text_votes)), np.zeros(len(votes))
    if texts is not None and len(query) == texts.shape[1]:
        centre = history.space.centre
        usual_queries = twins @ evidence.query_sums - np.outer(twins @ evidence.query_votes, centre)
        drift = history.space.maturity * _drift(usual_queries, texts - centre, directions(query) - centre)
    vote_worth, drift_worth = history.worth / (DEFAULT_UTILITY_WEIGHT * SCORE_PER_LOG_ODDS)
    # However little one task says about another here, it says much about itself, and among a handful of memories.
    vote_worth += max(familiar, handful) * max(1 - vote_worth, 0)
    fit, text_support = vote_worth * support + drift_worth * drift, np.log1p(text_votes / VOTE_FLOOR)

    promise, untried = _promise(history, evidence)
    best = (twins * promise).max(axis=1)
    works = _ramp(best, WORKS)
    # Fit earns nothing for a memory whose runs all fail. On a task that keeps coming up, being taken as the
    # first result is only habit, so it takes good outcomes to stay ahead of a rival that was never tried.
    habit = familiar * (1 - (twins @ evidence.choices / (votes + 1e-9)).clip(0, 1))
    earned = (1 - habit) * works + habit * np.maximum(_ramp(best, PROVEN), _ramp(evidence.lifts, BEATS_OTHERS))
    # Tasks differ in how often they succeed, so in a crowd a record counts only when it is well below the usual.
    below_usual = np.minimum(np.log(best / (POOR * min(history.mean_score, USUAL_AT_MOST))), 0)
    record = RECORD * handful * np.log(promise / untried) + POOR_PENALTY * below_usual - FAILING_PENALTY * (1 - works)
    parts = {
        "taskFit": points(vote_worth * text_support + earned * fit),
        "trackRecord": points(record - OUTDONE_PENALTY * familiar * _shortfall(promise, evidence)),
        "betterTwin": points(-TWIN_PENALTY * np.minimum(TWIN_SLOPE * (best - promise), 1)),
    }
    # The first place goes to the best guess. Below it, well-known memories make room for untried ones.
    room = points(-MAKE_ROOM * np.log1p(twins @ evidence.query_votes / USUAL_VOTE))
    room[np.argmax(relevance + sum(parts.values()))] = 0
    return parts | {"exploration": room}, np.array((support + text_support, drift))


def _ramp(amount: Array | float, span: tuple[float, float]) -> Array:
    return np.asarray(np.interp(amount, span, (0, 1)))


def _shortfall(promise: Array, evidence: Evidence) -> Array:
    """How far each memory is behind the best one that serves this task, as far as both have been tried."""
    sure = evidence.trials / (evidence.trials + SURE_TRIALS)
    leads = (promise - promise[:, None]) * (sure * np.minimum(evidence.served, 1))
    return np.asarray(sure * leads.max(axis=1))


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


def _drift(usual_queries: Array, texts: Array, query: Array) -> Array:
    """How much nearer to the query a memory comes when it is moved toward the queries that it served."""
    moved = directions(usual_queries + OWN_TEXT_VOTES * texts)
    return np.asarray(np.maximum((moved - directions(texts)) @ directions(query), 0))


def _promise(history: History, evidence: Evidence) -> tuple[Array, float]:
    """A hopeful estimate of each memory's success rate, and that of one never tried.

    A memory starts from the rate of such tasks, so a hard task is held against all alike.
    """
    mean = history.mean_score
    # Scores that vary little, such as pass rates, are stretched to the spread of pass and fail.
    stretch = min(math.sqrt(mean * (1 - mean)) / history.score_spread, 3)
    expected = mean * evidence.trials
    successes = (expected + stretch * (evidence.successes - expected)).clip(0, evidence.trials)
    prior = min(max((mean + evidence.baseline) / 2, 0.35), 0.65)
    trials = evidence.trials + PRIOR_TRIALS
    promise = (successes + PRIOR_TRIALS * prior) / trials + OPTIMISM / np.sqrt(trials)
    return promise, prior + OPTIMISM / math.sqrt(PRIOR_TRIALS)
