"""The keyword stage: BM25 over the visible memories, exact identifiers, and who a memory is about."""

from collections.abc import Iterable

import numpy as np

from meritmem.search.arrays import Array
from meritmem.search.pool import top
from meritmem.search.postings import Postings
from meritmem.search.terms import identifiers, terms, tokens
from meritmem.search.traits import SPEAKER, subject_key
from meritmem.search.visible import Visible

_SATURATION = 0.6
_LENGTH_EFFECT = 0.4
_LONGEST = 3
"""Times the mean length. Without a bound, a word in a long memory among short ones counts for nothing."""
_TERMS_SOUGHT_NEARBY = 32
_UNSEEN_MEMORIES = 10
"""Counted as if present, so that in a tiny workspace a word is not common merely because it occurs."""


class Keywords:
    def __init__(self, visible: Visible, words: Postings, text: str) -> None:
        self._visible, self._words = visible, words
        self._tokens = [token for token in dict.fromkeys(tokens(text)) if terms(token)]
        self.terms = list(dict.fromkeys(term for token in self._tokens for term in terms(token)))

        rows, counts, sizes = words.find(self.terms)
        positions = visible.position_of.take(rows)
        term_of = np.arange(len(self.terms)).repeat(sizes)
        if visible.size < visible.table.size:
            seen = np.flatnonzero(positions >= 0)
            rows, counts, positions, term_of = rows[seen], counts[seen], positions[seen], term_of[seen]
            sizes = np.diff(term_of.searchsorted(np.arange(len(self.terms) + 1)))
        self._positions, self._term_of = positions, term_of

        rarity = np.log1p((visible.size + _UNSEEN_MEMORIES - sizes) / (sizes + 0.5))
        self.weights = rarity / (np.sqrt((rarity**2).sum()) or 1)
        """Of unit length, like a query's vector: words that no memory has make the others count for less."""
        self._squares = dict(zip(self.terms, (self.weights**2).tolist(), strict=True))
        slope = _LENGTH_EFFECT * visible.size / max(int(visible["length"].sum()), 1)
        lengths = np.minimum(slope * visible.table["length"].take(rows), _LENGTH_EFFECT * _LONGEST)
        damping = _SATURATION * (1 - _LENGTH_EFFECT + lengths)
        self._strengths = counts / (counts + damping) * (_SATURATION + 1)
        parts = self._strengths * self.weights.repeat(sizes)
        self.scores = np.bincount(positions, parts, visible.size).astype(np.float64, copy=False)
        self.full_score = self.weights.sum() or 1
        """That of a memory of usual length that has every term once."""

    def strengths(self, slot_of: Array, slots: int) -> tuple[Array, Array]:
        """A row for each of the weightiest terms and a column for each slot, and those terms' weights.

        `slot_of` maps positions to slots, or to -1.
        """
        slot = slot_of.take(self._positions)
        inside = (slot >= 0).nonzero()[0]
        term = self._term_of[inside]
        chosen = top(self.weights * (np.bincount(term, minlength=len(self.terms)) > 0), _TERMS_SOUGHT_NEARBY)
        row_of = np.full(len(self.terms), -1)
        row_of[chosen] = np.arange(len(chosen))
        matrix = np.zeros((len(chosen) + 1, slots), np.float32)  # The last row takes the other terms.
        matrix[row_of[term], slot[inside]] = self._strengths[inside]
        return matrix[:-1], self.weights[chosen]

    def share_of(self, phrases: Iterable[str]) -> float:
        """How much of the query, 0 to 1, lies in the words of these phrases."""
        own = {term for phrase in phrases for token in tokens(phrase) for term in terms(token)}
        return float(sum(self._squares.get(term, 0) for term in sorted(own)))

    def identifiers(self) -> Array | None:
        """For each memory, 0 to 1: how much of the query lies in identifiers, if any, that it holds as spelt."""
        keys: list[int] = []
        shares: list[float] = []
        for token in filter(identifiers, self._tokens):
            forms = identifiers(token)  # Each counts, so that a path also matches under another root.
            keys += forms
            shares += [self.share_of([token]) / len(forms)] * len(forms)
        if not keys:
            return None
        rows, _, sizes = self._words.find(keys)
        held = np.bincount(rows, np.repeat(shares, sizes), self._visible.table.size).take(self._visible.rows)
        return np.sqrt(np.minimum(held, 1))

    def subjects(self) -> Array:
        """1 for each memory that opens with a name in the query, or whose speaker the query mentions."""
        rows, marks, sizes = self._words.find([subject_key(token) for token in self._tokens])
        is_name = np.array([token[0].isupper() for token in self._tokens], bool).repeat(sizes)
        found = np.zeros(self._visible.size + 1)  # The last one takes the hidden rows.
        found[self._visible.position_of.take(rows[is_name | (marks == SPEAKER)])] = 1
        return found[:-1]
