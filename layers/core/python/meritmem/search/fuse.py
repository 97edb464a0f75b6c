"""The fusing stage: weighs every signal into one relevance, and leaves out what is clearly unrelated."""

import numpy as np

from meritmem.domain.memory import Embedding
from meritmem.search.arrays import Array, Mask
from meritmem.search.backdrop import Backdrop
from meritmem.search.pool import Pool, around, contenders, top
from meritmem.search.ranked import Ranked
from meritmem.search.wording import Wording

_SEEDS = 64
_SEEDS_WITH_NEIGHBOURS = 24
_PROCEDURE_SEEDS = 8
_LEAST_EVIDENCE = 0.13
_LEAST_SHARE_OF_BEST = 0.3


def _chance(vectors_compared: int) -> float:
    """The evidence that an unrelated query reaches by luck: the more memories, the closer the closest."""
    return min(0.18 + vectors_compared / 4400, 0.33)


class Ranking:
    """A first pass over every visible memory, then all signals for the best. `everything` spares it a pool."""

    def __init__(
        self, wording: Wording, everything: Backdrop | None, vector: Embedding | None, count: int, nominees: Array
    ) -> None:
        self._wording, self._meaning = wording, wording.meaning
        self._meaning.compare(vector)
        first_pass, procedures = self._meaning.cosines + wording.first_pass, wording.procedures
        if len(procedures):
            procedures = procedures[top(first_pass[procedures], _PROCEDURE_SEEDS)]
            first_pass[wording.procedures] = -np.inf
        seeds = top(first_pass, max(count, _SEEDS))
        leaders = seeds[:_SEEDS_WITH_NEIGHBOURS]
        near = everything.pool.near.take(leaders, axis=1) if everything else around(wording.visible, leaders)
        passed = np.zeros(wording.visible.size + 1, bool)  # The last entry stands for "no neighbour".
        passed[np.concatenate((seeds, procedures, nominees, near), axis=None)] = True
        self._backdrop = everything or Backdrop(wording, Pool(wording.visible, passed[:-1].nonzero()[0]))
        self._pool = self._backdrop.pool
        self._passed = passed[self._pool.positions]
        self._nominees = self._pool.slot_of[nominees]
        self._cosines = self._meaning.cosines[self._pool.positions]
        signals = self._signals(seeds)
        self._reasons, self._parts = list(signals), np.array(list(signals.values()))
        self._totals = self._parts.sum(axis=0).round(6)

    def best(self, count: int, *, procedures: bool) -> Ranked:
        backdrop = self._backdrop
        among = self._passed & (backdrop.is_procedure == procedures)
        related = self._related(among) & (self._totals > 0)
        slots = related.nonzero()[0]
        slots = slots[contenders(self._totals[slots], count)]
        slots = slots[np.lexsort((backdrop.ids[slots], -self._totals[slots]))[:count]]
        if len(nominees := self._nominees):
            slots = np.array([*dict.fromkeys([*slots.tolist(), *nominees[related[nominees]].tolist()])], np.intp)
        totals = self._totals[slots]
        relevances = np.tanh(totals)
        parts = (self._parts.take(slots, axis=1) * (relevances / totals)).T.round(4)
        ids = [*map(bytes.decode, backdrop.ids[slots].tolist())]
        return Ranked(ids, relevances.round(6), self._reasons, parts, backdrop.vectors.take(slots, axis=0))

    def _signals(self, seeds: Array) -> dict[str, Array]:
        backdrop, pool, cosines = self._backdrop, self._pool, self._cosines
        distinctive = self._meaning.distinctive(pool.positions, backdrop.vectors, pool.slot_of[seeds])
        signals = {"meaning": 0.62 * cosines + 0.2 * distinctive, **backdrop.signals}
        signals["run"] = 0.42 * backdrop.closeness * (pool.best_in_run(cosines) - cosines)
        if backdrop.dates is not None:
            match = np.maximum(cosines + 0.25 * backdrop.words, 0)
            on_date = backdrop.dates * (0.3 * match + 0.1 + 0.3 * self._wording.date_share**2)
            signals["time"] = signals.get("time", 0) + on_date
        if backdrop.has_turns:
            questions = np.maximum(distinctive + 0.25 * backdrop.words, 0) * pool["asks"]
            signals["neighbours"] = signals["neighbours"] + 0.14 * backdrop.turns * pool.neighbours(questions)[1]
        return signals

    def _related(self, among: Mask) -> Mask:
        """Judged on a memory's own text. Only a turn of a conversation may lean on those around it."""
        backdrop = self._backdrop
        evidence = self._cosines + backdrop.evidence
        best = evidence.max(where=among, initial=0)
        if best < _chance(self._meaning.compared):
            return np.zeros_like(among)
        if backdrop.has_turns:
            evidence = np.where(backdrop.turns, self._pool.neighbours(evidence).max(axis=0), evidence)
        related: Mask = among & (evidence >= max(_LEAST_EVIDENCE, _LEAST_SHARE_OF_BEST * min(best, 0.7)))
        return related
