"""The long run: python -m tests.proofs.model --sqlite 98000 --dynamodb 2000"""

import argparse
import math
from collections import Counter
from concurrent.futures import ProcessPoolExecutor
from functools import partial

from tests.proofs.model.sequence import CALLS_A_SEQUENCE, run_one
from tests.proofs.model.stores import SIMULATE


def main():
    parser = argparse.ArgumentParser(description="Checks random calls, with faults, against the reference model.")
    for store in SIMULATE:
        parser.add_argument(f"--{store}", type=int, default=0, metavar="CALLS")
    parser.add_argument("--first-seed", type=int, default=0)
    options = parser.parse_args()
    failed = 0
    with ProcessPoolExecutor() as pool:
        for store in SIMULATE:
            sequences = math.ceil(getattr(options, store) / CALLS_A_SEQUENCE)
            seeds = range(options.first_seed, options.first_seed + sequences)
            counts = sum(pool.map(partial(run_one, store), seeds), Counter())
            print(f"{store}: {counts['failed']} of {sequences} sequences failed. {dict(sorted(counts.items()))}")
            failed += counts["failed"]
    return bool(failed)


if __name__ == "__main__":
    raise SystemExit(main())
