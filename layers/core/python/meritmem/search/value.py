"""The value stage: turns the evidence on each candidate into parts of its score.

The constants were tuned on the worlds of the learning benchmark, on other seeds than its own.
"""

import math

import numpy as np

from meritmem.domain.learning import DEFAULT_UTILITY_WEIGHT
from meritmem.search.arrays import Array
from meritmem.search.experience_history import History
from meritmem.search.hit import Hit
from meritmem.search.ranked import Ranked, why_of
from meritmem.search.value_calibration import as_signals
from meritmem.search.value_evidence import Evidence
from meritmem.search.value_fit import Fit
from meritmem.search.value_precedents import Precedents

SCORE_PER_LOG_ODDS = 0.7
"""At a weight of 1."""
_GRAIN = 0.025
"""Parts are rounded to this, so that a score is no precise measure of how near someone else's query was."""

# Fit to the task.
CROWD = (8, 20)
"""Of the number of candidates."""
MAKE_ROOM, USUAL_VOTE = 0.06, 0.35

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
TWIN_PENALTY, TWIN_SLOPE = 3.0, 9.0
UNTRIED_TWIN, UNTRIED_AT_LEAST = 0.85, 0.5
"""The success rate expected of a twin never tried: a share of the usual one, and its least."""


def reordered(precedents: Precedents, candidates: Ranked, weight: float, count: int) -> list[Hit]:
    """The best `count` of the candidates, once what was learned is added to their scores."""
    if not candidates.ids:
        return []
    evidence = Evidence(precedents, candidates.ids)
    familiar = float(_ramp(precedents.nearest, FAMILIAR))
    fit = Fit(precedents, evidence, candidates, familiar)
    parts = _learned_parts(precedents.history, evidence, fit, familiar, weight)
    added = np.array([*parts.values()]).T
    scores = (fit.relevance + added.sum(axis=1)).round(6)
    best = (-scores).argsort(kind="stable")[:count]
    relevance, reasons = fit.relevance[best], [*candidates.reasons, *parts]
    # Picks for a repeated query, or between twins, say nothing of what the signals are worth for a new one.
    signals = as_signals(relevance, fit.signals[:, best], (parts["betterTwin"][best] == 0) & (familiar < 0.5))
    whys = [why_of(reasons, row) for row in np.concatenate((candidates.parts[best], added[best]), axis=1).tolist()]
    ids = map(candidates.ids.__getitem__, best.tolist())
    return [*map(Hit, ids, scores[best].tolist(), relevance.tolist(), whys, signals, strict=True)]


def _learned_parts(history: History, evidence: Evidence, fit: Fit, familiar: float, weight: float) -> dict[str, Array]:
    """What to add to each candidate's score."""

    def points(log_odds: Array) -> Array:
        return np.asarray((np.rint(log_odds / grain, dtype=float) * (grain * weight * SCORE_PER_LOG_ODDS)).round(6))

    worth, votes = history.worth, fit.votes
    grain = _GRAIN * worth.scale
    per_point, handful = 1 / (DEFAULT_UTILITY_WEIGHT * SCORE_PER_LOG_ODDS), 1 - float(_ramp(len(votes), CROWD))
    # However little one task says about another here, it says much about itself, and among a handful of memories.
    vote_worth = per_point * worth.votes + max(familiar, handful) * max(1 - per_point * worth.votes, 0)
    by_precedent = vote_worth * fit.support + per_point * worth.drift * fit.drift

    # A memory starts from the rate of such tasks, so a hard task is held against all alike.
    successes, usual = _stretched_successes(history, evidence), (history.mean_score + evidence.baseline) / 2
    promise, untried = _promise(successes, evidence.trials, usual), _promise(0, 0, usual)
    sober = (successes + PRIOR_TRIALS * max(UNTRIED_TWIN * usual, UNTRIED_AT_LEAST)) / (evidence.trials + PRIOR_TRIALS)
    best = fit.best_of_twins(promise)
    works = _ramp(best, WORKS)
    # Fit earns nothing for a memory whose runs all fail. On a task that keeps coming up, being taken as the
    # first result is only habit, so it takes good outcomes to stay ahead of a rival that was never tried.
    habit = familiar * (1 - (fit.shared(evidence.choices) / (votes + 1e-9)).clip(0, 1))
    earned = (1 - habit) * works + habit * np.maximum(_ramp(best, PROVEN), _ramp(evidence.lifts, BEATS_OTHERS))
    # Tasks differ in how often they succeed, so in a crowd a record counts only when it is well below the usual.
    below_usual = np.minimum(np.log(best / (POOR * min(history.mean_score, USUAL_AT_MOST))), 0)
    poor = POOR_PENALTY * below_usual * (familiar + (1 - familiar) * worth.scale)
    record = RECORD * handful * np.log(promise / untried) + poor - FAILING_PENALTY * (1 - works)
    parts = {
        "taskFit": points(vote_worth * fit.text_support + earned * by_precedent),
        "textFit": points((1 - familiar) * per_point * (worth.text @ fit.text)),
        "trackRecord": points(record - OUTDONE_PENALTY * familiar * _shortfall(promise, evidence)),
        "betterTwin": points(
            -TWIN_PENALTY * worth.scale * np.minimum(TWIN_SLOPE * (fit.best_of_twins(sober) - sober), 1)
        ),
    }
    # The first place goes to the best guess. Below it, well-known memories make room for untried ones.
    room = points(-MAKE_ROOM * np.log1p(fit.known / USUAL_VOTE))
    room[np.argmax(fit.relevance + sum(parts.values()))] = 0
    return parts | {"exploration": room}


def _ramp(amount: Array | float, span: tuple[float, float]) -> Array:
    return np.asarray(np.interp(amount, span, (0, 1)))


def _shortfall(promise: Array, evidence: Evidence) -> Array:
    """How far each memory is behind the best one that serves this task, as far as both have been tried."""
    sure = evidence.trials / (evidence.trials + SURE_TRIALS)
    leads = (promise - promise[:, None]) * (sure * np.minimum(evidence.served, 1))
    return np.asarray(sure * leads.max(axis=1))


def _stretched_successes(history: History, evidence: Evidence) -> Array:
    """Scores that vary little, such as pass rates, are stretched to the spread of pass and fail."""
    mean = history.mean_score
    stretch, expected = min(math.sqrt(mean * (1 - mean)) / history.score_spread, 3), mean * evidence.trials
    return np.asarray((expected + stretch * (evidence.successes - expected)).clip(0, evidence.trials))


def _promise(successes: Array | float, trials: Array | float, usual: float) -> Array:
    """A hopeful estimate of a memory's success rate."""
    trials, prior = trials + PRIOR_TRIALS, min(max(usual, 0.35), 0.65)
    return np.asarray((successes + PRIOR_TRIALS * prior) / trials + OPTIMISM / np.sqrt(trials))
