"""What each signal is worth in this workspace, learned from which of a search's results agents picked.

Agents take the first result by habit, so the first place has odds of its own, which ranking does not use.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from meritmem.search.arrays import Array

PICKS = 2000
_PLACES = 10
_UNITS = np.array([0.01, 0.025, 0.01, 0.005, 0.01, 0.005])
"""Of a result's relevance and its `Fit.signals`, which are kept in a signed byte each."""
_KEYWORDS = 3
PRIOR, PRIOR_SPREAD = (12, 1, 2.5, 0, 0, 0, 1), (6, 1.3, 4, 12, 8, 4, 3)
"""Of their log odds of being picked, and last those of the first place."""
LEAST_ODDS = (2, 0.1, 0, 0, 0, 0, -np.inf)
"""Relevance keeps a say, so that where picks follow nothing at all, a ratio of two near-zeros is no finding."""
MOST_WORTH = (3, 8, 8, 6, 4)
USUAL_SPREAD, MOST_SCALE = 1.5, 8.0
"""Of the results' scores, as a multiple of the spread of their relevance."""
_FREE_STEPS, _STEPS = 3, 7
_NO_RIVAL = -128
_NO_RIVAL_BYTE = _NO_RIVAL.to_bytes(signed=True)


class Worth(NamedTuple):
    """In points of relevance."""

    votes: float
    drift: float
    text: Array
    """Of `Fit.text`."""
    scale: float
    """How much wider than usual the scores spread with these worths. A penalty must grow with it to keep its force."""


def as_signals(relevance: Array, fits: Array, are_rivals: Array) -> list[bytes]:
    """For each result, what the ledger keeps of why it ranked where it did."""
    rows = np.rint(np.vstack((relevance, fits)).T / _UNITS).clip(-127, 127).astype(np.int8)
    rows[~are_rivals, 0] = _NO_RIVAL
    return [row.tobytes() for row in rows]


def pick_of(signals: bytes, results: int, rank: int) -> bytes:
    """The rank that was picked, then the leading results' signals. Empty if there is nothing to learn."""
    rows = _rows(signals, results)[:_PLACES]
    if len(rows) <= max(rank, 1) or rows[rank].startswith(_NO_RIVAL_BYTE):
        return b""
    return bytes([rank]) + b"".join(rows).ljust(len(_UNITS) * _PLACES, _NO_RIVAL_BYTE)


def keyword_parts(signals: bytes, results: int) -> list[float]:
    """Each result's `why.keywords`, or zeros for a search that kept no signals."""
    return [row[_KEYWORDS] * _UNITS[_KEYWORDS] for row in _rows(signals, results)] or [0.0] * results


def _rows(signals: bytes, results: int) -> list[bytes]:
    size, rest = divmod(len(signals), results)
    if rest or not 0 < size <= len(_UNITS):
        return []
    # 0.2.0 stored only the first three signals.
    return [signals[start : start + size].ljust(len(_UNITS), b"\0") for start in range(0, len(signals), size)]


def fitted_worth(picks: Sequence[bytes]) -> Worth:
    packed = np.frombuffer(b"".join(picks), np.int8).reshape(-1, 1 + _PLACES * len(_UNITS))
    signals = packed[:, 1:].reshape(-1, _PLACES, len(_UNITS))
    places = np.flatnonzero((signals[..., 0] > _NO_RIVAL).any(axis=0)).max(initial=0) + 1
    are_rivals = signals[:, :places, 0] > _NO_RIVAL
    features = np.zeros((len(picks), places, len(PRIOR)))
    features[..., :-1], features[:, 0, -1] = signals[:, :places] * _UNITS, 1
    gaps = features - features[np.arange(len(picks)), packed[:, 0], None]
    odds = _fitted_odds(gaps, are_rivals)
    worth = np.minimum(odds[1:-1] / odds[0], MOST_WORTH)
    by_text, learned = gaps[are_rivals, 0], gaps[are_rivals, 1:-1] @ worth
    spread = np.linalg.norm(by_text + learned) / (np.linalg.norm(by_text) + 1e-9)
    return Worth(worth[0], worth[1], worth[2:], float(np.clip(spread / USUAL_SPREAD, 1, MOST_SCALE)))


def _fitted_odds(gaps: Array, are_rivals: Array) -> Array:
    """A conditional logit, by Newton's method. Odds that fall below their least are held there."""
    # From zero, where the curvature is greatest. From the prior, the steps can overshoot and never settle.
    odds, firmness, aim = np.zeros(len(PRIOR)), 1 / np.square(PRIOR_SPREAD), np.array(PRIOR)
    for step in range(_STEPS):
        if step >= _FREE_STEPS:
            is_low = odds < LEAST_ODDS
            firmness, aim = np.where(is_low, 1e9, firmness), np.where(is_low, LEAST_ODDS, aim)
        shares = np.exp((gaps @ odds).clip(max=30)) * are_rivals
        shares /= shares.sum(axis=1, keepdims=True)
        weighed = gaps * shares[..., None]
        means = weighed.sum(axis=1)
        curvature = np.tensordot(weighed, gaps, ((0, 1), (0, 1))) - means.T @ means + np.diag(firmness)
        odds -= np.linalg.solve(curvature, means.sum(axis=0) + firmness * (odds - aim))
    return np.asarray(np.maximum(odds, LEAST_ODDS))
