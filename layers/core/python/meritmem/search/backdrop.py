"""What a pool's memories score without the query's vector."""

import numpy as np

from meritmem.search.pool import Pool
from meritmem.search.wording import Wording

_REACH = np.array([0.7, 0.8, 1, 0.5, 0.4], np.float32)[:, None]
"""What a word counts for in the two memories before a memory, in itself, and in the two after it."""


class Backdrop:
    """Each array has an entry for each slot of the pool."""

    def __init__(self, wording: Wording, pool: Pool) -> None:
        keywords, at = wording.keywords, pool.positions
        self.pool = pool
        self.ids, self.vectors, self.is_procedure = pool["id"], pool["vector"], pool["procedure"]
        self.turns = turns = pool.is_turn()
        self.has_turns = bool(turns.any())
        # The turns of a conversation lean on one another far more than the notes of a run do.
        self.closeness = np.where(turns, 1, 0.5)
        self.words = words = keywords.scores[at]
        strengths, weights = keywords.strengths(pool.slot_of, pool.size)
        nearby = np.einsum("ij,i->j", (pool.neighbours(strengths) * _REACH).max(axis=1) - strengths, weights)
        self.signals = {
            "keywords": 0.21 * words,
            "subject": 0.12 * self.closeness * wording.subjects[at],
            "neighbours": 0.25 * self.closeness * nearby,
        }
        # A rare word in common counts for a little even in a long query, and most of the query for much.
        self.evidence = 0.1 * words + 0.5 * (words / keywords.full_score) ** 2
        if wording.identifiers is not None:
            self.signals["identifier"] = 0.6 * wording.identifiers[at]
            self.evidence += 0.5 * wording.identifiers[at]
        self.dates = None if wording.dates is None else wording.dates[at]
        if self.dates is not None:
            self.evidence += 0.5 * wording.date_share**2 * self.dates
        if wording.asks_when:
            self.signals["time"] = 0.06 * (pool["told_first"] > 0)
        if self.has_turns:
            length = np.log(np.minimum(pool["length"] + 1, 50) / 25) * 2
            detail = length + pool["specifics"] + (pool["told_first"] > 0) + pool.opens_run()
            self.signals["detail"] = 0.03 * turns * detail
