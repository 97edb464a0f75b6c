"""How far this workspace's past runs can be trusted over its texts, learned from what agents picked.

Agents take the first result by habit, so only picks below it count: which of the other results did the agent take?
"""

from collections.abc import Sequence

import numpy as np

from meritmem.search.arrays import Array

PICKS = 400
_RIVALS = 9
_UNITS = np.array([0.01, 0.025, 0.01])
"""Of a result's relevance, votes and drift, which are kept in a signed byte each."""
PRIOR, PRIOR_SPREAD = (20.0, 1.6, 2.0), (6.0, 1.3, 4.0)
"""Of their log odds of being picked."""
LEAST, MOST = (0.05, 0.0), (0.5, 2.0)
"""Of what votes and drift may be worth."""
_LEAST_ODDS = 8
"""Of relevance. Where picks follow nothing at all, a ratio of two near-zeros must not pass for a finding."""
_STEPS = 5
_NO_RIVAL = -128


def as_signals(relevance: Array, fits: Array) -> list[bytes]:
    """For each result, what the ledger keeps of why it ranked where it did."""
    columns = np.vstack((relevance, fits)).T
    return [row.tobytes() for row in np.rint(columns / _UNITS).clip(-127, 127).astype(np.int8)]


def pick_of(signals: bytes, results: int, rank: int) -> bytes:
    """The signals of the result at this rank, then those of its rivals. Empty if there is nothing to learn."""
    size = len(_UNITS)
    rows = [signals[start : start + size] for start in range(size, len(signals), size)][:_RIVALS]
    if len(signals) != size * results or len(rows) < max(rank, 2):
        return b""
    return b"".join([rows.pop(rank - 1), *rows]).ljust(size * _RIVALS, _NO_RIVAL.to_bytes(signed=True))


def fitted_worth(picks: Sequence[bytes]) -> Array:
    """What votes and drift are worth, in points of relevance: a conditional logit, by Newton's method."""
    packed = np.frombuffer(b"".join(picks), np.int8).reshape(-1, _RIVALS, len(_UNITS))
    is_shown, gaps = packed[..., 0] > _NO_RIVAL, (packed - packed[:, :1].astype(float)) * _UNITS
    is_shown[:, 0] = True
    # From zero, where the curvature is greatest. From the prior, the steps can overshoot and never settle.
    odds, firmness = np.zeros(len(PRIOR)), np.diag(1 / np.square(PRIOR_SPREAD))
    for _ in range(_STEPS):
        shares = np.exp((gaps @ odds).clip(max=30)) * is_shown
        shares /= shares.sum(axis=1, keepdims=True)
        weighed = gaps * shares[..., None]
        means = weighed.sum(axis=1)
        curvature = np.tensordot(weighed, gaps, ((0, 1), (0, 1))) - means.T @ means + firmness
        odds -= np.linalg.solve(curvature, means.sum(axis=0) + firmness @ (odds - PRIOR))
    return np.asarray((odds[1:] / max(odds[0], _LEAST_ODDS)).clip(LEAST, MOST))
