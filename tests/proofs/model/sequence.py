"""One sequence of the long run. Worker processes cannot import it from `__main__`."""

import traceback
from collections import Counter

from tests.proofs.model.stores import SIMULATE

CALLS_A_SEQUENCE = 60


def run_one(store, seed):
    try:
        return SIMULATE[store](seed, CALLS_A_SEQUENCE)
    except Exception:
        traceback.print_exc()
        return Counter(failed=1)
