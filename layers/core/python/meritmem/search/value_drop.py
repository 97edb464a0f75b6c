"""When a workspace's outcomes last fell all at once, as after a migration that leaves many memories stale."""

from collections.abc import Sequence

import numpy as np

LEAST_BEFORE, MOST_BEFORE = 600, 1200
LEAST_AFTER, MOST_AFTER = 50, 300
"""The runs that are compared, on each side of a moment."""
BAR = 3.5
"""In standard errors."""
_LEAST_SPREAD = 0.15
"""Where nearly every run succeeds, a few failures are no drop."""


def latest_drop(scores: Sequence[float]) -> int | None:
    """The position of the first run after it."""
    at = np.arange(LEAST_BEFORE, len(scores) - LEAST_AFTER)
    if not len(at):
        return None
    sums = np.append(0, np.cumsum(scores))
    before, after = np.minimum(at, MOST_BEFORE), np.minimum(len(scores) - at, MOST_AFTER)
    falls = (sums[at] - sums[at - before]) / before - (sums[at + after] - sums[at]) / after
    errors = falls / (max(float(np.std(scores)), _LEAST_SPREAD) * np.sqrt(1 / before + 1 / after))
    over = np.flatnonzero(errors > BAR)
    if not len(over):
        return None
    # Moments well after a drop pass the bar too, since they are compared with the time before it.
    start = max(over[-1] - LEAST_BEFORE, 0)
    return int(at[start + errors[start : over[-1] + 1].argmax()])
