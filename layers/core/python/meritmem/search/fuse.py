"""The fusing stage: weighs every signal into one relevance, and leaves out what is clearly unrelated."""

from itertools import compress

import numpy as np

from meritmem.domain.memory import Embedding
from meritmem.search.arrays import Array, Mask
from meritmem.search.hit import Hit
from meritmem.search.pool import Pool, contenders, top
from meritmem.search.wording import Wording

_SEEDS = 64
_SEEDS_WITH_NEIGHBOURS = 24
_PROCEDURE_SEEDS = 8
_REACH = np.array([0.7, 0.8, 1, 0.5, 0.4], np.float32)[:, None]
"""What a word counts for in the two memories before a memory, in itself, and in the two after it."""
_LEAST_EVIDENCE = 0.13
_LEAST_SHARE_OF_BEST = 0.3


def _chance(vectors_compared: int) -> float:
    """The evidence that an unrelated query reaches by luck: the more memories, the closer the closest."""
    return min(0.18 + vectors_compared / 4400, 0.33)


class Ranking:
    """A first pass over every visible memory, then all signals for a pool of the best."""

    def __init__(self, wording: Wording, vector: Embedding | None, count: int, nominees: Array) -> None:
        visible, procedures = wording.visible, wording.procedures
        self._wording, self._keywords, self._meaning = wording, wording.keywords, wording.meaning
        self._meaning.compare(vector)
        first_pass = self._meaning.cosines + wording.first_pass
        procedure_seeds = procedures[top(first_pass[procedures], _PROCEDURE_SEEDS)]
        first_pass[procedures] = -np.inf
        seeds = top(first_pass, max(count, _SEEDS))
        self._pool = Pool(visible, np.concatenate((seeds, procedure_seeds, nominees)), seeds[:_SEEDS_WITH_NEIGHBOURS])
        self._nominees = self._pool.slot_of[nominees]

        self._turns = self._pool.is_turn()
        signals = self._signals()
        self._names, self._parts = list(signals), np.array(list(signals.values()))
        self._totals = self._parts.sum(axis=0).round(6)

    def best(self, count: int, *, procedures: bool) -> list[Hit]:
        among = self._pool["procedure"] == procedures
        if not among.any():
            return []
        related = self._related(among) & (self._totals > 0)
        slots = related.nonzero()[0]
        slots = slots[contenders(self._totals[slots], count)]
        slots = slots[np.lexsort((self._pool["id"][slots], -self._totals[slots]))[:count]]
        if len(nominees := self._nominees):
            slots = np.array([*dict.fromkeys([*slots.tolist(), *nominees[related[nominees]].tolist()])], np.intp)
        ids, totals = self._pool["id"][slots], self._totals[slots]
        relevances = np.tanh(totals)
        parts = (self._parts[:, slots] * (relevances / totals)).T.round(4).tolist()
        return [
            Hit(name.decode(), value, value, dict(compress(zip(self._names, why, strict=True), why)))
            for name, value, why in zip(ids.tolist(), relevances.round(6).tolist(), parts, strict=True)
        ]

    def _signals(self) -> dict[str, Array]:
        wording, pool, at, turns = self._wording, self._pool, self._pool.positions, self._turns
        cosines, words = self._meaning.cosines[at], self._keywords.scores[at]
        distinctive = self._meaning.distinctive(at)
        strengths, weights = self._keywords.strengths(pool.slot_of, pool.size)
        lent = (pool.neighbours(strengths) * _REACH).max(axis=1) - strengths
        nearby = np.einsum("ij,i->j", lent, weights)
        tells_time = pool["told_first"] > 0
        match = np.maximum(cosines + 0.25 * words, 0)
        on_date = wording.dates[at] * (0.3 * match + 0.1 + 0.3 * wording.date_share**2)
        # The turns of a conversation lean on one another far more than the notes of a run do.
        closeness = np.where(turns, 1, 0.5)
        signals = {
            "meaning": 0.62 * cosines + 0.2 * distinctive,
            "keywords": 0.21 * words,
            "identifier": 0.6 * wording.identifiers[at],
            "subject": 0.12 * closeness * wording.subjects[at],
            "time": on_date + 0.06 * wording.asks_when * tells_time,
            "neighbours": 0.25 * closeness * nearby,
            "run": 0.42 * closeness * (pool.best_in_run(cosines) - cosines),
        }
        if turns.any():
            questions = np.maximum(distinctive + 0.25 * words, 0) * pool["asks"]
            signals["neighbours"] += 0.14 * turns * pool.neighbours(questions)[1]
            length = np.log(np.minimum(pool["length"] + 1, 50) / 25) * 2
            signals["detail"] = 0.03 * turns * (length + pool["specifics"] + tells_time + pool.opens_run())
        return signals

    def _related(self, among: Mask) -> Mask:
        """Judged on a memory's own text. Only a turn of a conversation may lean on those around it."""
        wording, at = self._wording, self._pool.positions
        words = self._keywords.scores[at]
        # A rare word in common counts for a little even in a long query, and most of the query for much.
        evidence = self._meaning.cosines[at] + 0.1 * words + 0.5 * (words / self._keywords.full_score) ** 2
        evidence += 0.5 * (wording.identifiers[at] + wording.date_share**2 * wording.dates[at])
        best = evidence[among].max()
        if best < _chance(self._meaning.compared):
            return np.zeros_like(among)
        evidence = np.where(self._turns, self._pool.neighbours(evidence).max(axis=0), evidence)
        related: Mask = among & (evidence >= max(_LEAST_EVIDENCE, _LEAST_SHARE_OF_BEST * min(best, 0.7)))
        return related
