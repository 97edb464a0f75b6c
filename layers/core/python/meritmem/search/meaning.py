"""The vector stage: exact cosines of every visible memory, then a closer look at the best."""

import math
from collections.abc import Sequence

import numpy as np
import simsimd

from meritmem.domain.memory import Embedding, Memory
from meritmem.search.arrays import Array
from meritmem.search.embedder import DEFAULT_MODEL
from meritmem.search.visible import Visible

_SHRINKAGE = 16
"""A few memories say little about what is common to a topic."""
_COSINE_PER_KEYWORD_SCORE = 0.6
_DISTINCTIVE_PART = 0.7
_LONG_TEXT = 40  # Words.


def vector_columns(memories: Sequence[Memory], model: str) -> dict[str, Array]:
    """A memory with no vector of this model gets zeros."""
    raw = [m.embedding.vector if m.embedding and m.embedding.model == model else b"" for m in memories]
    width = max(map(len, raw))
    vectors = np.frombuffer(b"".join(v.ljust(width, b"\0") for v in raw), np.int8).reshape(len(raw), width)
    norms = np.sqrt(np.einsum("ij,ij->i", vectors, vectors, dtype=np.int64))
    return {"vector": vectors, "norm": norms.astype(np.float32)}


def is_comparable(text: str, vector: Embedding | None, model: str, width: int) -> bool:
    if vector is None or vector.model != model or len(vector.vector) != width or not any(vector.vector):
        return False
    if model != DEFAULT_MODEL:
        return True
    # To the default model, any two texts in another script, or of signs alone, look alike.
    letters = "".join(filter(str.isalnum, text))
    return bool(letters) and (letters.isascii() or 2 * sum(c < "\u0250" for c in letters) >= len(letters))


class Meaning:
    """What needs no vector is worked out first. `compare` then gives `cosines`."""

    def __init__(self, visible: Visible, keyword_scores: Array) -> None:
        self._visible, self._keyword_scores = visible, keyword_scores
        self._query: Array | None = None
        norms = visible["norm"]
        self._known = norms > 0
        self._scales = self._known / np.maximum(norms, 1)
        self.compared = int(np.count_nonzero(self._known))
        # The vector of a long text blurs its details, and the model reads only its beginning.
        long = (visible["length"] > _LONG_TEXT).nonzero()[0]
        self._long = long[keyword_scores[long] > 0]
        self._least_of_long = _guess(keyword_scores[self._long], 0)

    def compare(self, vector: Embedding | None) -> None:
        visible = self._visible
        if vector is None or not self.compared:
            self.cosines, self.compared = _guess(self._keyword_scores, 0), 0
            return
        query = np.frombuffer(vector.vector, np.int8)
        wide = query.astype(np.float32)
        length = math.sqrt(np.vecdot(wide, wide))
        self._query = wide / length
        cosines = _products(visible.table["vector"], query).take(visible.rows)
        cosines *= self._scales / length
        if vector.model != DEFAULT_MODEL:
            cosines = _from_zero(cosines, cosines[self._known])
        if self.compared < visible.size:
            cosines = np.where(self._known, cosines, _guess(self._keyword_scores, cosines[self._known].mean()))
        if len(self._long):
            cosines[self._long] = np.maximum(cosines[self._long], self._least_of_long)
        self.cosines = cosines

    def distinctive(self, positions: Array, vectors: Array, leaders: Array) -> Array:
        """Similarity without what the leaders among these memories share, such as a name that they all mention."""
        if self._query is None:
            return _DISTINCTIVE_PART * self.cosines[positions]
        scales = self._scales[positions]
        shares = scales[leaders]
        common = np.einsum("i,ij->j", shares, vectors.take(leaders, axis=0).astype(np.float32))
        common /= np.count_nonzero(shares) + _SHRINKAGE
        direction = self._query - common
        direction = np.rint(direction * (127 / (abs(direction).max() or 1)))
        length = math.sqrt(np.vecdot(direction, direction)) or 1
        centred: Array = _products(vectors, direction.astype(np.int8)) * scales - (common * direction).sum()
        centred /= length
        if self.compared < self._visible.size:
            return np.where(scales > 0, centred, _DISTINCTIVE_PART * self.cosines[positions])
        return centred


def _products(vectors: Array, query: Array) -> Array:
    """Products of integers are exact, and unlike BLAS this starts no threads."""
    return np.asarray(simsimd.dot(vectors, query)).reshape(-1)


def _guess(keyword_scores: Array, mean_cosine: float) -> Array:
    """A memory with no vector competes with the cosine that is usual for its keyword score."""
    guess: Array = _COSINE_PER_KEYWORD_SCORE * np.tanh(keyword_scores)
    guess += 0.5 * mean_cosine * (keyword_scores > 0)
    return guess


def _from_zero(cosines: Array, known: Array) -> Array:
    """Some models give even unrelated texts a high cosine. The less similar memories show how high."""
    floor = max(known.mean() - known.std(), 0) * len(known) / (len(known) + 2)
    return np.asarray((cosines - floor) / (1 - floor))
